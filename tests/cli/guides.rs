//! Every command in the guides, run by a shell on models of the kinds that they name.

use std::env;
use std::path::Path;
use std::process::Command;

use drypoint_samples::{Encoding, cylinder, write_stl};

use crate::models::{assembly, ring_obj};
use crate::running::Running;
use crate::support::{Outcome, Sandbox};

fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_drypoint")).parent().unwrap();
    let usual = env::var_os("PATH").unwrap_or_default();
    let path = [programs.to_owned()]
        .into_iter()
        .chain(env::split_paths(&usual));
    let mut shell = sandbox.program("sh");
    shell
        .args(["-ec", script])
        .env("PATH", env::join_paths(path).unwrap());
    shell.envs([
        ("SLURM_ARRAY_TASK_ID", "3"),
        ("SLURM_ARRAY_TASK_COUNT", "16"),
    ]);
    shell.env("PARALLEL_HOME", sandbox.cache());
    shell
}

/// Runs a guide's commands, none of which may complain, and looks for some of their files.
fn follow(guide: &str, files: &[&str]) {
    let sandbox = Sandbox::new();
    let engine = assembly(&[
        ("body", [-300.0, -80.0, -80.0], [0.0, 80.0, 80.0]),
        ("Piston 1", [10.0, -40.0, -40.0], [90.0, 40.0, 40.0]),
        ("rod 1", [90.0, -10.0, -10.0], [300.0, 10.0, 10.0]),
    ]);
    for folder in [".", "models"] {
        sandbox.write(&format!("{folder}/scan.obj"), ring_obj());
        sandbox.write(
            &format!("{folder}/part.stl"),
            write_stl(&cylinder(20.0, 30.0, 48, 1), Encoding::Ascii),
        );
    }
    sandbox.write("engine.glb", engine);

    let blocks = guide.split("```sh\n").skip(1);
    for script in blocks.map(|rest| rest.split("```").next().unwrap()) {
        if script.contains("--watch") {
            Running::start(&mut shell(&sandbox, &format!("exec {script}"))).wait_for("made");
        } else {
            let outcome = Outcome::of(&mut shell(&sandbox, script));
            assert_eq!(
                (outcome.status, &outcome.stderr[..]),
                (Some(0), ""),
                "{script}"
            );
        }
    }
    for file in files {
        assert!(!sandbox.read(file).is_empty());
    }
}

#[test]
fn manuals() {
    let files = [
        "part.pdf",
        "part-iso.png",
        "section.svg",
        "cutaway.pdf",
        "plate.pdf",
    ];
    follow(include_str!("../../docs/guides/manuals.md"), &files);
}

#[test]
fn plotters() {
    follow(
        include_str!("../../docs/guides/plotters.md"),
        &["plot.svg", "engine.svg", "part.dxf"],
    );
}

#[test]
fn data_sets() {
    let files = [
        "data/part/003-depth.npy",
        "strokes/003.json",
        "shared/scan/007.png",
        "array/part/002.png",
    ];
    follow(include_str!("../../docs/guides/data-sets.md"), &files);
}

#[test]
fn the_reference_names_every_option_of_render() {
    let (reference, help) = (
        include_str!("../../docs/command-line.md"),
        Sandbox::new().ok("render -h"),
    );
    let words = help
        .stdout
        .lines()
        .filter_map(|line| line.strip_prefix("      --")?.split([' ', '[']).next());
    let missing: Vec<&str> = words
        .filter(|name| !reference.contains(&format!("`--{name}")))
        .collect();
    assert_eq!(missing, [""; 0]);
}

#[test]
fn the_readme() {
    follow(
        include_str!("../../README.md"),
        &["scan.png", "part.pdf", "snail.svg", "plot.svg"],
    );
}

#[test]
fn the_ink_style() {
    follow(
        include_str!("../../docs/ink.md"),
        &["bold.svg", "gear.png", "saliency.png"],
    );
}
