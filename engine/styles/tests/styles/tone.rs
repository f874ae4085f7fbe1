//! Light, hatching and stipple.

use std::f64::consts::FRAC_PI_2;

use drypoint_cache::{Cluster, Pose, Rest, Vertex};
use drypoint_import::RawMesh;
use drypoint_lines::nearest_on;
use drypoint_marks::{Stroke, write};
use drypoint_samples::{cylinder, sphere, torus, transformed};
use drypoint_styles::{Settings, Style};
use glam::{DAffine3, DVec2, DVec3, Vec2, Vec3};

use crate::scenes::*;

fn placed(name: &str, mesh: &RawMesh, turn: DAffine3) -> Scene {
    Scene::of(vec![(
        name,
        transformed(mesh, DAffine3::from_translation(CENTRE) * turn),
    )])
}

fn ends(stroke: &Stroke) -> [Vec2; 2] {
    [
        stroke.points[0].position,
        stroke.points[stroke.points.len() - 1].position,
    ]
}

fn dots(scene: &Scene, options: &str) -> Vec<Vec2> {
    let strokes = scene.layer(&format!(":stipple({{ {options} }})"));
    strokes
        .iter()
        .map(|dot| ends(dot)[0].midpoint(ends(dot)[1]))
        .collect()
}

/// The tone at a pixel, by way of the width of the nearest dot.
fn tone_at(scene: &Scene, lighting: &str, light: [f64; 3], pixel: [f32; 2]) -> f32 {
    let source = format!(
        "lighting({{ {lighting} }}) layer('a'):stipple({{ tone = 1 }}):shade(thickness(1 + its.tone)):draw()"
    );
    let settings = Settings {
        light: light.into(),
        ..settings()
    };
    let drawing = scene
        .try_draw(&Style::from_source("test", &source), &settings)
        .unwrap();
    let distance = |dot: &&Stroke| dot.points[0].position.distance(pixel.into());
    let nearest = drawing
        .strokes()
        .min_by(|a, b| distance(a).total_cmp(&distance(b)));
    nearest.unwrap().points[0].width() - 1.0
}

#[test]
fn tone_follows_the_light_its_shadows_cavities_and_colours() {
    let sides = |light| [[130.0, 150.0], [270.0, 150.0]].map(|at| tone_at(&ball(), "", light, at));
    let [left, right] = sides([-1.0, 0.0, 1.0]);
    assert!(left < 0.1 && right > 0.8, "{left} {right}");
    assert_near(sides([1.0, 0.0, 1.0]), [right, left], 0.05);

    let shade = |lighting| tone_at(&ball(), lighting, [-1.0, 0.0, 1.0], [285.0, 150.0]);
    assert_near([shade("reflected = 0.5")], [0.5 * shade("")], 0.03);

    let scene = plate_and_post();
    let from_left = |lighting, x| tone_at(&scene, lighting, [-1.0, 0.0, 1.0], [x, 150.0]);
    assert!(from_left("cavities = 0", 230.0) > from_left("cavities = 0", 280.0) + 0.5);
    assert_near(
        [from_left("cavities = 0, shadows = 0", 230.0)],
        [from_left("cavities = 0", 280.0)],
        0.01,
    );
    assert!(from_left("", 185.0) > from_left("", 120.0) + 0.05);
    assert!(from_left("colors = 1", 120.0) > from_left("", 120.0) + 0.4);
}

#[test]
fn a_flat_face_has_straight_even_lines_and_a_lighter_tone_has_every_second() {
    let scene = Scene::of(vec![plate()]);
    let heights = |tone: f32| {
        let lines = scene.layer(&format!(
            ":hatch({{ spacing = 4, tone = {tone}, ragged = 1 }})"
        ));
        assert!(
            lines
                .iter()
                .all(|line| line.points.len() == 2 && line.length().round() == 200.0)
        );
        let mut heights: Vec<f32> = lines.iter().map(|line| ends(line)[0].y).collect();
        heights.sort_by(f32::total_cmp);
        assert!(
            heights
                .windows(2)
                .all(|pair| (pair[1] - pair[0] - 4.0 / tone).abs() < 0.01)
        );
        heights
    };
    let (dark, light) = (heights(1.0), heights(0.5));
    assert_eq!((dark.len(), light.len()), (50, 25));
    assert!(light.iter().all(|height| dark.contains(height)));
    assert!(scene.layer(":hatch({ tone = 0 })").is_empty());
}

