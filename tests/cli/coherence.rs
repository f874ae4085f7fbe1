//! Strokes that hold still from frame to frame, and styles that boil on purpose.

use std::collections::HashMap;

use drypoint_import::RawMesh;
use drypoint_samples::{Skin, sphere, write_skinned_glb};
use glam::{DAffine3, DQuat, DVec2, DVec3};
use serde_json::{Value, json};

use crate::support::Sandbox;

/// Ten pixels to a unit of the model, with the origin in the middle.
const FIXED: &str = "--size 1920x1080 --eye 0,0,90 --target 0,0,0 --ortho 108";

fn strokes_of(sandbox: &Sandbox, name: &str) -> Vec<Value> {
    serde_json::from_value(sandbox.json(name)["strokes"].take()).unwrap()
}

fn points(stroke: &Value) -> Vec<DVec2> {
    let points: Vec<[f64; 2]> = serde_json::from_value(stroke["points"].clone()).unwrap();
    points.into_iter().map(DVec2::from).collect()
}

/// Cameras a tenth of a degree apart, round the snail.
fn write_slow_turn(sandbox: &Sandbox, count: u32) {
    let target = DVec3::new(0.0, 0.0, 28.0);
    let camera = |step: u32| {
        let turn = DQuat::from_rotation_z((0.1 * f64::from(step)).to_radians());
        let eye = target + turn * DVec3::new(70.0, -170.0, 60.0);
        json!({"name": step.to_string(), "eye": eye.to_array(), "target": target.to_array(), "up": [0, 0, 1]})
    };
    sandbox.write(
        "turn.json",
        Value::from_iter((0..count).map(camera)).to_string(),
    );
}

/// Writes `a.glb`, in which one joint carries all of `mesh` from rest to `end` in a second.
fn write_carried(sandbox: &Sandbox, mesh: &RawMesh, end: DAffine3) {
    let skin = Skin {
        pulls: vec![[(0, 1.0), (0, 0.0), (0, 0.0), (0, 0.0)]; mesh.positions.len()],
        joints: vec![DAffine3::IDENTITY],
        clip: "carry",
        keys: vec![(0.0, vec![DAffine3::IDENTITY]), (1.0, vec![end])],
    };
    sandbox.write("a.glb", write_skinned_glb(mesh, &skin));
}

#[test]
fn little_ink_jumps_in_a_slow_turn() {
    let sandbox = Sandbox::new();
    write_slow_turn(&sandbox, 4);
    for style in ["ink", "brush", "pencil", "stitch", "hatching"] {
        // Ink is found by its darkness, so the thread is dark and the cloth is white.
        let colours = match style {
            "stitch" => "--background white --set thread=black --set cord=black",
            _ => "",
        };
        sandbox.ok(&format!(
            "render sample:snail --cameras turn.json --style {style} {colours} -o {{view}}.png"
        ));
        let pictures = [0, 1, 2, 3].map(|view| sandbox.picture(&format!("{view}.png")));
        for [a, b] in pictures.array_windows() {
            let jumped = a.mismatch(b, 1);
            assert!(
                a.ink().len() > 10_000 && jumped < 0.006,
                "{style}: {jumped}"
            );
        }
    }
}

#[test]
fn strokes_keep_their_ids_in_a_turn_and_on_a_mesh_that_bends() {
    let sandbox = Sandbox::new();
    write_slow_turn(&sandbox, 2);
    for style in ["plain", "ink", "brush", "stitch"] {
        sandbox.ok(&format!(
            "render sample:snail --cameras turn.json --style {style} -o turn-{{view}}.json"
        ));
        for (frame, time) in [0.9, 0.901].into_iter().enumerate() {
            sandbox.ok(&format!(
                "render sample:caterpillar --eye 95,-95,60 --target 36,0,12 --style {style} \
                --time {time} -o bend-{frame}.json"
            ));
        }
        for motion in ["turn", "bend"] {
            let [before, after] = [0, 1].map(|frame| {
                let strokes = strokes_of(&sandbox, &format!("{motion}-{frame}.json"));
                let entries = strokes
                    .iter()
                    .map(|own| (own["id"].as_u64().unwrap(), points(own)));
                let by_id: HashMap<_, _> = entries.collect();
                assert_eq!(by_id.len(), strokes.len(), "ids are unique");
                by_id
            });
            let is_followed = |(id, own): &(&u64, &Vec<DVec2>)| {
                let mut later = after.get(id).into_iter().flatten();
                later.any(|&point| own.iter().any(|own| own.distance(point) < 4.0))
            };
            let followed = before.iter().filter(is_followed).count();
            assert!(
                before.len() > 10 && followed * 10 > before.len() * 7,
                "{style}, {motion}: {followed} of {}",
                before.len()
            );
        }
    }
}

