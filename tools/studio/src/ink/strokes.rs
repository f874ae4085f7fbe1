//! From traced curves to strokes: cut where the ink ends, joined where it goes on.

use std::cmp::Reverse;

use drypoint_cache::LineKinds;
use drypoint_marks::{Grid, Mark, Stroke, StrokePoint, simplified_stroke};
use drypoint_scene::{TracedCurve, TracedPoint};
use glam::Vec2;

use crate::pen::BLACK;

// In units: pixels of a 1080p picture.
/// Thinner ink than this does not show, and is no part of a stroke.
const FAINTEST: f32 = 0.5;
/// Ends this near are one point under the pen.
const JOIN_REACH: f32 = 2.4;
/// A point of the outline this near to ink is drawn already.
const SAME_OUTLINE: f32 = 1.6;
/// A shorter stroke reads as dirt.
const SPECK: f32 = 5.5;
const TOLERANCE: f32 = 0.06;
/// An edge whose width varies by less than this factor gets one width, and so a stroked path.
const EVEN_WIDTH: f32 = 1.25;

/// A stretch of a curve that has ink.
struct Run<'a> {
    curve: &'a TracedCurve,
    points: &'a [TracedPoint],
    length: f32,
}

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
    points.for_each(|point| inked.add(point.pixel));
    let is_bare = |point: &TracedPoint| point.outline && !inked.covers(point.pixel);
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

/// The passes never remove the outline, so where curves share it the longest alone keeps it here.
fn runs(curves: &[TracedCurve], unit: f32) -> Vec<Run<'_>> {
    let mut curves: Vec<_> = curves.iter().collect();
    curves.sort_by_cached_key(|curve| {
        Reverse(curve.points.iter().filter(|point| point.outline).count())
    });
    let (mut outline, mut runs) = (Inked::new(SAME_OUTLINE * unit.min(1.0)), Vec::new());
    for curve in curves {
        let is_drawn = |point: &TracedPoint| point.outline && outline.covers(point.pixel);
        let mut start = 0;
        let first_run = runs.len();
        for index in 0..=curve.points.len() {
            // A covered point beside a bare one stays, so that the two strokes meet.
            let around =
                &curve.points[index.saturating_sub(1)..(index + 2).min(curve.points.len())];
            let is_faint = |point: &TracedPoint| point.width < FAINTEST * unit.min(1.0);
            if curve.points.get(index).is_none_or(is_faint) || around.iter().all(is_drawn) {
                let points = &curve.points[start..index];
                runs.extend((points.len() > 1).then(|| Run {
                    curve,
                    points,
                    length: length_of(points),
                }));
                start = index + 1;
            }
        }
        let drawn = runs[first_run..].iter().flat_map(|run| run.points);
        drawn
            .filter(|point| point.outline)
            .for_each(|point| outline.add(point.pixel));
    }
    runs
}

/// Points that have ink, and so cover those within a reach of them.
struct Inked {
    reach: f32,
    points: Vec<Vec2>,
    grid: Grid,
}

impl Inked {
    fn new(reach: f32) -> Self {
        Self {
            reach,
            points: Vec::new(),
            grid: Grid::new(2.0 * reach),
        }
    }

    fn add(&mut self, point: Vec2) {
        self.grid.insert(point, self.points.len());
        self.points.push(point);
    }

    fn covers(&self, point: Vec2) -> bool {
        let mut near = self.grid.near(point, self.reach);
        near.any(|index| self.points[index].distance(point) <= self.reach)
    }
}

fn length_of(points: &[TracedPoint]) -> f32 {
    points
        .windows(2)
        .map(|pair| pair[0].pixel.distance(pair[1].pixel))
        .sum()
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
