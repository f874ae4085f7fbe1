//! Circles and hidden lines in vector files.

use std::f64::consts::{FRAC_PI_2, PI};

use drypoint_samples::{cylinder, lathe};
use glam::{DVec2, dvec2};

use crate::support::*;

const PLAN: &str = "--up z --view top --units mm --scale 1:1";

fn write(sandbox: &Sandbox, mesh: &drypoint_import::RawMesh) {
    let vertices = mesh.positions.iter();
    let vertices = vertices.map(|p| format!("v {} {} {}\n", p.x, p.y, p.z));
    let faces = mesh.triangles.iter();
    let faces = faces.map(|[a, b, c]| format!("f {} {} {}\n", a + 1, b + 1, c + 1));
    sandbox.write("part.obj", vertices.chain(faces).collect::<String>());
}

/// The value under `code` of each entity of a kind.
fn values(dxf: &str, kind: &str, code: &str) -> Vec<String> {
    let lines: Vec<&str> = dxf.lines().collect();
    let entities = lines.as_chunks::<2>().0.chunk_by(|_, next| next[0] != "0");
    let of_kind = entities.filter(|entity| entity[0][1] == kind);
    let found = of_kind.filter_map(|entity| entity.iter().find(|pair| pair[0] == code));
    let mut values: Vec<String> = found.map(|pair| pair[1].to_owned()).collect();
    values.sort();
    values
}

/// A washer of 20 mm with a hole of 9 mm, counterbored to 12 mm from below.
fn washer() -> drypoint_import::RawMesh {
    let profile = [
        (6.0, 0.0),
        (10.0, 0.0),
        (10.0, 3.0),
        (4.5, 3.0),
        (4.5, 1.0),
        (6.0, 1.0),
        (6.0, 0.0),
    ];
    lathe(&profile.map(DVec2::from), 24)
}

#[test]
fn a_hole_is_a_circle_of_its_true_radius() {
    let sandbox = Sandbox::new();
    write(&sandbox, &washer());
    for style in ["plain", "technical", "plain --plot"] {
        sandbox.ok(&format!(
            "render part.obj --style {style} {PLAN} -o a.dxf -o a.svg"
        ));
        let (dxf, svg) = (sandbox.text("a.dxf"), sandbox.text("a.svg"));
        assert_eq!(values(&dxf, "CIRCLE", "40"), ["10", "4.5"], "{style}");
        assert!(!dxf.contains("POLYLINE"), "{style}");
        assert_eq!(svg.matches('A').count(), 16, "{style}");
    }
}

#[test]
fn a_section_cuts_circles_into_arcs() {
    let sandbox = Sandbox::new();
    write(&sandbox, &washer());
    sandbox.ok(&format!(
        "render part.obj --style plain --section x {PLAN} -o a.dxf"
    ));
    assert_eq!(values(&sandbox.text("a.dxf"), "ARC", "40"), ["10", "4.5"]);
}

#[test]
fn a_hexagon_stays_a_hexagon() {
    let sandbox = Sandbox::new();
    write(&sandbox, &cylinder(5.0, 4.0, 6, 1));
    sandbox.ok(&format!("render part.obj --style plain {PLAN} -o a.dxf"));
    let dxf = sandbox.text("a.dxf");
    assert_eq!(values(&dxf, "VERTEX", "10").len(), 6);
    assert!(!dxf.contains("CIRCLE") && !dxf.contains("ARC"));
}

#[test]
fn a_hidden_line_is_one_path_with_a_pattern() {
    let sandbox = Sandbox::new();
    write(&sandbox, &washer());
    sandbox.ok(&format!(
        "render part.obj --style plain --hidden dashed {PLAN} -o a.dxf -o a.svg"
    ));
    assert_eq!(values(&sandbox.text("a.dxf"), "CIRCLE", "6"), ["HIDDEN"]);
    assert_eq!(sandbox.text("a.svg").matches("stroke-dasharray").count(), 1);
}

#[test]
fn technical_shows_fillets_in_pictorial_views_only() {
    let sandbox = Sandbox::new();
    let fillet = (0..=6).map(|k| DVec2::from_angle(f64::from(k) * PI / 12.0 - FRAC_PI_2));
    let mut cup = vec![
        DVec2::ZERO,
        dvec2(10.0, 0.0),
        dvec2(10.0, 5.0),
        dvec2(8.0, 5.0),
    ];
    cup.extend(fillet.rev().map(|at| dvec2(7.0, 3.0) + at));
    cup.push(dvec2(0.0, 2.0));
    write(&sandbox, &lathe(&cup, 48));
    for (options, shows) in [
        ("--view iso", true),
        ("--view iso --set fillets=false", false),
        ("--view top", false),
        ("--view top --tangent-edges", true),
    ] {
        sandbox.ok(&format!(
            "render part.obj --style technical --up z --scale 1:1 {options} -o a.json"
        ));
        let json = sandbox.text("a.json");
        assert_eq!(json.contains("\"kind\":\"tangent\""), shows, "{options}");
    }
}
