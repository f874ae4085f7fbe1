//! A stroke in the making: points on the page, each of which remembers where it came from.

use std::ops::{AddAssign, Mul, RangeInclusive, Sub};
use std::sync::Arc;

use drypoint_marks::{Mark, point_at, points_between};
use glam::Vec2;

use crate::error::Result;
use crate::limits::Limits;
use crate::point::Point;
use crate::source::Source;

/// Style units between points, until a style resamples. Finer would not show.
pub(crate) const DEFAULT_STEP: f32 = 2.5;

#[derive(Clone)]
pub(crate) struct Curve {
    /// At least two, except in a shader's result, which is then dropped.
    pub points: Vec<Point>,
    pub source: Arc<Source>,
    pub mark: Mark,
    /// Which of a chaining's passes made it, from 0.
    pub pass: u32,
    /// Tells it apart from the strokes beside it. With 0 it is named after the places that it passes.
    pub id: u32,
    /// The longest that a segment may be when something varies along it.
    pub step: f32,
}

/// Runs of `points` that share their ends. Simplifying takes quadratic time at worst, so it is
/// done a run at a time, with a look at the clock between.
pub(crate) fn in_runs<T>(points: &[T]) -> impl Iterator<Item = (usize, &[T])> {
    const LONGEST: usize = 4096;
    (0..points.len() - 1)
        .step_by(LONGEST)
        .map(|first| (first, &points[first..points.len().min(first + LONGEST + 1)]))
}

impl Curve {
    pub fn with_points(&self, points: Vec<Point>) -> Self {
        Self {
            points,
            source: self.source.clone(),
            mark: self.mark.clone(),
            ..*self
        }
    }

    /// The memory that it takes, counted in points.
    pub fn weight(&self) -> usize {
        self.points.len() + size_of::<Self>().div_ceil(size_of::<Point>())
    }

    pub fn ends(&self) -> [Point; 2] {
        [self.points[0], self.points[self.points.len() - 1]]
    }

    pub fn is_closed(&self) -> bool {
        let [first, last] = self.ends();
        self.points.len() > 3 && first.position.distance_squared(last.position) < 1e-6
    }

    pub fn positions(&self) -> Vec<Vec2> {
        self.points.iter().map(|point| point.position).collect()
    }

    fn segment_lengths(&self) -> impl Iterator<Item = f32> {
        self.points
            .windows(2)
            .map(|pair| pair[0].position.distance(pair[1].position))
    }

    pub fn length(&self) -> f32 {
        self.segment_lengths().sum()
    }

    /// For each point, its distance along the curve.
    pub fn arc(&self) -> Vec<f32> {
        let mut arc = Vec::with_capacity(self.points.len());
        arc.push(0.0);
        let mut total = 0.0;
        arc.extend(self.segment_lengths().map(|length| {
            total += length;
            total
        }));
        arc
    }

    /// The point at distance `s`, given the curve's `arc`. Past an end, it is that end.
    pub fn at(&self, arc: &[f32], s: f32) -> Point {
        point_at(&self.points, arc, s, |a, b, t| a.lerp(*b, t))
    }

    fn before(&self, arc: &[f32], next: usize, s: f32) -> Point {
        let t = (s - arc[next - 1]) / (arc[next] - arc[next - 1]).max(1e-12);
        self.points[next - 1].lerp(self.points[next], t.clamp(0.0, 1.0))
    }

    /// The stretch from distance `from` to distance `to`.
    pub fn between(&self, arc: &[f32], from: f32, to: f32) -> Self {
        self.with_points(points_between(&self.points, arc, [from, to], |a, b, t| {
            a.lerp(*b, t)
        }))
    }

    /// As [`Self::between`], on a closed curve, where the stretch may run across the seam.
    pub fn round_between(&self, arc: &[f32], from: f32, to: f32) -> Self {
        let length = arc[arc.len() - 1];
        let [from, to] = [from, to].map(|s| if from < 0.0 { s + length } else { s });
        let mut stretch = self.between(arc, from.max(0.0), to.min(length));
        if to > length {
            stretch.run_on_with(&self.between(arc, 0.0, (to - length).min(from)));
        }
        stretch
    }

    /// Joins the first piece of a closed curve to this, its last.
    pub fn run_on_with(&mut self, first: &Self) {
        // Sites go on past the end of a closed path, so that they can still be interpolated.
        let lap = self.ends()[1].site - first.points[0].site;
        self.points
            .extend(first.points[1..].iter().map(|point| Point {
                site: point.site + lap,
                ..*point
            }));
    }

    pub fn slice(&self, range: RangeInclusive<usize>) -> Self {
        self.with_points(self.points[range].to_vec())
    }

    /// Makes point `first` of a closed curve its start and its end.
    pub fn start_at(&mut self, first: usize) {
        let [start, end] = self.ends();
        // Sites run on into a second lap, so that they can still be interpolated.
        self.points.extend_from_within(1..=first);
        let lapped = self.points.len() - first;
        self.points[lapped..]
            .iter_mut()
            .for_each(|point| point.site += end.site - start.site);
        self.points.drain(..first);
    }

    /// Adds points until none is further than `step` from the next. The shape stays as it is.
    pub fn densify(&mut self, limits: &Limits) -> Result<()> {
        let pieces = |length: f32| (length / self.step - 0.01).ceil().max(1.0) as usize;
        let count = self
            .segment_lengths()
            .map(pieces)
            .fold(1, usize::saturating_add);
        if count == self.points.len() {
            return Ok(());
        }
        limits.check_room::<Point>(count)?;
        let mut points = Vec::with_capacity(count);
        for (pair, count) in self
            .points
            .windows(2)
            .zip(self.segment_lengths().map(pieces))
        {
            points.extend((0..count).map(|i| pair[0].lerp(pair[1], i as f32 / count as f32)));
        }
        points.push(self.ends()[1]);
        self.points = points;
        Ok(())
    }

