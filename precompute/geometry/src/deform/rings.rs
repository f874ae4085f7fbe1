//! The neighbours of each vertex in order round it, laid out for sixteen vertices at a time.

use std::iter::successors;

use drypoint_cache::{Buckets, Cluster, Geometry, HalfEdge};
use drypoint_lanes::{Ids, LANES};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use crate::cones::faces_of;
use crate::edges::sharp_flag;
use crate::mesh::{face_of, next, previous};
use crate::vertices::trust;
use crate::{FINE_GRAIN, NONE};

/// Few blocks have a vertex with more than eight faces.
const USUAL_STEPS: usize = 9;

/// One neighbour of each vertex of a block.
#[derive(Clone, Copy)]
pub struct Step {
    /// The vertex itself, where its ring has ended.
    pub neighbours: Ids,
    /// The [`trust`] at rest, in 255ths, of the face between this neighbour and the one before. It
    /// is 0 only where there is no face.
    pub trusts: [u8; LANES],
}

pub struct Rings {
    pub blocks: Vec<Vec<Step>>,
    /// For each block, the vertices of closed shells, as bits.
    pub closed: Vec<u16>,
}

impl Rings {
    pub fn new(rest: &Geometry) -> Self {
        let (corners, count) = (Corners(rest), rest.vertices.len());
        let (fans, (trusts, closed)) = rayon::join(
            || corners.first_of_each_fan(),
            || (trusts(rest), closed(rest)),
        );
        let block = |first: usize| {
            let (mut steps, ended) = (Vec::with_capacity(USUAL_STEPS), Step::ended(first, count));
            for (lane, vertex) in ended.neighbours.into_iter().enumerate() {
                let mut place = 0;
                let mut add = |corner: u32, trust: u8| {
                    if place == steps.len() {
                        steps.push(ended);
                    }
                    steps[place].neighbours[lane] = corners.vertex(corner);
                    steps[place].trusts[lane] = trust;
                    place += 1;
                };
                for &first in fans.get(vertex as usize) {
                    add(next(first), 0);
                    corners
                        .fan(first)
                        .for_each(|own| add(previous(own), trusts[face_of(own)]));
                }
            }
            steps
        };
        let firsts = (0..count).into_par_iter().step_by(LANES);
        Self {
            blocks: firsts.with_min_len(FINE_GRAIN).map(block).collect(),
            closed,
        }
    }
}

impl Step {
    /// For the block that starts at `first`. The last of `count` vertices fills the lanes that are left.
    #[inline(always)]
    pub fn ended(first: usize, count: usize) -> Self {
        Self {
            neighbours: std::array::from_fn(|lane| (first + lane).min(count - 1) as u32),
            trusts: [0; LANES],
        }
    }
}

fn closed(rest: &Geometry) -> Vec<u16> {
    let mut closed = vec![0; rest.vertices.len().div_ceil(LANES)];
    for cluster in (rest.clusters.iter()).filter(|own| own.flags & Cluster::CLOSED != 0) {
        for vertex in rest.faces[faces_of(cluster)]
            .iter()
            .flat_map(|own| own.corners)
        {
            closed[vertex as usize / LANES] |= 1 << (vertex as usize % LANES);
        }
    }
    closed
}

fn trusts(rest: &Geometry) -> Vec<u8> {
    let area = |corners: [u32; 3]| {
        let [a, b, c] = corners.map(|own| Vec3A::from(rest.vertices[own as usize].position));
        (b - a).cross(c - a).length()
    };
    let areas: Vec<f32> = rest.faces.iter().map(|face| area(face.corners)).collect();
    let of_face = |(&own, twins): (&f32, &[HalfEdge; 3])| {
        let beside = twins.map(|twin| areas.get(twin.face().index()));
        let beside: f32 = beside.into_iter().map(|area| area.unwrap_or(&own)).sum();
        ((trust(Vec4::splat(own), Vec4::splat(beside)).x * 255.0 + 0.5) as u8).max(1)
    };
    areas.iter().zip(&*rest.twins).map(of_face).collect()
}

/// A corner has the number of the half-edge that starts there.
#[derive(Clone, Copy)]
struct Corners<'a>(&'a Geometry);

impl Corners<'_> {
    #[inline]
    fn vertex(self, corner: u32) -> u32 {
        self.0.faces[face_of(corner)].corners[corner as usize % 3]
    }

    /// The twin of a smooth edge.
    #[inline]
    fn across(self, half: u32) -> Option<u32> {
        let twin = self.0.twins.as_flattened()[half as usize].0;
        (twin != NONE && self.0.faces[face_of(half)].flags & sharp_flag(half) == 0).then_some(twin)
    }

    /// The corners round a vertex from `first` on, up to a sharp edge or once round.
    fn fan(self, first: u32) -> impl Iterator<Item = u32> {
        let following = move |&corner: &u32| self.across(previous(corner));
        successors(Some(first), move |own| {
            following(own).filter(|&it| it != first)
        })
    }

    /// By vertex. Nearly all have just one fan.
    fn first_of_each_fan(self) -> Buckets<u32> {
        let count = 3 * self.0.faces.len();
        let (mut is_walked, mut firsts) = (vec![false; count], Vec::new());
        // An open fan starts at a sharp edge. What is left then is closed, and may start anywhere.
        let open = (0..count as u32).filter(|&corner| self.across(corner).is_none());
        for first in open.chain(0..count as u32) {
            if !is_walked[first as usize] {
                self.fan(first)
                    .for_each(|own| is_walked[own as usize] = true);
                firsts.push((self.vertex(first) as usize, first));
            }
        }
        Buckets::new(self.0.vertices.len(), firsts.into_iter())
    }
}
