//! Choosing, marking, cutting and filling the parts of an assembly.

use glam::DVec2;

use crate::models::{assembly, ring_obj};
use crate::support::{Outcome, Sandbox, Stroke, bounds_of, ink_length};

/// From the front, at ten pixels to the unit: a wall of 8 by 8 that hides a pin of 2 by 2, and a
/// lid of 8 by 2 that sits flush on the wall.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let model = assembly(&[
        ("Wall", [-4.0, -4.0, 0.0], [4.0, 4.0, 1.0]),
        ("pin <1>", [-1.0, -1.0, -5.0], [1.0, 1.0, -2.0]),
        ("lid", [-4.0, 4.0, 0.0], [4.0, 6.0, 1.0]),
    ]);
    sandbox.write("a.glb", model);
    sandbox
}

const FRONT: &str =
    "render a.glb --style plain --view front --target 0,0,0 --ortho 20 --size 200x200";

fn drawn(sandbox: &Sandbox, options: &str) -> Vec<Stroke> {
    sandbox.ok(&format!("{FRONT} {options} -o a.json"));
    sandbox.strokes("a.json")
}

#[test]
fn parts_are_chosen_by_name_or_pattern() {
    let sandbox = sandbox();
    for (options, length) in [
        ("", 440.0),
        ("--only pin*", 80.0),
        ("--hide wall", 280.0),
        ("--only wall,l?d --hide lid", 320.0),
        ("--no-seams", 360.0),
    ] {
        assert_eq!(
            ink_length(&drawn(&sandbox, options)).round(),
            length,
            "{options}"
        );
    }
    sandbox
        .run(&format!("{FRONT} --hide wal -o a.svg"))
        .failed(1, "there are \"Wall\"");
    sandbox
        .run(&format!("{FRONT} --hide * -o a.svg"))
        .failed(1, "leave no part");
}

#[test]
fn a_ghost_hides_nothing_and_a_highlight_stands_out() {
    let sandbox = sandbox();
    let strokes = drawn(
        &sandbox,
        "--ghost * --highlight pin* --accent #00f -o a.png",
    );
    let (ghosts, solids): (Vec<_>, Vec<_>) = strokes.iter().partition(|s| s.layer == "ghost");
    assert_eq!(ink_length(ghosts).round(), 440.0);
    assert!(
        solids
            .iter()
            .all(|stroke| stroke.part.as_deref() == Some("pin <1>"))
    );
    assert_eq!(ink_length(solids).round(), 80.0);
    let [red, _, blue, _] = sandbox.picture("a.png").at(100, 100);
    assert!(red < 220 && blue == 255);
}

#[test]
fn a_highlight_takes_its_own_share_of_an_outline_round_several_parts() {
    let sandbox = sandbox();
    let outline = "layer('a'):select(is.outline):chain(by.outline):draw()";
    sandbox.write("outline.luau", outline);
    let front = FRONT.replace("plain", "outline.luau");
    sandbox.ok(&format!("{front} --highlight lid -o a.json"));
    let strokes = sandbox.strokes("a.json");
    let lengths = ["lid", "Wall"].map(|name| {
        let own = strokes
            .iter()
            .filter(|own| own.part.as_deref() == Some(name));
        ink_length(own).round()
    });
    assert_eq!(lengths, [120.0, 240.0]);
}

#[test]
fn exploding_parts_them() {
    let strokes = drawn(&sandbox(), "--explode 0.5 --explode-along y");
    let [low, high] = bounds_of(&strokes);
    assert_eq!(
        (high - low, ink_length(&strokes).round()),
        (DVec2::new(80.0, 125.0), 520.0)
    );
}

