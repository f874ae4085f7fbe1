//! Joins the crossings of faces into lines.

use std::hash::BuildHasher;

use drypoint_cache::LineKind;
use glam::Vec3A;
use rayon::prelude::*;
use rustc_hash::FxBuildHasher;

use super::pair::Crossing;
use crate::chain::network_spans;
use crate::polylines::{Polylines, Segment, fold_strength};
use crate::sets::Sets;
use crate::tree::{Aabb, Tree};

/// Ends are joined within this many margins, and within this share of their crossing's length. On
/// a finely cut surface the crossings are shorter than the margin, and must not all become one joint.
const REACH: f32 = 4.0;
const JOINT_SHARE: f32 = 0.4;
/// Ends are sorted into cells this many reaches wide, so that few lie near enough to a side to be
/// in two.
const CELL: f32 = 48.0;
/// Up to this many ends in a cell are compared one by one.
const FEW_ENDS: usize = 48;

/// Joins crossings whose ends meet, and drops the crumbs.
pub fn chained(found: Vec<Vec<Crossing>>, margin: f32) -> Polylines {
    let crossings = || found.iter().flatten();
    let mut positions = Vec::with_capacity(2 * found.iter().map(Vec::len).sum::<usize>());
    positions.extend(crossings().flat_map(|crossing| crossing.ends));
    let ends = joints(&positions, REACH * margin);
    let spans = network_spans(&ends, &positions);
    let mut is_kept: Vec<bool> = (crossings().zip(&ends).zip(spans))
        .map(|((crossing, [a, b]), span)| a != b && span >= crossing.least_span)
        .collect();
    // Where faces cross along an edge, those on both its sides find the same crossing.
    let pair = |index: u32| {
        let [a, b] = ends[index as usize];
        [a.min(b), a.max(b), index]
    };
    let kept = (0..ends.len() as u32).filter(|&index| is_kept[index as usize]);
    let mut pairs: Vec<[u32; 3]> = kept.map(pair).collect();
    pairs.par_sort_unstable();
    for [before, own] in pairs.array_windows() {
        is_kept[own[2] as usize] = before[..2] != own[..2];
    }
    let segment = |(crossing, &ends): (&Crossing, _)| Segment {
        ends,
        kinds: LineKind::Intersection.into(),
        edges: [crossing.face * 3; 2],
        normals: crossing.normals,
        importance: fold_strength(crossing.normals[0].dot(crossing.normals[1])),
    };
    let mut segments = Vec::with_capacity(pairs.len());
    let all = crossings().zip(&ends).zip(is_kept);
    segments.extend(all.filter(|own| own.1).map(|own| segment(own.0)));
    drop((found, pairs, ends));
    Polylines::new(&segments, &positions)
}

/// For the two ends of each crossing, one end of all those that meet there.
fn joints(positions: &[Vec3A], reach: f32) -> Vec<[u32; 2]> {
    let point = |end: u32| Aabb::of([positions[end as usize]]);
    let around = |end: u32| {
        let along = positions[end as usize] - positions[end as usize ^ 1];
        point(end).grown(reach.min(JOINT_SHARE * along.abs().max_element()))
    };
    // A hash of a cell, and then an end that reaches into it. Cells with one hash only waste a test.
    let mut keys: Vec<u64> = Vec::with_capacity(positions.len() * 5 / 4);
    for end in 0..positions.len() as u32 {
        let Aabb { low, high } = around(end);
        // The sides of cells lie off the round numbers on which a design's points do.
        let [low, high] = [low, high].map(|at| (at / (CELL * reach) + 0.37).floor().as_ivec3());
        for x in low.x..=high.x {
            for y in low.y..=high.y {
                let cell = |z| FxBuildHasher.hash_one((x, y, z)) << 32 | u64::from(end);
                keys.extend((low.z..=high.z).map(cell));
            }
        }
    }
    keys.par_sort_unstable();
    let meet = |mut pairs: Vec<[u32; 2]>, cell: &[u64]| {
        let ends = cell.iter().map(|&key| key as u32);
        let tree =
            (cell.len() > FEW_ENDS).then(|| Tree::new(&Vec::from_iter(ends.clone().map(point))));
        for end in ends.clone() {
            let around = around(end);
            let mut add = |other: u32| pairs.extend((other != end).then_some([end, other]));
            match &tree {
                Some(tree) => tree.search(&around, |place| add(cell[place as usize] as u32)),
                None => {
                    (ends.clone().filter(|&other| around.overlaps(&point(other)))).for_each(add)
                }
            }
        }
        pairs
    };
    let is_one_cell = |a: &u64, b: &u64| a >> 32 == b >> 32;
    let pairs: Vec<Vec<[u32; 2]>> = keys
        .par_chunk_by(is_one_cell)
        .fold(Vec::new, meet)
        .collect();
    let mut joints = Sets::new(positions.len());
    for [a, b] in pairs.into_iter().flatten() {
        joints.join(a, b);
    }
    let ends = |index: u32| [0, 1].map(|side| joints.find(2 * index + side));
    (0..positions.len() as u32 / 2).map(ends).collect()
}
