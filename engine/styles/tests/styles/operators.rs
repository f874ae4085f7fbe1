use drypoint_cache::{LineKind, LineKinds};
use drypoint_styles::{ParameterKind, ParameterValue, Settings, Style, StyleError};

use crate::scenes::*;

#[test]
fn a_layer_starts_with_every_edge_and_select_and_reject_narrow_it() {
    let scene = post_and_beam();
    assert_eq!(ink(&scene.layer(":select(is.visible):chain()")), 440 + 440);
    assert_eq!(
        ink(&scene.layer(":select(is.hidden, is.part('beam')):chain()")),
        40
    );
    assert_eq!(
        ink(&scene.layer(":select(is.visible):reject(is.part('post'), is.wire):chain()")),
        440
    );
    assert_eq!(ink(&scene.layer(":select(is.part('beam')):chain()")), 480);
    assert_eq!(
        lengths(&scene.chained(":select(its.length:above(300))")),
        [440]
    );
}

#[test]
fn sort_takes_keys_in_turn_or_a_comparison() {
    let first_three =
        |order: &str| lengths(&comb().chained(&format!(":sort({order})")))[..3].to_vec();
    assert_eq!(first_three("its.length"), [100, 110, 120]);
    assert_eq!(first_three("-its.length"), [210, 200, 190]);
    assert_eq!(
        first_three("its.length:above(125), -its.y"),
        [120, 110, 100]
    );
    assert_eq!(
        first_three("function(stroke) return -stroke.length end"),
        [210, 200, 190]
    );
    assert_eq!(
        first_three("function(a, b) return a.length > b.length end"),
        [210, 200, 190]
    );
    assert_eq!(lengths(&comb().layer(":sort(-its.length):chain()"))[0], 210);
}

#[test]
fn one_splitting_rule_partitions_a_stroke() {
    assert_eq!(
        lengths(&line().chained(":split(is.every(60))")),
        [60, 60, 60, 20]
    );
    assert_eq!(
        sorted_lengths(&elbow().chained(":split(is.corner(60))")),
        [100, 150]
    );
    assert_eq!(lengths(&elbow().chained(":split(is.corner(100))")), [250]);
    assert_eq!(
        lengths(&line().chained(":split((-(its.x - 150):abs()):peaks())")),
        [50, 150]
    );
}

#[test]
fn a_loop_is_not_cut_at_its_seam() {
    let halves = ball().chained(":split((its.y - 150):abs():peaks())");
    assert_eq!(halves.len(), 2);
    assert_near([halves[0].length(), halves[1].length()], [314.0; 2], 6.0);
    assert_eq!(ball().chained(":keep(its.x:below(290))").len(), 1);
    assert_eq!(ball().chained(":keep(its.x:above(110))").len(), 1);
}

#[test]
fn separate_start_and_stop_rules_overlap_or_leave_gaps() {
    assert_eq!(
        lengths(&line().chained(":split(is.every(50), its.s:above(69))")),
        [70, 70, 70, 50]
    );
    assert_eq!(
        lengths(&line().chained(":split(is.every(50), its.s:above(19))")),
        [20; 4]
    );
}

#[test]
fn recursive_splitting_takes_the_least_cost_until_done() {
    let split = |arguments: &str| {
        sorted_lengths(&elbow().chained(&format!(":split_recursive({arguments})")))
    };
    assert_eq!(split("-its.turn(), its.length:below(200)"), [100, 150]);
    assert_eq!(split("-its.turn(), its.length:below(120)"), [75, 75, 100]);
    assert_eq!(split("-its.turn(), false, is.corner()"), [100, 150]);
}

#[test]
fn keep_leaves_the_stretches_where_a_rule_holds() {
    assert_eq!(
        lengths(&line().chained(":keep((its.x - 199):abs():above(50))")),
        [50, 50]
    );
    assert_eq!(
        lengths(&post_and_beam().layer(":select(is.part('beam')):chain():keep(is.hidden)")),
        [20, 20]
    );
}

#[test]
fn causal_density_sees_each_stroke_drawn_before_unless_synchronised() {
    let sparse = ":sort(-its.length):select(its.causal_density(3):below(0.05))";
    assert_eq!(
        lengths(&comb().chained(sparse)),
        [210, 190, 170, 150, 130, 110]
    );
    assert_eq!(comb().chained(&format!("{sparse}:sync()")).len(), 12);
}

#[test]
fn causal_density_is_the_ink_under_a_gaussian_at_any_scale() {
    for sigma in [1.0_f32, 2.0, 3.3, 10.0, 25.0] {
        for (paper, ink) in [("white", "black"), ("black", "white")] {
            let drawing = line().draw(&format!(
                "paper('{paper}')
                layer('first'):chain():shade(thickness(0.5), color('{ink}'), alpha(0.5)):draw()
                layer('probe'):chain():shade(thickness(1000 * its.causal_density({sigma}))):draw()"
            ));
            let expected = 250.0 / (sigma * std::f32::consts::TAU.sqrt());
            assert_near(
                [at_x(&drawing.layers[1].strokes[0], 200.0).width() / expected],
                [1.0],
                0.12,
            );
        }
    }
}

fn needs(source: &str) -> (u32, bool, LineKinds) {
    let needs = Style::from_source("test", source)
        .summary(&Settings::default())
        .unwrap()
        .needs;
    (needs.deepest, needs.verdicts, needs.lines)
}

