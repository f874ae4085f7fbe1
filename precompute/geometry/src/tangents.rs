//! Weighs tangent edges. One that runs along a rounding stands for the rounded edge. One that runs
//! across it, or is a mere stub beside a wide curve, only parts two faces of the design.

use drypoint_cache::{LineKind, LineKinds};

use crate::NONE;
use crate::chain::{Chains, End, link_straightest};
use crate::creases::stands_alone;
use crate::polylines::{CORNER, Segment};
use crate::profile::{Flank, LEAST_STEP, flanks};
use crate::surface::Surface;

/// An edge has its full importance once it is this many times as long as its rounding's radius.
const LONG: f32 = 2.4;
/// As shares of its body's size: the least length that counts for an edge which spans a wall from
/// crease to crease, and the most for any, since a wide curve is a form and no rounded edge.
const SPANNING: f32 = 0.12;
const LONGEST: f32 = 0.16;
/// The share of that which the shortest keeps, so that more detail brings it back.
const STUB: f32 = 0.5;
/// Degrees. A fold that was shaded smooth shows from this angle, with no rounding beside it.
const FOLD: f32 = 5.0;
/// Segments of an edge that are looked at.
const SAMPLES: usize = 7;

/// Scales the importance of the segments that are tangent edges and nothing else.
pub fn weigh(surface: &Surface, segments: &mut [Segment]) {
    let is_tangent = |segment: &&mut Segment| {
        segment.kinds == LineKinds::from(LineKind::Tangent)
            && surface.twin(segment.edges[0]) != NONE
    };
    let mut own: Vec<&mut Segment> = segments.iter_mut().filter(is_tangent).collect();
    let ends: Vec<[u32; 2]> = own.iter().map(|segment| segment.ends).collect();
    let position = |end: End| surface.mesh.position(end.vertex(&ends));
    let along = |end: End| position(end.opposite()) - position(end);
    let (chains, _) = Chains::new(&ends, |meeting, pairs| {
        let way_on = |a: usize, b: usize| {
            let [a, b] = [a, b].map(|end| along(meeting[end]).normalize_or_zero());
            Some(-a.dot(b)).filter(|&cosine| cosine > CORNER)
        };
        link_straightest(meeting, way_on, pairs);
    });
    for chain in chains.iter() {
        let length: f32 = chain.iter().map(|&end| along(end).length()).sum();
        let sampled = chain.iter().step_by(chain.len().div_ceil(SAMPLES));
        let mut curvatures: Vec<f32> = sampled
            .map(|end| curvature_across(surface, own[end.segment()].edges[0]))
            .collect();
        curvatures.sort_by(f32::total_cmp);
        let size = surface.bodies.of(own[chain[0].segment()].edges[0]).size;
        let edge_at = |end: End| {
            let half = own[end.segment()].edges[0];
            let is_own = surface.mesh.origin(half) == end.vertex(&ends);
            if is_own { half } else { surface.twin(half) }
        };
        let is_at_crease = |end: End| {
            let mut around = surface.edges_around(edge_at(end));
            around.any(|half| surface.is_sharp(half))
        };
        let spans_face = is_at_crease(chain[0]) && is_at_crease(chain[chain.len() - 1].opposite());
        let least = if spans_face { SPANNING * size } else { 0.0 };
        let radii = length.clamp(least, LONGEST * size) * curvatures[curvatures.len() / 2];
        let weight = (radii / LONG).clamp(STUB, 1.0);
        for end in chain {
            own[end.segment()].importance *= weight;
        }
    }
}

/// That of the side of a smooth edge which curves more.
fn curvature_across(surface: &Surface, half: u32) -> f32 {
    let bend = surface.bend(half).abs();
    if bend > FOLD && stands_alone(surface, half) {
        return f32::INFINITY;
    }
    let of = |flank: Flank| {
        let beyond = flank.bend.abs() * f32::from(!surface.is_sharp(flank.exit));
        bend.max(beyond).to_radians() / flank.width.max(f32::MIN_POSITIVE)
    };
    let [a, b] = flanks(surface, half, LEAST_STEP).map(of);
    a.max(b)
}