#[test]
fn strokes_keep_their_ends_and_their_direction_on_a_mesh_that_is_carried_along() {
    let sandbox = Sandbox::new();
    let mut mesh = sphere(30.0, 6);
    for at in &mut mesh.positions {
        *at *= 1.0 + 0.04 * (0.55 * at.x + 0.011 * at.y * at.z).sin() * (0.4 * at.y).cos();
    }
    write_carried(&sandbox, &mesh, DAffine3::from_translation(DVec3::X));
    for style in ["ink", "plain --lines contour,ridge,valley", "brush"] {
        // The camera follows, so nothing should change.
        let [before, after] = [0.3, 0.7].map(|x| {
            sandbox.ok(&format!(
                "render a.glb --eye {x},0,90 --target {x},0,0 --ortho 80 --style {style} --time {x} -o a.json"
            ));
            let ends = |own: Vec<DVec2>| [own[0], own[own.len() - 1]];
            Vec::from_iter(strokes_of(&sandbox, "a.json").iter().map(points).map(ends))
        });
        let stays = |[a, b]: &&[DVec2; 2]| {
            after
                .iter()
                .any(|[c, d]| a.distance(*c) + b.distance(*d) < 1.5)
        };
        let stayed = before.iter().filter(stays).count();
        assert!(
            before.len() > 10 && stayed * 10 >= before.len() * 9,
            "{style}: {stayed} of {}",
            before.len()
        );
    }
}

#[test]
fn strokes_run_the_same_way_from_every_side() {
    let sandbox = Sandbox::new();
    // The same wire, written from either end.
    for ends in ["1 2", "2 1"] {
        sandbox.write("wire.obj", format!("v -20 3 0\nv 20 3 0\nl {ends}\n"));
        for style in ["ink", "plain", "brush"] {
            for side in [90.0, -90.0] {
                sandbox.ok(&format!(
                    "render wire.obj --eye 0,0,{side} --target 0,0,0 --up 0,1,0 --style {style} -o a.json"
                ));
                let own = points(&strokes_of(&sandbox, "a.json")[0]);
                assert!(
                    (own[own.len() - 1].x - own[0].x) * side > 0.0,
                    "{ends}, {style}, {side}"
                );
            }
        }
    }
}

#[test]
fn stitches_stay_when_an_end_moves_or_the_stroke_turns_round() {
    let sandbox = Sandbox::new();
    sandbox.write("wire.obj", "v -50 3 0\nv 50 3 0\nl 1 2\n");
    let middles = |shader: &str| {
        let style = format!("layer('a'):chain():shade({shader}, stitches(12, 8)):draw()");
        sandbox.write("a.luau", style);
        sandbox.ok(&format!("render wire.obj {FIXED} --style a.luau -o a.json"));
        let middle = |own: Vec<DVec2>| own[0].midpoint(own[own.len() - 1]).x;
        let strokes = strokes_of(&sandbox, "a.json");
        let mut middles: Vec<f64> = strokes.iter().map(points).map(middle).collect();
        middles.retain(|x| (x - 960.0).abs() < 250.0);
        middles.sort_by(f64::total_cmp);
        middles
    };
    let whole = middles("trim(0)");
    assert!((21..=29).contains(&whole.len()), "{whole:?}");
    for shader in ["trim(9, 0)", "trim(0, 31)", "reverse()"] {
        let changed = middles(shader);
        let stays = |x: &&f64| changed.iter().any(|other| (other - *x).abs() < 1.5);
        assert!(
            whole.iter().filter(stays).count() + 2 >= whole.len(),
            "{shader}: {changed:?}"
        );
    }
}

