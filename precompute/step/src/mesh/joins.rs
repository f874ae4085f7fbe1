//! Tells sharp edges from tangent ones and from seams, by the surfaces on their two sides.

use glam::{DVec2, DVec3};

use crate::brep::{Brep, Edge, Face};
use crate::geometry::{angle, divide};

/// At how many places an edge is looked at.
const PLACES: usize = 5;
/// The degrees by which normals must differ at a sharp edge: between planes, between other exact
/// shapes, and beside a surface that was fitted to a tolerance.
const SHARP: [f64; 3] = [0.05, 1.0, 3.0];
/// A fold of more degrees than this, but too faint to be sharp, is drawn like a tangent edge.
const FAINT_FOLD: f64 = 1.0;
/// At a tangent edge the curvature jumps by more than this share of itself.
const JUMP: f64 = 0.25;
/// A radius of this many times the body's size is flat.
const FLAT: f64 = 100.0;
/// The two sides of a seam are looked at this share of the period from it.
const BESIDE_SEAM: f64 = 1e-5;

/// How two faces meet along an edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Join {
    /// One surface runs on, as across a split face. Nothing is drawn.
    Seam,
    /// The normals agree, but the curvature jumps, as at the side of a fillet.
    Tangent,
    /// The normals differ.
    Sharp,
}

/// `are_opposed`: the outside of one face runs on into the inside of the other, as between loose sheets.
pub fn between(brep: &Brep, edge: &Edge, faces: [&Face; 2], are_opposed: bool) -> Join {
    let surfaces = faces.map(|face| &*face.surface);
    let signs = [faces[0].is_forward, faces[1].is_forward != are_opposed]
        .map(|is_forward| if is_forward { 1.0 } else { -1.0 });
    let sharp = match surfaces {
        [a, b] if a.is_plane() && b.is_plane() => SHARP[0],
        [a, b] if a.is_analytic() && b.is_analytic() => SHARP[1],
        _ => SHARP[2],
    };
    let (mut places, mut is_folded) = (Vec::with_capacity(PLACES), false);
    for point in places_along(edge) {
        let uvs = surfaces.map(|surface| surface.nearest(point, None));
        let [a, b] = [0, 1].map(|side| surfaces[side].normal(uvs[side]) * signs[side]);
        let turn = angle(a, b).to_degrees();
        if turn > sharp {
            return Join::Sharp;
        }
        is_folded |= turn > FAINT_FOLD;
        places.push(uvs);
    }
    let least = (FLAT * brep.size()).recip();
    let jumps = |uvs: &&[DVec2; 2]| {
        let [a, b] = [0, 1].map(|side| surfaces[side].mean_curvature(uvs[side]) * signs[side]);
        (a - b).abs() > least.max(JUMP * a.abs().max(b.abs()))
    };
    match is_folded || 2 * places.iter().filter(jumps).count() > PLACES {
        true => Join::Tangent,
        false => Join::Seam,
    }
}

/// Whether a face has a corner where it closes on itself along this edge, as round a teardrop.
pub fn is_sharp_seam(edge: &Edge, face: &Face) -> bool {
    let surface = &face.surface;
    let is_sharp = |point: DVec3| {
        let uv = surface.nearest(point, None);
        let step = DVec2::from(
            surface
                .periods
                .map(|period| BESIDE_SEAM * period.unwrap_or(0.0)),
        );
        angle(surface.normal(uv - step), surface.normal(uv + step)).to_degrees() > SHARP[2]
    };
    !surface.is_analytic()
        && 2 * places_along(edge).filter(|&point| is_sharp(point)).count() > PLACES
}

fn places_along(edge: &Edge) -> impl Iterator<Item = DVec3> {
    let parameters = divide(edge.piece.ends, PLACES + 1).skip(1).take(PLACES);
    parameters.map(|t| edge.piece.curve.point(t))
}
