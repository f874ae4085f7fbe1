//! Tells the steps of a coarsely cut curve from creases, by the folds that run beside them.

use super::folds::Folds;
use crate::chain::End;
use crate::profile::flanks;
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
    let is_curved = from.distance(to) < 0.998 * length;
    let vote = |end: &End| {
        let fold = folds.folds[end.segment()];
        let bend = fold.bend.abs();
        let is_step = bend < STEEPEST && {
            let [a, b] = flanks(surface, fold.half, 0.25 * bend);
            let unevenness = a.width.max(b.width) / a.width.min(b.width);
            let beside = [a.bend / fold.bend, b.bend / fold.bend];
            let is_like = |ratio: &f32| (ratio - 1.0).abs() < 0.04;
            // Half a step is left where a fillet runs into its neighbour.
            let is_graded = beside
                .iter()
                .all(|ratio| (0.35..1.0 + 20.0 / bend).contains(ratio));
            // An arc that is cut off by creases may have only two steps.
            let is_arc = bend < ALWAYS_ROUND && unevenness < 1.02 && beside.iter().any(is_like);
            is_arc
                || is_graded
                    && if is_shaded_smooth
                        || is_curved && (bend < ALWAYS_ROUND || !beside.iter().any(is_like))
                    {
                        // Both edges of a chamfer bend alike, or sum to a right angle.
                        unevenness < 3.0
                    } else if bend < ALWAYS_ROUND {
                        unevenness < 1.5
                    } else {
                        let is_fillet = beside.iter().all(|&ratio| ratio < 0.75);
                        unevenness < 1.15
                            && (is_curved
                                || is_fillet
                                || bend < OCTAGON && length > SLENDER * a.width)
                    }
        };
        if is_step { fold.length } else { -fold.length }
    };
    chain
        .iter()
        .step_by(chain.len().div_ceil(SAMPLES))
        .map(vote)
        .sum::<f32>()
        > 0.0
}
