//! A device that is lost, runs out of memory, or has its frames rejected: see `engine/gpu/src/faults.rs`.

use std::fs;
use std::process::Command;

use crate::display::{Window, are_alike, eventually};
use crate::running::Running;
use crate::support::{Outcome, Picture, Sandbox};
use crate::viewer::{FIXED, SIZE, has_banner, rendered, reproduced, ring};

fn with_faults(sandbox: &Sandbox, line: &str) -> Command {
    sandbox.write("ring.ply", ring(4));
    let mut command = sandbox.command(line);
    command.env("DRYPOINT_FAULTS", sandbox.path("faults"));
    command
}

#[test]
fn rendering_outlives_a_reset() {
    // The passes' own picture, and their curves.
    for out in ["png", "svg"] {
        let sandbox = Sandbox::new();
        let line = format!("render ring.ply {FIXED} -o a.{out} --watch");
        let running = Running::start(&mut with_faults(&sandbox, &line));
        running.wait_for("made 1");
        let before = sandbox.read(&format!("a.{out}"));
        fs::remove_file(sandbox.path(&format!("a.{out}"))).unwrap();
        sandbox.write("faults/resets", "1");
        sandbox.write("ring.ply", ring(4));
        let next = running.wait_for("");
        assert!(next.contains("made 1"), "{next}");
        assert!(sandbox.read(&format!("a.{out}")) == before);
    }
}

#[test]
fn rendering_out_of_memory_says_so_and_keeps_the_earlier_file() {
    let sandbox = Sandbox::new();
    sandbox.write("a.png", "earlier");
    // From no room for the first buffer to none for the picture.
    for megabytes in [0, 1, 10] {
        sandbox.write("faults/memory", (megabytes << 20).to_string());
        let line = "render ring.ply --size 2000x2000 --show shaded -o a.png";
        Outcome::of(&mut with_faults(&sandbox, line)).failed(1, "ran out of memory");
        assert_eq!(sandbox.text("a.png"), "earlier");
    }
}

#[test]
fn the_viewer_outlives_a_reset_but_not_a_run_of_them() {
    for style in ["ink", "plain"] {
        let sandbox = Sandbox::new();
        let words = format!("ring.ply {FIXED} --style {style}");
        let window = Window::of(&mut with_faults(&sandbox, &format!("view {words}")));
        let first = rendered(&sandbox, &words);
        window.shows(&first);
        sandbox.write("faults/resets", "1");
        window.press("Left");
        window.viewer.wait_for("Started afresh");
        assert!(!are_alike(&reproduced(&sandbox, &window).1, &first));
    }

    let sandbox = Sandbox::new();
    let window = Window::of(&mut with_faults(&sandbox, "view ring.ply"));
    window.viewer.wait_for("drew");
    let (mut viewer, mut resets) = (window.viewer, 0);
    eventually(|| {
        resets += 1;
        sandbox.write("faults/resets", resets.to_string());
        sandbox.write("ring.ply", ring(resets % 2));
        std::thread::sleep(std::time::Duration::from_millis(100));
        viewer.has_ended().then_some(())
    });
    viewer.wait_for("error: the Vulkan device was lost");
    assert_eq!(viewer.status(), Some(1));
}

#[test]
fn the_viewer_out_of_memory_says_so_and_goes_on_when_there_is_some() {
    let sandbox = Sandbox::new();
    let words = format!("ring.ply {FIXED}");
    let window = Window::of(&mut with_faults(&sandbox, &format!("view {words}")));
    let first = rendered(&sandbox, &words);
    window.shows(&first);

    // A larger picture finds no room, and then a model.
    sandbox.write("faults/memory", "0");
    window.xdotool("windowsize --sync %1 900 800");
    window.viewer.wait_for("ran out of memory");
    window.wait_until(&first, has_banner);
    sandbox.write("ring.ply", ring(0));
    window.viewer.wait_for("ran out of memory");

    fs::remove_file(sandbox.path("faults/memory")).unwrap();
    window.xdotool("windowsize --sync %1 660 480");
    window.shows(&rendered(&sandbox, &words));
}

#[test]
fn a_frame_that_was_rejected_is_offered_again_under_x11_and_wayland() {
    let on_wayland = |view: &mut Command| Window::on_wayland(view, [660, 480]);
    // The top rows, in which the pointer lies, are left out.
    let is_on = |window: &Window, wanted: &Picture| {
        let (mut shot, top) = (
            window.screenshot(wanted.width, wanted.height),
            ..40 * wanted.width,
        );
        shot.pixels[top].copy_from_slice(&wanted.pixels[top]);
        are_alike(&shot, wanted)
    };
    for open in [Window::of, on_wayland] {
        let sandbox = Sandbox::new();
        let window = open(&mut with_faults(
            &sandbox,
            &format!("view ring.ply {SIZE} --view iso"),
        ));
        let from = |view: &str| rendered(&sandbox, &format!("ring.ply {SIZE} --view {view}"));
        window.viewer.wait_for("drew");
        let front = from("front");
        // A compositor may hand over the keyboard only after the first frame.
        eventually(|| {
            // Weston draws the pointer. If it misses this move, that stays in the corner too.
            window.xdotool("mousemove 0 0");
            window.press("1");
            std::thread::sleep(std::time::Duration::from_millis(300));
            is_on(&window, &front).then_some(())
        });

        sandbox.write("faults/rejects", "");
        window.press("5");
        let top = from("top");
        std::thread::sleep(std::time::Duration::from_millis(500));
        assert!(!is_on(&window, &top));
        fs::remove_file(sandbox.path("faults/rejects")).unwrap();
        eventually(|| is_on(&window, &top).then_some(()));
        window.press("1");
        eventually(|| is_on(&window, &front).then_some(()));
    }
}

#[test]
fn every_pipeline_draws_the_known_pictures() {
    let said = Sandbox::new().ok("devices --test").stdout;
    for pipeline in ["mixed", "compute", "host"] {
        let is_right = |line: &&str| line.trim().starts_with(pipeline) && line.contains("right");
        assert!(said.lines().filter(is_right).count() >= 4, "{said}");
    }
}

#[test]
#[ignore = "tools/test-drivers runs it, and names a second driver in OTHER_DRIVER"]
fn another_driver_draws_the_same_pictures() {
    let (sandbox, manifest) = (Sandbox::new(), std::env::var("OTHER_DRIVER").unwrap());
    let on_other = |line: &str| {
        let mut command = sandbox.command(line);
        command.envs(["VK_DRIVER_FILES", "VK_ICD_FILENAMES"].map(|name| (name, &manifest)));
        Outcome::of(&mut command).succeeded().stdout
    };
    assert_ne!(sandbox.ok("devices").stdout, on_other("devices"));
    for model in ["sample:snail", "sample:countershaft"] {
        let line = format!("render {model} --size 800x600");
        sandbox.ok(&format!("{line} -o own.png"));
        on_other(&format!("{line} -o other.png"));
        let mismatch = (sandbox.picture("own.png")).mismatch(&sandbox.picture("other.png"), 1);
        assert!(mismatch < 0.005, "{model}: {mismatch}");
    }
}
