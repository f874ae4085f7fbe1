//! `info`, `precompute` and `cache`.

use std::collections::BTreeSet;
use std::fs;

use drypoint_samples::{Encoding, torus, write_obj, write_ply};
use serde_json::json;

use crate::support::{Outcome, Sandbox, box_obj};

fn entries(sandbox: &Sandbox) -> Vec<std::path::PathBuf> {
    let files = fs::read_dir(sandbox.cache().join("entries")).unwrap();
    files.map(|file| file.unwrap().path()).collect()
}

#[test]
fn info_counts_the_file_as_stored() {
    let sandbox = Sandbox::new();
    let twice = box_obj([1e6, 0.0, -1.0], [1e6 + 0.25, 2.0, 3.0]).repeat(2);
    sandbox.write("box.obj", twice);
    for _cold_then_warm in 0..2 {
        let info = sandbox.ok("info box.obj --json").json();
        assert_eq!(info["triangles"], 24);
        assert_eq!(
            info["bounds"],
            json!([[1e6, 0.0, -1.0], [1e6 + 0.25, 2.0, 3.0]])
        );
        assert_eq!(
            info["parts"],
            json!([{"name": "box", "mesh": 0, "faces": 12}])
        );
    }
    let text = sandbox.ok("info box.obj").stdout;
    assert!(text.contains("0.25 x 2 x 4") && text.contains("duplicate faces dropped: 12"));
    sandbox.run("info missing.obj").failed(1, "missing.obj");
}

#[test]
fn precompute_takes_trees_and_goes_on_after_a_bad_model() {
    let sandbox = Sandbox::new();
    sandbox.write("tree/a.obj", "v 0 0 0\nf 1 2 3\n");
    sandbox.write("tree/deep/b.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.write("empty/notes.txt", "");
    let outcome = sandbox.run("precompute tree").failed(1, "a.obj, line 2");
    outcome.said("b.obj: 12 triangles, 1 of 1 part built");
    sandbox.ok("precompute tree/deep").said("up to date");
    sandbox.run("precompute empty").failed(1, "holds no models");
}

#[test]
fn after_precompute_a_drawing_of_a_dense_model_adds_only_its_pipelines() {
    let sandbox = Sandbox::new();
    let ring = torus(1.0, 0.03, 4000, 120);
    sandbox.write("ring.ply", write_ply(&ring, Encoding::Binary));
    let stages = |files: &[std::path::PathBuf]| -> BTreeSet<String> {
        let stage = |file: &std::path::PathBuf| file.extension().unwrap().display().to_string();
        files.iter().map(stage).collect()
    };
    sandbox.ok("precompute ring.ply");
    let prepared = entries(&sandbox);
    assert!(stages(&prepared).contains("reduced"));
    sandbox.ok("render ring.ply -o ring.png");
    let mut added = entries(&sandbox);
    added.retain(|file| !prepared.contains(file));
    assert_eq!(stages(&added), ["pipelines".to_owned()].into());
}

#[test]
fn the_cache_is_listed_verified_and_cleaned() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    assert!(sandbox.ok("cache list").stdout.contains("0 files"));
    sandbox.ok("precompute box.obj");
    assert!(
        sandbox
            .ok("cache list")
            .stdout
            .contains("box.obj: 12 triangles")
    );
    sandbox.ok("cache verify");
    fs::write(&entries(&sandbox)[0], "rubbish").unwrap();
    sandbox.run("cache verify").failed(1, "1 damaged file");
    sandbox.ok("cache verify");
    sandbox.ok("cache clean");
    assert!(entries(&sandbox).is_empty());
}

#[test]
fn the_cache_keeps_to_its_limit() {
    let sandbox = Sandbox::new();
    for number in 0..6 {
        let ring = torus(2.0 + f64::from(number), 1.0, 96, 48);
        sandbox.write(&format!("{number}.obj"), write_obj(&ring));
    }
    let run = |limit| {
        Outcome::of(
            sandbox
                .command("precompute .")
                .env("DRYPOINT_CACHE_MB", limit),
        )
    };
    run("2").succeeded();
    let sizes = entries(&sandbox)
        .into_iter()
        .map(|path| path.metadata().unwrap().len());
    assert!((1_000_000..=2_000_000).contains(&sizes.sum::<u64>()));
    sandbox.ok("precompute 5.obj").said("up to date");
    run("lots").failed(1, "DRYPOINT_CACHE_MB");
}

#[test]
fn a_cache_that_cannot_be_written_stops_no_drawing() {
    let sandbox = Sandbox::new();
    let blocked = sandbox
        .write("box.obj", box_obj([0.0; 3], [1.0; 3]))
        .join("cache");
    let run = |line| Outcome::of(sandbox.command(line).env("DRYPOINT_CACHE", &blocked));
    run("render box.obj --style plain -o box.json").succeeded();
    assert!(!sandbox.strokes("box.json").is_empty());
    run("precompute box.obj").failed(1, "cannot write to the cache");
}
