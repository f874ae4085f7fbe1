//! A real-time frame beside rtsc's: the same software rasteriser, size and cameras.

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::Value;

use crate::bench::{Against, Bench, middle, run};
use crate::rtsc::{self, Rtsc, SIZE};
use crate::scans::{DRAGON, LARGE, Scan};

/// Evenly round the model, as `drypoint profile` takes them.
const FRAMES: u32 = 12;

/// A camera that circles the Y axis through its target, level with it.
struct Orbit {
    target: DVec3,
    distance: f64,
}

impl Orbit {
    /// As near as it may come while the whole height of the model shows from every side.
    fn round(bench: &Bench, scan: &Scan) -> Self {
        let info = json(bench, &format!("info {} --json", scan.file));
        let bounds: [[f64; 3]; 2] =
            serde_json::from_value(info["bounds"].clone()).expect("info gives bounds");
        let [low, high] = bounds.map(DVec3::from);
        let (width, height) = ((high - low).max_element(), high.y - low.y);
        let fills_height = 0.5 * height / (rtsc::field_of_view() / 2.0).tan();
        Self {
            target: low.midpoint(high),
            distance: fills_height + width / 2.0,
        }
    }

    /// From the eye's space to the model's.
    fn pose(&self, frame: u32) -> DAffine3 {
        let turn = DQuat::from_rotation_y(TAU * f64::from(frame) / f64::from(FRAMES));
        DAffine3::from_rotation_translation(turn, self.target + turn * DVec3::Z * self.distance)
    }
}

pub fn measure(bench: &mut Bench) {
    let rtsc = Rtsc::find(bench);
    for (scan, lead) in [(DRAGON, 2.0), (LARGE, 4.0)] {
        if !scan.prepare(bench) {
            continue;
        }
        let orbit = Orbit::round(bench, &scan);
        let theirs = rtsc.as_ref().map(|rtsc| {
            let mut window = rtsc.open(&bench.path(scan.file));
            window.add_ridges_and_valleys();
            middle((0..FRAMES).map(|frame| window.frame(orbit.pose(frame).inverse().into())))
        });
        // A software device takes `compute` by default. `raster` should at least keep up.
        for (pipeline, lead) in [("compute", lead), ("raster", 1.0)] {
            let name = "rtsc";
            bench.row(
                format!("Frame, 1080p, lavapipe, {pipeline}: {}", scan.title),
                our_frame(bench, &scan, &orbit, pipeline),
                theirs.map_or(Against::Nothing, |time| Against::Peer { name, time, lead }),
            );
        }
    }
}

fn our_frame(bench: &Bench, scan: &Scan, orbit: &Orbit, pipeline: &str) -> Duration {
    let list = |point: DVec3| format!("{},{},{}", point.x, point.y, point.z);
    let line = format!(
        "profile {} --json --frames {FRAMES} --device llvmpipe --pipeline {pipeline} \
         --size {}x{} --eye={} --target={} --up y --fov {}",
        scan.file,
        SIZE[0],
        SIZE[1],
        list(orbit.pose(0).translation),
        list(orbit.target),
        rtsc::field_of_view().to_degrees(),
    );
    let ms = json(bench, &line)["frame_ms"]["median"].as_f64();
    Duration::from_secs_f64(ms.expect("profile gives a median") / 1e3)
}

fn json(bench: &Bench, line: &str) -> Value {
    serde_json::from_str(&run(&mut bench.drypoint(line))).expect("drypoint prints JSON")
}
