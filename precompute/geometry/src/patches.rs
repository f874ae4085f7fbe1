//! Tells the smooth patches that sample a curved surface from those too sparse for curvature.

use std::ops::AddAssign;

use drypoint_cache::Face;

use crate::components::{components, sums};
use crate::mesh::face_of;
use crate::surface::Surface;

/// A face this many times longer than it is high samples the surface in one direction only.
const SLIVER: f32 = 12.0;
/// A flat face this many times its patch's typical area was cut from a plane that has no samples inside.
const GIANT: f32 = 40.0;
/// A flat face this many times as wide as the next, which turns from it, is too wide to share its normals.
const BESIDE_BLEND: f32 = 3.0;
/// The cosine within which faces are in one plane.
const COPLANAR: f32 = 0.999_995;
/// A patch is faceted if this share of its area is in sparse faces.
const SPARSE: f64 = 0.4;

#[derive(Clone, Copy, Default)]
struct Patch {
    area: f64,
    faces: u64,
    /// The sum of the bits of the areas, which grow as their logarithms.
    area_bits: u64,
    is_curved: bool,
}

impl Patch {
    fn of(surface: &Surface, faces: &[u32]) -> Self {
        let areas = faces.iter().map(|&face| surface.area(face as usize));
        let mut bends = faces
            .iter()
            .flat_map(|&face| smooth_bends(surface, face as usize));
        Self {
            area: areas.clone().map(f64::from).sum(),
            faces: faces.len() as u64,
            area_bits: areas.map(|area| u64::from(area.to_bits())).sum(),
            is_curved: bends.any(|(cosine, _)| cosine < COPLANAR),
        }
    }
}

impl AddAssign for Patch {
    fn add_assign(&mut self, other: Self) {
        self.area += other.area;
        self.faces += other.faces;
        self.area_bits += other.area_bits;
        self.is_curved |= other.is_curved;
    }
}

/// Only creases have been marked so far.
pub fn mark(surface: &mut Surface) {
    // A freeform body with no crease is one smooth patch, however rough its faces.
    let mut is_in_doubt: Vec<bool> = surface
        .bodies
        .list
        .iter()
        .map(|body| !body.is_freeform)
        .collect();
    surface
        .marked
        .iter()
        .for_each(|marked| is_in_doubt[surface.bodies.index(marked.half)] = true);
    if !is_in_doubt.contains(&true) {
        return;
    }
    let doubtful: Vec<u32> = surface
        .mesh
        .select_faces(|face| is_in_doubt[surface.bodies.index(face as u32 * 3)]);
    let mut index_of = vec![0; surface.flags.len()];
    for (&face, index) in doubtful.iter().zip(0..) {
        index_of[face as usize] = index;
    }
    let (patch_of, count) = components(
        doubtful.len(),
        |_| {},
        |index| {
            let neighbours = surface.smooth_neighbours(doubtful[index] as usize);
            neighbours.map(|face| index_of[face as usize])
        },
    );
    let patches = sums(&patch_of, count, |indices| {
        Patch::of(surface, &doubtful[indices])
    });

    let mut is_on_rim = vec![false; surface.mesh.positions.len()];
    for half in surface
        .marked
        .iter()
        .map(|marked| marked.half)
        .chain(surface.borders.iter().copied())
    {
        surface
            .mesh
            .ends(half)
            .into_iter()
            .for_each(|vertex| is_on_rim[vertex as usize] = true);
    }
    let typical_areas: Vec<f32> = patches
        .iter()
        .map(|patch| f32::from_bits((patch.area_bits / patch.faces) as u32))
        .collect();
    let sparse_area = |index: usize| {
        let (face, patch) = (doubtful[index] as usize, patch_of[index] as usize);
        let is_hollow = || {
            surface.mesh.faces[face]
                .iter()
                .all(|&corner| is_on_rim[corner as usize])
        };
        if !patches[patch].is_curved
            || is_hollow()
            || is_sparse(surface, face, typical_areas[patch])
        {
            f64::from(surface.area(face))
        } else {
            0.0
        }
    };
    let sparse_areas: Vec<f64> = sums(&patch_of, count, |indices| indices.map(sparse_area).sum());
    for (&face, &patch) in doubtful.iter().zip(&patch_of) {
        if sparse_areas[patch as usize] > SPARSE * patches[patch as usize].area {
            surface.flags[face as usize] |= Face::FACETED;
        }
    }
}

/// For each edge, the cosine of its bend, or NaN if it is sharp, and the half-edge beyond.
fn smooth_bends(surface: &Surface, face: usize) -> [(f32, u32); 3] {
    [0, 1, 2].map(|edge| {
        let half = face as u32 * 3 + edge;
        (
            if surface.is_sharp(half) {
                f32::NAN
            } else {
                surface.cos_bend(half)
            },
            surface.twin(half),
        )
    })
}

fn is_sparse(surface: &Surface, face: usize, typical_area: f32) -> bool {
    // A scan's faces vary in size too, and are flat polygons once it is subdivided.
    if surface.bodies.of(face as u32 * 3).is_freeform {
        return false;
    }
    let ([a, b, c], area, bends) = (
        surface.mesh.triangle(face),
        surface.area(face),
        smooth_bends(surface, face),
    );
    let longest = a
        .distance_squared(b)
        .max(b.distance_squared(c))
        .max(c.distance_squared(a));
    let is_polygon = bends.iter().any(|&(cosine, _)| cosine > COPLANAR);
    let is_beside_blend = |&(cosine, twin): &(f32, u32)| {
        cosine < COPLANAR && area > BESIDE_BLEND * surface.area(face_of(twin))
    };
    longest > 2.0 * SLIVER * area
        || is_polygon && (area > GIANT * typical_area || bends.iter().any(is_beside_blend))
}
