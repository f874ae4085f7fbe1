//! The view map: a planar graph of lines with exact visibility, after Grabli, Turquin, Durand and
//! Sillion, "Programmable Rendering of Line Drawing from 3D Scenes", sections 2 and 3.
//!
//! [`ViewMap::build`] finds the lines of a model, cuts them where they pass out of sight, and
//! joins them at [`ViewVertex`]es into [`ViewEdge`]s. What is constant along an edge is asked by
//! [`ViewEdgeId`]; what varies is asked at a [`Place`]. Costly properties are computed when first
//! asked for. A map is immutable and may be shared between threads.
//!
//! The page is in pixels, with its origin at the top left and y down.

mod build;
mod chains;
mod lines;
mod map;
mod occlusion;
mod paths;
mod planar;
mod properties;
mod quartet;
mod span;
mod stage;

pub use build::{MERGE_TOLERANCE, Options};
pub use chains::{Chain, Visibility};
pub use map::{
    DirectedEdge, Junction, Place, PointId, ViewEdge, ViewEdgeId, ViewMap, ViewPoint, ViewVertex,
    ViewVertexId,
};
pub use paths::Path;
pub use properties::Density;
