//! Brings memory into the processor's cache by reading it in order.
//!
//! A cell's items lie together, but are used in no order that a processor can foresee: each line of
//! them would be waited for in turn. Read in order first, they all arrive in the time of a few.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::{Pod, cast_slice};

const LINE: usize = 64;
/// Items: as many as a cell usually has faces.
const CELL: usize = 1536;

pub fn warm<T: Pod>(items: &[T]) {
    let lines = cast_slice::<T, u8>(items).iter().step_by(LINE);
    black_box(lines.fold(0, |all, &byte| all ^ byte));
}

/// For a loop over `run` that strays from it by up to a cell.
pub fn warm_around<T: Pod>(items: &[T], run: Range<usize>) {
    let end = items.len().min(run.end + CELL);
    warm(&items[run.start.saturating_sub(CELL / 2).min(end)..end]);
}

/// For items that lie too far apart to read in order. These reads wait together, not in turn.
pub fn warm_at<T: Pod>(items: &[T], indices: impl Iterator<Item = u32>) {
    let first_byte = |index: u32| bytemuck::bytes_of(&items[index as usize])[0];
    black_box(indices.fold(0, |all, index| all ^ first_byte(index)));
}
