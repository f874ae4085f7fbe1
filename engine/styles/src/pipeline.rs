//! Runs a layer's operators over a view map (the paper's section 4.3).

use std::sync::atomic::Ordering;

use drypoint_cache::LineKinds;
use drypoint_marks::{Layer, Stroke, StrokePoint, simplified_stroke};
use drypoint_viewmap::ViewEdgeId;
use glam::{Vec2, Vec4};
use rayon::prelude::*;

use crate::context::Context;
use crate::curve::{Curve, Point, in_runs};
use crate::error::{Result, at_line, fault};
use crate::field::{Field, Subject};
use crate::plan::{LayerPlan, Operator, Order, Step};

/// A point is dropped if its neighbours give its place and its width within this many pixels.
const REDUNDANT: f32 = 0.02;
/// How many times over a style may cover the page. This bounds the time of the mark pass.
const MOST_COATS: f64 = 500.0;

/// The two things that an operator may hold: view edges before the chaining, curves after it.
trait Member: Sized {
    fn subject(&self) -> Subject<'_>;
}

impl Member for ViewEdgeId {
    fn subject(&self) -> Subject<'_> {
        Subject::Edge(*self)
    }
}

impl Member for Curve {
    fn subject(&self) -> Subject<'_> {
        Subject::Curve(self)
    }
}

pub(crate) fn run(layer: &LayerPlan, lines: LineKinds, context: &Context) -> Result<Layer> {
    let mut steps = layer.steps.iter();
    let mut edges = context.sheet.edges_of(lines);
    let mut curves = Vec::new();
    for step in steps.by_ref() {
        let blame = |error| at_line(error, step.line);
        match &step.operator {
            Operator::Select(rule) => edges = select(edges, rule, context).map_err(blame)?,
            Operator::Sort(order) => edges = sort(edges, order, context).map_err(blame)?,
            Operator::Chain(chaining) => {
                curves = chaining.apply(&edges, lines, context).map_err(blame)?;
                break;
            }
            _ => {}
        }
    }
    // Up to the last sort or sync, each operator sees every stroke before the next sees any.
    let steps = steps.as_slice();
    let is_barrier = |step: &Step| matches!(step.operator, Operator::Sort(_) | Operator::Sync);
    let (together, in_turn) =
        steps.split_at(steps.iter().rposition(is_barrier).map_or(0, |i| i + 1));
    for step in together {
        curves = apply(step, curves, context)?;
    }
    // After it, each stroke is drawn before the next sets out, so that causal density sees it.
    let mut strokes = Vec::new();
    let mut pending: Vec<(Curve, usize)> =
        curves.into_iter().rev().map(|curve| (curve, 0)).collect();
    while let Some((curve, done)) = pending.pop() {
        match in_turn.get(done) {
            Some(step) => {
                let made = apply(step, vec![curve], context)?;
                if made.len() > 1 {
                    context
                        .limits
                        .hold::<Point>(made.iter().map(Curve::weight).sum())
                        .map_err(|error| at_line(error, step.line))?;
                }
                pending.extend(made.into_iter().rev().map(|curve| (curve, done + 1)));
            }
            None => {
                strokes.extend(draw(curve, context).map_err(|error| at_line(error, layer.line))?)
            }
        }
    }
    finish(&mut strokes, context).map_err(|error| at_line(error, layer.line))?;
    Ok(Layer {
        name: layer.name.clone(),
        strokes,
    })
}

fn apply(step: &Step, curves: Vec<Curve>, context: &Context) -> Result<Vec<Curve>> {
    let result = match &step.operator {
        Operator::Select(rule) => select(curves, rule, context),
        Operator::Sort(order) => sort(curves, order, context),
        Operator::Shade(shader) => shader.apply_to_all(curves, context),
        Operator::Split(split) => {
            let (mut pieces, mut points) = (Vec::new(), 0);
            let split_all = curves.into_iter().try_for_each(|curve| {
                let mut made = split.apply(curve, context)?;
                points += made.iter().map(Curve::weight).sum::<usize>();
                pieces.append(&mut made);
                context.limits.check_room::<Point>(points)
            });
            split_all.map(|()| pieces)
        }
        Operator::Chain(_) | Operator::Sync => Ok(curves),
    };
    result.map_err(|error| at_line(error, step.line))
}

fn select<T: Member>(members: Vec<T>, rule: &Field, context: &Context) -> Result<Vec<T>> {
    let mut kept = Vec::new();
    for member in members {
        context.limits.check_time()?;
        if rule.holds_over(member.subject(), context)? {
            kept.push(member);
        }
    }
    Ok(kept)
}

/// Equals keep their order.
fn sort<T: Member>(members: Vec<T>, order: &Order, context: &Context) -> Result<Vec<T>> {
    let subjects = || members.iter().map(Member::subject);
    let mut indices: Vec<usize> = (0..members.len()).collect();
    match order {
        Order::Keys(keys) => {
            for key in keys.iter().rev() {
                context.limits.check_time()?;
                let values = subjects()
                    .map(|subject| key.over(subject, context))
                    .collect::<Result<Vec<_>>>()?;
                indices.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            }
        }
        Order::Comparison(function) => {
            let curves = subjects().map(|subject| Ok(subject.curve(context)?.into_owned()));
            indices = context
                .bridge
                .order(function, curves.collect::<Result<_>>()?)?;
        }
    }
    let mut members: Vec<Option<T>> = members.into_iter().map(Some).collect();
    Ok(indices
        .into_iter()
        .filter_map(|i| members.get_mut(i)?.take())
        .collect())
}

/// The drawing operator. A stroke that would leave no mark is left out.
fn draw(mut curve: Curve, context: &Context) -> Result<Option<Stroke>> {
    let scale = context.sheet.scale;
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
    context.limits.hold::<Point>(2 * curve.weight())?;
    context
        .causal
        .borrow_mut()
        .add(&curve, context.paper_lightness);
    let in_pixels = |point: &Point| StrokePoint {
        position: point.position * scale,
        thickness: (point.thickness * scale).to_array(),
        color: point.color.to_array(),
    };
    let points = curve.points.iter().map(in_pixels).collect();
    let (map, main_edge) = (context.sheet.map, curve.path.main_edge(&curve.points));
    let (edge, importance) = (
        map.edge(main_edge),
        map.importance(context.sheet.middle(main_edge)),
    );
    let random = curve
        .mark
        .texture
        .is_some()
        .then(|| context.random(&curve, 1));
    if let (Some(texture), Some(random)) = (&mut curve.mark.texture, random)
        && let Some(period) = &mut texture.period
    {
        *period *= scale;
        texture.phase = random as f32;
    }
    Ok(Some(Stroke {
        kind: edge.kind,
        part: Some(edge.instance),
        points,
        mark: curve.mark,
        importance,
    }))
}

/// Drops the points that the strokes can do without.
fn finish(strokes: &mut [Stroke], context: &Context) -> Result<()> {
    let halted = context.limits.halted();
    strokes.par_iter_mut().with_min_len(16).for_each(|stroke| {
        let mut points = Vec::new();
        for (_, run) in in_runs(&stroke.points).take_while(|_| !halted.load(Ordering::Relaxed)) {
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
    let page = context.sheet.map.view().size.as_vec2().element_product();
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
