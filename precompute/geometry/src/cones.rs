//! Gives each cluster its bounding sphere and its cone of normals.

use std::ops::Range;

use bytemuck::Zeroable;
use drypoint_cache::{Cluster, Face, HalfEdge, Vertex};
use glam::{Mat4, Vec3A, Vec4};
use rayon::prelude::*;

use crate::mesh::{Facet, face_of};
use crate::runs::Runs;
use crate::tree::Aabb;
use crate::warm::warm;

/// Covers the rounding of packed normals, in the cosine.
const CONE_MARGIN: f32 = 2e-4;
const AHEAD: usize = 16 * Cluster::MOST_FACES;
const MOST_CORNERS: usize = 3 * Cluster::MOST_FACES;

/// The geometry as it will be stored.
pub struct Sorted<'a> {
    pub faces: &'a [Face],
    pub twins: &'a [[HalfEdge; 3]],
    pub vertices: &'a [Vertex],
}

/// What a cluster's sphere and cone hold besides its faces. It follows from the topology alone.
#[derive(Default)]
pub struct Reach {
    corners: Vec<u32>,
    /// The faces across its smooth edges.
    beyond: Vec<u32>,
}

impl Sorted<'_> {
    /// The clusters of these sizes, and the box round them. `is_closed` says whether all of a
    /// cluster's faces, given with its index, are in closed shells that face outward.
    pub fn clusters(
        &self,
        sizes: &[u32],
        is_closed: impl Fn(usize, Range<usize>) -> bool + Sync,
    ) -> (Vec<Cluster>, Aabb) {
        let runs = Runs::of_lengths(sizes.iter().map(|&size| size as usize));
        each_cluster(runs.count(), |(reach, scratch): &mut (Reach, _), index| {
            let run = runs.get(index);
            let closed = u32::from(is_closed(index, run.clone())) * Cluster::CLOSED;
            let cluster = Cluster {
                first_face: run.start as u32,
                face_count: run.len() as u32,
                flags: self.survey(run, reach) | closed,
                ..Cluster::zeroed()
            };
            self.enclose((cluster, reach), |face| self.normal(face), scratch)
        })
    }

    /// The reach of each of these clusters.
    pub fn reaches(&self, clusters: &[Cluster]) -> Vec<Reach> {
        let reach = |cluster| {
            let mut reach = Reach::default();
            self.survey(faces_of(cluster), &mut reach);
            reach
        };
        clusters.iter().map(reach).collect()
    }

    /// As [`Self::clusters_like`], and quicker, where their `reaches` and the `facets` are known.
    pub fn moved_clusters(
        &self,
        (rest, reaches): (&[Cluster], &[Reach]),
        facets: &[Facet],
    ) -> (Vec<Cluster>, Aabb) {
        let normal = |face: usize| Vec3A::from_vec4(facets[face].into());
        each_cluster(rest.len(), |scratch, index| {
            self.enclose((rest[index], &reaches[index]), normal, scratch)
        })
    }

    /// As [`Self::clusters`], for the faces that these clusters had at rest.
    pub fn clusters_like(&self, rest: &[Cluster]) -> (Vec<Cluster>, Aabb) {
        let sizes: Vec<u32> = rest.iter().map(|cluster| cluster.face_count).collect();
        self.clusters(&sizes, |index, _| rest[index].flags & Cluster::CLOSED != 0)
    }

    /// As [`Geometry::smooth_edge`](drypoint_cache::Geometry::smooth_edge).
    pub fn typical_smooth_edge(&self, clusters: &[Cluster]) -> Option<f32> {
        const SAMPLED_CLUSTERS: usize = 64;
        let smooth = |cluster: &&Cluster| cluster.flags & Cluster::HAS_SMOOTH != 0;
        let clusters = clusters.iter().filter(smooth);
        let stride = clusters.clone().count().div_ceil(SAMPLED_CLUSTERS).max(1);
        let (mut sum, mut count) = (0.0, 0.0);
        for cluster in clusters.step_by(stride) {
            let faces = &self.faces[cluster.first_face as usize..][..cluster.face_count as usize];
            for face in faces.iter().filter(|face| !face.is_faceted()).step_by(16) {
                let [a, b, c] = face.corners.map(|v| self.vertices[v as usize].position);
                sum += ((a.distance(b) + b.distance(c) + c.distance(a)) / 3.0).log2();
                count += 1.0;
            }
        }
        (count > 0.0).then(|| (sum / count).exp2())
    }

    /// A face's normal, as long as twice its area.
    #[inline]
    fn normal(&self, face: usize) -> Vec3A {
        let [a, b, c] = self.faces[face]
            .corners
            .map(|corner| Vec3A::from(self.vertices[corner as usize].position));
        (b - a).cross(c - a)
    }

    /// Lists what the cluster of a `run` of faces must hold besides them, and gives its flags.
    #[inline]
    fn survey(&self, run: Range<usize>, reach: &mut Reach) -> u32 {
        // Lists are filled without branches: each item is written, and counted only if it is wanted.
        let (mut corners, mut corner_count) = ([0; MOST_CORNERS + 1], 0);
        let (mut beyond, mut beyond_count) = ([0; MOST_CORNERS + 1], 0);
        let mut latest = [u32::MAX; 256];
        let mut flags = 0;
        // Many of the faces beyond a cluster are in the next few.
        let ahead = run.start + AHEAD..run.end + AHEAD;
        warm(self.faces.get(ahead).unwrap_or_default());
        for index in run.clone() {
            let face = self.faces[index];
            for (edge, corner) in face.corners.into_iter().enumerate() {
                corners[corner_count] = corner;
                corner_count += usize::from(
                    std::mem::replace(&mut latest[corner as usize % 256], corner) != corner,
                );
                let other = face_of(self.twins[index][edge].0);
                beyond[beyond_count] = other as u32;
                beyond_count += usize::from(
                    !face.is_sharp(edge) & (other.wrapping_sub(run.start) >= run.len()),
                );
            }
            flags |= if face.is_faceted() {
                Cluster::HAS_FACETED
            } else {
                Cluster::HAS_SMOOTH
            };
        }
        corners[..corner_count].clone_into(&mut reach.corners);
        beyond[..beyond_count].clone_into(&mut reach.beyond);
        flags
    }

    /// Gives a cluster that has its faces and flags the sphere and the cone, and finds its box.
    /// `normal` is a face's, of any length.
    #[inline]
    fn enclose(
        &self,
        (cluster, reach): (Cluster, &Reach),
        normal: impl Fn(usize) -> Vec3A,
        [points, normals]: &mut [Vec<Vec3A>; 2],
    ) -> (Cluster, Aabb) {
        let vertices = (reach.corners.iter()).map(|&corner| &self.vertices[corner as usize]);
        points.clear();
        points.extend(vertices.clone().map(|own| Vec3A::from(own.position)));
        normals.clear();
        normals.extend(faces_of(&cluster).map(&normal));
        normals.extend(reach.beyond.iter().map(|&face| normal(face as usize)));
        let packed = vertices.map(|own| own.normal);
        normals.extend(packed.map(|own| Vec3A::from(own.direction())));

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
            ..cluster
        };
        (cluster, bounds)
    }
}

