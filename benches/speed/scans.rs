//! The models that several topics draw, as files in the scratch folder. The large ones are made
//! from real ones by subdividing and displacing, or by instancing.

use std::fs;
use std::path::Path;

use drypoint_import::RawMesh;
use drypoint_samples::{
    Encoding, displace, merge, subdivide, transformed, write_instanced_glb, write_ply,
};
use glam::{DAffine3, DQuat, DVec3, UVec3};

use crate::bench::Bench;

pub struct Scan {
    pub title: &'static str,
    pub file: &'static str,
    /// The file in `DRYPOINT_MODELS` that it is made from, and how.
    pub source: &'static str,
    pub make: fn(&Path) -> Vec<u8>,
}

pub const PART: Scan = Scan {
    title: "connecting rod (6k triangles)",
    file: "conrod.stl",
    source: "conrod.stl",
    make: copied,
};

pub const ARMADILLO: Scan = Scan {
    title: "armadillo (86k triangles)",
    file: "armadillo.ply",
    source: "armadillo.obj",
    make: |path| refined(path, 0),
};

pub const ENGINE: Scan = Scan {
    title: "engine (121k triangles)",
    file: "engine.glb",
    source: "2CylinderEngine.glb",
    make: copied,
};

pub const DRAGON: Scan = Scan {
    title: "dragon (203k triangles)",
    file: "dragon.ply",
    source: "dragon.ply",
    make: copied,
};

pub const LARGE: Scan = Scan {
    title: "Igea, refined (1.07M triangles)",
    file: "igea-refined.ply",
    source: "igea.ply",
    make: |path| refined(path, 1),
};

pub const COW: Scan = Scan {
    title: "cow (6k triangles)",
    file: "spot.ply",
    source: "spot.obj",
    make: |path| refined(path, 0),
};

pub const SAW: Scan = Scan {
    title: "saw, as one mesh (198k triangles)",
    file: "saw.ply",
    source: "ReciprocatingSaw.glb",
    make: |path| refined(path, 0),
};

pub const CROWD: Scan = Scan {
    title: "200 connecting rods (1.3M triangles)",
    file: "crowd.glb",
    source: "conrod.stl",
    make: |path| instanced(path, UVec3::new(10, 4, 5)),
};

impl Scan {
    /// Writes the file, once. False where its source is missing.
    pub fn prepare(&self, bench: &mut Bench) -> bool {
        let Some(source) = bench.model(self.source) else {
            return false;
        };
        let path = bench.path(self.file);
        if !path.exists() {
            fs::write(path, (self.make)(&source)).expect("the scratch folder takes a model");
        }
        true
    }
}

pub fn copied(path: &Path) -> Vec<u8> {
    fs::read(path).expect("the model can be read")
}

/// As one mesh, in PLY, which every peer reads alike. Each subdivision makes four times the
/// triangles, and ripples some ten edges long keep the new ones from being flat.
pub fn refined(path: &Path, subdivisions: u32) -> Vec<u8> {
    let mesh = subdivide(&one_mesh(path), subdivisions);
    match subdivisions {
        0 => write_ply(&mesh, Encoding::Binary),
        _ => write_ply(&rippled(&mesh), Encoding::Binary),
    }
}

pub fn rippled(mesh: &RawMesh) -> RawMesh {
    let lengths = mesh.triangles.iter().map(|triangle| {
        let [a, b, _] = triangle.map(|corner| mesh.positions[corner as usize]);
        a.distance(b)
    });
    let edge = lengths.sum::<f64>() / mesh.triangles.len() as f64;
    let ripple = |point: DVec3| 0.1 * edge * (0.6 * point / edge).map(f64::sin).element_product();
    displace(mesh, ripple)
}

/// A GLB of copies in rows, columns and layers, each turned its own way and clear of the others.
pub fn instanced(path: &Path, counts: UVec3) -> Vec<u8> {
    let mesh = one_mesh(path);
    let (centre, diagonal) = centre_and_diagonal(&mesh);
    let place = |k: u32| {
        let cell = UVec3::new(k, k / counts.x, k / (counts.x * counts.y)) % counts;
        let turn = DQuat::from_scaled_axis(DVec3::new(1.3, 2.1, 0.7) * cell.as_dvec3() + 0.4);
        DAffine3::from_rotation_translation(turn, cell.as_dvec3() * diagonal - turn * centre)
    };
    let places: Vec<_> = (0..counts.element_product()).map(place).collect();
    write_instanced_glb(&mesh, &places)
}

pub fn one_mesh(path: &Path) -> RawMesh {
    let scene = drypoint_import::read(path).expect("the model can be read");
    let instances = scene.instances.iter();
    let placed = instances.map(|one| transformed(&scene.meshes[one.mesh], one.transform));
    merge(&placed.collect::<Vec<_>>())
}

/// Of the box round a mesh.
pub fn centre_and_diagonal(mesh: &RawMesh) -> (DVec3, f64) {
    let widen = |[low, high]: [DVec3; 2], &at: &DVec3| [low.min(at), high.max(at)];
    let [low, high] = mesh.positions.iter().fold([DVec3::MAX, DVec3::MIN], widen);
    (low.midpoint(high), low.distance(high))
}
