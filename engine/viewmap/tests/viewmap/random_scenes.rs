//! Seeded random scenes and cameras, judged by ray casting.

use std::cell::Cell;
use std::f64::consts::{PI, TAU};

use drypoint_lines::{Projection, View};
use drypoint_samples::{cuboid, cylinder, grid, roughen, sphere, torus, tube};
use drypoint_viewmap::{Options, ViewMap};
use glam::{DAffine3, DQuat, DVec2, DVec3, EulerRot};
use proptest::array::uniform3;
use proptest::collection::vec;
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed, TestRunner};

use crate::graph::assert_planar;
use crate::ray_casting::Caster;
use crate::scenes::{FLAT, Solid, WITH_HIDDEN, block, distance_to, merged, model, places, view};

/// Runs `judge` on 48 cases, or `PROPTEST_CASES`. It returns how many samples it judged.
fn for_cases<S: Strategy>(cases: S, judge: impl Fn(S::Value) -> usize) {
    let config = Config {
        cases: std::env::var("PROPTEST_CASES").map_or(48, |count| count.parse().unwrap()),
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        max_shrink_iters: 0,
        ..Config::default()
    };
    let samples = Cell::new(0);
    let outcome = TestRunner::new(config).run(&cases, |case| {
        samples.set(samples.get() + judge(case));
        Ok(())
    });
    outcome.unwrap_or_else(|failure| panic!("{failure}"));
    assert!(samples.get() > 5000, "the scenes show next to nothing");
}

fn judge(solids: &[Solid], in_one_mesh: bool, view: &View) -> usize {
    let model = if in_one_mesh {
        model(&[merged(solids)])
    } else {
        model(solids)
    };
    let map = ViewMap::build(&model, view, &FLAT);
    let caster = Caster::new(solids, &map);
    assert_planar(&map);
    let [counted, uncounted] = [true, false].map(|counts| {
        ViewMap::build(
            &model,
            view,
            &Options {
                counts,
                ..WITH_HIDDEN
            },
        )
    });
    assert!(uncounted.edges().iter().all(|edge| edge.invisibility <= 1));
    caster.judge_visible(&counted);
    caster.judge_visible(&uncounted);
    assert_alike([&counted, &uncounted], u32::MAX);
    for deepest in [1, 2] {
        let options = Options {
            deepest,
            ..WITH_HIDDEN
        };
        let shallow = ViewMap::build(&model, view, &options);
        assert!(
            shallow
                .edges()
                .iter()
                .all(|own| own.invisibility <= deepest)
        );
        (1..=deepest).for_each(|depth| assert_alike([&counted, &shallow], depth));
    }
    caster.judge_visible(&map)
}

/// Two maps have the same lines behind at most `deepest` surfaces.
fn assert_alike([a, b]: [&ViewMap; 2], deepest: u32) {
    for (one, other) in [(a, b), (b, a)] {
        let joined = other.points().array_windows();
        let joined =
            joined.filter(|[a, b]| a.edge == b.edge && other.edge(a.edge).invisibility <= deepest);
        let ink: Vec<_> = joined.map(|[a, b]| [a.pixel, b.pixel]).collect();
        let edges = (one.edge_ids()).filter(|&id| one.edge(id).invisibility <= deepest);
        for place in edges.flat_map(|id| places(one, id, 20.0)) {
            let pixel = one.pixel(place);
            assert!(
                ink.iter().any(|&ends| distance_to(ends, pixel) < 0.3),
                "one map lacks the line at {pixel}, behind at most {deepest} surfaces"
            );
        }
    }
}

/// A shape, a place, three angles, a scale, and whether it is mirrored.
type Placed = (u8, [f64; 3], [f64; 3], f64, bool);

fn placed(spread: f64) -> impl Strategy<Value = Placed> {
    (
        0_u8..7,
        uniform3(-spread..spread),
        uniform3(0.0..TAU),
        0.5..1.5,
        any::<bool>(),
    )
}

fn solid(&(shape, place, [yaw, pitch, roll], scale, mirrored): &Placed) -> Solid {
    let mesh = match shape {
        0 => cuboid(DVec3::new(2.0, 1.0, 0.6)),
        1 => sphere(0.8, 1),
        2 => cylinder(0.4, 2.0, 12, 1),
        3 => torus(0.8, 0.3, 12, 9),
        4 => tube(0.6, 1.0, 10, 2),
        5 => grid(DVec2::splat(2.0), 6, |at| 0.4 * (3.0 * at.x).sin() * at.y),
        _ => roughen(&sphere(0.8, 2), 0.05, 7),
    };
    let scale = DVec3::new(if mirrored { -scale } else { scale }, scale, scale);
    let turn = DQuat::from_euler(EulerRot::ZYX, yaw, pitch, roll);
    (
        mesh,
        DAffine3::from_scale_rotation_translation(scale, turn, place.into()),
    )
}

fn direction() -> impl Strategy<Value = DVec3> {
    (0.0..TAU, -1.0..1.0_f64)
        .prop_map(|(angle, z)| (DVec2::from_angle(angle) * (1.0 - z * z).sqrt()).extend(z))
}

