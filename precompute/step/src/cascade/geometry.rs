//! Curves and surfaces as they are stored, and as ours once a use of them has placed them.

use std::sync::Arc;

use glam::{DAffine3, DVec2, DVec3, DVec4};

use super::input::{Input, damaged};
use super::splines;
use crate::error::Result;
use crate::geometry::{Curve, Piece, Range, Shape, SplineCurve, SplineSurface, Surface};

/// How deep one curve or surface may be built on others.
const DEEPEST: usize = 8;

/// A frame may be left-handed. A trimmed curve or surface is read as its basis, since edges and faces
/// have their own bounds.
pub enum StoredCurve {
    Line(DVec3, DVec3),
    Ellipse(DAffine3, DVec2),
    Parabola(DAffine3, f64),
    Hyperbola(DAffine3, DVec2),
    Spline(SplineCurve),
    Offset(Box<Self>, DVec3),
}

pub enum StoredSurface {
    Plane(DAffine3),
    /// With its radius and its half angle. The second parameter is the length along the slope.
    Cone(DAffine3, f64, f64),
    Sphere(DAffine3, f64),
    Torus(DAffine3, [f64; 2]),
    Extrusion(DVec3, StoredCurve),
    Revolution(DVec3, DVec3, StoredCurve),
    Spline(SplineSurface),
    Offset(f64, Box<Self>),
}

fn frame(input: &mut Input, in_space: bool) -> Result<DAffine3> {
    let origin = input.vector(in_space)?;
    let z = if in_space {
        input.vector(true)?
    } else {
        DVec3::Z
    };
    let (x, y) = (input.vector(in_space)?, input.vector(in_space)?);
    Ok(DAffine3::from_cols(x, y, z, origin))
}

/// The factor by which a location enlarges, and a frame that it has moved, with axes of unit length.
fn moved(frame: &DAffine3, place: &DAffine3) -> (f64, DAffine3) {
    let (scale, mut frame) = (place.matrix3.x_axis.length(), *place * *frame);
    frame.matrix3 /= scale;
    (scale, frame)
}

fn moved_points(points: &[DVec4], place: &DAffine3) -> Vec<DVec4> {
    let moved = |point: &DVec4| place.matrix3 * point.truncate() + place.translation * point.w;
    points
        .iter()
        .map(|point| moved(point).extend(point.w))
        .collect()
}

impl StoredCurve {
    /// One that is not `in_space` lies in a surface's parameters.
    pub fn read(input: &mut Input, in_space: bool, depth: usize) -> Result<Self> {
        let basis = |input: &mut Input| Self::read(input, in_space, depth + 1);
        Ok(match input.byte()? {
            _ if depth > DEEPEST => return Err(damaged("a curve is built on too many others")),
            1 => Self::Line(input.vector(in_space)?, input.vector(in_space)?),
            2 => Self::Ellipse(frame(input, in_space)?, DVec2::splat(input.real()?)),
            3 => Self::Ellipse(frame(input, in_space)?, input.pair()?.into()),
            4 => Self::Parabola(frame(input, in_space)?, input.real()?),
            5 => Self::Hyperbola(frame(input, in_space)?, input.pair()?.into()),
            kind @ (6 | 7) => Self::Spline(splines::curve(input, in_space, kind == 6)?),
            8 => input.pair().and_then(|_| basis(input))?,
            9 => {
                let distance = input.real()?;
                let direction = if in_space {
                    input.vector(true)?
                } else {
                    DVec3::Z
                };
                // Its offset is along the tangent times the direction, and ours the other way round.
                Self::Offset(basis(input)?.into(), direction * -distance)
            }
            _ => return Err(damaged("a curve is of no known kind")),
        })
    }

    /// Our parameter for each unit of its own.
    fn unit(&self) -> f64 {
        match self {
            Self::Parabola(_, focus) => 0.5 / focus,
            Self::Offset(basis, _) => basis.unit(),
            _ => 1.0,
        }
    }

