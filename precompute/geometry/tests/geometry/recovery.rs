//! The edges between the faces that are recovered from a tessellation.

use std::f64::consts::{FRAC_PI_2, PI, TAU};

use drypoint_cache::LineKind::{Crease, Tangent};
use drypoint_samples::lathe;
use glam::{DQuat, DVec2, dvec2};

use super::*;

/// The walls of a prism one unit high, along an open or closed path.
fn extruded(path: &[DVec2]) -> RawMesh {
    let columns = path.iter().flat_map(|at| [0.0, 1.0].map(|z| at.extend(z)));
    let quads = (0..path.len() as u32 - 1).map(|k| 2 * k);
    RawMesh {
        positions: columns.collect(),
        triangles: quads
            .flat_map(|k| [[k, k + 2, k + 3], [k, k + 3, k + 1]])
            .collect(),
        ..RawMesh::default()
    }
}

fn arc(centre: DVec2, radius: f64, [from, to]: [f64; 2], steps: u32) -> Vec<DVec2> {
    let angle = |k: u32| from + (to - from) * f64::from(k) / f64::from(steps);
    let point = |k| centre + radius * DVec2::from_angle(angle(k));
    (0..=steps).map(point).collect()
}

/// As it comes from a file: askew, off the origin, and rounded.
fn as_saved(mesh: &RawMesh, round: fn(f64) -> f64) -> RawMesh {
    let turn = DQuat::from_scaled_axis(DVec3::new(0.3, -0.8, 0.5));
    let mut mesh = transformed(
        mesh,
        DAffine3::from_rotation_translation(turn, DVec3::splat(3.0)),
    );
    for position in &mut mesh.positions {
        *position = position.map(round);
    }
    mesh
}

#[track_caller]
fn assert_edges(mesh: &RawMesh, creases: f64, tangents: f64) {
    let roundings: [fn(f64) -> f64; 2] = [|x| f64::from(x as f32), |x| (x * 1e5).round() / 1e5];
    for mesh in [
        mesh.clone(),
        as_saved(mesh, roundings[0]),
        as_saved(mesh, roundings[1]),
    ] {
        let built = built(&mesh);
        assert_near(length(&built, Crease), creases, 0.005);
        assert_near(length(&built, Tangent), tangents, 0.005);
    }
}

#[test]
fn a_shallow_fold_between_planes_is_a_crease_unless_an_angle_is_given() {
    for degrees in [7f64, 12.0, 22.0] {
        for far in [1.0, 0.3] {
            let end = far * DVec2::from_angle(degrees.to_radians());
            let ramp = extruded(&[DVec2::NEG_X, DVec2::ZERO, end]);
            assert_edges(&ramp, 1.0, 0.0);
            assert_eq!(length(&built_with(&ramp, Some(30.0)), Crease), 0.0);
        }
    }
}

#[test]
fn a_taper_meets_its_shaft_in_a_crease() {
    for sides in [40, 96] {
        // The ring between two equal stretches lies on a torus too.
        for tip in [
            dvec2(0.7, 3.0),
            dvec2(1.0, 2.0) + 2.0 * DVec2::from_angle(1.75),
        ] {
            let shaft = [
                DVec2::ZERO,
                DVec2::X,
                dvec2(1.0, 2.0),
                tip,
                dvec2(0.0, tip.y),
            ];
            assert_edges(&lathe(&shaft, sides), TAU * (2.0 + tip.x), 0.0);
        }
    }
}

#[test]
fn a_flat_on_a_shaft_has_creases_though_its_corners_are_on_the_shaft() {
    let mut round = arc(DVec2::ZERO, 1.0, [0.3, TAU - 0.3], 44);
    round.push(round[0]);
    assert_edges(&extruded(&round), 2.0, 0.0);
}

