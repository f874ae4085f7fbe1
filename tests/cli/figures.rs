//! Annotation, exploded views, and the figure file.

use std::collections::BTreeSet;
use std::fs;

use glam::DVec2;
use serde_json::Value;

use crate::models::assembly;
use crate::running::Running;
use crate::support::{Sandbox, bounds_of};

const MANUAL: &str = r#"model = "kit.glb"
out = "out/{figure}.json"

[defaults]
style = "plain"
page = "a6"
footer = "{page} of {pages}"

[cameras.main]
view = "iso"

[step-defaults]
camera = "main"

[[step]]
add = ["base", "leg*"]

[[step]]
title = "Lid"
add = "lid"
caption = "Press it down."
"#;

fn kit(lid_top: f64) -> Vec<u8> {
    assembly(&[
        ("base", [0.0, -10.0, 0.0], [90.0, 0.0, 60.0]),
        ("leg 1", [0.0, 0.0, 20.0], [10.0, 30.0, 30.0]),
        ("leg 2", [60.0, 0.0, 20.0], [70.0, 30.0, 30.0]),
        ("lid", [0.0, 30.0, 15.0], [70.0, lid_top, 35.0]),
    ])
}

fn desk() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("book/kit.glb", kit(34.0));
    sandbox.write("book/manual.toml", MANUAL);
    sandbox
}

fn texts(drawing: &Value) -> Vec<&str> {
    let labels = drawing["labels"].as_array().unwrap();
    labels
        .iter()
        .map(|label| label["text"].as_str().unwrap())
        .collect()
}

#[test]
fn steps_add_up_under_a_camera_that_stands_still() {
    let sandbox = desk();
    sandbox.ok("build book/manual.toml");
    let [first, second] = [1, 2].map(|step| format!("book/out/step-{step}.json"));
    let of_part = |file: &str, part: &str| {
        let mut strokes = sandbox.strokes(file);
        strokes.retain(|stroke| stroke.part.as_deref() == Some(part));
        strokes
    };
    assert!(of_part(&first, "lid").is_empty() && !of_part(&second, "leg 2").is_empty());
    assert_eq!(
        bounds_of(&of_part(&first, "base"))[1],
        bounds_of(&of_part(&second, "base"))[1]
    );
    assert!(
        sandbox
            .strokes(&second)
            .iter()
            .any(|stroke| stroke.layer == "trails")
    );
    let (first, second) = (
        texts(&sandbox.json(&first)).join("|"),
        texts(&sandbox.json(&second)).join("|"),
    );
    assert_eq!(first, "1|2|Step 1|1 of 2|No.|Part|Qty|1|base|1|2|leg|2");
    assert_eq!(
        second,
        "3|2. Lid|2 of 2|No.|Part|Qty|3|lid|1|Press it down."
    );
    assert!(String::from_utf8_lossy(&sandbox.read("book/manual.pdf")).contains("/Count 2"));
}

#[test]
fn only_what_is_stale_is_drawn_and_the_bytes_never_vary() {
    let sandbox = desk();
    let build = |summary: &str| sandbox.ok("build book/manual.toml").said(summary).stdout;
    build("made 2 figures");
    let pdf = sandbox.read("book/manual.pdf");
    assert_eq!(build("made 0 figures"), "");
    sandbox.write("book/manual.toml", MANUAL.replace("Press", "Push"));
    assert_eq!(build("made 1 figure,").lines().count(), 2);
    sandbox.write(
        "book/manual.toml",
        format!("\u{feff}{}", MANUAL.replace('\n', "\r\n")),
    );
    build("made 1 figure,");
    assert!(sandbox.read("book/manual.pdf") == pdf);
    sandbox.write("book/out/step-1.json", "edited");
    build("made 1 figure,");
    fs::remove_dir_all(sandbox.path("book/.drypoint-build")).unwrap();
    assert_eq!(build("made 2 figures"), "");
    sandbox.write("book/kit.glb", kit(44.0));
    assert!(build("made").contains("step-2.json"));
}