    /// Replaces the points with evenly spaced ones, at most `step` apart, and returns their spacing.
    pub fn resample(&mut self, step: f32, limits: &Limits) -> Result<f32> {
        let arc = self.arc();
        let length = arc[arc.len() - 1];
        let count = (length / step).ceil().max(1.0) as usize;
        limits.check_room::<Point>(count)?;
        let mut next = 1;
        let even = (0..count).map(|i| {
            let s = length * i as f32 / count as f32;
            while next < arc.len() - 1 && arc[next] <= s {
                next += 1;
            }
            self.before(&arc, next, s)
        });
        self.points = even.chain([self.ends()[1]]).collect();
        Ok(length / count as f32)
    }

    /// For each point, the unit directions of the chords that arrive from `reach` behind it and
    /// leave for `reach` ahead. At an open end the one stands for both.
    pub fn chords(&self, reach: f32) -> Vec<[Vec2; 2]> {
        let arc = self.arc();
        let (length, closed) = (arc[arc.len() - 1], self.is_closed());
        let reach = reach.min(length / 3.0);
        let position = |s: f32| {
            let s = if closed {
                s.rem_euclid(length.max(1e-12))
            } else {
                s
            };
            self.at(&arc, s).position
        };
        let chords = |(point, s): (&Point, &f32)| {
            let arriving = point.position - position(s - reach);
            let leaving = position(s + reach) - point.position;
            let unit = |chord: Vec2| (chord.length() > 1e-3 * reach).then(|| chord.normalize());
            let (arriving, leaving) = (unit(arriving), unit(leaving));
            [arriving.or(leaving), leaving.or(arriving)].map(|chord| chord.unwrap_or(Vec2::X))
        };
        self.points.iter().zip(&arc).map(chords).collect()
    }

    /// Unit directions, steady over `reach` to either side.
    pub fn tangents(&self, reach: f32) -> Vec<Vec2> {
        let mean = |[arriving, leaving]: [Vec2; 2]| (arriving + leaving).normalize_or(leaving);
        self.chords(reach).into_iter().map(mean).collect()
    }

    /// Radians turned at each point between its two chords, positive to the left.
    pub fn turns(&self, reach: f32) -> Vec<f32> {
        let turn = |[arriving, leaving]: [Vec2; 2]| {
            (-arriving.perp_dot(leaving)).atan2(arriving.dot(leaving))
        };
        self.chords(reach).into_iter().map(turn).collect()
    }

    /// Whether each point is the sharpest of a bend of over `angle` radians.
    pub fn corners(&self, angle: f32) -> Vec<bool> {
        // Long enough to pass over a scan's roughness, short enough to find a small part's corners.
        const REACH: f32 = 4.0;
        let (turns, arc) = (self.turns(REACH), self.arc());
        let is_peak = |i: usize| {
            let near = |j: &usize| (arc[*j] - arc[i]).abs() < REACH;
            (0..i)
                .rev()
                .take_while(near)
                .all(|j| turns[j].abs() < turns[i].abs())
                && (i..arc.len())
                    .take_while(near)
                    .all(|j| turns[j].abs() <= turns[i].abs())
        };
        (0..arc.len())
            .map(|i| turns[i].abs() > angle && is_peak(i))
            .collect()
    }

    /// The mean of one value a point, by length.
    pub fn mean(&self, values: &[f64]) -> f64 {
        let (mut sum, mut total) = (0.0, 0.0);
        for (pair, length) in values.windows(2).zip(self.segment_lengths()) {
            sum += f64::from(length) * (pair[0] + pair[1]) / 2.0;
            total += f64::from(length);
        }
        if total > 0.0 { sum / total } else { values[0] }
    }

    /// The mean position, by length.
    pub fn centroid(&self) -> Vec2 {
        let along = |axis: usize| {
            self.points
                .iter()
                .map(|point| f64::from(point.position[axis]))
                .collect::<Vec<_>>()
        };
        Vec2::new(self.mean(&along(0)) as f32, self.mean(&along(1)) as f32)
    }

    /// Averages one value a point over about `radius` to either side, round a closed curve's seam too.
    pub fn blur<T>(&self, values: &mut [T], radius: f32)
    where
        T: Copy + AddAssign + Sub<Output = T> + Mul<f32, Output = T>,
    {
        let (arc, closed, last) = (self.arc(), self.is_closed(), values.len() - 1);
        // An exponential filter each way costs the same for any radius and any spacing.
        let keep = |pair: &[f32]| (-(pair[1] - pair[0]) * 2.0 / radius.max(1e-6)).exp();
        let keep: Vec<f32> = arc.windows(2).map(keep).collect();
        for _ in 0..2 {
            for (i, &keep) in keep.iter().enumerate() {
                let pull = (values[i] - values[i + 1]) * keep;
                values[i + 1] += pull;
            }
            for (i, &keep) in keep.iter().enumerate().rev() {
                let pull = (values[i + 1] - values[i]) * keep;
                values[i] += pull;
            }
        }
        if closed {
            let half_step = (values[last] - values[0]) * 0.5;
            let near = |s: f32| (1.0 - s / (2.0 * radius).min(arc[last]).max(1e-6)).max(0.0);
            for (value, s) in values.iter_mut().zip(&arc) {
                *value += half_step * (near(*s) - near(arc[last] - s));
            }
        }
    }
}
