//! The stored format of drypoint's precomputed models, and the store that holds it.
//!
//! Everything large is a flat [`Array`], laid out as the GPU reads it.

mod archive;
mod array;
mod entry;
mod geometry;
mod key;
mod kind;
mod lines;
mod model;
mod normal;
mod rendition;
mod shape;
mod store;

pub use archive::AsBytes;
pub use array::Array;
pub use entry::{EntryError, Stage};
pub use geometry::{Cluster, Face, FaceId, Geometry, HalfEdge, Vertex};
pub use key::{EntryKey, KeyHasher};
pub use kind::{LineKind, LineKinds};
pub use lines::{LinePoint, Lines, Polyline, Seams};
pub use model::{FileCamera, Instance, InstanceId, Material, Model, Needs, Part, Report, UpAxis};
pub use normal::PackedNormal;
pub use rendition::{Grade, Reduced, Rendition};
pub use shape::{Blend, Curvature, Jet, Level, Saliency, Shape};
pub use store::{EntryInfo, Lock, Store, StoreError};
