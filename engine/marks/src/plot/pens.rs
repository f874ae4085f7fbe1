//! Gives each stroke one of the plotter's pens.
//!
//! A style may name a stroke's pen. The other strokes are judged a layer at a time, so that a line
//! which swells and thins stays with one pen.

use glam::Vec4;
use rustc_hash::FxHashMap;

use crate::{Color, Drawing, PenChoice, Stroke, luma};

/// A layer with more widths than this varies them freely, and they count as one weight.
const MOST_WEIGHTS: usize = 6;
/// A stroke that differs from the paper by less than this, such as a halo, leaves no mark.
const LEAST_CONTRAST: f32 = 0.05;
/// A stroke that is this many times as wide as the widest pen, and less opaque than this, is a
/// wash or a smudge. Its centre line would mean nothing.
const WASH_WIDTHS: f32 = 3.0;
const WASH_OPACITY: f32 = 0.5;

/// A stroke that is to be plotted.
pub(super) struct Assigned<'a> {
    pub stroke: &'a Stroke,
    /// An index into the pens' widths.
    pub pen: usize,
    /// Its mean, opaque.
    pub color: Color,
    /// Its mean width times its opacity.
    pub weight: f32,
    pub length: f32,
}

impl<'a> Assigned<'a> {
    pub fn of_first_pen(stroke: &'a Stroke) -> Self {
        Self {
            stroke,
            pen: 0,
            color: stroke.points[0].color,
            weight: stroke.points[0].width(),
            length: stroke.length(),
        }
    }
}

/// `widths` are the pens' in pixels, heaviest first. There is at least one.
pub(super) fn assign<'a>(drawing: &'a Drawing, widths: &[f32]) -> Vec<Assigned<'a>> {
    let widest = widths.iter().copied().fold(0.0, f32::max);
    let (mut assigned, mut classes) = (Vec::new(), Vec::new());
    for layer in &drawing.layers {
        let first = assigned.len();
        assigned.extend(
            layer
                .strokes
                .iter()
                .filter_map(|stroke| measured(stroke, drawing.paper, widest)),
        );
        let mut by_weight: FxHashMap<i32, Vec<usize>> = FxHashMap::default();
        for (index, own) in assigned.iter_mut().enumerate().skip(first) {
            match own.stroke.mark.pen {
                PenChoice::Number(number) => {
                    own.pen = usize::from(number).clamp(1, widths.len()) - 1
                }
                _ => by_weight
                    .entry((own.weight * 64.0).round() as i32)
                    .or_default()
                    .push(index),
            }
        }
        let is_even = |&index: &usize| {
            let points = &assigned[index].stroke.points;
            points
                .iter()
                .all(|point| point.thickness == points[0].thickness)
        };
        match by_weight.len() <= MOST_WEIGHTS && by_weight.values().flatten().all(is_even) {
            true => classes.extend(by_weight.into_values()),
            false => classes.push(by_weight.into_values().flatten().collect()),
        }
    }
    let weight_of = |class: Vec<usize>| {
        let sum = |term: fn(&Assigned) -> f32| {
            class
                .iter()
                .map(|&k| f64::from(term(&assigned[k])))
                .sum::<f64>()
        };
        (
            (sum(|own| own.weight * own.length) / sum(|own| own.length)) as f32,
            class,
        )
    };
    let mut classes: Vec<(f32, Vec<usize>)> = classes.into_iter().map(weight_of).collect();
    classes.sort_by(|a, b| b.0.total_cmp(&a.0));
    let weights: Vec<f32> = classes.iter().map(|class| class.0).collect();
    for ((_, class), pen) in classes.into_iter().zip(pens_for(&weights, widths.len())) {
        class
            .into_iter()
            .for_each(|index| assigned[index].pen = pen);
    }
    assigned
}

/// For falling `weights`, the pen of each. The next pen takes over at each of the greatest drops.
fn pens_for(weights: &[f32], count: usize) -> Vec<usize> {
    /// Weights within this ratio look alike.
    const ALIKE: f32 = 1.1;
    let drop_before = |index: usize| weights[index - 1] / weights[index];
    let mut drops: Vec<usize> = (1..weights.len())
        .filter(|&k| drop_before(k) > ALIKE)
        .collect();
    drops.sort_by(|&a, &b| drop_before(b).total_cmp(&drop_before(a)));
    drops.truncate(count - 1);
    (0..weights.len())
        .map(|index| drops.iter().filter(|&&drop| drop <= index).count())
        .collect()
}

/// How far a colour stands out from the paper, from 0 to 1.
pub(super) fn contrast(color: Color, paper: Color) -> f32 {
    (luma(color.into()) - luma(paper.into())).abs() * color[3]
}

/// `None` if the stroke is no work for a pen.
fn measured(stroke: &Stroke, paper: Color, widest_pen: f32) -> Option<Assigned<'_>> {
    let (mut length, mut width, mut color) = (0.0, 0.0, Vec4::ZERO);
    for pair in stroke.points.windows(2) {
        let middle = pair[0].lerp(&pair[1], 0.5);
        let span = pair[0].position.distance(pair[1].position);
        length += span;
        width += middle.width() * span;
        color += Vec4::from(middle.color) * span;
    }
    let (width, color) = (width / length, color / length);
    let opacity = color.w
        * stroke
            .mark
            .texture
            .as_ref()
            .map_or(1.0, |texture| texture.tone());
    let difference = (color - Vec4::from(paper)).truncate().abs().max_element();
    let is_drawn = match stroke.mark.pen {
        PenChoice::None => false,
        PenChoice::Number(_) => true,
        PenChoice::ByWidth => width <= WASH_WIDTHS * widest_pen || opacity >= WASH_OPACITY,
    };
    (is_drawn && width > 0.0 && difference * color.w > LEAST_CONTRAST).then_some(Assigned {
        stroke,
        pen: 0,
        color: color.with_w(1.0).into(),
        weight: width * opacity,
        length,
    })
}
