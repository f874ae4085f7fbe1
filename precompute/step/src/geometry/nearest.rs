//! The parameters of the point of a curve or a surface that is nearest to another point.

use std::f64::consts::PI;

use glam::{DVec2, DVec3};

use super::{Curve, Range, Shape, Surface, divide, unwrap};

/// A search from the best seed may end on a neighbouring sheet, as on the next coil of a spring.
const SEEDS_TRIED: usize = 6;
const MOST_SEEDS_A_SIDE: usize = 2048;
const MOST_SEEDS: usize = 1 << 16;
const MOST_ITERATIONS: usize = 30;
/// A descent ends with a step of this share of its first distance.
const SETTLED: f64 = 1e-6;
/// A search has found the point if it comes within this share of its seed's distance.
const FOUND: f64 = 0.01;

/// The best that `descend` reaches from the nearest seeds, each of which is given with its distance.
fn best_of<T: Copy>(mut seeds: Vec<(T, f64)>, descend: impl Fn(T) -> (T, f64)) -> T {
    let by_distance = |a: &(T, f64), b: &(T, f64)| a.1.total_cmp(&b.1);
    if seeds.len() > SEEDS_TRIED {
        seeds.select_nth_unstable_by(SEEDS_TRIED, by_distance);
        seeds.truncate(SEEDS_TRIED);
    }
    seeds.sort_by(by_distance);
    let mut best = seeds[0];
    for (seed, distance) in seeds {
        best = std::cmp::min_by(best, descend(seed), by_distance);
        if best.1 <= FOUND * distance {
            break;
        }
    }
    best.0
}

fn confine(t: f64, [low, high]: Range, period: Option<f64>) -> f64 {
    period.map_or(t.max(low).min(high), |_| t)
}

fn azimuth(point: DVec3) -> f64 {
    point.y.atan2(point.x)
}

/// The coordinates of a point in a frame whose axes are of unit length.
fn local(frame: &glam::DAffine3, point: DVec3) -> DVec3 {
    frame.matrix3.transpose() * (point - frame.translation)
}

impl Curve {
    pub fn nearest(&self, point: DVec3) -> f64 {
        match self {
            Self::Line(origin, step) => (point - origin).dot(*step) / step.length_squared(),
            Self::Ellipse(frame, radii) => azimuth(local(frame, point) / radii.extend(1.0)),
            Self::Hyperbola(frame, radii) => (local(frame, point).y / radii.y).asinh(),
            Self::Parabola(frame, focus) => local(frame, point).y / (2.0 * focus),
            _ => {
                let steps = self.steps(self.range_within(point, self.point(0.0)));
                let seeds = steps
                    .into_iter()
                    .map(|t| (t, self.point(t).distance(point)));
                let period = self.period();
                best_of(seeds.collect(), |t| self.descend(point, t, period))
            }
        }
    }

    fn descend(&self, target: DVec3, mut t: f64, period: Option<f64>) -> (f64, f64) {
        let (mut point, mut slope) = self.at(t);
        let (first, mut damping) = (point.distance(target), 1.0);
        for _ in 0..MOST_ITERATIONS {
            let step = damping * (target - point).dot(slope) / slope.length_squared();
            let next = confine(t + step, self.range(), period);
            if !step.is_finite() || (next - t).abs() * slope.length() <= SETTLED * first {
                break;
            }
            let (there, its_slope) = self.at(next);
            if there.distance(target) < point.distance(target) {
                (t, point, slope, damping) = (next, there, its_slope, 1.0);
            } else {
                damping *= 0.25;
            }
        }
        (t, point.distance(target))
    }
}

impl Surface {
    /// `beside` has the parameters of a point close by. The result is then in the same period as
    /// that, and on the same sheet where the surface meets itself.
    pub fn nearest(&self, point: DVec3, beside: Option<DVec2>) -> DVec2 {
        let uv = self.closed_form(point).unwrap_or_else(|| {
            let Some(seed) = beside else {
                return self.search(point);
            };
            let (uv, distance) = self.descend(point, seed);
            if distance <= FOUND * self.point(seed).distance(point) {
                return uv;
            }
            let other = self.search(point);
            match self.point(other).distance(point) < 0.5 * distance {
                true => other,
                false => uv,
            }
        });
        beside.map_or(uv, |beside| self.unwrap(uv, beside))
    }

    pub fn unwrap(&self, uv: DVec2, near: DVec2) -> DVec2 {
        let [u, v] = self.periods;
        DVec2::new(unwrap(uv.x, near.x, u), unwrap(uv.y, near.y, v))
    }

    fn closed_form(&self, point: DVec3) -> Option<DVec2> {
        // A profile may cross the axis, and then either of its sides may pass through the point.
        let either_side = |point: DVec3, profile: &dyn Fn(DVec2) -> (f64, f64)| {
            let radius = point.truncate().length();
            let [near, far] = [radius, -radius].map(|x| profile(DVec2::new(x, point.z)));
            match far.1 < near.1 {
                true => DVec2::new(azimuth(point) + PI, far.0),
                false => DVec2::new(azimuth(point), near.0),
            }
        };
        Some(match self.shape {
            Shape::Plane(ref frame) => local(frame, point).truncate(),
            Shape::Cone(ref frame, radius, gain) => either_side(local(frame, point), &|at| {
                let (from, along) = (at - DVec2::X * radius, DVec2::new(gain, 1.0));
                (
                    from.dot(along) / along.length_squared(),
                    from.perp_dot(along).abs(),
                )
            }),
            Shape::Sphere(ref frame, _) => {
                let point = local(frame, point);
                DVec2::new(azimuth(point), point.z.atan2(point.truncate().length()))
            }
            Shape::Torus(ref frame, major, minor) => either_side(local(frame, point), &|at| {
                let from = (at - DVec2::X * major) / minor;
                (from.to_angle(), (from.length() - 1.0).abs())
            }),
            _ => return None,
        })
    }

