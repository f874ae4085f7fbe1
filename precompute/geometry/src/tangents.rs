//! Marks tangent edges on CAD tessellations: where a fillet or a cylinder runs smoothly into a plane
//! or a much flatter face. A lone fold too faint for a crease is drawn the same way.

use drypoint_cache::LineKind;
use rayon::prelude::*;

use crate::FINE_GRAIN;
use crate::chain::{Chains, End, link_straightest};
use crate::creases::{is_hard, stands_alone};
use crate::profile::{Flank, flank_beyond, flanks};
use crate::surface::Surface;

/// Degrees: half a step of a finely cut fillet.
const FAINTEST: f32 = 0.5;
/// Degrees. A lone fold under this may be the only step of a gentle curve.
const FAINTEST_FOLD: f32 = 8.0;
/// The flatter side is at least this many steps of the fillet wide.
const WIDER: f32 = 2.5;
/// As a share of the body's size.
const SHORTEST: f32 = 0.02;
/// A flat side this wide, as a share of the body's size, is no accident of an uneven tessellation.
const BROAD: f32 = 0.04;
/// A chain with no sure edge is believed if it has this many likely ones, and is this long.
const LONG: (usize, f32) = (6, 0.06);
/// The cosine of the sharpest turn within one tangent edge.
const TURN: f32 = 0.64;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Evidence {
    /// One side is flat much farther than the other.
    Likely,
    /// And it is broad, or the other goes on in even steps.
    Sure,
}

pub fn mark(surface: &mut Surface) {
    let cos_faintest = FAINTEST.to_radians().cos();
    let cos_limit = |face| {
        if surface.is_faceted(face) {
            cos_faintest
        } else {
            f32::MIN
        }
    };
    let bent = surface.select_bent(cos_limit, |half| !surface.is_sharp(half));
    let weigh = |&half: &u32| Some((half, evidence(surface, half)?));
    let edges: Vec<(u32, Evidence)> = bent
        .par_iter()
        .with_min_len(FINE_GRAIN)
        .filter_map(weigh)
        .collect();

    let mesh = &surface.mesh;
    let ends: Vec<[u32; 2]> = edges.iter().map(|&(half, _)| mesh.ends(half)).collect();
    let leaving =
        |end: End| [edges[end.segment()].0, surface.twin(edges[end.segment()].0)][end.side()];
    let direction = |end: End| mesh.along(leaving(end)).normalize();
    let (chains, is_met) = Chains::new(&ends, |meeting, pairs| {
        link_straightest(
            meeting,
            |a, b| {
                Some(-direction(meeting[a]).dot(direction(meeting[b])))
                    .filter(|&cosine| cosine > TURN)
            },
            pairs,
        );
        meeting.len() > 1
    });
    // A true one is closed or runs from line to line. One that stops short was an accident of the mesh.
    let is_anchored = |end: End| {
        let on_crease = || {
            surface
                .edges_around(leaving(end))
                .any(|half| surface.is_sharp(half))
        };
        is_met[end.segment()][end.side()] || on_crease() || surface.is_on_border(leaving(end))
    };
    let is_clean = |chain: &&[End]| {
        let size = surface.bodies.of(leaving(chain[0])).size;
        let share = |end: &End| mesh.along(leaving(*end)).length() / size;
        let length: f32 = chain.iter().map(share).sum();
        let sure: f32 = chain
            .iter()
            .filter(|end| edges[end.segment()].1 == Evidence::Sure)
            .map(share)
            .sum();
        let is_whole = is_anchored(chain[0]) && is_anchored(chain[chain.len() - 1].opposite());
        is_whole && sure > 0.5 * length && length > SHORTEST
            || chain.len() >= LONG.0 && length > LONG.1 * if is_whole { 1.0 } else { 2.0 }
    };
    let kept: Vec<u32> = chains
        .iter()
        .filter(is_clean)
        .flatten()
        .map(|end| edges[end.segment()].0)
        .collect();
    for half in kept {
        surface.mark(half, LineKind::Tangent);
    }
}

fn evidence(surface: &Surface, half: u32) -> Option<Evidence> {
    let bend = surface.bend(half);
    let least_bend = 0.3 * bend.abs();
    let [a, b] = flanks(surface, half, least_bend);
    let begins_fillet = |step: &Flank, flat: &Flank| {
        // A fillet's first chord turns from the tangent by half of what the next turns from it.
        let growth = step.bend / bend;
        if flat.width < WIDER * step.width || surface.is_sharp(step.exit) || growth < 0.0 {
            return None;
        }
        let second = flank_beyond(surface, step, least_bend);
        let turns_alike = [1.0, 0.5]
            .iter()
            .any(|share| (second.bend / step.bend - share).abs() < 0.1);
        let is_even = (0.9..1.1).contains(&(second.width / step.width))
            && (turns_alike || surface.is_sharp(second.exit));
        let is_sure = is_even
            && ((1.7..2.3).contains(&growth)
                || (0.9..1.1).contains(&growth) && flat.width > 2.0 * WIDER * step.width);
        let is_broad =
            flat.width > (2.0 * WIDER * step.width).max(BROAD * surface.bodies.of(half).size);
        Some(if is_sure || is_broad && (0.9..3.0).contains(&growth) {
            Evidence::Sure
        } else {
            Evidence::Likely
        })
    };
    let is_fold = || {
        bend.abs() > FAINTEST_FOLD
            && is_hard(surface, half) != Some(false)
            && stands_alone(surface, half)
    };
    begins_fillet(&a, &b)
        .max(begins_fillet(&b, &a))
        .or_else(|| is_fold().then_some(Evidence::Sure))
}