#[test]
fn arcs_of_different_radii_meet_in_a_tangent_edge() {
    let mut path = vec![dvec2(2.0, -0.05)];
    path.extend(arc(DVec2::ZERO, 2.0, [0.0, FRAC_PI_2], 16));
    path.extend(&arc(DVec2::Y, 1.0, [FRAC_PI_2, PI], 9)[1..]);
    path.extend(&arc(dvec2(-1.5, 1.0), 0.5, [0.0, -FRAC_PI_2], 6)[1..]);
    assert_edges(&extruded(&path), 0.0, 3.0);
}

#[test]
fn a_ball_end_and_a_groove_are_bounded_by_tangent_edges() {
    let mut pin = vec![DVec2::ZERO, dvec2(1.5, 0.0), dvec2(1.5, 0.2)];
    pin.extend(arc(dvec2(1.3, 0.5), 0.3, [-FRAC_PI_2, -PI], 6));
    pin.extend(arc(dvec2(0.0, 2.0), 1.0, [0.0, FRAC_PI_2], 10));
    pin.last_mut().expect("a tip").x = 0.0;
    assert_edges(&lathe(&pin, 48), TAU * 3.0, TAU * 3.3);
}

#[test]
fn the_steps_of_a_free_curve_are_no_edges() {
    let wave = |k: i32| dvec2(1.0 + 0.3 * (f64::from(k) * 0.2).sin(), f64::from(k) * 0.12);
    let profile: Vec<DVec2> = (0..50).map(wave).collect();
    assert_edges(&extruded(&profile), 0.0, 0.0);
    assert_edges(&lathe(&profile, 48), 0.0, 0.0);
}

#[test]
fn facets_that_a_boolean_cut_are_still_one_cylinder() {
    // Each wall's upper edge gains a vertex beneath the true surface, and the last is cut short.
    let mut path = arc(DVec2::ZERO, 1.0, [0.0, PI], 10);
    path[10] = path[9].lerp(path[10], 0.3);
    let mut mesh = extruded(&path);
    for k in 0..10 {
        let middle = path[k].lerp(path[k + 1], 0.4).extend(1.0 + 0.01 * k as f64);
        let (top, new) = (2 * k as u32 + 1, mesh.positions.len() as u32);
        mesh.positions.push(middle + 0.1 * DVec3::Z);
        mesh.triangles.push([top, top + 2, new]);
    }
    assert_edges(&mesh, 0.0, 0.0);
}

/// A wall that turns a corner by these degrees in turn, with facets of this width between them.
fn rounded_corner(turns: &[f64], facet: f64) -> RawMesh {
    let (mut path, mut angle) = (vec![DVec2::NEG_X, DVec2::ZERO], 0.0);
    for (k, turn) in turns.iter().enumerate() {
        angle += turn.to_radians();
        let width = if k + 1 == turns.len() { 1.0 } else { facet };
        path.push(path[k + 1] + width * DVec2::from_angle(angle));
    }
    extruded(&path)
}

#[test]
fn a_rounding_on_no_primitive_has_an_edge_on_each_side() {
    for turns in [
        &[4.0, 9.0, 13.0, 18.0, 16.0, 10.0, 4.0][..],
        &[2.0, 4.5, 4.0, 2.0],
    ] {
        assert_edges(&rounded_corner(turns, 0.02), 0.0, 2.0);
    }
}

#[test]
fn a_tangent_edge_matters_more_the_longer_it_is_for_its_radius() {
    let importance = |facet: f64| {
        let turns = [7.5, 15.0, 15.0, 15.0, 15.0, 15.0, 7.5];
        let lines = built(&rounded_corner(&turns, facet)).geometry.lines;
        let tangent = lines
            .polylines
            .iter()
            .find(|line| line.kinds.contains(Tangent));
        lines.points[tangent.expect("there is a fillet").first_point as usize].importance
    };
    assert_eq!(importance(0.01), importance(0.02));
    assert!(importance(0.06) < 0.7 * importance(0.02));
}
