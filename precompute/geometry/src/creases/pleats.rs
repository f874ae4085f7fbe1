//! Finds the pleats that triangles make of a twisted surface.
//!
//! A twisted quadrilateral folds along its diagonal, and the edges between it and its neighbours
//! fold back by as much. Neither fold belongs to the surface, however steep it is.

use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::mesh::{Facet, face_of, next, previous};
use crate::profile::LEAST_STEP;
use crate::surface::Surface;
use crate::{FINE_GRAIN, NONE};

/// Degrees: the two angles that face a diagonal. Less is the edge between two pyramids of a knurl.
const LEAST_FACING: f32 = 165.0;
/// Degrees. Two faces that fold further have no sure mean.
const STEEPEST: f32 = 120.0;
/// The long sides fold back by at least this share of the diagonal's bend.
const FOLDS_BACK: f32 = 0.3;
/// The triangle that is left over at a run's end has under this many times the area and the bend of the rest.
const ALIKE: f32 = 1.3;
/// Fewer quadrilaterals side by side may be notches that were meant.
const LEAST_RUN: usize = 6;

/// The faces that are in pleats, with their own normals.
pub struct Pleats(Vec<(usize, Facet)>);

impl Pleats {
    /// Gives both halves of each twisted quadrilateral their mean normal, in every run of them
    /// that has one of the `steep` edges.
    pub fn flatten(surface: &mut Surface, steep: &[u32]) -> Self {
        let (mut seen, mut diagonals) = (FxHashSet::default(), Vec::new());
        let beside = |&half: &u32| diagonal(surface, face_of(half));
        let seeds = steep.par_iter().with_min_len(FINE_GRAIN).filter_map(beside);
        for seed in seeds.collect::<Vec<_>>() {
            let (first, mut at) = (diagonals.len(), diagonals.len());
            diagonals.extend(seen.insert(seed).then_some(seed));
            while let Some(&own) = diagonals.get(at) {
                let sides = [own, surface.twin(own)].map(|half| [next(half), previous(half)]);
                let beyond = sides.as_flattened().iter().map(|&side| surface.twin(side));
                let beyond = beyond.filter(|&twin| twin != NONE);
                let beyond = beyond.filter_map(|twin| diagonal(surface, face_of(twin)));
                diagonals.extend(beyond.filter(|&own| seen.insert(own)));
                at += 1;
            }
            if at - first < LEAST_RUN {
                diagonals.truncate(first);
            }
        }
        let flattened = |&half: &u32| {
            let halves = [half, surface.twin(half)];
            let weighted = |half| surface.normal(face_of(half)) * surface.area(face_of(half));
            let mean = (weighted(halves[0]) + weighted(halves[1])).normalize();
            let left_over = halves.map(|half| left_over(surface, half));
            let faces = halves.map(face_of).into_iter();
            (faces.chain(left_over.into_iter().flatten())).map(move |face| (face, mean))
        };
        let means: Vec<_> = diagonals.iter().flat_map(flattened).collect();
        let facets = &mut surface.mesh.facets;
        let own = means
            .iter()
            .map(|&(face, _)| (face, facets[face]))
            .collect();
        for (face, mean) in means {
            mean.write_to_slice(&mut facets[face]);
        }
        Self(own)
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Visibility and culling need the true normals.
    pub fn restore(self, surface: &mut Surface) {
        for (face, facet) in self.0 {
            surface.mesh.facets[face] = facet;
        }
    }
}

/// The lower half of the diagonal, if a face is half of a twisted quadrilateral.
fn diagonal(surface: &Surface, face: usize) -> Option<u32> {
    let own = longest_first(surface, face);
    let twin = Some(surface.twin(own[0])).filter(|&twin| twin != NONE)?;
    let (other, bend) = (longest_first(surface, face_of(twin)), surface.bend(twin));
    let facing = |[_, a, b]: [u32; 3]| surface.mesh.along(a).angle_between(-surface.mesh.along(b));
    let folds_back =
        |side: u32| surface.twin(side) == NONE || surface.bend(side) / bend < -FOLDS_BACK;
    let is_twisted = other[0] == twin
        && (LEAST_STEP..STEEPEST).contains(&bend.abs())
        && (facing(own) + facing(other)).to_degrees() > LEAST_FACING
        && folds_back(own[1])
        && folds_back(other[1]);
    is_twisted.then_some(twin.min(own[0]))
}

/// The single triangle in which a run ends beyond the long side of this half of a diagonal.
fn left_over(surface: &Surface, half: u32) -> Option<usize> {
    let side = longest_first(surface, face_of(half))[1];
    let face = face_of(Some(surface.twin(side)).filter(|&twin| twin != NONE)?);
    let is_alike = surface.bend(side).abs() < ALIKE * surface.bend(half).abs()
        && surface.area(face) < ALIKE * surface.area(face_of(half));
    (is_alike && diagonal(surface, face).is_none()).then_some(face)
}

fn longest_first(surface: &Surface, face: usize) -> [u32; 3] {
    let length = |half: &u32| surface.mesh.along(*half).length_squared();
    let mut halves = [0, 1, 2].map(|edge| 3 * face as u32 + edge);
    halves.sort_by(|a, b| length(b).total_cmp(&length(a)));
    halves
}
