//! Sixteen vertices, nodes or faces at a time: a block, with one in each lane.
//!
//! Data lies in rows, so that a neighbour is one load, and is transposed on its way in and out.
//! Whatever a kernel calls is `#[inline(always)]`, or it would not be compiled for the instruction
//! set that is chosen at run time. For the same reason kernels loop with `for`, and not with `map`.

use std::array::from_fn;

pub use drypoint_lanes::{Floats, LANES, Mask};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x16};
use rayon::prelude::*;

/// Blocks to a parallel task.
pub const GRAIN: usize = 128;

/// An index for each lane.
pub type Ids = [u32; LANES];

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
}

impl Block {
    #[inline(always)]
    pub fn new<S: Simd>(simd: S, index: usize, count: usize) -> Self {
        let ids = lane_numbers(simd) + (index * LANES) as u32;
        Self {
            index,
            ids: *ids.min(count as u32 - 1),
        }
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

/// The columns of the rows that `ids` names. `N` is 4 or 8.
#[inline(always)]
pub fn gather<S: Simd, const N: usize>(simd: S, rows: &[[f32; N]], ids: &Ids) -> [Floats<S>; N] {
    gather_with(
        simd,
        #[inline(always)]
        |lane| &rows[ids[lane] as usize],
    )
}

#[inline(always)]
pub fn gather_with<'a, S: Simd, const N: usize>(
    simd: S,
    row: impl Fn(usize) -> &'a [f32; N],
) -> [Floats<S>; N] {
    const { assert!(N == 4 || N == 8) };
    let mut vectors = [splat(simd, 0.0); N];
    for (index, vector) in vectors.iter_mut().enumerate() {
        *vector = if N == 4 {
            let low = f32x4::from_slice(simd, row(4 * index));
            let high = f32x4::from_slice(simd, row(4 * index + 2));
            let low = low.combine(f32x4::from_slice(simd, row(4 * index + 1)));
            low.combine(high.combine(f32x4::from_slice(simd, row(4 * index + 3))))
        } else {
            let low = f32x8::from_slice(simd, row(2 * index));
            low.combine(f32x8::from_slice(simd, row(2 * index + 1)))
        };
    }
    vectors = unzip(unzip(vectors));
    if N == 4 { vectors } else { unzip(vectors) }
}

/// The rows that have these columns. `N` is a power of two.
#[inline(always)]
pub fn rows<S: Simd, const N: usize>(mut columns: [Floats<S>; N]) -> [[f32; N]; LANES] {
    for _ in 0..N.ilog2() {
        columns = zip(columns);
    }
    let mut rows = [[0.0; N]; LANES];
    let (vectors, _) = rows.as_flattened_mut().as_chunks_mut();
    for index in 0..N {
        vectors[index] = *columns[index];
    }
    rows
}

/// Moves the even numbers of the whole array ahead of the odd ones.
#[inline(always)]
fn unzip<S: Simd, const N: usize>(vectors: [Floats<S>; N]) -> [Floats<S>; N] {
    let mut moved = vectors;
    for index in 0..N / 2 {
        (moved[index], moved[index + N / 2]) =
            vectors[2 * index].deinterleave(vectors[2 * index + 1]);
    }
    moved
}

/// Undoes [`unzip`].
#[inline(always)]
fn zip<S: Simd, const N: usize>(vectors: [Floats<S>; N]) -> [Floats<S>; N] {
    let mut moved = vectors;
    for index in 0..N / 2 {
        (moved[2 * index], moved[2 * index + 1]) =
            vectors[index].interleave(vectors[index + N / 2]);
    }
    moved
}
