//! A real-time frame beside rtsc's: the same software rasteriser, size and cameras.

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{DAffine3, DQuat, DVec3};
use serde_json::Value;

use crate::bench::{Against, Bench, middle, run};
use crate::rtsc::{self, Rtsc, SIZE, Window};
use crate::scans::{COW, DRAGON, LARGE, SAW, Scan};

/// Evenly round the model, as `drypoint profile` takes them.
const FRAMES: u32 = 12;
const LAPS: usize = 3;

/// A camera that circles the Y axis through its target, level with it.
struct Orbit {
    target: DVec3,
    distance: f64,
}

impl Orbit {
    /// As near as it may come while the whole height of the model shows from every side.
    fn round(bench: &Bench, scan: &Scan) -> Self {
        let info = run(&mut bench.drypoint(&format!("info {} --json", scan.file)));
        let info: Value = serde_json::from_str(&info).expect("info prints JSON");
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
    let rows = [(COW, 2.0), (SAW, 3.0), (DRAGON, 4.0), (LARGE, 10.0)];
    for (scan, lead) in rows {
        if !scan.prepare(bench) {
            continue;
        }
        let orbit = Orbit::round(bench, &scan);
        let mut window = rtsc.as_ref().map(|rtsc| rtsc.open(&bench.path(scan.file)));
        window.iter_mut().for_each(Window::add_ridges_and_valleys);
        // In turns, so that a busy spell falls on both.
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..LAPS {
            ours.push(our_frame(bench, &scan, &orbit, "host"));
            if let Some(window) = &mut window {
                let poses = (0..FRAMES).map(|frame| orbit.pose(frame).inverse());
                theirs.push(middle(poses.map(|pose| window.frame(pose.into()))));
            }
        }
        let title = |pipeline| format!("Frame, 1080p, lavapipe, {pipeline}: {}", scan.title);
        let against = window.map_or(Against::Nothing, |_| Against::Peer {
            name: "rtsc",
            time: middle(theirs),
            lead,
        });
        bench.row(title("host"), middle(ours), against);
        // These are meant for hardware, and no software device takes them by default.
        for pipeline in ["compute", "raster"] {
            let ours = our_frame(bench, &scan, &orbit, pipeline);
            bench.row(title(pipeline), ours, Against::Nothing);
        }
    }
}

fn our_frame(bench: &Bench, scan: &Scan, orbit: &Orbit, pipeline: &str) -> Duration {
    let list = |point: DVec3| format!("{},{},{}", point.x, point.y, point.z);
    bench.frame(&format!(
        "{} --frames {FRAMES} --device llvmpipe --pipeline {pipeline} \
         --size {}x{} --eye={} --target={} --up y --fov {}",
        scan.file,
        SIZE[0],
        SIZE[1],
        list(orbit.pose(0).translation),
        list(orbit.target),
        rtsc::field_of_view().to_degrees(),
    ))
}
