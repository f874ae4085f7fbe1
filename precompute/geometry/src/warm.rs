//! Ways to [`warm`] what the loops over a mesh will use.

use std::hint::black_box;
use std::ops::Range;

use bytemuck::Pod;
pub use drypoint_lanes::warm;

/// Items: as many as a cell usually has faces.
const CELL: usize = 1536;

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
