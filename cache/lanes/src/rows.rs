//! Data lies in rows, so that a neighbour is one load, and is transposed on its way in and out.

use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8};

use crate::{Floats, LANES};

/// An index for each lane.
pub type Ids = [u32; LANES];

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
    let mut vectors = [Floats::splat(simd, 0.0); N];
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
