//! Cylinders, cones, spheres and tori, all as a line or a circle turned about an axis.
//!
//! The profile is held by a point, a normal and a curvature, so that it passes smoothly from a
//! circle to a line (Lukács, Martin and Marshall 1998, "Faithful least-squares fitting of spheres,
//! cylinders, cones and tori for reliable segmentation").

use glam::{DMat3, DQuat, DVec2, DVec3, dvec2};

use super::algebra::{LeastSquares, least_eigenvector, outer, trace};
use super::shape::Shape;

/// Steps of Gauss-Newton after which a fit is given up.
const MOST_STEPS: usize = 24;
/// A step that leaves more than this share of the squared error has found the floor.
const STALLED: f64 = 0.8;
/// The damping of a step back into the valley of the error, which keeps it from moving along it.
const RETURNING: f64 = 1e-5;
/// A fit is given up if its next step can at best leave this share of a large error.
const HOPELESS: f64 = 0.02;
/// The normals of a cylinder or a cone lie along one curve: their variance across it is less than
/// this share of that along it.
const IN_A_ROW: f64 = 0.07;
/// The first and the greatest damping of a step, as shares of the diagonal.
const DAMPING: [f64; 2] = [1e-10, 1e-1];

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Kind {
    Cylinder,
    Cone,
    Sphere,
    Torus,
}

impl Kind {
    pub fn unknowns(self) -> usize {
        match self {
            Self::Sphere => 4,
            Self::Cylinder => 5,
            Self::Cone => 6,
            Self::Torus => 7,
        }
    }

    pub fn is_ruled(self) -> bool {
        matches!(self, Self::Cylinder | Self::Cone)
    }
}

/// A piece of a surface, from which to guess the axis.
#[derive(Clone, Copy)]
pub struct Sample {
    pub point: DVec3,
    pub normal: DVec3,
    pub weight: f64,
}

#[derive(Clone, Copy, Debug)]
pub struct Axis {
    pub point: DVec3,
    pub direction: DVec3,
}

impl Axis {
    /// The line that all the normals come nearest to meeting (Pottmann and Randrup 1998).
    pub fn met_by(samples: &[Sample]) -> Option<Self> {
        let centre = mean(samples, |sample| sample.point);
        let [mut moments, mut mixed, mut normals] = [DMat3::ZERO; 3];
        for sample in samples {
            let moment = (sample.point - centre).cross(sample.normal);
            moments += outer(moment, moment * sample.weight);
            mixed += outer(sample.normal, moment * sample.weight);
            normals += outer(sample.normal, sample.normal * sample.weight);
        }
        let solved = (normals + DMat3::IDENTITY * 1e-12 * trace(normals)).inverse() * mixed;
        let direction = least_eigenvector(moments - mixed.transpose() * solved)?;
        Some(Self {
            point: centre - direction.cross(solved * direction),
            direction,
        })
    }

    /// A cylinder's axis is square to its normals, and a cone's to their differences.
    pub fn ruling(kind: Kind, samples: &[Sample]) -> Option<Self> {
        let middle = mean(samples, |sample| sample.normal);
        let spread = |s: &Sample| outer(s.normal - middle, (s.normal - middle) * s.weight);
        let mut spread: DMat3 = samples.iter().map(spread).sum();
        // This is about the ratio of its two greatest eigenvalues.
        if 1.0 - trace(spread * spread) / trace(spread).powi(2) > 2.0 * IN_A_ROW {
            return None;
        }
        if kind == Kind::Cylinder {
            spread += outer(
                middle,
                middle * samples.iter().map(|s| s.weight).sum::<f64>(),
            );
        }
        let direction = least_eigenvector(spread)?;
        let (centre, (u, v)) = (samples[0].point, direction.any_orthonormal_pair());
        let mut crossing = LeastSquares::new();
        for sample in samples {
            let sideways = direction.cross(sample.normal) * sample.weight.sqrt();
            let row = [sideways.dot(u), sideways.dot(v)];
            crossing.add(row, sideways.dot(sample.point - centre));
        }
        let [x, y] = crossing.solve(2, 0.0, 1e-12)?;
        Some(Self {
            point: centre + x * u + y * v,
            direction,
        })
    }
}

fn mean(samples: &[Sample], value: impl Fn(&Sample) -> DVec3) -> DVec3 {
    let sum: DVec3 = samples.iter().map(|s| value(s) * s.weight).sum();
    sum / samples.iter().map(|sample| sample.weight).sum::<f64>()
}

