//! Text as exporters really write it, and files that are damaged.

use crate::writer::Writer;
use crate::*;

fn cylinder() -> String {
    let mut file = Writer::default();
    let solid = file.cylinder(3.0, 10.0);
    file.part(solid)
}

/// The number of the first entity of a type.
fn number_of(text: &str, name: &str) -> u64 {
    let line = text
        .lines()
        .find(|line| line.contains(&format!("={name}(")))
        .unwrap();
    line[1..line.find('=').unwrap()].parse().unwrap()
}

#[test]
fn layout_makes_no_difference() {
    let plain = cylinder();
    let wrapped = plain
        .as_bytes()
        .chunks(7)
        .map(|line| str::from_utf8(line).unwrap());
    for text in [
        Vec::from_iter(wrapped).join("\r\n"),
        plain.replace(',', " /* ;' */ ,\t").replace('=', " = "),
        plain.replace("'part'", "'Bob's; #1 /* part'"),
        plain.replace("10.0", "1.E+001"),
    ] {
        assert_eq!(mesh_of(&text).positions, mesh_of(&plain).positions);
    }
}

#[test]
fn a_file_that_is_cut_anywhere_is_refused() {
    let text = cylinder();
    for end in 0..text.find("END-ISO").unwrap() {
        assert!(try_read(&text[..end]).is_err(), "{end}");
    }
    let error = try_read(&text[..text.find("CIRCLE").unwrap()])
        .err()
        .unwrap();
    assert_eq!(error.entity, Some(number_of(&text, "CIRCLE")));
    assert!(error.cause.contains("cut short"));
}

#[test]
fn damage_is_refused_with_the_entitys_number() {
    let text = cylinder();
    for (name, from, to, cause) in [
        ("CIRCLE", ",3.0);", ",3.0)", "semicolon"),
        ("CIRCLE", ",3.0);", ",3.0;", "incomplete"),
        ("CIRCLE", ",3.0);", ",3.x);", "malformed"),
        ("CIRCLE", ",3.0);", ");", "too few"),
        ("CIRCLE", ",3.0);", ",$);", "number is missing"),
        ("CIRCLE", "CIRCLE('',#", "CIRCLE('',#999", "not in the file"),
        ("CIRCLE", "CIRCLE(", "PLANE(", "where a curve must"),
    ] {
        let error = try_read(&text.replacen(from, to, 1)).err().unwrap();
        assert_eq!(error.entity, Some(number_of(&text, name)), "{error}");
        assert!(error.cause.contains(cause), "{error}");
    }
}

#[test]
fn a_face_that_cannot_be_meshed_is_named_and_the_rest_is_kept() {
    let text = cylinder();
    let unknown = text.replace("CYLINDRICAL_SURFACE", "LOCALLY_REFINED_SPLINE_SURFACE");
    let mesh = try_read(&unknown).unwrap().bodies[0].tessellate(TOLERANCE);
    assert_near(mesh.area, 18.0 * std::f64::consts::PI, 1e-4);
    assert!(mesh.lost[0].cause.contains("LOCALLY_REFINED"));

    let mut file = Writer::default();
    let (ring, tube) = (
        file.ring(3.0, 0.0, 0.0),
        file.upright("CYLINDRICAL_SURFACE", 0.0, &[3.0]),
    );
    let endless = file.face(&tube, true, &[&[(&ring, true)]]);
    let text = file.part(endless);
    let mesh = try_read(&text).unwrap().bodies[0].tessellate(TOLERANCE);
    assert_eq!(mesh.lost[0].entity, Some(number_of(&text, "ADVANCED_FACE")));
}

#[test]
fn a_boundary_that_crosses_itself_is_filled_on_both_sides_of_the_crossing() {
    let mut file = Writer::default();
    let corners = [[0.0, 0.0], [2.0, 2.0], [2.0, 0.0], [0.0, 2.0], [0.0, 0.0]];
    let bow = file.polygon(&corners.map(|[x, y]| DVec3::new(x, y, 0.0)));
    let face = file.disc(&bow, 0.0, true);
    assert_covers(&mesh_of(&file.part(face)), 2.0);
}

#[test]
fn a_curve_that_is_made_of_itself_is_refused() {
    let mut file = Writer::default();
    let curve = file.add("TRIMMED_CURVE('',#1,(0.),(1.),.T.,.PARAMETER.)");
    assert_eq!(try_read(&file.part(curve)).err().unwrap().entity, Some(1));
}
