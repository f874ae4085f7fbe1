//! The default `ink` style: what selection keeps, at the widths that it gives.

use drypoint_cache::{LineKind, LineKinds, Model};
use drypoint_lines::{LineSet, Path, Piece};
use drypoint_marks::{Drawing, Mark, Stroke, StrokePoint, simplified_stroke};
use drypoint_passes::TIP_WIDTH;
use drypoint_styles::Needs;
use glam::{FloatExt, Vec2};
use rayon::prelude::*;

use super::{Style, StyleInfo};
use crate::lines::ViewLines;
use crate::pen::{BLACK, by_family};
use crate::{DrawingOptions, Result, section};

/// In units: how far a stroke's edges may move as its points are thinned out.
const TOLERANCE: f32 = 0.06;
/// An edge whose width varies by less than this factor gets one width, and so a stroked path.
const EVEN_WIDTH: f32 = 1.25;
/// In units: the width of a stroke of which selection weighed no point.
const LEAST_WIDTH: f32 = 1.0;
/// A long stroke tapers over this share of itself, up to so many times the usual length.
const TAPERED_SHARE: f32 = 0.35;
const MOST_TAPER: f32 = 3.0;
/// Where a smooth line runs into another, it is this much wider, over so many units.
const POOLING: f32 = 1.2;
const POOLED_LENGTH: f32 = 12.0;
/// In units: a smooth stroke's width changes no faster than over this length.
const EASED_LENGTH: f32 = 7.0;
/// In units. A stroke is filed under one family, so it is cut where it passes from a longer stretch
/// of contour to a longer one of curvature lines. The ink runs on unchanged.
const OWN_STROKE: f32 = 16.0;

pub(super) struct Ink {
    info: StyleInfo,
    unit: f32,
    /// In pixels.
    taper: f32,
}

/// A point of a stroke in the making.
#[derive(Clone, Copy)]
struct Point {
    pixel: Vec2,
    /// It is 0 where the line is drawn only to close a gap.
    width: f32,
    importance: f32,
    kind: LineKind,
    is_smooth: bool,
    /// From the start of its path.
    arc: f32,
    /// Whether a stroke that ends here comes to a point. Real edges and the outline do not.
    tapers: bool,
}

impl Ink {
    pub fn new(options: &DrawingOptions) -> Self {
        let needs = Needs {
            lines: options.lines_or(LineKinds::INK),
            verdicts: true,
            ..Needs::default()
        };
        let settings = options.pass_settings(&Model::default());
        Self {
            info: StyleInfo {
                needs,
                uses_ink_widths: true,
                ..StyleInfo::default()
            },
            unit: options.unit(options.size()),
            taper: settings.taper_length(options.size()) * f32::from(settings.eliminate),
        }
    }

    fn strokes(&self, set: &LineSet, path: &Path, cut_width: f32) -> Vec<Stroke> {
        let mut points = Vec::new();
        for piece in &path.pieces {
            points.pop();
            let first = points.len();
            add_points(set, piece, &mut points);
            if section::is_cut_edge(set, set.line(piece.line)) {
                points[first..]
                    .iter_mut()
                    .for_each(|own| own.width = cut_width);
            }
        }
        for k in 1..points.len() {
            points[k].arc = points[k - 1].arc + points[k - 1].pixel.distance(points[k].pixel);
        }
        fill_widths(&mut points, LEAST_WIDTH * self.unit);
        ease_widths(&mut points, EASED_LENGTH * self.unit);
        let (first, last) = (points[0], points.len() - 1);
        match path.is_closed {
            true => (points[last].pixel, points[last].width) = (first.pixel, first.width),
            false => self.shape_ends(&mut points, path.touches),
        }
        let is_contour = |point: &Point| point.kind == LineKind::Contour;
        let (mut strokes, mut start, mut end) = (Vec::new(), 0, 0);
        let mut kind = None;
        for run in points.chunk_by(|a, b| is_contour(a) == is_contour(b)) {
            let is_long = run[run.len() - 1].arc - run[0].arc >= OWN_STROKE * self.unit;
            if is_long && run[0].is_smooth {
                let own = run[run.len() / 2].kind;
                if let Some(before) =
                    kind.filter(|&kind| (kind == LineKind::Contour) != is_contour(&run[0]))
                {
                    strokes.push(self.stroke(&points[start..=end], before, (set, path)));
                    start = end;
                }
                kind = Some(own);
            }
            end += run.len();
        }
        let kind = kind.filter(|_| start > 0).unwrap_or(path.kind);
        strokes.push(self.stroke(&points[start..], kind, (set, path)));
        strokes
    }

