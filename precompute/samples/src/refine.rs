//! Larger, rougher and combined meshes from simple ones. Only positions and triangles carry over.

use std::collections::HashMap;

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher};

use drypoint_import::RawMesh;
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

pub(crate) fn mesh_of(positions: Vec<DVec3>, triangles: Vec<[u32; 3]>) -> RawMesh {
    RawMesh {
        positions,
        triangles,
        ..RawMesh::default()
    }
}

/// Cuts each triangle into four, `times` over. The surface does not move.
pub fn subdivide(mesh: &RawMesh, times: u32) -> RawMesh {
    let (mut positions, mut triangles) = (mesh.positions.clone(), mesh.triangles.clone());
    for _ in 0..times {
        let mut middles = HashMap::with_capacity(triangles.len() * 3 / 2);
        let mut middle = |a: u32, b: u32| {
            *middles.entry((a.min(b), a.max(b))).or_insert_with(|| {
                positions.push(positions[a as usize].midpoint(positions[b as usize]));
                positions.len() as u32 - 1
            })
        };
        let quarters = triangles.iter().flat_map(|&[a, b, c]| {
            let (ab, bc, ca) = (middle(a, b), middle(b, c), middle(c, a));
            [[a, ab, ca], [ab, b, bc], [ca, bc, c], [ab, bc, ca]]
        });
        triangles = quarters.collect();
    }
    mesh_of(positions, triangles)
}

/// Unit normals, weighted by area; zero for an unused vertex.
pub fn vertex_normals(mesh: &RawMesh) -> Vec<DVec3> {
    let mut normals = vec![DVec3::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        for &corner in triangle {
            normals[corner as usize] += (b - a).cross(c - a);
        }
    }
    normals.into_iter().map(DVec3::normalize_or_zero).collect()
}

/// Moves each vertex along its normal, by a function of its position.
pub fn displace(mesh: &RawMesh, mut height: impl FnMut(DVec3) -> f64) -> RawMesh {
    let vertices = mesh.positions.iter().zip(vertex_normals(mesh));
    let positions = vertices.map(|(&p, normal)| p + normal * height(p));
    mesh_of(positions.collect(), mesh.triangles.clone())
}

/// Adds white noise of up to `amplitude` along the normals, as a scanner does.
pub fn roughen(mesh: &RawMesh, amplitude: f64, seed: u64) -> RawMesh {
    let mut state = seed;
    displace(mesh, |_| {
        // Knuth's linear congruential generator, of which the high bits are good.
        state = state
            .wrapping_mul(6364136223846793005)
            .wrapping_add(1442695040888963407);
        amplitude * f64::from((state >> 32) as i32) / f64::from(i32::MAX)
    })
}

/// The mesh moved. A mirrored one is wound again, so that it still faces outwards.
pub fn transformed(mesh: &RawMesh, transform: DAffine3) -> RawMesh {
    let is_mirror = transform.matrix3.determinant() < 0.0;
    let wind = |&[a, b, c]: &[u32; 3]| if is_mirror { [a, c, b] } else { [a, b, c] };
    let positions = mesh
        .positions
        .iter()
        .map(|&p| transform.transform_point3(p));
    mesh_of(
        positions.collect(),
        mesh.triangles.iter().map(wind).collect(),
    )
}

/// Several meshes as one, not welded.
pub fn merge(meshes: &[RawMesh]) -> RawMesh {
    let mut whole = RawMesh::default();
    for mesh in meshes {
        let first = whole.positions.len() as u32;
        whole.positions.extend(&mesh.positions);
        whole
            .triangles
            .extend(mesh.triangles.iter().map(|t| t.map(|i| first + i)));
    }
    whole
}

/// The same triangles, each with three vertices of its own.
pub fn soup(mesh: &RawMesh) -> RawMesh {
    let corners = mesh.triangles.as_flattened().iter();
    let triangles = (0..mesh.triangles.len() as u32).map(|i| [3 * i, 3 * i + 1, 3 * i + 2]);
    mesh_of(
        corners.map(|&i| mesh.positions[i as usize]).collect(),
        triangles.collect(),
    )
}

/// The same surface, with its vertices and its triangles in an order that looks random.
pub fn shuffled(mesh: &RawMesh) -> RawMesh {
    let order = |count: usize| {
        let mut order = Vec::from_iter(0..count);
        let hasher = BuildHasherDefault::<DefaultHasher>::new();
        order.par_sort_by_cached_key(|index| hasher.hash_one(index));
        order
    };
    let vertices = order(mesh.positions.len());
    let mut numbers = vec![0; vertices.len()];
    for (&vertex, number) in vertices.iter().zip(0..) {
        numbers[vertex] = number;
    }
    let triangle = |face: usize| mesh.triangles[face].map(|corner| numbers[corner as usize]);
    RawMesh {
        positions: vertices
            .iter()
            .map(|&vertex| mesh.positions[vertex])
            .collect(),
        triangles: order(mesh.triangles.len())
            .into_iter()
            .map(triangle)
            .collect(),
        ..RawMesh::default()
    }
}
