//! Covers a flat face with triangles.

use earcut::Earcut;
use glam::DVec2;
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
    let corners = points
        .iter()
        .map(|at| mitigate_underflow(Point2::new(at.x, at.y)));
    let mut is_crossed = false;
    let mut mesh = ConstrainedDelaunayTriangulation::<_>::try_bulk_load_cdt(
        corners.collect(),
        sides.collect(),
        |_| is_crossed = true,
    )
    .ok()?;
    if is_crossed || mesh.num_vertices() != count {
        return None;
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
            .map(|face| face.vertices().map(|own| own.fix().index() as u32))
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
