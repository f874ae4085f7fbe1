use drypoint_samples::{grid, transformed};
use drypoint_styles::{Settings, Style};
use glam::{DAffine3, DVec2, DVec3};

use crate::scenes::*;

/// Checks each rule's value over the first stroke that `steps` make, by reading it in a function.
#[track_caller]
fn assert_values(scene: &Scene, steps: &str, cases: &[(&str, f64)]) {
    for (rule, expected) in cases {
        let message = scene.error(&format!(
            "needs('importance') local rule = {rule}
            layer('a'){steps}:select(function(stroke) error('=' .. tostring(stroke:get(rule * 1)) .. '=') end):draw()"
        ));
        let value: f64 = message
            .split('=')
            .nth(1)
            .and_then(|text| text.parse().ok())
            .unwrap_or_else(|| panic!("{message}"));
        assert!(
            (value - expected).abs() <= 0.002 + 0.02 * expected.abs(),
            "{rule} is {value}, not {expected}"
        );
    }
}

#[test]
fn rules_compose() {
    assert_values(
        &line(),
        ":chain()",
        &[
            ("(its.length + 10 - 4) * 2 / 4", 103.0),
            ("2 ^ (its.length % 7)", 16.0),
            ("(-its.length):abs()", 200.0),
            ("(its.length / 70):floor()", 2.0),
            ("its.length:at_least(250)", 250.0),
            ("its.length:at_most(50)", 50.0),
            ("its.length:from(100, 500)", 0.25),
            ("its.length:from(150, 100)", 0.0),
            ("its.length:from(100, 500):ease()", 0.156),
            ("its.length:from(100, 500):to(10, 20, 0)", 15.0),
            ("its.length:above(199) + its.length:below(199)", 1.0),
            ("its.length:equals(200) + its.length:between(0, 100)", 1.0),
            (
                "all(true, is.wire) + 2 * any(false, is.crease) + 4 * none(is.crease, false)",
                5.0,
            ),
            ("rule(function(stroke) return stroke.length end) + 1", 201.0),
        ],
    );
}

#[test]
fn aggregates_sum_up_the_points() {
    assert_values(
        &line(),
        ":chain()",
        &[
            ("its.x:min()", 100.0),
            ("its.x:max()", 300.0),
            ("its.x:first()", 100.0),
            ("its.x:last()", 300.0),
            ("its.x:variance()", 200.0 * 200.0 / 12.0),
            ("its.t ^ 2", 0.25),
            ("(its.t ^ 2):mean()", 1.0 / 3.0),
            ("its.x:above(251):mean()", 0.244),
            (
                "(its.x:above(200):blur(20) - 0.5):abs():below(0.4):mean():between(0.15, 0.35)",
                1.0,
            ),
        ],
    );
}

#[test]
fn properties_of_the_stroke() {
    assert_values(
        &elbow(),
        ":chain():shade(thickness(3), alpha(0.4))",
        &[
            ("its.y:min()", 100.0),
            ("its.across", 0.7),
            ("its.down", 0.8),
            ("its.distance(1, 1):max()", 2.0),
            ("its.s:max()", 250.0),
            ("its.thickness", 3.0),
            ("its.alpha", 0.4),
            ("its.direction:max()", 90.0),
            ("its.direction:first()", 0.0),
            ("its.turn(5):max()", 90.0),
            ("its.tip(50, 0):first() + 2 * its.tip(50, 0):last()", 2.0),
            ("is.closed", 0.0),
        ],
    );
    assert_values(
        &ball(),
        ":select(is.visible):chain()",
        &[("its.curvature * 100", -1.0), ("is.closed", 1.0)],
    );
}

