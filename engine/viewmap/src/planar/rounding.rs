//! Moves visible smooth contours from the mesh's edges onto the contour of the smooth surface that
//! the vertex normals describe, so that a coarse mesh does not show its corners.

use drypoint_cache::HalfEdge;
use glam::DVec3;

use crate::lines::Surface;
use crate::map::Graph;
use crate::scene::Scene;
use crate::{MERGE_TOLERANCE, ViewEdge, ViewPoint};

/// Pixels by which a smooth contour may stray from the mesh's own, which does the hiding. One that
/// would stray further is held back, and from three times as far the mesh's own is drawn.
const MOST_STRAY: f64 = 1.5;

/// Pixels. Along shorter edges the two contours differ by less than a scan's normals do.
const COARSE: f64 = 12.0;

/// A move on the page in x and y, and in depth in z.
type Shift = DVec3;

pub(super) fn round(scene: &Scene, graph: &mut Graph) {
    let is_rounded = |edge: &ViewEdge| edge.smooth && edge.is_visible();
    if !graph.edges.iter().any(is_rounded) {
        return;
    }
    let old = std::mem::take(&mut graph.points);
    graph.points.reserve(2 * old.len());
    for k in 0..graph.edges.len() {
        let edge = graph.edges[k].clone();
        let (points, first) = (
            &old[edge.points.start as usize..edge.points.end as usize],
            graph.points.len(),
        );
        if is_rounded(&edge) {
            round_edge(&Surface::new(scene, edge.instance), &edge, points, graph);
        } else {
            graph.points.extend(points);
        }
        graph.edges[k].points = first as u32..graph.points.len() as u32;
        graph.edges[k].length = graph.points[graph.points.len() - 1].arc;
    }
}

fn round_edge(surface: &Surface, edge: &ViewEdge, points: &[ViewPoint], graph: &mut Graph) {
    let shifts: Vec<Option<[Shift; 3]>> = points
        .array_windows()
        .map(|ends| shifts_along(surface, ends))
        .collect();
    let between = |before: usize, after: usize| match (shifts[before], shifts[after]) {
        (Some([.., a]), Some([b, ..])) => a.midpoint(b),
        (Some([.., shift]), None) | (None, Some([shift, ..])) => shift / 2.0,
        (None, None) => Shift::ZERO,
    };
    // Other lines end at a view vertex, so it stays, unless it only closes a loop.
    let vertex = &mut graph.vertices[edge.vertices[0].index()];
    let mut at_ends = Shift::ZERO;
    if edge.vertices[0] == edge.vertices[1] && vertex.leaving.len() == 2 {
        at_ends = between(shifts.len() - 1, 0);
        vertex.pixel += at_ends.truncate();
    }
    let at_point = |k: usize| {
        if k == 0 || k == shifts.len() {
            at_ends
        } else {
            between(k - 1, k)
        }
    };

    let first = graph.points.len();
    let mut push = |point: ViewPoint, shift: Shift, is_last: bool| {
        let pixel = point.pixel + shift.truncate();
        let before = graph.points[first..].last();
        let step = before.map_or(1.0, |before| before.pixel.distance(pixel));
        let arc = before.map_or(0.0, |before| before.arc + step);
        if step > 0.0 || is_last {
            let depth = (point.depth + shift.z).max(surface.scene.near);
            graph.points.push(ViewPoint {
                pixel,
                depth,
                arc,
                ..point
            });
        }
    };
    for (k, &[from, to]) in points.array_windows().enumerate() {
        let (start, end) = (at_point(k), at_point(k + 1));
        push(from, start, false);
        let Some([a, middle, b]) = shifts[k] else {
            continue;
        };
        let bulge = (middle - a.midpoint(b)).truncate();
        let pieces = (2.0 * bulge.length() / MERGE_TOLERANCE).sqrt().ceil();
        for t in (1..pieces as u32).map(|piece| f64::from(piece) / pieces) {
            let (pixel, depth) = (
                from.pixel.lerp(to.pixel, t),
                surface.scene.depth_between([from.depth, to.depth], t),
            );
            let shift = start.lerp(end, t) + (bulge * 4.0 * t * (1.0 - t)).extend(0.0);
            let held = shift
                .truncate()
                .clamp_length_max(MOST_STRAY)
                .extend(shift.z);
            push(
                ViewPoint {
                    pixel,
                    depth,
                    ..from
                },
                held,
                false,
            );
        }
    }
    push(points[shifts.len()], at_ends, true);
}

/// From the start, middle and end of a stretch of a mesh's edge to the smooth contour.
///
/// The smooth surface stands above the edge by the sag of an arc between its normals. The contour
/// lies where the facing `g` is zero: `g / k` further from the eye, for a curvature `k` along the
/// line of sight, and there the surface stands `g² / 2k` higher.
fn shifts_along(surface: &Surface, [from, to]: &[ViewPoint; 2]) -> Option<[Shift; 3]> {
    let scene = surface.scene;
    let half_edge = from.anchor.half_edge;
    let ([a, b, _], twin) = (surface.corners(half_edge), surface.twin(half_edge)?);
    let (start, along) = (
        surface.position(a),
        surface.position(b) - surface.position(a),
    );
    let to_pixels = surface.placement.scale / scene.view.pixel_size(from.depth);
    if along.length_squared() * to_pixels * to_pixels < COARSE * COARSE {
        return None;
    }
    let normals = [surface.normal(a), surface.normal(b)];
    let sag = (normals[1] - normals[0]).dot(along) / 2.0;
    let faces = [half_edge, twin].map(HalfEdge::face);
    let curvature = surface
        .radial_curvature(faces[0])
        .midpoint(surface.radial_curvature(faces[1]));
    let facings = [surface.smooth_facing(a), surface.smooth_facing(b)];

    let (origin, direction) = (
        surface.to_view(start),
        surface.placement.to_view.matrix3 * along,
    );
    let share = |point: &ViewPoint| {
        let offset = scene.view.lift(point.pixel, point.depth) - origin;
        (offset.dot(direction) / direction.length_squared()).clamp(0.0, 1.0)
    };
    let (first, last) = (share(from), share(to));
    let sideways =
        (from.pixel - scene.view.centre) / scene.view.focal * surface.placement.eye_weight;
    // The back of an open surface has contours too, where it bends the other way.
    let bend = if surface.is_concave(half_edge, twin) {
        -1.0
    } else {
        1.0
    };
    let moves = [first, first.midpoint(last), last].map(|t| {
        let facing = facings[0] + (facings[1] - facings[0]) * t;
        // Near a cusp the curvature vanishes, and says nothing of what lies beyond these faces.
        let slide = bend * facing
            / (bend * curvature)
                .max(facing.abs() / along.length())
                .max(f64::MIN_POSITIVE);
        let normal = surface.placement.to_view.matrix3 * normals[0].lerp(normals[1], t);
        let outward = (normal.truncate() - sideways * normal.z).normalize_or_zero();
        let height = sag * t * (1.0 - t) + facing * slide / 2.0;
        (outward * height * to_pixels).extend(slide * surface.placement.scale)
    });
    let stray = moves
        .iter()
        .fold(0.0_f64, |most, step| most.max(step.truncate().length()))
        / MOST_STRAY;
    let share_kept = if stray > 1.0 {
        ((3.0 - stray) / 2.0).max(0.0) / stray
    } else {
        1.0
    };
    Some(moves.map(|step| step * share_kept))
}
