//! Brings memory into the processor's cache by reading it in order.
//!
//! A cell's items lie together, but are used in no order that a processor can foresee: each line of
//! them would be waited for in turn. Read in order first, they all arrive in the time of a few.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::{Pod, cast_slice};

const LINE: usize = 64;
/// Items: more than a cell has faces, and few enough to stay in the cache until they are used.
const AHEAD: usize = 2048;

#[inline(always)]
pub fn warm<T: Pod>(items: &[T]) {
    let lines = cast_slice::<T, u8>(items).iter().step_by(LINE);
    black_box(lines.fold(0, |all, &byte| all ^ byte));
}

/// For a loop that is at `run` of `count` things, and gathers from about as far through `items`.
/// Vertices, faces and all that is made from them lie in the same order of cells.
#[inline(always)]
pub fn warm_ahead<T: Pod>(items: &[T], run: Range<usize>, count: usize) {
    let ratio = items.len() as f64 / count as f64;
    let ahead = |place: usize| items.len().min((place as f64 * ratio) as usize + AHEAD);
    warm(&items[ahead(run.start)..ahead(run.end)]);
}
