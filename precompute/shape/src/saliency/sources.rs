//! The surface summed by the cells of a grid, one grid for each scale.

use std::hint::select_unpredictable;
use std::mem::replace;

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, u32x16};
use glam::Vec3;
use rayon::prelude::*;

use super::SCALES;
use crate::lanes::{Block, Floats, LANES, Mask, gather_with, rows, splat, widest};
use crate::meyer::Principals;
use crate::vectors::Vec3s;

/// (1 − d²/r²)² with this r, in sigmas, follows eq. 2 cut off at 2σ and averaged over a cell.
const REACH: f32 = 2.4;
/// The side of a cell, in sigmas. Larger ones cost accuracy.
const CELL: f32 = 1.0;
/// The side of the cells from which those of every scale are summed, in units of the scales.
const GRAIN_SIDE: f32 = 2.0;
/// The fewest blocks of vertices that a thread sums.
const RUN: usize = 512;
/// The grid of recent cells repeats after two to this power.
const PERIOD_BITS: u32 = 4;

/// Sums weighted by area: the position, then 1, the deviator as a [`square`], and nnᵀ as one.
pub type Moments = [f32; 16];

/// ddᵀ as xx, yy, xy, yz and zx. That is enough for a tensor whose trace is known.
#[inline(always)]
pub fn square<S: Simd>(Vec3s { x, y, z }: Vec3s<S>) -> [Floats<S>; 5] {
    [x * x, y * y, x * y, y * z, z * x]
}

/// What one scale's blur adds up.
pub struct Sources {
    /// One over the distance at which a source's weight is zero.
    pub per_reach: f32,
    /// With the mean position, in reaches, in place of the sum.
    pub moments: Vec<Moments>,
    /// The same positions, as the columns of each block. Unused lanes are out of reach.
    pub positions: Vec<[[f32; LANES]; 3]>,
}

/// `low` is the least corner of the part's box.
pub fn at_each_scale(principals: &Principals, low: Vec3, unit: f32) -> Vec<Sources> {
    let count = principals.places.len();
    let blocks = count.div_ceil(LANES);
    // A cell that two runs share is merged again below.
    let size = (blocks / 16).max(RUN);
    let runs = (0..blocks).into_par_iter().step_by(size).map(|first| {
        let mut cells = Cells::new(low, GRAIN_SIDE * unit, RUN);
        widest!(|simd| for index in first..blocks.min(first + size) {
            cells.add(
                simd,
                &moments(simd, principals, &Block::new(simd, index, count)),
            );
        });
        cells.finish()
    });
    let grains: Vec<_> = runs.collect();
    let grain_blocks: usize = grains.iter().map(Vec::len).sum();
    let sources = SCALES.par_iter().with_max_len(1).map(|&scale| {
        let sigma = scale as f32 * unit;
        // A quarter more than the sides alone would give.
        let expected = 1.25 * grain_blocks as f32 * (GRAIN_SIDE * unit / (CELL * sigma)).powi(2);
        let mut cells = Cells::new(low, CELL * sigma, expected as usize);
        widest!(|simd| {
            for block in grains.iter().flatten() {
                cells.add(simd, block);
            }
            Sources::new(simd, cells.finish(), REACH * sigma)
        })
    });
    sources.collect()
}

#[inline(always)]
fn moments<S: Simd>(simd: S, principals: &Principals, block: &Block) -> [Moments; LANES] {
    let bends = principals.bends(simd, block);
    let Vec3s { x, y, z } = bends.position * bends.area;
    let mut columns = [splat(simd, 0.0); 16];
    [columns[0], columns[1], columns[2], columns[3]] = [x, y, z, bends.area];
    let [greater, lesser, normal] = [
        square(bends.frame.u),
        square(bends.frame.v),
        square(bends.normal),
    ];
    for index in 0..5 {
        columns[4 + index] = (greater[index] - lesser[index]) * (bends.spread * bends.area);
        columns[9 + index] = normal[index] * bends.area;
    }
    rows(columns)
}

