//! What lies in front of a line and behind it, found by rays.

use drypoint_cache::{InstanceId, LineKind, LineKinds};
use glam::DVec2;
use rayon::prelude::*;

use super::summary::sorted_set;
use crate::occlusion::Hit;
use crate::{MERGE_TOLERANCE, Place, ViewEdgeId, ViewMap};

/// Pixels from a line to the rays cast beside it: past any line that was merged with it.
const ASIDE: f64 = 1.5 * MERGE_TOLERANCE;

/// The families at which a surface can end.
const RIMS: LineKinds = LineKinds::of(&[LineKind::Contour, LineKind::Border, LineKind::Wire]);

#[derive(Clone, Copy, Default)]
pub(super) struct Beside {
    /// Left and right.
    paper: [bool; 2],
    occludee: Option<InstanceId>,
}

impl ViewMap {
    /// Whether the model meets the paper along this edge, round a hole or round the outside.
    pub fn is_outer_contour(&self, edge: ViewEdgeId) -> bool {
        self.paper_sides(edge) != [false; 2]
    }

    /// Whether there is bare paper to the left of an edge, and to its right, as the page is seen.
    pub fn paper_sides(&self, edge: ViewEdgeId) -> [bool; 2] {
        self.beside(edge).paper
    }

    /// The part that passes behind this edge. Only an edge at which a surface ends has one.
    pub fn occludee(&self, edge: ViewEdgeId) -> Option<InstanceId> {
        self.beside(edge).occludee
    }

    /// The parts that hide an edge, in order of index: none for a visible one.
    pub fn occluders(&self, edge: ViewEdgeId) -> &[InstanceId] {
        if self.edge(edge).is_visible() {
            return &[];
        }
        &once(&self.lazy.occluders, || {
            self.for_edges(|id| self.find_occluders(id))
        })[edge.index()]
    }

    /// The distance along the line of sight to the surface that passes behind a place, in the
    /// file's units: infinite against the paper, and 0 where no surface ends.
    pub fn depth_discontinuity(&self, place: Place) -> f64 {
        let gaps = once(&self.lazy.depth_gaps, || {
            self.for_edges(|id| self.find_depth_gaps(id)).concat()
        });
        let ([from, to], t) = (self.around(place).map(|k| gaps[k]), f64::from(place.t));
        match (from + to).is_finite() {
            true => from + (to - from) * t,
            false if t < 0.5 => from,
            false => to,
        }
    }

    fn beside(&self, edge: ViewEdgeId) -> Beside {
        once(&self.lazy.beside, || {
            self.for_edges(|id| self.find_beside(id))
        })[edge.index()]
    }

    fn for_edges<T: Send>(&self, find: impl Fn(ViewEdgeId) -> T + Sync) -> Vec<T> {
        let ids = (0..self.edges().len() as u32).into_par_iter();
        ids.with_min_len(16).map(|k| find(ViewEdgeId(k))).collect()
    }

    fn find_beside(&self, id: ViewEdgeId) -> Beside {
        let edge = self.edge(id);
        let (pixels, depth) = self.probes(self.middle_segment(id), 0.5);
        let first = |pixel| self.occluders.first_hit(&self.stage, pixel, 0.0);
        let is_rim = edge.kinds.intersects(RIMS);
        Beside {
            paper: pixels.map(|pixel| edge.is_visible() && first(pixel).is_none()),
            occludee: is_rim
                .then(|| self.behind(id, pixels, depth))
                .flatten()
                .map(|hit| hit.instance),
        }
    }

    fn find_occluders(&self, id: ViewEdgeId) -> Vec<InstanceId> {
        let mut found = Vec::new();
        if !self.edge(id).is_visible() {
            let ([left, right], depth) = self.probes(self.middle_segment(id), 0.5);
            let before = depth - self.stage.touching(depth);
            let pixel = left.midpoint(right);
            self.occluders
                .cast(&self.stage, pixel, before, |hit| found.push(hit.instance));
        }
        sorted_set(found)
    }

    fn find_depth_gaps(&self, id: ViewEdgeId) -> Vec<f64> {
        let edge = self.edge(id);
        let gap = |point: u32| {
            // A little way in, since at a junction another line's surfaces are as near as its own.
            let is_last = point + 1 == edge.points.end;
            let segment = (point - u32::from(is_last)) as usize;
            let length = self.points()[segment + 1].arc - self.points()[segment].arc;
            let inset = (1.0 / length).min(0.5);
            let (pixels, depth) = self.probes(segment, if is_last { 1.0 - inset } else { inset });
            let behind = self.behind(id, pixels, depth);
            behind.map_or(f64::INFINITY, |hit| (hit.depth - depth).max(0.0))
        };
        match edge.kinds.intersects(RIMS) {
            true => edge.points.clone().map(gap).collect(),
            false => vec![0.0; edge.points.len()],
        }
    }

    /// The surface behind a line, on its open side.
    fn behind(&self, id: ViewEdgeId, pixels: [DVec2; 2], depth: f64) -> Option<Hit> {
        if !self.edge(id).is_visible() {
            return self.occluders.first_hit(&self.stage, pixels[0], depth);
        }
        // Either side may be the open one where lines were merged: it is the one that sees further.
        let [left, right] = pixels.map(|pixel| self.occluders.first_hit(&self.stage, pixel, 0.0));
        let (left, right) = (left?, right?);
        Some(if left.depth > right.depth {
            left
        } else {
            right
        })
    }

    fn middle_segment(&self, id: ViewEdgeId) -> usize {
        self.place_at(id, self.edge(id).length / 2.0).point.index()
    }

    /// The pixels just left and right of the mesh's own line, `t` of the way from the point
    /// numbered `segment` to the next, and the depth there.
    fn probes(&self, segment: usize, t: f64) -> ([DVec2; 2], f64) {
        let ends = [segment, segment + 1];
        let anchor = |k: usize| {
            self.graph
                .anchors
                .get(k)
                .copied()
                .unwrap_or(self.points()[k].pixel)
        };
        let [from, to] = ends.map(anchor);
        let (pixel, right) = (
            from.lerp(to, t),
            (to - from).normalize_or(DVec2::X).perp() * ASIDE,
        );
        let depth = self
            .stage
            .depth_between(ends.map(|k| self.points()[k].depth), t);
        ([pixel - right, pixel + right], depth)
    }
}

/// Like `get_or_init`, but never blocks: while `compute` waits for its parallel work, its thread
/// may take up another task that asks for the same cell.
fn once<T>(cell: &std::sync::OnceLock<T>, compute: impl FnOnce() -> T) -> &T {
    cell.get().unwrap_or_else(|| {
        let value = compute();
        cell.get_or_init(|| value)
    })
}
