//! Curves and surfaces.

use std::f64::consts::FRAC_PI_2;
use std::sync::Arc;

use glam::DVec2;

use super::placement::{direction, placement, point, vector};
use super::splines::{self, is_spline};
use super::units::Units;
use crate::error::Result;
use crate::exchange::{Entity, Value, Values};
use crate::geometry::{Curve, Knots, Piece, Shape, SplineCurve, Surface, UNBOUNDED};

/// How deep, and out of how many others, one curve or surface may be built.
const DEEPEST: usize = 8;
const MOST_PARTS: usize = 100_000;

const SURFACE_CURVES: [&str; 4] = [
    "SURFACE_CURVE",
    "SEAM_CURVE",
    "INTERSECTION_CURVE",
    "BOUNDED_SURFACE_CURVE",
];

/// Reads one curve or surface, with all that it is built from.
pub struct Reader {
    units: Units,
    depth: usize,
    parts: usize,
}

impl Reader {
    pub fn new(units: Units) -> Self {
        Self {
            units,
            depth: 0,
            parts: 0,
        }
    }

    fn within<T>(
        &mut self,
        entity: Entity,
        read: impl FnOnce(&mut Self) -> Result<T>,
    ) -> Result<T> {
        (self.depth, self.parts) = (self.depth + 1, self.parts + 1);
        if self.depth > DEEPEST || self.parts > MOST_PARTS {
            return Err(entity.error("it is built from itself, or from too many others"));
        }
        let result = read(self);
        self.depth -= 1;
        result
    }

    /// A curve from its start to its end. A trimmed one is a piece of its basis.
    pub fn piece(&mut self, entity: Entity) -> Result<Piece> {
        Ok(match self.curve(entity)? {
            Curve::Composite(mut pieces) if pieces.len() == 1 => pieces.remove(0),
            curve => Piece {
                ends: curve.range(),
                curve,
            },
        })
    }

    pub fn curve(&mut self, entity: Entity) -> Result<Curve> {
        self.within(entity, |reader| reader.curve_within(entity))
    }

    fn curve_within(&mut self, entity: Entity) -> Result<Curve> {
        let mut fields = entity.fields();
        let pair = |fields: &mut Values| Ok(DVec2::new(fields.number()?, fields.number()?));
        Ok(match entity.name() {
            "LINE" => {
                let (origin, step) = (point(fields.entity()?)?, vector(fields.entity()?)?);
                Curve::Line(origin, step)
            }
            "CIRCLE" => {
                Curve::Ellipse(placement(fields.entity()?)?, DVec2::splat(fields.number()?))
            }
            "ELLIPSE" => Curve::Ellipse(placement(fields.entity()?)?, pair(&mut fields)?),
            "HYPERBOLA" => Curve::Hyperbola(placement(fields.entity()?)?, pair(&mut fields)?),
            "PARABOLA" => Curve::Parabola(placement(fields.entity()?)?, fields.number()?),
            "POLYLINE" => polyline(entity)?,
            "TRIMMED_CURVE" => Curve::Composite(vec![self.trimmed(entity)?]),
            "OFFSET_CURVE_3D" => {
                let (basis, distance) = (self.curve(fields.entity()?)?, fields.number()?);
                Curve::Offset(
                    basis.into(),
                    direction(fields.after(1).entity()?)? * distance,
                )
            }
            "CURVE_REPLICA" => Curve::Placed(
                self.curve(fields.entity()?)?.into(),
                placement(fields.entity()?)?,
            ),
            "PCURVE" | "BOUNDED_PCURVE" => {
                let surface = self.surface(fields.entity()?)?;
                let basis = self.curve(fields.entity()?.fields().list()?.entity()?)?;
                Curve::OnSurface(basis.into(), self.parameter_units(&surface), surface)
            }
            _ if entity.names().any(|name| SURFACE_CURVES.contains(&name)) => {
                self.curve(entity.attributes("SURFACE_CURVE", 1).entity()?)?
            }
            _ if is_spline(entity, "CURVE") => Curve::spline(splines::curve(entity)?),
            _ if is_composite(entity) => Curve::Composite(self.segments(entity)?),
            name if name.contains("CURVE") || name == "CLOTHOID" => {
                return Err(entity.unsupported());
            }
            _ => return Err(entity.is_not("a curve")),
        })
    }

    fn trimmed(&mut self, entity: Entity) -> Result<Piece> {
        let mut fields = entity.fields();
        let curve = self.curve(fields.entity()?)?;
        let unit = if curve.has_angle_parameter() {
            self.units.angle
        } else {
            1.0
        };
        // A point is surer than a parameter, whose unit exporters get wrong.
        let trim = |mut selects: Values| match selects.clone().find(|s| s.reference().is_some()) {
            Some(select) => Ok(curve.nearest(point(select.entity()?)?)),
            None => Ok(selects.number()? * unit),
        };
        let ends = [trim(fields.list()?)?, trim(fields.list()?)?];
        let ends = curve.way(ends, fields.flag()?);
        Ok(Piece { curve, ends })
    }

