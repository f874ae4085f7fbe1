//! The lines that precompute found: creases, borders, intersections and the like.

use std::ops::Range;

use drypoint_cache::{HalfEdge, LineKind, LineKinds, Lines};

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
        let mut kinds = polyline.kinds;
        let mut ends = [from.position.as_dvec3(), to.position.as_dvec3()];
        let mut own_faces = [from.edge.face().0; 2];
        if kinds.intersects(ON_EDGES) && from.edge != HalfEdge::NONE {
            let twin = surface.twin(from.edge);
            let faces = [from.edge.face(), twin.unwrap_or(from.edge).face()];
            own_faces[1] = faces[1].0;
            let facings = [surface.facing(faces[0]), surface.facing(faces[1])];
            let is_contour = facings[0] != facings[1];
            // Across a smooth edge the contour is found with the others.
            if is_contour && surface.faces[faces[0].index()].is_sharp(from.edge.edge()) {
                kinds = kinds | LineKind::Contour.into();
            }
            if kinds.intersects(ORIENTED) {
                let [start, end, _] = surface.corners(from.edge);
                if (surface.position(end) - surface.position(start)).dot(ends[1] - ends[0]) < 0.0 {
                    ends.reverse();
                }
                ends = surface.orient(ends, facings);
            }
        }
        if !kinds.intersects(options.lines) {
            continue;
        }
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
