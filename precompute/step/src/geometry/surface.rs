use std::f64::consts::{FRAC_PI_2, FRAC_PI_8, TAU};
use std::sync::{Arc, OnceLock};

use glam::{DAffine3, DVec2, DVec3};

use super::{Curve, Pole, Range, SplineSurface, UNBOUNDED, divide, is_closed};

/// The step of a numerical derivative, as a share of the parameter's range.
const SMALL_STEP: f64 = 1e-5;

/// A surface of revolution turns about the z of its frame, whose axes are of unit length.
#[derive(Debug)]
pub enum Shape {
    Plane(DAffine3),
    /// The radius at height 0, and what it gains with each unit of height. A cylinder gains nothing.
    Cone(DAffine3, f64, f64),
    Sphere(DAffine3, f64),
    /// The major and the minor radius. The tube may pass through the axis.
    Torus(DAffine3, f64, f64),
    Spline(SplineSurface),
    /// The curve has the first parameter, and the vector the second.
    Extrusion(Curve, DVec3),
    /// The angle is the first parameter. The curve is in the frame's coordinates.
    Revolution(DAffine3, Curve),
    /// Moved along its normal.
    Offset(Arc<Surface>, f64),
    Placed(Arc<Surface>, DAffine3),
}

#[derive(Debug)]
pub struct Surface {
    pub shape: Shape,
    pub ranges: [Range; 2],
    pub periods: [Option<f64>; 2],
    pub poles: Vec<Pole>,
    /// Points all over it, from which the search for a nearest point starts.
    pub(super) seeds: OnceLock<Vec<(DVec2, DVec3)>>,
}

impl Surface {
    pub fn new(mut shape: Shape) -> Self {
        if let Shape::Spline(spline) = &mut shape {
            for axis in 0..2 {
                spline.knots[axis].is_closed = is_closed_along(spline, axis);
            }
        }
        let (round, open) = (([0.0, TAU], Some(TAU)), (UNBOUNDED, None));
        let axes = match &shape {
            Shape::Plane(_) => [open, open],
            Shape::Cone(..) => [round, open],
            Shape::Sphere(..) => [round, ([-FRAC_PI_2, FRAC_PI_2], None)],
            Shape::Torus(..) => [round, round],
            Shape::Spline(spline) => spline.knots.each_ref().map(|k| (k.range(), k.period())),
            Shape::Extrusion(curve, _) => [(curve.range(), curve.period()), open],
            Shape::Revolution(_, curve) => [round, (curve.range(), curve.period())],
            Shape::Offset(basis, _) | Shape::Placed(basis, _) => {
                [0, 1].map(|axis| (basis.ranges[axis], basis.periods[axis]))
            }
        };
        let mut surface = Self {
            shape,
            ranges: axes.map(|axis| axis.0),
            periods: axes.map(|axis| axis.1),
            poles: Vec::new(),
            seeds: OnceLock::new(),
        };
        surface.poles = surface.find_poles();
        surface
    }

    pub fn is_plane(&self) -> bool {
        matches!(self.shape, Shape::Plane(_))
    }

    /// Whether it has no rim, like a sphere or a torus.
    pub fn is_closed(&self) -> bool {
        let poles = |free: usize| self.poles.iter().filter(|pole| pole.free == free).count();
        let is_capped = |axis: usize| self.periods[1 - axis].is_some() || poles(axis) >= 2;
        (0..2).any(|axis| self.periods[axis].is_some() && is_capped(axis))
    }

    /// Whether its shape is known exactly, and was not fitted to a tolerance.
    pub fn is_analytic(&self) -> bool {
        use Shape::{Cone, Plane, Sphere, Torus};
        matches!(self.shape, Plane(_) | Cone(..) | Sphere(..) | Torus(..))
    }

    pub fn point(&self, uv: DVec2) -> DVec3 {
        self.at(uv).0
    }

    /// The point and its derivative by each parameter.
    pub fn at(&self, uv: DVec2) -> (DVec3, [DVec3; 2]) {
        // From the point and the slope of a profile at angle 0.
        let turned = |frame: &DAffine3, point: DVec3, slope: DVec3| {
            let turn = DVec2::from_angle(uv.x);
            let [point, slope] = [point, slope].map(|p| turn.rotate(p.truncate()).extend(p.z));
            placed(frame, point, [DVec3::Z.cross(point), slope])
        };
        let tube = |frame: &DAffine3, major: f64, minor: f64| {
            let (sine, cosine) = uv.y.sin_cos();
            let point = DVec3::new(major + minor * cosine, 0.0, minor * sine);
            turned(frame, point, minor * DVec3::new(-sine, 0.0, cosine))
        };
        match &self.shape {
            Shape::Plane(frame) => placed(frame, uv.extend(0.0), [DVec3::X, DVec3::Y]),
            Shape::Cone(frame, radius, gain) => {
                let point = DVec3::new(radius + gain * uv.y, 0.0, uv.y);
                turned(frame, point, DVec3::new(*gain, 0.0, 1.0))
            }
            Shape::Sphere(frame, radius) => tube(frame, 0.0, *radius),
            Shape::Torus(frame, major, minor) => tube(frame, *major, *minor),
            Shape::Spline(spline) => spline.at(uv),
            Shape::Extrusion(curve, along) => {
                let (point, slope) = curve.at(uv.x);
                (point + along * uv.y, [slope, *along])
            }
            Shape::Revolution(frame, curve) => {
                let (point, slope) = curve.at(uv.y);
                turned(frame, point, slope)
            }
            Shape::Offset(basis, distance) => {
                let (point, slopes) = basis.at(uv);
                let normal = basis.normal_from(uv, slopes);
                let slope = |axis: usize| slopes[axis] + basis.turn(uv, normal, axis) * distance;
                (point + normal * distance, [slope(0), slope(1)])
            }
            Shape::Placed(basis, frame) => {
                let (point, slopes) = basis.at(uv);
                placed(frame, point, slopes)
            }
        }
    }