#[derive(Clone, Copy, Debug)]
pub struct Primitive {
    pub kind: Kind,
    pub axis: Axis,
    /// The distance within which a vertex lies on it.
    pub tolerance: f64,
    /// The profile passes this far from the axis's point, square to the axis.
    radius: f64,
    /// Its outward normal there: away from the axis, and along it.
    normal: DVec2,
    /// Positive where convex.
    curvature: f64,
}

/// A point as the profile sees it.
struct Place {
    /// The unit vector away from the axis.
    radial: DVec3,
    /// From the axis, and along it.
    at: DVec2,
    /// From the profile's own point.
    offset: DVec2,
    gradient: DVec2,
    distance: f64,
}

impl Primitive {
    /// A first guess about a given axis, which touches `sample`.
    pub fn about(kind: Kind, axis: Axis, sample: &Sample, tolerance: f64) -> Self {
        let Axis { point, direction } = axis;
        let point = point + (sample.point - point).project_onto_normalized(direction);
        let (radial, radius) = (sample.point - point).normalize_and_length();
        let rise = match kind {
            Kind::Cylinder => 0.0,
            _ => sample.normal.dot(direction),
        };
        Self {
            kind,
            axis: Axis { point, direction },
            tolerance,
            radius,
            normal: dvec2(sample.normal.dot(radial), rise).normalize_or(DVec2::X),
            curvature: 0.0,
        }
    }

    /// The sphere through some points, facing as `sample` does.
    pub fn sphere(points: &[DVec3], sample: &Sample, tolerance: f64) -> Option<Self> {
        let mut problem = LeastSquares::new();
        for point in points {
            let p = point - sample.point;
            problem.add([p.x, p.y, p.z, 1.0], p.length_squared());
        }
        let [x, y, z, rest] = problem.solve(4, 0.0, 1e-12)?;
        let centre = DVec3::new(x, y, z) / 2.0;
        let radius = (rest + centre.length_squared()).sqrt();
        let sign = -centre.dot(sample.normal).signum();
        Some(Self {
            kind: Kind::Sphere,
            axis: Axis {
                point: sample.point + centre,
                direction: sample.normal.any_orthonormal_vector(),
            },
            tolerance,
            radius,
            normal: DVec2::X * sign,
            curvature: sign / radius,
        })
    }

    #[inline]
    fn place(&self, point: DVec3) -> Place {
        let relative = point - self.axis.point;
        let along = relative.dot(self.axis.direction);
        let (radial, away) = (relative - along * self.axis.direction).normalize_and_length();
        let offset = dvec2(away - self.radius, along);
        Place {
            radial,
            at: dvec2(away, along),
            offset,
            gradient: self.normal + self.curvature * offset,
            distance: offset.dot(self.normal + self.curvature / 2.0 * offset),
        }
    }

    /// Positive outside. It is exact only close to the surface.
    pub fn distance(&self, point: DVec3) -> f64 {
        self.place(point).distance
    }

    pub fn normal(&self, point: DVec3) -> DVec3 {
        let place = self.place(point);
        (place.radial * place.gradient.x + self.axis.direction * place.gradient.y).normalize()
    }

    /// At a point of the surface, across an edge that runs in the direction `along`.
    pub fn shape(&self, point: DVec3, along: DVec3) -> Shape {
        let (place, normal) = (self.place(point), self.normal(point));
        let round = match self.kind {
            Kind::Sphere => self.curvature,
            _ => place.gradient.x / place.at.x.max(f64::MIN_POSITIVE),
        };
        let share = along.dot(self.axis.direction.cross(place.radial)).powi(2);
        Shape {
            normal,
            across: share * self.curvature + (1.0 - share) * round,
            greatest: round.abs().max(self.curvature.abs()),
        }
    }

    /// How far a point is round the axis and round the profile from `start`: for each, the angle
    /// in radians, and the radius that it turns at.
    pub fn turns(&self, start: DVec3, point: DVec3) -> [(f64, f64); 2] {
        let (start, place) = (self.place(start), self.place(point));
        let sine = start.radial.cross(place.radial).dot(self.axis.direction);
        [
            (sine.atan2(start.radial.dot(place.radial)), place.at.x),
            (
                start.gradient.angle_to(place.gradient),
                self.curvature.abs().recip(),
            ),
        ]
    }

