//! The stretches of traced curves that have ink which nothing else has drawn.

use std::cmp::Reverse;

use drypoint_lines::{TracedCurve, TracedPoint};
use drypoint_marks::Grid;
use glam::Vec2;

// In pixels, or in units where those are smaller.
/// Thinner ink than this does not show, and is no part of a stroke.
const FAINTEST: f32 = 0.5;
/// A line this near to another that runs its way lies under that one's ink.
const SAME_LINE: f32 = 1.6;
/// The cosine of the angle up to which two lines run one way.
const PARALLEL: f32 = 0.9;
/// The points just behind one on its own curve do not count as another line.
const LAG: usize = 6;

pub struct Run<'a> {
    pub curve: &'a TracedCurve,
    pub points: &'a [TracedPoint],
    pub length: f32,
}

/// The passes remove neither the outline nor a curve's own folds, since ink over ink does not show
/// in a picture. A path drawn twice does, so here the first to reach a place keeps it.
pub fn runs(curves: &[TracedCurve], unit: f32) -> Vec<Run<'_>> {
    let mut curves: Vec<_> = curves.iter().collect();
    curves.sort_by_cached_key(|curve| {
        let on_outline = curve.points.iter().filter(|point| point.outline).count();
        Reverse((on_outline, curve.points.len()))
    });
    let (mut inked, mut runs) = (Inked::new(SAME_LINE * unit.min(1.0)), Vec::new());
    for curve in curves {
        let points = &curve.points[..];
        let has_ink = |index: usize| points[index].width >= FAINTEST * unit.min(1.0);
        let around = |index: usize| index.saturating_sub(1)..(index + 2).min(points.len());
        let course = |index: usize| {
            let (near, at) = (&points[around(index)], points[index].pixel);
            (
                at,
                (near[near.len() - 1].pixel - near[0].pixel).normalize_or_zero(),
            )
        };
        let mut is_new = Vec::with_capacity(points.len());
        for index in 0..points.len() + LAG {
            if index < points.len() {
                let (at, direction) = course(index);
                // A loop ends on its own first points.
                let closes = index + LAG >= points.len() && points[0] == points[points.len() - 1];
                is_new.push(
                    has_ink(index)
                        && (closes && is_new.first() == Some(&true)
                            || !inked.covers(at, Some(direction))),
                );
            }
            if let Some(behind) = index.checked_sub(LAG).filter(|&behind| is_new[behind]) {
                inked.add(course(behind).0, course(behind).1);
            }
        }
        // A covered point beside a new one stays, so that the two strokes meet.
        let stays = |index: usize| has_ink(index) && is_new[around(index)].contains(&true);
        let mut start = 0;
        for end in (0..=points.len()).filter(|&index| index == points.len() || !stays(index)) {
            let points = &points[std::mem::replace(&mut start, end + 1)..end];
            runs.extend((points.len() > 1).then(|| Run {
                curve,
                points,
                length: length_of(points),
            }));
        }
    }
    runs
}

pub fn length_of(points: &[TracedPoint]) -> f32 {
    points
        .windows(2)
        .map(|pair| pair[0].pixel.distance(pair[1].pixel))
        .sum()
}

/// Points that have ink, each with the direction of its line.
pub struct Inked {
    reach: f32,
    points: Vec<(Vec2, Vec2)>,
    grid: Grid,
}

impl Inked {
    pub fn new(reach: f32) -> Self {
        Self {
            reach,
            points: Vec::new(),
            grid: Grid::new(2.0 * reach),
        }
    }

    pub fn add(&mut self, point: Vec2, direction: Vec2) {
        self.grid.insert(point, self.points.len());
        self.points.push((point, direction));
    }

    /// Whether there is ink within reach of `point`: running in `direction`, if that is given.
    pub fn covers(&self, point: Vec2, direction: Option<Vec2>) -> bool {
        self.grid.near(point, self.reach).any(|index| {
            let (there, course) = self.points[index];
            there.distance(point) <= self.reach
                && direction.is_none_or(|direction| direction.dot(course).abs() > PARALLEL)
        })
    }
}
