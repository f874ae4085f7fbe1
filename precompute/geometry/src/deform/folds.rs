//! The creases that a pose adds, as along a hinge.

use drypoint_cache::{Cluster, Face, Geometry, LineKind};
use glam::Vec3A;
use rayon::prelude::*;

use super::normals::Normals;
use super::rings::Rings;
use super::{Moved, Topology};
use crate::cones::faces_of;
use crate::edges::{is_lower, sharp_flag};
use crate::mesh::{face_of, next, previous};
use crate::polylines::{Segment, fold_strength};
use crate::{FINE_GRAIN, Params, creases};

/// Covers the rounding of a spread's cosine.
const ROUNDING: f32 = 1e-5;

/// For each vertex, the [spread](Normals::cos_spreads) from which a new crease may end at it.
///
/// At each end of a crease, a face is at least half its angle from the vertex's normal. A fold has
/// also added to that since rest, which rules out most edges of a rough scan.
pub fn cos_creased(rest: &Geometry, rings: &Rings, params: &Params) -> Vec<f32> {
    let limit = creases::limit(params).to_radians();
    let (sin_added, cos_added) = (limit / 4.0).sin_cos();
    let mut cosines = vec![(limit / 2.0).cos() + ROUNDING; rest.vertices.len()];
    if params.crease_angle.is_none()
        && let Some(at_rest) = Normals::new(rings, &rest.vertices)
    {
        for (least, cos) in cosines.iter_mut().zip(at_rest.cos_spreads) {
            *least = least.min(cos * cos_added - (1.0 - cos * cos).max(0.0).sqrt() * sin_added);
        }
    }
    cosines
}

impl Moved<'_> {
    #[inline]
    fn cos_bend(&self, half: u32) -> f32 {
        self.normal(half).dot(self.normal(self.twin(half)))
    }

    /// The lower halves of the smooth edges that bend by more than the crease angle, and may have
    /// become creases.
    pub fn steep(&self, topology: &Topology, cos_spreads: &[f32], params: &Params) -> Vec<u32> {
        let cos_limit = creases::limit(params).to_radians().cos();
        let spreads = cos_spreads.iter().zip(&topology.cos_creased);
        let are_rough: Vec<bool> = spreads.map(|(own, creased)| own < creased).collect();
        let is_rough = |&vertex: &u32| are_rough[vertex as usize];
        let is_steep = |&half: &u32| {
            self.is_smooth(half)
                && is_lower(half, self.twin(half))
                && self.cos_bend(half).max(-1.0) < cos_limit
        };
        let of_cluster = |(index, cluster): (usize, &Cluster)| {
            let (vertices, mut steep) = (topology.cluster_vertices.get(index), Vec::new());
            if !vertices.as_flattened().iter().any(is_rough) {
                return steep;
            }
            for (face, index) in self.rest.faces[faces_of(cluster)]
                .iter()
                .zip(cluster.first_face..)
            {
                let [a, b, c] = face.corners.each_ref().map(is_rough);
                if a & b | b & c | c & a {
                    let halves = (3 * index..).zip([a & b, b & c, c & a]).filter(|own| own.1);
                    steep.extend(halves.map(|own| own.0).filter(is_steep));
                }
            }
            steep
        };
        let clusters = self
            .rest
            .clusters
            .par_iter()
            .enumerate()
            .with_min_len(FINE_GRAIN);
        clusters.flat_map_iter(of_cluster).collect()
    }

    /// The degrees by which an edge has come to bend more than at rest. A sharp one counts as none.
    fn added_bend(&self, half: u32) -> f32 {
        if !self.is_smooth(half) {
            return 0.0;
        }
        let at_rest =
            |half: u32| self.normal_with(half, |own| self.rest.vertices[own].position.into());
        let bend = |normal: &dyn Fn(u32) -> Vec3A| {
            let cosine = normal(half).dot(normal(self.twin(half)));
            cosine.clamp(-1.0, 1.0).acos().to_degrees()
        };
        bend(&|half| self.normal(half)) - bend(&at_rest)
    }

    /// The smooth edges that have become creases, as along a hinge: each has folded by more than the
    /// crease angle, and the edges beside it have not.
    pub fn folds(&self, mut steep: Vec<u32>, params: &Params) -> Option<Vec<u32>> {
        let limit = creases::limit(params);
        if params.crease_angle.is_some() {
            let (halves, cos_limit) = (
                0..3 * self.rest.faces.len() as u32,
                limit.to_radians().cos(),
            );
            let mut creases =
                halves.filter(|&half| !self.is_smooth(half) && is_lower(half, self.twin(half)));
            let are_same = steep.is_empty() && creases.all(|half| self.cos_bend(half) < cos_limit);
            return are_same.then(Vec::new);
        }
        let is_fold = |half: u32| {
            let added = self.added_bend(half);
            let sides = [half, self.twin(half)].into_iter();
            let mut beside = sides.flat_map(|side| [next(side), previous(side)]);
            added > limit && beside.all(|edge| self.added_bend(edge).abs() < creases::CALM * added)
        };
        steep.retain(|&half| is_fold(half));
        Some(steep)
    }

    pub fn segment(&self, half: u32) -> Segment {
        let edges = [half, self.twin(half)];
        let normals = edges.map(|half| self.normal(half));
        Segment {
            ends: edges.map(|half| self.rest.faces[face_of(half)].corners[half as usize % 3]),
            kinds: LineKind::Crease.into(),
            edges,
            normals,
            importance: fold_strength(normals[0].dot(normals[1])),
        }
    }

    /// Only a fold of a faceted patch is sharp. Elsewhere the vertices would have to be split.
    pub fn faces_with(&self, folds: &[u32]) -> Vec<Face> {
        let mut faces = self.rest.faces.to_vec();
        for half in folds.iter().flat_map(|&half| [half, self.twin(half)]) {
            let face = &mut faces[face_of(half)];
            if face.is_faceted() {
                face.flags |= sharp_flag(half);
            }
        }
        faces
    }
}
