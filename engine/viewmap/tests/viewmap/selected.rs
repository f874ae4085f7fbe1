//! Curvature lines and the verdicts of selection, as the map holds them.

use drypoint_cache::{FaceId, HalfEdge, LineKind};
use drypoint_lines::{CurveId, LineSample, LineSet, LineVertex};
use drypoint_viewmap::{LineFinder, Options, ViewMap};
use glam::DVec2;

use crate::graph::assert_planar;
use crate::scenes::*;

/// In pixels: the cube is small.
const UNIT: f32 = 0.3;

/// A cube with straight curves on its front. `judge` stands in for selection.
fn cube_with(curves: &[(LineKind, [f64; 2], [f64; 2])], judge: fn(&mut LineSample)) -> ViewMap {
    let options = Options {
        lines: FLAT.lines | LineKind::Ridge.into() | LineKind::Suggestive.into(),
        ..FLAT
    };
    let model = model(&[block([-1.0; 3], [1.0; 3])]);
    let finder = LineFinder::new(&model, &front(), &options);
    let (mut set, mut found) = (finder.mesh_lines(), LineSet::default());
    let geometry = &model.parts[0].geometry;
    let is_in_front = |face: &drypoint_cache::Face| {
        let mut corners = face.corners.iter();
        corners.all(|&corner| geometry.vertices[corner as usize].position.y < 0.0)
    };
    let face = geometry.faces.iter().position(is_in_front).unwrap();
    for &(kind, from, to) in curves {
        let vertex = |step: u8| {
            let mut vertex = LineVertex {
                pixel: DVec2::from(from).lerp(to.into(), f64::from(step) / 50.0),
                depth: 9.0,
                junction: None,
                ..set.vertices[0]
            };
            vertex.nature.kinds = kind.into();
            vertex.surface.half_edge = HalfEdge::new(FaceId(face as u32), 0);
            vertex
        };
        found.push(kind, (CurveId(kind as u32), 0.0), (0..=50).map(vertex));
    }
    finder.add_visible(&found, &mut set);
    set.sample(1.5);
    set.samples.iter_mut().for_each(judge);
    set.decide(&front(), UNIT, 1.0);
    ViewMap::new(finder, set, false)
}

#[test]
fn curvature_lines_join_the_graph() {
    let curves = [
        (LineKind::Ridge, [151.5, 150.0], [230.0, 150.0]),
        (LineKind::Suggestive, [200.3, 120.0], [200.3, 180.0]),
    ];
    let map = cube_with(&curves, |sample| {
        (sample.importance, sample.kept) = ((sample.pixel.y - 120.0) / 60.0, 0.75);
    });
    assert_planar(&map);
    assert_near(
        length_of(&map, |edge| edge.kind == LineKind::Ridge),
        80.0,
        1e-3,
    );
    let ridge = map.edge(map.edge_of(place_at(&map, [170.0, 150.0])));
    assert_eq!(
        ridge.vertices.map(|vertex| map.leaving(vertex).len()),
        [3, 4]
    );
    let place = place_at(&map, [200.3, 135.0]);
    assert_near(map.importance(place).into(), 0.25, 0.01);
    assert_eq!(map.kept(place), 0.75);
}

#[test]
fn a_place_has_the_verdict_of_its_own_line_and_no_other() {
    let beside = (LineKind::Ridge, [170.0, 101.0], [230.0, 101.0]);
    let map = cube_with(&[beside], |sample| {
        let is_removed = sample.pixel.y < 100.5 && (sample.pixel.x - 200.0).abs() < 25.0;
        sample.kept = f32::from(!is_removed);
    });
    let at = |pixel| place_at(&map, pixel);
    let pixels = [[160.0, 100.0], [200.0, 100.0], [200.0, 101.0]];
    assert_eq!(pixels.map(|pixel| map.kept(at(pixel))), [1.0, 0.0, 1.0]);
    assert_eq!(
        pixels.map(|pixel| map.is_kept(at(pixel))),
        [true, false, true]
    );
}

/// The ends of the curvature strokes that are kept, from left to right.
fn stroke_ends(map: &ViewMap) -> Vec<[i32; 2]> {
    let (set, mut ends) = (map.line_set(), Vec::new());
    for path in set
        .kept_paths(UNIT)
        .iter()
        .filter(|path| path.kind != LineKind::Crease)
    {
        let corners = set.corners(path);
        ends.extend(
            [corners[0], corners[corners.len() - 1]].map(|end| end.round().as_ivec2().to_array()),
        );
    }
    ends.sort_unstable();
    ends
}

#[test]
fn lines_that_run_on_in_one_direction_are_one_stroke_whatever_their_families() {
    let ends = |next: [f64; 2], last: [f64; 2]| {
        let curves = [
            (LineKind::Ridge, [160.0, 150.0], [200.0, 150.0]),
            (LineKind::Suggestive, next, last),
        ];
        stroke_ends(&cube_with(&curves, |sample| sample.kept = 1.0))
    };
    // After a gap, and overlapping a little to one side.
    assert_eq!(
        ends([205.0, 150.0], [240.0, 150.0]),
        [[160, 150], [240, 150]]
    );
    assert_eq!(
        ends([199.0, 151.0], [240.0, 151.0]),
        [[160, 150], [240, 151]]
    );
    // Too far on, and round a corner.
    assert_eq!(ends([215.0, 150.0], [240.0, 150.0]).len(), 4);
    assert_eq!(ends([203.0, 153.0], [203.0, 190.0]).len(), 4);
}

#[test]
fn a_line_that_just_crosses_another_ends_on_it() {
    let curves = [
        (LineKind::Ridge, [160.0, 150.0], [240.0, 150.0]),
        (LineKind::Suggestive, [200.0, 110.0], [200.0, 158.0]),
    ];
    let ends = stroke_ends(&cube_with(&curves, |sample| sample.kept = 1.0));
    assert_eq!(ends, [[160, 150], [200, 110], [200, 150], [240, 150]]);
}
