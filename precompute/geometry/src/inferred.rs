//! Infers the creases and tangent edges of a mesh that comes with no B-rep.

use drypoint_cache::LineKind;
use rustc_hash::FxHashSet;

use crate::creases::{self, Pleats, is_hard};
use crate::patches::Patches;
use crate::recovery::{Join, Recovered, recover};
use crate::surface::Surface;
use crate::{Findings, Params, flaps};

/// Also marks the faceted patches that lie between them.
pub fn mark(surface: &mut Surface, params: &Params, findings: &mut Findings) {
    let mut steep = creases::steep(surface, params);
    let is_inferred = params.crease_angle.is_none();
    let pleats = Pleats::flatten(surface, if is_inferred { &steep } else { &[] });
    if !pleats.is_empty() {
        steep = creases::steep(surface, params);
    }
    creases::mark_steep(surface, &steep, params);
    flaps::drop_flaps(surface, findings);
    let mut patches = Patches::new(surface);
    let Recovered {
        edges,
        has_primitives,
    } = recover(surface, &patches);

    // A given crease angle has the last word on what is a crease, and so has an author's smooth edge.
    if is_inferred {
        let before = surface.marked.len();
        let is_crease = |&(half, join): &(u32, Join)| {
            (join == Join::Crease && is_hard(surface, half) != Some(false)).then_some(half)
        };
        let shallow: Vec<u32> = edges.iter().filter_map(is_crease).collect();
        surface.add_creases(creases::between_polygons(surface, &shallow));
        // Where the faces are known, a crease has already ended where it should.
        let known: FxHashSet<u32> = edges.iter().map(|&(half, _)| half).collect();
        creases::follow_fading(surface, |surface, half| {
            !surface.bodies.of(half).is_freeform
                && has_primitives.get(surface.bodies.index(half)) != Some(&true)
                && !known.contains(&half.min(surface.twin(half)))
        });
        if surface.marked.len() > before {
            patches = Patches::new(surface);
        }
    }
    creases::count(surface, &steep, findings);
    patches.mark(surface);
    for (half, _) in edges {
        if !surface.is_sharp(half) {
            surface.mark(half, LineKind::Tangent);
        }
    }
    pleats.restore(surface);
}
