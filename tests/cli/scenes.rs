//! Scenes as people build them: trees of parts, glass, cameras' planes and sizes, and vast grounds.

use drypoint_samples::{Encoding, displace, merge, sphere, write_obj, write_stl};
use glam::{DVec2, DVec3};

use crate::support::{Sandbox, Stroke, bounds_of, box_obj, ink_length};

/// At ten pixels to the unit.
const FRONT: &str = "--eye 0,0,20 --target 0,0,0 --up y --ortho 20 --size 200x200";

fn drawn(sandbox: &Sandbox, words: &str) -> Vec<Stroke> {
    sandbox.ok(&format!("render {words} -o a.json"));
    sandbox.strokes("a.json")
}

#[track_caller]
fn assert_length(sandbox: &Sandbox, words: &str, expected: f64) {
    let length = ink_length(&drawn(sandbox, &format!("{words} {FRONT}")));
    assert!(
        (length - expected).abs() < 0.01 * expected,
        "{words}: {length}"
    );
}

fn square(x: f64, y: f64, side: f64, z: f64) -> String {
    box_obj([x, y, z], [x + side, y + side, z + 1.0])
}

#[test]
fn parents_take_their_children_and_paths_pick_one_part() {
    let sandbox = Sandbox::new();
    let wheel = |name, y| {
        format!(
            "o {name}\ng rim\n{}g nut\n{}",
            square(-8.0, y, 4.0, 0.0),
            square(0.0, y, 1.0, 0.0)
        )
    };
    let two_bodies = square(4.0, 0.0, 2.0, 0.0) + &square(4.0, 4.0, 3.0, 0.0);
    sandbox.write(
        "a.obj",
        wheel("left", -6.0) + &wheel("right", 2.0) + "o bolts\n" + &two_bodies,
    );
    for (options, length) in [
        ("", 600.0),
        ("--hide left", 400.0),
        ("--hide nut", 520.0),
        ("--only right/nut", 40.0),
        ("--only bolts/*2", 120.0),
    ] {
        assert_length(&sandbox, &format!("a.obj --style plain {options}"), length);
    }
    let listed = sandbox.ok("info a.obj").stdout;
    assert!(
        listed.contains("left (2 parts, 24 faces)\n             rim (12 faces)"),
        "{listed}"
    );
    assert_eq!(
        sandbox.ok("info a.obj --json").json()["tree"][5]["path"],
        "/right/nut"
    );
}

#[test]
fn a_surface_in_two_groups_has_two_tints_and_no_line_between_them() {
    let sandbox = Sandbox::new();
    let corners = "v -4 0 0\nv 0 0 0\nv 4 0 0\nv -4 4 0\nv 0 4 0\nv 4 4 0\n";
    sandbox.write(
        "a.obj",
        format!("{corners}g west\nf 1 2 5 4\ng east\nf 2 3 6 5\n"),
    );
    assert_length(&sandbox, "a.obj --style plain --fill=part -o a.png", 240.0);
    let picture = sandbox.picture("a.png");
    assert_ne!(picture.at(80, 80), picture.at(120, 80));
    assert_length(&sandbox, "a.obj --style plain --hide east", 160.0);
}

#[test]
fn glass_hides_nothing_unless_it_is_made_opaque() {
    let sandbox = Sandbox::new();
    sandbox.write(
        "a.mtl",
        "newmtl glass\nKd 0.5 0.7 1\nd 0.2\nnewmtl red\nKd 1 0 0\n",
    );
    let (pane, block) = (square(-4.0, -4.0, 8.0, 3.0), square(-2.0, -2.0, 4.0, 0.0));
    sandbox.write(
        "a.obj",
        format!("mtllib a.mtl\nusemtl glass\n{pane}usemtl red\n{block}"),
    );
    for style in ["ink", "plain"] {
        assert_length(&sandbox, &format!("a.obj --style {style} --opaque"), 320.0);
        assert_length(
            &sandbox,
            &format!("a.obj --style {style} --fill -o a.png"),
            480.0,
        );
        assert_eq!(sandbox.picture("a.png").at(100, 100), [255, 0, 0, 255]);
    }
}