    /// The cosine of the angle round the axis between two points, or 1 if the second is within
    /// `tolerance` of the axis.
    pub fn cos_round(&self, a: DVec3, b: DVec3, tolerance: f64) -> f64 {
        let (a, b) = (self.place(a), self.place(b));
        if b.at.x > tolerance {
            a.radial.dot(b.radial)
        } else {
            1.0
        }
    }

    pub fn holds(&self, point: DVec3) -> bool {
        self.distance(point).abs() <= self.tolerance
    }

    /// How far off it the farthest of some points is.
    pub fn error(&self, points: &[DVec3]) -> f64 {
        let errors = points.iter().map(|&point| self.distance(point).abs());
        errors.max_by(f64::total_cmp).unwrap_or(0.0)
    }

    /// The nearest of its kind to some points, by Levenberg and Marquardt's method.
    pub fn fitted(self, points: &[DVec3]) -> Self {
        if self.kind == Kind::Sphere {
            let sample = Sample {
                point: points[0],
                normal: self.normal(points[0]),
                weight: 1.0,
            };
            return Self::sphere(points, &sample, self.tolerance).unwrap_or(self);
        }
        let squares = |fit: &Self| points.iter().map(|&p| fit.distance(p).powi(2)).sum::<f64>();
        // Errors of a hundredth of the tolerance are as good as none.
        let enough = 1e-4 * self.tolerance.powi(2) * points.len() as f64;
        // Errors of ten tolerances are large.
        let large = 1e2 * self.tolerance.powi(2) * points.len() as f64;
        let (mut best, mut error, mut damping) = (self, squares(&self), DAMPING[0]);
        let mut problem = best.linearized(points);
        for _ in 0..MOST_STEPS {
            let Some(step) = problem.solve(self.kind.unknowns(), damping, 0.0) else {
                break;
            };
            // On its own kind of surface, the linear model promises to remove nearly all the error.
            let promised = error - problem.gain(step);
            if damping == DAMPING[0] && promised > HOPELESS * error && promised > large {
                break;
            }
            let mut trial = best.moved(step);
            let mut trial_error = squares(&trial);
            // The valley is narrow and curved, so a long step lands beside it. One more returns.
            if trial_error > error
                && let Some(step) =
                    (trial.linearized(points)).solve(self.kind.unknowns(), RETURNING, 0.0)
            {
                trial = trial.moved(step);
                trial_error = squares(&trial);
            }
            if trial_error < error {
                let is_done = trial_error > STALLED * error || trial_error < enough;
                (best, error) = (trial, trial_error);
                if is_done {
                    break;
                }
                damping = (damping / 100.0).max(DAMPING[0]);
                problem = best.linearized(points);
            } else {
                damping *= 1000.0;
                if damping > DAMPING[1] || error < enough {
                    break;
                }
            }
        }
        best
    }

    /// The unknowns are the axis's shift and tilt, and the profile's shift, turn and curvature.
    fn linearized(&self, points: &[DVec3]) -> LeastSquares<7> {
        let (u, v) = self.axis.direction.any_orthonormal_pair();
        let mut problem = LeastSquares::new();
        for &point in points {
            let place = self.place(point);
            let (x, y) = (place.radial.dot(u), place.radial.dot(v));
            let (shift, tilt) = (-place.gradient.x, place.at.perp_dot(place.gradient));
            let row = [
                shift * x,
                shift * y,
                tilt * x,
                tilt * y,
                -place.gradient.dot(self.normal),
                self.normal.perp_dot(place.offset),
                place.offset.length_squared() / 2.0,
            ];
            problem.add(row, -place.distance);
        }
        problem
    }

    fn moved(&self, [x, y, tilt_x, tilt_y, out, turn, bend]: [f64; 7]) -> Self {
        let direction = self.axis.direction;
        let (u, v) = direction.any_orthonormal_pair();
        let tilt = DQuat::from_scaled_axis(direction.cross(tilt_x * u + tilt_y * v));
        Self {
            kind: self.kind,
            tolerance: self.tolerance,
            axis: Axis {
                point: self.axis.point + x * u + y * v + out * self.normal.y * direction,
                direction: (tilt * direction).normalize(),
            },
            radius: self.radius + out * self.normal.x,
            normal: DVec2::from_angle(turn).rotate(self.normal),
            curvature: self.curvature + bend,
        }
    }
}
