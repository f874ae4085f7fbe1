//! The overall sizes of a model, in the views that look along one of its axes.

use drypoint_cache::Model;
use drypoint_lines::View;
use drypoint_marks::{Align, Drawing, Label};
use glam::Vec2;

use super::drafting::Drafting;
use crate::Extent;

const LAYER: &str = "dimensions";
/// In ems: from the model to the dimension line, and what an extension line leaves clear at the
/// model and runs on at its other end.
pub const STANDOFF: f32 = 2.4;
const EXTENSION_GAP: f32 = 0.35;

/// A length in millimetres: to a hundredth, or three digits if it is less than one.
pub fn size_text(mm: f64) -> String {
    let decimals = (2.0 - mm.log10().floor()).clamp(2.0, 9.0) as usize;
    format!("{mm:.decimals$}")
        .trim_end_matches('0')
        .trim_end_matches('.')
        .into()
}

/// The box round a model on the page of a parallel view.
pub fn outline(model: &Model, view: &View) -> [Vec2; 2] {
    let extent = Extent::of(model);
    let middle = view.project(view.to_view(extent.middle));
    let [x, y] = [0, 1].map(|k| {
        extent
            .span(view.rotation.row(k))
            .map(|reach| (middle[k] + reach * view.focal) as f32)
    });
    [0, 1].map(|end| Vec2::new(x[end], y[end]))
}

/// Draws the width below a parallel view and the height to its left, unless `done` says that the
/// model's axis has its size already. `standoff` is in ems.
pub fn draw(
    (model, view): (&Model, &View),
    standoff: f32,
    unit_mm: f64,
    done: &mut [bool; 3],
    drafting: &Drafting,
    drawing: &mut Drawing,
) {
    let ([low, high], em) = (outline(model, view), drafting.em);
    let points = drawing
        .strokes()
        .filter(|stroke| stroke.part.is_some())
        .flat_map(|stroke| &stroke.points);
    let points: Vec<Vec2> = points.map(|point| point.position).collect();
    for (k, outward) in [(0, Vec2::Y), (1, Vec2::NEG_X)] {
        let (direction, along) = (view.rotation.row(k), Vec2::AXES[k]);
        let [least, most] = Extent::of(model).span(direction);
        let is_square_on = [k, 2]
            .iter()
            .all(|&row| view.rotation.row(row).abs().max_element() > 1.0 - 1e-9);
        if !is_square_on
            || high[k] - low[k] < 0.01
            || std::mem::replace(&mut done[direction.abs().max_position()], true)
        {
            continue;
        }
        let edge = low.dot(outward).max(high.dot(outward));
        let ends = [low[k], high[k]].map(|at| along * at + outward * (edge + standoff * em));
        // Arrows that have no room between the extension lines stand outside them.
        let is_tight = high[k] - low[k] < 2.0 * em;
        for (end, sign) in ends.into_iter().zip([-1.0, 1.0]) {
            let touching = points
                .iter()
                .filter(|point| (point[k] - end[k]).abs() < 0.5);
            let start = touching
                .map(|point| point.dot(outward))
                .reduce(f32::max)
                .unwrap_or(edge);
            let gap = outward * EXTENSION_GAP * em;
            drafting.line(
                drawing,
                LAYER,
                [along * end[k] + outward * start + gap, end + gap],
            );
            let arrowhead = drafting.arrowhead(end, along * if is_tight { -sign } else { sign });
            drawing.layer(LAYER).strokes.push(arrowhead);
        }
        let over = along * if is_tight { 1.2 * em } else { 0.0 };
        drafting.line(drawing, LAYER, [ends[0] - over, ends[1] + over]);
        let label = Label {
            is_turned: k == 1,
            ..drafting.label(&size_text((most - least) * unit_mm), 1.0)
        };
        let above = ends[0].midpoint(ends[1]) - Vec2::AXES[1 - k] * EXTENSION_GAP * em;
        drawing
            .labels
            .push(match label.width() + em > high[k] - low[k] {
                true => label.at(
                    above + Vec2::new(1.0, -1.0) * along * ((high[k] - low[k]) / 2.0 + 0.4 * em),
                    Align::Left,
                ),
                false => label.at(above, Align::Middle),
            });
    }
}

#[test]
fn sizes_have_no_idle_digits() {
    assert_eq!(
        [120.0, 10.600_001, 6.35, 0.012_34].map(size_text),
        ["120", "10.6", "6.35", "0.0123"]
    );
}
