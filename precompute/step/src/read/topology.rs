//! Solids, shells, faces, loops and edges.

use std::sync::Arc;

use glam::{DAffine3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::geometry::{Reader, keeps_normal};
use super::placement::{axes, point};
use super::styles::Styles;
use super::units::Units;
use crate::brep::{Brep, Coedge, Edge, Face, reverse};
use crate::error::Result;
use crate::exchange::Entity;
use crate::geometry::{Curve, Piece, Shape, Surface};
use crate::{Color, Error};

/// How many times a shell, a face or an edge may be wrapped in one that only turns it round.
const MOST_TURNS: usize = 8;

/// A face, before its surface and its edges' curves are read.
struct Outline<'a> {
    entity: Entity<'a>,
    is_forward: bool,
    surface: Option<Entity<'a>>,
    /// Seen from outside, each has the face on its left.
    loops: Vec<Vec<Coedge>>,
    color: Option<Color>,
}

/// Gathers the topology first, so that the geometry can be read in parallel.
pub struct Topology<'a> {
    units: Units,
    styles: &'a Styles,
    vertices: Vec<DVec3>,
    /// A side of a polygon has no entity.
    edges: Vec<([u32; 2], Option<Entity<'a>>)>,
    outlines: Vec<Outline<'a>>,
    vertex_of: FxHashMap<u64, u32>,
    /// By the edge's entity and 0, or by the points at the ends of a polygon's side.
    edge_of: FxHashMap<[u64; 2], u32>,
    lost: Vec<Error>,
}

/// What an `ORIENTED_…` entity stands for, and whether it has the same sense.
fn unwrap_oriented(mut entity: Entity<'_>, derived: usize) -> Result<(Entity<'_>, bool)> {
    let mut is_forward = true;
    for _ in 0..MOST_TURNS {
        if !entity.name().starts_with("ORIENTED_") {
            return Ok((entity, is_forward));
        }
        let mut fields = entity.fields().after(derived);
        entity = fields.entity()?;
        is_forward = is_forward == fields.flag()?;
    }
    Err(entity.error("it is made of itself"))
}

/// A face that needs something unsupported is lost, and any other fault refuses the file.
pub fn note_loss(lost: &mut Vec<Error>, face: Entity, error: Error) -> Result<()> {
    if !error.is_unsupported {
        return Err(error);
    }
    lost.push(face.error(error.cause));
    Ok(())
}

impl<'a> Topology<'a> {
    pub fn new(units: Units, styles: &'a Styles) -> Self {
        Self {
            units,
            styles,
            vertices: Vec::new(),
            edges: Vec::new(),
            outlines: Vec::new(),
            vertex_of: FxHashMap::default(),
            edge_of: FxHashMap::default(),
            lost: Vec::new(),
        }
    }

    pub fn add_shell(&mut self, shell: Entity<'a>, color: Option<Color>) -> Result<()> {
        let (shell, is_forward) = unwrap_oriented(shell, 1)?;
        if !shell
            .names()
            .any(|name| name.ends_with("_SHELL") || name.starts_with("CONNECTED_FACE"))
        {
            return Err(shell.is_not("a shell"));
        }
        let color = self.styles.of(shell).or(color);
        let faces = shell.attributes("CONNECTED_FACE_SET", 1).entities()?;
        faces
            .into_iter()
            .try_for_each(|face| self.add_face(face, is_forward, color))
    }

    pub fn add_face(
        &mut self,
        face: Entity<'a>,
        is_outward: bool,
        color: Option<Color>,
    ) -> Result<()> {
        match self.outline(face, is_outward, color) {
            Ok(outline) => self.outlines.push(outline),
            Err(error) => note_loss(&mut self.lost, face, error)?,
        }
        Ok(())
    }

