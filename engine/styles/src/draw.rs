//! The drawing operator: from a curve in style units to a finished stroke in pixels.

use std::sync::atomic::Ordering;

use drypoint_cache::LineKind;
use drypoint_marks::{Stroke, StrokePoint, simplified_stroke};
use glam::{Vec2, Vec4};
use rayon::prelude::*;

use crate::context::Context;
use crate::curve::{Curve, in_runs};
use crate::error::{Result, fault};
use crate::phase;
use crate::point::Point;
use crate::scaled_map::Location;

/// A point is dropped if its neighbours give its place and its width within this many pixels.
const REDUNDANT: f32 = 0.02;
/// How many times over a style may cover the page. This bounds the time of the rasteriser.
const MOST_COATS: f64 = 500.0;

/// A stroke that would leave no mark is left out.
pub(crate) fn draw(mut curve: Curve, context: &Context) -> Result<Option<Stroke>> {
    let scale = context.scaled.scale;
    for point in &mut curve.points {
        point.color = point.color.clamp(Vec4::ZERO, Vec4::ONE);
        point.thickness = point.thickness.max(Vec2::ZERO);
    }
    if curve.is_closed() {
        // Writers know a closed stroke by its last point being exactly its first.
        let last = curve.points.len() - 1;
        curve.points[last].position = curve.points[0].position;
    }
    let shows = |point: &Point| point.color.w > 0.0 && point.thickness.element_sum() > 0.0;
    if !curve.points.iter().any(shows) || curve.length() == 0.0 {
        return Ok(None);
    }
    // The stroke, and its record in the causal density.
    context.limits.hold::<Stroke>(1)?;
    context
        .limits
        .hold::<[StrokePoint; 2]>(curve.points.len())?;
    if let Some(paper_lightness) = context.ink_against {
        context.causal.borrow_mut().add(&curve, paper_lightness);
    }
    let in_pixels = |point: &Point| StrokePoint {
        position: point.position * scale,
        thickness: (point.thickness * scale).to_array(),
        color: point.color.to_array(),
    };
    let points = curve.points.iter().map(in_pixels).collect();
    let scaled = &context.scaled;
    // Marks of tone give way to every line where a pen cannot keep them apart.
    let (kind, importance) = match curve.source.main_location(&curve.points, scaled) {
        Location::Line(place) => (
            scaled.map.edge(scaled.map.edge_of(place)).kind,
            scaled.map.importance(place),
        ),
        Location::Surface(_) => (LineKind::Hatch, 0.0),
    };
    let part = curve.source.part(&curve.points, scaled);
    let id = context.stroke_id(&curve);
    if let Some(period) = curve.mark.texture.as_ref().and_then(|own| own.period) {
        let [start, end] = curve.ends();
        // A mark of tone has a steady id, and one that grows from a point has no length on the model.
        let phase = match curve.source.edges().is_some() && start.site != end.site {
            true => phase::at_start(&curve, period, context)?,
            false => context.random(&curve, 1) as f32,
        };
        if let Some(texture) = &mut curve.mark.texture {
            (texture.period, texture.phase) = (Some(period * scale), phase);
        }
    }
    Ok(Some(Stroke {
        id,
        kind,
        part,
        points,
        mark: curve.mark,
        importance,
    }))
}

/// Drops the points that the strokes can do without.
pub(crate) fn finish(strokes: &mut [Stroke], context: &Context) -> Result<()> {
    let halted = context.limits.halted();
    strokes
        .par_iter_mut()
        .with_min_len(16)
        .filter(|stroke| stroke.points.len() > 2)
        .for_each(|stroke| {
            let mut points = Vec::new();
            for (_, run) in in_runs(&stroke.points).take_while(|_| !halted.load(Ordering::Relaxed))
            {
                points.pop();
                points.extend(simplified_stroke(run, REDUNDANT));
            }
            stroke.points = points;
        });
    context.limits.check_time()?;
    strokes
        .iter()
        .try_for_each(|stroke| count_coats(&stroke.points, context))
}

fn count_coats(points: &[StrokePoint], context: &Context) -> Result<()> {
    let page = context.scaled.map.view().size.as_vec2().element_product();
    let visited = |pair: &[StrokePoint]| {
        // Even a hair costs the tiles that it passes through.
        let width = pair[0].width().max(pair[1].width()).max(8.0);
        f64::from((width * (width + pair[0].position.distance(pair[1].position))).min(page))
    };
    context
        .inked
        .set(context.inked.get() + points.windows(2).map(visited).sum::<f64>());
    // A thumbnail is allowed as much work as a megapixel.
    if context.inked.get() > MOST_COATS * f64::from(page.max(1e6)) {
        return fault(format!(
            "the style's strokes would cover the page more than {MOST_COATS} times"
        ));
    }
    Ok(())
}
