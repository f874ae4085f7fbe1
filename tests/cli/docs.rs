//! Every command in the docs and in `--help`, run by a shell on models of the kinds that they name.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use drypoint_samples::{Encoding, cylinder, write_stl};

use crate::display::Window;
use crate::models::{assembly, ring_obj};
use crate::running::Running;
use crate::support::{Outcome, Sandbox};
use crate::viewer::ring;

/// Commands with these words need a build, or another's program. `.ci/run` tries the first four,
/// and docs/install.md lists the rest.
const RUN_ELSEWHERE: [&str; 7] = [
    "cargo install --locked",
    "tar -xzf",
    "--features shader-reload",
    "tools/",
    "cargo bench",
    "cargo +nightly fuzz",
    "luau-lsp",
];

fn root() -> &'static Path {
    Path::new(env!("CARGO_MANIFEST_DIR"))
}

fn pages() -> Vec<PathBuf> {
    let (mut pages, mut folders) = (vec![root().join("README.md")], vec![root().join("docs")]);
    while let Some(folder) = folders.pop() {
        for path in fs::read_dir(folder)
            .unwrap()
            .map(|file| file.unwrap().path())
        {
            if path.is_dir() {
                folders.push(path);
            } else if path.extension() == Some("md".as_ref()) {
                pages.push(path);
            }
        }
    }
    pages
}

/// A sandbox with every file that an example takes for granted.
fn desk() -> Sandbox {
    let sandbox = Sandbox::new();
    let engine = assembly(&[
        ("body", [-300.0, -80.0, -80.0], [0.0, 80.0, 80.0]),
        ("Piston 1", [10.0, -40.0, -40.0], [90.0, 40.0, 40.0]),
        ("rod 1", [90.0, -10.0, -10.0], [300.0, 10.0, 10.0]),
    ]);
    sandbox.write("engine.glb", engine);
    for folder in [".", "models"] {
        let part = write_stl(&cylinder(20.0, 30.0, 48, 1), Encoding::Ascii);
        sandbox.write(&format!("{folder}/part.stl"), part);
        sandbox.write(&format!("{folder}/scan.obj"), ring_obj());
    }
    for name in ["bust.ply", "scan.ply", "share/scan.ply"] {
        sandbox.write(name, ring(4));
    }
    for name in ["manual.toml", "bracket.toml"] {
        let example = root().join("docs/guides/examples").join(name);
        sandbox.write(name, fs::read(example).unwrap());
    }
    sandbox.write("mine.luau", sandbox.ok("styles show technical").stdout);
    sandbox
}

/// The sandbox is its home.
fn shell(sandbox: &Sandbox, script: &str) -> Command {
    let programs = Path::new(env!("CARGO_BIN_EXE_drypoint")).parent().unwrap();
    let usual = env::var_os("PATH").unwrap_or_default();
    let path = [programs.to_owned()]
        .into_iter()
        .chain(env::split_paths(&usual));
    let mut shell = sandbox.program("sh");
    shell.args(["-ec", script]);
    shell.env("PATH", env::join_paths(path).unwrap());
    shell.env("HOME", sandbox.path(""));
    shell.env("PARALLEL_HOME", sandbox.cache());
    shell.envs([
        ("SLURM_ARRAY_TASK_ID", "3"),
        ("SLURM_ARRAY_TASK_COUNT", "16"),
    ]);
    shell
}

/// Runs each command, none of which may complain, and says how many there were.
fn follow(sandbox: &Sandbox, script: &str) -> usize {
    let script = script.replace("\\\n", " ");
    let commands = script.lines().map(str::trim).filter(|line| {
        !(line.is_empty()
            || line.starts_with('#')
            || RUN_ELSEWHERE.iter().any(|w| line.contains(w)))
    });
    let run = |line: &str| {
        let lasting = &mut shell(sandbox, &format!("exec {line}"));
        if line.starts_with("drypoint view") {
            Window::of(lasting).viewer.wait_for("drew");
        } else if line.starts_with("drypoint watch") {
            Running::start(lasting).wait_for("found");
        } else if line.contains("--watch") {
            Running::start(lasting).wait_for("made");
        } else {
            let outcome = Outcome::of(&mut shell(sandbox, line));
            let complains = ["warning", "error"]
                .iter()
                .any(|w| outcome.stderr.contains(w));
            assert!(
                outcome.status == Some(0) && !complains,
                "{line}\n{}",
                outcome.stderr
            );
        }
    };
    commands.map(run).count()
}

#[test]
fn every_command_on_every_page_runs() {
    let mut count = 0;
    for page in pages() {
        let (text, sandbox) = (fs::read_to_string(&page).unwrap(), desk());
        for block in text.split("```sh\n").skip(1) {
            count += follow(&sandbox, block.split("```").next().unwrap());
        }
        for (_, file) in PROMISED.iter().filter(|(name, _)| page.ends_with(name)) {
            assert!(!sandbox.read(file).is_empty());
        }
    }
    assert!(count > 40, "only {count} commands were found");
}

/// Pages, and files that their commands must leave.
const PROMISED: [(&str, &str); 8] = [
    ("manuals.md", "part-iso.png"),
    ("manuals.md", "cutaway.pdf"),
    ("plotters.md", "part.dxf"),
    ("data-sets.md", "data/part/003-depth.npy"),
    ("data-sets.md", "strokes/003.json"),
    ("data-sets.md", "shared/scan/007.png"),
    ("data-sets.md", "array/part/002.png"),
    ("install.md", ".local/share/man/man1/drypoint.1"),
];

#[test]
fn every_command_has_examples_in_its_help_and_they_run() {
    let (sandbox, mut commands) = (desk(), vec![String::new()]);
    let mut tried = Vec::new();
    while let Some(command) = commands.pop() {
        let help = sandbox.ok(&format!("{command} --help")).stdout;
        let section =
            |title: &str| Some(help.split_once(title)?.1.split("\n\n").next()?.to_owned());
        let examples = section("Examples:\n");
        let examples = examples.unwrap_or_else(|| panic!("`{command}` has no examples"));
        assert!(follow(&sandbox, &examples) > 0, "{command}");
        let names = section("Commands:\n").unwrap_or_default();
        let names = names
            .lines()
            .filter_map(|line| line.split_whitespace().next());
        commands.extend(
            names
                .filter(|name| *name != "help")
                .map(|name| format!("{command} {name}")),
        );
        tried.push(command);
    }
    assert!(tried.contains(&" cache verify".into()), "{tried:?}");
}

#[test]
fn every_link_leads_to_a_file() {
    for page in pages() {
        let text = fs::read_to_string(&page).unwrap();
        let links = text
            .split("](")
            .skip(1)
            .filter_map(|rest| rest.split([')', '#']).next());
        for link in links.filter(|link| !link.contains("://")) {
            let file = page.parent().unwrap().join(link);
            assert!(file.exists(), "{}: {link}", page.display());
        }
    }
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
