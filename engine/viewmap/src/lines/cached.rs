//! The lines that precompute found: creases, borders, intersections and the like.

use std::ops::Range;

use drypoint_cache::{FaceId, HalfEdge, LineKind, LineKinds, Lines};

use super::Surface;
use crate::Options;
use crate::occlusion::{Candidate, VisibilityQueue, Wanted};
use crate::span::{Origin, Span};
use drypoint_lines::{CurveId, CurveSource, Nature, SurfacePoint};

/// The families that run along edges of the mesh, where the others cross its faces.
const ON_EDGES: LineKinds = LineKinds::of(&[
    LineKind::Crease,
    LineKind::Border,
    LineKind::Material,
    LineKind::Tangent,
]);

/// The families that run with their surface on the right.
const ORIENTED: LineKinds = LineKinds::of(&[LineKind::Contour, LineKind::Border]);

/// The faces on the two sides of a line that runs along an edge.
#[inline]
fn faces_along(surface: &Surface, kinds: LineKinds, edge: HalfEdge) -> Option<[FaceId; 2]> {
    (kinds.intersects(ON_EDGES) && edge != HalfEdge::NONE)
        .then(|| [edge.face(), surface.twin(edge).unwrap_or(edge).face()])
}

/// Across a smooth edge the contour is found with the others.
#[inline]
fn is_contour(surface: &Surface, edge: HalfEdge, facings: [i8; 2]) -> bool {
    facings[0] != facings[1] && surface.faces[edge.face().index()].is_sharp(edge.edge())
}

/// Tells whether a span that [`find`] has queued is a contour too, and gives it its direction. This
/// reads the mesh, so it waits until the hidden spans have gone.
pub(super) fn classify(surface: &Surface, span: &mut Span) {
    let (edge, kinds) = (span.anchor.half_edge, &mut span.nature.kinds);
    let Some(faces) = faces_along(surface, *kinds, edge) else {
        return;
    };
    let facings = faces.map(|face| surface.facing(face));
    if is_contour(surface, edge, facings) {
        *kinds = *kinds | LineKind::Contour.into();
    }
    if kinds.intersects(ORIENTED) {
        let [start, end, _] = surface.corners(edge);
        let [start, end] = surface
            .orient([start, end], facings)
            .map(|k| surface.to_view(surface.position(k)));
        let [from, to] = [0, 1].map(|k| surface.scene.view.lift(span.pixels[k], span.depths[k]));
        if (end - start).dot(to - from) < 0.0 {
            span.pixels.reverse();
            span.depths.reverse();
        }
    }
}

/// The segments that start at `points`.
pub(super) fn find(
    surface: &Surface,
    (source, lines): (CurveSource, &Lines),
    points: Range<usize>,
    options: &Options,
    queue: &mut VisibilityQueue,
) {
    let (all_points, polylines) = (&lines.points[..], &lines.polylines[..]);
    let wanted = if options.hidden {
        Wanted::All
    } else {
        Wanted::Visible
    };
    for k in points {
        let from = &all_points[k];
        let Some(to) = all_points
            .get(k + 1)
            .filter(|to| to.polyline == from.polyline)
        else {
            continue;
        };
        let polyline = &polylines[from.polyline as usize];
        let (kinds, ends) = (
            polyline.kinds,
            [from.position.as_dvec3(), to.position.as_dvec3()],
        );
        let faces = faces_along(surface, kinds, from.edge);
        let is_wanted_contour = || {
            options.lines.contains(LineKind::Contour)
                && faces.is_some_and(|faces| {
                    is_contour(surface, from.edge, faces.map(|own| surface.facing(own)))
                })
        };
        if !(kinds.intersects(options.lines) || is_wanted_contour()) {
            continue;
        }
        let own_faces = faces.unwrap_or([from.edge.face(); 2]).map(|face| face.0);
        let nature = Nature {
            kinds,
            instance: surface.instance,
            invisibility: 0,
            smooth: false,
        };
        let anchor = SurfacePoint {
            half_edge: from.edge,
            far_normal: (from.normals[0] != from.normals[1]).then_some(from.normals[1]),
            importance: from.importance,
        };
        if let Some(span) = Span::project(
            surface.scene,
            [surface.to_view(ends[0]), surface.to_view(ends[1])],
            nature,
            anchor,
            Origin::Curve(CurveId::new(source, from.polyline), polyline.length),
        ) {
            queue.push(Candidate {
                span,
                own_faces,
                wanted,
            });
        }
    }
}
