//! A drawing made ready for a pen plotter or a laser.

mod join;
mod nesting;
mod order;
mod pens;
mod solids;
mod thin;

use std::cmp::Reverse;

use glam::{DVec2, Vec2, Vec4};

use self::pens::Assigned;
use crate::simplify::simplified;
use crate::{Canvas, Drawing, Layer, Mark, Stroke, StrokePoint};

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
    /// An index into the widths that were given, and the colour if the strokes keep their own.
    key: (usize, Option<[u8; 3]>),
    /// The most important stroke that it draws.
    first: &'a Stroke,
    /// The length that it draws, and the sum of the colours along that.
    length: f32,
    colors: Vec4,
    paths: Vec<Vec<Vec2>>,
}

/// Centre lines only, a layer for each pen, with nothing retraced, touching paths joined, short
/// travel between them, and each closed path after all that it encloses.
///
/// `pens_mm` are the pens' widths, heaviest first. Each has the mean colour of what it draws, and
/// only strokes that [keep their colour](Mark::keeps_color) get further pens. Of lines that the
/// pens could not keep apart, the more important stays. Dark fills are inked in, and nothing is
/// drawn within `margin` pixels of the page's edge.
pub fn plot(drawing: &Drawing, pens_mm: &[f64], margin: f32) -> Drawing {
    let drawing = &*drawing.with_loose_dashes();
    let pixel_mm = drawing.page().pixel_mm;
    let widths: Vec<f32> = pens_mm.iter().map(|mm| (mm / pixel_mm) as f32).collect();
    let solids = widths
        .first()
        .map_or(Vec::new(), |&width| solids::inked_in(drawing, width));
    let mut strokes = if widths.is_empty() {
        Vec::new()
    } else {
        pens::assign(drawing, &widths)
    };
    // The weight of its ink, and then its length, tell apart lines that are equally important.
    strokes.sort_by_cached_key(|own| {
        let rank = [own.stroke.importance, own.weight, own.length];
        (
            own.pen,
            Reverse(rank.map(|key| (key * 20.0).round() as i64)),
        )
    });
    // Solids come after the first pen's lines, and before the finer lines that they would cover.
    let after_first = strokes.partition_point(|own| own.pen == 0);
    strokes.splice(
        after_first..after_first,
        solids.iter().map(Assigned::of_first_pen),
    );

    let widest = widths.iter().copied().fold(0.0, f32::max);
    let mut ink = thin::Ink::new(widest, strokes.iter().map(|own| own.length).sum());
    let far = drawing.page().size_in_pixels().as_vec2() - margin;
    let mut pens: Vec<Pen> = Vec::new();
    for own in strokes {
        let lines = within(&own.stroke.positions(), [Vec2::splat(margin), far]);
        let paths: Vec<_> = lines
            .iter()
            .flat_map(|line| ink.draw(line, widths[own.pen]))
            .collect();
        if paths.is_empty() {
            continue;
        }
        // Coarsely, so that colours which look alike share a pen.
        let color = [0, 1, 2].map(|k| (own.color[k] * 3.0).round() as u8);
        let key = (own.pen, own.stroke.mark.keeps_color.then_some(color));
        let index = pens
            .iter()
            .position(|pen| pen.key == key)
            .unwrap_or_else(|| {
                pens.push(Pen {
                    key,
                    first: own.stroke,
                    length: 0.0,
                    colors: Vec4::ZERO,
                    paths: Vec::new(),
                });
                pens.len() - 1
            });
        pens[index].paths.extend(paths);
        pens[index].length += own.length;
        pens[index].colors += Vec4::from(own.color) * own.length;
    }
    pens.sort_by_key(|pen| (pen.key.1, pen.key.0));

    let layer = |(index, pen): (usize, &Pen)| {
        let (width, color) = (
            widths[pen.key.0],
            (pen.colors / pen.length).with_w(1.0).into(),
        );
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
                .map(|&at| StrokePoint::new(at, width, color))
                .collect(),
            ..*pen.first
        };
        Layer {
            // Inkscape's plotter extensions and vpype take the leading number for the pen's.
            name: format!("{} pen {}mm", index + 1, pens_mm[pen.key.0]),
            strokes: nesting::inside_first(order::ordered(paths))
                .into_iter()
                .map(stroke)
                .collect(),
        }
    };
    Drawing {
        size: drawing.size,
        paper: [1.0, 1.0, 1.0, 0.0],
        canvas: Canvas::default(),
        page: drawing.page,
        arcs: drawing.arcs.clone(),
        layers: pens.iter().enumerate().map(layer).collect(),
        ..Drawing::default()
    }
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
