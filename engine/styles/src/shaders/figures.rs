//! An artist's construction: the guiding line, circle, ellipse or box that stands for a stroke.

use std::f32::consts::TAU;

use drypoint_marks::left_of;
use drypoint_marks::noise::{hash, tiled};
use glam::Vec2;

use super::shader::Shader;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::Result;
use crate::point::Point;

/// A straight line as long as the stroke's chord. `offset` 0 is the chord itself; 1 moves it to
/// pass through the stroke's middle.
pub(crate) fn guide(offset: f32) -> Shader {
    Shader::new(move |curve, _| {
        let arc = curve.arc();
        let length = arc[arc.len() - 1].max(1e-12);
        let [first, last] = curve.ends().map(|end| end.position);
        let across = left_of((last - first).normalize_or_zero());
        let shift = across * across.dot(curve.at(&arc, length / 2.0).position - first) * offset;
        for (point, s) in curve.points.iter_mut().zip(arc) {
            point.position = first.lerp(last, s / length) + shift;
        }
        Ok(())
    })
}

/// The box round a curve, along the directions in which its ink spreads most and least.
struct OrientedBox {
    centre: Vec2,
    axis: Vec2,
    half: Vec2,
}

impl OrientedBox {
    fn of(curve: &Curve) -> Self {
        let mean = curve.centroid();
        // Doubling the angles makes opposite offsets agree on an axis.
        let spread = |pair: &[Point]| {
            let offset = (pair[0].position + pair[1].position) / 2.0 - mean;
            offset.rotate(offset) * pair[0].position.distance(pair[1].position)
        };
        let axis =
            Vec2::from_angle(curve.points.windows(2).map(spread).sum::<Vec2>().to_angle() / 2.0);
        let local = || {
            curve
                .points
                .iter()
                .map(|point| Vec2::new(axis.x, -axis.y).rotate(point.position - mean))
        };
        let (low, high) = (
            local().fold(Vec2::MAX, Vec2::min),
            local().fold(Vec2::MIN, Vec2::max),
        );
        Self {
            centre: mean + axis.rotate((low + high) / 2.0),
            axis,
            half: (high - low) / 2.0,
        }
    }

    fn place(&self, local: Vec2) -> Vec2 {
        self.centre + self.axis.rotate(local)
    }
}

/// A stroke along `position(t)`, about `length` long, that takes its attributes from `curve`.
fn trace(
    curve: &Curve,
    length: f32,
    context: &Context,
    position: impl Fn(f32) -> Vec2,
) -> Result<Curve> {
    let count = (length / curve.step).ceil().max(8.0) as usize;
    context.limits.check_room::<Point>(count)?;
    let arc = curve.arc();
    let point = |i: usize| {
        let t = i as f32 / count as f32;
        curve.at(&arc, t * arc[arc.len() - 1]).moved_to(position(t))
    };
    Ok(curve.with_points((0..=count).map(point).collect()))
}

/// Goes `turns` times round the stroke, straying by up to `stray` as a hand does.
pub(crate) fn ellipse(is_circle: bool, turns: f32, stray: f32) -> Shader {
    Shader::new(move |curve, context| {
        curve.densify(&context.limits)?;
        let bounds = OrientedBox::of(curve);
        let radii = if is_circle {
            Vec2::splat(bounds.half.max_element())
        } else {
            bounds.half
        };
        let seed = context.seed(curve.pass, 0);
        *curve = trace(curve, turns * TAU * radii.max_element(), context, |t| {
            let drift = |axis| {
                2.0 * tiled(hash(seed, axis), Vec2::new(t * turns / 32.0, 0.0), [59, 1]) - 1.0
            };
            let round = Vec2::from_angle(-TAU * (turns * t).fract());
            bounds.place(round * radii + Vec2::new(drift(0), drift(1)) * stray)
        })?;
        Ok(())
    })
}

/// Four strokes round the stroke, each running `overshoot` past its corners.
pub(crate) fn square(overshoot: f32) -> Shader {
    Shader::splitting(move |mut curve, context, out| {
        curve.densify(&context.limits)?;
        let bounds = OrientedBox::of(&curve);
        for outward in [Vec2::X, Vec2::NEG_Y, Vec2::NEG_X, Vec2::Y] {
            let along = outward.perp();
            let reach = (along * bounds.half).length() + overshoot;
            let side =
                |t: f32| bounds.place(outward * bounds.half + along * reach * (2.0 * t - 1.0));
            out.push(trace(&curve, 2.0 * reach, context, side)?);
        }
        Ok(())
    })
}
