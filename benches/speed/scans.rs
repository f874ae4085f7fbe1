//! The two scans on which drypoint is held against rtsc, as PLY files in the scratch folder.

use std::fs;
use std::path::Path;

use drypoint_samples::{Encoding, displace, subdivide, write_ply};
use glam::DVec3;

use crate::bench::Bench;

pub struct Scan {
    pub title: &'static str,
    pub file: &'static str,
    /// The file in `DRYPOINT_MODELS` that it is made from, and how.
    source: &'static str,
    make: fn(&Path) -> Vec<u8>,
}

pub const DRAGON: Scan = Scan {
    title: "dragon (203k triangles)",
    file: "dragon.ply",
    source: "dragon.ply",
    make: |path| fs::read(path).expect("the scan can be read"),
};

pub const LARGE: Scan = Scan {
    title: "Igea, refined (1.07M triangles)",
    file: "igea-refined.ply",
    source: "igea.ply",
    make: refined,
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

/// Four times the triangles, with ripples some ten edges long, so that the new ones are not flat.
fn refined(path: &Path) -> Vec<u8> {
    let scene = drypoint_import::read(path).expect("the scan can be read");
    let mesh = subdivide(&scene.meshes[0], 1);
    let lengths = mesh.triangles.iter().map(|triangle| {
        let [a, b, _] = triangle.map(|corner| mesh.positions[corner as usize]);
        a.distance(b)
    });
    let edge = lengths.sum::<f64>() / mesh.triangles.len() as f64;
    let ripple = |point: DVec3| 0.1 * edge * (0.6 * point / edge).map(f64::sin).element_product();
    write_ply(&displace(&mesh, ripple), Encoding::Binary)
}
