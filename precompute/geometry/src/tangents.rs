//! Marks tangent edges on CAD tessellations: where a fillet or a cylinder runs smoothly into a plane
//! or a much flatter face. A lone fold too faint for a crease is drawn the same way.

use drypoint_cache::{Face, LineKind};

use crate::chain::{Chains, End};
use crate::creases::stands_alone;
use crate::mesh::face_of;
use crate::profile::{Flank, flanks};
use crate::surface::Surface;

/// Degrees: half a step of a finely cut fillet.
const FAINTEST: f32 = 0.3;
/// Degrees. A lone fold under this may be the only step of a gentle curve.
const FAINTEST_FOLD: f32 = 8.0;
/// The flatter side is at least this many steps of the fillet wide.
const WIDER: f32 = 2.2;
/// In the part's coordinates.
const SHORTEST: f32 = 0.03;
/// The cosine of the sharpest turn within one tangent edge.
const TURN: f32 = 0.64;

pub fn mark(surface: &mut Surface) {
    let cos_faintest = FAINTEST.to_radians().cos();
    let edges = surface.select_edges(|half| {
        surface.flags[face_of(half)] & Face::FACETED != 0
            && !surface.is_sharp(half)
            && surface.cos_bend(half) < cos_faintest
            && is_tangent(surface, half)
    });
    let mesh = &surface.mesh;
    let ends: Vec<[u32; 2]> = edges.iter().map(|&half| mesh.ends(half)).collect();
    let leaving = |end: End| [edges[end.segment()], surface.twin(edges[end.segment()])][end.side()];
    let direction = |end: End| mesh.along(leaving(end)).normalize();
    let mut is_met = vec![[false; 2]; edges.len()];
    let chains = Chains::new(&ends, |meeting, pairs| {
        for end in meeting {
            is_met[end.segment()][end.side()] = meeting.len() > 1;
        }
        if let [a, b] = *meeting
            && -direction(a).dot(direction(b)) > TURN
        {
            pairs.push([a, b]);
        }
    });
    // A true one is closed or runs from line to line. One that stops short was an accident of the mesh.
    let is_anchored =
        |end: End| is_met[end.segment()][end.side()] || surface.is_on_sharp_edge(leaving(end));
    let is_clean = |chain: &&[End]| {
        let length: f32 = chain
            .iter()
            .map(|&end| mesh.along(leaving(end)).length())
            .sum();
        length > SHORTEST && is_anchored(chain[0]) && is_anchored(chain[chain.len() - 1].opposite())
    };
    let kept: Vec<u32> = chains
        .iter()
        .filter(is_clean)
        .flatten()
        .map(|end| edges[end.segment()])
        .collect();
    for half in kept {
        surface.mark(half, LineKind::Tangent);
    }
}

fn is_tangent(surface: &Surface, half: u32) -> bool {
    let bend = surface.bend(half);
    let [a, b] = flanks(surface, half, 0.3 * bend.abs());
    // A fillet's first chord turns from the tangent by half of what the next turns from it.
    let begins_fillet = |step: &Flank, flat: &Flank| {
        let is_narrow = flat.width > WIDER * step.width || flat.bend == 0.0;
        is_narrow && !surface.is_sharp(step.exit) && (1.4..2.8).contains(&(step.bend / bend))
    };
    begins_fillet(&a, &b)
        || begins_fillet(&b, &a)
        || bend.abs() > FAINTEST_FOLD && stands_alone(surface, half)
}
