//! Shaders that lengthen, shorten and break a stroke.

use drypoint_marks::dash_spans;

use super::shader::Shader;
use crate::curve::Curve;
use crate::field::Field;
use crate::phase;
use crate::point::Point;
use crate::split::stretches;

/// How much of a stroke's end sets the direction in which it is stretched.
const END_REACH: f32 = 8.0;

/// In lengths of the dash that is asked for.
const LONGEST_STITCH: f32 = 1.25;

/// Runs on past each end in a straight line. A negative length trims.
pub(crate) fn stretch(lengths: [Field; 2]) -> Shader {
    Shader::new(move |curve, context| {
        let [start, end] = [
            lengths[0].amount(curve, context)?,
            lengths[1].amount(curve, context)?,
        ];
        let arc = curve.arc();
        let total = arc[arc.len() - 1];
        let (from, to) = ((-start).max(0.0), total - (-end).max(0.0));
        if from >= to {
            curve.points.clear();
            return Ok(());
        }
        let beyond = |s: f32, inner: f32, length: f32| {
            let tip = curve.at(&arc, s);
            let direction = (tip.position - curve.at(&arc, inner).position).normalize_or_zero();
            (length > 0.0).then(|| tip.moved_to(tip.position + direction * length))
        };
        let reach = END_REACH.min(total / 4.0);
        let (before, after) = (beyond(0.0, reach, start), beyond(total, total - reach, end));
        curve.points = before
            .into_iter()
            .chain(curve.between(&arc, from, to).points)
            .chain(after)
            .collect();
        Ok(())
    })
}

/// `pattern` alternates ink and gap.
pub(crate) fn dashes(pattern: Vec<f32>) -> Shader {
    Shader::splitting(move |curve, context, out| {
        let arc = curve.arc();
        let spans = dash_spans(arc[arc.len() - 1], &pattern, curve.is_closed());
        context
            .limits
            .check_room::<(Curve, [Point; 2])>(spans.len())?;
        out.extend(spans.map(|[from, to]| curve.between(&arc, from, to)));
        Ok(())
    })
}

/// Dashes that keep their places on the model. They are not quite even, and an end may cut one short.
pub(crate) fn stitches(dash: f32, gap: f32) -> Shader {
    Shader::splitting(move |curve, context, out| {
        let (arc, period) = (curve.arc(), dash + gap);
        let (phases, length) = (phase::along(&curve, period, context)?, arc[arc.len() - 1]);
        let distance_at = |repeats: f32| {
            let next = phases
                .partition_point(|own| own[1] <= repeats)
                .clamp(1, phases.len() - 1);
            let [[from, low], [to, high]] = [phases[next - 1], phases[next]];
            from + (to - from) * ((repeats - low) / (high - low).max(1e-6)).clamp(0.0, 1.0)
        };
        let [first, last] = [0, phases.len() - 1].map(|index| phases[index][1].round() as i64);
        context
            .limits
            .check_room::<(Curve, [Point; 2])>((last - first) as usize)?;
        for middle in first..=last {
            let [from, to] =
                [-0.5, 0.5].map(|side| distance_at(middle as f32 + side * dash / period));
            // Where the phase slips, the dash is short or the gap is long. No dash is long.
            let (middle, half) = (
                from.midpoint(to),
                (to - from).min(LONGEST_STITCH * dash) / 2.0,
            );
            let [from, to] = [middle - half, middle + half];
            if !curve.is_closed() && from < to {
                out.push(curve.between(&arc, from, to));
            } else if (0.0..length).contains(&middle) && from < to {
                out.push(curve.round_between(&arc, from, to));
            }
        }
        Ok(())
    })
}

/// Leaves out what lies within `gap` of a nearer silhouette (the paper's figure 1b).
pub(crate) fn halo(gap: f32) -> Shader {
    Shader::splitting(move |mut curve, context, out| {
        curve.densify(&context.limits)?;
        let clear: Vec<bool> = context
            .clearance(&curve, gap)?
            .into_iter()
            .map(|room| room >= gap)
            .collect();
        let mut kept = stretches(&curve, &clear, false);
        // What survives between two halos would read as a speck.
        kept.retain(|piece| piece.points.len() == curve.points.len() || piece.length() > gap / 2.0);
        out.append(&mut kept);
        Ok(())
    })
}