    /// A free end of a smooth line comes to a point, and ink gathers at one that meets another line.
    fn shape_ends(&self, points: &mut [Point], touches: [bool; 2]) {
        let ends = [points[0], points[points.len() - 1]];
        let length = (TAPERED_SHARE * ends[1].arc).clamp(self.taper, MOST_TAPER * self.taper);
        for point in points {
            let mut factors = [0, 1].map(|side| {
                let distance = (point.arc - ends[side].arc).abs();
                match (ends[side].tapers && self.taper > 0.0, touches[side]) {
                    (false, _) => 1.0,
                    (true, true) => {
                        POOLING.lerp(1.0, (distance / (POOLED_LENGTH * self.unit)).min(1.0))
                    }
                    (true, false) => TIP_WIDTH.lerp(1.0, (distance / length).min(1.0).sqrt()),
                }
            });
            factors.sort_by(f32::total_cmp);
            point.width *= factors[0].min(1.0) * factors[1].max(1.0);
        }
    }

    fn stroke(&self, points: &[Point], kind: LineKind, (set, path): (&LineSet, &Path)) -> Stroke {
        let mean =
            |value: fn(&Point) -> f32| points.iter().map(value).sum::<f32>() / points.len() as f32;
        let width = mean(|point| point.width);
        let is_near = |own: &Point| (own.width / width).max(width / own.width) < EVEN_WIDTH.sqrt();
        let is_even = points.iter().all(|point| !point.tapers && is_near(point));
        let inked = points.iter().map(|point| {
            StrokePoint::new(
                point.pixel,
                if is_even { width } else { point.width },
                BLACK,
            )
        });
        Stroke {
            id: set.stroke_id(path, kind),
            kind,
            part: Some(path.instance),
            points: simplified_stroke(&inked.collect::<Vec<_>>(), TOLERANCE * self.unit),
            mark: Mark::default(),
            importance: mean(|point| point.importance),
        }
    }
}

impl Style for Ink {
    fn info(&self) -> &StyleInfo {
        &self.info
    }

    fn draw(&self, lines: ViewLines, _: u32) -> Result<Drawing> {
        let paths = (lines.finder).orient(&lines.set, lines.set.kept_paths(self.unit));
        let cut_width = section::cut_width(&lines.set);
        let paths = paths.par_iter().with_min_len(32);
        let strokes = paths
            .flat_map_iter(|path| self.strokes(&lines.set, path, cut_width))
            .collect();
        Ok(by_family(&lines.view, strokes))
    }
}

/// A smooth line follows its samples, whose course selection has smoothed. An edge keeps its corners.
fn add_points(set: &LineSet, piece: &Piece, points: &mut Vec<Point>) {
    let (id, line) = (piece.line, set.line(piece.line));
    let [low, high] = piece.range();
    let mut arcs = vec![low, high];
    if !line.samples.is_empty() {
        let spacing = set.sample_spacing(id);
        let steps = (low / spacing) as u32 + 1..(high / spacing).ceil() as u32;
        arcs.extend(steps.map(|step| step as f32 * spacing));
    }
    if !line.is_smooth {
        arcs.extend(set.vertices_within(piece).iter().map(|vertex| vertex.arc));
    }
    arcs.sort_by(f32::total_cmp);
    if piece.arcs[0] > piece.arcs[1] {
        arcs.reverse();
    }
    points.extend(arcs.into_iter().map(|arc| {
        let sample = set.sample_at(id, arc);
        let smoothed = sample.filter(|_| line.is_smooth).map(|sample| sample.pixel);
        let sample = sample.unwrap_or_default();
        Point {
            pixel: smoothed.unwrap_or_else(|| set.pixel_at(id, arc).as_vec2()),
            width: sample.width
                * if line.is_smooth {
                    sample.firmness()
                } else {
                    1.0
                },
            importance: sample.importance,
            kind: line.kind,
            is_smooth: line.is_smooth,
            arc: 0.0,
            tapers: line.is_smooth && !sample.is_outline(),
        }
    }));
}

/// Gives the points that have no width one between those of their neighbours.
fn fill_widths(points: &mut [Point], least: f32) {
    let mut start = 0;
    while start < points.len() {
        let count = points[start..]
            .iter()
            .take_while(|p| p.width == 0.0)
            .count();
        let before = start.checked_sub(1).map(|k| points[k].width);
        let after = points.get(start + count).map(|point| point.width);
        let [from, to] = [before.or(after), after.or(before)].map(|end| end.unwrap_or(least));
        for (k, point) in points[start..start + count].iter_mut().enumerate() {
            point.width = from.lerp(to, (k + 1) as f32 / (count + 1) as f32);
        }
        start += count + 1;
    }
}

/// Averages the widths of smooth lines, forwards and then backwards, so that no joint shows.
fn ease_widths(points: &mut [Point], length: f32) {
    for _ in 0..2 {
        for k in 1..points.len() {
            let (before, point) = (points[k - 1], &mut points[k]);
            if before.is_smooth && point.is_smooth {
                let share = (-(point.arc - before.arc).abs() / length).exp();
                point.width = point.width.lerp(before.width, share);
            }
        }
        points.reverse();
    }
}
