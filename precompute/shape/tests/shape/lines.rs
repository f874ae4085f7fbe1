use drypoint_cache::{Level, LineKind, Shape};
use drypoint_import::RawMesh;
use drypoint_samples::{grid, lathe, tube};
use glam::{DVec2, Vec3, Vec3Swizzles};

use crate::Part;

fn shape_of(mesh: &RawMesh) -> (Part, Shape) {
    let part = Part::of(mesh);
    let shape = part.shape(Level(-8));
    (part, shape)
}

/// The polylines of a family that the default threshold would pass, in the mesh's coordinates.
fn strong((part, shape): &(Part, Shape), kind: LineKind) -> Vec<Vec<Vec3>> {
    let lines = shape
        .lines
        .polylines
        .iter()
        .filter(|line| line.kind() == kind);
    let lines = lines.map(|line| &shape.lines.points[line.points()]);
    let lines = lines.filter(|points| points.iter().any(|point| point.importance > 0.35));
    lines
        .map(|points| {
            points
                .iter()
                .map(|point| part.in_mesh(point.position))
                .collect()
        })
        .collect()
}

#[test]
fn a_ring_shaped_rib_has_one_closed_ridge_between_two_valleys() {
    let rib = |p: DVec2| 0.06 * (-((p.length() - 0.6) / 0.07).powi(2)).exp();
    let found = shape_of(&grid(DVec2::splat(2.0), 200, rib));
    let ridges = strong(&found, LineKind::Ridge);
    assert_eq!(ridges.len(), 1);
    assert_eq!(ridges[0].first(), ridges[0].last());
    let astray = ridges[0]
        .iter()
        .map(|point| (point.xy().length() - 0.6).abs())
        .fold(0.0, f32::max);
    // The mesh's edges are 0.01 to 0.014 long.
    assert!(astray < 0.012, "{astray}");

    // A bell's hollows lie 1.22 of its widths out, and smoothing widens it from 0.07 to about 0.08.
    let valleys = strong(&found, LineKind::Valley);
    assert_eq!(valleys.len(), 2);
    let error = |point: &Vec3| ((point.xy().length() - 0.6).abs() - 0.1).abs();
    assert!(valleys.iter().flatten().all(|point| error(point) < 0.012));
}

#[test]
fn an_even_tube_has_no_ridge() {
    assert!(strong(&shape_of(&tube(0.1, 2.0, 48, 150)), LineKind::Ridge).is_empty());
}

#[test]
fn a_crease_makes_no_ridge_beside_itself() {
    let profile: Vec<_> = (-60..=60)
        .map(|k| f64::from(k) / 60.0)
        .map(|z| DVec2::new(1.5 - 0.7 * z.abs(), z))
        .collect();
    let found = shape_of(&lathe(&profile, 300));
    assert!(
        found
            .0
            .geometry
            .lines
            .polylines
            .iter()
            .any(|line| line.kind() == LineKind::Crease)
    );
    assert!(strong(&found, LineKind::Ridge).is_empty());
}

#[test]
fn any_number_of_threads_gives_the_same_bytes() {
    let mesh = grid(DVec2::splat(2.0), 120, |p| {
        0.05 * (9.0 * p.x).sin() * (7.0 * p.y + p.x).cos()
    });
    let [one, five] = [1, 5].map(|threads| {
        let pool = rayon::ThreadPoolBuilder::new()
            .num_threads(threads)
            .build()
            .unwrap();
        format!(
            "{:?}",
            pool.install(|| {
                let shape = shape_of(&mesh).1;
                (shape.curvature.to_vec(), shape.lines.points.to_vec())
            })
        )
    });
    assert!(one.contains("LinePoint") && one == five);
}
