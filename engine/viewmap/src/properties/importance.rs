//! Importance and the verdict of elimination, taken over from the real-time passes.

use std::hint::select_unpredictable;

use drypoint_cache::LineKinds;
use drypoint_lines::TracedCurve;
use glam::Vec2;

use crate::{Place, ViewMap};
use drypoint_lines::Grid;

/// Pixels within which a traced curve is the same line. The passes find smooth contours with
/// smoothed normals, a little inside the mesh's own.
const SAME_LINE: f32 = 3.0;

/// The sine of the angle beyond which it is another line.
const MOST_ASKEW: f32 = 0.75;

pub(super) struct TracedIndex {
    segments: Vec<Segment>,
    grid: Grid,
}

struct Segment {
    start: Vec2,
    /// Of unit length.
    direction: Vec2,
    length: f32,
    kind: LineKinds,
    /// At its two ends.
    verdicts: [Verdict; 2],
}

#[derive(Clone, Copy)]
struct Verdict {
    importance: f32,
    kept: f32,
}

impl TracedIndex {
    fn new(curves: &[TracedCurve]) -> Self {
        let mut segments = Vec::new();
        for curve in curves {
            segments.extend(curve.points.array_windows().map(|ends @ [from, to]| {
                let (direction, length) = (to.pixel - from.pixel).normalize_and_length();
                Segment {
                    start: from.pixel,
                    direction,
                    length,
                    kind: curve.kind.into(),
                    verdicts: ends.map(|end| Verdict {
                        importance: end.importance,
                        kept: end.kept,
                    }),
                }
            }));
        }
        let pixels = |k: usize| {
            let segment = &segments[k];
            [0.0, segment.length]
                .map(|along| (segment.start + segment.direction * along).as_dvec2())
        };
        let reach = f64::from(SAME_LINE);
        let grid = Grid::of_segments(segments.len(), pixels, 1.5 * reach, reach);
        Self { segments, grid }
    }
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
        let untraced = Verdict {
            importance: self.point(place.point).footing.importance,
            kept: 1.0,
        };
        if self.traced.is_empty() || !edge.is_visible() {
            return untraced;
        }
        let index = self
            .lazy
            .traced
            .get_or_init(|| TracedIndex::new(&self.traced));
        let (point, tangent) = (pixel.as_vec2(), self.tangent(place).as_vec2());
        let mut best = (f32::INFINITY, 0, 0.0);
        for k in index.grid.at(pixel) {
            let segment = &index.segments[k];
            let offset = point - segment.start;
            let along = offset.dot(segment.direction).max(0.0).min(segment.length);
            let distance = offset.distance(segment.direction * along);
            let askew = segment.direction.perp_dot(tangent).abs();
            // A crease on the outline may be traced as a contour, but never as a ridge.
            let own_family = edge.kinds.intersects(segment.kind);
            let is_related =
                own_family | !(edge.kinds | segment.kind).intersects(LineKinds::CURVATURE);
            let cost = distance + SAME_LINE * (askew + f32::from(!own_family) / 2.0);
            let is_best =
                is_related & (distance <= SAME_LINE) & (askew < MOST_ASKEW) & (cost < best.0);
            best = select_unpredictable(is_best, (cost, k, along), best);
        }
        let (cost, nearest, along) = best;
        if cost == f32::INFINITY {
            return untraced;
        }
        let Segment {
            length,
            verdicts: [from, to],
            ..
        } = index.segments[nearest];
        let share = along / length.max(f32::MIN_POSITIVE);
        Verdict {
            importance: from.importance + (to.importance - from.importance) * share,
            kept: from.kept + (to.kept - from.kept) * share,
        }
    }
}
