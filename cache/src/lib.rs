//! The stored format of drypoint's precomputed models, and the store that holds it.
//!
//! Everything large is a flat [`Array`], laid out as the GPU reads it.

mod array;
mod geometry;
mod kind;
mod lines;
mod model;
mod normal;
mod shape;

pub use array::Array;
pub use geometry::{Cluster, Face, FaceId, Geometry, HalfEdge, Vertex};
pub use kind::{LineKind, LineKinds};
pub use lines::{LinePoint, Lines, Polyline, Seams};
pub use model::{
    EntryKey, FileCamera, Instance, InstanceId, Material, Model, Needs, Part, Report, UpAxis,
};
pub use normal::PackedNormal;
pub use shape::{Curvature, Level, Saliency, Shape};
