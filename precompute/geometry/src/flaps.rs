//! Drops the flaps that decimation leaves standing on a scan: a few faces with no thickness, which
//! would each draw a speck.

use crate::surface::Surface;
use crate::tree::Aabb;
use crate::{Finding, Findings, NONE};

const MOST_FACES: usize = 12;
/// As a share of the body's size.
const WIDEST: f32 = 0.04;

pub fn drop_flaps(surface: &mut Surface, findings: &mut Findings) {
    let hinges = surface.junctions.iter().flatten().copied();
    let hinges =
        hinges.filter(|&half| surface.twin(half) == NONE && surface.bodies.of(half).is_freeform);
    let mut dropped: Vec<u32> = hinges
        .filter_map(|half| flap(surface, half))
        .flatten()
        .collect();
    dropped.sort_unstable();
    dropped.dedup();
    findings.add(Finding::FlapFaces, dropped.len());
    let is_kept = |half: &u32| dropped.binary_search(&(half / 3)).is_err();
    surface.borders.retain(is_kept);
    surface.marked.retain(|marked| is_kept(&marked.half));
    surface.junctions.retain_mut(|junction| {
        junction.retain(is_kept);
        !junction.is_empty()
    });
    surface.dropped = dropped;
}

/// The faces that hang on a half-edge, if they are few and small.
fn flap(surface: &Surface, hinge: u32) -> Option<Vec<u32>> {
    let (mut faces, mut visited) = (vec![hinge / 3], 0);
    while let Some(&face) = faces.get(visited) {
        for twin in surface.twins[face as usize] {
            if twin != NONE && !faces.contains(&(twin / 3)) {
                faces.push(twin / 3);
            }
        }
        if faces.len() > MOST_FACES {
            return None;
        }
        visited += 1;
    }
    let bounds = Aabb::of(
        faces
            .iter()
            .flat_map(|&face| surface.mesh.triangle(face as usize)),
    );
    (bounds.size().length() < WIDEST * surface.bodies.of(hinge).size).then_some(faces)
}
