//! Sections, details, and views with their own settings.

use glam::DVec2;
use serde_json::Value;

use crate::models::assembly;
use crate::support::{Sandbox, Stroke, bounds_of, ink_length};

/// At 1:1 a millimetre is five pixels.
const SHEET: &str = "render a.glb --units mm --page a4 --landscape --scale 1:1 --sheet third-angle";

/// A block of 60 by 20 by 40, with a pin standing on it and a plate beside it.
fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    let model = assembly(&[
        ("block", [0.0, 0.0, 0.0], [60.0, 20.0, 40.0]),
        ("pin", [10.0, 20.0, 10.0], [20.0, 40.0, 30.0]),
        ("plate", [60.0, 0.0, 0.0], [70.0, 20.0, 40.0]),
    ]);
    sandbox.write("a.glb", model);
    sandbox
}

fn drawn(sandbox: &Sandbox, options: &str) -> Vec<Stroke> {
    sandbox.ok(&format!("{SHEET} {options} -o a.json"));
    sandbox.strokes("a.json")
}

fn those(strokes: Vec<Stroke>, is_wanted: impl Fn(&Stroke) -> bool) -> Vec<Stroke> {
    strokes.into_iter().filter(is_wanted).collect()
}

fn hatching(strokes: Vec<Stroke>, part: &str) -> Vec<Stroke> {
    those(strokes, |own| {
        own.kind == "hatch" && own.part.as_deref() == Some(part)
    })
}

/// Each label's text and middle.
fn labels(sandbox: &Sandbox) -> Vec<(String, DVec2)> {
    let label = |own: &Value| {
        let corners: Vec<f64> = serde_json::to_string(&own["box"])
            .unwrap()
            .split(|c| "[],".contains(c))
            .filter_map(|own| own.parse().ok())
            .collect();
        let middle = DVec2::from_slice(&corners).midpoint(DVec2::from_slice(&corners[2..]));
        (own["text"].as_str().unwrap().to_owned(), middle)
    };
    sandbox.json("a.json")["labels"]
        .as_array()
        .unwrap()
        .iter()
        .map(label)
        .collect()
}

#[test]
fn a_section_stands_in_line_with_the_view_that_shows_its_cutting_line() {
    let sandbox = sandbox();
    for (plane, arrows_point) in [("x=15", -1.0), ("-x=15", 1.0)] {
        let options = format!("--style plain --view front --section-view A={plane}");
        let block = hatching(drawn(&sandbox, &options), "block");
        let ([low, high], labels) = (bounds_of(&block), labels(&sandbox));
        assert_eq!((high - low).round(), DVec2::new(200.0, 100.0));
        // The plate is in the front view, and in the section only if that looks towards it.
        let front = those(sandbox.strokes("a.json"), |own| {
            own.part.is_some() && (own.points[0].x < low.x - 1.0 || own.points[0].x > high.x + 1.0)
        });
        let [left, right] = bounds_of(&front);
        assert_eq!(
            ((right - left).round(), (right.y - high.y).round()),
            (DVec2::new(350.0, 200.0), 0.0)
        );
        let line = those(sandbox.strokes("a.json"), |own| {
            own.layer == "references" && own.widths[0] > 2.0
        });
        assert!(
            line.len() == 2
                && line
                    .iter()
                    .all(|own| (own.points[0].x - left.x - 75.0).abs() < 0.1)
        );
        let letters: Vec<_> = labels.iter().filter(|own| own.0 == "A").collect();
        assert!(
            letters.len() == 2
                && letters
                    .iter()
                    .all(|own| (own.1.x - left.x - 75.0) * arrows_point > 0.0)
        );
        assert!(labels.iter().any(|own| own.0 == "SECTION A–A"));
    }
}

#[test]
fn a_detail_is_its_circle_magnified_and_hatched_at_the_same_spacing() {
    let sandbox = sandbox();
    let options = "--style plain --view top --section-view A=z --detail-view B=A,40,10,20,8 --per-view B.scale=5:1";
    let rings = those(drawn(&sandbox, options), |own| {
        own.layer == "references" && own.points.len() > 60
    });
    let circles = Vec::from_iter(
        rings
            .chunks(1)
            .map(bounds_of)
            .map(|[a, b]| (a.midpoint(b), (b.x - a.x) / 2.0)),
    );
    assert_eq!(
        Vec::from_iter(circles.iter().map(|own| own.1.round())),
        [40.0, 200.0]
    );
    let (centre, radius) = circles[1];
    let near = those(sandbox.strokes("a.json"), |own| {
        own.part.is_some() && own.points[0].distance(centre) < radius + 9.0
    });
    assert!(
        near.iter()
            .flat_map(|own| &own.points)
            .all(|at| (at.distance(centre) - radius).abs() < 0.1)
    );
    // Lines 2 mm apart, over the whole circle.
    assert!(
        (ink_length(&near) * 10.0 / (std::f64::consts::PI * radius * radius) - 1.0).abs() < 0.02
    );
    let texts = Vec::from_iter(labels(&sandbox).into_iter().map(|own| own.0));
    assert!(texts.contains(&"DETAIL B (5:1)".into()) && texts.contains(&"B".into()));
}

