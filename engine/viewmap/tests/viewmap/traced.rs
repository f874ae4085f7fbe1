//! What the real-time passes add to the map.

use drypoint_cache::{InstanceId, LineKind};
use drypoint_lines::{TracedCurve, TracedPoint};
use drypoint_viewmap::{Options, ViewMap};
use glam::Vec2;

use crate::graph::assert_planar;
use crate::scenes::*;

/// A straight curve on the front of a cube. Its importance rises from 0 to 1.
fn curve(kind: LineKind, from: [f32; 2], to: [f32; 2], kept: f32) -> TracedCurve {
    let point = |step: u8| TracedPoint {
        pixel: Vec2::from(from).lerp(to.into(), f32::from(step) / 50.0),
        depth: 9.0,
        face: None,
        importance: f32::from(step) / 50.0,
        kept,
        width: 1.0,
        outline: false,
    };
    TracedCurve {
        kind,
        instance: InstanceId(0),
        points: (0..=50).map(point).collect(),
    }
}

fn cube_with(traced: &[TracedCurve]) -> ViewMap {
    let lines = FLAT.lines | LineKind::Ridge.into() | LineKind::Suggestive.into();
    ViewMap::build(
        &model(&[block([-1.0; 3], [1.0; 3])]),
        &front(),
        &Options {
            lines,
            traced,
            ..FLAT
        },
    )
}

#[test]
fn curvature_lines_join_the_graph() {
    let map = cube_with(&[
        curve(LineKind::Ridge, [151.5, 150.0], [230.0, 150.0], 1.0),
        curve(LineKind::Suggestive, [200.3, 120.0], [200.3, 180.0], 0.25),
        curve(LineKind::Valley, [160.0, 120.0], [180.0, 120.0], 1.0),
    ]);
    assert_planar(&map);
    let length = |kind| length_of(&map, |edge| edge.kind == kind);
    assert_near(length(LineKind::Ridge), 80.0, 1e-3);
    assert_eq!(length(LineKind::Valley), 0.0, "it was not asked for");
    let ridge = map.edge(map.edge_of(place_at(&map, [170.0, 150.0])));
    assert_eq!(
        ridge.vertices.map(|vertex| map.leaving(vertex).len()),
        [3, 4]
    );
    let place = place_at(&map, [200.3, 135.0]);
    assert_near(map.importance(place).into(), 0.25, 0.01);
    assert_eq!(map.kept(place), 0.25);
}

#[test]
fn exact_lines_take_the_verdict_of_the_curve_along_them() {
    let mut along = curve(LineKind::Crease, [150.0, 100.8], [250.0, 100.8], 1.0);
    along.points[20..30]
        .iter_mut()
        .for_each(|point| point.kept = 0.0);
    let map = cube_with(&[
        along,
        curve(LineKind::Crease, [200.0, 160.0], [200.0, 200.0], 0.0),
    ]);
    assert_near(length_of(&map, |_| true), 400.0, 1e-6);
    let top = |x| place_at(&map, [x, 100.0]);
    assert_near(map.importance(top(225.0)).into(), 0.75, 0.02);
    assert_eq!(
        [170.0, 200.0, 230.0].map(|x| map.kept(top(x))),
        [1.0, 0.0, 1.0]
    );
    assert_eq!(
        map.kept(place_at(&map, [200.0, 200.0])),
        1.0,
        "that curve runs across it"
    );
}
