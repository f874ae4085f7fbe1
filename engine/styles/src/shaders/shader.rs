//! What every shader is: a function from one curve to any number of them.

use std::sync::Arc;

use crate::bridge::Callback;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::{Result, fault};
use crate::field::{Field, Operand, Requirements};
use crate::point::Point;

/// Style units. Past this, single precision no longer places a point, and no page is so large.
const FARTHEST: f32 = 1e6;
/// Evaluation recurses through shaders made of shaders, so their number bounds the stack.
const MOST_PARTS: u32 = 64;

type Apply = dyn Fn(Curve, &Context, &mut Vec<Curve>) -> Result<()> + Send + Sync;

#[derive(Clone)]
pub(crate) struct Shader {
    apply: Arc<Apply>,
    pub requires: Requirements,
    parts: u32,
}

impl Shader {
    /// A shader that makes any number of strokes from one.
    pub fn splitting(
        apply: impl Fn(Curve, &Context, &mut Vec<Curve>) -> Result<()> + Send + Sync + 'static,
    ) -> Self {
        Self {
            apply: Arc::new(apply),
            requires: Requirements::default(),
            parts: 1,
        }
    }

    pub fn new(shade: impl Fn(&mut Curve, &Context) -> Result<()> + Send + Sync + 'static) -> Self {
        Self::splitting(move |mut curve, context, out| {
            shade(&mut curve, context)?;
            out.push(curve);
            Ok(())
        })
    }

    /// Changes each point by the value of `field` there.
    pub fn pointwise(
        field: Field,
        change: impl Fn(&mut Point, f32) + Send + Sync + 'static,
    ) -> Self {
        Self::new(move |curve, context| {
            let values = sampled(&field, curve, context)?;
            for (point, value) in curve.points.iter_mut().zip(values) {
                change(point, value as f32);
            }
            Ok(())
        })
    }

    pub fn script(function: Callback) -> Self {
        let shader = Self::new(move |curve, context| {
            curve.points = context.bridge()?.shade(&function, curve)?;
            Ok(())
        });
        Self {
            requires: Requirements::SERIAL,
            ..shader
        }
    }

    /// Applies `shaders` to the strokes for which `rule` holds, and passes the rest on as they are.
    pub fn when(rule: Field, shaders: Vec<Self>) -> Result<Self> {
        let parts = 1 + shaders.iter().map(|shader| shader.parts).sum::<u32>();
        if parts > MOST_PARTS {
            return fault(format!("`when` may hold {MOST_PARTS} shaders at most"));
        }
        let shader = Self::splitting(move |curve, context, out| {
            let chosen = rule.holds_over(Operand::Curve(&curve), context)?;
            let mut curves = vec![curve];
            for shader in shaders.iter().filter(|_| chosen) {
                curves = shader.apply_to_all(curves, context)?;
            }
            out.append(&mut curves);
            Ok(())
        });
        Ok(Self { parts, ..shader })
    }

    pub fn apply_to_all(&self, curves: Vec<Curve>, context: &Context) -> Result<Vec<Curve>> {
        let (mut out, mut points) = (Vec::with_capacity(curves.len()), 0);
        for curve in curves {
            context.limits.check_time()?;
            let (first, whole) = (out.len(), curve.id);
            (self.apply)(curve, context, &mut out)?;
            context.tell_apart(whole, &mut out[first..]);
            for curve in &out[first..] {
                check(curve)?;
                points += curve.weight();
            }
            context.limits.check_room::<Point>(points)?;
        }
        out.retain(|curve| curve.points.len() > 1);
        Ok(out)
    }
}

/// The values of `field`, at points that are first made close enough to show how it varies.
pub(crate) fn sampled(field: &Field, curve: &mut Curve, context: &Context) -> Result<Vec<f64>> {
    if field.varies {
        curve.densify(&context.limits)?;
    }
    field.at_points(curve, context)
}

fn check(curve: &Curve) -> Result<()> {
    let within = |pair: glam::Vec2| pair.x.abs() < FARTHEST && pair.y.abs() < FARTHEST;
    for point in &curve.points {
        if !within(point.position) {
            return fault(format!(
                "a shader moved a point to {}, far off any page",
                point.position
            ));
        } else if !within(point.thickness) {
            return fault(format!(
                "a shader gave a point the thickness {}",
                point.thickness.element_sum()
            ));
        } else if !point.color.is_finite() {
            return fault(format!(
                "a shader gave a point the colour and alpha {}",
                point.color
            ));
        }
    }
    Ok(())
}
