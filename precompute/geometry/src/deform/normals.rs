//! The normals of a deformed part's vertices, from one walk round each.

use bytemuck::Pod;
use drypoint_cache::{PackedNormal, Vertex};
use drypoint_lanes::{Floats, Ids, LANES, Mask, Vec3s, gather, rows, warm_ahead};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use rayon::prelude::*;

use super::rings::{Rings, Step};
use crate::GRAIN;
use crate::lanes::unit;
use crate::vertices::corner_angle;

pub struct Normals {
    pub vertices: Vec<Vertex>,
    /// For each vertex, the least cosine between its normal and those of its faces.
    pub cos_spreads: Vec<f32>,
}

impl Normals {
    /// They are weighted as they are when a mesh is mended. `None` if a face has no area, or if the
    /// closed shells enclose a negative volume, as they do after a mirroring. Each of the
    /// `positions` is three coordinates and one more word.
    pub fn new(rings: &Rings, positions: &[impl Pod]) -> Option<Self> {
        let (count, positions) = (positions.len(), bytemuck::cast_slice(positions));
        let mut vertices = bytemuck::zeroed_vec(count.div_ceil(LANES));
        let mut cos_spreads = bytemuck::zeroed_vec(vertices.len());
        let runs = vertices.par_chunks_mut(GRAIN / LANES);
        let runs = runs.zip(cos_spreads.par_chunks_mut(GRAIN / LANES));
        let volumes = runs.enumerate().map(|(run, slots)| {
            dispatch!(Level::new(), simd => fill(simd, (rings, positions), run * GRAIN / LANES, slots))
        });
        let volume: Option<f64> = volumes.collect::<Vec<_>>().into_iter().sum();
        let (mut vertices, cos_spreads) = (vertices.into_flattened(), cos_spreads.into_flattened());
        vertices.truncate(count);
        (volume? >= 0.0).then_some(Self {
            vertices,
            cos_spreads,
        })
    }
}

/// Fills the blocks from `first` on. Returns their share of the closed shells' volume, up to a factor.
#[inline(always)]
fn fill<S: Simd>(
    simd: S,
    (rings, positions): (&Rings, &[[f32; 4]]),
    first: usize,
    (vertices, cos_spreads): (&mut [[Vertex; LANES]], &mut [[f32; LANES]]),
) -> Option<f64> {
    let (zero, count) = (Floats::splat(simd, 0.0), positions.len());
    let (mut volume, mut least, mut normals) = (0.0, Floats::splat(simd, 1.0), Vec::new());
    for (block, (vertices, cos_spreads)) in (first..).zip(vertices.iter_mut().zip(cos_spreads)) {
        warm_ahead(positions, block * LANES..(block + 1) * LANES, count);
        let centre = at(
            simd,
            positions,
            &Step::ended(block * LANES, count).neighbours,
        );
        let (mut sum, mut crosses) = (Vec3s::zero(simd), Vec3s::zero(simd));
        let (start, steps) = rings.blocks[block].split_first()?;
        let mut last = at(simd, positions, &start.neighbours) - centre;
        // Grown beforehand: a call within the loop would put every vector on the stack.
        normals.resize(steps.len(), (zero.simd_gt(0.0), sum));
        for (step, slot) in steps.iter().zip(&mut normals) {
            let edge = at(simd, positions, &step.neighbours) - centre;
            let trust = Floats::simd_from(simd, std::array::from_fn(|k| f32::from(step.trusts[k])));
            let (is_face, cross) = (trust.simd_gt(0.0), last.cross(edge));
            let length = is_face.select(cross.length(), Floats::splat(simd, 1.0));
            let sides = [last.length_squared(), edge.length_squared()];
            let angle = corner_angle(sides, (edge - last).length_squared(), length * 0.5);
            let normal = cross * length.recip();
            sum += normal * (angle * trust);
            crosses += cross * trust.min(1.0);
            *slot = (is_face, normal);
            (least, last) = (least.min(length), edge);
        }

        let (normal, mut cos_spread) = (unit(sum), Floats::splat(simd, 1.0));
        for &(is_face, own) in &normals {
            cos_spread = is_face.select(cos_spread.min(own.dot(normal)), cos_spread);
        }
        let mut packed = [0.0; LANES];
        for (lane, packed) in packed.iter_mut().enumerate() {
            *packed = f32::from_bits(PackedNormal::new(normal.lane(lane)).0);
        }
        *vertices = bytemuck::cast(rows([centre.x, centre.y, centre.z, packed.simd_into(simd)]));
        *cos_spreads = *cos_spread;
        let is_closed = Mask::from_bitmask(simd, rings.closed[block].into());
        volume += f64::from(is_closed.select(centre.dot(crosses), zero).reduce_sum());
    }
    (least * least)
        .simd_gt(4.0 * f32::MIN_POSITIVE)
        .all_true()
        .then_some(volume)
}

#[inline(always)]
fn at<S: Simd>(simd: S, positions: &[[f32; 4]], vertices: &Ids) -> Vec3s<S> {
    let [x, y, z, _] = gather(simd, positions, vertices);
    Vec3s::new(x, y, z)
}
