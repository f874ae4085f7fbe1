//! Smoothing: plain, and anisotropic (the paper's figure 19).

use glam::Vec2;

use super::shader::Shader;
use crate::context::Context;
use crate::curve::Curve;
use crate::error::Result;

/// Moves each point towards the middle of its neighbours, `rounds` times, by `rate` of what the
/// bend there is. The ends of an open curve stay.
fn relax(
    curve: &mut Curve,
    rounds: u32,
    context: &Context,
    rate: impl Fn(Vec2) -> f32,
) -> Result<()> {
    let (closed, last) = (curve.is_closed(), curve.points.len() - 1);
    let mut positions = curve.positions();
    let mut next = positions.clone();
    let relaxed = |before: Vec2, at: Vec2, after: Vec2| {
        let bend = before + after - 2.0 * at;
        at + bend * (rate(bend) / 4.0)
    };
    for _ in 0..rounds {
        context.limits.check_time()?;
        for (next, three) in next[1..].iter_mut().zip(positions.windows(3)) {
            *next = relaxed(three[0], three[1], three[2]);
        }
        if closed {
            next[0] = relaxed(positions[last - 1], positions[0], positions[1]);
            next[last] = next[0];
        }
        std::mem::swap(&mut positions, &mut next);
    }
    for (point, position) in curve.points.iter_mut().zip(positions) {
        point.position = position;
    }
    Ok(())
}

/// A Gaussian of deviation `radius` along the stroke. Corners of over `corner` degrees stay sharp.
pub(crate) fn smooth(radius: f32, corner: f32) -> Shader {
    Shader::new(move |curve, context| {
        let corners = if corner < 180.0 {
            curve.corners(corner.to_radians())
        } else {
            Vec::new()
        };
        let last = curve.points.len() - 1;
        let mut cuts: Vec<usize> = (0..corners.len()).filter(|&i| corners[i]).collect();
        let whole_loop = cuts.is_empty();
        cuts.insert(0, 0);
        cuts.push(last);
        cuts.dedup();
        let mut points = vec![];
        for span in cuts.windows(2) {
            let mut piece = curve.slice(span[0]..=span[1]);
            // A small loop would shrink to nothing under the full radius.
            let radius = if piece.is_closed() || !whole_loop {
                radius.min(piece.length() / 16.0)
            } else {
                radius
            };
            let spacing = piece.resample(curve.step.min(radius.max(0.5)), &context.limits)?;
            // Each round adds a variance of half a spacing squared; more than flattens it is wasted.
            let rounds = (2.0 * (radius / spacing.max(1e-3)).powi(2))
                .min((piece.points.len() as f32).powi(2));
            let rate = rounds / rounds.ceil().max(1.0);
            relax(&mut piece, rounds.ceil() as u32, context, |_| rate)?;
            points.pop();
            points.append(&mut piece.points);
        }
        curve.points = points;
        Ok(())
    })
}

/// Curvature flow that stops at bends tighter than a circle of radius `edge`.
pub(crate) fn diffuse(rounds: u32, edge: f32) -> Shader {
    Shader::new(move |curve, context| {
        let spacing = curve.resample(curve.step, &context.limits)?.max(1e-3);
        // A bend is curvature times the spacing squared.
        let sharpness = (edge / (spacing * spacing)).powi(2) / 2.0;
        relax(curve, rounds, context, |bend| {
            (-bend.length_squared() * sharpness).exp()
        })
    })
}