#[test]
fn properties_of_the_scene() {
    let slope = Scene::of(vec![(
        "wire",
        wire([[100.0, 150.0, 0.0], [220.0, 150.0, 160.0]]),
    )]);
    assert_values(
        &slope,
        ":chain()",
        &[
            ("its.depth - 1000", 80.0),
            ("its.farness", 0.5),
            ("its.world_x", 160.0),
            ("its.world_y", 150.0),
            ("its.world_z:max()", 160.0),
            ("its.length_3d", 200.0),
        ],
    );
    assert_values(
        &ball(),
        ":select(is.visible):chain()",
        &[
            ("its.facing:max()", 0.0),
            (
                "(its.light(1, 0, 0) - its.across):abs():max():below(0.02)",
                1.0,
            ),
            (
                "(its.light(0, 1, 0) + its.down - 1):abs():max():below(0.02)",
                1.0,
            ),
            (
                "is.contour + is.silhouette + is.outline + is.material('PAINT')",
                4.0,
            ),
            ("its.relief", 1.0),
        ],
    );
}

#[test]
fn properties_of_occlusion() {
    let scene = post_and_beam();
    assert_values(
        &scene,
        ":select(is.visible, is.in_front_of('beam')):chain()",
        &[
            ("its.length", 40.0),
            ("its.depth_gap", 200.0),
            ("its.crease_angle", 90.0),
            ("is.crease + its.part_number + is.outline", 2.0),
            (
                "is.t_junction:first() + is.junction:last() + is.y_junction:max() + is.cusp:max()",
                2.0,
            ),
            ("its.valence:max()", 3.0),
        ],
    );
    assert_values(
        &scene,
        ":select(is.behind('p?st'), is.part('nut, beam')):chain()",
        &[
            ("its.invisibility", 2.0),
            ("its.part_number", 2.0),
            ("is.material('paint')", 0.0),
        ],
    );
    assert_values(
        &scene,
        ":select(is.visible, is.part('beam')):chain()",
        &[
            ("its.clearance(12):max()", 12.0),
            ("its.clearance(12):min():below(1)", 1.0),
        ],
    );
}

#[test]
fn a_border_is_a_silhouette() {
    let sheet = grid(DVec2::splat(100.0), 2, |_| 0.0);
    let mut scene = Scene::of(vec![(
        "sheet",
        transformed(
            &sheet,
            DAffine3::from_translation(DVec3::new(200.0, 150.0, 0.0)),
        ),
    )]);
    scene.view = view_from(DVec3::new(300.0, -500.0, -800.0), 300.0);
    assert_values(
        &scene,
        ":chain()",
        &[
            ("is.border + is.silhouette + is.closed", 3.0),
            ("is.intersection + is.material_boundary", 0.0),
        ],
    );
}

#[test]
fn a_priori_density_by_scale_and_direction() {
    let middle = ":select(its.y:between(114, 116)):chain():keep(its.x:between(140, 160))";
    assert_values(
        &comb(),
        middle,
        &[
            ("its.density(4)", 1.0 / 3.0),
            ("its.density(4, 0)", 1.0 / 3.0),
            ("its.density(4, 90)", 0.0),
            ("its.density_gradient(4):below(0.01)", 1.0),
        ],
    );
    assert_values(
        &comb(),
        ":select(its.y:below(101)):chain()",
        &[("its.density_gradient(4):above(0.08)", 1.0)],
    );
}

#[test]
fn importance_and_verdicts_come_from_selection() {
    let wire = wire([[100.0, 150.0, 0.0], [300.0, 150.0, 0.0]]);
    let mut scene = Scene::of(vec![
        ("wire", wire),
        ("wall", block([200.0, 150.0, 50.0], [300.0, 200.0, 10.0])),
    ]);
    scene.judge = Some(|sample| {
        sample.importance = 0.75;
        sample.kept = if sample.is_outline() { 1.0 } else { 0.25 };
    });
    assert_values(
        &scene,
        ":select(is.wire):chain()",
        &[
            ("its.importance", 0.75),
            ("its.kept", 0.25),
            ("is.important", 0.0),
        ],
    );
    assert_values(
        &scene,
        ":select(is.outline):chain()",
        &[("is.important", 1.0)],
    );
    assert!(
        scene
            .error("layer('a'):select(function(e) return e.kept end):chain():draw()")
            .contains("needs(\"importance\")")
    );
}

