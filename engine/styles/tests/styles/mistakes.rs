//! What a newcomer to the language is likely to write, and to expect.

use drypoint_marks::{Stroke, plot};
use drypoint_styles::{Style, bundled};
use glam::DVec3;

use crate::scenes::*;

#[test]
fn luau_s_own_logic_on_a_rule_says_what_to_write() {
    for (rule, advice) in [
        ("is.visible and is.crease", "all("),
        ("its.length:above(3) and is.crease", "all("),
        ("(is.part('a')) and is.crease", "all("),
        ("heavy and is.crease", "all("),
        ("is.contour or is.crease", "any("),
        ("not is.outline", "none("),
        ("not (any(is.outline))", "none("),
        ("its.length > 10", ":above("),
        ("10 <= its.length", ":above("),
        ("({ its.length })[1] > 10", ":above("),
        ("its.pass == 2", ":equals("),
        ("if is.outline then 1 else 0", "when("),
    ] {
        let source =
            format!("local heavy = any(is.outline)\nlayer('a'):select({rule}):chain():draw()");
        let error = line().error(&source);
        assert!(
            error.starts_with("test:2:") && error.contains(advice),
            "{rule}: {error}"
        );
    }
}

#[test]
fn logic_that_chooses_between_rules_is_no_mistake() {
    for rule in [
        "on and is.visible or is.hidden",
        "if on then is.visible else is.hidden",
        "missing or is.visible",
        "(function(given) return given or is.hidden end)(is.visible)",
        "function(curve) return curve.visible and curve:get(its.length) > 3 and not curve:get(is.closed) end",
        "is.visible --[[ and not is.hidden ]]",
        "none(is.part('not is.outline and'))",
    ] {
        let source =
            format!("local on, missing = true, nil\nlayer('a'):select({rule}):chain():draw()");
        assert_eq!(line().draw(&source).strokes().count(), 1, "{rule}");
    }
}

#[test]
fn neighbouring_strokes_have_independent_random_numbers() {
    let hairs = ball().chained(":shade(hatch(20, 1.5), thickness(1 + its.random()))");
    let values: Vec<f32> = hairs
        .iter()
        .map(|hair| hair.points[0].width() - 1.5)
        .collect();
    let mean =
        |term: fn(&[f32]) -> f32| values.windows(2).map(term).sum::<f32>() / values.len() as f32;
    assert!(values.len() > 300);
    assert_near(
        [mean(|pair| pair[0]), mean(|pair| pair[0] * pair[0])],
        [0.0, 1.0 / 12.0],
        0.04,
    );
    assert_near([12.0 * mean(|pair| pair[0] * pair[1])], [0.0], 0.15);
}

#[test]
fn every_bundled_style_plots_its_whole_outline_with_the_first_of_two_pens() {
    let mut scene = ball();
    scene.model = Scene::of(vec![("block", block([200.0, 150.0, 0.0], [150.0; 3]))]).model;
    scene.view = view_from(DVec3::new(400.0, -300.0, -800.0), 330.0);
    let outline = ink(&scene.layer(":select(is.outline):chain()")) as f32;
    for style in bundled() {
        let drawing = scene
            .try_draw(&Style::load(style.name).unwrap(), &settings())
            .unwrap();
        let pens = plot(&drawing, &[0.5, 0.2], 0.0).layers;
        let heavy: f32 = pens[0].strokes.iter().map(Stroke::length).sum();
        assert!(
            pens.len() <= 2 && pens[0].name == "1 pen 0.5mm",
            "{}",
            style.name
        );
        assert!(
            heavy > 0.85 * outline,
            "{}: {heavy} of {outline}",
            style.name
        );
    }
}