    fn outline(
        &mut self,
        face: Entity<'a>,
        is_outward: bool,
        color: Option<Color>,
    ) -> Result<Outline<'a>> {
        let (entity, is_same) = unwrap_oriented(face, 1)?;
        let is_outward = is_outward == is_same;
        let (surface, is_forward) = if entity.is("ADVANCED_FACE") || entity.is("FACE_SURFACE") {
            let mut values = entity.attributes("FACE_SURFACE", 2);
            // SolidWorks writes a face whose surface it has lost.
            let surface = values
                .optional()?
                .ok_or_else(|| entity.shortcoming("it has no surface"))?;
            (Some(surface), values.flag()? == keeps_normal(surface)?)
        } else if entity.is("FACE") {
            (None, true)
        } else if entity.name().ends_with("FACE") {
            return Err(entity.unsupported());
        } else {
            return Err(entity.is_not("a face"));
        };
        let mut loops = Vec::new();
        for bound in entity.attributes("FACE", 1).entities()? {
            let mut values = bound.attributes("FACE_BOUND", 1);
            let mut coedges = self.coedges(values.entity()?)?;
            if values.flag()? != is_outward {
                reverse(&mut coedges);
            }
            loops.extend((!coedges.is_empty()).then_some(coedges));
        }
        Ok(Outline {
            entity,
            is_forward: is_forward == is_outward,
            surface,
            loops,
            color: self.styles.of(entity).or(color),
        })
    }

    fn coedges(&mut self, path: Entity<'a>) -> Result<Vec<Coedge>> {
        if path.is("VERTEX_LOOP") {
            // It marks a pole, or a surface with no boundary. The surface itself tells both.
            Ok(Vec::new())
        } else if path.is("EDGE_LOOP") {
            let oriented = path.attributes("PATH", 1).entities()?;
            oriented.into_iter().map(|edge| self.coedge(edge)).collect()
        } else if path.is("POLY_LOOP") {
            let corners = path.attributes("POLY_LOOP", 1).entities()?;
            let sides = corners.iter().zip(corners.iter().cycle().skip(1));
            sides.map(|(&from, &to)| self.side(from, to)).collect()
        } else {
            Err(path.is_not("a loop"))
        }
    }

    fn coedge(&mut self, oriented: Entity<'a>) -> Result<Coedge> {
        let (entity, is_forward) = unwrap_oriented(oriented, 2)?;
        if !entity.is("EDGE_CURVE") {
            return Err(match entity.name().ends_with("EDGE") {
                true => entity.unsupported(),
                false => entity.is_not("an edge"),
            });
        }
        let mut ends = entity.attributes("EDGE", 1);
        let edge = self.edge(
            [entity.id, 0],
            [ends.entity()?, ends.entity()?],
            Some(entity),
        )?;
        Ok(Coedge { edge, is_forward })
    }

    fn side(&mut self, from: Entity, to: Entity) -> Result<Coedge> {
        let is_forward = from.id < to.id;
        let ends = if is_forward { [from, to] } else { [to, from] };
        let edge = self.edge(ends.map(|end| end.id), ends, None)?;
        Ok(Coedge { edge, is_forward })
    }

    fn edge(
        &mut self,
        key: [u64; 2],
        ends: [Entity; 2],
        entity: Option<Entity<'a>>,
    ) -> Result<u32> {
        if let Some(&edge) = self.edge_of.get(&key) {
            return Ok(edge);
        }
        let ends = [self.vertex(ends[0])?, self.vertex(ends[1])?];
        self.edges.push((ends, entity));
        Ok(*self
            .edge_of
            .entry(key)
            .or_insert(self.edges.len() as u32 - 1))
    }

    fn vertex(&mut self, entity: Entity) -> Result<u32> {
        if let Some(&vertex) = self.vertex_of.get(&entity.id) {
            return Ok(vertex);
        }
        self.vertices.push(match entity.is("VERTEX_POINT") {
            true => point(entity.attributes("VERTEX_POINT", 1).entity()?)?,
            false => point(entity)?,
        });
        Ok(*self
            .vertex_of
            .entry(entity.id)
            .or_insert(self.vertices.len() as u32 - 1))
    }

    /// Reads the curves and surfaces.
    pub fn into_brep(mut self) -> Result<Brep> {
        let positions = |ends: [u32; 2]| ends.map(|end| self.vertices[end as usize]);
        let piece = |&(ends, entity): &([u32; 2], Option<Entity>)| match entity {
            Some(entity) => edge_piece(entity, positions(ends), self.units),
            None => Ok(segment(positions(ends))),
        };
        let surface = |outline: &Outline| match outline.surface {
            Some(surface) => Reader::new(self.units).surface(surface),
            None => {
                let ends = outline.loops.iter().flatten().map(|coedge| {
                    let [a, b] = positions(self.edges[coedge.edge as usize].0);
                    if coedge.is_forward == outline.is_forward {
                        [a, b]
                    } else {
                        [b, a]
                    }
                });
                Ok(Arc::new(plane_through(ends.collect())))
            }
        };
        let pieces: Vec<Result<Piece>> = self.edges.par_iter().map(piece).collect();
        let surfaces: Vec<_> = self.outlines.par_iter().map(surface).collect();

        let mut faces = Vec::new();
        for (mut outline, surface) in self.outlines.into_iter().zip(surfaces) {
            let mut used = outline.loops.iter().flatten();
            let fault = used.find_map(|coedge| pieces[coedge.edge as usize].as_ref().err());
            match fault.cloned().map_or(surface, Err) {
                Ok(surface) => {
                    if !outline.is_forward {
                        outline
                            .loops
                            .iter_mut()
                            .for_each(|coedges| reverse(coedges));
                    }
                    faces.push(Face {
                        entity: outline.entity.id,
                        surface,
                        is_forward: outline.is_forward,
                        loops: outline.loops,
                        color: outline.color,
                    });
                }
                Err(error) => note_loss(&mut self.lost, outline.entity, error)?,
            }
        }
        let edge = |(&(ends, _), piece): (&([u32; 2], _), Result<Piece>)| Edge {
            ends,
            piece: piece.unwrap_or_else(|_| segment(positions(ends))),
        };
        Ok(Brep {
            edges: self.edges.iter().zip(pieces).map(edge).collect(),
            is_faceted: !self.edges.is_empty() && self.edges.iter().all(|edge| edge.1.is_none()),
            vertices: self.vertices,
            faces,
            lost: self.lost,
            ..Brep::default()
        })
    }
}

