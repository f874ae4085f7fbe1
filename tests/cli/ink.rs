//! The default style's lines, and what the other styles get of them.

use std::fmt::Write;

use drypoint::{DrawingOptions, Studio};
use glam::{DVec2, DVec3};

use crate::support::{Sandbox, Stroke, box_obj, ink_length};
use crate::viewer::ring;

type Block = [DVec3; 2];

/// Boxes that do not touch: a closed cabinet with thin walls and shelves, and others about it.
fn blocks(seed: u64) -> Vec<Block> {
    let mut state = seed;
    let mut random = || {
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        (state >> 11) as f64 / (1u64 << 53) as f64
    };
    let mut blocks = vec![[DVec3::splat(-1.0), DVec3::ONE]];
    for height in [-0.5, 0.1, 0.6] {
        let shelf = DVec3::new(0.999, 0.002, 0.999);
        blocks.push([DVec3::Y * height - shelf, DVec3::Y * height + shelf]);
    }
    while blocks.len() < 14 {
        let [middle, half] = [(); 2].map(|()| DVec3::new(random(), random(), random()));
        let (middle, half) = (middle * 5.0 - 2.5, half.powf(2.0) * 0.9 + 0.002);
        let [low, high] = [middle - half, middle + half];
        let is_clear =
            |other: &Block| low.cmpgt(other[1] + 0.01).any() || high.cmplt(other[0] - 0.01).any();
        if blocks.iter().all(is_clear) {
            blocks.push([low, high]);
        }
    }
    blocks
}

fn is_seen(point: DVec3, eye: DVec3, blocks: &[Block]) -> bool {
    blocks.iter().all(|block| {
        let [near, far] =
            [block[0] + 1e-7, block[1] - 1e-7].map(|corner| (corner - point) / (eye - point));
        near.min(far).max_element().max(0.0) > near.max(far).min_element()
    })
}

/// Points along `strokes`, at most `step` pixels apart.
fn along(strokes: &[Stroke], step: f64) -> Vec<DVec2> {
    let segments = strokes
        .iter()
        .flat_map(|stroke| stroke.points.array_windows());
    let points = |&[from, to]: &[DVec2; 2]| {
        let steps = (from.distance(to) / step).ceil().max(1.0);
        (0..=steps as u32).map(move |k| from.lerp(to, f64::from(k) / steps))
    };
    segments.flat_map(points).collect()
}

/// The share of `points` that have none of `others` within `reach` pixels.
fn share_far_from(points: &[DVec2], others: &[DVec2], reach: f64) -> f64 {
    assert!(points.len() > 500);
    let mut others = others.to_vec();
    others.sort_by(|a, b| a.x.total_cmp(&b.x));
    let is_far = |point: &&DVec2| {
        let near = &others[others.partition_point(|other| other.x < point.x - reach)..];
        let mut near = near.iter().take_while(|other| other.x <= point.x + reach);
        near.all(|other| other.distance(**point) > reach)
    };
    points.iter().filter(is_far).count() as f64 / points.len() as f64
}