#[test]
fn hidden_lines_are_asked_for_only_as_deep_as_a_layer_could_draw_them() {
    for (steps, deepest) in [
        (":select(is.visible):chain()", 0),
        (
            ":select(any(is.outline, all(is.visible, is.crease))):chain()",
            0,
        ),
        (":select(is.outline):chain({ within = is.visible })", 0),
        (":chain()", u32::MAX),
        (":reject(is.visible):chain()", u32::MAX),
        (":select(any(is.visible, is.crease)):chain()", u32::MAX),
        (":select(is.visible):chain({ within = true })", u32::MAX),
        (":select(is.visible):chain(by.bridging(5, 4))", 4),
        (":select(is.visible):chain(by.bridging(5))", u32::MAX),
        (":select(its.invisibility:between(1, 2)):chain()", 2),
        (":select(is.hidden, its.invisibility:below(4)):chain()", 3),
        (
            ":select(any(is.visible, its.invisibility:equals(5))):chain()",
            5,
        ),
        (":reject(its.invisibility:below(4)):chain()", u32::MAX),
        (
            ":select(its.invisibility:below(its.length)):chain()",
            u32::MAX,
        ),
        (":select((its.invisibility / 2):below(2)):chain()", u32::MAX),
    ] {
        assert_eq!(
            needs(&format!("layer('a'){steps}:draw()")).0,
            deepest,
            "{steps}"
        );
    }
}

#[test]
fn families_and_verdicts_are_asked_for_by_use() {
    let (_, verdicts, lines) =
        needs("lines('crease') layer('a'):select(is.ridge, none(is.valley)):chain():draw()");
    assert_eq!(
        (verdicts, lines),
        (false, LineKinds::of(&[LineKind::Crease, LineKind::Ridge]))
    );
    assert!(needs("layer('a'):chain():shade(when(true, color(ramp(its.kept * 2, 'black', 'white')))):draw()").1);
    let richer = Style::from_source("test", "more_detail(0.25) layer('a'):chain():draw()");
    assert_eq!(
        richer
            .summary(&Settings::default())
            .unwrap()
            .needs
            .more_detail,
        0.25
    );
    assert!(needs("needs('importance') layer('a'):chain():draw()").1);
    let style = Style::from_source("test", "layer('a'):select(is.ridge):chain():draw()");
    let chosen = Settings {
        lines: Some(LineKind::Border.into()),
        ..Settings::default()
    };
    assert_eq!(
        style.summary(&chosen).unwrap().needs.lines,
        LineKind::Border.into()
    );
}

const WITH_PARAMETERS: &str = "
    local width = param('width', 2, { min = 1, max = 9, help = 'How wide' })
    local ink, on = param('ink', '#000'), param('on', false)
    local tip, note = param('tip', 'round', { choices = { 'round', 'butt' } }), param('note', '')
    layer(note):chain():shade(thickness(if on then width else 1), color(ink), cap(tip)):draw()";

fn with_values(values: &[(&str, &str)]) -> Settings {
    Settings {
        values: values
            .iter()
            .map(|&(name, value)| (name.into(), value.into()))
            .collect(),
        ..settings()
    }
}

#[test]
fn parameters_are_declared_and_set() {
    let style = Style::from_source("test", WITH_PARAMETERS);
    let settings = with_values(&[
        ("width", "3"),
        ("width", "7"),
        ("on", "yes"),
        ("ink", "#ff0000"),
        ("note", "a b"),
    ]);
    let parameters = style.summary(&settings).unwrap().parameters;
    let kinds: Vec<_> = parameters
        .iter()
        .map(|parameter| parameter.kind.clone())
        .collect();
    let choice = ParameterKind::Choice(vec!["round".into(), "butt".into()]);
    assert_eq!(
        kinds,
        [
            ParameterKind::Number { min: 1.0, max: 9.0 },
            ParameterKind::Color,
            ParameterKind::Toggle,
            choice,
            ParameterKind::Text
        ]
    );
    assert_eq!(
        (&parameters[0].default, &parameters[0].value),
        (&ParameterValue::Number(2.0), &ParameterValue::Number(7.0))
    );
    assert_eq!(parameters[0].help, "How wide");
    let layer = line().try_draw(&style, &settings).unwrap().layers.remove(0);
    let point = layer.strokes[0].points[0];
    assert_eq!(
        (layer.name.as_str(), point.width(), point.color),
        ("a b", 7.0, [1.0, 0.0, 0.0, 1.0])
    );
}

#[test]
fn a_wrong_setting_is_named() {
    for (name, value, message) in [
        ("widht", "3", "did you mean 'width'?"),
        ("width", "10", "'10' is not a number from 1 to 9"),
        ("width", "NaN", "is not a number"),
        ("on", "maybe", "neither true nor false"),
        ("tip", "rond", "did you mean 'round'?"),
        ("ink", "reddish", "is not a colour"),
    ] {
        let error = Style::from_source("test", WITH_PARAMETERS)
            .summary(&with_values(&[(name, value)]))
            .unwrap_err();
        assert!(
            matches!(&error, StyleError::Setting(text) if text.contains(message)),
            "{error}"
        );
    }
}

#[test]
fn style_units_follow_the_scale_and_paper_is_passed_on() {
    let style = Style::from_source(
        "test",
        "paper('#336699', { tooth = 0.5 }) layer('a'):chain():shade(thickness(3), trim(10)):draw()",
    );
    let drawing = line()
        .try_draw(
            &style,
            &Settings {
                scale: Some(2.0),
                ..settings()
            },
        )
        .unwrap();
    let stroke = &drawing.layers[0].strokes[0];
    assert_eq!(
        (
            stroke.points[0].width(),
            stroke.length(),
            stroke.points.len()
        ),
        (6.0, 160.0, 2)
    );
    assert_eq!(
        (drawing.paper, drawing.canvas.tooth, drawing.canvas.scale),
        ([0.2, 0.4, 0.6, 1.0], 0.5, 2.0)
    );
    assert_eq!(drawing.part_names[stroke.part.unwrap().index()], "wire");
}