#[test]
fn a_mark_beside_a_crease_has_none_of_the_other_sides_tone() {
    let mut scene = Scene::of(vec![("cube", block([200.0, 150.0, 0.0], [120.0; 3]))]);
    scene.view = view_from(DVec3::new(600.0, -500.0, -700.0), 300.0);
    let drawing = scene.draw(
        "lighting({ shadows = 0, cavities = 0 })
        layer('a'):hatch({ tone = 1, gap = false }):shade(thickness(1 + 10 * its.tone)):draw()",
    );
    assert!(drawing.strokes().count() > 50);
    for stroke in drawing.strokes() {
        let widths = Vec::from_iter(stroke.points.iter().map(|point| point.width()));
        assert!(
            widths.iter().all(|own| (own - widths[0]).abs() < 0.3),
            "{widths:?}"
        );
    }
}

#[test]
fn lines_go_round_or_along_a_slanting_cylinder() {
    let turn = DAffine3::from_rotation_z(0.5) * DAffine3::from_rotation_y(FRAC_PI_2);
    let axis = turn.transform_vector3(DVec3::Z).truncate().as_vec2();
    for (around, along) in [(24, 1), (96, 60)] {
        let scene = placed("rod", &cylinder(40.0, 200.0, around, along), turn);
        for (angle, cosine) in [(0, 0.0), (90, 1.0)] {
            let lines = scene.layer(&format!(
                ":hatch({{ angle = {angle}, tone = none(is.flat) }})"
            ));
            assert!(ink(&lines) > 2500, "{around} {angle}: {}", ink(&lines));
            for [from, to] in lines.iter().filter(|line| line.length() > 20.0).map(ends) {
                assert_near([(to - from).normalize().dot(axis).abs()], [cosine], 0.02);
            }
        }
    }
}

#[test]
fn level_lines_keep_their_height_and_page_lines_their_angle() {
    for (options, slope) in [
        ("follow = 'level'", 0.0),
        ("follow = 'page', angle = 45", -1.0),
    ] {
        let lines = ball().layer(&format!(":hatch({{ {options}, tone = 1 }})"));
        assert!(ink(&lines) > 4000, "{options}");
        for [from, to] in lines.iter().map(ends) {
            assert_near([to.y - from.y], [slope * (to.x - from.x)], 0.1);
        }
    }
}

#[test]
fn lines_stop_exactly_at_what_hides_them_and_short_of_drawn_lines() {
    let hatch = "layer('a'):hatch({ tone = is.part('plate'), gap = 3 }):draw()";
    let edges = "layer('edges'):select(is.visible):chain():shade(thickness(2)):draw()";
    for (source, gap, tolerance) in [
        (hatch.into(), 0.0, 0.01),
        (format!("{edges} {hatch}"), 4.0, 0.3),
    ] {
        let lines = plate_and_post().draw(&source).layers.pop().unwrap().strokes;
        assert!(lines.len() > 70);
        for [left, _, right, _] in lines.iter().map(bounds) {
            let start = if left < 200.0 { 100.0 } else { 210.0 };
            assert_near([left, right], [start + gap, start + 90.0 - gap], tolerance);
        }
    }
}

#[test]
fn stipple_is_blue_noise_of_the_density_asked_for() {
    let scene = Scene::of(vec![plate()]);
    for tone in [1.0, 0.25, 0.06] {
        let (dots, spacing) = (
            dots(&scene, &format!("spacing = 4, tone = {tone}")),
            4.0 / f32::sqrt(tone),
        );
        assert_near([dots.len() as f32 / (200.0 / spacing).powi(2)], [1.0], 0.15);
        let mut directions = [0; 6];
        for dot in &dots {
            let others = dots
                .iter()
                .filter(|other| *other != dot)
                .map(|other| other - dot);
            let nearest = others
                .min_by(|a, b| a.length().total_cmp(&b.length()))
                .unwrap();
            assert!(
                (0.7..1.6).contains(&(nearest.length() / spacing)),
                "a clump or a hole at {dot}"
            );
            directions[(nearest.to_angle().to_degrees() + 375.0) as usize / 30 % 6] += 1;
        }
        // On a grid, nearest neighbours would lie in a few directions.
        assert!(
            directions.iter().all(|&count| count > dots.len() / 12),
            "{directions:?}"
        );
    }
}