#[test]
fn ink_draws_the_edges_that_rays_reach_and_no_others() {
    let sandbox = Sandbox::new();
    for (seed, eye) in [(1, "9,6,11"), (2, "-12,1,5"), (3, "2,13,-6")] {
        let blocks = blocks(seed);
        let boxes = blocks
            .iter()
            .map(|[low, high]| box_obj((*low).into(), (*high).into()));
        let file = sandbox.write("boxes.obj", boxes.collect::<String>());
        let words = format!("--size=640x480 --eye={eye} --target=0,0,0 --fov=30");
        let options = DrawingOptions::parse(words.split(' ')).unwrap();
        let loaded = Studio::without_cache(options).unwrap().open(file).unwrap();
        let view = loaded.pictures[0].panels[0].view;

        let mut seen = Vec::new();
        for (block, edge) in blocks
            .iter()
            .flat_map(|block| (0..12).map(move |edge| (block, edge)))
        {
            let (axis, mut point) = (edge / 4, DVec3::ZERO);
            for (other, side) in [((axis + 1) % 3, edge % 2), ((axis + 2) % 3, edge / 2 % 2)] {
                point[other] = block[side][other];
            }
            for step in 0..=400 {
                point[axis] =
                    block[0][axis] + (block[1][axis] - block[0][axis]) * f64::from(step) / 400.0;
                let pixel = view.project(view.to_view(point));
                let is_on_page =
                    pixel.cmpge(DVec2::ZERO).all() && pixel.cmple(view.size.as_dvec2()).all();
                seen.extend(
                    (is_on_page && is_seen(point, view.camera.eye, &blocks)).then_some(pixel),
                );
            }
        }
        sandbox.ok(&format!("render boxes.obj {words} -o ink.json"));
        let mut ink = along(&sandbox.strokes("ink.json"), 0.5);
        ink.retain(|pixel| {
            pixel.cmpge(DVec2::ONE).all() && pixel.cmple(view.size.as_dvec2() - 1.0).all()
        });
        assert_eq!(share_far_from(&ink, &seen, 0.75), 0.0, "seed {seed}");
        // A line may give way to one that runs a few pixels from it.
        assert!(share_far_from(&seen, &ink, 4.0) < 0.002, "seed {seed}");
    }
}

#[test]
fn a_style_that_keeps_what_is_important_draws_the_lines_of_ink() {
    let sandbox = Sandbox::new();
    sandbox.write("same.luau", "lines('ink') layer('a'):select(is.visible):chain():keep(is.important):shade(resample(0.5)):draw()");
    for model in ["sample:snail", "sample:countershaft"] {
        let [ink, same] = ["ink", "same.luau"].map(|style| {
            sandbox.ok(&format!(
                "render {model} --size 900x700 --style {style} -o a.json"
            ));
            along(&sandbox.strokes("a.json"), 0.5)
        });
        let shares = [
            share_far_from(&ink, &same, 1.5),
            share_far_from(&same, &ink, 1.5),
        ];
        assert!(
            shares.iter().all(|&share| share < 0.005),
            "{model}: {shares:?}"
        );
    }
}

#[test]
fn every_bundled_style_draws_a_carved_model_and_follows_the_verdicts_that_it_reads() {
    let sandbox = Sandbox::new();
    let mut faults = String::new();
    // A style may fill the room that the lines leave with hatching.
    let lines = |strokes: &[Stroke]| ink_length(strokes.iter().filter(|own| own.kind != "hatch"));
    for style in drypoint_styles::bundled() {
        let line = format!(
            "render sample:snail --size 480x400 --style {} -o a.json",
            style.name
        );
        sandbox.ok(&line);
        let usual = ink_length(&sandbox.strokes("a.json"));
        let usual_lines = lines(&sandbox.strokes("a.json"));
        let sparse = sandbox.run(&format!("{line} --detail 0.05"));
        let is_sound = match sparse.status {
            Some(0) => lines(&sandbox.strokes("a.json")) < usual_lines,
            _ => sparse.stderr.contains("no selection"),
        };
        if usual < 500.0 || !is_sound {
            writeln!(faults, "{}: {usual} {}", style.name, sparse.stderr).unwrap();
        }
    }
    assert_eq!(faults, "");
}

#[test]
fn curvature_lines_taper_to_their_free_ends() {
    let sandbox = Sandbox::new();
    sandbox.ok("render sample:snail --lines valley -o a.json");
    let mut strokes = sandbox.strokes("a.json");
    strokes
        .retain(|stroke| stroke.length() > 60.0 && stroke.points.first() != stroke.points.last());
    let tapers = |stroke: &&Stroke| {
        let widest = stroke.widths.iter().copied().fold(0.0, f64::max);
        stroke.widths[0].max(stroke.widths[stroke.widths.len() - 1]) < 0.6 * widest
    };
    // The rest end on another line.
    let count = strokes.iter().filter(tapers).count();
    assert!(
        count > 3 && 4 * count > 3 * strokes.len(),
        "{count} of {}",
        strokes.len()
    );
}

