//! Shaders that push a stroke's points about.

use std::f32::consts::TAU;

use drypoint_marks::left_of;
use glam::Vec2;

use super::shader::{Shader, sampled};
use crate::field::Field;

/// Noise in both directions of the page, so that strokes which meet still meet.
pub(crate) fn wobble(amount: Field, wavelength: f32, octaves: u32) -> Shader {
    Shader::new(move |curve, context| {
        curve.densify(&context.limits)?;
        let amounts = amount.at_points(curve, context)?;
        let mut offsets = vec![Vec2::ZERO; amounts.len()];
        for octave in 0..octaves {
            let share = 0.5_f32.powi(octave as i32);
            let noise = context.noise(curve, wavelength * share, u32::MAX - octave);
            for (offset, noise) in offsets.iter_mut().zip(noise) {
                *offset += noise * share;
            }
        }
        for ((point, offset), amount) in curve.points.iter_mut().zip(offsets).zip(amounts) {
            point.position += offset * amount as f32;
        }
        Ok(())
    })
}

/// Moves each point to the left, which on a silhouette is away from the surface.
pub(crate) fn offset(distance: Field) -> Shader {
    Shader::new(move |curve, context| {
        curve.densify(&context.limits)?;
        let distances = distance.at_points(curve, context)?;
        // A direction taken over less than the distance would throw loops at every kink.
        let reach = distances
            .iter()
            .fold(1.0, |reach: f64, distance| reach.max(distance.abs()));
        let tangents = curve.tangents(reach as f32);
        for ((point, tangent), distance) in curve.points.iter_mut().zip(tangents).zip(distances) {
            point.position += left_of(tangent) * distance as f32;
        }
        Ok(())
    })
}

/// A closed stroke gets a whole number of waves.
pub(crate) fn wave(amount: Field, wavelength: f32) -> Shader {
    Shader::new(move |curve, context| {
        curve.step = curve.step.min(wavelength / 10.0);
        curve.densify(&context.limits)?;
        let (amounts, arc) = (amount.at_points(curve, context)?, curve.arc());
        let length = arc[arc.len() - 1];
        let wavelength = if curve.is_closed() {
            length / (length / wavelength).round().max(1.0)
        } else {
            wavelength
        };
        let tangents = curve.tangents(wavelength / 4.0);
        for (i, point) in curve.points.iter_mut().enumerate() {
            point.position +=
                left_of(tangents[i]) * amounts[i] as f32 * (TAU * arc[i] / wavelength).sin();
        }
        Ok(())
    })
}

pub(crate) fn shift(x: Field, y: Field) -> Shader {
    Shader::new(move |curve, context| {
        if y.varies {
            curve.densify(&context.limits)?;
        }
        let offsets = sampled(&x, curve, context)?
            .into_iter()
            .zip(y.at_points(curve, context)?);
        for (point, (x, y)) in curve.points.iter_mut().zip(offsets) {
            point.position += Vec2::new(x as f32, y as f32);
        }
        Ok(())
    })
}

#[derive(Clone, Copy)]
pub(crate) enum Pivot {
    /// The mean of the stroke's points.
    Centre,
    Start,
    End,
    Page,
}

/// Scales, then turns anticlockwise by `degrees`.
pub(crate) fn transform(scale: [Field; 2], degrees: Field, pivot: Pivot) -> Shader {
    Shader::new(move |curve, context| {
        let scale = Vec2::new(
            scale[0].amount(curve, context)?,
            scale[1].amount(curve, context)?,
        );
        let turn = Vec2::from_angle(-degrees.amount(curve, context)?.to_radians());
        let pivot = match pivot {
            Pivot::Centre => curve.centroid(),
            Pivot::Start => curve.ends()[0].position,
            Pivot::End => curve.ends()[1].position,
            Pivot::Page => context.scaled.page / 2.0,
        };
        for point in &mut curve.points {
            point.position = pivot + turn.rotate((point.position - pivot) * scale);
        }
        Ok(())
    })
}
