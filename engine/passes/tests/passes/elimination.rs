//! The effects in the figures of the importance paper.

use drypoint_cache::LineKind;
use drypoint_lines::View;
use drypoint_passes::PassSettings;
use drypoint_samples::{cuboid, displace, sphere};
use glam::{DVec2, DVec3, Vec2};

use crate::support::*;

fn drawn(lines: &[[[f64; 2]; 2]], settings: &PassSettings) -> Drawn {
    Fixture::new(wires(lines)).draw(&from_above(600.0), settings)
}

fn upright(x: f64, half_length: f64) -> [[f64; 2]; 2] {
    [[x, 300.0 - half_length], [x, 300.0 + half_length]]
}

/// A line through a point at an angle.
fn slanted(through: DVec2, degrees: f64) -> [[f64; 2]; 2] {
    let half = DVec2::from_angle(degrees.to_radians()) * 40.0;
    [(through - half).into(), (through + half).into()]
}

/// How much of each wire is left.
fn shares_kept(result: &Drawn) -> Vec<f32> {
    let wires = result
        .curves
        .iter()
        .filter(|curve| curve.kind == LineKind::Wire);
    wires
        .map(|curve| {
            curve.points.iter().map(|point| point.kept).sum::<f32>() / curve.points.len() as f32
        })
        .collect()
}

/// The middles of a 5 by 5 grid of places, each with an angle of its own.
fn places() -> impl Iterator<Item = (DVec2, f64)> {
    (0..25).map(|k| {
        (
            DVec2::new(f64::from(k % 5), f64::from(k / 5)) * 100.3 + 100.0,
            f64::from(k) * 7.5,
        )
    })
}

#[test]
fn dense_lines_are_thinner_than_a_lone_one() {
    let dense = (0..20).map(|k| upright(300.5 + 5.0 * f64::from(k), 200.0));
    let lines: Vec<_> = dense.chain([upright(100.5, 200.0)]).collect();
    let result = drawn(&lines, &usual());
    assert!(shares_kept(&result).iter().all(|&share| share > 0.99));
    let (lone, among) = (
        result.width_across(300, 90..110),
        result.width_across(300, 348..353),
    );
    assert!(among < 0.9 * lone && among > 0.8, "{among} {lone}");
}

#[test]
fn crossing_lines_both_survive() {
    for apart in [45.0, 60.0, 90.0] {
        let lines: Vec<_> = places()
            .flat_map(|(at, angle)| [slanted(at, angle), slanted(at, angle + apart)])
            .collect();
        let shares = shares_kept(&drawn(&lines, &usual()));
        assert!(
            shares.len() == 50 && shares.iter().all(|&share| share == 1.0),
            "{apart}: {shares:?}"
        );
    }
}

#[test]
fn of_two_equal_parallel_lines_exactly_one_survives_at_any_angle() {
    for gap in [0.3, 1.5, 2.8] {
        let pair = |(at, angle): (DVec2, f64)| {
            let aside = DVec2::from_angle(angle.to_radians()).perp() * gap;
            [slanted(at, angle), slanted(at + aside, angle)]
        };
        let shares = shares_kept(&drawn(
            &places().flat_map(pair).collect::<Vec<_>>(),
            &usual(),
        ));
        let count = |is: fn(f32) -> bool| shares.iter().filter(|&&share| is(share)).count();
        assert_eq!(
            (count(|share| share == 1.0), count(|share| share == 0.0)),
            (25, 25),
            "{gap}: {shares:?}"
        );
    }
}

#[test]
fn a_removed_line_suppresses_nothing() {
    let result = drawn(
        &[
            upright(300.0, 250.0),
            upright(302.8, 150.0),
            upright(305.6, 80.0),
        ],
        &usual(),
    );
    let has = |x: f32| {
        result
            .kept(LineKind::Wire)
            .iter()
            .any(|point| (point.pixel.x - x).abs() < 0.1)
    };
    assert_eq!([300.0, 302.8, 305.6].map(has), [true, false, true]);
}

#[test]
fn a_line_fades_as_its_neighbour_nears() {
    let kept = |step: i32| {
        let shares = shares_kept(&drawn(
            &[
                upright(300.0, 250.0),
                upright(302.9 + 0.2 * f64::from(step), 100.0),
            ],
            &usual(),
        ));
        shares.into_iter().fold(1.0, f32::min)
    };
    let shares: Vec<_> = (0..8).map(kept).collect();
    assert!(shares[0] == 0.0 && shares[7] == 1.0, "{shares:?}");
    assert!(
        shares
            .windows(2)
            .all(|pair| (0.0..0.5).contains(&(pair[1] - pair[0]))),
        "{shares:?}"
    );
}

#[test]
fn both_sides_of_a_thin_rod_stay_at_any_detail() {
    let rod = cuboid(DVec3::new(3.0, 400.0, 3.0));
    let result = Fixture::new(rod).draw(
        &from_above(600.0),
        &tuned(usual(), |tuning| tuning.detail = 0.0),
    );
    for side in [298.5, 301.5] {
        let on_side = result
            .kept(LineKind::Crease)
            .into_iter()
            .filter(|point| (point.pixel.x - side).abs() < 0.1);
        assert!(on_side.count() > 195);
    }
}

#[test]
fn a_calm_surface_is_left_empty() {
    let ripples = |p: DVec3| 0.0015 * (40.0 * p.x + 3.0 * p.y).sin();
    let mut fixture = Fixture::new(displace(&sphere(1.0, 6), |p| {
        if p.x > 0.0 {
            carving(p) * p.x.min(0.2) * 5.0
        } else {
            ripples(p)
        }
    }));
    let is_calm = |pixel: Vec2| pixel.x < 270.0 && pixel.distance(Vec2::splat(300.0)) < 200.0;
    let all = fixture.draw(
        &from_above(2.4),
        &PassSettings {
            eliminate: false,
            ..usual()
        },
    );
    let drawing = fixture.draw(&from_above(2.4), &usual());
    assert!(all.inner_length(is_calm) > 500.0);
    assert_eq!(drawing.inner_length(is_calm), 0.0);
    assert!(drawing.inner_length(|pixel| pixel.x > 330.0) > 300.0);
}

#[test]
fn a_smaller_picture_has_fewer_lines() {
    let fine = |p: DVec3| 0.004 * (60.0 * p.y + 4.0 * p.x).sin() + carving(p);
    let mut fixture = Fixture::new(displace(&sphere(1.0, 6), fine));
    let [large, small] = [1200, 150].map(|side| {
        let view = View::new(three_quarters().camera, glam::UVec2::splat(side)).unwrap();
        fixture
            .draw(&view, &PassSettings::default())
            .inner_length(|_| true)
            / side as f32
    });
    assert!(small > 0.0 && small < 0.6 * large, "{small} {large}");
}

#[test]
fn detail_only_adds_lines_to_the_bare_outline() {
    let mut fixture = Fixture::new(carved_ball());
    let results: Vec<_> = (0..=5)
        .map(|step| {
            fixture.draw(
                &three_quarters(),
                &tuned(usual(), |tuning| tuning.detail = step as f32 / 5.0),
            )
        })
        .collect();
    let lengths: Vec<_> = results
        .iter()
        .map(|result| result.inner_length(|_| true))
        .collect();
    assert!(
        lengths[0] < 20.0 && lengths.is_sorted() && lengths[5] > 1.3 * lengths[1],
        "{lengths:?}"
    );
    for pair in results.windows(2) {
        assert!(pair[0].share_missing_from(&pair[1], 6) < 0.02);
    }
}