#[test]
fn a_sculpted_form_is_heavier_away_from_the_light_and_a_machined_one_is_even() {
    let sandbox = Sandbox::new();
    // The widest of the outline in the picture's right half, over that in its left.
    let ratio = |words: &str| {
        sandbox.ok(&format!(
            "render {words} --size 1000x1000 --lines contour -o a.json"
        ));
        let strokes = sandbox.strokes("a.json");
        let points = strokes
            .iter()
            .flat_map(|stroke| stroke.points.iter().zip(&stroke.widths));
        let [right, left] = [1.0, -1.0].map(|side| {
            let own = points
                .clone()
                .filter(|(point, _)| side * (point.x - 500.0) > 300.0);
            own.map(|(_, width)| *width).fold(0.0, f64::max)
        });
        right / left
    };
    sandbox.write("ring.ply", ring(4));
    assert!(ratio("ring.ply --view top --light=-1,0,0") > 1.5);
    assert!(ratio("ring.ply --view top --light=1,0,0") < 1.0 / 1.5);
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    assert!((ratio("box.obj --light=-1,0,0") - 1.0).abs() < 0.05);
}

#[test]
fn next_to_no_ink_jumps_in_a_slow_turn() {
    let sandbox = Sandbox::new();
    let frame = |step: u8| {
        let azimuth = 30.0 + 0.1 * f64::from(step);
        sandbox.ok(&format!(
            "render sample:snail --view {azimuth}:20 -o a.json"
        ));
        along(&sandbox.strokes("a.json"), 1.5)
    };
    let frames: Vec<_> = (0..5).map(frame).collect();
    for [a, b] in frames.array_windows() {
        let jumps = share_far_from(a, b, 2.5).max(share_far_from(b, a, 2.5));
        assert!(jumps < 0.01, "{jumps}");
    }
}

#[test]
fn a_ring_that_passes_close_by_one_edge_or_two_leaves_all_whole() {
    let sandbox = Sandbox::new();
    // At this scale a unit of the model is a pixel.
    for edges in [&[-32.0][..], &[-31.5, 31.5]] {
        let mut wires = String::new();
        for step in 0..96 {
            let at = 30.0 * DVec2::from_angle(f64::from(step) * std::f64::consts::TAU / 96.0);
            writeln!(wires, "v {} {} 0", at.x, at.y).unwrap();
        }
        let corners: Vec<String> = (1..=96).chain([1]).map(|k| k.to_string()).collect();
        writeln!(wires, "l {}", corners.join(" ")).unwrap();
        for y in edges {
            writeln!(wires, "v -400 {y} 0\nv 400 {y} 0\nl -2 -1").unwrap();
        }
        sandbox.write("wires.obj", wires);
        sandbox.ok("render wires.obj --eye 0,0,900 --target 0,0,0 --up y --ortho 1080 -o a.json");
        let strokes = sandbox.strokes("a.json");
        assert_eq!(strokes.len(), 1 + edges.len());
        let whole = 800.0 * edges.len() as f64 + 30.0 * std::f64::consts::TAU;
        assert!((ink_length(&strokes) - whole).abs() < 2.0, "{edges:?}");
    }
}

#[test]
fn a_finer_pen_gives_a_finer_drawing() {
    let sandbox = Sandbox::new();
    let [wide, usual, fine] = ["0.7mm", "0.3mm", "0.1mm"].map(|pen| {
        sandbox.ok(&format!(
            "render sample:snail --page 70x70mm --pen {pen} -o a.json"
        ));
        ink_length(&sandbox.strokes("a.json"))
    });
    assert!(
        1.1 * wide < usual && 1.1 * usual < fine,
        "{wide} {usual} {fine}"
    );
}

