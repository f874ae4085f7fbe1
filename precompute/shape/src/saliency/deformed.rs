//! The saliency of a deformed part, at a small part of the cost of computing it anew.
//!
//! What stood out at rest still does, and so does whatever the pose has bent. Unlike saliency that
//! is normalised in each frame, it does not change where the surface has not.

use drypoint_cache::{Geometry, Saliency, Vertex};
use glam::{Mat3A, Vec2, Vec3, Vec3A};

/// A pose that adds the mean curvature of a ball with this radius makes a place fully salient.
/// It is a share of the diagonal of the part's box.
const SALIENT_RADIUS: f32 = 0.08;

/// For a face's three edges: the angle by which the normal turns along each, positive where convex,
/// and its length.
#[inline]
fn turns(vertices: &[[Vec3A; 2]], [a, b, c]: [usize; 3]) -> [Vec3A; 2] {
    let [a, b, c] = [&vertices[a], &vertices[b], &vertices[c]];
    let steps = |k: usize| Mat3A::from_cols(b[k] - a[k], c[k] - b[k], a[k] - c[k]).transpose();
    let dot = |a: Mat3A, b: Mat3A| a.x_axis * b.x_axis + a.y_axis * b.y_axis + a.z_axis * b.z_axis;
    let along = steps(0);
    let lengths = (dot(along, along) + f32::MIN_POSITIVE).sqrt();
    [dot(steps(1), along) / lengths, lengths]
}

/// The two geometries have the same faces, and `at_rest` is the saliency of the first.
pub fn of_deformed(rest: &Geometry, at_rest: &Saliency, deformed: &Geometry) -> Saliency {
    let unpacked = |vertex: &Vertex| {
        let normal = Vec3A::from(vertex.normal.direction()).normalize();
        [vertex.position.into(), normal]
    };
    let [before, after] =
        [rest, deformed].map(|own| Vec::from_iter(own.vertices.iter().map(unpacked)));
    // For each vertex, the turn that its edges have gained, and their length at rest. The edges that
    // leave it, one in each face, are all of them.
    let mut sums = vec![Vec2::ZERO; before.len()];
    for face in rest.faces.iter().filter(|face| !face.is_faceted()) {
        let corners = face.corners.map(|corner| corner as usize);
        let ([was, lengths], [is, _]) = (turns(&before, corners), turns(&after, corners));
        let gained = is - was;
        for (edge, corner) in corners.into_iter().enumerate() {
            sums[corner] += Vec2::new(gained[edge], lengths[edge]);
        }
    }
    let [low, high] = rest.bounds.map(Vec3::from);
    let radius = SALIENT_RADIUS * low.distance(high);
    let value = |(value, sum): (&f32, Vec2)| {
        let bent = radius * sum.x.abs() / sum.y.max(f32::MIN_POSITIVE);
        (value * value + bent * bent).sqrt().min(1.0)
    };
    Saliency {
        values: at_rest.values.iter().zip(sums).map(value).collect(),
    }
}
