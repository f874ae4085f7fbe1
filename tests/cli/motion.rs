//! Animated models, and files that loop.

use std::io::Cursor;

use drypoint_cache::Store;
use drypoint_samples::{Encoding, Skin, sphere, write_ply, write_skinned_glb};
use glam::DAffine3;
use serde_json::{Value, json};

use crate::support::{Sandbox, bounds_of, box_obj};

/// Ten pixels to a unit, with the origin in the middle.
const FIXED: &str = "--style plain --size 200x200 --eye 0,0,9 --target 0,0,0 --ortho 20";

/// A triangle with corners at the origin, at x = 1 and at y = 1, whose node one channel drives.
/// Its morph target moves the second corner 4 along x.
pub fn write_animated(
    sandbox: &Sandbox,
    (path, interpolation): (&str, &str),
    times: &[f32],
    values: &[f32],
) {
    let corners = [0.0, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    let target = [0.0, 0.0, 0.0, 4.0, 0.0, 0.0, 0.0, 0.0, 0.0];
    let lanes = match path {
        "weights" => 1,
        "rotation" => 4,
        _ => 3,
    };
    let (mut bytes, mut accessors) = (Vec::new(), Vec::<Value>::new());
    for (floats, lanes) in [(&corners[..], 3), (&target, 3), (times, 1), (values, lanes)] {
        accessors.push(json!({
            "bufferView": 0, "byteOffset": bytes.len(), "componentType": 5126,
            "count": floats.len() / lanes, "type": (["SCALAR", "VEC2", "VEC3", "VEC4"][lanes - 1]),
        }));
        bytes.extend(floats.iter().flat_map(|float| float.to_le_bytes()));
    }
    let file = json!({
        "asset": {"version": "2.0"},
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "targets": [{"POSITION": 1}]}]}],
        "animations": [{
            "name": "go",
            "channels": [{"sampler": 0, "target": {"node": 0, "path": path}}],
            "samplers": [{"input": 2, "output": 3, "interpolation": interpolation}],
        }],
        "accessors": accessors,
        "bufferViews": [{"buffer": 0, "byteLength": bytes.len()}],
        "buffers": [{"uri": "a.bin", "byteLength": bytes.len()}],
    });
    sandbox.write("a.gltf", file.to_string());
    sandbox.write("a.bin", bytes);
}

pub fn write_slide(sandbox: &Sandbox) {
    write_animated(
        sandbox,
        ("translation", "LINEAR"),
        &[0.0, 2.0],
        &[0.0, 0.0, 0.0, 8.0, 0.0, 0.0],
    );
}

#[test]
fn a_moment_is_posed_by_each_path_and_each_interpolation() {
    let half = 0.5_f32.sqrt();
    let slide = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    let mut eased = [0.0; 18];
    (eased[6], eased[12]) = (2.0, 8.0);
    // How far right the triangle reaches a quarter of the way through.
    let cases: [(_, &[f32], f64); 6] = [
        (("translation", "LINEAR"), &slide, 3.0),
        (("translation", "STEP"), &slide, 1.0),
        (("translation", "CUBICSPLINE"), &eased, 1.0 + 1.25 + 0.5625),
        (("scale", "LINEAR"), &[1.0, 1.0, 1.0, 5.0, 1.0, 1.0], 2.0),
        (
            ("rotation", "LINEAR"),
            &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, -half, -half],
            22.5_f64.to_radians().cos(),
        ),
        (("weights", "LINEAR"), &[0.0, 1.0], 2.0),
    ];
    for (channel, values, right) in cases {
        let sandbox = Sandbox::new();
        write_animated(&sandbox, channel, &[0.0, 2.0], values);
        sandbox.ok(&format!("render a.gltf {FIXED} --time 0.5 -o a.json"));
        let found = (bounds_of(&sandbox.strokes("a.json"))[1].x - 100.0) / 10.0;
        assert!((found - right).abs() < 0.005, "{channel:?}: {found}");
    }
}

