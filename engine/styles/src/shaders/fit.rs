//! Shaders that replace a stroke's shape with a simpler one.

use drypoint_marks::simplified;
use glam::Vec2;

use super::shader::Shader;
use crate::context::Context;
use crate::curve::{Curve, in_runs};
use crate::error::Result;
use crate::point::Point;

/// The indices of the fewest points whose polygon stays within `tolerance` of the curve.
fn polygon(curve: &Curve, tolerance: f32, context: &Context) -> Result<Vec<usize>> {
    let (positions, mut indices) = (curve.positions(), Vec::new());
    for (first, run) in in_runs(&positions) {
        context.limits.check_time()?;
        let mut kept = simplified(run, tolerance).into_iter().peekable();
        indices.extend(
            (first..first + run.len() - 1).filter(|&i| kept.next_if_eq(&positions[i]).is_some()),
        );
    }
    indices.push(positions.len() - 1);
    Ok(indices)
}

/// Removes points.
pub(crate) fn simplify(tolerance: f32) -> Shader {
    Shader::new(move |curve, context| {
        curve.points = polygon(curve, tolerance, context)?
            .into_iter()
            .map(|i| curve.points[i])
            .collect();
        Ok(())
    })
}

/// Moves points onto the polygon's sides, so that they keep their thickness and colour.
pub(crate) fn polygonalize(tolerance: f32) -> Shader {
    Shader::new(move |curve, context| {
        let arc = curve.arc();
        for side in polygon(curve, tolerance, context)?.windows(2) {
            let (from, to) = (side[0], side[1]);
            let [a, b] = [from, to].map(|i| curve.points[i].position);
            for i in from + 1..to {
                curve.points[i].position =
                    a.lerp(b, (arc[i] - arc[from]) / (arc[to] - arc[from]).max(1e-12));
            }
        }
        Ok(())
    })
}

/// Moves points onto cubic curves that stay within `tolerance` (Schneider's fitting).
pub(crate) fn bezier(tolerance: f32) -> Shader {
    Shader::new(move |curve, context| {
        curve.densify(&context.limits)?;
        let (chords, arc) = (curve.chords(2.0 * tolerance + curve.step), curve.arc());
        // At a corner the two curves part ways; elsewhere they share a tangent.
        let direction = |i: usize, side: usize| match chords[i] {
            [arriving, leaving] if arriving.dot(leaving) > 0.3 => (arriving + leaving).normalize(),
            chords => chords[side],
        };
        let mut pending = vec![(0, curve.points.len() - 1)];
        while let Some((from, to)) = pending.pop() {
            context.limits.check_time()?;
            let points = &mut curve.points[from..=to];
            let fitted = fit_cubic(
                points,
                &arc[from..=to],
                [direction(from, 1), -direction(to, 0)],
            );
            let errors = (1..points.len() - 1).map(|i| (points[i].position.distance(fitted[i]), i));
            match errors.max_by(|a, b| a.0.total_cmp(&b.0)) {
                Some((error, i)) if error > tolerance => {
                    pending.extend([(from, from + i), (from + i, to)])
                }
                _ => points
                    .iter_mut()
                    .zip(fitted)
                    .for_each(|(point, fitted)| point.position = fitted),
            }
        }
        Ok(())
    })
}

fn bernstein(t: f32) -> [f32; 4] {
    let u = 1.0 - t;
    [u * u * u, 3.0 * u * u * t, 3.0 * u * t * t, t * t * t]
}

/// Where each point lands on the least-squares cubic that leaves the two ends along `inward`.
fn fit_cubic(points: &[Point], arc: &[f32], inward: [Vec2; 2]) -> Vec<Vec2> {
    let origin = points[0].position;
    let end = points[points.len() - 1].position - origin;
    let length = (arc[arc.len() - 1] - arc[0]).max(1e-6);
    let mut parameters: Vec<f32> = arc.iter().map(|s| (s - arc[0]) / length).collect();
    let mut handles = [Vec2::ZERO; 2];
    let position = |handles: [Vec2; 2], t: f32| {
        let b = bernstein(t);
        handles[0] * b[1] + (end + handles[1]) * b[2] + end * b[3]
    };
    for _ in 0..3 {
        let (mut c00, mut c01, mut c11, mut x) = (0.0, 0.0, 0.0, Vec2::ZERO);
        for (point, &t) in points.iter().zip(&parameters) {
            let b = bernstein(t);
            let (first, second) = (inward[0] * b[1], inward[1] * b[2]);
            let residual = point.position - origin - end * (b[2] + b[3]);
            (c00, c01, c11) = (
                c00 + first.dot(first),
                c01 + first.dot(second),
                c11 + second.dot(second),
            );
            x += Vec2::new(first.dot(residual), second.dot(residual));
        }
        let reach =
            Vec2::new(x.x * c11 - x.y * c01, x.y * c00 - x.x * c01) / (c00 * c11 - c01 * c01);
        let sound = |reach: f32| reach > 0.01 * length && reach < length;
        let reach = if sound(reach.x) && sound(reach.y) {
            reach
        } else {
            Vec2::splat(length / 3.0)
        };
        handles = [inward[0] * reach.x, inward[1] * reach.y];
        // Slide each parameter towards the nearest point of the curve, keeping their order.
        let mut least = 0.0;
        for (point, t) in points
            .iter()
            .zip(&mut parameters)
            .take(points.len() - 1)
            .skip(1)
        {
            let velocity = (position(handles, *t + 0.01) - position(handles, *t - 0.01)) / 0.02;
            let miss = point.position - origin - position(handles, *t);
            *t = (*t + miss.dot(velocity) / velocity.length_squared().max(1e-6)).clamp(least, 1.0);
            least = *t;
        }
    }
    parameters
        .into_iter()
        .map(|t| origin + position(handles, t))
        .collect()
}
