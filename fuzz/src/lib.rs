//! Any bytes must be refused, or give a scene that keeps every promise of `RawScene`.

use std::path::PathBuf;
use std::sync::{LazyLock, Once};

use drypoint_import::{ImportError, RawMesh, RawScene};
use tempfile::TempDir;

/// A path in the scratch folder in which side files are looked for.
pub fn beside_model(name: &str) -> PathBuf {
    static FOLDER: LazyLock<TempDir> = LazyLock::new(|| TempDir::new().unwrap());
    FOLDER.path().join(name)
}

pub fn check(name: &str, bytes: &[u8]) {
    check_reader(|| drypoint_import::parse(bytes, &beside_model(name), &mut |_, _| {}));
}

pub fn check_reader(read: impl FnOnce() -> Result<RawScene, ImportError>) {
    // On one thread, coverage is the same in every run.
    static POOL: Once = Once::new();
    POOL.call_once(|| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(1);
        pool.use_current_thread().build_global().unwrap();
    });
    match read() {
        Ok(scene) => check_scene(&scene),
        Err(error) => assert!(!error.cause.is_empty()),
    }
}

fn check_scene(scene: &RawScene) {
    for instance in &scene.instances {
        assert!(instance.mesh < scene.meshes.len() && instance.transform.is_finite());
    }
    for (index, group) in scene.groups.iter().enumerate() {
        assert!(group.parent.is_none_or(|parent| parent < index));
    }
    for mesh in &scene.meshes {
        assert!(all_below(&mesh.groups, scene.groups.len()));
        check_mesh(mesh);
        assert!(all_below(&mesh.materials, scene.materials.len()));
    }
    let colors = scene.materials.iter().filter_map(|material| material.color);
    assert!(colors.flatten().all(|c| (0.0..=1.0).contains(&c)));
}

fn check_mesh(mesh: &RawMesh) {
    let (vertices, faces) = (mesh.positions.len(), mesh.triangles.len());
    assert!(all_below(mesh.triangles.as_flattened(), vertices));
    assert!(all_below(mesh.wires.as_flattened(), vertices));
    assert!(all_below(
        mesh.normal_indices.as_flattened(),
        mesh.normals.len()
    ));
    assert!(all_below(mesh.brep_edges.as_flattened(), vertices));
    assert_eq!(mesh.brep_edges.len(), mesh.brep_joins.len());
    assert!(all_below(&mesh.face_materials, mesh.materials.len()));
    assert!(!mesh.normal_indices.is_empty() || [0, vertices].contains(&mesh.normals.len()));
    assert!([0, vertices].contains(&mesh.colors.len()));
    assert!([0, faces + mesh.wires.len()].contains(&mesh.element_groups.len()));
    assert!(all_below(&mesh.element_groups, mesh.groups.len()));
    for length in [
        mesh.normal_indices.len(),
        mesh.smoothing_groups.len(),
        mesh.face_materials.len(),
        mesh.continues_polygon.len(),
        mesh.brep_faces.len(),
    ] {
        assert!([0, faces].contains(&length));
    }
}

fn all_below<T: Copy + Into<u32>>(indices: &[T], count: usize) -> bool {
    indices.iter().all(|&index| (index.into() as usize) < count)
}
