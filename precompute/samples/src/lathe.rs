use std::f64::consts::TAU;

use drypoint_import::RawMesh;
use glam::{DVec2, DVec3};

/// Turns a profile of (radius, z) round the Z axis. The solid lies to the left of the profile, so an
/// outer wall runs upwards. A point of radius 0 is a pole; a profile that ends where it began is closed.
pub fn lathe(profile: &[DVec2], around: u32) -> RawMesh {
    let is_closed = profile.len() > 2 && profile.first() == profile.last();
    let mut mesh = RawMesh::default();
    let mut rings: Vec<Vec<u32>> = Vec::new();
    for point in &profile[..profile.len() - usize::from(is_closed)] {
        let count = if point.x == 0.0 { 1 } else { around };
        let first = mesh.positions.len() as u32;
        mesh.positions.extend((0..count).map(|i| {
            let direction = DVec2::from_angle(TAU * f64::from(i) / f64::from(around));
            DVec3::from((direction * point.x, point.y))
        }));
        rings.push((0..around).map(|i| first + i % count).collect());
    }
    if is_closed {
        rings.push(rings[0].clone());
    }
    for [below, above] in rings.array_windows() {
        bridge(&mut mesh, below, above);
    }
    mesh
}

/// Joins two closed rings of one length. Seen from outside, they run to the right.
pub(crate) fn bridge(mesh: &mut RawMesh, below: &[u32], above: &[u32]) {
    for i in 0..below.len() {
        let j = (i + 1) % below.len();
        let halves = [
            [below[i], below[j], above[j]],
            [below[i], above[j], above[i]],
        ];
        let has_area = |[a, b, c]: &[u32; 3]| a != b && b != c && c != a;
        mesh.triangles.extend(halves.into_iter().filter(has_area));
    }
}
