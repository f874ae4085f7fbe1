//! Runs a layer's operators over a view map (the paper's section 4.3).

use drypoint_cache::LineKinds;
use drypoint_marks::Layer;
use drypoint_viewmap::ViewEdgeId;

use crate::context::Context;
use crate::curve::Curve;
use crate::draw::{draw, finish};
use crate::error::{Result, at_line};
use crate::field::{Field, Operand};
use crate::plan::{LayerPlan, Operator, Order, Step};
use crate::point::Point;

/// The two things that an operator may hold: view edges before the chaining, curves after it.
trait Member: Sized {
    fn operand(&self) -> Operand<'_>;
}

impl Member for ViewEdgeId {
    fn operand(&self) -> Operand<'_> {
        Operand::Edge(*self)
    }
}

impl Member for Curve {
    fn operand(&self) -> Operand<'_> {
        Operand::Curve(self)
    }
}

pub(crate) fn run(layer: &LayerPlan, lines: LineKinds, context: &Context) -> Result<Layer> {
    let mut steps = layer.steps.iter();
    let mut edges = context.scaled.edges_of(lines);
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
        if rule.holds_over(member.operand(), context)? {
            kept.push(member);
        }
    }
    Ok(kept)
}

/// Equals keep their order.
fn sort<T: Member>(members: Vec<T>, order: &Order, context: &Context) -> Result<Vec<T>> {
    let operands = || members.iter().map(Member::operand);
    let mut indices: Vec<usize> = (0..members.len()).collect();
    match order {
        Order::Keys(keys) => {
            for key in keys.iter().rev() {
                context.limits.check_time()?;
                let values = operands()
                    .map(|operand| key.over(operand, context))
                    .collect::<Result<Vec<_>>>()?;
                indices.sort_by(|&a, &b| values[a].total_cmp(&values[b]));
            }
        }
        Order::Comparison(function) => {
            let curves = operands().map(|operand| Ok(operand.curve(context)?.into_owned()));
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
