//! Where a pattern that repeats along a stroke begins, so that it does not slide as the stroke's
//! ends move.
//!
//! Counted from an end, every dash moves when that end does. Here each place near a point has a say
//! in the phase there: noise that is fixed to the model is filtered along the stroke at the
//! pattern's own frequency (phasor noise, after Tricard and others 2019). The phase then changes
//! gradually with the camera, only near to where a stroke grows or is cut, and not at all when the
//! stroke is turned round.

use std::f32::consts::TAU;

use glam::Vec2;

use crate::context::Context;
use crate::curve::Curve;
use crate::error::Result;

const SAMPLES_TO_A_PERIOD: f32 = 6.0;
/// In periods: how far a place's say reaches. Further gives a more even pattern, but a change to
/// the stroke then disturbs more of it.
const REACH: f32 = 3.0;
/// In reaches: a say has faded to nothing by this distance, so a closed stroke's seam does not show.
const OVERLAP: f32 = 4.0;
/// No rule's channel is this one.
const CHANNEL: u32 = u32::MAX / 2;

/// The noise at evenly spaced distances along a curve, each turned back by the pattern's own advance.
struct Votes {
    first: f32,
    step: f32,
    votes: Vec<Vec2>,
}

impl Votes {
    /// On a closed curve they run on past each end by `overlap`.
    fn new(curve: &Curve, period: f32, overlap: f32, context: &Context) -> Result<Self> {
        let (arc, seed) = (curve.arc(), context.seed(curve.pass, CHANNEL));
        let (length, is_closed) = (arc[arc.len() - 1].max(1e-6), curve.is_closed());
        let first = if is_closed { -overlap } else { 0.0 };
        let count = ((length - 2.0 * first) / period * SAMPLES_TO_A_PERIOD).ceil() as usize;
        context.limits.check_room::<[Vec2; 2]>(count)?;
        let step = (length - 2.0 * first) / count.max(1) as f32;
        let vote = |index: usize| {
            let s = first + index as f32 * step;
            let site = curve
                .at(&arc, if is_closed { s.rem_euclid(length) } else { s })
                .site;
            let location = curve.source.location(site, &context.scaled);
            // An end stands for half as much of the curve as any other sample.
            let share = if index == 0 || index == count {
                0.5
            } else {
                1.0
            };
            let noise = context.noise_at(location, period, seed).x;
            Vec2::from_angle(-TAU * (s / period).fract()) * noise * share
        };
        let votes = (0..=count.max(1)).map(vote).collect();
        Ok(Self { first, step, votes })
    }
}

/// The share of a repeat at which a pattern of one even `period` starts.
pub(crate) fn at_start(curve: &Curve, period: f32, context: &Context) -> Result<f32> {
    let votes = Votes::new(curve, period, 0.0, context)?.votes;
    Ok((votes.into_iter().sum::<Vec2>().to_angle() / TAU).rem_euclid(1.0))
}

/// Distances along a curve, each with the number of repeats so far. That number rises by one in
/// about `period`, and it never falls.
pub(crate) fn along(curve: &Curve, period: f32, context: &Context) -> Result<Vec<[f32; 2]>> {
    let Votes { first, step, votes } =
        Votes::new(curve, period, OVERLAP * REACH * period, context)?;
    let (keep, mut sums) = ((-2.0 * step / (REACH * period)).exp(), votes);
    // An exponential filter that weighs both directions alike, twice over.
    for _ in 0..2 {
        let running = |sum: &mut Vec2, &vote: &Vec2| {
            *sum = *sum * keep + vote;
            Some(*sum)
        };
        let behind: Vec<Vec2> = sums.iter().scan(Vec2::ZERO, running).collect();
        let mut ahead = Vec2::ZERO;
        for (own, behind) in sums.iter_mut().zip(behind).rev() {
            ahead *= keep;
            (*own, ahead) = (behind + ahead, ahead + *own);
        }
    }
    let (mut repeats, mut last) = (first / period, Vec2::X);
    let mut most = f32::MIN;
    let phase = |(index, sum): (usize, Vec2)| {
        let turn = last.perp_dot(sum).atan2(last.dot(sum));
        repeats += turn / TAU + if index > 0 { step / period } else { 0.0 };
        (last, most) = (sum, most.max(repeats));
        [first + index as f32 * step, most]
    };
    Ok(sums.into_iter().enumerate().map(phase).collect())
}
