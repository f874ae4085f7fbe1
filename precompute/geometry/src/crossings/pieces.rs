//! Cuts a part into smooth, connected pieces, which are compared before their faces are.

use std::ops::Range;
use std::sync::OnceLock;

use drypoint_cache::{Cluster, Face, Geometry, HalfEdge};
use drypoint_lanes::warm_ahead;
use glam::{Affine3A, Mat4, Vec3A, Vec4};
use rayon::prelude::*;

use super::oriented::Oriented;
use super::triangles::Placed;
use crate::components::Flood;
use crate::runs::Runs;
use crate::sets::Sets;
use crate::surface::smooth_neighbours;
use crate::tree::{Aabb, Tree};
use crate::warm::warm;

/// Pieces that are near along the surface and narrower than this could give only crumbs.
pub const CRUMB_PIECE: f32 = 0.06;
/// The clusters of a dense mesh are cut up together, up to this many faces and a crumb's width.
const MOST_GROUPED: usize = 16 * Cluster::MOST_FACES;

/// Up to this many pairs of pieces, the oriented boxes of a dense mesh's groups cost more than they save.
const FEW_PAIRS: usize = 8;

/// The space within a box and between two planes.
#[derive(Clone, Copy)]
pub struct Hull {
    pub bounds: Aabb,
    pub axis: Vec3A,
    pub heights: [f32; 2],
}

impl Hull {
    /// `transform` keeps angles.
    pub fn moved(&self, transform: &Affine3A) -> Self {
        let (axis, scale) = transform
            .transform_vector3a(self.axis)
            .normalize_and_length();
        Self {
            bounds: self.bounds.moved(transform),
            axis,
            heights: self
                .heights
                .map(|height| height * scale + axis.dot(transform.translation)),
        }
    }

    /// Whether a face could cross what is inside. One that lies on a flat piece cannot.
    #[inline]
    pub fn admits(&self, corners: [Vec3A; 3], margin: f32) -> bool {
        if !self
            .bounds
            .overlaps(&Aabb::of_triangle(corners).grown(margin))
        {
            return false;
        }
        let [a, b, c] = corners.map(|corner| corner.dot(self.axis));
        let ([low, high], least, most) = (self.heights, a.min(b).min(c), a.max(b).max(c));
        least <= high + margin && most >= low - margin && most.max(high) - least.min(low) > margin
    }
}

/// The planes that a piece lies between.
pub struct Slab {
    pub axis: Vec3A,
    /// The widest angle between the axis and a face's normal, in radians.
    pub spread: f32,
    heights: [f32; 2],
    /// The vertices that all its faces have.
    pub hubs: [Option<u32>; 3],
}

pub struct Piece {
    pub bounds: Aabb,
    /// The diagonal of that box.
    pub span: f32,
    /// Most pieces of a scan come near none but their neighbours, and never need one.
    slab: OnceLock<Slab>,
    faces: Range<usize>,
}

pub struct Pieces<'a> {
    pub geometry: &'a Geometry,
    pub pieces: Vec<Piece>,
    /// Piece by piece.
    faces: Vec<u32>,
    /// The faces of each group of clusters, its pieces, its box, and how it was cut.
    groups: Runs,
    group_pieces: Runs,
    boxes: Vec<Aabb>,
    floods: Vec<Flood>,
    /// For each group, once it has come near another.
    oriented: Vec<OnceLock<Oriented>>,
    /// Of the groups.
    tree: Tree,
}

/// For each piece, the others that it meets across smooth edges.
pub struct Neighbours(Vec<Vec<u32>>);

impl Neighbours {
    pub fn of(&self, piece: u32) -> &[u32] {
        &self.0[piece as usize]
    }
}

