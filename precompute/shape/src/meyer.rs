//! Curvature at a vertex from its own faces (Meyer, Desbrun, Schröder and Barr 2003).

use drypoint_cache::{Geometry, Jet};
use glam::{Mat3, Mat3A, Vec2, Vec3, Vec3A, Vec4};
use rayon::prelude::*;

use crate::cells::Lists;
use crate::crests::half_angle;

#[derive(Clone, Copy, Debug, Default)]
pub struct Principal {
    pub normal: Vec3,
    /// The direction of the greater curvature.
    pub direction: Vec3,
    /// The greater curvature, then the lesser. Convex is positive.
    pub curvatures: [f32; 2],
    /// The vertex's mixed area. Zero on a faceted patch.
    pub area: f32,
}

pub fn principal(geometry: &Geometry) -> Vec<Principal> {
    let faces = (0..)
        .zip(geometry.faces.iter())
        .filter(|(_, face)| !face.is_faceted());
    let fans = Lists::new(geometry.vertices.len(), |fans| {
        for (index, face) in faces.clone() {
            (0..3).for_each(|k| fans.add(face.corners[k], 3 * index + k as u32));
        }
    });
    let vertices = (0..geometry.vertices.len())
        .into_par_iter()
        .with_min_len(2048);
    vertices
        .map(|vertex| at_vertex(geometry, vertex, fans.get(vertex)))
        .collect()
}

/// Fits a quadratic form to the normal curvatures of the edges. With cotangent weights, their mean
/// is the mean curvature of the paper's eq. 8.
fn at_vertex(geometry: &Geometry, vertex: usize, fan: &[u32]) -> Principal {
    let (vertices, faces) = (&*geometry.vertices, &*geometry.faces);
    let (centre, normal) = (
        Vec3A::from(vertices[vertex].position),
        vertices[vertex].normal.get(),
    );
    let [u, v] = Jet::frame(normal, normal);
    let to_local = Mat3A::from_cols(u.into(), v.into(), normal.into()).transpose();
    let mut sums = [Vec4::ZERO; 3];
    for &corner in fan {
        let corners = faces[corner as usize / 3].corners;
        let edge = |k: u32| {
            Vec3A::from(vertices[corners[((corner + k) % 3) as usize] as usize].position) - centre
        };
        let (a, b) = (edge(1), edge(2));
        let double_area = a.cross(b).length().max(1e-18);
        let (aa, bb, ab) = (a.length_squared(), b.length_squared(), a.dot(b));
        // Voronoi areas beside each edge; an obtuse face has none, and gives fixed shares.
        let weights = if ab < 0.0 {
            [double_area / 8.0; 2]
        } else if ab > aa.min(bb) {
            [double_area / 16.0; 2]
        } else {
            [aa * (bb - ab), bb * (aa - ab)].map(|weight| weight / (8.0 * double_area))
        };
        for ((edge, length_squared), weight) in [(a, aa), (b, bb)].into_iter().zip(weights) {
            let local = to_local * edge;
            let (x, y) = (local.x, local.y);
            let flat = (x * x + y * y).max(1e-30);
            // 1, cos 2θ, sin 2θ, and the edge's normal curvature.
            let row = Vec4::new(flat, x * x - y * y, 2.0 * x * y, -2.0 * local.z)
                / Vec4::new(flat, flat, flat, length_squared.max(1e-30));
            let weighted = row * weight;
            sums[0] += weighted;
            sums[1] += weighted * row.y;
            sums[2] += weighted * row.z;
        }
    }
    let area = sums[0].x;
    let products = Mat3::from_cols(sums[0].truncate(), sums[1].truncate(), sums[2].truncate());
    let moments = Vec3::from(sums.map(|sum| sum.w));
    if area <= 1e-17 {
        return Principal::default();
    }
    // Edges in only two directions leave part of the form open: damp it to zero.
    let damping = Mat3::from_diagonal(Vec3::new(0.0, 2e-3, 2e-3));
    let fit = (products / area + damping).inverse() * (moments / area);
    let deviator = Vec2::new(fit.y, fit.z);
    let direction = half_angle(deviator.normalize_or(Vec2::X));
    Principal {
        normal,
        direction: u * direction.x + v * direction.y,
        curvatures: [fit.x + deviator.length(), fit.x - deviator.length()],
        area,
    }
}
