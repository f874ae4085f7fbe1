//! Line drawings of 3D meshes.
