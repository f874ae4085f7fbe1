//! What a file's own normals and smoothing groups say of its edges.

use glam::Vec3A;

use crate::NONE;
use crate::mesh::{Mesh, face_of};
use crate::surface::Surface;

/// Degrees. Normals that differ by less at an edge were merely averaged or rounded apart.
const HARD: f32 = 8.0;
/// Degrees. Faces that differ by less have no crease between them, however they are shaded.
const LEAST_BEND: f32 = 3.0;
/// Normals were smoothed if one minus their cosine is under this share of the faces', which is half the angle.
const SMOOTHED: f32 = 0.25;
/// A body is flat-shaded if it has this many hard edges to each smooth one.
const FLAT_SHADED: usize = 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Shading {
    /// All smooth, all flat or not given, which says nothing about any one edge.
    Uniform,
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
        if !may_have_hard_edges(&surface.mesh) {
            return Self {
                shadings: vec![Shading::Uniform; surface.bodies.list.len()],
                hard: Vec::new(),
            };
        }
        let flat = LEAST_BEND.to_radians().cos();
        let hard = surface.select_bent(|_| flat, |half| is_hard(surface, half) == Some(true));
        // For each body, how many edges are hard and smooth, and the cosine of the faintest hard one.
        let mut counts = vec![[0; 2]; surface.bodies.list.len()];
        let mut cosines = vec![-1f32; counts.len()];
        for &half in &hard {
            let body = surface.bodies.index(half);
            counts[body][0] += 1;
            cosines[body] = cosines[body].max(surface.cos_bend(half));
        }
        let is_smooth = |half| {
            counts[surface.bodies.index(half)][0] > 0 && is_hard(surface, half) == Some(false)
        };
        let smooth = if hard.is_empty() {
            Vec::new()
        } else {
            surface.select_bent(|_| flat, is_smooth)
        };
        let mut steeper = vec![0; counts.len()];
        for half in smooth {
            let body = surface.bodies.index(half);
            counts[body][1] += 1;
            steeper[body] += usize::from(surface.cos_bend(half) < cosines[body]);
        }
        let shading = |(body, &[hard, smooth]): (usize, &[usize; 2])| {
            // An exporter's own angle threshold marks a scan's noise as hard, and little else as steep is smooth.
            let is_by_angle = surface.bodies.list[body].is_freeform && steeper[body] < hard;
            if hard == 0 || hard > FLAT_SHADED * smooth || is_by_angle {
                Shading::Uniform
            } else {
                Shading::Mixed
            }
        };
        Self {
            shadings: counts.iter().enumerate().map(shading).collect(),
            hard,
        }
    }
}

/// A scan's normals are usually one to a vertex, and then none of its edges need be looked at.
fn may_have_hard_edges(mesh: &Mesh) -> bool {
    let raw = mesh.raw;
    let is_alone =
        |(&vertex, index)| vertex == NONE || mesh.raw_of_vertex[vertex as usize] == index;
    let has_one_normal_each = || {
        (raw.normal_indices.is_empty() || raw.normal_indices == raw.triangles)
            && mesh.vertex_of_raw.iter().zip(0..).all(is_alone)
    };
    !raw.smoothing_groups.is_empty() || !raw.normals.is_empty() && !has_one_normal_each()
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
        let is_smoothed = 1.0 - closest < SMOOTHED * (1.0 - surface.cos_bend(half));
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
pub fn normal_at(surface: &Surface, face: usize, vertex: u32) -> Option<Vec3A> {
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