#[test]
fn a_fault_has_its_line_and_a_suggestion_and_nothing_is_written() {
    let sandbox = desk();
    for (right, wrong, message) in [
        (
            "caption =",
            "captoin =",
            r#":21: there is no key "captoin" here; did you mean "caption"?"#,
        ),
        (
            "\"lid\"",
            "\"lidd\"",
            r#":20: no part of book/kit.glb matches "lidd"; did you mean "lid"?"#,
        ),
        (
            "= \"main\"",
            "= \"mian\"",
            r#":13: no camera is called "mian"; did you mean "main"?"#,
        ),
        ("\"a6\"", "\"a6", "manual.toml:6: "),
        ("\"a6\"", "\"b9\"", r#":6: page cannot be "b9""#),
        (
            "title = \"Lid\"",
            "hatch = 9",
            ":19: --hatch would have no effect",
        ),
        (
            "out/{figure}",
            "out/all",
            "out/all.json is written for line 15 too",
        ),
    ] {
        sandbox.write("book/manual.toml", MANUAL.replace(right, wrong));
        sandbox.run("build book/manual.toml").failed(1, message);
    }
    assert_eq!(sandbox.list("book"), ["kit.glb", "manual.toml"]);
}

#[test]
fn watching_follows_the_file_and_the_model() {
    let sandbox = desk();
    let running =
        Running::start(&mut sandbox.command("build book/manual.toml --watch --poll=0.05"));
    running.wait_for("made 2 figures");
    sandbox.write("book/manual.toml", MANUAL.replace("Press", "Push"));
    running.wait_for("made 1 figure,");
    sandbox.write("book/kit.glb", kit(44.0));
    running.wait_for("made 2 figures");
}

#[test]
fn proposed_steps_build_with_like_parts_together() {
    let sandbox = desk();
    let text = sandbox.ok("steps book/kit.glb").stdout;
    let added: Vec<&str> = text
        .lines()
        .filter_map(|line| line.strip_prefix("add = "))
        .collect();
    assert_eq!(
        added.iter().filter(|step| step.contains("leg")).count(),
        1,
        "{text}"
    );
    assert!(
        added[0].contains("base") && added.concat().contains("lid"),
        "{text}"
    );
    sandbox.write("steps.toml", text);
    assert!(!sandbox.ok("build steps.toml").stderr.contains("warning"));
}

#[test]
fn a_leader_lands_on_its_own_part_and_a_hidden_part_is_reported() {
    let sandbox = Sandbox::new();
    let blocks = [
        ("wall", [0.0, 0.0, 0.0], [50.0, 50.0, 5.0]),
        ("knob", [20.0, 20.0, 5.0], [24.0, 24.0, 9.0]),
        ("secret", [20.0, 20.0, -4.0], [25.0, 25.0, 0.0]),
    ];
    sandbox.write("wall.glb", assembly(&blocks));
    let outcome =
        sandbox.ok("render wall.glb --style plain --view front --balloons --caption 螺 -o a.json");
    outcome
        .said("left out balloon 3: the part is out of sight")
        .said("has no '螺'");
    let (leaders, mut knob): (Vec<_>, Vec<_>) = sandbox
        .strokes("a.json")
        .into_iter()
        .partition(|own| own.layer == "callouts");
    knob.retain(|stroke| stroke.part.as_deref() == Some("knob"));
    let [low, high] = bounds_of(&knob);
    let leaders = leaders.iter().filter(|stroke| stroke.points.len() == 2);
    let is_on_knob = |at: DVec2| at.cmpgt(low).all() && at.cmplt(high).all();
    assert_eq!(
        Vec::from_iter(leaders.map(|own| is_on_knob(own.points[0]))),
        [false, true]
    );
}

#[test]
fn every_part_of_the_exploded_sample_can_be_seen() {
    let sandbox = Sandbox::new();
    let line = "render sample:countershaft --style plain --view iso --explode auto --balloons";
    assert_eq!(sandbox.ok(&format!("{line} -o a.json")).stderr, "");
    let parts = sandbox.strokes("a.json").into_iter();
    let parts: BTreeSet<String> = parts.filter_map(|stroke| stroke.part).collect();
    assert_eq!(parts.len(), 37);
}

#[test]
fn a_sheet_gives_each_size_once_and_the_diameters_of_holes() {
    use drypoint_samples::{Encoding, lathe, write_stl};
    let sandbox = Sandbox::new();
    let profile = [
        [6.0, 0.0],
        [20.0, 0.0],
        [20.0, 12.5],
        [6.0, 12.5],
        [6.0, 0.0],
    ];
    sandbox.write(
        "ring.stl",
        write_stl(&lathe(&profile.map(DVec2::from), 48), Encoding::Ascii),
    );
    let sheet = "--view front,top --sheet third-angle --scale 1:1 --title-block Scale={scale}";
    sandbox.ok(&format!(
        "render ring.stl --style plain {sheet} --dimensions --centre-lines --view-labels -o a.json"
    ));
    assert_eq!(
        texts(&sandbox.json("a.json")),
        ["40", "12.5", "FRONT", "40", "TOP", "Ø12", "Scale", "1:1"]
    );
    assert!(
        sandbox
            .strokes("a.json")
            .iter()
            .any(|stroke| stroke.layer == "centre lines")
    );
}

#[test]
fn no_proposed_step_leaves_a_part_in_the_air() {
    let sandbox = Sandbox::new();
    // The posts are the smallest and so come last, but they hold the beam up.
    let blocks = [
        ("base", [0.0, -10.0, 0.0], [200.0, 0.0, 90.0]),
        ("plinth", [0.0, 0.0, 0.0], [120.0, 10.0, 60.0]),
        ("post 1", [0.0, 10.0, 20.0], [10.0, 40.0, 38.0]),
        ("post 2", [60.0, 10.0, 20.0], [70.0, 40.0, 38.0]),
        ("beam", [0.0, 40.0, 15.0], [70.0, 50.0, 35.0]),
    ];
    sandbox.write("a.glb", assembly(&blocks));
    let steps = sandbox.ok("steps a.glb").stdout;
    let titles = Vec::from_iter(steps.lines().filter(|line| line.contains("Fit")));
    assert_eq!(
        titles,
        [
            "title = \"Fit base, plinth\"",
            "title = \"Fit post (2×), beam\""
        ]
    );
}
