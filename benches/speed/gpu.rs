//! A frame on the machine's own GPU. The goals were set for an H100.

use std::time::Duration;

use drypoint_samples::{Encoding, write_ply};

use crate::bench::{Against, Bench, run};
use crate::large::trisected;
use crate::scans::{DRAGON, LARGE, Scan, one_mesh, refined, rippled};

const LARGER: Scan = Scan {
    title: "Igea, refined (4.3M triangles)",
    file: "igea-4m.ply",
    source: LARGE.source,
    make: |path| refined(path, 2),
};

const LARGEST: Scan = Scan {
    title: "Igea, refined (21.8M triangles)",
    file: "igea-22m.ply",
    source: LARGE.source,
    make: |path| {
        let mesh = trisected(&rippled(&trisected(&one_mesh(path))));
        write_ply(&rippled(&mesh), Encoding::Binary)
    },
};

pub fn measure(bench: &mut Bench) {
    let devices = run(&mut bench.drypoint("devices"));
    let preferred = devices.lines().next().unwrap_or_default();
    if preferred.contains("software device") {
        return bench.skip("the GPU rows: there is only a software device".into());
    }
    let name = preferred.split('\t').next().unwrap_or_default();
    for (scan, pipeline, microseconds) in [
        (DRAGON, "compute", 250),
        (DRAGON, "raster", 1280),
        (LARGER, "compute", 700),
        (LARGEST, "compute", 2000),
    ] {
        if scan.prepare(bench) {
            bench.row(
                format!("Frame, 1080p, {name}, {pipeline}: {}", scan.title),
                bench.frame(&format!("{} --pipeline {pipeline}", scan.file)),
                Against::Goal(Duration::from_micros(microseconds)),
            );
        }
    }
}