pub fn faces_of(cluster: &Cluster) -> Range<usize> {
    cluster.first_face as usize..(cluster.first_face + cluster.face_count) as usize
}

/// The clusters that `describe` makes of the numbers below `count`, and the box round them.
fn each_cluster<Scratch: Default>(
    count: usize,
    describe: impl Fn(&mut Scratch, usize) -> (Cluster, Aabb) + Sync + Send,
) -> (Vec<Cluster>, Aabb) {
    let all = (0..count).into_par_iter().with_min_len(64);
    let (clusters, boxes): (_, Vec<Aabb>) = all.map_init(Scratch::default, describe).unzip();
    (clusters, boxes.into_iter().fold(Aabb::EMPTY, Aabb::union))
}

/// An axis, and the least cosine between it and any of `directions`, which are taken four at a time.
fn cone(directions: &mut Vec<Vec3A>) -> (Vec3A, f32) {
    directions.resize(directions.len().next_multiple_of(4), directions[0]);
    let fours: &mut [Mat4] = bytemuck::cast_slice_mut(directions);
    let (mut low, mut high) = ([Vec4::INFINITY; 3], [Vec4::NEG_INFINITY; 3]);
    for four in fours.iter_mut() {
        let Mat4 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
            ..
        } = four.transpose();
        let shrink = 1.0
            / (x * x + y * y + z * z)
                .max(Vec4::splat(f32::MIN_POSITIVE))
                .sqrt();
        let units = [x * shrink, y * shrink, z * shrink];
        for axis in 0..3 {
            (low[axis], high[axis]) = (low[axis].min(units[axis]), high[axis].max(units[axis]));
        }
        [four.x_axis, four.y_axis, four.z_axis] = units;
    }
    let middle = [0, 1, 2].map(|axis| low[axis].min_element() + high[axis].max_element());
    let axis = Vec3A::from(middle).normalize_or(Vec3A::Z);
    let cosines = |four: &Mat4| four.x_axis * axis.x + four.y_axis * axis.y + four.z_axis * axis.z;
    let least = fours.iter().map(cosines).fold(Vec4::ONE, Vec4::min);
    (axis, least.min_element())
}
