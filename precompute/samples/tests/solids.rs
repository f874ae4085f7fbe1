//! Every generated solid is closed, faces outwards, and has the volume that it should.

use std::collections::HashSet;
use std::f64::consts::PI;

use drypoint_import::RawMesh;
use drypoint_samples::{NAMES, cuboid, cylinder, sample, sphere, subdivide, torus, transformed};
use glam::{DAffine3, DVec3, dvec3};

fn corners(mesh: &RawMesh) -> impl Iterator<Item = [DVec3; 3]> {
    mesh.triangles
        .iter()
        .map(|t| t.map(|corner| mesh.positions[corner as usize]))
}

/// Panics unless each edge is run along once in each direction, by triangles that have area.
fn closed_volume(mesh: &RawMesh, name: &str) -> f64 {
    let edges = mesh
        .triangles
        .iter()
        .flat_map(|&[a, b, c]| [(a, b), (b, c), (c, a)]);
    let edges: HashSet<_> = edges.collect();
    assert_eq!(
        edges.len(),
        3 * mesh.triangles.len(),
        "{name} repeats an edge"
    );
    assert!(
        edges.iter().all(|&(a, b)| edges.contains(&(b, a))),
        "{name} is open"
    );
    assert!(
        corners(mesh).all(|[a, b, c]| (b - a).cross(c - a).length() > 1e-9),
        "{name} has a flat triangle"
    );
    corners(mesh).map(|[a, b, c]| a.dot(b.cross(c)) / 6.0).sum()
}

#[test]
fn shapes_have_their_volumes() {
    let block = cuboid(dvec3(1.0, 2.0, 3.0));
    let mirror = DAffine3::from_scale(dvec3(-1.0, 1.0, 1.0));
    for (name, mesh, volume) in [
        ("sphere", sphere(2.0, 4), 32.0 / 3.0 * PI),
        ("cylinder", cylinder(2.0, 3.0, 96, 4), 12.0 * PI),
        ("torus", torus(3.0, 1.0, 96, 64), 6.0 * PI * PI),
        ("subdivided cuboid", subdivide(&block, 2), 6.0),
        ("mirrored cuboid", transformed(&block, mirror), 6.0),
    ] {
        let ratio = closed_volume(&mesh, name) / volume;
        assert!((ratio - 1.0).abs() < 0.005, "{name}: {ratio}");
    }
}

#[test]
fn samples_are_watertight() {
    for name in NAMES {
        let scene = sample(name).unwrap();
        for (index, mesh) in scene.meshes.iter().enumerate() {
            assert!(closed_volume(mesh, &format!("{name} {index}")) > 0.0);
        }
    }
    assert!(sample("teapot").is_none());
}

#[test]
fn the_snail_has_no_slivers_and_no_tunnels() {
    let scene = sample("snail").unwrap();
    let fatness = |[a, b, c]: [DVec3; 3]| {
        let longest = a.distance(b).max(b.distance(c)).max(c.distance(a));
        (b - a).cross(c - a).length() / (longest * longest)
    };
    let thinnest = corners(&scene.meshes[0]).map(fatness).fold(1.0, f64::min);
    assert!(thinnest > 0.1, "{thinnest}");
    let mesh = &scene.meshes[0];
    assert_eq!(mesh.positions.len() - mesh.triangles.len() / 2, 2);
}

#[test]
fn the_assembly_shares_its_parts_and_names_each_instance() {
    let scene = sample("countershaft").unwrap();
    let names: HashSet<_> = scene.instances.iter().map(|i| i.name.as_str()).collect();
    assert_eq!(names.len(), scene.instances.len());
    assert!(scene.instances.len() > 3 * scene.meshes.len());
    assert!(names.contains("gear") && names.contains("bolt 8"));
}
