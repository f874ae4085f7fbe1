//! Gives each cluster its bounding sphere and its cone of normals.

use std::ops::Range;

use bytemuck::Zeroable;
use drypoint_cache::{Cluster, Face, HalfEdge, PackedNormal, Vertex};
use drypoint_lanes::{Floats, Ids, LANES, Vec3s, gather, gather_with};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::Vec3A;
use rayon::prelude::*;

use crate::lanes::{box_round, least_cosine, unit};
use crate::mesh::face_of;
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

/// What a cluster's sphere and cone hold besides its faces.
#[derive(Default)]
struct Reach {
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
            self.enclose((cluster, reach), scratch)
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
        (reach.corners).resize(corner_count.next_multiple_of(LANES), corners[0]);
        beyond[..beyond_count].clone_into(&mut reach.beyond);
        flags
    }

    /// Gives a cluster that has its faces and flags the sphere and the cone, and finds its box.
    #[inline]
    fn enclose(
        &self,
        (cluster, reach): (Cluster, &Reach),
        normals: &mut Vec<[f32; 4]>,
    ) -> (Cluster, Aabb) {
        let beyond = reach.beyond.iter().map(|&face| face as usize);
        let row = |face: usize| bytemuck::cast::<_, [f32; 4]>(self.normal(face));
        normals.clear();
        normals.extend(faces_of(&cluster).map(row));
        normals.extend(beyond.map(row));
        normals.resize(normals.len().next_multiple_of(LANES), normals[0]);
        dispatch!(Level::new(), simd => {
            let (points, mut units) = points_and_normals(simd, self.vertices, reach.corners.as_chunks().0);
            for rows in normals.as_chunks::<LANES>().0 {
                let [x, y, z, _] = gather_with(simd, #[inline(always)] |lane| &rows[lane]);
                units.push(unit(Vec3s::new(x, y, z)));
            }
            let axis = axis_of(&units);
            enclosing(cluster, &points, (axis, least_cosine(axis, &units)))
        })
    }
}

/// The positions and the unit normals of some `blocks` of vertices.
#[inline(always)]
pub fn points_and_normals<S: Simd>(
    simd: S,
    vertices: &[Vertex],
    blocks: &[Ids],
) -> (Vec<Vec3s<S>>, Vec<Vec3s<S>>) {
    let mut points = Vec::with_capacity(blocks.len());
    // With room for the normals of a cluster's faces.
    let mut units = Vec::with_capacity(4 * blocks.len());
    for ids in blocks {
        let [x, y, z, packed] = gather(simd, bytemuck::cast_slice(vertices), ids);
        let packed = *packed.to_bits();
        points.push(Vec3s::new(x, y, z));
        units.push(unit(Vec3s::from_fn(
            simd,
            #[inline(always)]
            |lane| PackedNormal(packed[lane]).direction(),
        )));
    }
    (points, units)
}

/// A cluster with a sphere round its `points` and with this cone, and its box.
#[inline(always)]
pub fn enclosing<S: Simd>(
    cluster: Cluster,
    points: &[Vec3s<S>],
    (axis, cos_spread): (Vec3A, f32),
) -> (Cluster, Aabb) {
    let bounds = box_round(points);
    let cluster = Cluster {
        centre: bounds.centre().into(),
        radius: radius_about(bounds.centre(), points) * (1.0 + 4.0 * f32::EPSILON),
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

pub fn faces_of(cluster: &Cluster) -> Range<usize> {
    cluster.first_face as usize..(cluster.first_face + cluster.face_count) as usize
}

/// The clusters that `describe` makes of the numbers below `count`, and the box round them.
pub fn each_cluster<Scratch: Default>(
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

/// Of a narrow cone round the unit `directions`.
#[inline(always)]
pub fn axis_of<S: Simd>(directions: &[Vec3s<S>]) -> Vec3A {
    box_round(directions).centre().normalize_or(Vec3A::Z)
}
