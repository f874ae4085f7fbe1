//! Finds the paths that run near a point or across a segment.

use glam::DVec2;

use crate::{Grid, LineSet, Path, nearest_on};

/// In pixels. Most lookups reach about this far.
pub(crate) const CELL: f64 = 12.0;
/// Ink that runs within these pixels of a gap's middle fills it for the eye.
const FILLS: f64 = 1.9;
/// The cosine within which two lines run side by side.
const BESIDE: f64 = 0.92;
/// In pixels. To close a shorter gap adds too little ink to matter, and saves lifting the pen.
const SHORT_GAP: f64 = 4.5;

#[derive(Clone, Copy)]
pub(crate) struct Segment {
    pub path: usize,
    pub ends: [DVec2; 2],
    /// How far along its path each end lies.
    pub arcs: [f32; 2],
}

pub(crate) struct InkGrid {
    /// Path after path.
    pub segments: Vec<Segment>,
    grid: Grid,
}

impl InkGrid {
    pub fn new(set: &LineSet, paths: &[Path]) -> Self {
        let mut segments = Vec::new();
        for (index, path) in paths.iter().enumerate() {
            let (corners, mut arc) = (set.corners(path), 0.0);
            // Smoothing has shortened a curvature line a little, while its arcs have stayed.
            let length: f64 = corners.array_windows().map(|[a, b]| a.distance(*b)).sum();
            let stretch = f64::from(path.length()) / length.max(f64::MIN_POSITIVE);
            segments.extend(corners.array_windows().map(|&ends| {
                let start = arc;
                arc += (ends[0].distance(ends[1]) * stretch) as f32;
                Segment {
                    path: index,
                    ends,
                    arcs: [start, arc],
                }
            }));
        }
        let grid = Grid::of_segments(segments.len(), |k| segments[k].ends, CELL, 0.0);
        Self { segments, grid }
    }

    /// Whether a path other than those `ignored` comes within `reach` of a pixel.
    pub fn touches(&self, pixel: DVec2, reach: f64, ignored: &[usize]) -> bool {
        let mut touches = false;
        self.grid.near(pixel, reach, |item| {
            let Segment { path, ends, .. } = self.segments[item];
            touches |= !ignored.contains(&path) && nearest_on(ends, pixel).1 <= reach;
        });
        touches
    }

    /// How many paths other than `own` come within `reach` of a pixel.
    pub fn count_near(&self, pixel: DVec2, reach: f64, own: usize) -> usize {
        let mut paths = vec![own];
        self.grid.near(pixel, reach, |item| {
            let Segment { path, ends, .. } = self.segments[item];
            if !paths.contains(&path) && nearest_on(ends, pixel).1 <= reach {
                paths.push(path);
            }
        });
        paths.len() - 1
    }

    /// Whether paths other than those `ignored` run so close beside a gap that it does not show, as
    /// where an edge runs into the outline at a fine angle. To close it would only make a blot.
    pub fn stands_in(&self, [from, to]: [DVec2; 2], ignored: &[usize]) -> bool {
        from.distance(to) > SHORT_GAP && self.is_beside([from, to], FILLS, ignored)
    }

    /// Whether a path other than those `ignored` runs a segment's way within `reach` of its middle.
    pub fn is_beside(&self, [from, to]: [DVec2; 2], reach: f64, ignored: &[usize]) -> bool {
        let (middle, mut is_beside) = (from.midpoint(to), false);
        self.grid.near(middle, reach, |item| {
            let Segment { path, ends, .. } = self.segments[item];
            is_beside |= !ignored.contains(&path) && runs_beside(ends, middle, to - from, reach);
        });
        is_beside
    }

    /// Visits the paths that cross a segment, each with the share of the way along the segment and
    /// the arc along the path at which it does. A crossing may be visited more than once.
    pub fn crossings(&self, [from, to]: [DVec2; 2], mut visit: impl FnMut(usize, f32, f32)) {
        self.grid.along([from, to], 0.0, |item| {
            let Segment { path, ends, arcs } = self.segments[item];
            let (own, other, apart) = (to - from, ends[1] - ends[0], ends[0] - from);
            let shares =
                [other, own].map(|side| (apart.perp_dot(side) / own.perp_dot(other)) as f32);
            if shares.iter().all(|share| (0.0..=1.0).contains(share)) {
                visit(path, shares[0], arcs[0] + shares[1] * (arcs[1] - arcs[0]));
            }
        });
    }
}

/// Whether a segment passes within `reach` of a pixel, in much the given direction.
pub(crate) fn runs_beside(ends: [DVec2; 2], pixel: DVec2, direction: DVec2, reach: f64) -> bool {
    let [own, other] = [ends[1] - ends[0], direction].map(DVec2::normalize_or_zero);
    own.dot(other).abs() > BESIDE && nearest_on(ends, pixel).1 <= reach
}
