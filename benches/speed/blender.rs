//! Blender's Line Art and Freestyle, driven from outside.
//!
//! `DRYPOINT_BLENDER_SCRIPT` takes a mesh, a camera and an engine, and writes JSON whose `timing`
//! holds `wall_s` and `peak_rss_mib` for the line work alone.

use std::process::Command;
use std::time::Duration;

use crate::bench::{Bench, run};

pub struct Engine {
    pub name: &'static str,
    /// Names the program that runs the script.
    variable: &'static str,
    /// The words before the script's path, and after it.
    words: [&'static str; 2],
}

/// In a Python that has `bpy`.
pub const LINE_ART: Engine = Engine {
    name: "Line Art",
    variable: "DRYPOINT_BLENDER_PYTHON",
    words: ["", "--engine=lineart"],
};

/// In Blender itself, whose 3.4 has the fastest Freestyle.
pub const FREESTYLE: Engine = Engine {
    name: "Freestyle",
    variable: "DRYPOINT_BLENDER",
    words: [
        "--background --python-exit-code 1 --python",
        "-- --engine=freestyle --lines=silhouette,border,crease,suggestive,ridge",
    ],
};

impl Engine {
    /// The median time of its line work over the cameras, and its peak bytes then.
    pub fn draw(
        &self,
        bench: &mut Bench,
        file: &str,
        cameras: [String; 3],
    ) -> Option<(Duration, u64)> {
        let program = bench.peer(self.variable)?;
        let script = bench.peer("DRYPOINT_BLENDER_SCRIPT")?;
        let [before, after] = self.words.map(str::split_whitespace);
        let mut runs = cameras.map(|camera| {
            let mut command = Command::new(&program);
            command
                .args(before.clone())
                .arg(&script)
                .args(after.clone());
            command.arg(bench.path(file)).args(camera.split(' '));
            run(command.arg("--out").arg(bench.path("peer.json")));
            let written = std::fs::read(bench.path("peer.json")).expect("the script writes");
            let report: serde_json::Value = serde_json::from_slice(&written).expect("it is JSON");
            let number = |key: &str| report["timing"][key].as_f64().expect("it holds a timing");
            let peak = (number("peak_rss_mib") as u64) << 20;
            (Duration::from_secs_f64(number("wall_s")), peak)
        });
        runs.sort();
        Some(runs[1])
    }
}
