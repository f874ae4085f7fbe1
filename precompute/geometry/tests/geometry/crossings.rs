//! Intersection lines, within a part and between instances.

use std::f64::consts::{PI, TAU};

use drypoint_cache::LineKind::Intersection;
use drypoint_geometry::{assemble, instance_intersections};
use drypoint_import::{RawInstance, RawScene};
use drypoint_samples::{cylinder, grid, merge, roughen, sphere, subdivide, torus};
use glam::DVec2;

use super::*;

/// The length of the intersections and how many polylines they make: as one part, and as two.
fn crossings(a: &RawMesh, b: &RawMesh, place_b: DAffine3) -> [(f64, usize); 2] {
    // A turn of the whole makes every contact inexact.
    let turn = DAffine3::from_axis_angle(DVec3::new(1.0, 2.0, 3.0).normalize(), 0.8);
    let one = built(&transformed(
        &merge(&[a.clone(), transformed(b, place_b)]),
        turn,
    ));
    let within = self_intersections(&one.geometry);
    contract::check_lines(&within);

    let instance = |mesh, transform| RawInstance {
        name: String::new(),
        parent: None,
        mesh,
        transform,
    };
    let scene = RawScene {
        meshes: vec![a.clone(), b.clone()],
        instances: vec![instance(0, turn), instance(1, turn * place_b)],
        ..RawScene::default()
    };
    let model = assemble(&scene, &Params::default());
    let between = instance_intersections(&model);
    contract::check_lines(&between.lines);
    assert_eq!(between.sides.len(), between.lines.polylines.len());
    let first = between.sides.first().map_or(0, |sides| sides[0].index());
    [
        (within, one.to_mesh),
        (between.lines, model.instances[first].transform),
    ]
    .map(|(lines, transform)| {
        (
            length_of(&lines, Intersection, transform),
            lines.polylines.len(),
        )
    })
}

fn shift(x: f64, y: f64, z: f64) -> DAffine3 {
    DAffine3::from_translation(DVec3::new(x, y, z))
}

#[test]
fn two_spheres_meet_in_one_circle() {
    for (level, distance) in [(3, 1.0), (5, 1.0), (5, 0.5), (4, 1.7)] {
        let ball = sphere(1.0, level);
        for (length, count) in crossings(
            &ball,
            &ball,
            shift(distance, 0.0, 0.0) * DAffine3::from_rotation_y(0.3),
        ) {
            assert_near(length, TAU * (1.0 - distance * distance / 4.0).sqrt(), 0.02);
            assert_eq!(count, 1);
        }
    }
}

#[test]
fn a_small_mirrored_peg_gets_its_line_in_a_large_block() {
    let peg = shift(3.0, 1.0, 50.0) * DAffine3::from_scale(DVec3::new(-0.5, 0.5, 0.5));
    for (length, count) in crossings(
        &cuboid(DVec3::splat(100.0)),
        &cylinder(1.0, 4.0, 32, 1),
        peg,
    ) {
        assert_near(length, PI, 0.005);
        assert_eq!(count, 1);
    }
}

#[test]
fn a_crossing_that_runs_along_edges_is_found_once() {
    let floor = grid(DVec2::splat(4.0), 8, |_| 0.0);
    for (length, count) in crossings(&floor, &subdivide(&cube(), 1), shift(0.25, 0.125, 0.0)) {
        assert_near(length, 4.0, 1e-4);
        assert_eq!(count, 4);
    }
}

#[test]
fn flush_and_tangent_contact_give_no_line() {
    let (block, rod) = (cuboid(DVec3::new(4.0, 4.0, 1.0)), cylinder(0.5, 2.0, 32, 1));
    let resting = crossings(
        &block,
        &cube(),
        shift(0.3, 0.2, 1.0) * DAffine3::from_rotation_z(0.4),
    );
    let sunk_by_rounding = crossings(&block, &cube(), shift(0.3, 0.2, 1.0 - 5e-5));
    let lying = crossings(
        &block,
        &rod,
        shift(0.0, 0.1, 1.0) * DAffine3::from_rotation_x(PI / 2.0),
    );
    let coplanar = crossings(
        &grid(DVec2::ONE, 3, |_| 0.0),
        &grid(DVec2::ONE, 4, |_| 0.0),
        shift(0.3, 0.2, 0.0),
    );
    for found in [resting, sunk_by_rounding, lying, coplanar] {
        assert_eq!(found, [(0.0, 0); 2]);
    }
}

