//! The saliency of a deformed part, at a small part of the cost of computing it anew.
//!
//! What stood out at rest still does, and so does whatever the pose has bent. Unlike saliency that
//! is normalised in each frame, it does not change where the surface has not.

use drypoint_cache::{Geometry, Saliency, Vertex};
use glam::{Vec2, Vec3};

/// A pose that adds the mean curvature of a ball with this radius makes a place fully salient.
/// It is a share of the diagonal of the part's box.
const SALIENT_RADIUS: f32 = 0.08;

/// The angle by which the normal turns along an edge, positive where convex, and the edge's length.
#[inline]
fn turn(from: &(Vec3, Vec3), to: &(Vec3, Vec3)) -> Vec2 {
    let along = to.0 - from.0;
    let length = along.length().max(f32::MIN_POSITIVE);
    Vec2::new((to.1 - from.1).dot(along) / length, length)
}

/// The two geometries have the same faces, and `at_rest` is the saliency of the first.
pub fn of_deformed(rest: &Geometry, at_rest: &Saliency, deformed: &Geometry) -> Saliency {
    let unpacked = |vertex: &Vertex| (vertex.position, vertex.normal.get());
    let [before, after] =
        [rest, deformed].map(|own| Vec::from_iter(own.vertices.iter().map(unpacked)));
    // For each vertex, the turn that its edges have gained, and their length at rest.
    let mut sums = vec![Vec2::ZERO; before.len()];
    for face in rest.faces.iter().filter(|face| !face.is_faceted()) {
        let [a, b, c] = face.corners.map(|corner| corner as usize);
        // The face across an edge runs along it the other way, so one of the two is enough.
        for [from, to] in [[a, b], [b, c], [c, a]]
            .into_iter()
            .filter(|[from, to]| from < to)
        {
            let (was, is) = (
                turn(&before[from], &before[to]),
                turn(&after[from], &after[to]),
            );
            let gained = Vec2::new(is.x - was.x, was.y);
            sums[from] += gained;
            sums[to] += gained;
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
