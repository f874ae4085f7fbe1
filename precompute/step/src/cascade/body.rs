//! Makes a body of faces, or of edges.

use glam::{DAffine3, DVec3};
use rustc_hash::FxHashMap;

use super::input::{damaged, entry};
use super::tables::{Kind, Path, Tables, Use};
use crate::brep::{Brep, Coedge, Edge, Face, reverse};
use crate::error::Result;
use crate::geometry::{Curve, Piece};
use crate::read::segment;
use crate::{Body, Content, Mesh};

/// Locations that agree to this are one. Any that rounding parts are sewn together later.
const SAME_PLACE: f64 = 1e-9;
/// OpenCASCADE's number for an end that is not there is above this.
const ENDLESS: f64 = 1e99;

/// A shape and its location: the top of a prism is its bottom, moved.
type Identity = (usize, [i64; 12]);

fn identity(own: &Use) -> Identity {
    let rounded = |entry: f64| (entry / SAME_PLACE).round() as i64;
    (own.shape, own.place.to_cols_array().map(rounded))
}

struct Builder<'a> {
    tables: &'a Tables,
    brep: Brep,
    /// Faces that are only triangles.
    mesh: Mesh,
    vertices: FxHashMap<Identity, u32>,
    edges: FxHashMap<Identity, u32>,
}

/// `members` are faces or edges.
pub fn body(tables: &Tables, members: &[Use], is_solid: bool) -> Result<Body> {
    let mut builder = Builder {
        tables,
        brep: Brep::default(),
        mesh: Mesh::default(),
        vertices: FxHashMap::default(),
        edges: FxHashMap::default(),
    };
    for member in members {
        match *tables.kind(member) {
            Kind::Face(_, Some(mesh)) => builder.add_triangles(member, mesh)?,
            Kind::Face(surface, None) => builder.add_face(member, surface)?,
            _ => {
                let wire = builder.coedge(member)?;
                builder.brep.wires.extend(wire.map(|wire| wire.edge));
            }
        }
    }
    let content = if builder.mesh.triangles.is_empty() {
        builder.brep.finish();
        Content::Exact(builder.brep)
    } else {
        Content::Tessellated(builder.mesh)
    };
    Ok(Body {
        is_solid,
        unit: 1.0,
        content,
    })
}

impl Builder<'_> {
    fn add_triangles(&mut self, face: &Use, number: usize) -> Result<()> {
        let (own, mesh) = (entry(&self.tables.meshes, number)?, &mut self.mesh);
        let first = mesh.positions.len() as u32;
        let placed = |&position: &DVec3| face.place.transform_point3(position);
        mesh.positions.extend(own.positions.iter().map(placed));
        for &[a, b, c] in &own.triangles {
            let corners = if face.is_forward {
                [a, b, c]
            } else {
                [a, c, b]
            };
            let [a, b, c] = corners.map(|corner| mesh.positions[(first + corner) as usize]);
            mesh.area += (b - a).cross(c - a).length() / 2.0;
            mesh.triangles.push(corners.map(|corner| first + corner));
            mesh.faces.push(mesh.colors.len() as u32);
        }
        mesh.colors.push(None);
        Ok(())
    }

    fn add_face(&mut self, face: &Use, [surface, location]: [usize; 2]) -> Result<()> {
        let (tables, mut loops) = (self.tables, Vec::new());
        let place = face.place * tables.location(location)?;
        let (surface, units) = entry(&tables.surfaces, surface)?.at(&place);
        let has_our_normal = units.x * units.y > 0.0;
        // Wires have the face on their left as its surface's normal sees them, whichever side is out.
        let is_forward = true;
        for wire in tables.children(Use {
            is_forward,
            ..*face
        }) {
            let mut coedges = Vec::new();
            for edge in tables
                .children(wire)
                .filter(|edge| wire.bounds && edge.bounds)
            {
                coedges.extend(self.coedge(&edge)?);
            }
            if !wire.is_forward {
                coedges.reverse();
            }
            if !has_our_normal {
                reverse(&mut coedges);
            }
            loops.extend((!coedges.is_empty()).then(|| self.brep.in_order(coedges)));
        }
        let mut face = Face {
            entity: self.brep.faces.len() as u64 + 1,
            is_forward: face.is_forward == has_our_normal,
            surface,
            loops,
            color: None,
        };
        if face.surface.is_closed() && self.brep.loops_without_seams(&face).is_empty() {
            face.loops.clear();
        }
        self.brep.faces.push(face);
        Ok(())
    }

    /// `None` for an edge at a pole, and for what is no edge.
    fn coedge(&mut self, own: &Use) -> Result<Option<Coedge>> {
        let Kind::Edge(Some(path)) = self.tables.kind(own) else {
            return Ok(None);
        };
        let edge = match self.edges.get(&identity(own)) {
            Some(&edge) => edge,
            None => {
                let edge = self.edge(own, path)?;
                self.brep.edges.push(edge);
                *(self.edges.entry(identity(own))).or_insert(self.brep.edges.len() as u32 - 1)
            }
        };
        let is_forward = own.is_forward;
        Ok(Some(Coedge { edge, is_forward }))
    }

    fn edge(&mut self, own: &Use, path: &Path) -> Result<Edge> {
        let (tables, is_forward) = (self.tables, true);
        if path.range.iter().any(|end| end.abs() > ENDLESS) {
            return Err(damaged("an edge has no end"));
        }
        let place = own.place * tables.location(path.location)?;
        let mut piece = match path.surface {
            None => entry(&tables.curves, path.curve)?.piece(path.range, &place),
            Some(surface) => {
                let (surface, units) = entry(&tables.surfaces, surface)?.at(&place);
                let flat = entry(&tables.flat_curves, path.curve)?;
                let Piece { curve, ends } = flat.piece(path.range, &DAffine3::IDENTITY);
                let curve = Curve::OnSurface(curve.into(), units, surface);
                Piece { curve, ends }
            }
        };
        // The forward vertex is the start, and the reversed one the end.
        let ends = [0, 1].map(|end| {
            let mut vertices = tables.children(Use { is_forward, ..*own });
            let vertex = vertices.find(|vertex| vertex.bounds && vertex.is_forward == (end == 0));
            let mut add = |position: DVec3| {
                self.brep.vertices.push(position);
                self.brep.vertices.len() as u32 - 1
            };
            match vertex.map(|vertex| (vertex, tables.kind(&vertex))) {
                Some((vertex, &Kind::Vertex(position))) => *(self.vertices)
                    .entry(identity(&vertex))
                    .or_insert_with(|| add(vertex.place.transform_point3(position))),
                _ => add(piece.curve.point(piece.ends[end])),
            }
        });
        if matches!(piece.curve, Curve::Line(..)) {
            piece = segment(ends.map(|end| self.brep.vertices[end as usize]));
        }
        Ok(Edge { ends, piece })
    }
}