/// `carried` says where a pixel of the `first` scene lies in the `second`, if both show it well.
fn assert_marks_are_carried(
    first: &Scene,
    second: &Scene,
    carried: impl Fn(Vec2) -> Option<DVec2>,
) {
    for (start, least) in [
        (":hatch()", 0.9),
        (":hatch({ angle = 60 })", 0.9),
        (":stipple()", 0.7),
    ] {
        let after = second.layer(start);
        let segments = after.iter().flat_map(|stroke| stroke.points.windows(2));
        let segments: Vec<[DVec2; 2]> = segments
            .map(|p| [p[0].position.into(), p[1].position.into()])
            .collect();
        let before = first.layer(start);
        let points = before.iter().flat_map(Stroke::positions);
        let points: Vec<DVec2> = points.filter_map(&carried).collect();
        let is_kept = |point: &&DVec2| {
            segments
                .iter()
                .any(|&ends| nearest_on(ends, **point).1 < 0.2)
        };
        let share = points.iter().filter(is_kept).count() as f32 / points.len() as f32;
        assert!(
            points.len() > 80 && share > least,
            "{start}: {share} of {}",
            points.len()
        );
    }
}

#[test]
fn marks_keep_their_place_on_the_surface_through_a_turn() {
    let eye = DAffine3::from_rotation_y(5_f64.to_radians()).transform_vector3(DVec3::NEG_Z);
    let turned = Scene {
        view: view_from(eye * EYE_DISTANCE, 300.0),
        ..ball()
    };
    assert_marks_are_carried(&ball(), &turned, |pixel| {
        let offset = pixel.as_dvec2() - CENTRE.truncate();
        let point = CENTRE + offset.extend(-(1e4 - offset.length_squared()).sqrt());
        (offset.length() < 85.0).then(|| turned.view.project(turned.view.to_view(point)))
    });
}

#[test]
fn marks_go_with_the_surface_of_a_part_that_is_deformed() {
    const SHEAR: f32 = 0.06;
    let mut sheared = ball();
    let model = &mut sheared.model;
    let part = &mut model.parts[0];
    let rest = Rest {
        key: part.key,
        geometry: part.geometry.clone(),
        transform: model.instances[0].transform,
    };
    let shear = |point: Vec3| point + Vec3::X * SHEAR * point.y;
    let vertices = rest.geometry.vertices.iter().map(|&vertex| Vertex {
        position: shear(vertex.position),
        ..vertex
    });
    let clusters = rest.geometry.clusters.iter().map(|&cluster| Cluster {
        centre: shear(cluster.centre),
        radius: cluster.radius * (1.0 + SHEAR),
        cos_spread: -1.0,
        ..cluster
    });
    (part.geometry.vertices, part.geometry.clusters) = (vertices.collect(), clusters.collect());
    let pose = Pose {
        deformed: [(part.key, rest)].into(),
        ..Pose::default()
    };
    model.pose = Some(pose.into());
    assert_marks_are_carried(&ball(), &sheared, |pixel| {
        let offset = pixel - CENTRE.truncate().as_vec2();
        (offset.length() < 85.0).then(|| (pixel + Vec2::X * SHEAR * offset.y).into())
    });
}

#[test]
fn density_on_the_page_holds_through_a_zoom() {
    let mut scene = placed("ball", &sphere(400.0, 5), DAffine3::IDENTITY);
    for height in [300.0, 210.0, 90.0, 11.0] {
        scene.view = view_from(DVec3::NEG_Z * EYE_DISTANCE, height);
        let lines = ink(&scene.layer(":hatch({ spacing = 6, tone = 1 })")) as f32;
        let dots = dots(&scene, "spacing = 6, tone = 1").len() as f32;
        assert_near([lines * 6.0 / 12e4, dots * 36.0 / 12e4], [1.0; 2], 0.2);
    }
}

#[test]
fn neither_threads_nor_earlier_views_change_a_drawing() {
    let mut scene = placed(
        "ring",
        &torus(90.0, 35.0, 64, 32),
        DAffine3::from_rotation_x(0.9),
    );
    for name in ["hatching", "stipple"] {
        let (style, shared) = (Style::load(name).unwrap(), settings());
        for eye in [DVec3::new(0.0, 0.0, -1e3), DVec3::new(600.0, 0.0, -800.0)] {
            scene.view = view_from(eye, 300.0);
            let draw =
                |settings: &Settings| write::json(&scene.try_draw(&style, settings).unwrap());
            let one_thread = rayon::ThreadPoolBuilder::new()
                .num_threads(1)
                .build()
                .unwrap();
            assert!(
                draw(&shared) == one_thread.install(|| draw(&settings())),
                "{name}"
            );
        }
    }
}

