//! Strokes and regions as the painted paths that SVG and PDF share.

mod arcs;
mod fit;
mod outline;

use drypoint_cache::InstanceId;
use glam::Vec4;
use rayon::prelude::*;

pub use arcs::{Arcs, Run, Sweep};
pub use fit::{Segment, TOLERANCE};
pub use outline::outline;

use crate::dash::fitted_dashes;
use crate::{Cap, Color, Drawing, Medium, Region, Stroke, StrokePoint};

/// A width that varies by less than this many pixels is one pen's.
const EVEN_WIDTH: f32 = 0.02;
/// A stroke whose colour changes is cut into flat pieces this far apart in each channel.
const COLOR_STEP: f32 = 1.0 / 16.0;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Tool {
    Pen { width: f32, cap: Cap },
    FillNonZero,
    FillEvenOdd,
}

#[derive(Clone, Debug)]
pub struct Shape {
    pub path: Vec<Segment>,
    pub tool: Tool,
    /// The lengths of a dash and a gap, which fit the path.
    pub dashes: Option<[f32; 2]>,
    pub color: Color,
    pub medium: Medium,
    pub part: Option<InstanceId>,
}

/// The layers that hold anything, from the bottom up, each by its name. Regions are the first.
pub fn layers(drawing: &Drawing) -> Vec<(&str, Vec<Shape>)> {
    let fills = ("fill", drawing.regions.iter().map(region_shape).collect());
    let arcs = Arcs::new(&drawing.arcs);
    let lines = drawing.layers.iter().map(|layer| {
        let strokes = layer.strokes.par_iter().with_min_len(64);
        (
            &layer.name[..],
            strokes
                .flat_map_iter(|stroke| stroke_shapes(stroke, &arcs))
                .collect(),
        )
    });
    let all = [fills].into_iter().chain(lines);
    all.filter(|layer: &(_, Vec<_>)| !layer.1.is_empty())
        .collect()
}

fn region_shape(region: &Region) -> Shape {
    let mut path = Vec::new();
    for ring in region.rings.iter().filter(|ring| ring.len() > 2) {
        fit::fit(&[ring, &ring[..1]].concat(), &mut path);
    }
    Shape {
        path,
        tool: Tool::FillEvenOdd,
        dashes: None,
        color: region.color,
        medium: Medium::Thick,
        part: region.part,
    }
}

fn stroke_shapes(stroke: &Stroke, arcs: &Arcs) -> Vec<Shape> {
    let mut points = stroke.points.clone();
    points.retain(|point| point.position.is_finite() && point.width().is_finite());
    points.dedup_by(|a, b| a.position.distance_squared(b.position) < 1e-8);
    if let Some(texture) = &stroke.mark.texture {
        let tone = texture.tone();
        points.iter_mut().for_each(|point| point.color[3] *= tone);
    }
    let pieces = flat_pieces(points);
    let end_cap = if stroke.is_closed() {
        Cap::Round
    } else {
        stroke.mark.cap
    };

    let shape = |(index, (points, color)): (usize, &(Vec<StrokePoint>, Color))| {
        // Opaque pieces overlap, so that no seam shows; translucent ones would darken there.
        let covers = color[3] >= 1.0 && stroke.mark.medium != Medium::Wet;
        let inner_cap = if covers { Cap::Round } else { Cap::Butt };
        let is_end = [index == 0, index + 1 == pieces.len()];
        let caps = is_end.map(|is_end| if is_end { end_cap } else { inner_cap });
        let width = points.iter().map(StrokePoint::width).fold(0.0, f32::max);
        let mut sides = points.iter().flat_map(|point| point.thickness);
        let is_even = sides.all(|side| (2.0 * side - width).abs() <= EVEN_WIDTH);
        let mut path = Vec::new();
        let tool = if points.len() == 1 || is_even && caps[0] == caps[1] {
            arcs.fit(
                &points.iter().map(|p| p.position).collect::<Vec<_>>(),
                &mut path,
            );
            Tool::Pen {
                width,
                cap: caps[0],
            }
        } else {
            fit::fit(&outline::outline(points, caps), &mut path);
            Tool::FillNonZero
        };
        (width > 0.0 && color[3] > 0.0).then_some(Shape {
            dashes: (stroke.mark.dashes)
                .map(|pattern| fitted_dashes(fit::length(&path), pattern, stroke.is_closed())),
            path,
            tool,
            color: *color,
            medium: stroke.mark.medium,
            part: stroke.part,
        })
    };
    pieces.iter().enumerate().filter_map(shape).collect()
}

/// Cuts a stroke wherever its colour has moved a step, and gives each piece its middle colour.
fn flat_pieces(points: Vec<StrokePoint>) -> Vec<(Vec<StrokePoint>, Color)> {
    let Some(&first) = points.first() else {
        return Vec::new();
    };
    if points.iter().all(|point| point.color == first.color) {
        return vec![(points, first.color)];
    }
    let change = |a: &StrokePoint, b: &StrokePoint| {
        (Vec4::from(a.color) - Vec4::from(b.color))
            .abs()
            .max_element()
    };
    let mut pieces = vec![vec![first]];
    for pair in points.windows(2) {
        let steps = (change(&pair[0], &pair[1]) / COLOR_STEP)
            .ceil()
            .clamp(1.0, 16.0);
        for step in 1..=steps as usize {
            let point = pair[0].lerp(&pair[1], step as f32 / steps);
            let newest = pieces.len() - 1;
            match pieces[newest][..] {
                [.., last] if last.position == point.position => {}
                [start, .., last] if change(&start, &point) > COLOR_STEP => {
                    pieces.push(vec![last, point]);
                }
                _ => pieces[newest].push(point),
            }
        }
    }
    let colored = |piece: Vec<StrokePoint>| {
        let color = piece[0].lerp(&piece[piece.len() - 1], 0.5).color;
        (piece, color)
    };
    pieces.into_iter().map(colored).collect()
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::testing::stroke;

    #[test]
    fn an_even_stroke_is_stroked_and_a_tapered_one_filled() {
        let mut line = stroke(&[[0.0, 0.0], [50.0, 0.0]], 2.0);
        let cap = Cap::Round;
        assert_eq!(
            stroke_shapes(&line, &Arcs::new(&[]))[0].tool,
            Tool::Pen { width: 2.0, cap }
        );
        line.points[1].thickness = [0.0; 2];
        assert_eq!(
            stroke_shapes(&line, &Arcs::new(&[]))[0].tool,
            Tool::FillNonZero
        );
    }

    #[test]
    fn a_fading_stroke_fades_in_steps() {
        let mut line = stroke(&[[0.0, 0.0], [50.0, 0.0]], 2.0);
        line.points[1].color[3] = 0.0;
        let alphas: Vec<f32> = stroke_shapes(&line, &Arcs::new(&[]))
            .iter()
            .map(|s| s.color[3])
            .collect();
        assert_eq!(alphas.len(), 16);
        assert!(alphas.is_sorted_by(|a, b| a > b));
    }
}
