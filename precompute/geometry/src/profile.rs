//! The surface's cross-section at an edge: how far it runs straight on each side, and how it turns then.

use glam::Vec3A;

use crate::NONE;
use crate::mesh::{face_of, next, previous};
use crate::surface::Surface;

/// Degrees. A slighter turn lies within one facet of a curve.
pub const LEAST_STEP: f32 = 0.7;
/// Faces crossed before a flank is taken to run on for good.
const MOST_STEPS: usize = 24;
/// Off the middle, where a cut would run into vertices of regular meshes.
const CUT_AT: f32 = 0.47;

/// A straight stretch of a cross-section.
#[derive(Clone, Copy)]
pub struct Flank {
    pub width: f32,
    /// The turn at its far end in degrees, positive where convex. Zero if none was found.
    pub bend: f32,
    /// The half-edge by which the section leaves it.
    pub exit: u32,
    pub end: Vec3A,
    /// Square to the section.
    direction: Vec3A,
}

/// Both flanks of an edge that has a twin. Turns of under `least_bend` degrees do not end one.
pub fn flanks(surface: &Surface, half: u32, least_bend: f32) -> [Flank; 2] {
    let [from, to] = surface
        .mesh
        .ends(half)
        .map(|vertex| surface.mesh.position(vertex));
    let (start, direction) = (from.lerp(to, CUT_AT), (to - from).normalize());
    let least_tangent = least_bend.to_radians();
    [(half, direction), (surface.twin(half), -direction)]
        .map(|(half, direction)| flank(surface, half, start, direction, least_tangent))
}

/// The flank that follows one whose exit has a twin.
pub fn flank_beyond(surface: &Surface, before: &Flank, least_bend: f32) -> Flank {
    flank(
        surface,
        surface.twin(before.exit),
        before.end,
        before.direction,
        least_bend.to_radians(),
    )
}

fn flank(
    surface: &Surface,
    mut entry: u32,
    start: Vec3A,
    direction: Vec3A,
    least_tangent: f32,
) -> Flank {
    let mesh = &surface.mesh;
    let normal = surface.normal(face_of(entry));
    let forward = normal.cross(direction);
    let side = |vertex: u32| (mesh.position(vertex) - start).dot(direction);
    let (mut exit, mut bend) = (entry, 0.0);
    for _ in 0..MOST_STEPS {
        // The section enters each face by an edge that runs from behind the cut to ahead of it.
        exit = if side(mesh.apex(entry)) < 0.0 {
            next(entry)
        } else {
            previous(entry)
        };
        entry = surface.twin(exit);
        if entry == NONE {
            break;
        }
        let beyond = surface.normal(face_of(entry));
        let (sine, cosine) = (beyond.dot(forward), beyond.dot(normal));
        if sine.abs() > least_tangent * cosine {
            bend = sine.atan2(cosine).to_degrees();
            break;
        }
    }
    let [a, b] = mesh.ends(exit);
    let end = mesh.position(a).lerp(
        mesh.position(b),
        (side(a) / (side(a) - side(b))).clamp(0.0, 1.0),
    );
    Flank {
        width: end.distance(start),
        bend,
        exit,
        end,
        direction,
    }
}
