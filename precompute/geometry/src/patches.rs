//! Tells the smooth patches that sample a curved surface from those too sparse for curvature.

use drypoint_cache::Face;

use crate::mesh::face_of;
use crate::sets::Sets;
use crate::surface::Surface;

pub fn mark(surface: &mut Surface) {
    let mut sets = Sets::new(surface.flags.len());
    for half in 0..surface.flags.len() as u32 * 3 {
        if !surface.is_sharp(half) && surface.twin(half) < half {
            sets.join(half / 3, surface.twin(half) / 3);
        }
    }
    let (patch_of_face, count) = sets.labels();
    // Each patch's area, and the part of it that is flat, in slivers, or against a crease.
    let mut areas = vec![[0f64; 2]; count];
    for (face, &patch) in patch_of_face.iter().enumerate() {
        let area = surface.facets[face].area;
        let halves = [0, 1, 2].map(|edge| face as u32 * 3 + edge);
        let longest = halves
            .iter()
            .map(|&half| surface.mesh.along(half).length_squared())
            .fold(0.0, f32::max);
        let flat = |&half: &u32| surface.is_sharp(half) || surface.cos_bend(half) > 0.999_999;
        let sparse = area < longest * 0.05 || halves.iter().all(flat);
        areas[patch as usize][0] += f64::from(area);
        areas[patch as usize][1] += if sparse { f64::from(area) } else { 0.0 };
    }
    for (half, &patch) in (0..).step_by(3).zip(&patch_of_face) {
        let [all, sparse] = areas[patch as usize];
        if sparse > 0.5 * all {
            surface.flags[face_of(half)] |= Face::FACETED;
        }
    }
}