#[test]
fn what_a_section_cuts_away_hides_nothing_and_the_cut_is_hatched() {
    let sandbox = sandbox();
    let (hatch, outline): (Vec<_>, Vec<_>) = drawn(&sandbox, "--section z=-3 --hatch 40")
        .into_iter()
        .partition(|s| s.kind == "hatch");
    assert_eq!(ink_length(&outline).round(), 80.0);
    assert_eq!(bounds_of(&hatch), bounds_of(&outline));
    let spacing = 10.0 * 12f64.sqrt() / 40.0;
    assert!((ink_length(&hatch) * spacing / 400.0 - 1.0).abs() < 0.02);

    // Cut from the far side, the wall stays, and hides the cut.
    assert_eq!(
        ink_length(&drawn(&sandbox, "--section -z=-3")).round(),
        440.0
    );
    sandbox
        .run(&format!("{FRONT} --section z=7 -o a.svg"))
        .failed(1, "lies from -5 to 1");
}

fn ring_areas(region: &serde_json::Value) -> Vec<f64> {
    let rings: Vec<Vec<[f64; 2]>> = serde_json::from_value(region["rings"].clone()).unwrap();
    let area = |ring: &Vec<[f64; 2]>| {
        let sides = ring.iter().zip(ring.iter().cycle().skip(1));
        sides
            .map(|(a, b)| a[0] * b[1] - a[1] * b[0])
            .sum::<f64>()
            .abs()
            / 2.0
    };
    rings.iter().map(area).collect()
}

#[test]
fn a_fill_keeps_its_holes() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    sandbox.ok(
        "render ring.obj --style plain --view front --ortho 300 --size 300x300 --fill -o a.json",
    );
    let areas = ring_areas(&sandbox.json("a.json")["regions"][0]);
    let radii: Vec<f64> = areas
        .iter()
        .map(|area| (area / std::f64::consts::PI).sqrt().round())
        .collect();
    assert_eq!(radii, [140.0, 60.0]);
}