#[test]
fn the_camera_holds_still_round_the_whole_clip_and_shards_agree() {
    let sandbox = Sandbox::new();
    write_slide(&sandbox);
    let clips = sandbox.ok("info a.gltf --json").json()["animations"].clone();
    assert_eq!(clips, json!([{"name": "go", "seconds": 2.0}]));
    let line = "render a.gltf --style plain --size 400x200 --view front --fps 2";
    sandbox.ok(&format!("{line} -o all/{{frame}}.json"));
    assert_eq!(
        sandbox.list("all"),
        ["0000.json", "0001.json", "0002.json", "0003.json"]
    );
    let lefts =
        [0, 1, 2, 3].map(|frame| bounds_of(&sandbox.strokes(&format!("all/000{frame}.json")))[0].x);
    // The clip spans 9 units and 380 pixels, and the triangle moves 2 units in a frame.
    for (frame, left) in (0..).zip(lefts) {
        assert!(
            (left - 10.0 - f64::from(frame) * 380.0 * 2.0 / 9.0).abs() < 0.1,
            "{lefts:?}"
        );
    }
    sandbox.ok(&format!("{line} --shard 2/2 -o half/{{frame}}.json"));
    assert_eq!(sandbox.list("half"), ["0002.json", "0003.json"]);
    assert_eq!(
        sandbox.text("half/0003.json"),
        sandbox.text("all/0003.json")
    );
}

#[test]
fn a_clip_or_a_turntable_makes_one_file_that_loops() {
    let sandbox = Sandbox::new();
    write_slide(&sandbox);
    let frames = |name: &str| {
        let reader = png::Decoder::new(Cursor::new(sandbox.read(name)))
            .read_info()
            .unwrap();
        let control = reader.info().animation_control.unwrap();
        (control.num_frames, control.num_plays)
    };
    sandbox.ok(&format!(
        "render a.gltf {FIXED} --fps 5 -o clip.png -o clip.gif"
    ));
    assert_eq!(frames("clip.png"), (10, 0));
    // Each frame's control block: 20 hundredths of a second, and then the paper again.
    let is_frame = |bytes: &&[u8]| bytes[..3] == [0x21, 0xf9, 4] && bytes[4..6] == [20, 0];
    assert_eq!(
        sandbox.read("clip.gif").windows(6).filter(is_frame).count(),
        10
    );
    sandbox.ok(&format!("render a.gltf {FIXED} --turntable 3 -o turn.apng"));
    assert_eq!(frames("turn.apng"), (3, 0));
    sandbox.ok(&format!(
        "render a.gltf {FIXED} --turntable 3 --fps 5 -o {{frame}}.svg"
    ));
    assert!(sandbox.read("0000.svg") != sandbox.read("0002.svg"));
}

#[test]
fn bad_animation_is_refused_with_its_cause_and_the_model_is_still_drawn_at_rest() {
    let slide = [0.0, 0.0, 0.0, 8.0, 0.0, 0.0];
    let late = [&slide[..], &[f32::NAN; 3]].concat();
    let cases: [(&[f32], &[f32], _); 5] = [
        (&[2.0, 0.0], &slide, "out of order"),
        (&[0.0, f32::NAN], &slide, "time is not a finite number"),
        (&[0.0, 2.0], &[f32::NAN; 6], "value is not a finite number"),
        (&[0.0, 2.0], &slide[..3], "fewer values than keys"),
        // A fault counts wherever in the clip it is.
        (&[0.0, 2.0, 4.0], &late, "value is not a finite number"),
    ];
    for (times, values, cause) in cases {
        let sandbox = Sandbox::new();
        write_animated(&sandbox, ("translation", "LINEAR"), times, values);
        sandbox
            .run(&format!("render a.gltf {FIXED} --time 1 -o a.svg"))
            .failed(1, cause);
        sandbox.ok(&format!("render a.gltf {FIXED} -o a.svg"));
    }
    let sandbox = Sandbox::new();
    write_slide(&sandbox);
    for (words, status, cause) in [
        ("a.gltf --animation run -o a.svg", 1, "there are"),
        ("sample:bracket --fps 5 -o a.gif", 1, "no animation"),
        ("a.gltf --fps 5 -o a.svg", 2, "put {frame} in the name"),
        ("a.gltf -o {frame}.svg", 2, "needs --fps"),
        ("a.gltf --fps 5 --shard 1/2 -o a.gif", 2, "loops"),
    ] {
        sandbox
            .run(&format!("render {words} --style plain"))
            .failed(status, cause);
    }
}

