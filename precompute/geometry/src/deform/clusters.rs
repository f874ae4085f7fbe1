//! The spheres and cones of a deformed part's clusters, from their vertices alone.

use drypoint_cache::{Cluster, Geometry};
use drypoint_lanes::{Floats, Ids, LANES, Vec3s, warm_ahead};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};

use super::normals::Normals;
use crate::NONE;
use crate::cones::{axis_of, each_cluster, enclosing, faces_of, points_and_normals};
use crate::runs::Runs;
use crate::tree::Aabb;

/// Covers the rounding of a cosine near 1, whose sine is taken.
const ROUNDING: f32 = 1e-6;

/// The vertices of each cluster's faces, sixteen at a time.
pub struct ClusterVertices {
    blocks: Vec<Ids>,
    clusters: Runs,
}

impl ClusterVertices {
    pub fn new(rest: &Geometry) -> Self {
        let (mut vertices, mut lengths) = (Vec::new(), Vec::new());
        let mut last_cluster = vec![NONE; rest.vertices.len()];
        for (cluster, index) in rest.clusters.iter().zip(0..) {
            let start = vertices.len();
            let corners = rest.faces[faces_of(cluster)]
                .iter()
                .flat_map(|own| own.corners);
            let is_new =
                |&own: &u32| std::mem::replace(&mut last_cluster[own as usize], index) != index;
            vertices.extend(corners.filter(is_new));
            vertices.resize(vertices.len().next_multiple_of(LANES), vertices[start]);
            lengths.push((vertices.len() - start) / LANES);
        }
        Self {
            blocks: vertices.as_chunks().0.to_vec(),
            clusters: Runs::of_lengths(lengths),
        }
    }

    pub fn get(&self, cluster: usize) -> &[Ids] {
        &self.blocks[self.clusters.get(cluster)]
    }

    /// The clusters in a pose, and the box round them. A cone holds all the faces round its
    /// vertices, and so those across smooth edges too.
    pub fn moved(&self, rest: &[Cluster], normals: &Normals) -> (Vec<Cluster>, Aabb) {
        each_cluster(rest.len(), |(), index| {
            warm_ahead(&normals.vertices, index..index + 1, rest.len());
            dispatch!(Level::new(), simd => enclose(simd, rest[index], self.get(index), normals))
        })
    }
}

#[inline(always)]
fn enclose<S: Simd>(simd: S, rest: Cluster, blocks: &[Ids], normals: &Normals) -> (Cluster, Aabb) {
    let (points, units) = points_and_normals(simd, &normals.vertices, blocks);
    let (axis, mut least) = (axis_of(&units), Floats::splat(simd, 1.0));
    let axes = Vec3s::splat(simd, axis.into());
    for (vertices, normal) in blocks.iter().zip(&units) {
        let spread = std::array::from_fn(|lane| normals.cos_spreads[vertices[lane] as usize]);
        let (tilt, spread) = (normal.dot(axes), Floats::simd_from(simd, spread));
        let sines = ((1.0 + ROUNDING - tilt * tilt) * (1.0 + ROUNDING - spread * spread)).sqrt();
        // The cosine of the two angles together, unless either is too wide for any cone.
        least = least.min((tilt * spread - sines).min(tilt.min(spread)));
    }
    enclosing(rest, &points, (axis, least.reduce_min()))
}
