//! Recovers the faces of a CAD model from its tessellation, and takes edges from where they meet.
//!
//! A tessellator puts its vertices on the true surface, so they tell more than the angles between
//! triangles can. Each smooth patch is read as flat polygons, those are shared out among cylinders,
//! cones, spheres and tori, and what is left is fitted locally. An edge is then judged by the
//! normals and curvatures of the surfaces on its two sides.

mod algebra;
mod blends;
mod candidates;
mod edges;
mod joins;
mod polygons;
mod precision;
mod primitive;
mod regions;
mod roundings;
mod shape;

use rayon::prelude::*;

use self::blends::Blends;
use self::joins::Faces;
pub use self::joins::Join;
use self::polygons::Polygons;
use self::regions::{Coarseness, Region, Regions, Support};
use crate::FINE_GRAIN;
use crate::patches::Patches;
use crate::surface::Surface;

/// A body with less of its area in faceted patches was not cut by a CAD system's tessellator.
const FACETED_SHARE: f64 = 0.02;
/// An evenly meshed patch of more faces is left to curvature lines, which it is fine enough for.
const LARGEST_EVEN_PATCH: usize = 100_000;
/// Radians: between the steps of a nonagon and an octagon. Steps this steep stand for a curve only
/// in a body that has no finer ones.
const PRISM: f64 = 0.72;
/// A doubtful primitive is believed if it is cut at most this many times as coarsely as the sure ones.
const COARSER: f64 = 1.5;

#[derive(Default)]
pub struct Recovered {
    /// The mesh edges, not yet creases, along which faces meet.
    pub edges: Vec<(u32, Join)>,
    /// For each body, whether any primitive was found on it. Empty if none was on any.
    pub has_primitives: Vec<bool>,
}

/// Steep creases have been marked, and `patches` lie between them.
pub fn recover(surface: &Surface, patches: &Patches) -> Recovered {
    let lists = tessellated(surface, patches);
    if lists.is_empty() {
        return Recovered::default();
    }
    let mut place_of = vec![0; surface.flags.len()];
    for (&face, place) in lists.iter().flat_map(|faces| faces.iter().zip(0..)) {
        place_of[face as usize] = place;
    }
    let tolerance = precision::tolerance(&surface.mesh);
    let segment = |faces| {
        let polygons = Polygons::new(surface, faces, &place_of, tolerance);
        (Regions::new(&polygons), polygons)
    };
    let segmented: Vec<_> = lists.par_iter().map(Vec::as_slice).map(segment).collect();

    let body = |polygons: &Polygons| surface.bodies.index(3 * polygons.patch[0]);
    let mut coarsest: Vec<Option<Coarseness>> = vec![None; surface.bodies.list.len()];
    for (regions, polygons) in &segmented {
        let held = &mut coarsest[body(polygons)];
        for region in regions
            .list
            .iter()
            .filter(|r| r.support == Support::Sure && r.coarseness.step < PRISM)
        {
            *held = Some(region.coarseness.max(held.unwrap_or_default()));
        }
    }
    let judge = |(mut regions, polygons): (Regions, Polygons)| {
        let coarseness = coarsest[body(&polygons)];
        // With a given crease angle nothing has told a scan from a design, but a scan has no primitive.
        if coarseness.is_none() && surface.mesh.is_literal {
            return Vec::new();
        }
        regions.retain(|region| is_believed(region, coarseness));
        let faces = Faces {
            blends: coarseness.map(|_| Blends::new(&polygons, &regions)),
            polygons: &polygons,
            regions: &regions,
            coarseness,
        };
        let all = (0..polygons.list.len() as u32).into_par_iter();
        let folds = all
            .with_min_len(FINE_GRAIN)
            .flat_map_iter(|index| polygons.folds(index));
        folds
            .filter(|fold| fold.half < surface.twin(fold.half))
            .filter_map(|fold| faces.judge(fold.half))
            .collect::<Vec<_>>()
    };
    let verdicts = segmented.into_par_iter().flat_map_iter(judge).collect();
    Recovered {
        edges: edges::whole_edges(surface, verdicts),
        has_primitives: coarsest.iter().map(Option::is_some).collect(),
    }
}

/// The faces of each curved patch that a tessellator may have made.
fn tessellated(surface: &Surface, patches: &Patches) -> Vec<Vec<u32>> {
    let mut faceted = vec![0.0; surface.bodies.list.len()];
    for patch in patches.list.iter().filter(|patch| patch.is_faceted) {
        faceted[patch.body] += patch.area;
    }
    patches.faces_of(|patch| {
        let body = surface.bodies.list[patch.body];
        patch.is_curved
            && !body.is_freeform
            && faceted[patch.body] > FACETED_SHARE * f64::from(body.size).powi(2)
            && (patch.is_faceted || patch.faces as usize <= LARGEST_EVEN_PATCH)
    })
}

fn is_believed(region: &Region, coarsest: Option<Coarseness>) -> bool {
    let own = region.coarseness;
    match coarsest {
        None => region.support > Support::Doubtful,
        Some(all) if region.support == Support::Doubtful || own.step >= PRISM => {
            own.sag < COARSER * all.sag && own.step < COARSER * all.step
        }
        Some(_) => true,
    }
}