#[test]
fn noise_moves_with_the_surface() {
    let (sandbox, ball) = (Sandbox::new(), sphere(20.0, 4));
    write_carried(&sandbox, &ball, DAffine3::from_translation(30.0 * DVec3::X));
    sandbox.write(
        "a.luau",
        "layer('a'):chain():shade(thickness(its.noise(60):to(1, 9))):draw()",
    );
    let widest = |time: f64| {
        sandbox.ok(&format!(
            "render a.glb {FIXED} --style a.luau --time {time} -o a.json"
        ));
        let stroke = strokes_of(&sandbox, "a.json").remove(0);
        let widths: Vec<f64> = serde_json::from_value(stroke["widths"].clone()).unwrap();
        let points = points(&stroke).into_iter().zip(widths);
        points.max_by(|a, b| a.1.total_cmp(&b.1)).unwrap().0
    };
    assert!((widest(1.0) - widest(0.0)).distance(300.0 * DVec2::X) < 4.0);
}

#[test]
fn a_style_boils_on_twos_and_cycles() {
    let sandbox = Sandbox::new();
    sandbox.write("wire.obj", "v -50 3 0\nv 50 3 0\nl 1 2\n");
    let cameras = (0..8).map(|name| json!({"name": name.to_string(), "eye": [0, 0, 200]}));
    sandbox.write("still.json", Value::from_iter(cameras).to_string());
    let firsts = |boil: &str| {
        sandbox.write(
            "a.luau",
            format!("{boil} layer('a'):chain():shade(wobble(5)):draw()"),
        );
        sandbox.ok("render wire.obj --cameras still.json --style a.luau -o {view}.json");
        let frames = Vec::from_iter((0..8).map(|view| sandbox.text(&format!("{view}.json"))));
        Vec::from_iter(
            frames
                .iter()
                .flat_map(|own| frames.iter().position(|first| first == own)),
        )
    };
    assert_eq!(firsts(""), [0; 8]);
    assert_eq!(firsts("boil()"), [0, 0, 2, 2, 4, 4, 6, 6]);
    assert_eq!(firsts("boil(3, 2)"), [0, 0, 0, 3, 3, 3, 0, 0]);
}

#[test]
fn hatching_and_stipple_move_with_a_deformed_surface() {
    let (sandbox, ball) = (Sandbox::new(), sphere(20.0, 4));
    write_carried(&sandbox, &ball, DAffine3::from_rotation_z(0.5));
    for marks in ["hatch", "stipple"] {
        sandbox.write(
            "a.luau",
            format!("layer('a'):{marks}({{ spacing = 16, tone = 1 }}):draw()"),
        );
        let [before, after] = [0, 1].map(|time| {
            sandbox.ok(&format!(
                "render a.glb {FIXED} --style a.luau --time {time} -o a.json"
            ));
            Vec::from_iter(strokes_of(&sandbox, "a.json").iter().map(points))
        });
        let (middle, back) = (DVec2::new(960.0, 540.0), DVec2::from_angle(0.5));
        let was_inked = |point: &&DVec2| {
            let point = middle + back.rotate(**point - middle);
            let is_near = |[a, b]: &[DVec2; 2]| {
                let share = (point - *a).dot(*b - *a) / a.distance_squared(*b).max(1e-9);
                a.lerp(*b, share.clamp(0.0, 1.0)).distance(point) < 1.0
            };
            before.iter().any(|own| own.array_windows().any(is_near))
        };
        let (all, kept) = (
            after.concat().len(),
            after.iter().flatten().filter(was_inked).count(),
        );
        assert!(all > 100 && kept * 10 > all * 8, "{marks}: {kept} of {all}");
    }
}
