//! From traced curves to strokes: cut where the ink ends, joined where it goes on.

use drypoint_cache::LineKinds;
use drypoint_lines::{TracedCurve, TracedPoint};
use drypoint_marks::{Grid, Mark, Stroke, StrokePoint, simplified_stroke};
use glam::Vec2;

use super::runs::{Inked, Run, length_of, runs};
use crate::pen::BLACK;

// In units: pixels of a 1080p picture.
/// Ends this near are one point under the pen.
const JOIN_REACH: f32 = 2.4;
/// A shorter stroke reads as dirt.
const SPECK: f32 = 5.5;
const TOLERANCE: f32 = 0.06;
/// An edge whose width varies by less than this factor gets one width, and so a stroked path.
const EVEN_WIDTH: f32 = 1.25;

impl Run<'_> {
    /// An end's place, and the way out through it.
    fn end(&self, side: usize) -> (Vec2, Vec2) {
        let (last, inner) = (self.points.len() - 1, (self.points.len() - 1).min(2));
        let [end, inner] = if side == 0 {
            [0, inner]
        } else {
            [last, last - inner]
        };
        let end = self.points[end].pixel;
        (end, (end - self.points[inner].pixel).normalize_or_zero())
    }
}

pub fn inked(curves: &[TracedCurve], unit: f32) -> Vec<Stroke> {
    let runs = runs(curves, unit);
    let (specks, mut chains): (Vec<_>, Vec<_>) = chains(&runs, &partners(&runs, unit))
        .into_iter()
        .partition(|(_, points)| length_of(points) < SPECK * unit);

    // The outline has no gaps: a speck of it stays unless other ink covers the place.
    let mut inked = Inked::new(JOIN_REACH * unit.min(1.0));
    let points = chains.iter().flat_map(|(_, points)| points);
    points.for_each(|point| inked.add(point.pixel, Vec2::ZERO));
    let is_bare = |point: &TracedPoint| point.outline && !inked.covers(point.pixel, None);
    chains.extend(
        specks
            .into_iter()
            .filter(|(_, points)| points.iter().any(is_bare)),
    );
    chains
        .iter()
        .map(|(curve, points)| stroke(curve, points, unit))
        .collect()
}

/// For each end, numbered 2 × run + side, the end that it joins: the nearest and straightest first.
fn partners(runs: &[Run], unit: f32) -> Vec<Option<usize>> {
    let ends: Vec<_> = runs
        .iter()
        .flat_map(|run| [run.end(0), run.end(1)])
        .collect();
    let reach = JOIN_REACH * unit;
    let mut grid = Grid::new(reach);
    let mut pairs = Vec::new();
    for (end, &(place, outward)) in ends.iter().enumerate() {
        for other in grid.near(place, reach) {
            let (a, b) = (&runs[end / 2], &runs[other / 2]);
            let (gap, straightness) = (place.distance(ends[other].0), -outward.dot(ends[other].1));
            let is_speck = a.length.min(b.length) < SPECK * unit;
            // Families and parts keep to their own layers, but a speck goes with what it touches.
            let is_alike = a.curve.kind == b.curve.kind && a.curve.instance == b.curve.instance;
            let doubles_back = straightness < -0.8 || end / 2 == other / 2 && is_speck;
            if gap <= reach && (is_alike || is_speck) && !doubles_back {
                pairs.push((
                    gap / reach - straightness + f32::from(!is_alike),
                    end,
                    other,
                ));
            }
        }
        grid.insert(place, end);
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut partners = vec![None; ends.len()];
    for (_, a, b) in pairs {
        if partners[a].is_none() && partners[b].is_none() {
            (partners[a], partners[b]) = (Some(b), Some(a));
        }
    }
    partners
}

/// Each chain of joined runs, with the curve of its longest.
fn chains<'a>(
    runs: &[Run<'a>],
    partners: &[Option<usize>],
) -> Vec<(&'a TracedCurve, Vec<TracedPoint>)> {
    let mut is_used = vec![false; runs.len()];
    let free_ends = (0..partners.len()).filter(|&end| partners[end].is_none());
    let mut chains = Vec::new();
    // What is left after the free ends are loops.
    for start in free_ends.chain(0..partners.len()) {
        let (mut entry, mut points, mut longest) = (Some(start), Vec::new(), &runs[start / 2]);
        while let Some(end) = entry.filter(|end| !is_used[end / 2]) {
            let run = &runs[end / 2];
            is_used[end / 2] = true;
            let first = points.len();
            points.extend_from_slice(run.points);
            if end % 2 == 1 {
                points[first..].reverse();
            }
            longest = if run.length > longest.length {
                run
            } else {
                longest
            };
            entry = partners[end ^ 1];
        }
        if let Some(&first) = points.first() {
            points.extend(entry.map(|_| first));
            chains.push((longest.curve, points));
        }
    }
    chains
}

fn stroke(curve: &TracedCurve, points: &[TracedPoint], unit: f32) -> Stroke {
    let mean = |value: fn(&TracedPoint) -> f32| {
        points.iter().map(value).sum::<f32>() / points.len() as f32
    };
    let width = mean(|point| point.width);
    let is_near =
        |point: &TracedPoint| (point.width / width).max(width / point.width) < EVEN_WIDTH.sqrt();
    let is_even = !LineKinds::CURVATURE.contains(curve.kind) && points.iter().all(is_near);
    let point = |point: &TracedPoint| {
        StrokePoint::new(
            point.pixel,
            if is_even { width } else { point.width },
            BLACK,
        )
    };
    Stroke {
        kind: curve.kind,
        part: Some(curve.instance),
        points: simplified_stroke(
            &points.iter().map(point).collect::<Vec<_>>(),
            TOLERANCE * unit,
        ),
        mark: Mark::default(),
        importance: mean(|point| point.importance),
    }
}
