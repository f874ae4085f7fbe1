//! What steers the drawing, and what must not.

use drypoint_cache::LineKind;
use drypoint_lines::View;
use drypoint_passes::{Focus, PassSettings};
use drypoint_samples::{displace, lathe, roughen, sphere, subdivide};
use glam::{DQuat, DVec2, DVec3, Vec2};

use crate::support::*;

#[test]
fn another_mesh_of_the_same_form_draws_the_same() {
    let half_circle: Vec<_> = (0..=220)
        .map(|k| {
            DVec2::from_angle((f64::from(k) / 220.0 - 0.5) * std::f64::consts::PI)
                .max(DVec2::new(0.0, -1.0))
        })
        .collect();
    let original = Fixture::new(carved_ball()).draw(&three_quarters(), &usual());
    assert!(original.inner_length(|_| true) > 1500.0);
    for (name, mesh) in [
        ("remeshed", displace(&lathe(&half_circle, 400), carving)),
        ("subdivided", subdivide(&carved_ball(), 1)),
        ("noisy", roughen(&carved_ball(), 0.001, 7)),
    ] {
        let mismatch = Fixture::new(mesh)
            .draw(&three_quarters(), &usual())
            .mismatch(&original, 3);
        assert!(mismatch < 0.1, "{name}: {mismatch}");
    }
}

#[test]
fn orbiting_and_zooming_are_calm() {
    let mut fixture = Fixture::new(carved_ball());
    let mut camera = three_quarters().camera;
    let mut last = fixture.draw(&three_quarters(), &usual());
    for _ in 0..12 {
        camera.eye = DQuat::from_rotation_y(0.1_f64.to_radians()) * camera.eye * 0.998;
        let next = fixture.draw(&View::new(camera, SIZE).unwrap(), &usual());
        assert!(
            next.mismatch(&last, 2) < 0.01,
            "{}",
            next.mismatch(&last, 2)
        );
        last = next;
    }
}

#[test]
fn zooming_in_reveals_finer_forms() {
    let grooves = |p: DVec3| 0.0012 * (130.0 * p.y).sin();
    let mut fixture = Fixture::new(displace(&sphere(1.0, 7), grooves));
    let [far, near] = [6.0, 1.2].map(|height| {
        let view = view(
            [0.0, 0.0, 3.0],
            drypoint_lines::Projection::Parallel { height },
        );
        let middle = |pixel: Vec2| pixel.distance(Vec2::splat(300.0)) < (300.0 / height) as f32;
        fixture.draw(&view, &usual()).inner_length(middle) * height as f32
    });
    assert!(far < 0.01 * near && near > 3000.0, "{far} {near}");
}

#[test]
fn the_outline_is_heaviest() {
    let result = Fixture::new(carved_ball()).draw(&three_quarters(), &usual());
    let widest = |points: &[Point]| points.iter().map(|point| point.width).fold(0.0, f32::max);
    let valleys = result
        .curves
        .iter()
        .filter(|curve| curve.kind == LineKind::Valley);
    let strokes: Vec<_> = valleys
        .flat_map(|curve| curve.points.split(|point| point.width == 0.0))
        .filter(|run| run.len() > 40)
        .collect();
    assert!(strokes.len() > 3);
    for stroke in strokes {
        assert!(widest(stroke) < 0.85 * widest(&result.kept(LineKind::Contour)));
    }
}

#[test]
fn weights_a_focus_and_paint_each_steer_the_lines() {
    let mut mesh = carved_ball();
    mesh.colors = mesh
        .positions
        .iter()
        .map(|p| if p.y > 0.0 { [0, 0, 0, 255] } else { [255; 4] })
        .collect();
    let (mut fixture, view) = (Fixture::new(mesh), from_above(2.4));
    let (above, below) = (|pixel: Vec2| pixel.y < 250.0, |pixel: Vec2| pixel.y > 400.0);
    let plain = fixture.draw(&view, &usual());

    let mut weights = usual().weights;
    weights[LineKind::Valley as usize] = 0.0;
    assert!(!plain.kept(LineKind::Valley).is_empty());
    assert!(
        fixture
            .draw(&view, &PassSettings { weights, ..usual() })
            .kept(LineKind::Valley)
            .is_empty()
    );

    let faint = fixture.draw(
        &view,
        &PassSettings {
            part_weights: vec![0.3],
            ..usual()
        },
    );
    assert!(faint.inner_length(|_| true) < 0.8 * plain.inner_length(|_| true));

    let focus = Some(Focus {
        point: DVec3::new(0.0, 0.7, 0.7),
        radius: 0.25,
    });
    for settings in [
        PassSettings { focus, ..usual() },
        tuned(usual(), |tuning| tuning.painted = 1.0),
    ] {
        let steered = fixture.draw(&view, &settings);
        assert!(steered.inner_length(above) > 0.8 * plain.inner_length(above));
        assert!(steered.inner_length(below) < 0.5 * plain.inner_length(below));
    }
}
