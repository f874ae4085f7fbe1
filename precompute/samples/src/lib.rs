//! Generated models: the built-in samples, and shapes with known answers.
//!
//! Every shape is welded and wound anticlockwise seen from outside.

mod lathe;
mod refine;
mod shapes;
mod write;

pub use lathe::lathe;
pub use refine::{displace, merge, roughen, soup, subdivide, transformed, vertex_normals};
pub use shapes::{cuboid, cylinder, grid, sphere, torus, tube};
pub use write::{Encoding, write_obj, write_off, write_ply, write_stl};

/// The names that [`sample`] knows.
pub const NAMES: [&str; 1] = ["torus"];

/// A built-in model.
pub fn sample(name: &str) -> Option<drypoint_import::RawScene> {
    (name == "torus").then(|| drypoint_import::RawScene::of_mesh(name, torus(1.0, 0.4, 96, 48)))
}
