//! Importance and the verdict of elimination, taken over from the real-time passes.

use drypoint_cache::LineKinds;
use drypoint_scene::TracedCurve;
use glam::DVec2;

use crate::grid::{Grid, nearest_on};
use crate::{Place, ViewMap};

/// Pixels within which a traced curve is the same line. The passes find smooth contours with
/// smoothed normals, a little inside the mesh's own.
const SAME_LINE: f64 = 3.0;

/// The sine of the angle beyond which it is another line.
const MOST_ASKEW: f64 = 0.75;

pub(super) struct TracedIndex {
    /// A curve, and the point of it at which the segment starts.
    segments: Vec<(usize, usize)>,
    grid: Grid,
}

impl TracedIndex {
    fn new(curves: &[TracedCurve]) -> Self {
        let starts = |(k, curve): (usize, &TracedCurve)| {
            (1..curve.points.len()).map(move |end| (k, end - 1))
        };
        let segments: Vec<_> = curves.iter().enumerate().flat_map(starts).collect();
        let pixels = |k: usize| {
            let (curve, start) = segments[k];
            [start, start + 1].map(|k| curves[curve].points[k].pixel.as_dvec2())
        };
        let grid = Grid::of_segments(segments.len(), pixels, 2.0 * SAME_LINE, SAME_LINE);
        Self { segments, grid }
    }
}

struct Verdict {
    importance: f32,
    kept: f32,
}

impl ViewMap {
    /// From 0 to 1: that of the traced curve that runs along the line. Where none does, what
    /// precompute gave the line, and 1 on a contour.
    pub fn importance(&self, place: Place) -> f32 {
        self.verdict(place).importance
    }

    /// The verdict of elimination, from 0 (removed) to 1 (kept whole). It is 1 where no traced
    /// curve runs along the line.
    pub fn kept(&self, place: Place) -> f32 {
        self.verdict(place).kept
    }

    fn verdict(&self, place: Place) -> Verdict {
        let (edge, pixel) = (self.edge(self.edge_of(place)), self.pixel(place));
        let mut verdict = Verdict {
            importance: self.point(place.point).footing.importance,
            kept: 1.0,
        };
        if self.traced.is_empty() || !edge.is_visible() {
            return verdict;
        }
        let index = self
            .lazy
            .traced
            .get_or_init(|| TracedIndex::new(&self.traced));
        let (tangent, mut least) = (self.tangent(place), f64::INFINITY);
        for (curve, start) in index.grid.at(pixel).map(|k| index.segments[k]) {
            let curve = &self.traced[curve];
            let [from, to] = [&curve.points[start], &curve.points[start + 1]];
            let ends @ [a, b] = [from, to].map(|point| point.pixel.as_dvec2());
            let (t, distance) = nearest_on(ends, pixel);
            let askew = (b - a).normalize_or(DVec2::X).perp_dot(tangent).abs();
            // A crease on the outline may be traced as a contour, but never as a ridge.
            let own_family = edge.kinds.contains(curve.kind);
            let is_related =
                own_family || !(edge.kinds | curve.kind.into()).intersects(LineKinds::CURVATURE);
            let cost = distance + SAME_LINE * (askew + f64::from(!own_family) / 2.0);
            if is_related && distance <= SAME_LINE && askew < MOST_ASKEW && cost < least {
                least = cost;
                verdict = Verdict {
                    importance: from.importance + (to.importance - from.importance) * t as f32,
                    kept: from.kept + (to.kept - from.kept) * t as f32,
                };
            }
        }
        verdict
    }
}
