//! Exact visibility, and the view map: a planar graph of lines, after Grabli, Turquin, Durand and
//! Sillion, "Programmable Rendering of Line Drawing from 3D Scenes", sections 2 and 3.
//!
//! A [`LineFinder`] finds the lines of a model and cuts them where they pass out of sight, which
//! gives a line set. A [`ViewMap`] joins the lines of that set at [`ViewVertex`]es into
//! [`ViewEdge`]s. What is constant along an edge is asked by [`ViewEdgeId`]; what varies is asked
//! at a [`Place`]. Costly properties are computed when first asked for. A map is immutable and may
//! be shared between threads.
//!
//! The page is in pixels, with its origin at the top left and y down.

mod depth_steps;
mod finder;
mod lines;
mod map;
mod occlusion;
mod overhang;
mod planar;
mod properties;
mod quartet;
mod scene;
mod span;

pub use finder::{LineFinder, MERGE_TOLERANCE, Options};
pub use lines::on_surface::{SurfaceSegment, VisibleStretch};
pub use map::{
    DirectedEdge, Junction, Place, PointId, ViewEdge, ViewEdgeId, ViewMap, ViewPoint, ViewVertex,
    ViewVertexId,
};
pub use properties::Density;
