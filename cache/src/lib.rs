//! The stored format of drypoint's precomputed models, and the store that holds it.
//!
//! Everything large is a flat [`Array`], laid out as the GPU reads it.

mod archive;
mod array;
mod assembly;
mod buckets;
mod entry;
mod geometry;
mod key;
mod kind;
mod lines;
mod lod;
mod model;
mod normal;
mod pose;
mod shape;
mod store;
mod tree;

pub use archive::AsBytes;
pub use array::Array;
pub use assembly::{ItemCopy, Items, Trail};
pub use buckets::Buckets;
pub use entry::{EntryError, Stage};
pub use geometry::{Cluster, Face, FaceId, Geometry, HalfEdge, Regions, Vertex};
pub use key::{EntryKey, KeyHasher};
pub use kind::{LineKind, LineKinds};
pub use lines::{Intersections, LinePoint, Lines, Polyline};
pub use lod::{Lod, LodMesh, Reduced};
pub use model::{
    Clip, FileCamera, Instance, InstanceId, Material, Model, Needs, Node, Part, Report, UpAxis,
};
pub use normal::PackedNormal;
pub use pose::{Held, Pose, Rest};
pub use shape::{Blend, Curvature, Jet, Level, Saliency, Shape};
pub use store::{EntryInfo, Lock, Store, StoreError};
pub use tree::Tree;
