//! Ranks lines so that any tone is a choice among the same lines: every line in the dark, every
//! second one in a lighter tone, and so on (Praun and others, "Real-Time Hatching", 2001).

use super::line::TOP_RANK;
use super::neighbours::Neighbours;
use crate::trace::TracedLine;

/// Lines of a rank keep this share of its spacing apart. It lies between a half and 1, so that of
/// parallel lines exactly every second one is taken.
const ROOM: f32 = 0.72;
/// A stretch of fewer checked points than this would read as a stray dash.
const LEAST_CHECKS: usize = 4;

/// The rank of a line among endless parallels.
pub(super) fn rank_of_number(number: i32) -> u8 {
    (number.trailing_zeros() as u8).min(TOP_RANK)
}

/// Raises stretches of the `lines`, which are `spacing` apart, rank by rank.
pub(super) fn assign(lines: &mut [TracedLine], spacing: f32) {
    // Neighbours' numbers mostly differ by one, so they say which lines should go first.
    // Of about one length they stay as they were traced, side by side, which spares the processor's cache.
    let precedence = |line: &TracedLine| (rank_of_number(line.number), line.points.len().ilog2());
    lines.sort_by_key(|line| std::cmp::Reverse(precedence(line)));
    for rank in 1..=TOP_RANK {
        let (room, stride) = (ROOM * spacing * f32::from(1_u8 << rank), 1 << (rank - 1));
        let mut taken = Neighbours::new(room);
        for line in lines.iter_mut() {
            let total = line.points.len().div_ceil(stride);
            for run in line.points.chunk_by_mut(|a, b| a.rank == b.rank) {
                if run[0].rank + 1 != rank {
                    continue;
                }
                let middles = run.chunks(stride).map(|chunk| chunk[chunk.len() / 2]);
                let checks: Vec<_> = middles
                    .map(|point| (point, !taken.any_within(&point, room, |_| true)))
                    .collect();
                let mut chunks = run.chunks_mut(stride);
                for stretch in checks.chunk_by(|a, b| a.1 == b.1) {
                    let is_raised = stretch[0].1 && stretch.len() >= LEAST_CHECKS.min(total);
                    for ((middle, _), chunk) in stretch.iter().zip(&mut chunks) {
                        if is_raised {
                            taken.add(middle);
                            chunk.iter_mut().for_each(|point| point.rank = rank);
                        }
                    }
                }
            }
        }
    }
}
