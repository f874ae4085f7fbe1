//! Mending and intersections, in process, on scans, CAD and assemblies.

use std::path::Path;
use std::time::Duration;

use drypoint_geometry::{Params, Partition, assemble, instance_intersections, self_intersections};

use crate::bench::{Against, Bench, median};
use crate::scans::{DRAGON, LARGE};

pub fn measure(bench: &mut Bench) {
    for (scan, milliseconds) in [(DRAGON, 30), (LARGE, 200)] {
        if scan.prepare(bench) {
            let (path, goal) = (bench.path(scan.file), Duration::from_millis(milliseconds));
            stages(bench, scan.title, &path, Against::Goal(goal));
        }
    }
    for name in ["suzanne.obj", "prusa-extruder-body.stl", "galleon.glb"] {
        if let Some(path) = bench.model(name) {
            stages(bench, name, &path, Against::Nothing);
        }
    }
}

fn stages(bench: &mut Bench, title: &str, path: &Path, goal: Against) {
    let scene = drypoint_import::read(path).expect("the model can be read");
    let mend = || assemble(&scene, &Params::default());
    bench.row(format!("Hash and mend: {title}"), median(5, mend), goal);

    let model = mend();
    let intersect = || {
        let within = model
            .parts
            .iter()
            .map(|part| self_intersections(&part.geometry, &Partition::of(part, None)));
        (within.collect::<Vec<_>>(), instance_intersections(&model))
    };
    bench.row(
        format!("Intersections: {title}"),
        median(5, intersect),
        Against::Nothing,
    );
}
