//! Makes a body of the items of a representation.

use std::sync::Arc;

use glam::DVec2;

use super::geometry::{Reader, keeps_normal};
use super::splines::is_spline;
use super::styles::Styles;
use super::tessellated;
use super::topology::{Topology, note_loss, segment};
use super::units::Units;
use crate::brep::{Brep, Coedge, Face};
use crate::error::Result;
use crate::exchange::Entity;
use crate::geometry::{Curve, Piece, Range, Surface, UNBOUNDED};
use crate::{Body, Color, Content};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Kind {
    Solid,
    /// Shells, faces or trimmed surfaces that enclose nothing.
    Sheet,
    Tessellated,
    Curve,
    /// A solid that is given by how it is made, as by Boolean operations, and not by its faces.
    Procedural,
}

impl Kind {
    /// `None` for an item that has nothing to draw, such as a placement or a datum plane.
    pub fn of(item: Entity) -> Option<Self> {
        let by_name = |name: &str| {
            Some(match name {
                "MANIFOLD_SOLID_BREP" | "BREP_WITH_VOIDS" | "FACETED_BREP" => Self::Solid,
                "SHELL_BASED_SURFACE_MODEL" | "FACE_BASED_SURFACE_MODEL" => Self::Sheet,
                "OPEN_SHELL" | "CLOSED_SHELL" | "ADVANCED_FACE" | "FACE_SURFACE" => Self::Sheet,
                "CURVE_BOUNDED_SURFACE" | "RECTANGULAR_TRIMMED_SURFACE" => Self::Sheet,
                "TRIMMED_CURVE" | "COMPOSITE_CURVE" | "POLYLINE" | "CIRCLE" | "ELLIPSE" => {
                    Self::Curve
                }
                "TESSELLATED_SOLID" | "TESSELLATED_SHELL" => Self::Tessellated,
                _ if name.contains("TRIANGULATED_") => Self::Tessellated,
                "CSG_SOLID" | "SOLID_REPLICA" => Self::Procedural,
                _ if name.ends_with("_SOLID") => Self::Procedural,
                _ => return None,
            })
        };
        let spline = |of, kind| is_spline(item, of).then_some(kind);
        let named = item.names().find_map(by_name);
        named.or_else(|| spline("SURFACE", Self::Sheet).or(spline("CURVE", Self::Curve)))
    }
}

/// The items that make one body, which are all of one kind.
pub struct Source<'a> {
    pub kind: Kind,
    /// Each with the colour of what holds it.
    pub items: Vec<(Entity<'a>, Option<Color>)>,
    pub units: Units,
}

impl Source<'_> {
    pub fn read(&self, styles: &Styles) -> Result<Body> {
        let items = self
            .items
            .iter()
            .map(|&(item, color)| (item, styles.of(item).or(color)));
        let is_solid = self.kind == Kind::Solid || self.items[0].0.is("TESSELLATED_SOLID");
        let content = match self.kind {
            Kind::Tessellated => Content::Tessellated(tessellated::read(items, styles)?),
            _ => Content::Exact(self.exact(items, styles)?),
        };
        Ok(Body {
            is_solid,
            unit: self.units.length,
            content,
        })
    }

    fn exact<'a>(
        &self,
        items: impl Iterator<Item = (Entity<'a>, Option<Color>)>,
        styles: &'a Styles,
    ) -> Result<Brep> {
        let (mut topology, mut bare) = (Topology::new(self.units, styles), Vec::new());
        for (item, color) in items {
            let mut shells = Vec::new();
            if self.kind == Kind::Solid {
                shells.push(item.attributes("MANIFOLD_SOLID_BREP", 1).entity()?);
                if item.is("BREP_WITH_VOIDS") {
                    shells.extend(item.attributes("BREP_WITH_VOIDS", 2).entities()?);
                }
            } else if item.name().ends_with("_SURFACE_MODEL") {
                shells = item.fields().entities()?;
            } else if item.name().ends_with("_SHELL") {
                shells.push(item);
            } else if item.is("ADVANCED_FACE") || item.is("FACE_SURFACE") {
                topology.add_face(item, true, color)?;
            } else {
                bare.push((item, color));
            }
            shells
                .into_iter()
                .try_for_each(|shell| topology.add_shell(shell, color))?;
        }
        let mut brep = topology.into_brep()?;
        for (item, color) in bare {
            let mut reader = Reader::new(self.units);
            let added = match self.kind {
                Kind::Curve => add_wire(&mut brep, item, &mut reader),
                _ => add_trimmed_surface(&mut brep, item, color, &mut reader),
            };
            added.or_else(|error| note_loss(&mut brep.lost, item, error))?;
        }
        for index in 0..brep.faces.len() {
            let surface = brep.faces[index].surface.clone();
            if brep.faces[index].loops.is_empty() && !surface.is_closed() {
                let rim = add_rectangle(&mut brep, &surface, surface.ranges);
                brep.faces[index].loops.extend(rim);
            }
        }
        brep.finish();
        Ok(brep)
    }
}

