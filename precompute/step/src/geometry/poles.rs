//! Finds where a whole line of a surface's parameters is one point, as at the tip of a cone.

use std::f64::consts::FRAC_PI_2;

use glam::DVec3;

use super::{CLOSED, Curve, Shape, Surface, divide, on_axis, size};

#[derive(Clone, Copy, Debug)]
pub struct Pole {
    /// The parameter that makes no difference there.
    pub free: usize,
    /// The value of the other.
    pub at: f64,
    pub point: DVec3,
    /// How far the line is from being one point.
    pub spread: f64,
}

impl Surface {
    pub(super) fn find_poles(&self) -> Vec<Pole> {
        let pole = |free: usize, at: f64| {
            let line = divide(self.ranges[free], 5).map(|t| self.point(on_axis(free, t, at)));
            Pole {
                free,
                at,
                point: line.clone().take(5).sum::<DVec3>() / 5.0,
                spread: size(line),
            }
        };
        let on_the_axis = |values: &[f64]| values.iter().map(|&at| pole(0, at)).collect();
        match &self.shape {
            Shape::Cone(_, radius, gain) if gain.abs() > 1e-9 => on_the_axis(&[-radius / gain]),
            Shape::Sphere(..) => on_the_axis(&[-FRAC_PI_2, FRAC_PI_2]),
            Shape::Torus(_, major, minor) if major.abs() <= minor.abs() * (1.0 + 1e-7) => {
                let at = (-major / minor).clamp(-1.0, 1.0).acos();
                on_the_axis(&[-at, at])
            }
            Shape::Revolution(_, curve) => on_the_axis(&meetings_with_axis(curve)),
            Shape::Spline(_) => {
                let sides = (0..2).flat_map(|free| self.ranges[1 - free].map(|at| (free, at)));
                let is_collapsed = |side: &Pole| {
                    let [low, high] = self.ranges[1 - side.free];
                    side.spread < CLOSED * 5.0 * pole(side.free, 0.5 * (low + high)).spread
                };
                let sides = sides.map(|(free, at)| pole(free, at));
                sides.filter(is_collapsed).collect()
            }
            Shape::Offset(basis, _) | Shape::Placed(basis, _) => basis
                .poles
                .iter()
                .map(|own| pole(own.free, own.at))
                .collect(),
            _ => Vec::new(),
        }
    }
}

/// The parameters at which a profile is on the z axis.
fn meetings_with_axis(curve: &Curve) -> Vec<f64> {
    let start = curve.point(0.0);
    let steps = curve.steps(curve.range_within(start.truncate().extend(start.z), DVec3::ZERO));
    let radii: Vec<f64> = steps
        .iter()
        .map(|&t| curve.point(t).truncate().length())
        .collect();
    let reach = CLOSED * radii.iter().copied().fold(0.0, f64::max);
    let ([low, high], mut found) = (curve.range(), Vec::new());
    for (index, mut t) in steps.into_iter().enumerate() {
        let beside = &radii[index.saturating_sub(1)..(index + 2).min(radii.len())];
        if beside.iter().any(|&radius| radius < radii[index]) {
            continue;
        }
        for _ in 0..8 {
            let (point, slope) = curve.at(t);
            let step = point.truncate().dot(slope.truncate()) / slope.truncate().length_squared();
            t = if step.is_finite() {
                (t - step).max(low).min(high)
            } else {
                t
            };
        }
        if curve.point(t).truncate().length() <= reach {
            found.push(t);
        }
    }
    found.dedup_by(|a, b| (*a - *b).abs() <= 1e-6 * (a.abs() + b.abs()));
    // A profile that runs along the axis has no end of them.
    found.truncate(4);
    found
}