#[test]
fn one_smooth_surface_that_crosses_itself_gets_a_line() {
    // A ribbon that loops like the letter alpha, widening so that its ends do not share their borders.
    for cells in [12, 40, 300] {
        let mut ribbon = grid(DVec2::new(3.0, 1.0), cells, |_| 0.0);
        ribbon.positions.iter_mut().for_each(|at| {
            *at = DVec3::new(
                at.x * at.x,
                at.x * (at.x * at.x - 1.0),
                at.y * (1.0 + 0.2 * at.x),
            )
        });
        let ribbon = built_with(&ribbon, Some(180.0));
        assert_near(
            length_of(
                &self_intersections(&ribbon.geometry),
                Intersection,
                ribbon.to_mesh,
            ),
            0.8,
            0.02,
        );
    }
}

#[test]
fn a_rough_scan_has_no_crumbs() {
    let (mut mesh, mut random) = (roughen(&torus(1.0, 0.4, 300, 120), 0.01, 1), noise(5));
    for position in mesh.positions.iter_mut().step_by(37) {
        *position += DVec3::new(random(), random(), random()) * 0.03;
    }
    assert!(self_intersections(&built(&mesh).geometry).points.is_empty());
}

#[test]
fn a_tangle_gets_a_warning_and_no_lines() {
    let mut random = noise(3);
    let heap = RawMesh {
        positions: (0..30_000)
            .map(|_| DVec3::new(random(), random(), random()))
            .collect(),
        triangles: (0..10_000)
            .map(|face| [3 * face, 3 * face + 1, 3 * face + 2])
            .collect(),
        ..RawMesh::default()
    };
    let mut model = assemble(&RawScene::of_mesh("heap", heap), &Params::default());
    assert!(model.warnings().is_empty());
    let lines = self_intersections(&model.parts[0].geometry);
    assert!(lines.points.is_empty());
    model.parts[0].intersections = Some(lines);
    assert!(model.warnings()[0].contains("intersection lines are left out"));
}

#[test]
fn a_finely_cut_rod_across_the_axes_is_no_tangle() {
    let turn =
        DAffine3::from_axis_angle(DVec3::new(0.6, 0.0, 0.8), 0.9) * DAffine3::from_rotation_x(0.7);
    let rod = drypoint_samples::cylinder(1.0, 20.0, 12_000, 1);
    let both = transformed(&merge(&[rod, cuboid(DVec3::splat(4.0))]), turn);
    let part = built(&both);
    let lines = self_intersections(&part.geometry);
    let circles = 2.0 * std::f64::consts::TAU;
    assert_near(
        length_of(&lines, LineKind::Intersection, part.to_mesh),
        circles,
        0.01,
    );

    let model = assemble(&RawScene::of_mesh("both", both), &Params::default());
    let between = instance_intersections(&model);
    let transform = model.instances[between.sides[0][0].index()].transform;
    assert_near(
        length_of(&between.lines, LineKind::Intersection, transform),
        circles,
        0.01,
    );
}

#[test]
fn a_finely_cut_cone_is_no_tangle() {
    const SIDES: u32 = 50_000;
    let rim =
        (0..SIDES).map(|k| (f64::from(k) * std::f64::consts::TAU / f64::from(SIDES)).sin_cos());
    let cone = RawMesh {
        positions: rim
            .map(|(y, x)| DVec3::new(x, y, 0.0))
            .chain([DVec3::Z])
            .collect(),
        triangles: (0..SIDES).map(|k| [k, (k + 1) % SIDES, SIDES]).collect(),
        ..RawMesh::default()
    };
    let lines = self_intersections(&built(&cone).geometry);
    assert!(!lines.is_abandoned && lines.points.is_empty());
}