#[test]
fn an_edge_that_hairs_cut_into_specks_is_one_stroke() {
    let sandbox = Sandbox::new();
    // Ten pixels to a unit: strings half a pixel wide and five apart, over a fret, on a board.
    let string = |k: i32| {
        box_obj(
            [-9.0, f64::from(k) / 2.0, 1.0],
            [9.0, f64::from(k) / 2.0 + 0.05, 1.05],
        )
    };
    let board = box_obj([-9.5, -9.0, -2.0], [9.5, 9.0, -1.0])
        + &box_obj([0.0, -4.2, -0.5], [3.0, 4.2, 0.0]);
    sandbox.write(
        "neck.obj",
        board + &(-8..=8).map(string).collect::<String>(),
    );
    sandbox.ok("render neck.obj --size 200x200 --eye 0,0,9 --target 0,0,0 --ortho 20 -o a.json");
    let ink = along(&sandbox.strokes("a.json"), 0.25);
    for k in -8..8 {
        let between = DVec2::new(100.0, 97.25 - 5.0 * f64::from(k));
        assert!(
            ink.iter().any(|point| point.distance(between) < 0.5),
            "{between}"
        );
    }
}

#[test]
fn a_speck_goes_unless_every_line_is_asked_for() {
    let sandbox = Sandbox::new();
    // Ten pixels to a unit: a wire three pixels long, over a board.
    let board = box_obj([-9.0, -9.0, -2.0], [9.0, 9.0, -1.0]);
    sandbox.write("a.obj", board + "v 0 0 0\nv 0.3 0 0\nl -2 -1\n");
    let has_wire = |words: &str| {
        sandbox.ok(&format!(
            "render a.obj --size 200x200 --eye 0,0,9 --target 0,0,0 --ortho 20 {words} -o a.json"
        ));
        sandbox
            .strokes("a.json")
            .iter()
            .any(|stroke| stroke.kind == "wire")
    };
    assert!(!has_wire("") && has_wire("--no-eliminate"));
}

#[test]
fn a_machined_outline_is_twice_as_heavy_as_its_inner_edges_at_any_size() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    for size in ["400x300", "1600x1200"] {
        sandbox.ok(&format!("render box.obj --size {size} -o a.json"));
        let strokes = sandbox.strokes("a.json");
        let widths = strokes.iter().flat_map(|stroke| stroke.widths.clone());
        let ratio = widths.clone().fold(0.0, f64::max) / widths.fold(f64::MAX, f64::min);
        assert!((1.9..2.5).contains(&ratio), "{ratio} at {size}");
    }
}

#[test]
fn a_dense_scan_gives_as_much_ink_reduced_as_whole() {
    let sandbox = Sandbox::new();
    let grooves = |p: DVec3| {
        let groove = |at: f64| -0.002 * (-(at.sin() / 0.3).powi(2)).exp();
        groove(30.0 * p.x + 9.0 * p.z * p.y) * (1.0 + p.y + p.z).abs()
    };
    let ball = drypoint_samples::displace(&drypoint_samples::sphere(1.0, 7), grooves);
    let mut obj = String::new();
    for DVec3 { x, y, z } in &ball.positions {
        writeln!(obj, "v {x:.6} {y:.6} {z:.6} 0.5 0.5 0.5").unwrap();
    }
    for [a, b, c] in &ball.triangles {
        writeln!(obj, "f {} {} {}", a + 1, b + 1, c + 1).unwrap();
    }
    sandbox.write("ball.obj", obj);
    // Paint is read from the full mesh, and grey paint changes nothing else.
    let [reduced, whole] = ["", "--painted 0.001"].map(|words| {
        sandbox.ok(&format!(
            "render ball.obj --size 190x190 --lines valley {words} -o a.json"
        ));
        ink_length(&sandbox.strokes("a.json"))
    });
    assert!(
        whole > 500.0 && (reduced / whole - 1.0).abs() < 0.05,
        "{reduced} {whole}"
    );
}

