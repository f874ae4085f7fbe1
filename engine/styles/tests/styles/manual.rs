//! The bundled styles, the manual and the type definitions, held against the engine.

use std::collections::BTreeSet;

use drypoint_marks::write;
use drypoint_styles::{ParameterKind, Settings, Style, TYPE_DEFINITIONS, bundled};
use glam::DVec3;

use crate::scenes::*;

const TUTORIAL: &str = include_str!("../../../../docs/styles/tutorial.md");
const REFERENCE: &str = include_str!("../../../../docs/styles/reference.md");
const TONE: &str = include_str!("../../../../docs/styles/tone.md");
const GALLERY: &str = include_str!("../../../../docs/styles/gallery.md");

fn still_life() -> Scene {
    let mut scene = post_and_beam();
    scene.view = view_from(DVec3::new(400.0, -300.0, -800.0), 330.0);
    scene
}

#[test]
fn every_example_draws_something() {
    let blocks = [TUTORIAL, REFERENCE, TONE]
        .into_iter()
        .flat_map(|page| page.split("```luau\n").skip(1));
    let examples: Vec<&str> = blocks
        .filter_map(|block| block.split("```").next())
        .collect();
    assert!(examples.len() > 10);
    for example in examples {
        for scene in [still_life(), ball()] {
            assert!(scene.draw(example).strokes().next().is_some(), "{example}");
        }
    }
}

#[test]
fn every_bundled_style_draws_at_the_extremes_of_its_parameters_and_repeats_itself() {
    assert!(bundled().len() >= 20 && bundled().is_sorted_by_key(|style| style.name));
    let (scene, nothing) = (
        still_life(),
        Scene::of(vec![("far off", block([9e3, 0.0, 0.0], [1.0; 3]))]),
    );
    for bundled in bundled() {
        assert!(
            GALLERY.contains(bundled.summary()),
            "{} is not in the gallery: run tools/gallery",
            bundled.name
        );
        let style = Style::load(bundled.name).unwrap();
        let draw = |scene: &Scene, settings: &Settings| {
            scene
                .try_draw(&style, settings)
                .unwrap_or_else(|error| panic!("{error}"))
        };
        let drawing = draw(&scene, &settings());
        assert!(drawing.strokes().next().is_some(), "{}", bundled.name);
        assert_eq!(
            write::json(&drawing),
            write::json(&draw(&scene, &settings())),
            "{}",
            bundled.name
        );
        assert!(draw(&nothing, &settings()).strokes().next().is_none());
        for parameter in style.summary(&settings()).unwrap().parameters {
            let values = match parameter.kind {
                ParameterKind::Number { min, max } => vec![min.to_string(), max.to_string()],
                ParameterKind::Toggle => vec!["true".into(), "false".into()],
                ParameterKind::Choice(choices) => choices,
                ParameterKind::Color => vec!["#808080".into()],
                ParameterKind::Text => vec!["beam".into()],
            };
            for value in values {
                draw(
                    &scene,
                    &Settings {
                        values: vec![(parameter.name.clone(), value)],
                        ..settings()
                    },
                );
            }
        }
    }
}

/// The names in one of the vocabulary's tables, as a style finds them.
fn names_in(table: &str) -> BTreeSet<String> {
    let source = format!("for name in {table} do layer(name):chain():draw() end");
    line()
        .draw(&source)
        .layers
        .into_iter()
        .map(|layer| layer.name)
        .collect()
}

#[test]
fn the_reference_and_the_types_name_the_whole_vocabulary() {
    for table in ["its", "is", "by"] {
        let declared = TYPE_DEFINITIONS
            .split(&format!("declare {table}: {{\n"))
            .nth(1)
            .unwrap();
        let fields = declared
            .lines()
            .take_while(|line| *line != "}")
            .filter_map(|line| line.trim().split(':').next());
        assert_eq!(names_in(table), fields.map(String::from).collect());
        for name in names_in(table) {
            assert!(
                REFERENCE.contains(&format!("`{table}.{name}")),
                "{table}.{name}"
            );
        }
    }
    let declared = TYPE_DEFINITIONS.lines().filter_map(|line| {
        line.strip_prefix("declare ")
            .filter(|rest| !rest.starts_with("extern"))
    });
    let declared = declared.filter_map(|rest| {
        rest.trim_start_matches("function ")
            .split(['(', '<', ':'])
            .next()
    });
    let luau_s_own = "_G _VERSION assert bit32 buffer error getmetatable ipairs math next pairs print rawequal rawget \
        rawlen rawset select setmetatable string table tonumber tostring type typeof unpack utf8 vector";
    assert_eq!(
        names_in("_G"),
        declared
            .clone()
            .chain(luau_s_own.split_whitespace())
            .map(String::from)
            .collect()
    );
    for name in declared {
        assert!(REFERENCE.contains(&format!("`{name}")), "{name}");
    }
}
