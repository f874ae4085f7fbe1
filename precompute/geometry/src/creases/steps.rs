//! Tells the steps of a coarsely cut curve from creases, by the folds that run beside them.

use super::folds::{Fold, Folds};
use crate::chain::End;
use crate::profile::{Flank, flanks};
use crate::surface::Surface;

/// Degrees: a hexagon's turn. No sharper fold is a step.
const STEEPEST: f32 = 62.0;
/// Degrees. A prism of nine or more sides stands for a cylinder; an octagon may well be meant.
const ALWAYS_ROUND: f32 = 41.0;
/// Degrees: an octagon's turn, and a margin for a slight taper.
const OCTAGON: f32 = 47.0;
/// An octagonal prism this many times longer than a side is wide is a rod or a pipe.
const SLENDER: f32 = 10.0;
/// Edges of a chain that are looked at.
const SAMPLES: usize = 8;
/// A chain is curved if its ends are nearer than this share of its length.
const STRAIGHT_CHAIN: f32 = 0.998;
/// A turn under this share of a step's own is a diagonal within a facet, and not the next step.
const DIAGONAL: f32 = 0.25;
/// The cosine within which the steps of a fillet run side by side.
const PARALLEL: f32 = 0.9;

// The bend of the next fold, as a share of this one's.
/// Within this of 1, both were cut from one circle.
const EQUAL: f32 = 0.04;
/// A step's neighbour bends at least this much, which allows for half a step at a tangent edge.
const LEAST_NEIGHBOUR: f32 = 0.35;
/// With less on both sides, the fold is a peak between two curves.
const PEAK: f32 = 0.45;
/// With less on both sides, it is the middle of a fillet of two facets.
const HALF_STEP: f32 = 0.75;
/// Degrees by which a neighbour may bend more, where a curve tightens.
const TIGHTER: f32 = 20.0;

// The width of a step's wider facet over that of the narrower.
/// They were cut from one circle.
const EVEN: f32 = 1.02;
/// Steep steps must be nearly even, to be told from a chamfer.
const STEEP_EVEN: f32 = 1.15;
/// The straight steps of an extruded curve.
const ROUGHLY_EVEN: f32 = 1.5;
/// The steps of a surface that curves both ways, or that its author smoothed.
const UNEVEN: f32 = 3.0;

/// Whether most of a chain is a step between like steps. `is_shaded_smooth` if the file says that it is smooth.
pub fn is_step(surface: &Surface, folds: &Folds, chain: &[End], is_shaded_smooth: bool) -> bool {
    let length: f32 = chain
        .iter()
        .map(|end| folds.folds[end.segment()].length)
        .sum();
    let [from, to] = [chain[0], chain[chain.len() - 1].opposite()]
        .map(|end| surface.mesh.position(end.vertex(&folds.ends)));
    let run = Run {
        length,
        is_curved: from.distance(to) < STRAIGHT_CHAIN * length,
        is_shaded_smooth,
    };
    let vote = |end: &End| {
        let fold = &folds.folds[end.segment()];
        if fold.bend.abs() < STEEPEST && run.has_step_at(surface, fold) {
            fold.length
        } else {
            -fold.length
        }
    };
    chain
        .iter()
        .step_by(chain.len().div_ceil(SAMPLES))
        .map(vote)
        .sum::<f32>()
        > 0.0
}

/// What is known of a chain as a whole.
struct Run {
    length: f32,
    is_curved: bool,
    is_shaded_smooth: bool,
}

impl Run {
    fn has_step_at(&self, surface: &Surface, fold: &Fold) -> bool {
        let bend = fold.bend.abs();
        let [a, b] = flanks(surface, fold.half, DIAGONAL * bend);
        let unevenness = a.width.max(b.width) / a.width.min(b.width);
        let beside = [a.bend / fold.bend, b.bend / fold.bend];
        let has_like = beside.iter().any(|ratio| (ratio - 1.0).abs() < EQUAL);
        // An arc that is cut off by creases may have only two steps.
        if bend < ALWAYS_ROUND && unevenness < EVEN && has_like {
            return true;
        }
        // Half a step is left where a fillet runs into its neighbour. Less on both sides is a peak.
        let is_alike = |ratio: &f32| (LEAST_NEIGHBOUR..1.0 + TIGHTER / bend).contains(ratio);
        if !beside.iter().all(is_alike) || beside.iter().all(|&ratio| ratio < PEAK) {
            return false;
        }
        let is_free = self.is_curved || self.is_shaded_smooth;
        if bend < ALWAYS_ROUND {
            return unevenness < if is_free { UNEVEN } else { ROUGHLY_EVEN };
        }
        // The two edges of a chamfer bend alike, so like steps this steep must also be evenly spaced.
        if is_free && !has_like {
            return unevenness < UNEVEN;
        }
        let direction = |half| surface.mesh.along(half).normalize();
        let is_parallel =
            |flank: &Flank| direction(flank.exit).dot(direction(fold.half)).abs() > PARALLEL;
        let is_fillet =
            beside.iter().all(|&ratio| ratio < HALF_STEP) && [a, b].iter().all(is_parallel);
        let is_rod = bend < OCTAGON && (self.is_shaded_smooth || self.length > SLENDER * a.width);
        unevenness < STEEP_EVEN && (self.is_curved || is_fillet || is_rod)
    }
}
