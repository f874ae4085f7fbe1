//! The real-time passes, as the command line reaches them.

use crate::support::{Outcome, Sandbox};

const SMALL: &str = "sample:bracket --size 640x480";

#[test]
fn profile_times_each_pass_and_writes_a_trace() {
    let sandbox = Sandbox::new();
    let line = format!("profile {SMALL} --frames 3 --json --trace trace.json");
    let outcome = sandbox.ok(&line);
    let profile = outcome.json();
    let passes = profile["passes"].as_array().unwrap();
    for name in [
        "depth",
        "extract",
        "visibility",
        "density",
        "importance",
        "eliminate",
        "ink",
    ] {
        assert!(
            passes
                .iter()
                .any(|pass| pass["name"] == name && pass["gpu_ms"].is_number()),
            "{name}"
        );
    }
    // The depth buffer alone is four bytes a pixel.
    let depth = passes.iter().find(|pass| pass["name"] == "depth").unwrap();
    assert!(depth["least_bytes"].as_u64() >= Some(4 * 640 * 480));
    assert!(depth["floor_ms"].as_f64() > Some(0.0));
    assert!(profile["frame_ms"]["p99"].as_f64() >= profile["frame_ms"]["median"].as_f64());
    assert_eq!(
        profile["note"].is_string(),
        outcome.stderr.contains("do not add up")
    );
    let events = sandbox.json("trace.json")["traceEvents"]
        .as_array()
        .unwrap()
        .len();
    assert_eq!(events, 2 + 3 * (1 + passes.len()));
}

#[test]
fn both_pipelines_draw_the_same() {
    let sandbox = Sandbox::new();
    let [raster, compute] = ["raster", "compute"].map(|pipeline| {
        sandbox.ok(&format!(
            "render {SMALL} --pipeline {pipeline} -o {pipeline}.png"
        ));
        sandbox.picture(&format!("{pipeline}.png"))
    });
    assert!(raster.mismatch(&compute, 1) < 0.005);
}

#[test]
fn with_no_device_the_message_says_what_to_install_and_plain_still_draws() {
    let sandbox = Sandbox::new();
    let without_device = |line: &str| {
        let mut command = sandbox.command(line);
        for variable in ["VK_DRIVER_FILES", "VK_ICD_FILENAMES"] {
            command.env(variable, sandbox.path("none.json"));
        }
        Outcome::of(&mut command)
    };
    without_device(&format!("render {SMALL} -o a.png")).failed(1, "mesa-vulkan-drivers");
    without_device(&format!("render {SMALL} --style plain -o a.svg -o a.png")).succeeded();
}

#[test]
fn a_device_is_chosen_by_the_name_that_devices_lists() {
    let sandbox = Sandbox::new();
    let listed = sandbox.ok("devices").stdout;
    let name = listed.split_whitespace().next().unwrap();
    sandbox.ok(&format!("render {SMALL} --device {name} -o a.png"));
    sandbox
        .run(&format!("render {SMALL} --device abacus -o a.png"))
        .failed(1, name);
}
