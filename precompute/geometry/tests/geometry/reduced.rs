//! The coarser mesh of a dense part.

use std::collections::{HashMap, HashSet};

use drypoint_cache::{Geometry, HalfEdge, Lod, Reduced};
use drypoint_geometry::reduce;
use drypoint_import::RawMesh;
use drypoint_samples::{cylinder, displace, grid, roughen, sphere, torus};
use glam::{DVec2, IVec3, Vec3};

use crate::built;
use crate::contract::{face_normal, triangle};

/// With edges of up to `factor` times the mesh's own.
fn reduced_by(mesh: &RawMesh, factor: f32) -> (Geometry, Reduced, Lod) {
    let full = built(mesh).geometry;
    let edge = full.smooth_edge.expect("it is smooth");
    let is_long_enough = |lod: &Lod| lod.longest_edge() >= factor * edge;
    let lod = (-60..).map(Lod).find(is_long_enough).unwrap();
    let reduced = reduce(&full, lod);
    (full, reduced, lod)
}

fn bumpy_ball() -> RawMesh {
    displace(&sphere(1.0, 7), |p| {
        0.03 * (9.0 * p).map(f64::sin).element_product()
    })
}

fn distance_to_triangle(point: Vec3, corners: [Vec3; 3]) -> f32 {
    let normal = (corners[1] - corners[0]).cross(corners[2] - corners[0]);
    let edges = [0, 1, 2].map(|k| (point - corners[k], corners[(k + 1) % 3] - corners[k]));
    if edges
        .iter()
        .all(|(to, edge)| edge.cross(*to).dot(normal) >= 0.0)
    {
        return edges[0].0.dot(normal.normalize()).abs();
    }
    let to_edge = |(to, edge): (Vec3, Vec3)| {
        to.distance(edge * (to.dot(edge) / edge.length_squared()).clamp(0.0, 1.0))
    };
    edges.map(to_edge).into_iter().fold(f32::MAX, f32::min)
}

/// The farthest that the corners, edges' middles and centres of one's faces lie from the other.
fn farthest(from: &Geometry, to: &Geometry, cell: f32) -> f32 {
    let cell_of = |point: Vec3| (point / cell).floor().as_ivec3();
    let mut cells = HashMap::<IVec3, Vec<[Vec3; 3]>>::new();
    for corners @ [a, b, c] in (0..to.faces.len()).map(|face| triangle(to, face)) {
        let low = cell_of(a.min(b).min(c) - 0.2 * cell);
        let high = cell_of(a.max(b).max(c) + 0.2 * cell);
        for x in low.x..=high.x {
            for (y, z) in (low.y..=high.y).flat_map(|y| (low.z..=high.z).map(move |z| (y, z))) {
                cells.entry(IVec3::new(x, y, z)).or_default().push(corners);
            }
        }
    }
    let triangles = (0..from.faces.len()).map(|face| triangle(from, face));
    let points = triangles.flat_map(|[a, b, c]| [a, a.midpoint(b), (a + b + c) / 3.0]);
    let distance = |point| {
        let near = cells[&cell_of(point)].iter();
        near.map(|&own| distance_to_triangle(point, own))
            .fold(f32::MAX, f32::min)
    };
    points.map(distance).fold(0.0, f32::max)
}

#[test]
fn each_mesh_stays_near_the_other() {
    let rough_ring = roughen(&torus(1.0, 0.3, 500, 160), 2e-4, 3);
    for (mesh, factor, least_gain) in [(bumpy_ball(), 12.0, 10), (rough_ring, 3.0, 2)] {
        let (full, Reduced { geometry, .. }, lod) = reduced_by(&mesh, factor);
        assert!(
            geometry.faces.len() * least_gain < full.faces.len(),
            "{}",
            geometry.faces.len()
        );
        let cell = 2.0 * full.smooth_edge.unwrap();
        let error = farthest(&full, &geometry, cell).max(farthest(&geometry, &full, cell));
        let tolerances = error / lod.tolerance();
        assert!(0.3 < tolerances && tolerances < Lod::MARGIN, "{tolerances}");
    }
}

#[test]
fn a_closed_surface_keeps_its_topology() {
    for (mesh, euler) in [(bumpy_ball(), 2), (torus(1.0, 0.02, 3000, 24), 0)] {
        let (_, Reduced { geometry, .. }, _) = reduced_by(&mesh, 30.0);
        let (vertices, faces) = (geometry.vertices.len(), geometry.faces.len());
        assert_eq!(2 * vertices, faces + 2 * euler);
        let ends = |half: HalfEdge| {
            let corners = geometry.faces[half.face().index()].corners;
            [corners[half.edge()], corners[(half.edge() + 1) % 3]]
        };
        let mut edges = HashSet::new();
        for (&twin, half) in geometry.twins.as_flattened().iter().zip(0..) {
            let [from, to] = ends(HalfEdge(half));
            assert!(ends(twin) == [to, from] && edges.insert([from, to]));
        }
        assert!(crate::is_closed(&geometry));
    }
}

#[test]
fn creases_and_borders_stay_whole() {
    let sharp_edges = |geometry: &Geometry| {
        let mut edges = HashSet::new();
        for (index, face) in geometry.faces.iter().enumerate() {
            let bits = triangle(geometry, index).map(|p| p.to_array().map(f32::to_bits));
            let sharp = (0..3).filter(|&edge| face.is_sharp(edge));
            edges.extend(sharp.map(|edge| [bits[edge], bits[(edge + 1) % 3]]));
        }
        edges
    };
    let hill = grid(DVec2::ONE, 200, |p| {
        0.2 * (4.0 * p.x).cos() * (3.0 * p.y).cos()
    });
    for mesh in [cylinder(1.0, 2.0, 300, 100), hill] {
        let (full, Reduced { geometry, .. }, _) = reduced_by(&mesh, 6.0);
        assert!(geometry.faces.len() * 3 < full.faces.len());
        assert!(sharp_edges(&full).len() > 500 && sharp_edges(&full) == sharp_edges(&geometry));
    }
}

#[test]
fn each_face_has_a_source_beside_it() {
    let (
        full,
        Reduced {
            geometry, sources, ..
        },
        lod,
    ) = reduced_by(&bumpy_ball(), 5.0);
    for (face, source) in sources.iter().enumerate() {
        let corner = triangle(&full, source.index())[0];
        assert!(distance_to_triangle(corner, triangle(&geometry, face)) < lod.longest_edge());
        assert!(face_normal(&geometry, face).dot(face_normal(&full, source.index())) > 0.9);
    }
}

#[test]
fn it_is_the_same_on_any_number_of_threads() {
    let faces = |threads| {
        let pool = rayon::ThreadPoolBuilder::new().num_threads(threads).build();
        let (_, reduced, _) = pool.unwrap().install(|| reduced_by(&bumpy_ball(), 8.0));
        bytemuck::cast_slice::<_, u8>(&reduced.geometry.faces).to_vec()
    };
    assert!(faces(1) == faces(5));
}
