//! A drawing made ready for a pen plotter or a laser.

mod join;
mod order;
mod thin;

use glam::{DVec2, Vec2, Vec4};

use crate::simplify::simplified;
use crate::{Canvas, Color, Drawing, Layer, Mark, Stroke, StrokePoint};

/// Colours that differ by less than this in every channel come from one pen.
const SAME_COLOR: f32 = 0.3;
/// Joined paths lose the points that lie within this many pixels of a straight run.
const STRAIGHT: f32 = 0.01;

/// How far the pen goes, in millimetres.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct Travel {
    pub down: f64,
    /// From each path to the next of the same pen.
    pub up: f64,
    pub paths: usize,
    pub pens: usize,
}

struct Pen<'a> {
    width_mm: f64,
    color: Color,
    /// The most important stroke that it draws.
    first: &'a Stroke,
    paths: Vec<Vec<Vec2>>,
}

/// Centre lines only, a layer for each pen, with nothing retraced, touching paths joined, and
/// short travel between them. Each stroke goes to the nearest of the widths in `pens_mm`, in its
/// own colour. Of lines that the pens could not keep apart, the more important stays.
/// Nothing is drawn within `margin` pixels of the page's edge.
pub fn plot(drawing: &Drawing, pens_mm: &[f64], margin: f32) -> Drawing {
    let pixel_mm = drawing.page().pixel_mm;
    let pixels = |mm: f64| (mm / pixel_mm) as f32;
    let mut ink = thin::Ink::new(
        pixels(pens_mm.iter().copied().fold(0.0, f64::max)),
        drawing.strokes().map(Stroke::length).sum(),
    );
    let far = drawing.page().size_in_pixels().as_vec2() - margin;
    let mut pens: Vec<Pen> = Vec::new();
    for (stroke, mean) in by_importance(drawing) {
        let off = |pen: &f64| (pixels(*pen) - mean.width()).abs();
        let Some(&width_mm) = pens_mm.iter().min_by(|a, b| off(a).total_cmp(&off(b))) else {
            break;
        };
        let color = Vec4::ONE.lerp(mean.color.into(), mean.color[3]).with_w(1.0);
        let is_same =
            |pen: &Pen| pen.width_mm == width_mm && color.abs_diff_eq(pen.color.into(), SAME_COLOR);
        let lines = within(&stroke.positions(), [Vec2::splat(margin), far]);
        let paths: Vec<_> = lines
            .iter()
            .flat_map(|line| ink.draw(line, pixels(width_mm)))
            .collect();
        match pens.iter_mut().find(|pen| is_same(pen)) {
            Some(pen) => pen.paths.extend(paths),
            None if paths.is_empty() => {}
            None => pens.push(Pen {
                width_mm,
                color: color.into(),
                first: stroke,
                paths,
            }),
        }
    }

    let layer = |(index, pen): (usize, &Pen)| {
        let width = pixels(pen.width_mm);
        let joined = join::joined(&pen.paths, width / 2.0);
        let paths = joined
            .iter()
            .map(|path| simplified(path, STRAIGHT))
            .collect();
        let stroke = |path: Vec<Vec2>| Stroke {
            part: None,
            mark: Mark::default(),
            points: path
                .iter()
                .map(|&at| StrokePoint::new(at, width, pen.color))
                .collect(),
            ..*pen.first
        };
        Layer {
            // Inkscape's plotter extensions and vpype take the leading number for the pen's.
            name: format!("{} pen {}mm", index + 1, pen.width_mm),
            strokes: order::ordered(paths).into_iter().map(stroke).collect(),
        }
    };
    Drawing {
        size: drawing.size,
        paper: [1.0, 1.0, 1.0, 0.0],
        canvas: Canvas::default(),
        page: drawing.page,
        layers: pens.iter().enumerate().map(layer).collect(),
        ..Drawing::default()
    }
}

/// The strokes that leave a mark, each with its mean point, most important first.
fn by_importance(drawing: &Drawing) -> Vec<(&Stroke, StrokePoint)> {
    let measured = drawing.strokes().filter_map(|stroke| {
        let mut points = stroke.points.iter().zip(1..);
        let first = *points.next()?.0;
        let mean = points.fold(first, |mean, (point, n)| mean.lerp(point, 1.0 / n as f32));
        // A stroke in the paper's colour, such as a halo, is no work for a pen.
        let contrast = (Vec4::from(mean.color) - Vec4::from(drawing.paper))
            .truncate()
            .abs();
        let is_visible = mean.width() > 0.0 && contrast.max_element() * mean.color[3] > 0.05;
        let shows = is_visible && mean.position.is_finite();
        // The weight of its ink, and then its length, tell apart lines that are equally important.
        let rank = [
            stroke.importance,
            mean.width() * mean.color[3],
            stroke.length(),
        ];
        shows.then_some((rank.map(|key| (key * 20.0).round() as i64), stroke, mean))
    });
    let mut measured: Vec<_> = measured.collect();
    measured.sort_by_key(|measured| std::cmp::Reverse(measured.0));
    measured
        .into_iter()
        .map(|(_, stroke, mean)| (stroke, mean))
        .collect()
}

/// The stretches of a line that lie between two corners: a plotter has nothing to clip them for it.
fn within(line: &[Vec2], corners: [Vec2; 2]) -> Vec<Vec<Vec2>> {
    let mut stretches: Vec<Vec<Vec2>> = Vec::new();
    for pair in line.windows(2).filter(|pair| pair[0] != pair[1]) {
        let [low, high] = corners.map(|edge| (edge - pair[0]) / (pair[1] - pair[0]));
        let from = low.min(high).max_element().max(0.0);
        let to = low.max(high).min_element().min(1.0);
        if from < to {
            let [a, b] = [from, to].map(|share| pair[0].lerp(pair[1], share));
            match stretches.last_mut() {
                Some(stretch) if stretch.last() == Some(&a) => stretch.push(b),
                _ => stretches.push(vec![a, b]),
            }
        }
    }
    stretches
}

/// The start of path `n` is end `2 n`, and its finish the next.
fn ends_of(paths: &[Vec<Vec2>]) -> Vec<DVec2> {
    paths
        .iter()
        .flat_map(|path| [path[0], path[path.len() - 1]].map(DVec2::from))
        .collect()
}

impl Travel {
    pub fn of(drawing: &Drawing) -> Self {
        let pixel_mm = drawing.page().pixel_mm;
        let mm = |pixels: f32| f64::from(pixels) * pixel_mm;
        let lifts = drawing
            .layers
            .iter()
            .flat_map(|layer| layer.strokes.windows(2));
        let lift = |pair: &[Stroke]| {
            Some(
                pair[0]
                    .points
                    .last()?
                    .position
                    .distance(pair[1].points.first()?.position),
            )
        };
        Self {
            down: drawing
                .strokes()
                .map(Stroke::length)
                .map(mm)
                .fold(0.0, |sum, mm| sum + mm),
            up: lifts.filter_map(lift).map(mm).fold(0.0, |sum, mm| sum + mm),
            paths: drawing.strokes().count(),
            pens: drawing.layers.len(),
        }
    }
}

#[cfg(test)]
mod tests;