/// The mean positions, and which lanes have any area.
#[inline(always)]
fn centres<S: Simd>(simd: S, block: &[Moments; LANES]) -> (Vec3s<S>, Mask<S>) {
    let [x, y, z, area] = gather_with(
        simd,
        #[inline(always)]
        |lane| block[lane].first_chunk().unwrap(),
    );
    (
        Vec3s::new(x, y, z) * area.max(1e-30).recip(),
        area.simd_gt(0.0),
    )
}

/// Sums by cell, in the order in which the cells are first met: neighbours stay close.
struct Cells {
    low: Vec3,
    per_unit: f32,
    /// The cells last met in a grid that repeats, each with its place in `sums`. One that is met
    /// again after it was displaced gets a second sum, which costs only a little time.
    recent: Box<[(u32, u32); 1 << (3 * PERIOD_BITS)]>,
    /// Zero from `count` on.
    sums: Vec<[Moments; LANES]>,
    count: u32,
}

impl Cells {
    /// With room for `blocks` of sums.
    fn new(low: Vec3, side: f32, blocks: usize) -> Self {
        Self {
            low,
            per_unit: side.recip(),
            recent: Box::new([(u32::MAX, 0); _]),
            sums: Vec::with_capacity(blocks),
            count: 0,
        }
    }

    #[inline(always)]
    fn add<S: Simd>(&mut self, simd: S, block: &[Moments; LANES]) {
        let (centres, has_area) = centres(simd, block);
        let Vec3s { x, y, z } = (centres - Vec3s::splat(simd, self.low)) * self.per_unit;
        let [mut cells, mut slots] = [u32x16::splat(simd, 0); 2];
        for axis in [x, y, z] {
            let index = axis.to_int::<i32x16<S>>().cast_unsigned();
            // The part's box is fewer than 1,024 of the smallest cells across.
            cells = cells << 10 | index;
            slots = slots << PERIOD_BITS | index & ((1 << PERIOD_BITS) - 1);
        }
        if self.sums.len() * LANES < self.count as usize + LANES {
            self.sums.push([[0.0; _]; _]);
        }
        let (sums, mut count) = (self.sums.as_flattened_mut(), self.count);
        let mut lanes = has_area.to_bitmask();
        while lanes != 0 {
            let lane = lanes.trailing_zeros() as usize % LANES;
            lanes &= lanes - 1;
            let (cell, place) = &mut self.recent[slots[lane] as usize];
            let is_new = replace(cell, cells[lane]) != cells[lane];
            *place = select_unpredictable(is_new, count, *place);
            count += u32::from(is_new);
            let sum = &mut sums[*place as usize];
            *sum = *(Floats::simd_from(simd, *sum) + Floats::simd_from(simd, block[lane]));
        }
        self.count = count;
    }

    fn finish(mut self) -> Vec<[Moments; LANES]> {
        self.sums.truncate((self.count as usize).div_ceil(LANES));
        self.sums
    }
}

impl Sources {
    #[inline(always)]
    fn new<S: Simd>(simd: S, mut blocks: Vec<[Moments; LANES]>, reach: f32) -> Self {
        let per_reach = reach.recip();
        let mut positions = Vec::with_capacity(blocks.len());
        for block in &mut blocks {
            let (centres, has_area) = centres(simd, block);
            let centres = Vec3s::select(
                has_area,
                centres * per_reach,
                Vec3s::splat(simd, Vec3::splat(-1e12)),
            );
            positions.push([*centres.x, *centres.y, *centres.z]);
            for (lane, moments) in block.iter_mut().enumerate() {
                centres.lane(lane).write_to_slice(moments);
            }
        }
        Self {
            per_reach,
            moments: blocks.into_flattened(),
            positions,
        }
    }
}
