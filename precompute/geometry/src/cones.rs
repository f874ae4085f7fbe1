//! Gives each cluster its bounding sphere and its cone of normals.

use std::ops::Range;

use bytemuck::Zeroable;
use drypoint_cache::{Cluster, Face, HalfEdge, PackedNormal, Vertex};
use drypoint_lanes::{Floats, LANES, Vec3s, gather, gather_with, warm_ahead};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3A;
use rayon::prelude::*;

use crate::lanes::{box_round, least_cosine, unit};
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
            let run = faces_of(&rest[index]);
            warm_ahead(facets, run.clone(), facets.len());
            warm_ahead(self.vertices, run, facets.len());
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
        normals: &mut Vec<[f32; 4]>,
    ) -> (Cluster, Aabb) {
        let beyond = reach.beyond.iter().map(|&face| face as usize);
        let row = |face: usize| bytemuck::cast::<_, [f32; 4]>(normal(face));
        normals.clear();
        normals.extend(faces_of(&cluster).map(row));
        normals.extend(beyond.map(row));
        normals.resize(normals.len().next_multiple_of(LANES), normals[0]);
        let vertices = bytemuck::cast_slice(self.vertices);
        let (bounds, radius, (axis, cos_spread)) = dispatch!(Level::new(), simd => {
            let mut points = Vec::with_capacity(reach.corners.len().div_ceil(LANES));
            let mut units = Vec::with_capacity(points.capacity() + normals.len() / LANES);
            for corners in reach.corners.chunks(LANES) {
                let mut ids = [corners[0]; LANES];
                ids[..corners.len()].copy_from_slice(corners);
                let [x, y, z, packed] = gather(simd, vertices, &ids);
                let packed = *packed.to_bits();
                points.push(Vec3s::new(x, y, z));
                units.push(unit(Vec3s::from_fn(simd, #[inline(always)] |lane| PackedNormal(packed[lane]).direction())));
            }
            for rows in normals.as_chunks::<LANES>().0 {
                let [x, y, z, _] = gather_with(simd, #[inline(always)] |lane| &rows[lane]);
                units.push(unit(Vec3s::new(x, y, z)));
            }
            let bounds = box_round(&points);
            (bounds, radius_about(bounds.centre(), &points), cone(&units))
        });
        let centre = bounds.centre();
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

#[inline(always)]
fn radius_about<S: Simd>(centre: Vec3A, points: &[Vec3s<S>]) -> f32 {
    let simd = points[0].x.simd;
    let (centre, mut most) = (Vec3s::splat(simd, centre.into()), Floats::splat(simd, 0.0));
    for &point in points {
        most = most.max((point - centre).length_squared());
    }
    most.reduce_max().sqrt()
}

/// An axis, and the least cosine between it and any of the unit `directions`.
#[inline(always)]
fn cone<S: Simd>(directions: &[Vec3s<S>]) -> (Vec3A, f32) {
    let axis = box_round(directions).centre().normalize_or(Vec3A::Z);
    (axis, least_cosine(axis, directions))
}
