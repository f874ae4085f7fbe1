mod damage;
mod fbx;
mod gltf;
mod obj;
mod off;
mod ply;
mod properties;
mod slicers;
mod stl;
mod threemf;

use std::path::Path;

use drypoint_import::{ImportError, RawMesh, RawScene};
use glam::DVec3;

fn try_parse(name: &str, bytes: impl AsRef<[u8]>) -> Result<RawScene, ImportError> {
    drypoint_import::parse(bytes.as_ref(), Path::new(name), &mut |_, _| {})
}

#[track_caller]
fn parse(name: &str, bytes: impl AsRef<[u8]>) -> RawScene {
    try_parse(name, bytes).unwrap()
}

#[track_caller]
fn mesh(name: &str, bytes: impl AsRef<[u8]>) -> RawMesh {
    parse(name, bytes).meshes.remove(0)
}

/// The message must name the file, and hold each of `words`.
#[track_caller]
fn assert_refused(name: &str, bytes: impl AsRef<[u8]>, words: &[&str]) {
    let Err(error) = try_parse(name, bytes) else {
        panic!("the file was read");
    };
    let message = error.to_string();
    assert!(message.starts_with(name), "{message}");
    assert!(words.iter().all(|word| message.contains(word)), "{message}");
}

/// Every triangle of every instance, in the file's coordinates.
fn triangles(scene: &RawScene) -> Vec<[DVec3; 3]> {
    let placed = scene.instances.iter().flat_map(|instance| {
        let mesh = &scene.meshes[instance.mesh];
        let place = |corner: u32| {
            instance
                .transform
                .transform_point3(mesh.positions[corner as usize])
        };
        mesh.triangles
            .iter()
            .map(move |triangle| triangle.map(place))
    });
    placed.collect()
}

/// Signed: positive where the faces are wound outward.
fn volume(scene: &RawScene) -> f64 {
    let cone = |[a, b, c]: [DVec3; 3]| a.dot(b.cross(c)) / 6.0;
    triangles(scene).into_iter().map(cone).sum()
}

/// The names from the root down to a group.
fn path_of(scene: &RawScene, group: Option<usize>) -> String {
    let ancestry = std::iter::successors(group, |&group| scene.groups[group].parent);
    ancestry.fold(String::new(), |path, group| {
        format!("/{}{path}", scene.groups[group].name)
    })
}

/// Of each triangle, seen from +Z.
fn signed_areas(scene: &RawScene) -> Vec<f64> {
    let area = |[a, b, c]: [DVec3; 3]| (b - a).cross(c - a).z / 2.0;
    triangles(scene).into_iter().map(area).collect()
}

#[test]
fn what_is_not_a_model_is_named_for_what_it_is() {
    assert_refused("a.obj", "", &["empty"]);
    assert_refused("a.xyz", "1 2 3", &["unknown format", ".glb"]);
    assert_refused(
        "a.stl",
        "version https://git-lfs.github.com/spec/v1\n",
        &["git lfs pull"],
    );
    assert_refused("a.obj", "<html>Not found</html>", &["web page"]);
    let folder = tempfile::Builder::new().suffix(".obj").tempdir().unwrap();
    assert!(
        drypoint_import::read(folder.path())
            .unwrap_err()
            .cause
            .contains("folder")
    );
    assert!(drypoint_import::is_model(Path::new("模型.STL")));
    assert!(!drypoint_import::is_model(Path::new("a.mtl")));
}
