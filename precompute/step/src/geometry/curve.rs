use std::f64::consts::{FRAC_PI_8, TAU};
use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3};

use super::{Range, SplineCurve, Surface, UNBOUNDED, divide, is_closed};

/// The steps in which a curve is looked at that has no knots or angle to go by.
const PLAIN_STEPS: usize = 24;
/// The step of a numerical derivative, as a share of the parameter's range.
const SMALL_STEP: f64 = 1e-6;

/// A conic lies in the x and y of its frame, whose axes are of unit length.
#[derive(Clone, Debug)]
pub enum Curve {
    /// A point, and the step for each unit of the parameter.
    Line(DVec3, DVec3),
    /// A circle, if the radii are equal.
    Ellipse(DAffine3, DVec2),
    Hyperbola(DAffine3, DVec2),
    /// With its focal distance.
    Parabola(DAffine3, f64),
    Spline(SplineCurve),
    /// Each piece takes one unit of the parameter. A trimmed curve is one piece.
    Composite(Vec<Piece>),
    /// Moved squarely to its tangent and to a vector, by that vector's length.
    Offset(Box<Curve>, DVec3),
    /// A curve in x and y that stands for a surface's parameters, in the units given.
    OnSurface(Box<Curve>, DVec2, Arc<Surface>),
    Placed(Box<Curve>, DAffine3),
}

/// A curve from one parameter to another, which may be the lower.
#[derive(Clone, Debug)]
pub struct Piece {
    pub curve: Curve,
    pub ends: [f64; 2],
}

impl Piece {
    pub fn range(&self) -> Range {
        let [a, b] = self.ends;
        [a.min(b), a.max(b)]
    }

    fn share(&self, t: f64) -> f64 {
        (t - self.ends[0]) / (self.ends[1] - self.ends[0])
    }
}

impl Curve {
    pub fn spline(mut spline: SplineCurve) -> Self {
        let steps = divide(spline.knots.range(), PLAIN_STEPS);
        spline.knots.is_closed = is_closed(&Vec::from_iter(steps.map(|t| spline.at(t).0)));
        Self::Spline(spline)
    }

    pub fn point(&self, t: f64) -> DVec3 {
        self.at(t).0
    }

    /// The point and its derivative.
    pub fn at(&self, t: f64) -> (DVec3, DVec3) {
        let placed = |frame: &DAffine3, point: DVec2, slope: DVec2| {
            let point = frame.transform_point3(point.extend(0.0));
            (point, frame.transform_vector3(slope.extend(0.0)))
        };
        match self {
            Self::Line(origin, step) => (origin + step * t, *step),
            Self::Ellipse(frame, radii) => {
                let radial = DVec2::from_angle(t);
                placed(frame, radii * radial, radii * radial.perp())
            }
            Self::Hyperbola(frame, radii) => {
                let (x, y) = (t.cosh(), t.sinh());
                placed(frame, radii * DVec2::new(x, y), radii * DVec2::new(y, x))
            }
            Self::Parabola(frame, focus) => {
                let (point, slope) = (DVec2::new(t * t, 2.0 * t), DVec2::new(2.0 * t, 2.0));
                placed(frame, point * focus, slope * focus)
            }
            Self::Spline(spline) => spline.at(t),
            Self::Composite(pieces) => {
                let count = pieces.len() as f64;
                let t = if (0.0..=count).contains(&t) {
                    t
                } else {
                    t.rem_euclid(count)
                };
                let index = (t as usize).min(pieces.len() - 1);
                let [from, to] = pieces[index].ends;
                let (point, slope) = pieces[index]
                    .curve
                    .at(from + (to - from) * (t - index as f64));
                (point, slope * (to - from))
            }
            Self::Offset(basis, by) => {
                let point = |t: f64| {
                    let (point, slope) = basis.at(t);
                    point + by.cross(slope).normalize_or_zero() * by.length()
                };
                let [low, high] = basis.range();
                let step = SMALL_STEP * (high - low).min(1e3);
                let (before, after) = ((t - step).max(low.min(t)), (t + step).min(high.max(t)));
                (point(t), (point(after) - point(before)) / (after - before))
            }
            Self::OnSurface(basis, units, surface) => {
                let (uv, slope) = basis.at(t);
                let (point, [by_u, by_v]) = surface.at(uv.truncate() * units);
                (point, by_u * slope.x * units.x + by_v * slope.y * units.y)
            }
            Self::Placed(basis, frame) => {
                let (point, slope) = basis.at(t);
                (
                    frame.transform_point3(point),
                    frame.transform_vector3(slope),
                )
            }
        }
    }

