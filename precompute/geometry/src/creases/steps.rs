//! Tells the steps of a coarsely cut curve from creases, by the folds that run beside them.

use super::folds::{Fold, Folds};
use crate::chain::End;
use crate::profile::{Flank, flanks};
use crate::surface::Surface;

/// Degrees: a hexagon's turn. No sharper fold is a step.
const STEEPEST: f32 = 62.0;
/// Degrees. A prism of nine or more sides stands for a cylinder; an octagon may well be meant.
const ALWAYS_ROUND: f32 = 41.0;
const OCTAGON: f32 = 47.0;
/// An octagonal prism this many times longer than a side is wide is a rod or a pipe.
const SLENDER: f32 = 10.0;
/// Edges of a chain that are looked at.
const SAMPLES: usize = 8;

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
        is_curved: from.distance(to) < 0.998 * length,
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
        let [a, b] = flanks(surface, fold.half, 0.25 * bend);
        let unevenness = a.width.max(b.width) / a.width.min(b.width);
        let beside = [a.bend / fold.bend, b.bend / fold.bend];
        let has_like = beside.iter().any(|ratio| (ratio - 1.0).abs() < 0.04);
        // An arc that is cut off by creases may have only two steps.
        if bend < ALWAYS_ROUND && unevenness < 1.02 && has_like {
            return true;
        }
        // Half a step is left where a fillet runs into its neighbour. Less on both sides is a peak.
        let is_alike = |ratio: &f32| (0.35..1.0 + 20.0 / bend).contains(ratio);
        if !beside.iter().all(is_alike) || beside.iter().all(|&ratio| ratio < 0.45) {
            return false;
        }
        let is_free = self.is_curved || self.is_shaded_smooth;
        if bend < ALWAYS_ROUND {
            return unevenness < if is_free { 3.0 } else { 1.5 };
        }
        // The two edges of a chamfer bend alike, so like steps this steep must also be evenly spaced.
        if is_free && !has_like {
            return unevenness < 3.0;
        }
        let direction = |half| surface.mesh.along(half).normalize();
        let is_parallel =
            |flank: &Flank| direction(flank.exit).dot(direction(fold.half)).abs() > 0.9;
        let is_fillet = beside.iter().all(|&ratio| ratio < 0.75) && [a, b].iter().all(is_parallel);
        let is_rod = bend < OCTAGON && (self.is_shaded_smooth || self.length > SLENDER * a.width);
        unevenness < 1.15 && (self.is_curved || is_fillet || is_rod)
    }
}
