use std::collections::BTreeMap;

use rkyv::{Archive, Deserialize, Serialize};

use crate::{Array, FaceId, Geometry, Level, Saliency, Shape};

/// A level of detail. Each level of detail's edges are √2 times as long as those of the one below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Lod(pub i8);

impl Lod {
    /// The part's own mesh.
    pub const FULL: Self = Self(i8::MIN);
    /// The most by which a reduced mesh strays from the full one on the page, in pixels.
    pub const MOST_ERROR_PIXELS: f32 = 0.5;
    /// The longest edge, in sigmas of the smoothing. The usual edge is just over half of it, which
    /// still carries the curvature.
    const EDGE_SIGMAS: f32 = 4.0;
    /// The longest edge, in tolerances. So the usual error is a seventh of a pixel, and grooves keep
    /// their short edges.
    const EDGE_TOLERANCES: f32 = 50.0;
    /// With edges above this share of the longest, too few faces would go to repay the work.
    const DENSE_SHARE: f32 = 0.36;
    /// The true error, in tolerances.
    pub const MARGIN: f32 = 2.0;
    const LEAST_FACES: usize = 1024;

    /// No collapse makes a longer edge. In the part's coordinates.
    pub fn longest_edge(self) -> f32 {
        // So a level of detail changes wherever a level does, and once between.
        Self::EDGE_SIGMAS * (f32::from(self.0) / 2.0).exp2()
    }

    /// What each collapse is held to, in the part's coordinates. It is measured at vertices only,
    /// so the true error is up to [`Self::MARGIN`] times as large.
    pub fn tolerance(self) -> f32 {
        self.longest_edge() / Self::EDGE_TOLERANCES
    }

    /// The coarsest level of detail for a drawing that smooths by `sigma`, and in which no pixel of the part
    /// is narrower than `pixel`.
    pub fn suiting(geometry: &Geometry, sigma: f32, pixel: f32) -> Self {
        let tolerance = pixel * Self::MOST_ERROR_PIXELS / Self::MARGIN;
        let by_error = tolerance * Self::EDGE_TOLERANCES / Self::EDGE_SIGMAS;
        let lod = Self((2.0 * sigma.min(by_error).min(1.0).log2()).floor() as i8);
        let is_dense = |edge| edge < Self::DENSE_SHARE * lod.longest_edge();
        if geometry.faces.len() >= Self::LEAST_FACES && geometry.smooth_edge.is_some_and(is_dense) {
            lod
        } else {
            Self::FULL
        }
    }
}

/// A part's mesh with fewer faces. Its creases, borders and faceted patches are the part's own.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Reduced {
    /// It has no lines or colours, and no twins across creases.
    pub geometry: Geometry,
    /// For each face, a face of the full mesh that lies at it.
    pub sources: Array<FaceId>,
    /// For each vertex, the vertex of the full mesh that it is.
    pub vertex_sources: Array<u32>,
}

/// A part at one [`Lod`], as the real-time passes draw it.
#[derive(Clone, Debug, Default)]
pub struct LodMesh {
    /// `None` at [`Lod::FULL`].
    pub reduced: Option<Reduced>,
    pub saliency: Option<Saliency>,
    pub shapes: BTreeMap<Level, Shape>,
}

impl LodMesh {
    /// The mesh that its saliency and shapes belong to. `full` is the part's.
    pub fn geometry<'a>(&'a self, full: &'a Geometry) -> &'a Geometry {
        self.reduced.as_ref().map_or(full, |own| &own.geometry)
    }
}
