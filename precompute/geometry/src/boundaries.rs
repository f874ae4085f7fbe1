//! Marks borders, the edges of more than two faces, and material boundaries.

use drypoint_cache::LineKind;
use rustc_hash::FxHashMap;

use crate::NONE;
use crate::chain::{Chains, End, networks};
use crate::junctions::{Sheets, sheets};
use crate::mesh::face_of;
use crate::surface::{Marked, Surface};

/// The cosine of the turn at which a boundary zigzags: more than a coarse circle's.
const ZIGZAG: f32 = 0.82;
/// A boundary that zigzags at this share of its vertices was not drawn by anyone.
const RAGGED: f32 = 0.3;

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
        for half in without_atlas_seams(surface, material_boundaries(surface)) {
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

/// A scan's texture may fill several pictures, each a material. Their boundaries wander along
/// whatever edges there are, across a smooth surface, and show nothing of the object.
fn without_atlas_seams(surface: &Surface, boundaries: Vec<u32>) -> Vec<u32> {
    let mesh = &surface.mesh;
    let is_painted = |half: u32| {
        let material = mesh.material(face_of(half)) as usize;
        mesh.raw.is_textured.get(material) == Some(&true) && !surface.is_faceted(face_of(half))
    };
    let (doubtful, mut kept): (Vec<u32>, Vec<u32>) = boundaries.into_iter().partition(|&half| {
        !surface.is_sharp(half) && is_painted(half) && is_painted(surface.twin(half))
    });
    let ends: Vec<_> = doubtful.iter().map(|&half| mesh.ends(half)).collect();
    let position = |end: End| mesh.position(end.vertex(&ends));
    let leaving = |end: End| (position(end.opposite()) - position(end)).normalize();
    let (_, zigzags) = Chains::new(
        &ends,
        |meeting, _| matches!(*meeting, [a, b] if -leaving(a).dot(leaving(b)) < ZIGZAG),
    );
    let (network_of, count) = networks(&ends);
    let mut raggedness = vec![0.0; count];
    for (&network, zigzags) in network_of.iter().zip(zigzags) {
        let votes = zigzags.map(|zigzags| f32::from(zigzags) - RAGGED);
        raggedness[network as usize] += f64::from(votes[0] + votes[1]);
    }
    let networks = doubtful.into_iter().zip(network_of);
    kept.extend(
        networks.filter_map(|(half, network)| (raggedness[network as usize] < 0.0).then_some(half)),
    );
    kept
}