pub fn segment([from, to]: [DVec3; 2]) -> Piece {
    Piece {
        curve: Curve::Line(from, to - from),
        ends: [0.0, 1.0],
    }
}

/// The part of an edge's curve that lies between its vertices.
fn edge_piece(edge: Entity, ends: [DVec3; 2], units: Units) -> Result<Piece> {
    let mut values = edge.attributes("EDGE_CURVE", 3);
    let Piece { curve, ends: whole } = Reader::new(units).piece(values.entity()?)?;
    let is_forward = values.flag()? == (whole[0] <= whole[1]);
    if matches!(curve, Curve::Line(..)) {
        return Ok(segment(ends));
    }
    // Most edges are all of their spline, and then need no search.
    let [low, high] = curve.range();
    let whole = if is_forward { [low, high] } else { [high, low] };
    let reach = 1e-7 * curve.point(0.5 * (low + high)).distance(ends[0]);
    let parameter = |end: usize| match curve.point(whole[end]).distance(ends[end]) <= reach {
        true => whole[end],
        false => curve.nearest(ends[end]),
    };
    let way = curve.way([parameter(0), parameter(1)], is_forward);
    // A curve of no size, as at a pole, has no parameters to find.
    Ok(match way.iter().all(|t| t.is_finite()) {
        true => Piece { curve, ends: way },
        false => segment(ends),
    })
}

/// The plane of a polygon, by Newell's method.
fn plane_through(sides: Vec<[DVec3; 2]>) -> Surface {
    let origin = sides.first().map_or(DVec3::ZERO, |side| side[0]);
    let normal: DVec3 = sides
        .iter()
        .map(|[a, b]| (a - origin).cross(b - origin))
        .sum();
    let frame = DAffine3::from_mat3_translation(axes(normal.try_normalize(), None), origin);
    Surface::new(Shape::Plane(frame))
}
