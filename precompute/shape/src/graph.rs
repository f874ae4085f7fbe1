//! The surface at one scale: a node for each connected piece of it within a grid cell.
//!
//! Smoothing on this graph takes a fixed number of steps however fine the mesh is.

use std::mem::replace;
use std::ops::Range;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use crate::Surface;
use crate::lanes::{GRAIN, Ids, LANES, bits, items, look_up, per_block};
use crate::lists::{Lists, READ_AHEAD};
use crate::vectors::Vec3s;

/// The node of a faceted patch's vertices. It has no neighbours.
pub const NO_NODE: u32 = 0;
/// No cell has this key.
const TAKEN: u32 = 0;

/// A node's position in sigmas, its area, its normal, and a spare.
pub type Node = [f32; 8];

pub struct Graph {
    pieces: Pieces,
    starts: Vec<u32>,
    neighbours: Vec<u32>,
    /// For each block of nodes, the steps of a walk along their neighbours, which every pass takes.
    pub walks: Vec<Vec<Ids>>,
}

impl Graph {
    /// For cells of this side.
    pub fn new(surface: &Surface, side: f32) -> Self {
        let pieces = Pieces::new(surface, side);
        let count = pieces.count();
        // Each run needs a number for every node, so there are few. The result is the same for any.
        let size = count
            .div_ceil(rayon::current_num_threads().min(8))
            .max(GRAIN * LANES);
        let runs = (0..count).into_par_iter().step_by(size).map(|first| {
            let nodes = first as u32..count.min(first + size) as u32;
            Run::new(surface, &pieces, nodes, &mut vec![NO_NODE; count])
        });
        let runs: Vec<_> = runs.collect();

        let mut starts = Vec::with_capacity(count + 1);
        let links: usize = runs.iter().map(|run| run.neighbours.len()).sum();
        let mut neighbours = Vec::with_capacity(links + READ_AHEAD);
        starts.push(0);
        for run in runs {
            starts.extend(run.ends.iter().map(|end| end + neighbours.len() as u32));
            neighbours.extend(run.neighbours);
        }
        neighbours.extend([0; READ_AHEAD]);
        let lists = Lists {
            starts: &starts,
            items: &neighbours,
        };
        let walks = per_block!(count, |simd, block| lists
            .walk(simd, &block.ids)
            .into_steps());
        Self {
            walks: walks.collect(),
            pieces,
            starts,
            neighbours,
        }
    }

    /// On the surface that it was made for, or on another pose of it.
    pub fn nodes(&self, surface: &Surface, sigma: f32) -> Vec<Node> {
        let (members, nodes) = (self.pieces.members(), 0..self.pieces.count() as u32);
        let nodes = nodes.into_par_iter().with_min_len(GRAIN * LANES);
        let nodes = nodes.map(|node| mean(surface, members.get(node), sigma));
        nodes.collect()
    }

    pub fn node_of_vertex(&self) -> &[u32] {
        &self.pieces.of_vertex
    }

    pub fn neighbours(&self) -> Lists<'_> {
        Lists {
            starts: &self.starts,
            items: &self.neighbours,
        }
    }
}

#[inline]
fn mean(surface: &Surface, members: &[u32], sigma: f32) -> Node {
    let (mut position, mut total) = (Vec3A::ZERO, Vec4::ZERO);
    for &vertex in members {
        let share = Vec4::from(surface.shares[vertex as usize]);
        position += Vec3A::from_slice(&surface.vertices[vertex as usize]) * share.w;
        total += share;
    }
    let area = total.w.max(1e-24);
    bytemuck::cast([(position / (area * sigma)).extend(area), total / area])
}

/// The vertices, sorted into nodes.
struct Pieces {
    of_vertex: Vec<u32>,
    starts: Vec<u32>,
    members: Vec<u32>,
}

