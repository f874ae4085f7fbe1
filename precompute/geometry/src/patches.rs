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

/// Faces that hang together without a crease between them.
#[derive(Clone, Copy, Default)]
pub struct Patch {
    /// Its place in [`Bodies::list`](crate::bodies::Bodies::list).
    pub body: usize,
    pub area: f64,
    pub faces: u64,
    /// The sum of the bits of the areas, which grow as their logarithms.
    area_bits: u64,
    pub is_curved: bool,
    pub is_faceted: bool,
}

impl Patch {
    fn of(surface: &Surface, faces: &[u32]) -> Self {
        let areas = faces.iter().map(|&face| surface.area(face as usize));
        let mut bends = faces
            .iter()
            .flat_map(|&face| smooth_bends(surface, face as usize));
        Self {
            body: surface.bodies.index(3 * faces[0]),
            is_faceted: false,
            area: areas.clone().map(f64::from).sum(),
            faces: faces.len() as u64,
            area_bits: areas.map(|area| u64::from(area.to_bits())).sum(),
            is_curved: bends.any(|(cosine, _)| cosine < COPLANAR),
        }
    }
}

impl AddAssign for Patch {
    fn add_assign(&mut self, other: Self) {
        self.body = other.body;
        self.area += other.area;
        self.faces += other.faces;
        self.area_bits += other.area_bits;
        self.is_curved |= other.is_curved;
    }
}

/// A surface's patches, but for the freeform bodies that are one patch each.
#[derive(Default)]
pub struct Patches {
    pub list: Vec<Patch>,
    /// Their faces, in order.
    faces: Vec<u32>,
    /// For each of those, its place in `list`.
    patch_of: Vec<u32>,
}

impl Patches {
    /// The faces of each patch that passes `test`.
    pub fn faces_of(&self, test: impl Fn(&Patch) -> bool) -> Vec<Vec<u32>> {
        let room = |patch: &Patch| test(patch).then(|| Vec::with_capacity(patch.faces as usize));
        let mut lists: Vec<Option<Vec<u32>>> = self.list.iter().map(room).collect();
        if lists.iter().any(Option::is_some) {
            for (&face, &patch) in self.faces.iter().zip(&self.patch_of) {
                if let Some(list) = &mut lists[patch as usize] {
                    list.push(face);
                }
            }
        }
        lists.into_iter().flatten().collect()
    }

    /// Flags the faces of those that are faceted.
    pub fn mark(&self, surface: &mut Surface) {
        for (&face, &patch) in self.faces.iter().zip(&self.patch_of) {
            if self.list[patch as usize].is_faceted {
                surface.flags[face as usize] |= Face::FACETED;
            }
        }
    }

    /// Only creases have been marked so far.
    pub fn new(surface: &Surface) -> Self {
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
            return Self::default();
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
        let mut patches = sums(&patch_of, count, |indices| {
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
            // A flat sheet that will be deformed may come to be curved.
            if !patches[patch].is_curved && surface.mesh.raw.origins.is_empty()
                || is_hollow()
                || is_sparse(surface, face, typical_areas[patch])
            {
                f64::from(surface.area(face))
            } else {
                0.0
            }
        };
        let sparse_areas: Vec<f64> =
            sums(&patch_of, count, |indices| indices.map(sparse_area).sum());
        for (patch, sparse_area) in patches.iter_mut().zip(sparse_areas) {
            patch.is_faceted = sparse_area > SPARSE * patch.area;
        }
        Self {
            list: patches,
            faces: doubtful,
            patch_of,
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

pub fn is_sliver(surface: &Surface, face: usize) -> bool {
    let [a, b, c] = surface.mesh.triangle(face);
    let [x, y, z] = [b - a, c - b, a - c].map(|side| side.length_squared());
    x.max(y).max(z) > 2.0 * SLIVER * surface.area(face)
}

fn is_sparse(surface: &Surface, face: usize, typical_area: f32) -> bool {
    // A scan's faces vary in size too, and are flat polygons once it is subdivided.
    if surface.bodies.of(face as u32 * 3).is_freeform {
        return false;
    }
    let (area, bends) = (surface.area(face), smooth_bends(surface, face));
    let is_polygon = bends.iter().any(|&(cosine, _)| cosine > COPLANAR);
    let is_beside_blend = |&(cosine, twin): &(f32, u32)| {
        cosine < COPLANAR && area > BESIDE_BLEND * surface.area(face_of(twin))
    };
    is_sliver(surface, face)
        || is_polygon && (area > GIANT * typical_area || bends.iter().any(is_beside_blend))
}
