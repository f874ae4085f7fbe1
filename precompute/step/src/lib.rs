//! Reads STEP files (ISO 10303: AP203, AP214 and AP242), and tessellates their bodies.
//!
//! [`read`] gives an [`Assembly`] of exact bodies, and [`Body::tessellate`] a [`Mesh`] of one. Every
//! result is in millimetres, and is the same on any number of threads.
//!
//! [`read_shape`] gives the same of a shape that OpenCASCADE holds in memory.
//!
//! No crate in pure Rust read STEP well. Of 30 files from many exporters, stepmesh 0.1 read 25 to
//! within 1% of their area, without colours or sheet bodies; monstertruck read 22, and arris 18.

mod brep;
mod cascade;
mod error;
mod exchange;
mod geometry;
mod mesh;
mod read;

use glam::{DAffine3, DVec3};

use crate::brep::{Brep, Edge};
pub use crate::cascade::{Label, read_shape};
pub use crate::error::Error;
use crate::geometry::Curve;
pub use crate::mesh::{Join, Mesh};
pub use crate::read::{SideFiles, read};

/// sRGB with alpha.
pub type Color = [u8; 4];

/// What a file holds: a graph of nodes, in which one that is used many times is stored once.
/// A damaged file's graph may have a cycle.
#[derive(Default)]
pub struct Assembly {
    /// Such as "AP214", where the file says.
    pub protocol: Option<&'static str>,
    pub nodes: Vec<Node>,
    pub roots: Vec<usize>,
    pub bodies: Vec<Body>,
    pub warnings: Vec<String>,
}

/// A product, a body, or a use of one within another.
#[derive(Default)]
pub struct Node {
    /// The number of the entity that it stands for.
    pub entity: u64,
    /// Empty for a use, and where the file gives none.
    pub name: String,
    /// To its parent's coordinates.
    pub transform: DAffine3,
    pub children: Vec<usize>,
    pub body: Option<usize>,
    /// It takes the place of the body's own colours.
    pub color: Option<Color>,
}

/// A solid, the sheets of one product, or a set of curves.
pub struct Body {
    pub is_solid: bool,
    /// Millimetres to one of the content's units.
    unit: f64,
    content: Content,
}

enum Content {
    Exact(Brep),
    Tessellated(Mesh),
}

impl Body {
    /// The corners of a box round its edges, which its faces may bulge out of. `None` if it is empty.
    pub fn rough_bounds(&self) -> Option<[DVec3; 2]> {
        let bounds = match &self.content {
            Content::Exact(brep) => brep.bounds,
            Content::Tessellated(mesh) => geometry::bounds(mesh.positions.iter().copied()),
        };
        Some(bounds.map(|corner| corner * self.unit)).filter(|[low, high]| (high - low).is_finite())
    }

    /// Whether the tolerance makes any difference to its mesh.
    pub fn is_curved(&self) -> bool {
        let Content::Exact(brep) = &self.content else {
            return false;
        };
        let is_bent = |edge: &Edge| !matches!(edge.piece.curve, Curve::Line(..));
        brep.edges.iter().any(is_bent) || brep.faces.iter().any(|face| !face.surface.is_plane())
    }

    /// No chord of an edge strays farther than `tolerance` from it, and no triangle much farther
    /// from its face. A body that the file holds as triangles is given as it is.
    pub fn tessellate(&self, tolerance: f64) -> Mesh {
        let mut mesh = match &self.content {
            Content::Exact(brep) => mesh::tessellate(brep, tolerance / self.unit),
            Content::Tessellated(mesh) => mesh.clone(),
        };
        mesh.positions
            .iter_mut()
            .for_each(|position| *position *= self.unit);
        mesh.area *= self.unit.powi(2);
        mesh
    }
}