#[test]
fn marks_are_the_same_whether_a_function_or_a_built_in_shades_them() {
    let draw = |width: &str| {
        let first = format!(
            "layer('a'):stipple({{ spacing = 6, tone = 1 }}):shade(thickness({width})):draw()"
        );
        let second =
            "layer('b'):hatch({ tone = 1 }):shade(thickness(1 + 9 * its.causal_density(6))):draw()";
        ball().draw(&format!("{first} {second}"))
    };
    let (built_in, function) = (
        draw("1 + its.tone"),
        draw("1 + rule(function(point) return point.tone end)"),
    );
    assert!(built_in.layers.iter().all(|layer| layer.strokes.len() > 5));
    assert!(write::json(&built_in) == write::json(&function));
}

#[test]
fn work_on_other_threads_keeps_its_line_and_its_time_limit() {
    let marks = "layer('a'):hatch({ spacing = 3, tone = 1 })\n";
    let error = ball().error(&format!("{marks}:shade(thickness(its.x / 0)):draw()"));
    assert!(error.starts_with("test:2: a shader gave"), "{error}");
    let slow = ":shade(resample(0.05), diffuse(1e5), diffuse(1e5), diffuse(1e5)):draw()";
    let limited = Settings {
        time_limit: std::time::Duration::from_millis(30),
        ..settings()
    };
    let style = Style::from_source("test", &format!("{marks}{slow}"));
    let error = ball().try_draw(&style, &limited).unwrap_err().to_string();
    assert!(error.contains("time limit"), "{error}");
}

#[test]
fn the_ground_takes_a_shadow_only_if_asked() {
    let mut scene = ball();
    scene.view = view_from(DVec3::new(0.0, -400.0, -900.0), 500.0);
    for start in ["hatch", "stipple"] {
        let on_ground = |ground: bool| {
            let drawing = scene.draw(&format!(
                "lighting({{ ground = {ground} }}) layer('a'):{start}():draw()"
            ));
            drawing
                .strokes()
                .filter(|stroke| stroke.part.is_none())
                .map(|stroke| ends(stroke)[0].x)
                .collect()
        };
        let (without, with): (Vec<f32>, Vec<f32>) = (on_ground(false), on_ground(true));
        assert!(
            without.is_empty() && with.len() > 5,
            "{start}: {}",
            with.len()
        );
        assert!(
            with.iter().sum::<f32>() / with.len() as f32 > 200.0,
            "it falls away from the light"
        );
    }
}

#[test]
fn widths_that_follow_the_spacing_cover_evenly_where_lines_draw_together() {
    // Lines that run downhill on a ball meet at its poles, so their spacing is never even for long.
    let lines = ball().layer(
        ":hatch({ follow = 'level', angle = 90, spacing = 6, tone = 1 }):shade(thickness(its.spacing))",
    );
    for height in [110.0, 130.0, 150.0, 170.0, 190.0] {
        let crossing = |pair: &[drypoint_marks::StrokePoint]| {
            let share = (height - pair[0].position.y) / (pair[1].position.y - pair[0].position.y);
            let point = pair[0].lerp(&pair[1], share);
            ((0.0..1.0).contains(&share) && (point.position.x - 200.0).abs() < 45.0)
                .then(|| (point.position.x, point.width()))
        };
        let pairs = lines.iter().flat_map(|line| line.points.windows(2));
        let mut found: Vec<(f32, f32)> = pairs.filter_map(crossing).collect();
        found.sort_by(|a, b| a.0.total_cmp(&b.0));
        let errors = found
            .windows(3)
            .map(|own| own[1].1 / ((own[2].0 - own[0].0) / 2.0) - 1.0);
        let error = errors.map(f32::abs).sum::<f32>() / (found.len() - 2) as f32;
        assert!(found.len() > 8 && error < 0.06, "{height}: {error}");
    }
}

#[test]
fn too_many_marks_meet_the_memory_limit() {
    let settings = Settings {
        memory_limit: 4 << 20,
        ..settings()
    };
    for start in ["hatch", "stipple"] {
        let style = Style::from_source(
            "test",
            &format!("layer('a'):{start}({{ spacing = 0.6, tone = 1 }}):draw()"),
        );
        let error = ball().try_draw(&style, &settings).unwrap_err();
        assert!(error.to_string().contains("memory limit"), "{error}");
    }
}
