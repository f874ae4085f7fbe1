//! Cuts clusters into smooth, connected pieces, which are compared before their faces are.

use std::ops::Range;

use drypoint_cache::{Cluster, Geometry};
use glam::{Affine3A, Vec3A};
use rayon::prelude::*;

use super::triangles::corners;
use crate::sets::Sets;
use crate::tree::{Aabb, Tree};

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
        if !self.bounds.overlaps(&Aabb::of(corners).grown(margin)) {
            return false;
        }
        let [a, b, c] = corners.map(|corner| corner.dot(self.axis));
        let ([low, high], least, most) = (self.heights, a.min(b).min(c), a.max(b).max(c));
        least <= high + margin && most >= low - margin && most.max(high) - least.min(low) > margin
    }
}

pub struct Piece {
    pub hull: Hull,
    /// The widest angle between the hull's axis and a face's normal, in radians.
    pub spread: f32,
    faces: Range<u32>,
}

pub struct Pieces<'a> {
    pub geometry: &'a Geometry,
    pub pieces: Vec<Piece>,
    pub tree: Tree,
    faces: Vec<u32>,
}

impl<'a> Pieces<'a> {
    pub fn new(geometry: &'a Geometry) -> Self {
        let clusters = geometry.clusters.par_iter().with_min_len(32);
        let (faces, pieces): (Vec<_>, Vec<_>) =
            clusters.map(|cluster| cut(geometry, cluster)).unzip();
        let pieces: Vec<Piece> = pieces.into_iter().flatten().collect();
        let boxes: Vec<_> = pieces.iter().map(|piece| piece.hull.bounds).collect();
        Self {
            geometry,
            tree: Tree::new(&boxes),
            pieces,
            faces: faces.concat(),
        }
    }

    pub fn faces(&self, piece: &Piece) -> &[u32] {
        &self.faces[piece.faces.start as usize..piece.faces.end as usize]
    }

    /// For each piece, the others that it meets across smooth edges.
    pub fn neighbours(&self) -> Vec<Vec<u32>> {
        let (faces, twins) = (&*self.geometry.faces, &*self.geometry.twins);
        let mut piece_of = vec![0; faces.len()];
        for (piece, index) in self.pieces.iter().zip(0..) {
            self.faces(piece)
                .iter()
                .for_each(|&face| piece_of[face as usize] = index);
        }
        let around = |(index, piece): (usize, &Piece)| {
            let mut found = Vec::new();
            for face in self.faces(piece).iter().map(|&face| face as usize) {
                for edge in (0..3).filter(|&edge| !faces[face].is_sharp(edge)) {
                    let other = piece_of[twins[face][edge].face().index()];
                    if other != index as u32 && !found.contains(&other) {
                        found.push(other);
                    }
                }
            }
            found
        };
        self.pieces
            .par_iter()
            .enumerate()
            .with_min_len(256)
            .map(around)
            .collect()
    }
}

/// A cluster's faces, sorted by piece, and the pieces.
fn cut(geometry: &Geometry, cluster: &Cluster) -> (Vec<u32>, Vec<Piece>) {
    let (first, count) = (cluster.first_face, cluster.face_count);
    let own = first as usize..(first + count) as usize;
    let mut sets = Sets::new(count as usize);
    for ((face, twins), index) in geometry.faces[own.clone()]
        .iter()
        .zip(&geometry.twins[own])
        .zip(0..)
    {
        for (edge, twin) in twins.iter().enumerate() {
            let other = twin.face().0.wrapping_sub(first);
            if other < index && !face.is_sharp(edge) {
                sets.join(index, other);
            }
        }
    }
    let (labels, _) = sets.labels();
    let label = |&face: &u32| labels[(face - first) as usize];
    let mut faces: Vec<u32> = (first..first + count).collect();
    faces.sort_by_key(label);

    let (mut end, mut triangles) = (first, Vec::with_capacity(faces.len()));
    let describe = |run: &[u32]| {
        triangles.clear();
        triangles.extend(run.iter().map(|&face| corners(geometry, face)));
        let normals = triangles.iter().map(|&[a, b, c]| (b - a).cross(c - a));
        let axis = normals.clone().sum::<Vec3A>().normalize_or(Vec3A::Z);
        let cos_spread = normals
            .map(|normal| normal.dot(axis) / normal.length())
            .fold(1.0, f32::min);
        let points = triangles.as_flattened().iter().copied();
        let heights = points.clone().map(|point| point.dot(axis));
        let heights = heights.fold([f32::MAX, f32::MIN], |[low, high], height| {
            [low.min(height), high.max(height)]
        });
        end += run.len() as u32;
        Piece {
            hull: Hull {
                bounds: Aabb::of(points),
                axis,
                heights,
            },
            spread: cos_spread.max(-1.0).acos(),
            faces: end - run.len() as u32..end,
        }
    };
    let pieces = faces
        .chunk_by(|a, b| label(a) == label(b))
        .map(describe)
        .collect();
    (faces, pieces)
}
