//! Depth, linking, visibility and ink.

use drypoint_cache::LineKind;
use drypoint_passes::{PassSettings, Show};
use drypoint_samples::{cuboid, merge, sphere, transformed};
use glam::{DAffine3, DVec3, IVec2, Vec2};

use crate::support::*;

pub fn moved(mesh: &drypoint_import::RawMesh, by: [f64; 3]) -> drypoint_import::RawMesh {
    transformed(mesh, DAffine3::from_translation(by.into()))
}

#[test]
fn a_still_view_never_changes() {
    let mut fixture = Fixture::new(carved_ball());
    let first = fixture.draw(&three_quarters(), &usual());
    fixture.draw(&from_above(3.0), &usual());
    let again = fixture.draw(&three_quarters(), &usual());
    assert!(first.pixels == again.pixels && first.curves == again.curves);
}

#[test]
fn a_sphere_is_one_closed_circle_on_empty_paper() {
    let result = Fixture::new(sphere(1.0, 6)).draw(&from_above(2.4), &usual());
    let [circle] = &result.curves[..] else {
        panic!("{} curves", result.curves.len());
    };
    assert_eq!(
        circle.points[0].pixel,
        circle.points[circle.points.len() - 1].pixel
    );
    let off_circle = |pixel: Vec2| (pixel.distance(Vec2::splat(300.0)) - 250.0).abs();
    assert!(
        circle
            .points
            .iter()
            .all(|point| off_circle(point.pixel) < 0.3 && point.outline && point.kept == 1.0)
    );
    assert!(
        circle
            .points
            .windows(2)
            .all(|pair| (pair[0].pixel.distance(pair[1].pixel) - 2.0).abs() < 0.2)
    );
    assert!(
        circle
            .points
            .iter()
            .all(|point| (point.depth - 2.4).abs() < 0.01)
    );
    let widths = circle.points.iter().map(|point| point.width);
    let reach = widths.fold(0.0, f32::max) / 2.0 + 0.5;
    assert!(reach < 3.5, "{reach}");
    assert!(
        result
            .ink()
            .all(|pixel| off_circle(pixel.as_vec2() + 0.5) < reach)
    );
}

#[test]
fn a_cube_shows_its_nine_near_edges_whole_however_wide_the_pen() {
    let view = three_quarters();
    let settings = tuned(usual(), |tuning| tuning.width = 6.0);
    let result = Fixture::new(cuboid(DVec3::splat(1.2))).draw(&view, &settings);
    for (axis, a, b) in (0..12).map(|k| (k / 4, k % 2 == 0, k % 4 < 2)) {
        for along in [-0.3, 0.1, 0.35] {
            let mut point = DVec3::splat(along);
            point[(axis + 1) % 3] = if a { 0.6 } else { -0.6 };
            point[(axis + 2) % 3] = if b { 0.6 } else { -0.6 };
            let pixel = view.project(view.to_view(point)).as_ivec2();
            let beside = [IVec2::X, IVec2::Y, IVec2::NEG_X, IVec2::NEG_Y]
                .map(|side| result.at(pixel + 2 * side)[3]);
            assert_eq!(beside == [255; 4], a || b, "{point}");
        }
    }
}

#[test]
fn a_sheet_hides_one_that_lies_just_beneath_it() {
    let plate = |side: f64, z: f64| moved(&cuboid(DVec3::new(side, side, 0.002)), [0.0, 0.0, z]);
    let settings = usual();
    let both = Fixture::new(merge(&[plate(1.5, 0.0), plate(1.0, -0.012)]))
        .draw(&three_quarters(), &settings);
    let top = Fixture::new(plate(1.5, 0.0)).draw(&three_quarters(), &settings);
    assert_eq!(both.mismatch(&top, 1), 0.0);
}

#[test]
fn the_far_edge_of_a_thin_plate_is_one_unbroken_line() {
    let plate = |side: f64, z: f64| moved(&cuboid(DVec3::new(side, side, 0.006)), [0.0, 0.0, z]);
    let view = three_quarters();
    let result = Fixture::new(merge(&[plate(1.0, 0.0), plate(1.6, -0.02)])).draw(&view, &usual());
    for step in -45..=45 {
        let along = f64::from(step) / 100.0;
        for point in [
            DVec3::new(-0.5, along, 0.003),
            DVec3::new(along, -0.5, 0.003),
        ] {
            let pixel = view.project(view.to_view(point)).as_ivec2();
            assert!(result.has_ink_near(pixel, 1), "{point}");
        }
    }
    // Four edges of each top, and two of each bottom, with the three short ones between.
    let creases = result
        .curves
        .iter()
        .filter(|curve| curve.kind == LineKind::Crease);
    assert!(creases.count() <= 2 * (4 + 2 + 3));
}

#[test]
fn the_inside_out_lobe_of_a_closed_shell_hides_what_is_in_it() {
    // A box whose right end is turned over, so that its top passes through its bottom.
    let mut twisted = cuboid(DVec3::new(2.0, 1.0, 1.0));
    for corner in twisted.positions.iter_mut().filter(|corner| corner.x > 0.0) {
        corner.z *= -0.5;
    }
    let first = twisted.positions.len() as u32;
    (twisted.positions).extend([DVec3::new(0.9, -0.3, 0.0), DVec3::new(0.9, 0.3, 0.0)]);
    twisted.wires.push([first, first + 1]);
    let settings = only(&[LineKind::Wire, LineKind::Intersection]);
    let result = Fixture::new(twisted).draw(&from_above(3.0), &settings);
    assert!(!result.kept(LineKind::Intersection).is_empty());
    assert!(result.kept(LineKind::Wire).is_empty());
}

#[test]
fn lists_that_overflow_grow_and_drop_nothing() {
    let ticks = (0..280 * 280).map(|k| (f64::from(20 + k % 280 * 2), f64::from(20 + k / 280 * 2)));
    let ticks: Vec<_> = ticks
        .map(|(x, y)| [[x, y + 0.5], [x + 1.0, y + 0.5]])
        .collect();
    let settings = PassSettings {
        eliminate: false,
        ..only(&[LineKind::Wire])
    };
    let mut fixture = Fixture::new(wires(&ticks));
    let result = fixture.draw(&from_above(600.0), &settings);
    assert!(result.stats.retries > 0);
    assert_eq!(result.curves.len(), ticks.len());
    assert_eq!(fixture.draw(&from_above(600.0), &settings).stats.retries, 0);
}

#[test]
fn every_intermediate_picture_shows_something_of_its_own() {
    for route in routes() {
        let mut fixture = Fixture::by(route, carved_ball());
        let pictures = Show::ALL.map(|show| {
            fixture
                .draw(&three_quarters(), &PassSettings { show, ..usual() })
                .pixels
        });
        for (index, picture) in pictures.iter().enumerate() {
            let colors: std::collections::HashSet<_> = picture.iter().collect();
            assert!(
                colors.len() > 20 && !pictures[..index].contains(picture),
                "{:?}",
                Show::ALL[index]
            );
        }
    }
}
