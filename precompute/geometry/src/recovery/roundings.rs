//! Finds where a rounded edge begins from the cross-section alone. Many fillets lie on no
//! primitive and are too few facets wide for a fit, yet a drawing has no edge there without them.

use super::joins::{Join, Verdict};
use crate::profile::{Flank, LEAST_STEP, flank_beyond, flanks};
use crate::surface::Surface;

/// The face beside a rounding is this many times as wide as any of the rounding's facets.
const WIDER: f32 = 4.0;
/// Degrees through which a rounding turns at the least: if it leads on to another wide face, and
/// if it does not.
const LEAST_TURN: [f32; 2] = [10.0, 30.0];
const MOST_FACETS: usize = 16;

/// A tangent edge, if a wide face ends at this smooth edge and a rounding begins.
pub fn judge(surface: &Surface, half: u32) -> Option<Verdict> {
    let bend = surface.bend(half);
    if bend.abs() < LEAST_STEP {
        return None;
    }
    let mut sides = flanks(surface, half, LEAST_STEP);
    sides.sort_by(|a, b| a.width.total_cmp(&b.width));
    let [first, face] = sides;
    let leads_on = |facet: &Flank| facet.bend * bend > 0.0 && !surface.is_sharp(facet.exit);
    let next = |facet: &Flank| leads_on(facet).then(|| flank_beyond(surface, facet, LEAST_STEP));
    let (mut turn, mut widest) = (bend.abs(), 0f32);
    for facet in std::iter::successors(Some(first), next).take(MOST_FACETS) {
        let is_other_face = widest > 0.0 && facet.width > WIDER * widest;
        if turn > LEAST_TURN[usize::from(!is_other_face)] && widest > 0.0 {
            return Some(Verdict {
                half,
                join: Join::Tangent,
                is_sure: false,
            });
        }
        if WIDER * facet.width > face.width {
            break;
        }
        widest = widest.max(facet.width);
        turn += facet.bend.abs() * f32::from(leads_on(&facet));
    }
    None
}
