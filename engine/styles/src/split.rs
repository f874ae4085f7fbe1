//! The splitting operators: where strokes start and stop.

use crate::context::Context;
use crate::curve::Curve;
use crate::error::Result;
use crate::field::{Field, Operand};
use crate::point::Point;

pub(crate) enum Split {
    /// A stroke starts wherever `start` holds. It ends where `stop` next holds, or else at the next start.
    Sequential { start: Field, stop: Option<Field> },
    /// Splits at the least `cost` among the points where `only` holds, until `done` holds.
    Recursive {
        cost: Field,
        done: Field,
        only: Option<Field>,
    },
    /// Keeps the stretches where the rule holds.
    Keep(Field),
}

impl Split {
    pub fn apply(&self, mut curve: Curve, context: &Context) -> Result<Vec<Curve>> {
        curve.densify(&context.limits)?;
        match self {
            Self::Sequential { start, stop: None } => {
                Ok(partition(&curve, &start.holds_at_points(&curve, context)?))
            }
            Self::Sequential {
                start,
                stop: Some(stop),
            } => overlapping(&curve, start, stop, context),
            Self::Recursive { cost, done, only } => {
                recursive(curve, cost, done, only.as_ref(), context)
            }
            Self::Keep(rule) => Ok(stretches(
                &curve,
                &rule.holds_at_points(&curve, context)?,
                true,
            )),
        }
    }
}

/// Where a closed curve happened to start is no place to lift the pen.
fn join_seam(pieces: &mut Vec<Curve>) {
    if pieces.len() > 1
        && let Some(mut last) = pieces.pop()
    {
        last.run_on_with(&pieces[0]);
        pieces[0] = last;
    }
}

fn partition(curve: &Curve, cuts: &[bool]) -> Vec<Curve> {
    let last = cuts.len() - 1;
    let bounds: Vec<usize> = (0..=last)
        .filter(|&i| i == 0 || i == last || cuts[i])
        .collect();
    let mut pieces = bounds
        .windows(2)
        .map(|span| curve.slice(span[0]..=span[1]))
        .collect();
    if curve.is_closed() && !cuts[0] {
        join_seam(&mut pieces);
    }
    pieces
}

/// The stretches of a curve that each lie on one part.
pub(crate) fn by_part(curve: Curve, context: &Context) -> Vec<Curve> {
    let (scaled, mut before) = (&context.scaled, None);
    let parts = (curve.source.locations(&curve.points, scaled)).map(|at| scaled.instance(at));
    let mut cuts: Vec<bool> = parts
        .map(|own| before.replace(own).is_some_and(|last| last != own))
        .collect();
    if !cuts.contains(&true) {
        return vec![curve];
    }
    // The seam of a closed curve may be a border between parts too.
    cuts[0] = true;
    partition(&curve, &cuts)
}

/// The runs of points that are `kept`. With `whole_segments`, each also takes the segment that
/// leaves its last point, since a point at a junction speaks for the edge that follows it.
pub(crate) fn stretches(curve: &Curve, kept: &[bool], whole_segments: bool) -> Vec<Curve> {
    let last = kept.len() - 1;
    let (mut pieces, mut from) = (Vec::new(), 0);
    for run in kept.chunk_by(|a, b| a == b) {
        let to = (from + run.len() - 1 + usize::from(whole_segments)).min(last);
        if run[0] && to > from {
            pieces.push(curve.slice(from..=to));
        }
        from += run.len();
    }
    if curve.is_closed() && kept[0] && kept[1] && kept[last - 1] && kept[last] {
        join_seam(&mut pieces);
    }
    pieces
}

/// The stretches along which `values`, one for each point and linear between them, are positive.
pub(crate) fn where_positive(curve: &Curve, values: &[f32]) -> Vec<Curve> {
    let (mut pieces, mut from) = (Vec::new(), 0);
    let crossing = |inside: usize, outside: usize| {
        let share = values[inside] / (values[inside] - values.get(outside)?);
        Some(curve.points[inside].lerp(curve.points[outside], share))
    };
    for run in values.chunk_by(|a, b| (*a > 0.0) == (*b > 0.0)) {
        let to = from + run.len() - 1;
        if run[0] > 0.0 {
            let inner = curve.points[from..=to].iter().copied();
            let points = crossing(from, from.wrapping_sub(1))
                .into_iter()
                .chain(inner);
            pieces.push(curve.with_points(points.chain(crossing(to, to + 1)).collect()));
        }
        from = to + 1;
    }
    pieces
}

/// `stop` is asked about the rest of the curve, so distances in it count from each stroke's own start.
fn overlapping(
    curve: &Curve,
    start: &Field,
    stop: &Field,
    context: &Context,
) -> Result<Vec<Curve>> {
    let starts = start.holds_at_points(curve, context)?;
    let last = starts.len() - 1;
    let (mut pieces, mut points) = (Vec::new(), 0);
    for from in (0..last).filter(|&i| starts[i]) {
        context.limits.check_time()?;
        let stops = stop.holds_at_points(&curve.slice(from..=last), context)?;
        let to = stops[1..]
            .iter()
            .position(|&stops| stops)
            .map_or(last, |i| from + 1 + i);
        pieces.push(curve.slice(from..=to));
        points += to - from;
        context.limits.check_room::<Point>(points)?;
    }
    Ok(pieces)
}

fn recursive(
    curve: Curve,
    cost: &Field,
    done: &Field,
    only: Option<&Field>,
    context: &Context,
) -> Result<Vec<Curve>> {
    let (mut pieces, mut pending) = (Vec::new(), vec![curve]);
    while let Some(curve) = pending.pop() {
        context.limits.check_time()?;
        let last = curve.points.len() - 1;
        let mut best = None;
        if last > 1 && !done.holds_over(Operand::Curve(&curve), context)? {
            let costs = cost.at_points(&curve, context)?;
            let allowed = only
                .map(|only| only.holds_at_points(&curve, context))
                .transpose()?;
            let candidates =
                (1..last).filter(|&i| allowed.as_ref().is_none_or(|allowed| allowed[i]));
            // Among equals the most central wins, so that a straight line is halved.
            let rank = |i: usize| ((costs[i] * 1e4).round() + 0.0, (2 * i).abs_diff(last));
            best = candidates
                .map(|i| (rank(i), i))
                .min_by(|(a, _), (b, _)| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
        }
        match best {
            Some((_, i)) => pending.extend([curve.slice(i..=last), curve.slice(0..=i)]),
            None => pieces.push(curve),
        }
    }
    Ok(pieces)
}
