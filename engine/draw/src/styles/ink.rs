//! The default `ink` style: what selection keeps, at the widths that it gives.

use drypoint_cache::{LineKinds, Model};
use drypoint_lines::{LineSet, Path, Piece};
use drypoint_marks::{Drawing, Mark, Stroke, StrokePoint, simplified_stroke};
use drypoint_passes::TIP_WIDTH;
use drypoint_styles::Needs;
use glam::{FloatExt, Vec2};
use rayon::prelude::*;

use super::{Style, StyleInfo};
use crate::lines::ViewLines;
use crate::pen::{BLACK, by_family};
use crate::{DrawingOptions, Result};

/// In units: how far a stroke's edges may move as its points are thinned out.
const TOLERANCE: f32 = 0.06;
/// An edge whose width varies by less than this factor gets one width, and so a stroked path.
const EVEN_WIDTH: f32 = 1.25;
/// In units: the width of a stroke of which selection weighed no point.
const LEAST_WIDTH: f32 = 1.0;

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

    fn stroke(&self, set: &LineSet, path: &Path) -> Stroke {
        let mut points = Vec::new();
        for piece in &path.pieces {
            points.pop();
            add_points(set, piece, &mut points);
        }
        fill_widths(&mut points, LEAST_WIDTH * self.unit);
        match path.is_closed {
            true => *points.last_mut().expect("a piece has two points") = points[0],
            false => taper(&mut points, self.taper),
        }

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
            kind: path.kind,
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

    fn draw(&self, lines: ViewLines) -> Result<Drawing> {
        let paths = lines.set.kept_paths(self.unit);
        let paths = paths.par_iter().with_min_len(32);
        let strokes = paths.map(|path| self.stroke(&lines.set, path)).collect();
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
            width: sample.width,
            importance: sample.importance,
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

/// Narrows the last `length` pixels of each end that tapers.
fn taper(points: &mut [Point], length: f32) {
    let mut arcs = vec![0.0];
    for [from, to] in points.array_windows() {
        arcs.push(arcs[arcs.len() - 1] + from.pixel.distance(to.pixel));
    }
    let (total, ends) = (arcs[arcs.len() - 1], [points[0], points[points.len() - 1]]);
    for (point, arc) in points.iter_mut().zip(arcs) {
        let to_ends = [arc, total - arc].into_iter().zip(ends);
        let to_tip = to_ends
            .filter(|(_, end)| end.tapers)
            .map(|(distance, _)| distance);
        let to_tip = to_tip.fold(f32::INFINITY, f32::min);
        if to_tip < length {
            point.width *= TIP_WIDTH.lerp(1.0, (to_tip / length).sqrt());
        }
    }
}
