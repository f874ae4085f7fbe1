//! How closely a line must be sampled.

use std::f64::consts::PI;

use glam::DVec3;

use crate::geometry::{angle, size};

/// Neither a line nor the normal along it turns by more in one step, however small it is.
pub const STEP_ANGLE: f64 = PI / 12.0;
/// A line is cut into no more steps than this.
pub const MOST_STEPS: usize = 1 << 16;
/// No step need be shorter than this share of the tolerance, as round a cusp.
const SHORTEST: f64 = 0.05;
/// Lest rounding add a step.
const SLACK: f64 = 0.03;

#[derive(Clone, Copy)]
pub struct Tolerance {
    /// How far a chord may stray.
    pub chord: f64,
    /// The same as a share of the body's size.
    pub share: f64,
}

impl Tolerance {
    /// A body is measured by its edges, and a face may be far larger: a ball with a pinhole.
    pub fn for_size(self, size: f64) -> f64 {
        self.chord.max(self.share.min(1e-3) * size)
    }
}

/// A point on a line. The normal is zero if the line is on no surface.
#[derive(Clone, Copy)]
pub struct Sample {
    pub point: DVec3,
    pub tangent: DVec3,
    pub normal: DVec3,
}

/// How many steps the way between two samples takes, as a fraction.
pub fn steps_between(a: &Sample, b: &Sample, tolerance: f64) -> f64 {
    let chord = b.point - a.point;
    let bend = angle(a.tangent, chord) + angle(chord, b.tangent);
    let (turn, length) = (bend.max(angle(a.normal, b.normal)), chord.length());
    // An arc strays from its chord by an eighth of its length times its turn.
    let steps = (length * turn / (8.0 * tolerance))
        .sqrt()
        .max(turn / STEP_ANGLE);
    let steps = steps.min(length / (SHORTEST * tolerance));
    if steps.is_finite() { steps } else { 0.0 }
}

pub fn whole_steps(steps: f64) -> usize {
    ((steps - SLACK).ceil() as usize).clamp(1, MOST_STEPS)
}

/// The value at `x` of the broken line through `xs`, which do not decrease, and `ys`.
pub fn interpolate(xs: &[f64], ys: &[f64], x: f64) -> f64 {
    let next = xs
        .partition_point(|&known| known <= x)
        .clamp(1, xs.len() - 1);
    let share = (x - xs[next - 1]) / (xs[next] - xs[next - 1]);
    match share.is_finite() {
        true => ys[next - 1] + share * (ys[next] - ys[next - 1]),
        false => ys[next],
    }
}

/// From 0 to the sum of all.
pub fn running_sums(values: impl Iterator<Item = f64>) -> Vec<f64> {
    let mut sum = 0.0;
    let sums = values.map(|value| {
        sum += value;
        sum
    });
    [0.0].into_iter().chain(sums).collect()
}

/// The parameters strictly within a line that cut it into steps of equal error. `samples` has one
/// for each of `parameters`.
pub fn cuts(parameters: &[f64], samples: &[Sample], tolerance: Tolerance) -> Vec<f64> {
    let tolerance = tolerance.for_size(size(samples.iter().map(|sample| sample.point)));
    let sums = running_sums(
        samples
            .windows(2)
            .map(|w| steps_between(&w[0], &w[1], tolerance)),
    );
    let total = sums[sums.len() - 1];
    // With one step, a curved edge could not be told from a straight one between the same vertices.
    let count = whole_steps(total).max(1 + usize::from(total > 0.1));
    let cut = |step: usize| interpolate(&sums, parameters, total * step as f64 / count as f64);
    (1..count).map(cut).collect()
}
