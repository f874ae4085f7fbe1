//! What a file's own normals and smoothing groups say of its edges.

use glam::Vec3A;

use crate::mesh::face_of;
use crate::surface::Surface;

/// Degrees. Normals that differ by less at an edge were merely averaged or rounded apart.
const HARD: f32 = 8.0;
/// Degrees. Faces that differ by less have no crease between them, however they are shaded.
const LEAST_BEND: f32 = 3.0;
/// A body is flat-shaded if it has this many hard edges to each smooth one.
const FLAT_SHADED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    /// The file does not say.
    Unknown,
    Smooth,
    /// Every edge is hard, which says nothing about any of them.
    Flat,
    /// The author has told hard edges from smooth ones.
    Mixed,
}

pub struct Authored {
    /// For each body.
    pub shadings: Vec<Shading>,
    /// The lower half-edges of the hard edges, in order.
    pub hard: Vec<u32>,
}

impl Authored {
    pub fn new(surface: &Surface) -> Self {
        let raw = surface.mesh.raw;
        if raw.normals.is_empty() && raw.smoothing_groups.is_empty() {
            return Self {
                shadings: vec![Shading::Unknown; surface.body_count],
                hard: Vec::new(),
            };
        }
        let flat = LEAST_BEND.to_radians().cos();
        let is_bent = |half| surface.cos_bend(half) < flat;
        let hard =
            surface.select_edges(|half| is_bent(half) && is_hard(surface, half) == Some(true));
        let mut counts = vec![[0; 2]; surface.body_count];
        for &half in &hard {
            counts[surface.body(half)][0] += 1;
        }
        // Smooth edges matter only in bodies that have hard ones.
        let is_smooth = |half| {
            counts[surface.body(half)][0] > 0
                && is_bent(half)
                && is_hard(surface, half) == Some(false)
        };
        for half in surface.select_edges(is_smooth) {
            counts[surface.body(half)][1] += 1;
        }
        let shading = |&[hard, smooth]: &[usize; 2]| match hard {
            0 => Shading::Smooth,
            _ if hard > FLAT_SHADED * smooth => Shading::Flat,
            _ => Shading::Mixed,
        };
        Self {
            shadings: counts.iter().map(shading).collect(),
            hard,
        }
    }
}

/// `None` where the file does not say, or is unclear. Normals come before smoothing groups.
pub fn is_hard(surface: &Surface, half: u32) -> Option<bool> {
    let (mesh, faces) = (&surface.mesh, [half, surface.twin(half)].map(face_of));
    let agreement = |vertex| {
        Some(normal_at(surface, faces[0], vertex)?.dot(normal_at(surface, faces[1], vertex)?))
    };
    // A corner that mending made has no normal. The tip of a cone has many, yet ends no crease.
    if let Some(closest) = mesh
        .ends(half)
        .into_iter()
        .filter_map(agreement)
        .reduce(f32::max)
    {
        // Under flat shading the normals differ just as the faces do, however little that is.
        let is_smoothed = 1.0 - closest < 0.25 * (1.0 - surface.cos_bend(half));
        return if closest < HARD.to_radians().cos() {
            Some(true)
        } else {
            is_smoothed.then_some(false)
        };
    }
    match faces.map(|face| mesh.raw.smoothing_groups.get(mesh.sources[face] as usize)) {
        [Some(0), Some(0)] | [None, _] | [_, None] => None,
        [Some(a), Some(b)] => Some(a != b),
    }
}

/// The file's normal at a face's corner, on the side that the face now has outward.
fn normal_at(surface: &Surface, face: usize, vertex: u32) -> Option<Vec3A> {
    let (mesh, raw) = (&surface.mesh, surface.mesh.raw);
    let source = mesh.sources[face] as usize;
    let corner = raw.triangles[source]
        .iter()
        .position(|&index| mesh.vertex_of_raw[index as usize] == vertex)?;
    let index = raw
        .normal_indices
        .get(source)
        .unwrap_or(&raw.triangles[source])[corner];
    let normal = Vec3A::from(*raw.normals.get(index as usize)?).try_normalize()?;
    Some(normal * normal.dot(surface.normal(face)).signum())
}
