//! Tells the smooth patches that sample a curved surface from those too sparse for curvature.

use drypoint_cache::Face;
use rayon::prelude::*;

use crate::GRAIN;
use crate::mesh::face_of;
use crate::sets::Sets;
use crate::surface::Surface;

/// A face this many times longer than it is high samples the surface in one direction only.
const SLIVER: f32 = 12.0;
/// A flat face this many times its patch's typical area was cut from a plane that has no samples inside.
const GIANT: f32 = 40.0;
/// A flat face this many times as wide as the next, which turns from it, is too wide to share its normals.
const BESIDE_BLEND: f32 = 3.0;
/// The cosine within which faces are in one plane.
const COPLANAR: f32 = 0.999_995;

#[derive(Clone, Copy, Default)]
struct Patch {
    area: f64,
    sparse_area: f64,
    faces: u32,
    /// The sum of the bits of the areas, which grow as their logarithms.
    area_bits: u64,
    is_curved: bool,
}

#[derive(Clone, Copy)]
struct Traits {
    is_sparse: bool,
    is_polygon: bool,
    is_curved: bool,
}

pub fn mark(surface: &mut Surface) {
    let mesh = &surface.mesh;
    let mut sets = Sets::new(surface.flags.len());
    let mut is_on_rim = vec![false; mesh.positions.len()];
    for half in 0..surface.flags.len() as u32 * 3 {
        if surface.is_sharp(half) {
            is_on_rim[mesh.origin(half) as usize] = true;
        } else if surface.twin(half) < half {
            sets.join(half / 3, surface.twin(half) / 3);
        }
    }
    let (patch_of_face, count) = sets.labels();

    let traits = |face: usize| {
        let halves = face as u32 * 3..face as u32 * 3 + 3;
        let longest = halves
            .clone()
            .map(|half| mesh.along(half).length_squared())
            .fold(0.0, f32::max);
        let area = surface.facets[face].area;
        let (mut is_polygon, mut is_curved, mut is_beside_blend) = (false, false, false);
        for half in halves.filter(|&half| !surface.is_sharp(half)) {
            let is_flat = surface.cos_bend(half) > COPLANAR;
            is_polygon |= is_flat;
            is_curved |= !is_flat;
            is_beside_blend |=
                !is_flat && area > BESIDE_BLEND * surface.facets[face_of(surface.twin(half))].area;
        }
        // A scan's faces vary in size too, and are flat polygons once it is subdivided.
        let is_designed = !surface.bodies.of(face as u32 * 3).is_freeform;
        let is_hollow = mesh.faces[face]
            .iter()
            .all(|&corner| is_on_rim[corner as usize]);
        Traits {
            is_sparse: is_hollow
                || is_designed && (longest > 2.0 * SLIVER * area || is_polygon && is_beside_blend),
            is_polygon: is_polygon && is_designed,
            is_curved,
        }
    };
    let traits: Vec<Traits> = (0..surface.flags.len())
        .into_par_iter()
        .with_min_len(GRAIN)
        .map(traits)
        .collect();
    let mut patches = vec![Patch::default(); count];
    let faces = || patch_of_face.iter().zip(&surface.facets).zip(&traits);
    for ((&patch, facet), traits) in faces() {
        let patch = &mut patches[patch as usize];
        patch.area += f64::from(facet.area);
        patch.faces += 1;
        patch.area_bits += u64::from(facet.area.to_bits());
        patch.is_curved |= traits.is_curved;
    }
    for ((&patch, facet), traits) in
        faces().filter(|(_, traits)| traits.is_sparse || traits.is_polygon)
    {
        let patch = &mut patches[patch as usize];
        if traits.is_sparse
            || facet.area
                > GIANT * f32::from_bits((patch.area_bits / u64::from(patch.faces)) as u32)
        {
            patch.sparse_area += f64::from(facet.area);
        }
    }
    for (flags, &patch) in surface.flags.iter_mut().zip(&patch_of_face) {
        let patch = &patches[patch as usize];
        if !patch.is_curved || patch.sparse_area > 0.4 * patch.area {
            *flags |= Face::FACETED;
        }
    }
}
