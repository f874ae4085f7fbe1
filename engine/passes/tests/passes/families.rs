//! Where each view-dependent family lies on a straight rib, whose answer is known.

use drypoint_cache::LineKind;
use drypoint_lines::Projection;
use drypoint_samples::grid;
use glam::DVec2;

use crate::support::*;

const WIDTH: f64 = 0.08;

/// Where a family's lines cross the middle of a bell-shaped rib along Y, in the rib's widths.
fn crossings(kind: LineKind, eye: [f64; 3]) -> Vec<f64> {
    let rib = grid(DVec2::splat(2.0), 220, |p| {
        0.05 * (-(p.x / WIDTH).powi(2)).exp()
    });
    let view = view(eye, Projection::Parallel { height: 2.2 });
    let result = Fixture::new(rib).draw(&view, &tuned(only(&[kind]), |tuning| tuning.detail = 0.7));
    let points = result
        .kept(kind)
        .into_iter()
        .map(|point| view.unproject(point.pixel.as_dvec2(), point.depth));
    let mut places: Vec<_> = points
        .filter(|point| point.y.abs() < 0.5)
        .map(|point| point.x / WIDTH)
        .collect();
    assert!(places.len() > 75, "{kind}: {}", places.len());
    places.sort_by(f64::total_cmp);
    places.dedup_by(|a, b| *a - *b < 0.2);
    places
}

#[track_caller]
fn assert_near(found: &[f64], expected: &[f64]) {
    let is_near = found.iter().zip(expected).all(|(a, b)| (a - b).abs() < 0.2);
    assert!(is_near && found.len() == expected.len(), "{found:?}");
}

#[test]
fn a_suggestive_contour_lies_on_the_inflection_that_faces_away() {
    assert_near(&crossings(LineKind::Suggestive, [3.0, 0.0, 3.0]), &[-0.71]);
}

#[test]
fn a_suggestive_highlight_lies_on_the_one_that_faces_the_eye() {
    assert_near(
        &crossings(LineKind::SuggestiveHighlight, [3.0, 0.0, 1.0]),
        &[0.71],
    );
}

#[test]
fn a_principal_highlight_runs_along_the_top_when_seen_lengthwise() {
    assert_near(
        &crossings(LineKind::PrincipalHighlight, [0.0, -3.0, 3.0]),
        &[0.0],
    );
}

#[test]
fn apparent_ridges_are_the_ridge_and_the_valleys_when_seen_squarely() {
    assert_near(
        &crossings(LineKind::ApparentRidge, [0.0, 0.0, 3.0]),
        &[-1.25, 0.0, 1.25],
    );
}

#[test]
fn demarcating_curves_lie_on_both_inflections() {
    assert_near(
        &crossings(LineKind::Demarcating, [0.0, 1.0, 3.0]),
        &[-0.71, 0.71],
    );
}
