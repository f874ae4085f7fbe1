//! Where the camera stands, judged by what it sees.

use glam::{DVec2, DVec3};

use crate::models::{assembly, ring_obj};
use crate::support::{Sandbox, bounds_of, box_obj};

#[test]
fn fitted_views_are_tight_and_centred() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    sandbox.write(
        "far.obj",
        box_obj([5e6, 0.0, 3e6], [5e6 + 9.0, 1.0, 3e6 + 2.0]),
    );
    for line in [
        "ring.obj",
        "far.obj",
        "far.obj --view iso",
        "far.obj --fov 90",
        "ring.obj --up -x",
    ] {
        sandbox.ok(&format!(
            "render {line} --style plain --flat --size 600x400 -o a.json"
        ));
        let [low, high] = bounds_of(&sandbox.strokes("a.json"));
        let beyond = DVec2::new(600.0, 400.0) - high;
        assert!(low.abs_diff_eq(beyond, 2.0), "{line}: {low} to {high}");
        assert!(
            (low.min_element() - 20.0).abs() < 0.5,
            "{line}: {low} to {high}"
        );
    }
}

#[test]
fn named_views_follow_the_up_axis() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0, 2.0, 3.0]));
    for (options, sight, size) in [
        ("--view front", -DVec3::Z, [1.0, 2.0]),
        ("--view right", -DVec3::X, [3.0, 2.0]),
        ("--view top", -DVec3::Y, [1.0, 3.0]),
        ("--view front --up z", DVec3::Y, [1.0, 3.0]),
        ("--view left --up z", DVec3::X, [2.0, 3.0]),
        ("--view bottom --up z", DVec3::Z, [1.0, 2.0]),
        ("--eye 0.5,9,1.5", -DVec3::Y, [1.0, 3.0]),
    ] {
        let rest = "--style plain --ortho 10 --size 100x100 -o a.json --camera-out camera.json";
        sandbox.ok(&format!("render box.obj {options} {rest}"));
        let [low, high] = bounds_of(&sandbox.strokes("a.json"));
        assert_eq!((high - low) / 10.0, size.into(), "{options}");
        let forward = &sandbox.json("camera.json")["world_to_camera"][2];
        assert_eq!(
            [0, 1, 2].map(|k| forward[k].as_f64().unwrap()),
            sight.to_array(),
            "{options}"
        );
    }
}

#[test]
fn a_turntable_starts_at_the_camera_given_and_a_fitted_one_holds_the_model() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([-4.0, -1.0, -1.0], [4.0, 1.0, 1.0]));
    let plain = "render box.obj --style plain --size 300x300";
    sandbox.ok(&format!(
        "{plain} --eye -9,3,-20 --turntable 4 -o turn{{view}}.json"
    ));
    sandbox.ok(&format!("{plain} --eye -9,3,-20 -o first.json"));
    sandbox.ok(&format!("{plain} --eye -20,3,9 -o second.json"));
    assert_eq!(sandbox.read("turn000.json"), sandbox.read("first.json"));
    assert_eq!(sandbox.read("turn001.json"), sandbox.read("second.json"));

    sandbox.ok(&format!("{plain} --turntable 12 -o fit/{{view}}.json"));
    let names = sandbox.list("fit");
    let strokes: Vec<_> = names
        .iter()
        .flat_map(|name| sandbox.strokes(&format!("fit/{name}")))
        .collect();
    let [low, high] = bounds_of(&strokes);
    assert!(
        (low.min(300.0 - high).min_element() - 15.0).abs() < 0.1,
        "{low} to {high}"
    );
}

#[test]
fn random_views_follow_the_seed_and_their_cameras_read_back() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0, 2.0, 3.0]));
    let plain = "render box.obj --style plain";
    sandbox.ok(&format!(
        "{plain} --random-views 2 --seed 1 -o a{{view}}.json --camera-out c{{view}}.json"
    ));
    sandbox.ok(&format!(
        "{plain} --random-views 3 --seed 1 -o more{{view}}.json"
    ));
    sandbox.ok(&format!(
        "{plain} --random-views 2 --seed 2 -o other{{view}}.json"
    ));
    sandbox.write(
        "both.json",
        [sandbox.read("c000.json"), sandbox.read("c001.json")].concat(),
    );
    sandbox.ok(&format!(
        "{plain} --cameras both.json -o again{{view}}.json"
    ));
    let second = sandbox.read("a001.json");
    assert_eq!(second, sandbox.read("more001.json"));
    assert_eq!(second, sandbox.read("again001.json"));
    assert_ne!(second, sandbox.read("other001.json"));
    assert_ne!(second, sandbox.read("a000.json"));

    sandbox.write("bad.json", "[\n{\"eye\": [1, 2]}]");
    sandbox
        .run(&format!("{plain} --cameras bad.json -o a.svg"))
        .failed(1, "line 2");
}

#[test]
fn a_file_has_its_own_cameras() {
    let sandbox = Sandbox::new();
    sandbox.write("a.glb", assembly(&[("box", [-1.0; 3], [1.0; 3])]));
    sandbox.ok("render a.glb --style plain --camera side --size 400x400 -o a.json");
    let [low, high] = bounds_of(&sandbox.strokes("a.json"));
    assert!((high - low).abs_diff_eq(DVec2::splat(400.0 / 8.0 / 0.25f64.tan()), 0.05));
    sandbox
        .run("render a.glb --camera top -o a.json")
        .failed(1, "there are \"side\"");
}

#[test]
fn an_empty_drawing_says_why() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([-1.0; 3], [1.0; 3]));
    for (options, cause) in [
        ("--eye 0,0,5 --target 0,0,9", "behind the camera"),
        ("--eye 0,0,5 --target 9,0,3", "outside the picture"),
        ("--lines border --plot --scale-bar", "no line of these"),
        ("--view front --ortho 1e9", "a speck"),
        ("--view front --ortho 0.01", "a close-up"),
        (
            "--eye 0,0,0 --target 0,0,1",
            "the eye is in or at the model",
        ),
        ("--lines border", "no line of these families here: border"),
    ] {
        sandbox
            .ok(&format!("render box.obj --style plain {options} -o a.svg"))
            .said(cause);
    }
    assert_eq!(
        sandbox
            .ok("render box.obj --style plain --view front --plot --scale-bar -o a.svg")
            .stderr,
        ""
    );
}

#[test]
fn a_list_of_cameras_may_be_utf_16_but_not_misspelt() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([-1.0; 3], [1.0; 3]));
    let line = "render box.obj --style plain --cameras list.json -o {view}.svg";
    let list = "\u{feff}[{\"name\": \"côté\", \"eye\": [3, 4, 5]}]".encode_utf16();
    sandbox.write("list.json", Vec::from_iter(list.flat_map(u16::to_le_bytes)));
    sandbox.ok(line);
    assert!(sandbox.path("côté.svg").exists());
    sandbox.write("list.json", r#"{"eye": [3, 4, 5], "Target": [1, 0, 0]}"#);
    sandbox.run(line).failed(1, "unknown field `Target`");
}