const NOISY: &str =
    "layer('a'):chain():shade(thickness(1 + its.noise(30)), alpha(0.5 + its.random() / 2)):draw()";

fn noise_along(scene: &Scene, seed: u64) -> Vec<f32> {
    let drawing = scene
        .try_draw(
            &Style::from_source("test", NOISY),
            &Settings { seed, ..settings() },
        )
        .unwrap();
    let stroke = &drawing.layers[0].strokes[0];
    let [left, _, right, _] = bounds(stroke);
    let widths =
        (1..40).map(|i| at_x(stroke, left + (right - left) * i as f32 / 40.0).width() - 1.0);
    widths.chain([stroke.points[0].color[3]]).collect()
}

fn largest_difference(a: &[f32], b: &[f32]) -> f32 {
    a.iter()
        .zip(b)
        .map(|(a, b)| (a - b).abs())
        .fold(0.0, f32::max)
}

#[test]
fn noise_follows_the_seed() {
    let noise = noise_along(&line(), 1);
    assert_eq!(noise, noise_along(&line(), 1));
    assert!(largest_difference(&noise, &noise_along(&line(), 2)) > 0.3);
    assert!(noise.iter().all(|value| (0.0..=1.0).contains(value)));
    assert!(largest_difference(&noise, &noise[3..]) > 0.3);
    assert_values(
        &line(),
        ":chain()",
        &[(
            "(its.noise(30, 1) - its.noise(30, 2)):abs():max():above(0.3)",
            1.0,
        )],
    );
}

#[test]
fn noise_stays_on_the_model_as_the_camera_turns_and_zooms() {
    let mut scene = line();
    let mut last = noise_along(&scene, 0);
    for step in 1..=30 {
        let angle = f64::from(step).to_radians();
        let eye = DVec3::new(angle.sin(), 0.0, -angle.cos()) * EYE_DISTANCE;
        scene.view = view_from(eye, 300.0 * 1.03_f64.powi(step));
        let next = noise_along(&scene, 0);
        assert!(largest_difference(&last, &next) < 0.1, "step {step}");
        last = next;
    }
}

#[test]
fn paints_mix_and_keep_their_hue() {
    let color = |paint: &str| {
        at_x(
            &post_and_beam().chained(&format!(":select(is.part('post')):shade(color({paint}))"))[0],
            200.0,
        )
        .color
    };
    assert_near(color("its.surface"), [1.0, 0.0, 0.0, 1.0], 0.0);
    assert_near(
        color("rgb(0.25, its.across, 1)"),
        [0.25, 0.5, 1.0, 1.0],
        0.01,
    );
    assert_near(
        color("ramp(0.75, 'black', '#00ff00', its.surface)"),
        [0.5, 0.5, 0.0, 1.0],
        0.01,
    );
    assert_near(
        color("ramp(0.5, its.ink, '#ffffff00')"),
        [0.5, 0.5, 0.5, 0.5],
        0.01,
    );
    assert_near(
        color("function(point) return vector.create(0, point.across, 0) end"),
        [0.0, 0.5, 0.0, 1.0],
        0.01,
    );
    let (darker, lighter) = (
        color("its.surface:darken(0.4)"),
        color("its.surface:lighten(0.5)"),
    );
    assert!(
        darker[0] < 0.7 && darker[0] > darker[1] + 0.3 && lighter[0] > 0.99 && lighter[1] > 0.3
    );
    assert!(
        color("paint('#eee'):contrast(0.3)")[0] < 0.7
            && color("paint('#111'):contrast(0.3)")[0] > 0.3
    );
}

#[test]
fn a_speck_is_short_and_off_the_outline() {
    let specks = |length: u32| {
        sorted_lengths(&post_and_beam().layer(&format!(
            ":select(is.visible):chain(by.none):select(is.speck({length}))"
        )))
    };
    assert_eq!((specks(30), specks(500)), (vec![], vec![40, 40]));
}
