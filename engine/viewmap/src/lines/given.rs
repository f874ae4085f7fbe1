//! Exact visibility for lines that were found elsewhere, such as the curvature families.

use drypoint_cache::HalfEdge;
use drypoint_lines::{JunctionId, LineId, LineSet, LineVertex};
use rayon::prelude::*;

use super::Surface;
use crate::LineFinder;
use crate::occlusion::{Candidate, VisibilityQueue, Wanted};
use crate::span::{Origin, Span};

/// Some hundreds of microseconds of work.
const LINES_A_JOB: usize = 32;

/// Pixels by which such a line may lie under its own surface, square to it. It describes the
/// smoothed surface, may have been found on a reduced mesh, and cuts the corners of the faces.
const BURIED: f64 = 1.0;
/// A surface that is seen more obliquely than this cosine would excuse any fold of its own part.
const LEAST_COSINE: f64 = 0.12;

impl LineFinder {
    /// Adds the visible stretches of the lines of `found` to `set`. They lie on the model's
    /// surface to within a pixel, so only what lies further in front of them hides them.
    pub fn add_visible(&self, found: &LineSet, set: &mut LineSet) {
        let ids: Vec<LineId> = found.ids().collect();
        let jobs = ids
            .par_chunks(LINES_A_JOB)
            .map(|ids| self.visible_spans(found, ids));
        for spans in jobs.collect::<Vec<_>>() {
            for of_line in spans.chunk_by(|a, b| a.origin.line() == b.origin.line()) {
                add_stretches(found, of_line, set);
            }
        }
    }

    fn visible_spans(&self, found: &LineSet, ids: &[LineId]) -> Vec<Span> {
        let mut queue = VisibilityQueue::new(&self.scene, &self.occluders, None);
        for &id in ids {
            let surface = Surface::new(&self.scene, found.line(id).instance);
            let is_before_far_plane =
                |span: &Span| span.depths[0].max(span.depths[1]) <= self.scene.view.clip[1];
            for span in Span::of_line(found, id).filter(is_before_far_plane) {
                queue.push(Candidate {
                    span,
                    own_faces: [u32::MAX; 2],
                    wanted: Wanted::VisibleOnSurface {
                        allowance: allowance(&surface, &span),
                    },
                });
            }
        }
        queue.finish()
    }
}

/// The depth within which a span's own part does not hide it.
fn allowance(surface: &Surface, span: &Span) -> f64 {
    let half_edge = span.anchor.half_edge;
    if half_edge == HalfEdge::NONE {
        return 0.0;
    }
    let cosine = surface.smooth_facing(surface.corners(half_edge)[0]).abs();
    BURIED * surface.scene.view.pixel_size(span.depths[0]) / cosine.max(LEAST_COSINE)
}

/// `spans` are what is visible of one line, in order.
fn add_stretches(found: &LineSet, spans: &[Span], set: &mut LineSet) {
    let Origin::Segment(id, _) = spans[0].origin else {
        return;
    };
    let meet = |a: &Span, b: &Span| a.pixels[1].distance_squared(b.pixels[0]) < 1e-12;
    let mut stretches: Vec<Vec<Span>> = spans.chunk_by(meet).map(<[Span]>::to_vec).collect();
    let is_loop = found.is_closed(id) && meet(&spans[spans.len() - 1], &spans[0]);
    if is_loop && stretches.len() > 1 {
        // A loop that is partly hidden is not also cut where it closes.
        let first = stretches.swap_remove(0);
        stretches[0].extend(first);
    }
    let line = found.line(id);
    for stretch in &stretches {
        let is_whole_loop = is_loop && stretch.len() == spans.len();
        let closes = meet(&stretch[stretch.len() - 1], &stretch[0]);
        let junction = (is_whole_loop && closes).then(|| set.new_junction());
        let start = |(k, span): (usize, &Span)| corner(found, span, 0, junction.filter(|_| k == 0));
        let starts = stretch.iter().enumerate().map(start);
        let end = corner(found, &stretch[stretch.len() - 1], 1, junction);
        let curve = (line.curve, line.curve_length);
        set.push(line.kind, curve, starts.chain([end]));
    }
}

/// The vertex at the start (`side` 0) or the end of a span of a line of `found`.
fn corner(found: &LineSet, span: &Span, side: usize, junction: Option<JunctionId>) -> LineVertex {
    let surface = match span.origin {
        Origin::Segment(_, vertex) => found.vertices[vertex as usize + side].surface,
        Origin::Curve(..) => span.anchor,
    };
    LineVertex {
        pixel: span.pixels[side],
        depth: span.depths[side],
        arc: 0.0,
        junction,
        nature: span.nature,
        surface,
        is_reversed: false,
    }
}
