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
