//! Importance and the verdict of elimination, taken over from the real-time passes.

use drypoint_cache::LineKinds;
use glam::DVec2;

use super::surroundings::once;
use crate::grid::Grid;
use crate::{Place, PointId, ViewMap};

/// Pixels within which a traced curve is the same line. The passes find smooth contours with
/// smoothed normals, a little inside the mesh's own.
const SAME_LINE: f64 = 3.0;

#[derive(Clone, Copy)]
pub(super) struct Verdict {
    importance: f32,
    kept: f32,
}

impl ViewMap {
    /// From 0 to 1: that of the traced curve that runs along the line. Where none does, what
    /// precompute gave the line, and 1 on a contour.
    pub fn importance(&self, place: Place) -> f32 {
        self.verdict(place, |verdict| verdict.importance)
    }

    /// The verdict of elimination, from 0 (removed) to 1 (kept whole). It is 1 where no traced
    /// curve runs along the line.
    pub fn kept(&self, place: Place) -> f32 {
        self.verdict(place, |verdict| verdict.kept)
    }

    fn verdict(&self, place: Place, pick: impl Fn(Verdict) -> f32) -> f32 {
        let verdicts = once(&self.lazy.verdicts, || self.find_verdicts());
        let [from, to] = self.around(place).map(|k| pick(verdicts[k]));
        from + (to - from) * place.t
    }

    fn find_verdicts(&self) -> Vec<Verdict> {
        let segments: Vec<_> = (self.traced.iter())
            .flat_map(|curve| {
                curve
                    .points
                    .array_windows()
                    .map(move |ends: &[_; 2]| (curve, ends))
            })
            .collect();
        let pixels = |k: usize| segments[k].1.map(|point| point.pixel.as_dvec2());
        let grid = Grid::of_segments(segments.len(), pixels, 2.0 * SAME_LINE, SAME_LINE);
        let verdict = |id: PointId| {
            let point = self.point(id);
            let edge = self.edge(point.edge);
            let mut verdict = Verdict {
                importance: point.footing.importance,
                kept: 1.0,
            };
            if segments.is_empty() || !edge.is_visible() {
                return verdict;
            }
            let (tangent, mut least) = (self.tangent(id.into()), f64::INFINITY);
            for k in grid.at(point.pixel) {
                let ((curve, [from, to]), [a, b]) = (segments[k], pixels(k));
                let own_family = edge.kinds.contains(curve.kind);
                let (t, distance) = crate::grid::nearest_on([a, b], point.pixel);
                let askew = (b - a).normalize_or(DVec2::X).perp_dot(tangent).abs();
                // A crease on the outline may be traced as a contour, but never as a ridge.
                let is_related = own_family
                    || !(edge.kinds | curve.kind.into()).intersects(LineKinds::CURVATURE);
                let cost = distance + SAME_LINE * (askew + f64::from(!own_family) / 2.0);
                if is_related && distance <= SAME_LINE && askew < 0.75 && cost < least {
                    least = cost;
                    verdict = Verdict {
                        importance: from.importance + (to.importance - from.importance) * t as f32,
                        kept: from.kept + (to.kept - from.kept) * t as f32,
                    };
                }
            }
            verdict
        };
        (0..self.points().len() as u32)
            .map(PointId)
            .map(verdict)
            .collect()
    }
}