    fn at(&self, place: &DAffine3) -> Curve {
        match self {
            Self::Line(origin, step) => Curve::Line(
                place.transform_point3(*origin),
                place.transform_vector3(*step),
            ),
            Self::Ellipse(frame, radii) => {
                let (scale, frame) = moved(frame, place);
                Curve::Ellipse(frame, radii * scale)
            }
            Self::Parabola(frame, focus) => {
                let (scale, frame) = moved(frame, place);
                Curve::Parabola(frame, focus * scale)
            }
            Self::Hyperbola(frame, radii) => {
                let (scale, frame) = moved(frame, place);
                Curve::Hyperbola(frame, radii * scale)
            }
            Self::Spline(spline) => Curve::spline(SplineCurve {
                knots: spline.knots.clone(),
                points: moved_points(&spline.points, place),
            }),
            Self::Offset(basis, by) => {
                Curve::Offset(basis.at(place).into(), place.transform_vector3(*by))
            }
        }
    }

    pub fn piece(&self, range: Range, place: &DAffine3) -> Piece {
        Piece {
            curve: self.at(place),
            ends: range.map(|end| end * self.unit()),
        }
    }
}

impl StoredSurface {
    pub fn read(input: &mut Input, depth: usize) -> Result<Self> {
        let curve = |input: &mut Input| StoredCurve::read(input, true, depth + 1);
        Ok(match input.byte()? {
            _ if depth > DEEPEST => return Err(damaged("a surface is built on too many others")),
            1 => Self::Plane(frame(input, true)?),
            2 => Self::Cone(frame(input, true)?, input.real()?, 0.0),
            3 => Self::Cone(frame(input, true)?, input.real()?, input.real()?),
            4 => Self::Sphere(frame(input, true)?, input.real()?),
            5 => Self::Torus(frame(input, true)?, input.pair()?),
            6 => Self::Extrusion(input.vector(true)?, curve(input)?),
            7 => Self::Revolution(input.vector(true)?, input.vector(true)?, curve(input)?),
            kind @ (8 | 9) => Self::Spline(splines::surface(input, kind == 8)?),
            10 => (input.list(4, Input::real)).and_then(|_| Self::read(input, depth + 1))?,
            11 => Self::Offset(input.real()?, Self::read(input, depth + 1)?.into()),
            _ => return Err(damaged("a surface is of no known kind")),
        })
    }

    /// Our surface, and our parameters for each unit of its own. Our frames are right-handed, so the
    /// two may have opposite normals, and then the product of those units is negative.
    pub fn at(&self, place: &DAffine3) -> (Arc<Surface>, DVec2) {
        let right_handed = |frame: &DAffine3| {
            let (scale, mut frame) = moved(frame, place);
            let sense = frame.matrix3.determinant().signum();
            frame.matrix3.y_axis *= sense;
            (scale, frame, sense)
        };
        let (shape, units) = match self {
            Self::Plane(frame) => {
                let (scale, frame, sense) = right_handed(frame);
                (Shape::Plane(frame), [scale, scale * sense])
            }
            Self::Cone(frame, radius, angle) => {
                let (scale, frame, sense) = right_handed(frame);
                let shape = Shape::Cone(frame, radius * scale, angle.tan());
                (shape, [sense, scale * angle.cos()])
            }
            Self::Sphere(frame, radius) => {
                let (scale, frame, sense) = right_handed(frame);
                (Shape::Sphere(frame, radius * scale), [sense, 1.0])
            }
            Self::Torus(frame, [major, minor]) => {
                let (scale, frame, sense) = right_handed(frame);
                (
                    Shape::Torus(frame, major * scale, minor * scale),
                    [sense, 1.0],
                )
            }
            Self::Extrusion(along, curve) => (
                Shape::Extrusion(curve.at(place), place.transform_vector3(*along)),
                [curve.unit(), 1.0],
            ),
            Self::Revolution(origin, axis, curve) => {
                let axis = axis.normalize_or(DVec3::Z);
                let (x, y) = axis.any_orthonormal_pair();
                let (_, frame, sense) = right_handed(&DAffine3::from_cols(x, y, axis, *origin));
                let profile = Curve::Placed(curve.at(place).into(), frame.inverse());
                (Shape::Revolution(frame, profile), [sense, curve.unit()])
            }
            Self::Spline(spline) => {
                let (knots, points) = (spline.knots.clone(), moved_points(&spline.points, place));
                (Shape::Spline(SplineSurface { knots, points }), [1.0; 2])
            }
            Self::Offset(distance, basis) => {
                let (basis, units) = basis.at(place);
                let scale = place.matrix3.determinant().cbrt() * (units.x * units.y).signum();
                (Shape::Offset(basis, distance * scale), units.into())
            }
        };
        (Arc::new(Surface::new(shape)), units.into())
    }
}