impl<'a> Pieces<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        let groups = groups(&geometry.clusters);
        let mut faces = vec![0; groups.total()];
        let runs = groups.par_iter().zip(groups.split(&mut faces));
        let (floods, pieces): (Vec<_>, Vec<_>) =
            runs.map(|(run, faces)| cut(geometry, run, faces)).unzip();
        let boxes: Vec<_> = pieces
            .iter()
            .map(|pieces| {
                pieces
                    .iter()
                    .fold(Aabb::EMPTY, |all, piece| all.union(piece.bounds))
            })
            .collect();
        Self {
            geometry,
            group_pieces: Runs::of_lengths(pieces.iter().map(Vec::len)),
            pieces: pieces.into_iter().flatten().collect(),
            tree: Tree::new(&boxes),
            oriented: vec![OnceLock::new(); boxes.len()],
            faces,
            groups,
            boxes,
            floods,
        }
    }

    pub fn faces(&self, piece: &Piece) -> &[u32] {
        &self.faces[piece.faces.clone()]
    }

    pub fn slab<'b>(&self, piece: &'b Piece) -> &'b Slab {
        piece.slab.get_or_init(|| {
            let part = Placed::new(self.geometry, None);
            let triangles = self.faces(piece).iter().map(|&face| part.corners(face));
            let cross = |[a, b, c]: [Vec3A; 3]| (b - a).cross(c - a);
            let axis = triangles
                .clone()
                .map(cross)
                .sum::<Vec3A>()
                .normalize_or(Vec3A::Z);
            // The heights of a face's corners, and then the cosine of its normal.
            let (mut low, mut high) = (Vec4::INFINITY, Vec4::NEG_INFINITY);
            for corners @ [a, b, c] in triangles {
                let normal = cross(corners);
                let [a, b, c, normal] =
                    [a, b, c, normal / normal.length()].map(|at| (at * axis).extend(0.0));
                let products = Mat4::from_cols(a, b, c, normal).transpose();
                let along = products.x_axis + products.y_axis + products.z_axis;
                (low, high) = (along.min(low), along.max(high));
            }
            let corners = |face: &u32| self.geometry.faces[*face as usize].corners;
            let is_hub = |vertex: &u32| {
                let mut faces = self.faces(piece).iter().map(corners);
                faces.all(|corners| corners.contains(vertex))
            };
            Slab {
                hubs: corners(&self.faces(piece)[0]).map(|vertex| Some(vertex).filter(is_hub)),
                axis,
                spread: low.w.clamp(-1.0, 1.0).acos(),
                heights: [low.truncate().min_element(), high.truncate().max_element()],
            }
        })
    }

    pub fn hull(&self, piece: &Piece) -> Hull {
        let &Slab { axis, heights, .. } = self.slab(piece);
        let bounds = piece.bounds;
        Hull {
            bounds,
            axis,
            heights,
        }
    }

    pub fn group_count(&self) -> usize {
        self.groups.count()
    }

    /// The groups whose boxes overlap `query`.
    pub fn groups_near(&self, query: &Aabb) -> Vec<usize> {
        let mut near = Vec::new();
        self.tree.search(query, |group| near.push(group as usize));
        near
    }

    fn oriented(&self, group: usize) -> &Oriented {
        let measure = || Oriented::of(&Placed::new(self.geometry, None), self.groups.get(group));
        self.oriented[group].get_or_init(measure)
    }

    /// Visits each of a group's pieces with each piece of `other` that comes within `margin` of it.
    /// `moves` are to `other`'s coordinates and back. Without them `other` is this part, and a piece
    /// is visited with itself and with the later ones.
    pub fn overlaps_from(
        &self,
        group: usize,
        other: &Self,
        moves: Option<[&Affine3A; 2]>,
        margin: f32,
        mut visit: impl FnMut(u32, u32),
    ) {
        let reach = |bounds: &Aabb| match moves {
            Some([to_other, _]) => bounds.grown(margin).moved(to_other),
            None => bounds.grown(margin),
        };
        let own = self.group_pieces.get(group);
        other.tree.search(&reach(&self.boxes[group]), |near| {
            let near = near as usize;
            if moves.is_none() && near < group {
                return;
            }
            let others = other.group_pieces.get(near);
            let is_wide = self.boxes[group].size().length() > CRUMB_PIECE;
            if is_wide || own.len() * others.len() > FEW_PAIRS {
                let theirs = other.oriented(near);
                let theirs = moves.map_or(*theirs, |[_, back]| theirs.moved(back));
                if !self.oriented(group).may_cross(&theirs, margin) {
                    return;
                }
            }
            for this in own.clone() {
                let bounds = reach(&self.pieces[this].bounds);
                if bounds.overlaps(&other.boxes[near]) {
                    let first = if moves.is_none() {
                        others.start.max(this)
                    } else {
                        others.start
                    };
                    let near = (first..others.end)
                        .filter(|&that| bounds.overlaps(&other.pieces[that].bounds));
                    near.for_each(|that| visit(this as u32, that as u32));
                }
            }
        });
    }

    /// Also numbers the smooth patches, and gives each piece's.
    pub fn neighbours(&self) -> (Neighbours, Vec<u32>) {
        let mut piece_of = vec![0; self.faces.len()];
        let groups = self.groups.split(&mut piece_of).into_par_iter();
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
        let neighbours: Vec<_> = floods
            .flat_map_iter(|flood| flood.pieces().map(around))
            .collect();
        let mut patches = Sets::new(neighbours.len());
        for (others, piece) in neighbours.iter().zip(0..) {
            let earlier = others.iter().take_while(|&&other| other < piece);
            earlier.for_each(|&other| patches.join(piece, other));
        }
        (Neighbours(neighbours), patches.labels().0)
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
fn cut(geometry: &Geometry, run: Range<usize>, sorted: &mut [u32]) -> (Flood, Vec<Piece>) {
    let (faces, twins): (&[Face], &[[HalfEdge; 3]]) = (&geometry.faces, &geometry.twins);
    warm(&faces[run.clone()]);
    warm(&twins[run.clone()]);
    warm_ahead(&geometry.vertices, run.clone(), faces.len());
    let flood = Flood::new(run.clone(), |face| {
        smooth_neighbours(face, faces[face].flags, twins[face].map(|twin| twin.0))
    });
    let (part, mut end) = (Placed::new(geometry, None), 0);
    let describe = |(faces, _): (&[u32], &[u32])| {
        for (slot, face) in sorted[end..].iter_mut().zip(faces) {
            *slot = run.start as u32 + face;
        }
        // In the stored order where that is the same, since the vertices then come in order too.
        let bounds = match faces.len() == run.len() {
            true => part.bounds(run.start as u32..run.end as u32),
            false => part.bounds(sorted[end..][..faces.len()].iter().copied()),
        };
        end += faces.len();
        Piece {
            bounds,
            span: bounds.size().length(),
            slab: OnceLock::new(),
            faces: run.start + end - faces.len()..run.start + end,
        }
    };
    let pieces = flood.pieces().map(describe).collect();
    (flood, pieces)
}
