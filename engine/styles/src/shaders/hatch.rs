//! Hatching that grows from a stroke: the shade on a form's dark side, or the shadow that it casts.

use drypoint_marks::left_of;
use drypoint_marks::noise::hash;
use glam::Vec2;

use super::shader::Shader;
use crate::curve::Curve;
use crate::field::Field;
use crate::point::Point;

/// Style units to either side over which the stroke's direction is taken, so that lines fan evenly.
const REACH: f32 = 10.0;
/// A shorter line would only thicken the stroke that it grows from.
const SHORTEST: f32 = 4.0;
/// Lines that leave the stroke at a lesser sine are shorter, since they come and go as it turns.
const GLANCING: f32 = 0.35;

/// Lines `spacing` apart that run `length` to the stroke's right, or to its left if that is
/// negative, and stop at the first silhouette or crease. With `degrees` they are parallel, and lie
/// on one ruling of the whole page; without, they leave the stroke squarely.
pub(crate) fn hatch(length: Field, spacing: f32, degrees: Option<f32>) -> Shader {
    let ruling = degrees.map(|degrees| Vec2::from_angle(-degrees.to_radians()));
    Shader::splitting(move |mut curve, context, out| {
        curve.densify(&context.limits)?;
        let (lengths, tangents) = (length.at_points(&curve, context)?, curve.tangents(REACH));
        // A line starts wherever this passes a whole number.
        let phases: Vec<f32> = match ruling {
            Some(ruling) => curve
                .points
                .iter()
                .map(|point| point.position.perp_dot(ruling) / spacing)
                .collect(),
            None => curve.arc().into_iter().map(|s| s / spacing + 0.5).collect(),
        };
        context
            .limits
            .check_room::<(Curve, [Point; 2])>((curve.length() / spacing) as usize)?;
        for (i, pair) in phases.windows(2).enumerate() {
            context.limits.check_time()?;
            for line in pair[0].min(pair[1]).ceil() as i32..pair[0].max(pair[1]).ceil() as i32 {
                let share = (line as f32 - pair[0]) / (pair[1] - pair[0]);
                let start = curve.points[i].lerp(curve.points[i + 1], share);
                let length = (lengths[i] + (lengths[i + 1] - lengths[i]) * f64::from(share)) as f32;
                let side = -left_of(tangents[i]) * length.signum();
                let direction = ruling.map_or(side, |ruling| ruling * ruling.dot(side).signum());
                let length = length.abs() * (direction.dot(side) / GLANCING).min(1.0);
                if length >= SHORTEST {
                    let run = context.silhouettes().free_run(
                        start.position,
                        left_of(tangents[i]),
                        direction,
                        length,
                    );
                    if run >= SHORTEST {
                        let end = start.moved_to(start.position + direction * run);
                        let mut stroke = curve.with_points(vec![start, end]);
                        if ruling.is_some() {
                            stroke.id = hash(line as u32, u32::from(pair[0] < pair[1])) | 1;
                        }
                        out.push(stroke);
                    }
                }
            }
        }
        Ok(())
    })
}