#[test]
fn nothing_outside_the_near_and_far_planes_is_drawn_or_hides() {
    let sandbox = Sandbox::new();
    let boxes = [
        square(-4.0, -4.0, 8.0, 9.0),
        square(-2.0, -2.0, 4.0, 0.0),
        square(-6.0, -6.0, 12.0, -9.0),
    ];
    sandbox.write("a.obj", boxes.concat());
    for style in ["ink", "plain"] {
        assert_length(&sandbox, &format!("a.obj --style {style} --clip 15"), 640.0);
        assert_length(
            &sandbox,
            &format!("a.obj --style {style} --clip 15,25 --fill -o a.png --camera-out c.json"),
            160.0,
        );
    }
    assert_eq!(sandbox.picture("a.png").at(50, 50), [255; 4]);
    assert_eq!(
        ink_length(&drawn(&sandbox, "a.obj --style plain --cameras c.json")).round(),
        160.0
    );
}

#[test]
fn a_recorded_camera_draws_the_same_picture_at_its_own_size() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", square(0.0, 0.0, 1.0, 0.0));
    for (name, size) in [("wide", "300x100"), ("tall", "900x1400")] {
        sandbox.ok(&format!(
            "render a.obj --style plain --size {size} -o {name}.svg --camera-out {name}.json"
        ));
    }
    let named = |name: &str| {
        sandbox
            .text(&format!("{name}.json"))
            .replace("\"view\"", &format!("{name:?}"))
    };
    sandbox.write("both.json", named("wide") + &named("tall"));
    sandbox.ok("render a.obj --style plain --cameras both.json -o again/{view}.svg");
    for name in ["wide.svg", "tall.svg"] {
        assert_eq!(sandbox.text(&format!("again/{name}")), sandbox.text(name));
    }
    sandbox.ok("render a.obj --style plain --cameras wide.json --size 50x60 -o a.png");
    assert_eq!(sandbox.picture("a.png").height, 60);
}

#[test]
fn every_section_is_cut() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", square(-4.0, -4.0, 8.0, 0.0));
    let strokes = drawn(
        &sandbox,
        &format!("a.obj --style plain {FRONT} --section +x --section +y=75%"),
    );
    assert_eq!(
        bounds_of(&strokes),
        [DVec2::new(60.0, 80.0), DVec2::new(100.0, 140.0)]
    );
}

#[test]
fn a_page_with_no_margin_is_the_size_of_the_drawing_and_its_scale_is_told() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", square(0.0, 0.0, 30.0, 0.0));
    let words = "a.obj --style plain --view front --scale 1:1 --margin 0 --pen 0.1mm";
    let [low, high] = bounds_of(&drawn(&sandbox, words)).map(|corner| corner * 0.2);
    let page = sandbox.json("a.json")["page_mm"][0].as_f64().unwrap();
    assert!(
        low.x >= 0.0 && high.x <= page && page < 30.25,
        "{low} {high} {page}"
    );
    let told =
        sandbox.ok("render a.obj --style plain --view front --scale auto --page a4 -o a.svg");
    assert_eq!(told.stdout, "a.svg: scale 5:1\n");
}

#[test]
fn a_vast_ground_changes_no_line_of_what_stands_on_it() {
    let sandbox = Sandbox::new();
    let grooves = |p: DVec3| 0.06 * (5.0 * p.y + (3.0 * p.x).sin()).sin();
    let ball = displace(&sphere(1.0, 5), grooves);
    let ground = drypoint_samples::grid(DVec2::splat(1e5), 1, |_| -2.0);
    sandbox.write("alone.obj", write_obj(&ball));
    sandbox.write("ground.obj", write_obj(&merge(&[ball, ground])));
    for lens in ["--fov 30", "--ortho 3"] {
        let view = format!("--eye 1,-2,5 --target 0,0,0 --size 500x500 {lens}");
        let [alone, grounded] = ["alone", "ground"]
            .map(|name| ink_length(&drawn(&sandbox, &format!("{name}.obj {view}"))));
        assert!(
            (grounded / alone - 1.0).abs() < 0.02,
            "{lens}: {alone} and {grounded}"
        );
    }
}

#[test]
fn outputs_that_would_meet_are_refused_with_the_way_out() {
    let sandbox = Sandbox::new();
    for name in ["a/part.stl", "b/part.stl"] {
        sandbox.write(name, write_stl(&sphere(1.0, 0), Encoding::Binary));
    }
    sandbox
        .run("render a b -o {model}.{ext}.svg")
        .failed(2, "one name in different folders");
    #[cfg(unix)]
    {
        std::os::unix::fs::symlink("first.svg", sandbox.path("second.svg")).unwrap();
        sandbox
            .run("render a --style plain -o first.svg -o second.svg")
            .failed(2, "symbolic link");
        sandbox.ok("render a --style plain -o second.svg");
        assert!(sandbox.path("second.svg").is_symlink() && sandbox.path("first.svg").is_file());
    }
}