    /// The curve whose parameter this one has.
    fn basis(&self) -> &Self {
        match self {
            Self::Offset(basis, _) | Self::OnSurface(basis, ..) | Self::Placed(basis, _) => {
                basis.basis()
            }
            _ => self,
        }
    }

    pub fn has_angle_parameter(&self) -> bool {
        matches!(self.basis(), Self::Ellipse(..))
    }

    pub fn range(&self) -> Range {
        match self.basis() {
            Self::Ellipse(..) => [0.0, TAU],
            Self::Spline(spline) => spline.knots.range(),
            Self::Composite(pieces) => [0.0, pieces.len() as f64],
            _ => UNBOUNDED,
        }
    }

    pub fn period(&self) -> Option<f64> {
        match self.basis() {
            Self::Ellipse(..) => Some(TAU),
            Self::Spline(spline) => spline.knots.period(),
            Self::Composite(pieces) => {
                let steps = divide(self.range(), PLAIN_STEPS);
                let points: Vec<_> = steps.map(|t| self.point(t)).collect();
                is_closed(&points).then_some(pieces.len() as f64)
            }
            _ => None,
        }
    }

    pub fn radius(&self) -> Option<f64> {
        match self {
            Self::Ellipse(_, radii) if radii.x == radii.y => Some(radii.x.abs()),
            _ => None,
        }
    }

    /// A finite range that holds all of the curve that is as near as `other` is to `centre`.
    pub fn range_within(&self, centre: DVec3, other: DVec3) -> Range {
        if self.range() != UNBOUNDED {
            return self.range();
        }
        let (origin, slope) = self.at(0.0);
        let steps = (centre.distance(other) + centre.distance(origin)) / slope.length();
        let most = match self.basis() {
            Self::Hyperbola(..) => steps.asinh(),
            _ => steps,
        };
        [-most, most]
    }

    /// Parameters so close that the curve is nearly an arc from each to the next.
    pub fn steps(&self, range: Range) -> Vec<f64> {
        match (self, self.basis()) {
            (Self::Line(..), _) => divide(range, 2).collect(),
            (_, Self::Ellipse(_, radii)) => {
                let flatness = (radii.max_element() / radii.min_element()).clamp(1.0, 8.0);
                let count = ((range[1] - range[0]) * flatness / FRAC_PI_8) as usize;
                divide(range, count.min(1024) + 2).collect()
            }
            (_, Self::Spline(spline)) => spline.knots.steps(range),
            (_, Self::Composite(pieces)) => {
                let mut steps = of_pieces(pieces, range, Self::steps);
                steps.extend(range);
                steps.sort_by(f64::total_cmp);
                steps
            }
            _ => divide(range, PLAIN_STEPS).collect(),
        }
    }

    /// The parameters strictly within a range at which the curve may have a corner, in order.
    pub fn joints(&self, range: Range) -> Vec<f64> {
        match self.basis() {
            Self::Spline(spline) => spline.knots.joints(range),
            Self::Composite(pieces) => of_pieces(pieces, range, Self::joints),
            _ => Vec::new(),
        }
    }

    /// The way along the curve from one parameter to another. If it is closed, the way goes round
    /// in the sense given, and all the way round if the two are one point.
    pub fn way(&self, [from, to]: [f64; 2], is_forward: bool) -> [f64; 2] {
        let Some(period) = self.period() else {
            return [from, to];
        };
        let sign = if is_forward { 1.0 } else { -1.0 };
        let turn = (sign * (to - from)).rem_euclid(period);
        let is_whole = turn < 1e-9 * period;
        [from, from + sign * if is_whole { period } else { turn }]
    }
}

/// The pieces' ends, and what `find` gives for each, strictly within a range that may go round.
fn of_pieces(pieces: &[Piece], [from, to]: Range, find: fn(&Curve, Range) -> Vec<f64>) -> Vec<f64> {
    let (first, mut found) = (from.floor(), Vec::new());
    for step in 0..((to - first).ceil() as usize).min(2 * pieces.len()) {
        let start = first + step as f64;
        let piece = &pieces[(start.rem_euclid(pieces.len() as f64) as usize).min(pieces.len() - 1)];
        let own = find(&piece.curve, piece.range());
        found.extend(own.into_iter().map(|t| start + piece.share(t)));
        found.push(start);
    }
    found.retain(|&t| t > from + 1e-9 && t < to - 1e-9);
    found.sort_by(f64::total_cmp);
    found.dedup_by(|a, b| *a - *b < 1e-9);
    found
}
