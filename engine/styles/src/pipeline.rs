//! Runs a layer's operators over a view map (the paper's section 4.3).

use drypoint_cache::LineKinds;
use drypoint_marks::{Layer, Region, Stroke};
use drypoint_tone::HatchLine;
use drypoint_viewmap::ViewEdgeId;

use crate::context::Context;
use crate::curve::Curve;
use crate::draw::{draw, finish};
use crate::error::{Result, at_line};
use crate::field::{Field, Operand, Requirements};
use crate::fill::fill_all;
use crate::plan::{LayerPlan, Operator, Order, Plan, Step};
use crate::point::Point;
use crate::split::by_part;
use crate::tone_marks::trace_all;

/// The two things that an operator may hold: view edges before the chaining, curves after it.
trait Member: Sized + Send {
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

/// A style's fills and its layers. See [`Settings::cuts_at_parts`](crate::Settings::cuts_at_parts).
pub(crate) fn run(
    plan: &Plan,
    cuts_at_parts: bool,
    context: &Context,
) -> Result<(Vec<Region>, Vec<Layer>)> {
    let (regions, mut layers) = (fill_all(&plan.fills, context)?, Vec::new());
    let marks = plan
        .layers
        .iter()
        .map(|layer| Some((layer.tone_marks()?, layer.line)));
    let hatchings = trace_all(marks, context)?;
    for (index, (layer, hatching)) in plan.layers.iter().zip(hatchings).enumerate() {
        context.start_layer(index);
        let earlier = plan.layers.iter().zip(&layers);
        let lines = earlier.filter(|pair| pair.0.tone_marks().is_none());
        let lines: Vec<&Layer> = lines.map(|pair| pair.1).collect();
        layers.push(run_layer(
            layer,
            plan.lines_of(layer) | plan.pictorial_lines(),
            &hatching,
            &lines,
            cuts_at_parts,
            context,
        )?);
    }
    Ok((regions, layers))
}

/// `earlier` are the layers that have been drawn from lines so far.
fn run_layer(
    layer: &LayerPlan,
    lines: LineKinds,
    hatching: &[HatchLine],
    earlier: &[&Layer],
    cuts_at_parts: bool,
    context: &Context,
) -> Result<Layer> {
    let makes_strokes =
        |step: &Step| matches!(step.operator, Operator::Chain(_) | Operator::Tone(_));
    let first_after = layer
        .steps
        .iter()
        .position(makes_strokes)
        .map_or(0, |i| i + 1);
    let (start, steps) = layer.steps.split_at(first_after);
    // Up to the last sort or sync, each operator sees every stroke before the next sees any.
    let is_barrier = |step: &Step| matches!(step.operator, Operator::Sort(_) | Operator::Sync);
    let (together, in_turn) =
        steps.split_at(steps.iter().rposition(is_barrier).map_or(0, |i| i + 1));

    let requires = in_turn.iter().map(|step| step.requires);
    let requires = requires.fold(Requirements::NOTHING, Requirements::and);
    let to_end = |curve, context: &Context, strokes: &mut Vec<Stroke>| {
        let mut draw = |curve| {
            strokes.extend(draw(curve, context).map_err(|error| at_line(error, layer.line))?);
            Ok(())
        };
        run_to_end(curve, in_turn, context, |curve| match cuts_at_parts {
            true => by_part(curve, context).into_iter().try_for_each(&mut draw),
            false => draw(curve),
        })
    };

    let (mut edges, mut curves, mut strokes) =
        (context.scaled.edges_of(lines), Vec::new(), Vec::new());
    for step in start {
        let blame = |error| at_line(error, step.line);
        match &step.operator {
            Operator::Select(rule) => edges = select(edges, rule, context).map_err(blame)?,
            Operator::Sort(order) => edges = sort(edges, order, context).map_err(blame)?,
            Operator::Chain(chaining) => {
                curves = chaining.apply(&edges, lines, context).map_err(blame)?
            }
            // There may be millions of marks, so they are gathered only if they must be.
            Operator::Tone(marks) if together.is_empty() => {
                strokes =
                    (marks.apply(hatching, earlier, context, requires, to_end)).map_err(blame)?
            }
            Operator::Tone(marks) => {
                let gather = |curve: Curve, context: &Context, curves: &mut Vec<Curve>| {
                    context.limits.hold::<Point>(curve.weight())?;
                    curves.push(curve);
                    Ok(())
                };
                let gathered =
                    marks.apply(hatching, earlier, context, Requirements::NOTHING, gather);
                curves = gathered.map_err(blame)?;
            }
            _ => {}
        }
    }
    for step in together {
        curves = apply(step, curves, context)?;
    }
    if !curves.is_empty() {
        strokes = context.for_each(requires, curves, to_end)?;
    }
    finish(&mut strokes, context).map_err(|error| at_line(error, layer.line))?;
    Ok(Layer {
        name: layer.name.clone(),
        strokes,
    })
}

/// Takes one stroke through `steps` and draws it, so that causal density sees it before the next.
fn run_to_end(
    curve: Curve,
    steps: &[Step],
    context: &Context,
    mut draw: impl FnMut(Curve) -> Result<()>,
) -> Result<()> {
    let mut pending = vec![(curve, 0)];
    while let Some((curve, done)) = pending.pop() {
        let Some(step) = steps.get(done) else {
            draw(curve)?;
            continue;
        };
        let made = apply(step, vec![curve], context)?;
        if made.len() > 1 {
            let points = made.iter().map(Curve::weight).sum();
            context
                .limits
                .hold::<Point>(points)
                .map_err(|error| at_line(error, step.line))?;
        }
        pending.extend(made.into_iter().rev().map(|curve| (curve, done + 1)));
    }
    Ok(())
}

fn apply(step: &Step, curves: Vec<Curve>, context: &Context) -> Result<Vec<Curve>> {
    let result = match &step.operator {
        Operator::Select(rule) => select(curves, rule, context),
        Operator::Sort(order) => sort(curves, order, context),
        Operator::Shade(shader) => shader.apply_to_all(curves, context),
        Operator::Split(split) => {
            let (mut pieces, mut points) = (Vec::new(), 0);
            let split_all = curves.into_iter().try_for_each(|curve| {
                let whole = curve.id;
                let mut made = split.apply(curve, context)?;
                context.tell_apart(whole, &mut made);
                points += made.iter().map(Curve::weight).sum::<usize>();
                pieces.append(&mut made);
                context.limits.check_room::<Point>(points)
            });
            split_all.map(|()| pieces)
        }
        Operator::Chain(_) | Operator::Tone(_) | Operator::Sync => Ok(curves),
    };
    result.map_err(|error| at_line(error, step.line))
}

fn select<T: Member>(members: Vec<T>, rule: &Field, context: &Context) -> Result<Vec<T>> {
    context.for_each(rule.requires, members, |member, context, kept| {
        kept.extend(
            rule.holds_over(member.operand(), context)?
                .then_some(member),
        );
        Ok(())
    })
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
                .bridge()?
                .order(function, curves.collect::<Result<_>>()?)?;
        }
    }
    let mut members: Vec<Option<T>> = members.into_iter().map(Some).collect();
    Ok(indices
        .into_iter()
        .filter_map(|i| members.get_mut(i)?.take())
        .collect())
}