impl Pieces {
    /// Floods each cell from the first vertex that no node has taken.
    fn new(surface: &Surface, side: f32) -> Self {
        let (count, neighbours) = (surface.vertices.len(), surface.neighbours());
        let per_unit = side.recip().min(1e5);
        let cells = per_block!(count, |simd, block| {
            cell_keys(surface.positions(simd, &block.ids), per_unit)
        });
        let mut cells = items(cells.collect(), count);
        // On a coarse mesh most vertices are alone in their cells, and all threads can find which.
        let lone = per_block!(count, |simd, block| {
            block.warm(&cells);
            lone_lanes(simd, neighbours, &cells, &block.ids)
        });
        let lone: Vec<_> = lone.collect();

        let (mut of_vertex, mut members) = (vec![NO_NODE; count], Vec::with_capacity(count));
        let mut starts = Vec::with_capacity(count + 2);
        starts.extend([0, 0]);
        for first in 0..count {
            let cell = replace(&mut cells[first], TAKEN);
            if cell == TAKEN || neighbours.get(first as u32).is_empty() {
                continue;
            }
            let node = starts.len() as u32 - 1;
            let mut done = members.len() + usize::from(lone[first / LANES] >> (first % LANES) & 1);
            members.push(first as u32);
            of_vertex[first] = node;
            while let Some(&vertex) = members.get(done) {
                done += 1;
                for &other in neighbours.get(vertex) {
                    if cells[other as usize] == cell {
                        cells[other as usize] = TAKEN;
                        of_vertex[other as usize] = node;
                        members.push(other);
                    }
                }
            }
            starts.push(members.len() as u32);
        }
        Self {
            of_vertex,
            starts,
            members,
        }
    }

    fn count(&self) -> usize {
        self.starts.len() - 1
    }

    fn members(&self) -> Lists<'_> {
        Lists {
            starts: &self.starts,
            items: &self.members,
        }
    }
}

/// The vertices that have no neighbour in their own cell, as bits.
#[inline(always)]
fn lone_lanes<S: Simd>(simd: S, neighbours: Lists, cells: &[u32], vertices: &Ids) -> u16 {
    let own = u32x16::simd_from(simd, look_up(cells, vertices));
    let (mut lone, mut walk) = (u16::MAX, neighbours.walk(simd, vertices));
    while let Some(others) = walk.step() {
        let is_same = own.simd_eq(look_up(cells, others));
        lone &= !bits(is_same & walk.unfinished());
    }
    lone
}

/// A hash of each point's cell. Only the two ends of an edge are ever compared.
#[inline(always)]
fn cell_keys<S: Simd>(points: Vec3s<S>, per_unit: f32) -> Ids {
    let mut key = i32x16::splat(points.x.simd, 0);
    for axis in [points.x, points.y, points.z] {
        // Points lie within the unit cube, so the shift makes truncation round down.
        key = key * 0x2545_f491 + ((axis + 1.5) * per_unit).to_int::<i32x16<S>>();
    }
    *(key.cast_unsigned() | 1 << 31)
}

/// The neighbours of some consecutive nodes.
struct Run {
    ends: Vec<u32>,
    neighbours: Vec<u32>,
}

impl Run {
    /// `last_linked` holds, for each node, the last that took it as a neighbour.
    fn new(surface: &Surface, pieces: &Pieces, nodes: Range<u32>, last_linked: &mut [u32]) -> Self {
        let (members, rings, of_vertex) =
            (pieces.members(), surface.neighbours(), &*pieces.of_vertex);
        let mut ends = Vec::with_capacity(nodes.len());
        let (mut neighbours, mut count) = (vec![0; 7 * nodes.len()], 0);
        for node in nodes {
            last_linked[node as usize] = node;
            for &vertex in members.get(node) {
                let room = count + rings.get(vertex).len();
                if neighbours.len() < room {
                    neighbours.resize(2 * room, 0);
                }
                for &other in rings.get(vertex) {
                    let other = of_vertex[other as usize];
                    neighbours[count] = other;
                    count += usize::from(replace(&mut last_linked[other as usize], node) != node);
                }
            }
            ends.push(count as u32);
        }
        neighbours.truncate(count);
        Self { ends, neighbours }
    }
}
