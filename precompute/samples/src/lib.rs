//! Generated models: the built-in samples, and shapes with known answers.
//!
//! Every shape is welded and wound anticlockwise seen from outside.

mod isosurface;
mod lathe;
mod machine;
mod refine;
mod shapes;
mod snail;
mod spelling;
mod write;

use drypoint_cache::UpAxis;
use drypoint_import::RawScene;

pub use lathe::lathe;
pub use refine::{
    displace, merge, roughen, shuffled, soup, subdivide, transformed, vertex_normals,
};
pub use shapes::{cuboid, cylinder, grid, sphere, torus, tube};
pub use spelling::Spelling;
pub use write::{
    Encoding, FORMATS, Format, glb_of, write_3mf, write_fbx, write_glb, write_instanced_glb,
    write_obj, write_off, write_ply, write_stl, zip_of,
};

/// The built-in samples: a sculpted piece, a machined part, and an assembly.
pub const NAMES: [&str; 3] = ["snail", "bracket", "countershaft"];

/// A built-in sample, in millimetres with Z up.
pub fn sample(name: &str) -> Option<RawScene> {
    let scene = match name {
        "snail" => RawScene::of_mesh(name, snail::snail()),
        "bracket" => RawScene::of_mesh(name, machine::bracket()),
        "countershaft" => machine::countershaft(),
        _ => return None,
    };
    Some(RawScene {
        format: "built-in sample".to_owned(),
        up: UpAxis::Z,
        unit_mm: Some(1.0),
        ..scene
    })
}
