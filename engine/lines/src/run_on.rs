//! Carries a line on towards the neighbour that suppressed it.
//!
//! Elimination keeps lines well apart, so one that converges on another ends in mid air. An inker
//! would run it in until the two all but merge.

use std::ops::Range;

use drypoint_cache::LineKind;

use crate::ink_grid::{CELL, runs_beside};
use crate::samples::ENOUGH;
use crate::{Grid, LineId, LineSample, LineSet};

/// In units: how near a line may come to one that runs beside it.
const APART: f32 = 3.4;
/// A ridge or a valley runs on for at most so many units, and this share of what is kept of it.
const FARTHEST: f32 = 36.0;
const MOST_SHARE: f32 = 0.4;
/// It stops where its importance falls below this share, for there its form ends.
const FADED: f32 = 0.9;
/// In units. A tangent edge of which this much is kept runs on as far as it has room.
const LEAST_TANGENT: f32 = 24.0;
/// The samples over which a verdict fades towards the end of a kept stretch.
const FADE: usize = 8;

impl LineSet {
    /// Raises the verdicts beyond the ends of kept stretches. `unit` is in pixels.
    pub(crate) fn run_on(&mut self, unit: f32) {
        let is_kept = |sample: &LineSample| sample.kept >= ENOUGH;
        let range = |id: LineId| {
            let Range { start, end } = self.line(id).samples;
            start as usize..end as usize
        };
        let mut stretches = Vec::new();
        for id in self.ids() {
            let mut start = range(id).start;
            for run in (self.samples_of(id)).chunk_by(|a, b| is_kept(a) == is_kept(b)) {
                stretches.extend(is_kept(&run[0]).then_some((id, start..start + run.len())));
                start += run.len();
            }
        }
        let may_run_on = |(id, kept): &&(LineId, Range<usize>)| {
            *kept != range(*id) && self.room(*id, kept.len(), unit) > 0
        };
        if !stretches.iter().any(|stretch| may_run_on(&stretch)) {
            return;
        }

        let steps = |(id, kept): &(LineId, Range<usize>)| {
            std::iter::repeat(*id).zip(kept.start..kept.end - 1)
        };
        let ink: Vec<(LineId, usize)> = stretches.iter().flat_map(steps).collect();
        let segment = |from: usize, to: usize| [from, to].map(|k| self.samples[k].pixel.as_dvec2());
        let inked = |item: usize| segment(ink[item].1, ink[item].1 + 1);
        let (grid, apart) = (Grid::of_segments(ink.len(), inked, CELL, 0.0), APART * unit);

        let mut raised = Vec::new();
        for (id, kept) in stretches.iter().filter(may_run_on) {
            for (tip, outward) in [(kept.start, -1), (kept.end - 1, 1)] {
                let beyond = |count: isize| tip.wrapping_add_signed(count * outward);
                let fading = (0..FADE.min(kept.len()) as isize).map(|count| beyond(-count));
                let firm = fading.clone().map(|k| self.samples[k]);
                let firm = firm.max_by(|a, b| a.kept.total_cmp(&b.kept));
                let firm = firm.expect("a stretch has samples");
                let is_free = |&count: &isize| {
                    let (last, next) = (beyond(count - 1), beyond(count));
                    if !range(*id).contains(&next)
                        || is_kept(&self.samples[next])
                        || self.samples[next].importance < FADED * firm.importance
                    {
                        return false;
                    }
                    let (own, mut is_crowded) = (segment(last, next), false);
                    grid.near(own[1], apart.into(), |item| {
                        is_crowded |= ink[item].0 != *id
                            && runs_beside(inked(item), own[1], own[1] - own[0], apart.into());
                    });
                    !is_crowded
                };
                let free = (1..=self.room(*id, kept.len(), unit)).take_while(is_free);
                let mut free = free.map(beyond).peekable();
                if free.peek().is_some() {
                    raised.extend(free.chain(fading).map(|k| (k, firm)));
                }
            }
        }
        for (k, firm) in raised {
            let sample = &mut self.samples[k];
            sample.kept = sample.kept.max(firm.kept);
            if sample.width == 0.0 {
                sample.width = firm.width;
            }
        }
    }

    /// The most samples by which a line may run on from a stretch of `count`.
    fn room(&self, id: LineId, count: usize, unit: f32) -> isize {
        let length = count as f32 * self.spacing;
        let room = match self.line(id).kind {
            LineKind::Tangent if length >= LEAST_TANGENT * unit => self.length(id) + self.spacing,
            LineKind::Ridge | LineKind::Valley => (FARTHEST * unit).min(MOST_SHARE * length),
            _ => 0.0,
        };
        (room / self.spacing) as isize
    }
}

#[cfg(test)]
mod tests {
    use drypoint_cache::{HalfEdge, InstanceId};
    use glam::{DVec2, dvec2};

    use super::*;
    use crate::{CurveId, LineVertex, Nature, SurfacePoint};

    /// Where a line ends that closes in on an edge by one pixel in twenty, and meets it at 300.
    /// It is suppressed from 120 on, and its form ends at `faded`.
    fn end(kind: LineKind, faded: f32) -> f32 {
        let mut set = LineSet::default();
        for (kind, y) in [(LineKind::Crease, 0.0), (kind, 15.0)] {
            let vertex = |pixel: DVec2| LineVertex {
                pixel,
                depth: 1.0,
                arc: 0.0,
                junction: None,
                nature: Nature {
                    kinds: kind.into(),
                    instance: InstanceId(0),
                    invisibility: 0,
                    smooth: false,
                },
                surface: SurfacePoint {
                    half_edge: HalfEdge::NONE,
                    far_normal: None,
                    importance: 0.6,
                },
                is_reversed: false,
            };
            set.push(
                kind,
                (CurveId(0), 0.0),
                [dvec2(0.0, y), dvec2(300.0, 0.0)].map(vertex),
            );
        }
        set.sample(2.0);
        let first = set.samples_of(LineId(0)).len();
        for (k, sample) in set.samples.iter_mut().enumerate() {
            sample.kept = f32::from(k < first || sample.pixel.x < 120.0);
            sample.importance *= f32::from(sample.pixel.x < faded);
        }
        set.run_on(1.0);
        let kept = set
            .samples_of(LineId(1))
            .iter()
            .filter(|own| own.kept >= ENOUGH);
        kept.map(|sample| sample.pixel.x).fold(0.0, f32::max)
    }

    #[test]
    fn a_line_runs_on_while_it_has_room_and_a_form() {
        for (kind, faded, expected) in [
            (LineKind::Tangent, 300.0, 300.0 - 20.0 * APART),
            (LineKind::Ridge, 300.0, 120.0 + FARTHEST),
            (LineKind::Valley, 134.0, 134.0),
            (LineKind::Suggestive, 300.0, 120.0),
        ] {
            let end = end(kind, faded);
            assert!((end - expected).abs() < 3.0, "{kind:?} ends at {end}");
        }
    }
}
