//! Readers for OBJ, PLY, STL, OFF, glTF, 3MF and FBX.

mod scene;

pub use scene::{RawInstance, RawMesh, RawScene};
