mod assemblies;
mod faces;
mod faults;
mod forms;
mod writer;

use std::collections::HashMap;

use drypoint_step::{Assembly, Error, Join, Mesh};
use glam::DVec3;

const TOLERANCE: f64 = 0.002;

fn try_read(text: &str) -> Result<Assembly, Error> {
    drypoint_step::read(
        text.as_bytes(),
        &mut |_| Err("there is no such file".into()),
    )
}

/// That of a file's only body, none of whose faces is lost.
#[track_caller]
fn mesh_of(text: &str) -> Mesh {
    let [body] = &try_read(text).unwrap().bodies[..] else {
        panic!("there is not just one body");
    };
    let mesh = body.tessellate(TOLERANCE);
    assert_eq!(mesh.lost, []);
    mesh
}

fn corners(mesh: &Mesh) -> impl Iterator<Item = [DVec3; 3]> {
    let triangles = mesh.triangles.iter();
    triangles.map(|triangle| triangle.map(|corner| mesh.positions[corner as usize]))
}

fn volume(mesh: &Mesh) -> f64 {
    corners(mesh).map(|[a, b, c]| a.cross(b).dot(c) / 6.0).sum()
}

/// Of the sides of triangles along which no other runs back.
fn border_length(mesh: &Mesh) -> f64 {
    let mut sides = HashMap::<[u32; 2], i32>::new();
    for &[a, b, c] in &mesh.triangles {
        for [from, to] in [[a, b], [b, c], [c, a]] {
            *sides.entry([from.min(to), from.max(to)]).or_default() +=
                if from < to { 1 } else { -1 };
        }
    }
    sides
        .into_iter()
        .map(|(ends, excess)| length(mesh, ends) * f64::from(excess.abs()))
        .sum()
}

fn length(mesh: &Mesh, [from, to]: [u32; 2]) -> f64 {
    mesh.positions[from as usize].distance(mesh.positions[to as usize])
}

fn joined_length(mesh: &Mesh, wanted: Join) -> f64 {
    let edges = mesh.edges.iter().flatten().filter(|edge| edge.1 == wanted);
    edges.map(|edge| length(mesh, edge.0)).sum()
}

#[track_caller]
fn assert_near(value: f64, expected: f64, share: f64) {
    let is_near = (value - expected).abs() <= share * expected.abs();
    assert!(is_near, "{value} is not within {share} of {expected}");
}

/// The triangles have this area, and none is turned away from its corners' normals.
#[track_caller]
fn assert_covers(mesh: &Mesh, area: f64) {
    let mut flat = 0.0;
    for ([a, b, c], normals) in corners(mesh).zip(&mesh.normal_indices) {
        let cross = (b - a).cross(c - a);
        flat += 0.5 * cross.length();
        for &normal in normals {
            let cosine = cross
                .normalize()
                .dot(mesh.normals[normal as usize].as_dvec3());
            assert!(cosine > 0.8, "{cosine} at {a}, {b}, {c}");
        }
    }
    assert_near(flat, area, 3e-3);
    assert_near(mesh.area, area, 1e-3);
}

#[track_caller]
fn assert_solid(mesh: &Mesh, area: f64, enclosed: f64) {
    assert_eq!(border_length(mesh), 0.0);
    assert_covers(mesh, area);
    assert_near(volume(mesh), enclosed, 7e-3);
}
