//! Gives each cluster its bounding sphere and its cone of normals.

use std::ops::Range;

use drypoint_cache::{Cluster, Face, HalfEdge, Vertex};
use glam::Vec3A;
use rayon::prelude::*;

use crate::mesh::face_of;
use crate::tree::Aabb;

/// Covers the rounding of packed normals, in the cosine.
const CONE_MARGIN: f32 = 2e-4;
const MOST_CORNERS: usize = 3 * Cluster::MOST_FACES;

/// The geometry as it will be stored.
pub struct Sorted<'a> {
    pub faces: &'a [Face],
    pub twins: &'a [[HalfEdge; 3]],
    pub vertices: &'a [Vertex],
}

impl Sorted<'_> {
    /// The clusters of these sizes, and the box round them. `is_closed` says whether all of a
    /// cluster's faces, given with its index, are in closed shells that face outward.
    pub fn clusters(
        &self,
        sizes: &[u32],
        is_closed: impl Fn(usize, Range<usize>) -> bool + Sync,
    ) -> (Vec<Cluster>, Aabb) {
        let mut end = 0;
        let run = |&size: &u32| {
            end += size as usize;
            end - size as usize..end
        };
        let runs: Vec<_> = sizes.iter().map(run).collect();
        let describe = |scratch: &mut _, (index, run): (usize, Range<usize>)| {
            self.describe(run.clone(), is_closed(index, run), scratch)
        };
        let (clusters, boxes): (_, Vec<Aabb>) = runs
            .into_par_iter()
            .enumerate()
            .with_min_len(64)
            .map_init(Default::default, describe)
            .unzip();
        (clusters, boxes.into_iter().fold(Aabb::EMPTY, Aabb::union))
    }

    /// A face's normal, or zero if it has no area.
    #[inline]
    fn normal(&self, face: usize) -> Vec3A {
        let [a, b, c] = self.faces[face]
            .corners
            .map(|corner| Vec3A::from(self.vertices[corner as usize].position));
        (b - a).cross(c - a).normalize_or_zero()
    }

    fn describe(
        &self,
        run: Range<usize>,
        is_closed: bool,
        [points, normals]: &mut [Vec<Vec3A>; 2],
    ) -> (Cluster, Aabb) {
        // Lists are filled without branches: each item is written, and counted only if it is wanted.
        let (mut corners, mut corner_count) = ([0; MOST_CORNERS + 1], 0);
        let (mut beyond, mut beyond_count) = ([0; MOST_CORNERS + 1], 0);
        let mut latest = [u32::MAX; 256];
        let mut flags = 0;
        points.clear();
        normals.clear();
        for index in run.clone() {
            let face = self.faces[index];
            for (edge, corner) in face.corners.into_iter().enumerate() {
                corners[corner_count] = corner;
                corner_count += usize::from(
                    std::mem::replace(&mut latest[corner as usize % 256], corner) != corner,
                );
                let other = face_of(self.twins[index][edge].0);
                beyond[beyond_count] = other;
                beyond_count += usize::from(
                    !face.is_sharp(edge) & (other.wrapping_sub(run.start) >= run.len()),
                );
            }
            normals.push(self.normal(index));
            flags |= if face.is_faceted() {
                Cluster::HAS_FACETED
            } else {
                Cluster::HAS_SMOOTH
            };
        }
        normals.extend(beyond[..beyond_count].iter().map(|&face| self.normal(face)));
        for vertex in corners[..corner_count]
            .iter()
            .map(|&corner| self.vertices[corner as usize])
        {
            points.push(vertex.position.into());
            normals.push(vertex.normal.get().into());
        }

        let bounds = Aabb::of(points.iter().copied());
        let centre = bounds.centre();
        let radius = points
            .iter()
            .map(|&point| centre.distance_squared(point).to_bits())
            .max()
            .map_or(0.0, f32::from_bits)
            .sqrt();
        let (axis, cos_spread) = cone(normals);
        let cluster = Cluster {
            centre: centre.into(),
            radius: radius * (1.0 + 4.0 * f32::EPSILON),
            axis: axis.into(),
            cos_spread: if cos_spread > CONE_MARGIN {
                cos_spread - CONE_MARGIN
            } else {
                -1.0
            },
            first_face: run.start as u32,
            face_count: run.len() as u32,
            flags: flags | if is_closed { Cluster::CLOSED } else { 0 },
            padding: 0,
        };
        (cluster, bounds)
    }
}

/// An axis, and the least cosine between it and a normal.
fn cone(normals: &[Vec3A]) -> (Vec3A, f32) {
    let axis = Aabb::of(normals.iter().copied())
        .centre()
        .normalize_or(Vec3A::Z);
    let farthest = normals
        .iter()
        .map(|normal| normal.distance_squared(axis).to_bits())
        .max();
    (axis, 1.0 - farthest.map_or(0.0, f32::from_bits) / 2.0)
}