#[test]
fn each_view_has_its_own_style_parts_and_scale() {
    let sandbox = sandbox();
    let options = "--style plain --view front,top --per-view top.style=technical --per-view top.only=pin \
                   --per-view top.scale=2:1 --per-view front.hide=plate";
    let top = those(drawn(&sandbox, options), |own| own.layer == "outline");
    assert!(top.iter().all(|own| own.part.as_deref() == Some("pin")));
    assert_eq!(ink_length(&top).round(), 600.0);
    assert!(
        sandbox
            .strokes("a.json")
            .iter()
            .all(|own| own.part.as_deref() != Some("plate"))
    );
    for (options, status, cause) in [
        ("--per-view side.flat", 2, "there are front"),
        ("--per-view front.page=a3", 2, "whole sheet"),
        (
            "--per-view front.cutaway",
            2,
            "--cutaway would have no effect",
        ),
        ("--section-view front=x", 2, "already"),
        ("--section-view A=z", 1, "edge-on"),
        ("--detail-view B=front,500,0,0,5", 1, "outside the view"),
        ("--detail-view B=front,nut", 1, "no part"),
        (
            "--detail-view B=front,pin --per-view B.scale=90:1",
            1,
            "do not fit",
        ),
    ] {
        let outcome = sandbox.run(&format!(
            "{SHEET} --style plain --view front {options} -o a.svg"
        ));
        outcome.failed(status, cause);
    }
}

#[test]
fn a_figure_file_gives_a_view_its_keys_and_blames_their_lines() {
    let sandbox = sandbox();
    let file = "model = 'a.glb'\npdf = false\n[[figure]]\nout = 'b.json'\nstyle = 'plain'\nunits = 'mm'\n\
                page = 'a4'\nlandscape = true\nscale = '1:1'\nsheet = 'third-angle'\nview = 'top'\n\
                section-view.A = 'z'\ndetail-view.B = ['A', 15, 20, 20, 6]\n\
                [figure.per-view.A]\nuncut = ['pin', 'plate']\nhatch = '3mm'\n";
    sandbox.write("a.toml", file);
    sandbox.ok("build a.toml");
    drawn(
        &sandbox,
        "--style plain --view top --section-view A=z --detail-view B=A,15,20,20,6 --per-view A.uncut=pin,plate --per-view A.hatch=3mm",
    );
    assert!(sandbox.read("a.json") == sandbox.read("b.json"));
    assert!(hatching(sandbox.strokes("a.json"), "pin").is_empty());
    sandbox.write("a.toml", file.replace("hatch", "hatsh"));
    sandbox.run("build a.toml").failed(
        1,
        "a.toml:16: a view has no key \"hatsh\"; did you mean \"hatch\"?",
    );
}

#[test]
fn touching_parts_lean_apart_and_a_cut_can_be_solid() {
    let sandbox = sandbox();
    let options = "--style plain --view front --section z";
    let leans = ["block", "pin", "plate"].map(|part| {
        let points = &hatching(drawn(&sandbox, options), part)[0].points;
        let way = points[points.len() - 1] - points[0];
        (way.x * way.y).signum()
    });
    assert_eq!(leans, [-1.0, 1.0, 1.0]);
    assert!(
        hatching(
            drawn(&sandbox, &format!("{options} --hatch solid")),
            "block"
        )
        .is_empty()
    );
    sandbox.ok(&format!(
        "{SHEET} {options} --hatch solid --dpi 25.4 -o a.png"
    ));
    assert!(
        sandbox
            .picture("a.png")
            .ink()
            .len()
            .abs_diff(70 * 20 + 10 * 20)
            < 150
    );
}

#[test]
fn cut_walls_are_the_heaviest_lines_of_a_plan_though_they_are_sheets() {
    let sandbox = Sandbox::new();
    // Four walls and a floor, with no thickness, and a table.
    let room = "o room\nv 0 0 0\nv 50 0 0\nv 50 0 40\nv 0 0 40\nv 0 27 0\nv 50 27 0\nv 50 27 40\nv 0 27 40\n\
                f 1 4 3 2\nf 1 2 6 5\nf 2 3 7 6\nf 3 4 8 7\nf 4 1 5 8\n\
                o table\nv 10 7 10\nv 10 7 20\nv 30 7 20\nv 30 7 10\nf 9 10 11 12\n";
    sandbox.write("a.obj", room);
    for style in ["technical", "technical --pen 0.5,0.25", "ink", "patent"] {
        sandbox.ok(&format!(
            "render a.obj --view top --section y=12 --scale 1:1 --style {style} -o a.json"
        ));
        let widths = |part: &str| {
            let own = those(sandbox.strokes("a.json"), |own| {
                own.part.as_deref() == Some(part) && own.kind != "hatch"
            });
            Vec::from_iter(own.into_iter().flat_map(|own| own.widths))
        };
        let (wall, table) = (
            widths("room").into_iter().fold(f64::MAX, f64::min),
            widths("table"),
        );
        assert!(
            !table.is_empty() && table.iter().all(|&own| wall > 1.2 * own),
            "{style}"
        );
    }
}