    /// Those of a composite curve, of which there is at least one.
    pub fn segments(&mut self, entity: Entity) -> Result<Vec<Piece>> {
        let segment = |segment: Value| {
            let mut fields = segment.entity()?.fields();
            let (is_forward, parent) = (fields.flag()?, fields.entity()?);
            let mut piece = self.piece(parent)?;
            if piece.ends == UNBOUNDED {
                return Err(parent.is_not("a curve with ends"));
            }
            if !is_forward {
                piece.ends.reverse();
            }
            Ok(piece)
        };
        let segments = entity.attributes("COMPOSITE_CURVE", 1).list()?;
        let pieces: Vec<Piece> = segments.map(segment).collect::<Result<_>>()?;
        match pieces.is_empty() {
            true => Err(entity.error("it has no segments")),
            false => Ok(pieces),
        }
    }

    /// What turns the file's values of a surface's parameters into ours.
    pub fn parameter_units(&self, surface: &Surface) -> DVec2 {
        let unit = |is_angle| if is_angle { self.units.angle } else { 1.0 };
        surface.has_angle_parameters().map(unit).into()
    }

    /// A trimmed surface is read as its basis.
    pub fn surface(&mut self, entity: Entity) -> Result<Arc<Surface>> {
        self.within(entity, |reader| reader.surface_within(entity))
    }

    fn surface_within(&mut self, entity: Entity) -> Result<Arc<Surface>> {
        let mut fields = entity.fields();
        let shape = match entity.name() {
            "PLANE" => Shape::Plane(placement(fields.entity()?)?),
            "CYLINDRICAL_SURFACE" => {
                Shape::Cone(placement(fields.entity()?)?, fields.number()?, 0.0)
            }
            "CONICAL_SURFACE" => {
                let (frame, radius) = (placement(fields.entity()?)?, fields.number()?);
                let angle = match fields.number()? * self.units.angle {
                    // No cone is as wide: the file has degrees, and does not say so.
                    angle if angle.abs() > FRAC_PI_2 => angle.to_radians(),
                    angle => angle,
                };
                Shape::Cone(frame, radius, angle.tan())
            }
            "SPHERICAL_SURFACE" => {
                Shape::Sphere(placement(fields.entity()?)?, fields.number()?.abs())
            }
            "TOROIDAL_SURFACE" | "DEGENERATE_TOROIDAL_SURFACE" => Shape::Torus(
                placement(fields.entity()?)?,
                fields.number()?,
                fields.number()?,
            ),
            "SURFACE_OF_LINEAR_EXTRUSION" => {
                Shape::Extrusion(self.curve(fields.entity()?)?, vector(fields.entity()?)?)
            }
            "SURFACE_OF_REVOLUTION" => {
                let (curve, frame) = (self.curve(fields.entity()?)?, placement(fields.entity()?)?);
                Shape::Revolution(frame, Curve::Placed(curve.into(), frame.inverse()))
            }
            "OFFSET_SURFACE" => {
                let basis = fields.entity()?;
                let sign = if keeps_normal(basis)? { 1.0 } else { -1.0 };
                Shape::Offset(self.surface(basis)?, sign * fields.number()?)
            }
            "SURFACE_REPLICA" => Shape::Placed(
                self.surface(fields.entity()?)?,
                placement(fields.entity()?)?,
            ),
            "RECTANGULAR_TRIMMED_SURFACE" | "CURVE_BOUNDED_SURFACE" => {
                return self.surface(fields.entity()?);
            }
            _ if is_spline(entity, "SURFACE") => Shape::Spline(splines::surface(entity)?),
            _ if entity.names().any(|name| name.contains("SURFACE")) => {
                return Err(entity.unsupported());
            }
            _ => return Err(entity.is_not("a surface")),
        };
        Ok(Arc::new(Surface::new(shape)))
    }
}

/// Whether a surface has the normal of what it is read as.
pub fn keeps_normal(surface: Entity) -> Result<bool> {
    let mut senses = surface.fields().after(5);
    Ok(!surface.is("RECTANGULAR_TRIMMED_SURFACE") || senses.flag()? == senses.flag()?)
}

fn is_composite(entity: Entity) -> bool {
    let is_kind =
        |name: &str| name.starts_with("COMPOSITE_CURVE") || name.ends_with("BOUNDARY_CURVE");
    entity.names().any(is_kind)
}

fn polyline(entity: Entity) -> Result<Curve> {
    let corners = entity.fields().list()?;
    let points = corners.map(|corner| Ok(point(corner.entity()?)?.extend(1.0)));
    let points: Vec<_> = points.collect::<Result<_>>()?;
    let knots = (0..points.len() + 2).map(|index| index.min(points.len()).max(1) as f64 - 1.0);
    let knots = Knots::new(1, knots.collect(), points.len());
    let knots = knots.map_err(|_| entity.error("it has fewer than two points"))?;
    Ok(Curve::spline(SplineCurve { knots, points }))
}