fn from_outside(direction: DVec3, is_parallel: bool) -> View {
    let projection = match is_parallel {
        true => Projection::Parallel { height: 5.0 },
        false => Projection::Perspective { fov: 35.0 },
    };
    view(direction * 8.0, DVec3::ZERO, projection)
}

/// Boxes with corners on an integer grid: they touch, overlap, and share faces, edges and corners.
fn grid_blocks() -> impl Strategy<Value = Vec<([i8; 3], [i8; 3])>> {
    vec((uniform3(-2_i8..2), uniform3(1_i8..3)), 2..7)
}

fn blocks(boxes: &[([i8; 3], [i8; 3])]) -> Vec<Solid> {
    let high = |low: [i8; 3], size: [i8; 3]| std::array::from_fn(|k| f64::from(low[k] + size[k]));
    boxes
        .iter()
        .map(|&(low, size)| block(low.map(f64::from), high(low, size)))
        .collect()
}

/// Axes, face diagonals, body diagonals and knight's moves.
fn grid_direction() -> impl Strategy<Value = DVec3> {
    let steps = prop_oneof![3 => uniform3(-1_i8..2), 1 => uniform3(-2_i8..3)];
    steps.prop_map(|steps| {
        DVec3::from(if steps == [0; 3] { [0, -1, 0] } else { steps }.map(f64::from))
    })
}

#[test]
fn solids_that_pass_through_each_other() {
    let cases = (
        vec(placed(1.0), 2..5),
        any::<bool>(),
        direction(),
        any::<bool>(),
    );
    for_cases(cases, |(shapes, in_one_mesh, direction, is_parallel)| {
        let solids: Vec<_> = shapes.iter().map(solid).collect();
        judge(&solids, in_one_mesh, &from_outside(direction, is_parallel))
    });
}

#[test]
fn the_eye_inside_the_scene() {
    let cases = (
        vec(placed(2.0), 3..7),
        uniform3(-1.5..1.5),
        direction(),
        40.0..130.0,
        any::<bool>(),
    );
    for_cases(cases, |(shapes, eye, direction, fov, is_parallel)| {
        let mut solids: Vec<_> = shapes.iter().map(solid).collect();
        solids.push(block([-2.5; 3], [2.5; 3]));
        let projection = if is_parallel {
            Projection::Parallel { height: 4.0 }
        } else {
            Projection::Perspective { fov }
        };
        judge(
            &solids,
            false,
            &view(eye.into(), DVec3::from(eye) + direction, projection),
        )
    });
}

#[test]
fn grid_boxes_along_axes_and_diagonals() {
    for_cases((grid_blocks(), grid_direction()), |(boxes, direction)| {
        let view = view(
            direction * 12.0,
            DVec3::ZERO,
            Projection::Parallel { height: 8.0 },
        );
        judge(&blocks(&boxes), false, &view)
    });
}

#[test]
fn grid_boxes_from_a_point_of_the_grid() {
    for_cases(
        (grid_blocks(), grid_direction(), 3_u8..8),
        |(boxes, direction, steps)| {
            let view = view(
                direction * f64::from(steps),
                DVec3::ZERO,
                Projection::Perspective { fov: 90.0 },
            );
            judge(&blocks(&boxes), false, &view)
        },
    );
}

/// Turned, shrunk and moved far out, so that every coincidence holds only to within rounding.
#[test]
fn grid_boxes_after_rounding() {
    let cases = (grid_blocks(), grid_direction(), direction(), 0.0..PI, -6..6);
    for_cases(cases, |(boxes, direction, axis, angle, exponent)| {
        let (scale, turn) = (
            10_f64.powi(exponent) * 0.7,
            DQuat::from_axis_angle(axis, angle),
        );
        let away = DAffine3::from_scale_rotation_translation(
            DVec3::splat(scale),
            turn,
            axis * 3e4 * scale,
        );
        let solids: Vec<_> = blocks(&boxes)
            .into_iter()
            .map(|(mesh, place)| merged(&[(mesh, away * place)]))
            .collect();
        let projection = Projection::Parallel {
            height: 8.0 * scale,
        };
        judge(
            &solids,
            false,
            &view(
                away.transform_point3(direction * 12.0),
                away.translation,
                projection,
            ),
        )
    });
}

#[test]
fn invisibility_counts_the_surfaces_in_front() {
    for_cases(
        (vec(placed(1.0), 2..5), direction(), any::<bool>()),
        |(shapes, direction, is_parallel)| {
            let solids: Vec<_> = shapes.iter().map(solid).collect();
            let map = ViewMap::build(
                &model(&solids),
                &from_outside(direction, is_parallel),
                &WITH_HIDDEN,
            );
            Caster::new(&solids, &map).judge_invisibility(&map)
        },
    );
}

/// Its lobes are inside out, so it shows the backs of its faces although it is closed.
#[test]
fn a_closed_shell_that_passes_through_itself() {
    for_cases((direction(), any::<bool>()), |(direction, is_parallel)| {
        let mut mesh = sphere(1.5, 2);
        for position in &mut mesh.positions {
            position.z *= 0.8 * position.x + 0.37;
        }
        judge(
            &[(mesh, DAffine3::IDENTITY)],
            false,
            &from_outside(direction, is_parallel),
        )
    });
}
