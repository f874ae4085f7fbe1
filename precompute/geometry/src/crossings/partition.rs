//! Cuts a part's faces into groups of clusters, and each group into smooth, connected pieces.

use std::ops::Range;
use std::sync::{Arc, OnceLock};

use drypoint_cache::{Cluster, Face, Geometry, HalfEdge, Part, Pose};
use rayon::prelude::*;

use crate::components::Flood;
use crate::made_once;
use crate::runs::Runs;
use crate::sets::Sets;
use crate::surface::smooth_neighbours;
use crate::tree::Aabb;
use crate::warm::warm;

/// Pieces that are near along the surface and narrower than this could give only crumbs.
pub const CRUMB_PIECE: f32 = 0.06;
/// The clusters of a dense mesh are cut up together, up to this many faces and a crumb's width.
const MOST_GROUPED: usize = 16 * Cluster::MOST_FACES;

/// The pieces in which a part is searched for intersections. They serve any shape that has its faces.
pub struct Partition {
    /// Piece by piece.
    faces: Vec<u32>,
    pub(super) piece_faces: Runs,
    pub(super) group_faces: Runs,
    pub(super) group_pieces: Runs,
    /// For each group.
    floods: Vec<Flood>,
    /// Only a search within the part needs them.
    neighbours: OnceLock<Neighbours>,
}

pub(super) struct Neighbours {
    /// For each piece, the others that it meets across smooth edges.
    pub beside: Vec<Vec<u32>>,
    /// The smooth patch of each piece.
    pub patches: Vec<u32>,
}

impl Partition {
    pub fn new(geometry: &Geometry) -> Self {
        let group_faces = groups(&geometry.clusters);
        let mut faces = vec![0; group_faces.total()];
        let runs = group_faces.par_iter().zip(group_faces.split(&mut faces));
        let floods: Vec<_> = runs.map(|(run, faces)| cut(geometry, run, faces)).collect();
        let pieces = floods.iter().flat_map(Flood::pieces);
        Self {
            piece_faces: Runs::of_lengths(pieces.map(|(faces, _)| faces.len())),
            group_pieces: Runs::of_lengths(floods.iter().map(|flood| flood.pieces().count())),
            neighbours: OnceLock::new(),
            faces,
            group_faces,
            floods,
        }
    }

    /// All of a part's poses share that of the part at rest.
    pub fn of(part: &Part, pose: Option<&Pose>) -> Arc<Self> {
        let shared = pose.and_then(|pose| {
            let (key, geometry) = pose.at_rest(part)?;
            // A new crease parts pieces that were one.
            std::ptr::eq(&*geometry.faces, &*part.geometry.faces).then_some(())?;
            let make = || Arc::new(Self::new(geometry));
            Some(pose.held.get_or_make(key.then("partition").finish(), make))
        });
        shared.unwrap_or_else(|| Self::new(&part.geometry).into())
    }

    /// Some of [`Self::piece_faces`].
    pub(super) fn faces(&self, run: Range<usize>) -> &[u32] {
        &self.faces[run]
    }

    pub(super) fn neighbours(&self) -> &Neighbours {
        made_once(&self.neighbours, || self.find_neighbours())
    }

    fn find_neighbours(&self) -> Neighbours {
        let mut piece_of = vec![0; self.faces.len()];
        let groups = self.group_faces.split(&mut piece_of).into_par_iter();
        let groups = groups.zip(&self.floods).zip(self.group_pieces.par_iter());
        groups.for_each(|((piece_of, flood), pieces)| {
            for ((faces, _), piece) in flood.pieces().zip(pieces) {
                faces
                    .iter()
                    .for_each(|&face| piece_of[face as usize] = piece as u32);
            }
        });
        let around = |(_, exits): (&[u32], &[u32])| {
            let mut pieces: Vec<u32> = exits.iter().map(|&face| piece_of[face as usize]).collect();
            pieces.sort_unstable();
            pieces.dedup();
            pieces
        };
        let floods = self.floods.par_iter();
        let beside: Vec<_> = floods
            .flat_map_iter(|flood| flood.pieces().map(around))
            .collect();
        let mut patches = Sets::new(beside.len());
        for (others, piece) in beside.iter().zip(0..) {
            let earlier = others.iter().take_while(|&&other| other < piece);
            earlier.for_each(|&other| patches.join(piece, other));
        }
        Neighbours {
            beside,
            patches: patches.labels().0,
        }
    }
}

/// The faces of runs of clusters.
fn groups(clusters: &[Cluster]) -> Runs {
    let (mut lengths, mut centres) = (Vec::new(), Aabb::EMPTY);
    for cluster in clusters {
        let (own, count) = (
            Aabb::of([cluster.centre.into()]),
            cluster.face_count as usize,
        );
        centres = centres.union(own);
        let is_narrow = centres.size().length() + 2.0 * cluster.radius < 0.8 * CRUMB_PIECE;
        match lengths.last_mut() {
            Some(length) if is_narrow && *length + count <= MOST_GROUPED => *length += count,
            _ => {
                lengths.push(count);
                centres = own;
            }
        }
    }
    Runs::of_lengths(lengths)
}

/// Cuts a run of faces into pieces, and lists the faces piece by piece in `sorted`.
fn cut(geometry: &Geometry, run: Range<usize>, sorted: &mut [u32]) -> Flood {
    let (faces, twins): (&[Face], &[[HalfEdge; 3]]) = (&geometry.faces, &geometry.twins);
    warm(&faces[run.clone()]);
    warm(&twins[run.clone()]);
    let flood = Flood::new(run.clone(), |face| {
        smooth_neighbours(face, faces[face].flags, twins[face].map(|twin| twin.0))
    });
    let mut slots = sorted.iter_mut();
    for (faces, _) in flood.pieces() {
        for (face, slot) in faces.iter().zip(&mut slots) {
            *slot = run.start as u32 + face;
        }
    }
    flood
}