fn add_wire(brep: &mut Brep, item: Entity, reader: &mut Reader) -> Result<()> {
    let pieces = match item.is("COMPOSITE_CURVE") {
        true => reader.segments(item)?,
        false => vec![reader.piece(item)?],
    };
    for piece in pieces {
        let wire = brep.add_piece(piece).edge;
        brep.wires.push(wire);
    }
    Ok(())
}

/// A surface that stands for itself, with no face or edges.
fn add_trimmed_surface(
    brep: &mut Brep,
    item: Entity,
    color: Option<Color>,
    reader: &mut Reader,
) -> Result<()> {
    let (surface, mut fields) = (reader.surface(item)?, item.fields().after(1));
    let mut loops = Vec::new();
    if item.is("CURVE_BOUNDED_SURFACE") {
        for boundary in fields.entities()? {
            let pieces = reader.segments(boundary)?.into_iter();
            loops.push(pieces.map(|piece| brep.add_piece(piece)).collect());
        }
        if fields.flag()? && !surface.is_closed() {
            loops.extend(add_rectangle(brep, &surface, surface.ranges));
        }
    } else if item.is("RECTANGULAR_TRIMMED_SURFACE") {
        let (units, mut senses) = (reader.parameter_units(&surface), fields.after(4));
        let mut range = |axis: usize| {
            let (a, b) = (
                fields.number()? * units[axis],
                fields.number()? * units[axis],
            );
            let [from, to] = if senses.flag()? { [a, b] } else { [b, a] };
            Ok(match surface.periods[axis] {
                Some(period) if to <= from => [from, to + period],
                _ => [from.min(to), from.max(to)],
            })
        };
        let ranges = [range(0)?, range(1)?];
        loops.extend(add_rectangle(brep, &surface, ranges));
    }
    brep.faces.push(Face {
        entity: item.id,
        surface,
        is_forward: keeps_normal(item)?,
        loops,
        color,
    });
    Ok(())
}

/// The loop round a rectangle of parameters, if that is finite.
fn add_rectangle(
    brep: &mut Brep,
    surface: &Arc<Surface>,
    ranges: [Range; 2],
) -> Option<Vec<Coedge>> {
    let [[left, right], [bottom, top]] = ranges;
    let corners = [[left, bottom], [right, bottom], [right, top], [left, top]];
    let corners = corners.map(|corner| DVec2::from(corner).extend(0.0));
    let side = |index: usize| {
        let Piece { curve, ends } = segment([corners[index], corners[(index + 1) % 4]]);
        let curve = Curve::OnSurface(curve.into(), DVec2::ONE, surface.clone());
        brep.add_piece(Piece { curve, ends })
    };
    (!ranges.contains(&UNBOUNDED)).then(|| (0..4).map(side).collect())
}