#[test]
fn two_edges_that_close_in_on_a_corner_both_reach_it() {
    let sandbox = Sandbox::new();
    for rise in [40.0_f64, 85.0, 110.0] {
        let wires = format!("v -400 0 0\nv 0 0 0\nv -300 {rise} 0\nv 0 -200 0\nl 1 2 4\nl 3 2\n");
        sandbox.write("wires.obj", wires);
        sandbox.ok("render wires.obj --eye 0,0,900 --target 0,0,0 --up y --ortho 1080 -o a.json");
        let missing = 600.0 + rise.hypot(300.0) - ink_length(&sandbox.strokes("a.json"));
        assert!(missing.abs() < 0.5, "{missing} at {rise}");
    }
}

#[test]
fn a_rim_is_not_closed_by_an_edge_that_doubles_a_kept_one() {
    use drypoint_samples::{lathe, write_obj};
    let sandbox = Sandbox::new();
    let ring = [[5, -8], [100, -8], [100, 0], [5, 0], [5, -8]];
    let nut = lathe(&ring.map(|at| DVec2::from(at.map(f64::from))), 6);
    sandbox.write("a.obj", write_obj(&nut));
    // One wall of the hole is nearly edge-on.
    for azimuth in [19, 22, 24, 26] {
        let camera = format!("--up z --view {azimuth}:35 --ortho 300");
        sandbox.ok(&format!("render a.obj {camera} -o a.json"));
        let strokes = sandbox.strokes("a.json");
        let segments = strokes.iter().flat_map(|own| own.points.array_windows());
        let in_hole: Vec<&[DVec2; 2]> = segments
            .filter(|[from, _]| from.distance(DVec2::new(960.0, 540.0)) < 40.0)
            .collect();
        assert!(in_hole.len() >= 6);
        for (k, [a, b]) in in_hole.iter().enumerate() {
            for [c, d] in &in_hole[..k] {
                let (along, middle) = ((d - c).normalize(), a.midpoint(*b) - c);
                let is_double = along.dot((b - a).normalize()).abs() > 0.9
                    && (0.0..c.distance(*d)).contains(&along.dot(middle))
                    && along.perp_dot(middle).abs() < 2.0;
                assert!(!is_double, "{a} to {b} at {azimuth}");
            }
        }
    }
}

#[test]
fn a_rod_that_fills_its_hole_has_a_whole_rim() {
    use drypoint_samples::{cylinder, lathe, merge, write_obj};
    let sandbox = Sandbox::new();
    let ring = [
        [5.0, -4.0],
        [30.0, -4.0],
        [30.0, 0.0],
        [5.0, 0.0],
        [5.0, -4.0],
    ];
    for sides in [[72, 61], [50, 96], [120, 113]] {
        let plate = lathe(&ring.map(DVec2::from), sides[0]);
        sandbox.write(
            "a.obj",
            write_obj(&merge(&[plate, cylinder(5.0, 200.0, sides[1], 1)])),
        );
        for style in ["plain", "ink"] {
            // Ten pixels to the unit, and the rim is half as high as it is wide.
            let camera = "--eye 0,-866,500 --target 0,0,0 --up z --ortho 108";
            sandbox.ok(&format!("render a.obj {camera} --style {style} -o a.png"));
            let picture = sandbox.picture("a.png");
            for degrees in 5..175 {
                let at = DVec2::from_angle(f64::from(degrees).to_radians());
                let (x, y) = (
                    (960.0 + 50.0 * at.x) as usize,
                    (540.0 + 25.0 * at.y) as usize,
                );
                assert!(picture.at(x, y)[0] < 200, "{style}, {sides:?}, {degrees}");
            }
        }
    }
}
