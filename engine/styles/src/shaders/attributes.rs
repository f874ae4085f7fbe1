//! Thickness, colour and alpha.

use glam::Vec2;

use super::shader::{Shader, sampled};
use crate::curve::Curve;
use crate::error::Result;
use crate::field::Field;
use crate::paint::Paint;

/// How far to either side a nib's direction is measured, so that its width does not flutter.
const NIB_REACH: f32 = 5.0;

pub(crate) fn thickness(total: Field) -> Shader {
    Shader::pointwise(total, |point, total| {
        point.thickness = Vec2::splat(total / 2.0)
    })
}

pub(crate) fn sided_thickness(left: Field, right: Field) -> Shader {
    Shader::new(move |curve, context| {
        if right.varies {
            curve.densify(&context.limits)?;
        }
        let sides = sampled(&left, curve, context)?
            .into_iter()
            .zip(right.at_points(curve, context)?);
        for (point, (left, right)) in curve.points.iter_mut().zip(sides) {
            point.thickness = Vec2::new(left as f32, right as f32);
        }
        Ok(())
    })
}

pub(crate) fn thicken(factor: Field) -> Shader {
    Shader::pointwise(factor, |point, factor| point.thickness *= factor)
}

pub(crate) fn alpha(alpha: Field) -> Shader {
    Shader::pointwise(alpha, |point, alpha| point.color.w = alpha)
}

pub(crate) fn fade(factor: Field) -> Shader {
    Shader::pointwise(factor, |point, factor| point.color.w *= factor)
}

/// The paint's own alpha multiplies the stroke's.
pub(crate) fn color(paint: Paint) -> Shader {
    Shader::new(move |curve, context| {
        curve.densify(&context.limits)?;
        let colors = paint.at_points(curve, context)?;
        for (point, color) in curve.points.iter_mut().zip(colors) {
            point.color = color.with_w(color.w * point.color.w);
        }
        Ok(())
    })
}

/// A broad nib whose edge lies at `angle` degrees: thin along the edge, thick across it.
pub(crate) fn calligraphic(thin: Field, thick: Field, angle: f32) -> Result<Shader> {
    let edge = Vec2::from_angle(-angle.to_radians());
    let across = Field::of_points(move |curve, _| {
        let across = |tangent: Vec2| tangent.perp_dot(edge).abs();
        let mut values: Vec<f32> = curve.tangents(NIB_REACH).into_iter().map(across).collect();
        curve.blur(&mut values, NIB_REACH);
        Ok(values.into_iter().map(f64::from).collect())
    });
    let extra = thick
        .zip(&thin, |thick, thin| thick - thin)?
        .zip(&across, |range, share| range * share)?;
    Ok(thickness(thin.zip(&extra, |thin, extra| thin + extra)?))
}

/// From 0 at each end of an open curve to 1 at `lengths` from it. Where the two would overlap they
/// shrink, and so does the peak between them, as a short flick of a pen is also a light one.
pub(crate) fn tip_profile(curve: &Curve, lengths: [f32; 2]) -> Vec<f64> {
    let arc = curve.arc();
    let total = arc[arc.len() - 1];
    let fit = (total / (lengths[0] + lengths[1])).min(1.0);
    let rise = |s: f32, length: f32| {
        if length > 0.0 {
            1.0 - (1.0 - (s / (length * fit)).min(1.0)).powi(2)
        } else {
            1.0
        }
    };
    let profile =
        |s: &f32| f64::from(fit.powf(0.35) * rise(*s, lengths[0]) * rise(total - s, lengths[1]));
    if curve.is_closed() || total == 0.0 {
        vec![1.0; arc.len()]
    } else {
        arc.iter().map(profile).collect()
    }
}

/// Narrows the ends to `tip` times their thickness.
pub(crate) fn taper(start: Field, end: Field, tip: f32) -> Result<Shader> {
    let lengths = [start.clone(), end.clone()];
    let profile = Field::of_points(move |curve, context| {
        let lengths = [start.amount(curve, context)?, end.amount(curve, context)?];
        Ok(tip_profile(curve, lengths.map(|length| length.max(0.0))))
    });
    Ok(Shader::pointwise(
        profile.built_on(&lengths)?,
        move |point, share| {
            point.thickness *= tip + (1.0 - tip) * share;
        },
    ))
}