#[test]
fn a_joint_out_of_range_is_refused() {
    let (sandbox, ball) = (Sandbox::new(), sphere(1.0, 1));
    let skin = Skin {
        pulls: vec![[(0, 0.5), (7, 0.5), (0, 0.0), (0, 0.0)]; ball.positions.len()],
        joints: vec![DAffine3::IDENTITY],
        clip: "go",
        keys: vec![(0.0, vec![DAffine3::IDENTITY])],
    };
    sandbox.write("a.glb", write_skinned_glb(&ball, &skin));
    sandbox
        .run(&format!("render a.glb {FIXED} --time 0 -o a.svg"))
        .failed(1, "joint 7");
}

#[test]
fn numbered_files_are_the_frames_of_one_animation() {
    let sandbox = Sandbox::new();
    for (number, right) in [(10, 1.0), (20, 2.0), (40, 4.0)] {
        let name = format!("sim/box_{number:04}.obj");
        sandbox.write(&name, box_obj([0.0; 3], [right, 1.0, 1.0]));
    }
    let line = format!("render sim/box_####.obj {FIXED} --fps 10 -o out/{{model}}-{{frame}}.json");
    sandbox.run(&line).failed(1, "box_0030.obj is missing");

    // A frame may have other faces.
    sandbox.write("sim/box_0030.obj", "v 0 0 0\nv 3 0 0\nv 0 1 0\nf 1 2 3\n");
    sandbox.ok(&line);
    assert_eq!(sandbox.list("out").len(), 4);
    let right = |name: &str| (bounds_of(&sandbox.strokes(name))[1].x - 100.0) / 10.0;
    for frame in 0..4 {
        assert_eq!(
            right(&format!("out/box-000{frame}.json")),
            f64::from(frame + 1)
        );
    }
    sandbox.ok(&format!(
        "render sim/box_%04d.obj {FIXED} --time 0.125 -o a.json"
    ));
    assert_eq!(right("a.json"), 4.0);
    let clips = sandbox.ok("info sim/box_#.obj --json").json()["animations"].clone();
    assert_eq!(clips, json!([{"name": "sequence", "seconds": 4.0 / 24.0}]));

    sandbox.write("sim/box_0020.obj", "v 0 0 0\nf 1 2 3\n");
    sandbox.run(&line).failed(1, "box_0020.obj, line 2");
    sandbox
        .run("info sim/ball_##.ply")
        .failed(1, "none with a number");
    // A file that has such a name is just a file.
    sandbox.write(
        "sim/ball_##.ply",
        write_ply(&sphere(1.0, 1), Encoding::Binary),
    );
    sandbox.ok("info sim/ball_##.ply");
}

#[test]
fn more_frames_add_nothing_to_the_cache_and_a_frame_is_its_moment() {
    let sandbox = Sandbox::new();
    let line = "render sample:caterpillar --size 480x300 --eye 95,-95,60 --target 36,0,12";
    let entries = || {
        Store::new(sandbox.cache(), u64::MAX)
            .entries()
            .unwrap()
            .len()
    };
    sandbox.ok(&format!("{line} --fps 2 -o few/{{frame}}.json"));
    let before = entries();
    sandbox.ok(&format!("{line} --fps 4 -o more/{{frame}}.json"));
    assert_eq!(entries(), before);
    assert_eq!(
        sandbox.text("few/0001.json"),
        sandbox.text("more/0002.json")
    );
    assert_ne!(sandbox.text("few/0001.json"), sandbox.text("few/0002.json"));
}
