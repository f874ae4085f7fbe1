//! Sorts regions and stretches of strokes into the blocks that they touch, keeping their order.

use std::ops::Range;

use glam::{UVec2, Vec2};

use super::BLOCK;
use crate::{Region, Stroke, StrokePoint};

/// Consecutive segments of a stroke. Segment `n` runs from point `n` to the next.
pub(super) struct Run {
    pub stroke: u32,
    pub segments: Range<u32>,
}

pub(super) struct Bins {
    /// The first block, and the one past the last.
    first: UVec2,
    past: UVec2,
    regions: Vec<Vec<u32>>,
    runs: Vec<Vec<Run>>,
    /// For each stroke, whether any block holds some of it.
    pub is_seen: Vec<bool>,
}

impl Bins {
    /// Of the blocks that hold the `size` pixels at `origin`.
    pub fn new(strokes: &[&Stroke], regions: &[&Region], origin: UVec2, size: UVec2) -> Self {
        let (first, past) = (origin / BLOCK, (origin + size - 1) / BLOCK + 1);
        let count = (past - first).element_product() as usize;
        let mut bins = Self {
            first,
            past,
            regions: vec![Vec::new(); count],
            runs: (0..count).map(|_| Vec::new()).collect(),
            is_seen: vec![false; strokes.len()],
        };
        for (index, region) in (0..).zip(regions) {
            let points = || region.rings.iter().flatten().copied();
            let low = points().fold(Vec2::INFINITY, Vec2::min);
            for block in bins.between(low, points().fold(Vec2::NEG_INFINITY, Vec2::max)) {
                bins.regions[block].push(index);
            }
        }
        for (index, stroke) in (0..).zip(strokes) {
            for (segment, pair) in (0..).zip(stroke.points.windows(2)) {
                bins.add_segment(index, segment, [&pair[0], &pair[1]]);
            }
        }
        bins
    }

    fn add_segment(&mut self, stroke: u32, segment: u32, ends: [&StrokePoint; 2]) {
        let [a, b] = ends.map(|end| end.position);
        let [from, to] = ends.map(|end| Vec2::from(end.thickness));
        // The corner of a square cap reaches furthest, and smoothing adds a pixel.
        let reach = 1.5 * from.max(to).max_element() + 1.0;
        if !(a + b + reach).is_finite() {
            return;
        }
        for block in self.between(a.min(b) - reach, a.max(b) + reach) {
            self.is_seen[stroke as usize] = true;
            match self.runs[block].last_mut() {
                Some(run) if run.stroke == stroke && run.segments.end == segment => {
                    run.segments.end += 1;
                }
                _ => self.runs[block].push(Run {
                    stroke,
                    segments: segment..segment + 1,
                }),
            }
        }
    }

    /// The indices of the blocks that a box touches.
    fn between(&self, low: Vec2, high: Vec2) -> impl Iterator<Item = usize> + use<> {
        let (first, columns) = (self.first, self.past.x - self.first.x);
        let low = (low / BLOCK.as_vec2()).as_uvec2().max(first);
        let high = (high / BLOCK.as_vec2() + 1.0).as_uvec2().min(self.past);
        (low.y..high.y).flat_map(move |y| {
            (low.x..high.x).map(move |x| ((y - first.y) * columns + x - first.x) as usize)
        })
    }

    /// The regions and the runs in a block.
    pub fn of(&self, block: UVec2) -> (&[u32], &[Run]) {
        let offset = block - self.first;
        let index = (offset.y * (self.past.x - self.first.x) + offset.x) as usize;
        (&self.regions[index], &self.runs[index])
    }
}
