//! The curves and surfaces of ISO 10303-42: their points and derivatives, and the way back from a
//! point to its parameters.

mod curve;
mod nearest;
mod poles;
mod spline;
mod surface;

use glam::DVec3;

pub use self::curve::{Curve, Piece};
pub use self::poles::Pole;
pub use self::spline::{Knots, SplineCurve, SplineSurface};
pub use self::surface::{Shape, Surface, on_axis};

/// From one value of a parameter to a greater.
pub type Range = [f64; 2];

pub const UNBOUNDED: Range = [f64::NEG_INFINITY, f64::INFINITY];

/// Ends that are closer than this share of the whole are one point. Exporters round them apart.
const CLOSED: f64 = 2e-4;

/// The value that is a whole number of periods from `value`, and nearest to `near`.
pub fn unwrap(value: f64, near: f64, period: Option<f64>) -> f64 {
    period.map_or(value, |period| {
        value + ((near - value) / period).round() * period
    })
}

/// `count + 1` values from one end to the other.
pub fn divide([from, to]: Range, count: usize) -> impl Iterator<Item = f64> + Clone {
    (0..=count).map(move |step| match step == count {
        true => to,
        false => from + (to - from) * step as f64 / count as f64,
    })
}

/// Never NaN, and exact for small angles.
pub fn angle(a: DVec3, b: DVec3) -> f64 {
    let (sine, cosine) = (a.cross(b).length(), a.dot(b));
    match sine > 0.0 || cosine < 0.0 {
        true => sine.atan2(cosine).max(0.0),
        false => 0.0,
    }
}

/// The lowest and highest corners of the box round some points.
pub fn bounds(points: impl IntoIterator<Item = DVec3>) -> [DVec3; 2] {
    let grow = |[low, high]: [DVec3; 2], point| [low.min(point), high.max(point)];
    let empty = [DVec3::INFINITY, DVec3::NEG_INFINITY];
    points.into_iter().fold(empty, grow)
}

/// The diagonal of that box, or 0 if there are no points.
pub fn size(points: impl IntoIterator<Item = DVec3>) -> f64 {
    let [low, high] = bounds(points);
    (high - low).max(DVec3::ZERO).length()
}

/// Whether a line of points ends where it starts.
fn is_closed(points: &[DVec3]) -> bool {
    let length: f64 = points.windows(2).map(|w| w[0].distance(w[1])).sum();
    points[0].distance(points[points.len() - 1]) <= CLOSED * length.min(4.0 * size(points.to_vec()))
}
