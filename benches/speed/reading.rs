//! Reading a file into a raw scene: from the page cache, with no welding.

use std::fs;
use std::path::Path;
use std::time::Duration;

use drypoint_samples::{FORMATS, roughen, torus};

use crate::bench::{Against, Bench, median};

/// Bytes a second, on two cores.
const TEXT: f64 = 300e6;
const BINARY: f64 = 1e9;

pub fn measure(bench: &mut Bench) {
    // A million triangles, with the six decimals that exporters write.
    let mut mesh = roughen(&torus(3.0, 1.0, 1000, 500), 0.001, 1);
    for position in &mut mesh.positions {
        *position = (*position * 1e6).round() / 1e6;
    }
    for format in FORMATS {
        let path = bench.path(&format!("torus.{}", format.extension));
        fs::write(&path, (format.write)(&mesh)).expect("the scratch folder is ours");
        let goal = match format.extension {
            // Its size says little: nearly all of the time goes to the XML within.
            "3mf" => None,
            _ if format.name.contains("ASCII") || format.is_plain_text => Some(TEXT),
            _ => Some(BINARY),
        };
        row(
            bench,
            &format!("1M triangles as {}", format.name),
            &path,
            goal,
        );
        fs::remove_file(path).expect("the scratch folder is ours");
    }
    for (name, goal) in [
        ("dragon.ply", TEXT),
        ("armadillo.obj", TEXT),
        ("golfball.obj", TEXT),
        ("fandisk.off", TEXT),
        ("igea.ply", BINARY),
        ("prusa-extruder-body.stl", BINARY),
        ("2CylinderEngine.glb", BINARY),
        ("galleon.glb", BINARY),
    ] {
        if let Some(path) = bench.model(name) {
            row(bench, name, &path, Some(goal));
        }
    }
}

fn row(bench: &mut Bench, name: &str, path: &Path, goal: Option<f64>) {
    let size = path.metadata().expect("the model exists").len() as f64;
    let time = median(5, || {
        drypoint_import::read(path).expect("the model is sound")
    });
    let (megabytes, rate) = (size / 1e6, size / 1e6 / time.as_secs_f64());
    let goal = goal.map(|rate| Duration::from_secs_f64(size / rate));
    let work = format!("read {name} ({megabytes:.1} MB, {rate:.0} MB/s)");
    bench.row(work, time, goal.map_or(Against::Nothing, Against::Goal));
}