    pub fn normal(&self, uv: DVec2) -> DVec3 {
        self.normal_from(uv, self.at(uv).1)
    }

    /// The normal where these are the derivatives. At a pole it is the one beside the pole.
    pub fn normal_from(&self, uv: DVec2, [by_u, by_v]: [DVec3; 2]) -> DVec3 {
        if let Shape::Offset(basis, _) = &self.shape {
            // Its own derivatives are numerical, and fail near a pole.
            return basis.normal(uv);
        }
        let cross = by_u.cross(by_v);
        let scale = by_u.length_squared().max(by_v.length_squared());
        if cross.length() > 1e-11 * scale {
            return cross.normalize_or_zero();
        }
        let step = DVec2::new(self.step_inward(uv, 0), self.step_inward(uv, 1));
        let [by_u, by_v] = self.at(uv + 10.0 * step).1;
        by_u.cross(by_v).normalize_or_zero()
    }

    /// A small step in one parameter that stays within its range.
    fn step_inward(&self, uv: DVec2, axis: usize) -> f64 {
        let [low, high] = self.ranges[axis];
        match (high - low).is_finite() {
            true => (SMALL_STEP * (high - low)).copysign(0.5 * (low + high) - uv[axis]),
            false => SMALL_STEP,
        }
    }

    /// The derivative of the normal by one parameter.
    fn turn(&self, uv: DVec2, normal: DVec3, axis: usize) -> DVec3 {
        let step = self.step_inward(uv, axis);
        (self.normal(uv + DVec2::AXES[axis] * step) - normal) / step
    }

    /// Positive where the surface bends away from its normal.
    pub fn mean_curvature(&self, uv: DVec2) -> f64 {
        if let Shape::Sphere(_, radius) = self.shape {
            return radius.recip();
        }
        let slopes @ [a, b] = self.at(uv).1;
        let normal = self.normal_from(uv, slopes);
        let [by_u, by_v] = [0, 1].map(|axis| self.turn(uv, normal, axis));
        let (e, f, g) = (a.dot(a), a.dot(b), b.dot(b));
        let trace = g * by_u.dot(a) - f * (by_u.dot(b) + by_v.dot(a)) + e * by_v.dot(b);
        0.5 * trace / (e * g - f * f)
    }

    /// The surface whose parameters this one has.
    fn basis(&self) -> &Shape {
        match &self.shape {
            Shape::Offset(basis, _) | Shape::Placed(basis, _) => basis.basis(),
            shape => shape,
        }
    }

    /// For each parameter, whether it is an angle.
    pub fn has_angle_parameters(&self) -> [bool; 2] {
        match self.basis() {
            Shape::Cone(..) => [true, false],
            Shape::Sphere(..) | Shape::Torus(..) => [true, true],
            Shape::Extrusion(curve, _) => [curve.has_angle_parameter(), false],
            Shape::Revolution(_, curve) => [true, curve.has_angle_parameter()],
            _ => [false, false],
        }
    }

    /// Values of one parameter so close that the surface is nearly an arc from each to the next.
    pub fn steps(&self, axis: usize, range: Range) -> Vec<f64> {
        match (self.basis(), axis) {
            (Shape::Spline(spline), _) => spline.knots[axis].steps(range),
            (Shape::Extrusion(curve, _), 0) | (Shape::Revolution(_, curve), 1) => {
                curve.steps(range)
            }
            _ if self.has_angle_parameters()[axis] => {
                let count = ((range[1] - range[0]) / FRAC_PI_8) as usize;
                divide(range, count.min(1 << 14) + 2).collect()
            }
            _ => divide(range, 2).collect(),
        }
    }
}

fn placed(frame: &DAffine3, point: DVec3, slopes: [DVec3; 2]) -> (DVec3, [DVec3; 2]) {
    let slopes = slopes.map(|slope| frame.transform_vector3(slope));
    (frame.transform_point3(point), slopes)
}

/// The parameters with `along` on one axis and `across` on the other.
pub fn on_axis(axis: usize, along: f64, across: f64) -> DVec2 {
    [DVec2::new(along, across), DVec2::new(across, along)][axis]
}

/// The file's own flag is often wrong or unset.
fn is_closed_along(spline: &SplineSurface, axis: usize) -> bool {
    let [along, across] = [axis, 1 - axis].map(|axis| spline.knots[axis].range());
    // The outermost lines may have shrunk to poles.
    divide(across, 5).skip(1).take(4).all(|across| {
        let point = |along| spline.at(on_axis(axis, along, across)).0;
        is_closed(&Vec::from_iter(divide(along, 7).map(point)))
    })
}
