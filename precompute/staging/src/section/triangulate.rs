//! Covers a flat face with triangles.

use std::cmp::Reverse;

use earcut::Earcut;
use glam::DVec2;
use spade::handles::FixedVertexHandle;
use spade::{
    AngleLimit, ConstrainedDelaunayTriangulation, Point2, RefinementParameters, Triangulation,
    mitigate_underflow,
};

/// Cutting ears takes quadratic time on a long, smooth outline, and leaves slivers that each line
/// of the drawing must be tested against. From this many corners on, a graded mesh is quicker.
const GRADED_FROM: usize = 2000;
/// In degrees. A greater one would take more triangles.
const LEAST_ANGLE: f64 = 8.0;

/// The anticlockwise triangles over an outer ring and its holes, each of which begins at one of
/// `starts`. Any points that they need within the face are added to `points`.
pub fn triangulate(points: &mut Vec<DVec2>, starts: &[u32]) -> Vec<[u32; 3]> {
    let graded = (points.len() >= GRADED_FROM).then(|| graded(points, starts));
    graded.flatten().unwrap_or_else(|| by_ears(points, starts))
}

/// `None` if the rings touch or cross, as they may in a faulty mesh.
fn graded(points: &mut Vec<DVec2>, starts: &[u32]) -> Option<Vec<[u32; 3]>> {
    let count = points.len();
    let ends = starts[1..].iter().map(|&end| end as usize).chain([count]);
    let sides = starts.iter().zip(ends).flat_map(|(&start, end)| {
        (start as usize..end).map(move |k| [k, if k + 1 < end { k + 1 } else { start as usize }])
    });
    // The corners go in from coarse to fine, each beside one that is there. Added in their order, or by spade's bulk
    // load, each corner of a long curve would undo much of the mesh so far.
    let mut order = Vec::from_iter(0..count);
    order.sort_by_key(|&k| Reverse(k.trailing_zeros()));
    let mut mesh = ConstrainedDelaunayTriangulation::<Point2<f64>>::new();
    let mut handles = vec![FixedVertexHandle::from_index(0); count];
    for &k in &order {
        let at = mitigate_underflow(Point2::new(points[k].x, points[k].y));
        handles[k] = mesh
            .insert_with_hint(at, handles[k & k.wrapping_sub(1)])
            .ok()?;
    }
    if mesh.num_vertices() != count {
        return None;
    }
    for [from, to] in sides {
        mesh.try_add_constraint(handles[from], handles[to])
            .first()?;
    }
    let refined = mesh.refine(
        RefinementParameters::new()
            .with_angle_limit(AngleLimit::from_deg(LEAST_ANGLE))
            .with_max_additional_vertices(2 * count)
            .keep_constraint_edges()
            .exclude_outer_faces(true),
    );
    let mut is_inside = vec![true; mesh.num_all_faces()];
    (refined.excluded_faces.iter()).for_each(|face| is_inside[face.index()] = false);
    let added = mesh.vertices().skip(count).map(|own| own.position());
    points.extend(added.map(|at| DVec2::new(at.x, at.y)));
    let faces = mesh
        .inner_faces()
        .filter(|face| is_inside[face.fix().index()]);
    Some(
        faces
            .map(|face| {
                face.vertices()
                    .map(|own| *order.get(own.index()).unwrap_or(&own.index()) as u32)
            })
            .collect(),
    )
}

fn by_ears(points: &[DVec2], starts: &[u32]) -> Vec<[u32; 3]> {
    let (flat, mut corners) = (
        Vec::from_iter(points.iter().map(DVec2::to_array)),
        Vec::new(),
    );
    Earcut::new().earcut(flat.iter().copied(), &starts[1..], &mut corners);
    // A sliver's normal is mostly rounding, and would make a crease.
    earcut::refine(&mut corners, &flat);
    let turn = |corners: &[u32; 3]| {
        let [a, b, c] = corners.map(|corner| points[corner as usize]);
        (b - a).perp_dot(c - a)
    };
    let triangles = corners.as_chunks().0;
    let is_clockwise = triangles.iter().map(turn).sum::<f64>() < 0.0;
    let turned = |&[a, b, c]: &[u32; 3]| if is_clockwise { [a, c, b] } else { [a, b, c] };
    triangles.iter().map(turned).collect()
}
