//! Dense parts, drawn from a reduced mesh.

use drypoint_cache::{LineKind, Lod};
use drypoint_lines::Projection;
use drypoint_passes::{PassSettings, needs};
use drypoint_samples::{displace, sphere};
use glam::{DAffine3, DVec3};

use crate::support::*;

fn dense_ball() -> Fixture {
    Fixture::new(displace(&sphere(1.0, 7), carving))
}

fn lods(fixture: &Fixture, height: f64, settings: &PassSettings) -> Vec<Lod> {
    let needs = needs(&fixture.model, &from_above(height), settings);
    needs.lod_meshes.keys().map(|&(_, lod)| lod).collect()
}

#[test]
fn a_reduced_mesh_gives_the_full_ones_drawing() {
    let (mut fixture, view) = (dense_ball(), from_above(4.5));
    assert_ne!(lods(&fixture, 4.5, &usual()), [Lod::FULL]);
    let mut both = |settings: &PassSettings| {
        let reduced = fixture.draw(&view, settings);
        [reduced, fixture.draw_at(&view, settings, |_| Lod::FULL)]
    };
    let [reduced, full] = both(&only(&[LineKind::Contour]));
    assert!(reduced.stats.clusters * 2 < full.stats.clusters);
    assert!(reduced.mismatch(&full, 1) < 0.001);

    // A line on the threshold may fall either way, so each is sought in a fuller drawing.
    let [reduced, full] = both(&usual());
    let [fuller_reduced, fuller_full] = both(&tuned(usual(), |tuning| tuning.detail = 0.6));
    let missing = [
        reduced.share_missing_from(&fuller_full, 2),
        full.share_missing_from(&fuller_reduced, 2),
    ];
    assert!(missing.iter().all(|&share| share < 0.1), "{missing:?}");
}

#[test]
fn its_curvature_lines_name_faces_of_the_full_mesh() {
    let (mut fixture, view) = (dense_ball(), from_above(4.5));
    let valleys = fixture.draw(&view, &usual()).kept(LineKind::Valley);
    assert!(valleys.len() > 100);
    let (geometry, instance) = (
        &fixture.model.parts[0].geometry,
        &fixture.model.instances[0],
    );
    for point in valleys {
        let corner = geometry.faces[point.face.index()].corners[0];
        let position = geometry.vertices[corner as usize].position.as_dvec3();
        let pixel = view.project(view.to_view(instance.transform.transform_point3(position)));
        let distance = pixel.as_vec2().distance(point.pixel);
        // Two reduced edges, and the 3 pixels by which fairing may move the line.
        assert!(distance < 13.0, "{distance}");
    }
}

#[test]
fn close_ups_and_flat_contours_use_the_full_mesh() {
    let flat = PassSettings {
        flat: true,
        ..usual()
    };
    let fixture = dense_ball();
    assert_eq!(lods(&fixture, 1.0, &usual()), [Lod::FULL]);
    assert_eq!(lods(&fixture, 4.5, &flat), [Lod::FULL]);
}

#[test]
fn instances_of_one_part_each_get_their_own_detail() {
    let mut fixture = dense_ball();
    let first = fixture.model.instances[0].clone();
    fixture.model.instances = [(1.0, -0.8), (0.1, 0.6), (0.4, 1.3)]
        .map(|(scale, x)| {
            let place = DAffine3::from_translation(DVec3::X * x)
                * DAffine3::from_scale(DVec3::splat(scale));
            let mut instance = first.clone();
            instance.transform = place * first.transform;
            instance
        })
        .into();
    fixture.model.bounds = [DVec3::splat(-2.0), DVec3::splat(2.0)];
    let settings = only(&[LineKind::Contour]);
    assert_eq!(lods(&fixture, 4.0, &settings).len(), 3);
    let view = view([0.0, 0.0, 9.0], Projection::Parallel { height: 4.0 });
    let full = fixture.draw_at(&view, &settings, |_| Lod::FULL);
    assert!(fixture.draw(&view, &settings).mismatch(&full, 1) < 0.002);
}
