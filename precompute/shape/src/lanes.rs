//! Sixteen vertices, nodes or faces at a time: a block, with one in each lane.
//!
//! Whatever a kernel calls is `#[inline(always)]`, or it would not be compiled for the instruction
//! set that is chosen at run time. For the same reason kernels loop with `for`, and not with `map`.

use std::array::from_fn;

use bytemuck::Pod;
use drypoint_lanes::warm_ahead;
pub use drypoint_lanes::{Floats, Ids, LANES, Mask, gather, gather_with, rows};
use fearless_simd::prelude::*;
use fearless_simd::u32x16;
use rayon::prelude::*;

/// Blocks to a parallel task.
pub const GRAIN: usize = 128;

/// Runs a kernel with the processor's widest instructions.
macro_rules! widest {
    (|$simd:ident| $kernel:expr) => {
        fearless_simd::dispatch!(fearless_simd::Level::new(), $simd => $kernel)
    };
}

/// A parallel iterator over a kernel's results for each block of `count` items.
macro_rules! per_block {
    ($count:expr, |$simd:ident, $block:ident| $kernel:expr) => {
        $crate::lanes::blocks($count).map(|(index, count)| {
            $crate::lanes::widest!(|$simd| {
                let $block = $crate::lanes::Block::new($simd, index, count);
                $kernel
            })
        })
    };
}

pub(crate) use {per_block, widest};

/// The index of each block, with `count`.
pub fn blocks(count: usize) -> impl IndexedParallelIterator<Item = (usize, usize)> {
    let indices = (0..count.div_ceil(LANES)).into_par_iter();
    indices.with_min_len(GRAIN).map(move |index| (index, count))
}

#[derive(Clone, Copy)]
pub struct Block {
    pub index: usize,
    /// Lanes past the end repeat the last item.
    pub ids: Ids,
    count: usize,
}

impl Block {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, index: usize, count: usize) -> Self {
        let ids = lane_numbers(simd) + (index * LANES) as u32;
        Self {
            index,
            ids: *ids.min(count as u32 - 1),
            count,
        }
    }

    /// For a kernel that gathers from `items` round each of its blocks.
    #[inline(always)]
    pub fn warm<T: Pod>(&self, items: &[T]) {
        let first = self.index * LANES;
        warm_ahead(items, first..first + LANES, self.count);
    }

    /// The lanes that repeat no other.
    #[inline(always)]
    pub fn used<S: Simd>(&self, simd: S) -> Mask<S> {
        (lane_numbers(simd) + self.ids[0]).simd_eq(self.ids)
    }
}

#[inline(always)]
pub fn lane_numbers<S: Simd>(simd: S) -> u32x16<S> {
    from_fn::<u32, LANES, _>(|lane| lane as u32).simd_into(simd)
}

/// The first `count` items of a run of blocks.
pub fn items<T>(blocks: Vec<[T; LANES]>, count: usize) -> Vec<T> {
    let mut items = blocks.into_flattened();
    items.truncate(count);
    items
}

#[inline(always)]
pub fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Floats::splat(simd, value)
}

#[inline(always)]
pub fn bits<S: Simd>(mask: Mask<S>) -> u16 {
    mask.to_bitmask() as u16
}

/// `value` in the lanes of `mask`, and zero in the others.
#[inline(always)]
pub fn only<S: Simd>(mask: Mask<S>, value: Floats<S>) -> Floats<S> {
    mask.select(value, splat(value.simd, 0.0))
}

#[inline(always)]
pub fn look_up<T: Copy + Default>(table: &[T], ids: &Ids) -> [T; LANES] {
    let mut found = [T::default(); LANES];
    for lane in 0..LANES {
        found[lane] = table[ids[lane] as usize];
    }
    found
}
