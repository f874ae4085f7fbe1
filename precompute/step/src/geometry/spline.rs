//! Rational B-splines, by the recurrences in Piegl and Tiller's The NURBS Book.

use glam::{DVec2, DVec3, DVec4};

use super::{Range, divide};

/// One more than the highest degree that CAD systems allow.
const MOST_ORDER: usize = 26;
/// A parameter this share of the period outside its range is at the end, and not round at the start.
const AT_END: f64 = 1e-7;
/// However few its spans, a spline is looked at in this many steps.
const LEAST_STEPS: usize = 12;

#[derive(Clone, Debug)]
pub struct Knots {
    degree: usize,
    /// Each as often as it counts.
    values: Vec<f64>,
    /// The spline ends where it starts, and its parameter goes round.
    pub is_closed: bool,
}

/// The basis functions that are not zero at some parameter.
struct Basis {
    first: usize,
    values: [f64; MOST_ORDER],
    slopes: [f64; MOST_ORDER],
}

impl Knots {
    pub fn new(degree: usize, values: Vec<f64>, points: usize) -> Result<Self, &'static str> {
        if !(1..MOST_ORDER).contains(&degree) || points <= degree {
            return Err("its degree does not suit its control points");
        }
        if values.len() != points + degree + 1 {
            return Err("its knots do not suit its control points");
        }
        if !values.is_sorted() || values[degree] >= values[points] {
            return Err("its knots do not increase");
        }
        Ok(Self {
            degree,
            values,
            is_closed: false,
        })
    }

    fn point_count(&self) -> usize {
        self.values.len() - self.degree - 1
    }

    pub fn range(&self) -> Range {
        [self.values[self.degree], self.values[self.point_count()]]
    }

    pub fn period(&self) -> Option<f64> {
        let [low, high] = self.range();
        self.is_closed.then_some(high - low)
    }

    /// The knots strictly within a range, which may go round, that count at least so many times.
    fn within(&self, [from, to]: Range, least: usize) -> Vec<f64> {
        let ([low, high], mut found) = (self.range(), Vec::new());
        let margin = AT_END * (to - from);
        let period = self.period().unwrap_or(0.0);
        let first_turn = self.period().map_or(0.0, |p| ((from - low) / p).floor());
        for turn in 0..if self.is_closed { 3 } else { 1 } {
            let shift = (first_turn + f64::from(turn)) * period;
            let below = |limit: f64| self.values.partition_point(|&knot| knot <= limit);
            let start = below((from + margin - shift).max(low));
            let end = below((to - margin - shift).min(high)).max(start);
            let runs = self.values[start..end].chunk_by(|a, b| a == b);
            let runs = runs.filter(|run| run.len() >= least || run[0] == high);
            found.extend(runs.map(|run| run[0] + shift));
        }
        found
    }

    /// Where the spline may have a corner.
    pub fn joints(&self, range: Range) -> Vec<f64> {
        self.within(range, self.degree)
    }

    /// Parameters so close that the spline is nearly an arc from each to the next.
    pub fn steps(&self, range: Range) -> Vec<f64> {
        let mut ends = self.within(range, 1);
        ends.push(range[1]);
        let each = (self.degree.div_ceil(2)).max(LEAST_STEPS.div_ceil(ends.len()));
        let mut steps = vec![range[0]];
        for end in ends {
            steps.extend(divide([steps[steps.len() - 1], end], each).skip(1));
        }
        steps
    }

    // Out of line, copying the result costs as much as computing it.
    #[inline(always)]
    fn basis(&self, t: f64) -> Basis {
        let (knots, degree, [low, high]) = (&self.values, self.degree, self.range());
        let margin = AT_END * (high - low);
        let t = match self.is_closed && (t < low - margin || t > high + margin) {
            true => low + (t - low).rem_euclid(high - low),
            false => t,
        };
        let t = t.max(low).min(high);
        let inner = &knots[degree + 1..self.point_count()];
        let first = inner.partition_point(|&knot| knot <= t && knot < high);
        let span = first + degree;
        let (mut values, mut slopes) = ([0.0; MOST_ORDER], [0.0; MOST_ORDER]);
        values[0] = 1.0;
        for level in 1..=degree {
            let (mut carried, mut before) = (0.0, 0.0);
            for k in 0..level {
                let (left, right) = (knots[span + 1 + k - level], knots[span + 1 + k]);
                let share = values[k] / (right - left);
                values[k] = carried + (right - t) * share;
                slopes[k] = level as f64 * (before - share);
                (carried, before) = ((t - left) * share, share);
            }
            (values[level], slopes[level]) = (carried, level as f64 * before);
        }
        Basis {
            first,
            values,
            slopes,
        }
    }
}

/// A point and its derivatives, from their homogeneous forms.
fn project<const N: usize>(point: DVec4, slopes: [DVec4; N]) -> (DVec3, [DVec3; N]) {
    let scale = point.w.recip();
    let position = point.truncate() * scale;
    let slope = |slope: DVec4| (slope.truncate() - position * slope.w) * scale;
    (position, slopes.map(slope))
}

/// The sum of some points by the basis, and by its slopes.
fn combine(basis: &Basis, points: &[DVec4]) -> [DVec4; 2] {
    let weights = basis.values.iter().zip(&basis.slopes);
    let add = |[sum, slope]: [DVec4; 2], (&point, (&a, &b)): (&DVec4, (&f64, &f64))| {
        [sum + point * a, slope + point * b]
    };
    points.iter().zip(weights).fold([DVec4::ZERO; 2], add)
}

#[derive(Clone, Debug)]
pub struct SplineCurve {
    pub knots: Knots,
    /// Each times its weight, and then its weight.
    pub points: Vec<DVec4>,
}

impl SplineCurve {
    pub fn at(&self, t: f64) -> (DVec3, DVec3) {
        let basis = self.knots.basis(t);
        let [point, slope] = combine(&basis, &self.points[basis.first..][..=self.knots.degree]);
        let (point, [slope]) = project(point, [slope]);
        (point, slope)
    }
}

#[derive(Clone, Debug)]
pub struct SplineSurface {
    pub knots: [Knots; 2],
    /// As a curve's, in rows along the second parameter.
    pub points: Vec<DVec4>,
}

impl SplineSurface {
    pub fn at(&self, uv: DVec2) -> (DVec3, [DVec3; 2]) {
        let [u, v] = &self.knots;
        let (across, along) = (u.basis(uv.x), v.basis(uv.y));
        let [mut point, mut by_u, mut by_v] = [DVec4::ZERO; 3];
        for k in 0..=u.degree {
            let row = &self.points[(across.first + k) * v.point_count() + along.first..];
            let [sum, slope] = combine(&along, &row[..=v.degree]);
            point += sum * across.values[k];
            by_u += sum * across.slopes[k];
            by_v += slope * across.values[k];
        }
        project(point, [by_u, by_v])
    }
}
