//! Marks borders, the edges of more than two faces, and material boundaries.

use drypoint_cache::LineKind;
use rustc_hash::FxHashMap;

use crate::NONE;
use crate::junctions::{Sheets, sheets};
use crate::mesh::face_of;
use crate::surface::{Marked, Surface};

/// `crease_angle` is in degrees.
pub fn mark(surface: &mut Surface, crease_angle: f32) {
    for index in 0..surface.borders.len() {
        surface.mark(surface.borders[index], LineKind::Border);
    }
    let cos_limit = crease_angle.to_radians().cos();
    let marks: Vec<_> = surface
        .junctions
        .iter()
        .filter_map(|halves| junction(surface, halves, cos_limit))
        .collect();
    surface.marked.extend(marks);
    if !surface.mesh.raw.face_materials.is_empty() {
        for half in material_boundaries(surface) {
            surface.mark(half, LineKind::Material);
        }
    }
}

fn junction(surface: &Surface, halves: &[u32], cos_limit: f32) -> Option<Marked> {
    let unpaired = halves
        .iter()
        .copied()
        .find(|&half| surface.twin(half) == NONE);
    let half = unpaired.unwrap_or(halves[0]);
    let kind = match sheets(&surface.mesh, halves) {
        Sheets::Two(cos_bend) if cos_bend >= cos_limit => return None,
        // On a scan these are flaws, and matter only where a flap ends.
        _ if surface.bodies.of(half).is_freeform => unpaired.map(|_| LineKind::Border)?,
        Sheets::One => LineKind::Border,
        _ => LineKind::Crease,
    };
    let likeness = |&other: &u32| {
        surface
            .normal(face_of(half))
            .dot(surface.normal(face_of(other)))
            .abs()
            .to_bits()
    };
    let other = halves
        .iter()
        .copied()
        .min_by_key(likeness)
        .filter(|_| kind == LineKind::Crease);
    Some(Marked {
        half,
        other: other.unwrap_or(half),
        kinds: kind.into(),
    })
}

/// Of a face stored twice, either side may be the one that was kept, so both its materials count.
fn material_boundaries(surface: &Surface) -> Vec<u32> {
    let mesh = &surface.mesh;
    let backs: FxHashMap<u32, u16> = mesh
        .copies
        .iter()
        .map(|&[kept, copy]| (kept, mesh.material_of_source(copy)))
        .collect();
    surface.select_edges(|half| {
        let [a, b] = [half, surface.twin(half)].map(face_of);
        let is_turned = || {
            backs.get(&mesh.sources[a]) == Some(&mesh.material(b))
                && backs.get(&mesh.sources[b]) == Some(&mesh.material(a))
        };
        mesh.material(a) != mesh.material(b) && !is_turned()
    })
}