#[test]
fn fills_are_closed_regions_of_what_is_seen() {
    let sandbox = sandbox();
    drawn(&sandbox, "--fill -o a.svg");
    let drawing = sandbox.json("a.json");
    let area = |region: &serde_json::Value| {
        assert_eq!(region["color"], "#ff0000");
        (ring_areas(region)[0] / 100.0).round()
    };
    let areas: Vec<f64> = drawing["regions"]
        .as_array()
        .unwrap()
        .iter()
        .map(area)
        .collect();
    assert_eq!(areas, [64.0, 16.0]);
    assert!(
        sandbox
            .text("a.svg")
            .contains(r##"label="fill" fill="#ff0000""##)
    );
}

#[test]
fn depth_normals_and_ids_lie_under_the_lines() {
    let sandbox = sandbox();
    for options in [
        "--size 300x200 --eye 20,15,-30",
        "--view 150:20 --page 60x40mm --margin 3mm --dpi 200",
    ] {
        let images = "--depth d.npy --normals n.npy --ids i.npy --camera-out c.json";
        sandbox.ok(&format!(
            "render a.glb --style plain {options} -o a.png {images}"
        ));
        let words = |name: &str| sandbox.read(name)[128..].as_chunks::<4>().0.to_vec();
        let (picture, camera) = (sandbox.picture("a.png"), sandbox.json("c.json"));
        let (depths, normals, ids) = (words("d.npy"), words("n.npy"), words("i.npy"));
        assert_eq!(ids.len(), picture.pixels.len());
        let rows: [[f64; 4]; 4] =
            serde_json::from_value(camera["world_to_camera"].clone()).unwrap();
        let to_world = glam::DMat4::from_cols_array_2d(&rows).transpose().inverse();
        let lens: [[f64; 3]; 3] = serde_json::from_value(camera["intrinsics"].clone()).unwrap();

        let mut on_pin = 0;
        for index in 1..ids.len() {
            let (x, y) = (index % picture.width, index / picture.width);
            if ids[index] != ids[index - 1] {
                assert!(
                    picture.at(x, y)[0].min(picture.at(x - 1, y)[0]) < 200,
                    "no line at {x}, {y}"
                );
            }
            let part = u32::from_le_bytes(ids[index]).checked_sub(1);
            if part.is_some_and(|part| camera["parts"][part as usize] == "pin <1>") {
                // A step in from the surface along its normal is inside the pin, and one out is not.
                let depth = f64::from(f32::from_le_bytes(depths[index]));
                let reach = if camera["fov"].is_null() { 1.0 } else { depth } / lens[0][0];
                let across = DVec2::new(x as f64 - lens[0][2], y as f64 - lens[1][2]) + 0.5;
                let normal =
                    [0, 1, 2].map(|k| f64::from(f32::from_le_bytes(normals[3 * index + k])));
                let step = glam::DVec3::from(normal) * glam::DVec3::new(1e-3, -1e-3, -1e-3);
                let is_inside = |at: glam::DVec3| {
                    let at = to_world.transform_point3(at);
                    at.x.abs().max(at.y.abs()) < 1.0001 && (at.z + 3.5).abs() < 1.5001
                };
                let surface = (across * reach).extend(depth);
                assert!(
                    is_inside(surface - step) && !is_inside(surface + step),
                    "at {x}, {y}"
                );
                on_pin += 1;
            }
        }
        assert!(on_pin > 100);
    }
}

#[test]
fn names_stay_text_in_every_file() {
    let sandbox = Sandbox::new();
    let names = [
        "</g><script>alert(1)</script>",
        "]]>&amp;\"'--><!--",
        ") Tj EMC >> endobj (\\",
        "a\n0\nEOF\r\n",
        "../../up\u{1b}[2J\0\u{ffff}",
        "歯車 ⚙ 🛠",
        &"長".repeat(80),
    ];
    let block = |(row, name): (u8, _)| {
        (
            name,
            [2.0 * f64::from(row), 0.0, 0.0],
            [2.0 * f64::from(row) + 1.0, 1.0, 1.0],
        )
    };
    sandbox.write(
        "odd.glb",
        assembly(&Vec::from_iter((0..).zip(names).map(block))),
    );
    let outputs = "-o a.svg -o a.pdf -o a.dxf -o a.json --camera-out camera.json";
    sandbox.ok(&format!(
        "render odd.glb --style plain --fill --size 400x100 {outputs}"
    ));

    assert_eq!(
        sandbox.json("camera.json")["parts"],
        serde_json::json!(names)
    );
    let strokes = sandbox.strokes("a.json");
    assert!(
        names
            .iter()
            .all(|name| strokes.iter().any(|s| s.part.as_deref() == Some(name)))
    );
    assert!(!sandbox.text("a.svg").contains("<script"));
    for (reader, words) in [
        ("rsvg-convert", "a.svg -o svg.png"),
        ("pdftoppm", "-png a.pdf pdf"),
    ] {
        let outcome = Outcome::of(sandbox.program(reader).args(words.split(' ')));
        assert_eq!(outcome.succeeded().stderr, "", "{reader}");
    }
    // A DXF is pairs of lines: a number, and a value of at most 255 bytes.
    let dxf = sandbox.text("a.dxf");
    let lines: Vec<&str> = dxf.lines().collect();
    let is_pair = |pair: &[&str]| pair[0].trim().parse::<u16>().is_ok() && pair[1].len() < 256;
    assert!(lines.chunks(2).all(is_pair));
    assert_eq!(
        lines.iter().position(|line| *line == "EOF"),
        Some(lines.len() - 1)
    );

    let is_plain = |text: &str| !text.contains(|c: char| c.is_control() && c != '\n');
    assert!(is_plain(&sandbox.ok("info odd.glb").stdout));
    for option in ["--only nothing", "--part-weight nothing=2"] {
        let outcome = sandbox.run(&format!("render odd.glb {option} -o b.svg"));
        assert!(is_plain(&outcome.failed(1, "no part matches").stderr));
    }
}
