//! Readers for OBJ, PLY, STL, OFF, glTF, 3MF, FBX and STEP.
//!
//! Each gives a [`RawScene`]: the file's contents as stored, with every index checked.

mod damage;
mod error;
mod fbx;
mod files;
mod gltf;
mod hierarchy;
pub mod limits;
mod motion;
mod mtl;
mod obj;
mod off;
mod piece;
mod ply;
mod polygon;
pub mod pose;
mod scene;
mod sequence;
mod signature;
mod step;
mod stl;
mod subset;
mod text;
mod textures;
mod threemf;

use std::ffi::OsStr;
use std::path::Path;

pub use drypoint_step::{Join, Label};
pub use error::{ImportError, Place};
pub use files::{SideFileObserver, load};
pub use motion::{Frame, Moment, Motion, ScenePose};
pub use scene::{RawInstance, RawMesh, RawScene};
pub use sequence::Sequence;
pub use step::{Fineness, parse_shape};
pub use subset::Subsets;

use error::{Fault, Parsed};
use files::Folder;
use motion::{Kind, Rig};

/// The file name extensions that are read, in lower case.
pub const EXTENSIONS: [&str; 11] = [
    "obj", "ply", "stl", "off", "gltf", "glb", "3mf", "fbx", "step", "stp", "stpz",
];

/// Whether the file's name is that of a model. The file is not opened.
pub fn is_model(path: &Path) -> bool {
    EXTENSIONS.contains(&extension(path).as_str())
}

/// Reads a model, in the format that its extension names.
pub fn read(path: &Path) -> Result<RawScene, ImportError> {
    parse(&load(path)?, path, &mut |_, _| {})
}

/// Reads a model from its bytes. The path gives the format and the folder of its side files,
/// which `observer` is shown as they are read.
pub fn parse(
    bytes: &[u8],
    path: &Path,
    observer: &mut SideFileObserver,
) -> Result<RawScene, ImportError> {
    parse_at(Fineness::default(), bytes, path, observer)
}

/// The same, with a CAD model tessellated more finely.
pub fn parse_at(
    fineness: Fineness,
    bytes: &[u8],
    path: &Path,
    observer: &mut SideFileObserver,
) -> Result<RawScene, ImportError> {
    Ok(parse_scene((fineness, None), bytes, path, observer)?.0)
}

/// Reads a model at rest, and the clip that `moment` names. A fault anywhere in the clip is an error.
pub fn parse_animated(
    moment: &Moment,
    bytes: &[u8],
    path: &Path,
    observer: &mut SideFileObserver,
) -> Result<(RawScene, Motion), ImportError> {
    let (scene, rig) = parse_scene((Fineness::default(), Some(moment)), bytes, path, observer)?;
    let rig = rig.ok_or_else(|| Fault::whole(motion::NO_CLIPS).in_file(path))?;
    Ok((scene, Motion(Kind::Rig(rig, path.to_owned()))))
}

/// A scene, and its rig if a clip was asked for and its format has any.
type Contents = (RawScene, Option<Rig>);

fn parse_scene(
    settings: (Fineness, Option<&Moment>),
    bytes: &[u8],
    path: &Path,
    observer: &mut SideFileObserver,
) -> Result<Contents, ImportError> {
    let mut folder = Folder::of(path, observer);
    let (mut scene, rig) = files::unpacked(bytes)
        .and_then(|bytes| parse_or_explain(&bytes, &extension(path), settings, &mut folder))
        .map_err(|fault| fault.in_file(path))?;
    scene.textures = textures::places(&scene.textures);
    let stem = stem(path).to_string_lossy();
    scene.name = stem.to_string();
    for instance in &mut scene.instances {
        if instance.name.is_empty() {
            instance.name = stem.to_string();
        }
    }
    Ok((scene, rig))
}

/// A model's name without its folder and its format: `bunny` for `scans/bunny.ply.gz`.
pub fn stem(path: &Path) -> &OsStr {
    without_gz(path).file_stem().unwrap_or_default()
}

fn without_gz(path: &Path) -> &Path {
    match path.extension().zip(path.file_stem()) {
        Some((last, rest)) if last.eq_ignore_ascii_case("gz") => Path::new(rest),
        _ => path,
    }
}

fn extension(path: &Path) -> String {
    let extension = without_gz(path).extension().unwrap_or_default();
    extension.to_string_lossy().to_ascii_lowercase()
}

/// A reader's complaint would mislead if the file is of another kind, or was never written whole.
fn parse_or_explain(
    bytes: &[u8],
    extension: &str,
    settings: (Fineness, Option<&Moment>),
    folder: &mut Folder,
) -> Parsed<Contents> {
    let parsed = parse_format(bytes, extension, settings, folder)
        .and_then(|(scene, rig)| Ok((require_something_to_draw(scene)?, rig)));
    parsed.map_err(|fault| {
        (signature::mismatch(bytes, extension))
            .or_else(|| damage::check_end(bytes, damage::UNWRITTEN_END).err())
            .unwrap_or(fault)
    })
}

fn parse_format(
    bytes: &[u8],
    extension: &str,
    (fineness, moment): (Fineness, Option<&Moment>),
    folder: &mut Folder,
) -> Parsed<Contents> {
    if bytes.is_empty() {
        return Err(Fault::whole("the file is empty"));
    }
    if bytes.starts_with(b"version https://git-lfs") {
        return Err(Fault::whole(
            "this is a Git LFS pointer, not the model: fetch it with `git lfs pull`",
        ));
    }
    let scene = match extension {
        "fbx" => return fbx::parse(bytes, moment),
        "gltf" | "glb" => return gltf::parse(bytes, moment, folder),
        "3mf" => threemf::parse(bytes),
        "obj" => obj::parse(bytes, folder),
        "off" => off::parse(bytes),
        "ply" => ply::parse(bytes),
        "step" | "stp" | "stpz" => step::parse(bytes, fineness, folder),
        "stl" => stl::parse(bytes),
        _ => Err(Fault::whole(format!(
            "unknown format: a model's name must end in .{}",
            EXTENSIONS.join(", .")
        ))),
    };
    Ok((scene?, None))
}

fn require_something_to_draw(scene: RawScene) -> Parsed<RawScene> {
    let meshes = || scene.instances.iter().map(|i| &scene.meshes[i.mesh]);
    let elements = |mesh: &RawMesh| (mesh.triangles.len() + mesh.wires.len()) as u64;
    limits::TRIANGLES.check(scene.meshes.iter().map(elements).sum())?;
    let drawn = meshes().map(elements).sum();
    limits::INSTANCED_TRIANGLES.check(drawn)?;
    if drawn > 0 {
        return Ok(scene);
    }
    Err(match meshes().map(|mesh| mesh.positions.len()).sum() {
        0 => Fault::whole("the file holds no faces and no lines"),
        points => Fault::point_cloud(points),
    })
}