    fn search(&self, point: DVec3) -> DVec2 {
        let with_distance = |uv: DVec2| (uv, self.point(uv).distance(point));
        let seeds = match &self.shape {
            Shape::Extrusion(curve, along) => {
                let seed = |t| {
                    let height = (point - curve.point(t)).dot(*along) / along.length_squared();
                    with_distance(DVec2::new(t, height))
                };
                let steps = curve.steps(curve.range_within(point, curve.point(0.0)));
                steps.into_iter().map(seed).collect()
            }
            Shape::Revolution(frame, curve) => {
                let point = local(frame, point);
                let seed =
                    |t| with_distance(DVec2::new(azimuth(point) - azimuth(curve.point(t)), t));
                let range = curve.range_within(DVec3::ZERO, point);
                let steps = curve.steps(range).into_iter().chain(divide(range, 16));
                steps.map(seed).collect()
            }
            Shape::Offset(basis, _)
                if basis.ranges.as_flattened().iter().any(|t| t.is_infinite()) =>
            {
                vec![with_distance(basis.nearest(point, None))]
            }
            Shape::Placed(basis, frame) => {
                return basis.nearest(frame.inverse().transform_point3(point), None);
            }
            _ => {
                let seeds = self.seeds.get_or_init(|| self.scatter_seeds()).iter();
                seeds.map(|&(uv, at)| (uv, at.distance(point))).collect()
            }
        };
        best_of(seeds, |uv| self.descend(point, uv))
    }

    /// In the middles of cells, since no descent can start from a pole.
    fn scatter_seeds(&self) -> Vec<(DVec2, DVec3)> {
        let steps = [0, 1].map(|axis| self.steps(axis, self.ranges[axis]));
        let thinning = (steps[0].len() * steps[1].len())
            .div_ceil(MOST_SEEDS)
            .isqrt();
        let [us, vs] = steps.map(|steps| {
            let stride = steps.len().div_ceil(MOST_SEEDS_A_SIDE).max(thinning);
            let middles = steps.windows(2).map(|step| 0.5 * (step[0] + step[1]));
            Vec::from_iter(middles.step_by(stride))
        });
        let all = us
            .iter()
            .flat_map(|&u| vs.iter().map(move |&v| DVec2::new(u, v)));
        all.map(|uv| (uv, self.point(uv))).collect()
    }

    /// Damped Gauss-Newton steps. Returns the distance too.
    fn descend(&self, target: DVec3, mut uv: DVec2) -> (DVec2, f64) {
        let (mut point, mut slopes) = self.at(uv);
        let (first, mut damping) = (point.distance(target), 1.0);
        for _ in 0..MOST_ITERATIONS {
            let next = self.step_towards(uv, slopes, (target - point) * damping);
            let step = next - uv;
            let length = (slopes[0] * step.x + slopes[1] * step.y).length();
            if !length.is_finite() || length <= SETTLED * first {
                break;
            }
            let (there, its_slopes) = self.at(next);
            if there.distance(target) < point.distance(target) {
                (uv, point, slopes, damping) = (next, there, its_slopes, 1.0);
            } else {
                damping *= 0.25;
            }
        }
        (uv, point.distance(target))
    }

    /// Where the tangent plane says that `offset` leads, within the ranges.
    fn step_towards(&self, uv: DVec2, slopes @ [a, b]: [DVec3; 2], offset: DVec3) -> DVec2 {
        // The least of each keeps the equations solvable at a pole.
        let least = 1e-20 * (a.dot(a) + b.dot(b));
        let (e, f, g) = (a.dot(a) * (1.0 + 1e-12) + least, a.dot(b), b.dot(b) + least);
        let (p, q) = (a.dot(offset), b.dot(offset));
        let free = uv + DVec2::new(g * p - f * q, e * q - f * p) / (e * g - f * f);
        let confined = |axis: usize, t: f64| match self.periods[axis] {
            Some(period) => confine(t, [-0.25, 0.25].map(|far| uv[axis] + far * period), None),
            None => confine(t, self.ranges[axis], None),
        };
        let mut next = DVec2::new(confined(0, free.x), confined(1, free.y));
        // If one parameter was stopped, the other makes up for it.
        if let Some(stopped) = (0..2).find(|&axis| next[axis] != free[axis]) {
            let (other, slope) = (1 - stopped, slopes[1 - stopped]);
            let rest = offset - slopes[stopped] * (next[stopped] - uv[stopped]);
            next[other] = confined(
                other,
                uv[other] + rest.dot(slope) / (slope.dot(slope) + least),
            );
        }
        next
    }
}
