use drypoint_cache::{Jet, Level};
use drypoint_import::RawMesh;
use drypoint_samples::{cylinder, grid, lathe};
use drypoint_shape::Surface;
use glam::DVec2;

use crate::Part;

#[test]
fn a_part_with_no_faces_has_no_shape() {
    let geometry = Default::default();
    let surface = Surface::new(&geometry);
    let shape = surface.shape(&surface.saliency(), Level(-8));
    assert!(shape.curvature.is_empty() && shape.lines.points.is_empty());
}

#[test]
fn every_vertex_gets_finite_values_at_any_level() {
    let bumps = |count| grid(DVec2::splat(2.0), count, |p| 0.1 * (3.0 * p.x * p.y).sin());
    let dome = (0..=8).map(|k| DVec2::from_angle(f64::from(k) * std::f64::consts::PI / 16.0));
    let meshes: [(_, RawMesh); _] = [
        ("less than a block", bumps(1)),
        ("a block", bumps(3)),
        ("a ragged last block", bumps(30)),
        ("flat", grid(DVec2::splat(2.0), 30, |_| 0.0)),
        ("faceted", cylinder(1.0, 9.0, 12, 1)),
        ("a pole of many faces", lathe(&Vec::from_iter(dome), 300)),
    ];
    for (name, mesh) in meshes {
        let geometry = Part::of(&mesh).geometry;
        let surface = Surface::new(&geometry);
        let saliency = surface.saliency();
        assert_eq!(saliency.values.len(), geometry.vertices.len());
        let is_share = |value: &f32| (0.0..=1.0).contains(value);
        assert!(saliency.values.iter().all(is_share), "{name}");
        for level in [-24, -12, -6, -2].map(Level) {
            let shape = surface.shape(&saliency, level);
            assert_eq!(shape.curvature.len(), geometry.vertices.len());
            for jet in shape.curvature.iter().map(|&packed| Jet::from(packed)) {
                let harmonics = jet.deviator + jet.slope + jet.skew + jet.mean;
                assert!(harmonics.is_finite(), "{name} at {level:?}: {jet:?}");
            }
            let mut points = shape.lines.points.iter();
            let is_sound = points.all(|at| at.position.is_finite() && is_share(&at.importance));
            assert!(is_sound, "{name} at {level:?}");
        }
    }
}
