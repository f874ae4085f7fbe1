//! Smooth patches: their normals, their clusters, whether they are faceted, and their tangent edges.

use std::f64::consts::{FRAC_PI_2, TAU};

use drypoint_cache::LineKind::{Crease, Tangent};
use drypoint_samples::{cylinder, lathe, roughen, sphere, subdivide, torus};
use glam::{DVec2, Vec3Swizzles, dvec2};

use super::*;

/// A disc of radius 1 whose upper edge is rounded to a radius of 0.1.
fn filleted_disc(steps: u32) -> RawMesh {
    let arc = (0..=steps).map(|step| {
        dvec2(0.9, 0.5) + 0.1 * DVec2::from_angle(FRAC_PI_2 * f64::from(step) / f64::from(steps))
    });
    lathe(
        &[DVec2::ZERO, DVec2::X]
            .into_iter()
            .chain(arc)
            .chain([dvec2(0.0, 0.6)])
            .collect::<Vec<_>>(),
        64,
    )
}

#[test]
fn normals_are_those_of_the_true_surface() {
    for vertex in built(&sphere(1.0, 3)).geometry.vertices.iter() {
        assert!(vertex.normal.get().distance(vertex.position.normalize()) < 0.01);
    }
    // At a rim, one face lies on one side of a vertex and two on the other.
    for vertex in built(&cylinder(1.0, 1.0, 16, 1)).geometry.vertices.iter() {
        let normal = vertex.normal.get();
        assert!(
            normal.z.abs() == 1.0 || normal.xy().distance(vertex.position.xy().normalize()) < 2e-3
        );
    }
}

#[test]
fn sparse_and_flat_patches_are_faceted_and_even_ones_are_not() {
    let is_faceted = |mesh: &RawMesh| {
        built(mesh)
            .geometry
            .faces
            .iter()
            .map(|face| face.is_faceted())
            .collect::<Vec<_>>()
    };
    for mesh in [
        cube(),
        subdivide(&cube(), 3),
        cylinder(1.0, 1.0, 32, 1),
        filleted_disc(6),
    ] {
        assert!(is_faceted(&mesh).iter().all(|&faceted| faceted));
    }
    for mesh in [
        sphere(1.0, 2),
        torus(2.0, 0.5, 24, 12),
        roughen(&sphere(1.0, 5), 0.012, 1),
    ] {
        assert!(is_faceted(&mesh).iter().all(|&faceted| !faceted));
    }
}

#[test]
fn a_fillet_is_bounded_by_two_tangent_edges() {
    for steps in [2, 3, 6, 16] {
        let disc = built(&filleted_disc(steps));
        assert_near(length(&disc, Crease), TAU, 0.001);
        assert_near(length(&disc, Tangent), TAU * 1.9, 0.001);
    }
    assert_eq!(length(&built(&cylinder(1.0, 5.0, 32, 1)), Tangent), 0.0);
}

#[test]
fn clusters_are_full_and_their_cones_skip_most_of_a_sphere() {
    let geometry = built(&sphere(1.0, 6)).geometry;
    assert!(geometry.clusters.len() * Cluster::MOST_FACES * 9 < geometry.faces.len() * 10);
    let may_hold_contour =
        |cluster: &&Cluster| cluster.axis.z.abs() <= cluster.cos_spread.acos().sin();
    assert!(
        geometry.clusters.iter().filter(may_hold_contour).count() * 7 < geometry.clusters.len()
    );
}

#[test]
fn surfaces_that_touch_at_a_vertex_keep_their_own_normals() {
    let ball = lathe(
        &(0..=16)
            .map(|step| DVec2::from_angle((f64::from(step) / 8.0 - 1.0) * FRAC_PI_2))
            .map(|at| (at * 1e6).round() / 1e6)
            .collect::<Vec<_>>(),
        32,
    );
    let pair = built(&drypoint_samples::merge(&[
        moved(&ball, [0.0, 0.0, 1.0]),
        moved(&ball, [0.0, 0.0, -1.0]),
    ]));
    let touching = pair
        .geometry
        .vertices
        .iter()
        .filter(|vertex| vertex.position.length() == 0.0);
    let mut normals: Vec<f32> = touching
        .map(|vertex| vertex.normal.get().z.round())
        .collect();
    normals.sort_by(f32::total_cmp);
    assert_eq!(normals, [-1.0, 1.0]);
}
