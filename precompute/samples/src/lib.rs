//! Generated models: the built-in samples, and shapes with known answers.
//!
//! Every shape is welded and wound anticlockwise seen from outside.

mod caterpillar;
mod isosurface;
mod lathe;
mod machine;
mod refine;
mod shapes;
mod skinned;
mod snail;
mod spelling;
mod write;

use drypoint_cache::UpAxis;
use drypoint_import::{ImportError, Moment, Motion, RawScene};

pub use caterpillar::{FINE_EDGE, USUAL_EDGE, caterpillar_glb};
pub use lathe::lathe;
pub use refine::{
    displace, merge, roughen, shuffled, soup, subdivide, transformed, vertex_normals,
};
pub use shapes::{cuboid, cylinder, grid, sphere, torus, tube};
pub use skinned::{Skin, write_skinned_glb};
pub use spelling::Spelling;
pub use write::{
    Encoding, FORMATS, Format, glb_of, write_3mf, write_fbx, write_glb, write_instanced_glb,
    write_obj, write_off, write_ply, write_stl, zip_of,
};

/// The built-in samples: a sculpted piece, a machined part, an assembly, and an animated figure.
pub const NAMES: [&str; 4] = ["snail", "bracket", "countershaft", ANIMATED];
/// The one that has an animation.
pub const ANIMATED: &str = "caterpillar";

/// A built-in sample at rest, in millimetres with Z up.
pub fn sample(name: &str) -> Option<RawScene> {
    Some(as_sample(match name {
        "snail" => RawScene::of_mesh(name, snail::snail()),
        "bracket" => RawScene::of_mesh(name, machine::bracket()),
        "countershaft" => machine::countershaft(),
        ANIMATED => animated_sample(&Moment::default()).ok()?.0,
        _ => return None,
    }))
}

/// The sample that is called [`ANIMATED`], with the clip that `moment` names.
pub fn animated_sample(moment: &Moment) -> Result<(RawScene, Motion), ImportError> {
    let (bytes, path) = (caterpillar_glb(USUAL_EDGE), format!("{ANIMATED}.glb"));
    let parsed = drypoint_import::parse_animated(moment, &bytes, path.as_ref(), &mut |_, _| {});
    let (scene, motion) = parsed.map_err(|error| ImportError {
        path: format!("sample:{ANIMATED}").into(),
        ..error
    })?;
    Ok((as_sample(scene), motion))
}

fn as_sample(scene: RawScene) -> RawScene {
    RawScene {
        format: "built-in sample".to_owned(),
        up: UpAxis::Z,
        unit_mm: Some(1.0),
        ..scene
    }
}
