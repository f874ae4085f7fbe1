//! Follows a crease that flattens out, so that it ends where it fades and not at the crease angle.

use super::STRAIGHT;
use crate::mesh::{face_of, next, previous};
use crate::profile::flanks;
use crate::surface::Surface;

/// Degrees down to which a crease that fades out is followed.
const FAINTEST: f32 = 4.0;
/// The cosine of the sharpest turn that it may take.
const FADING_TURN: f32 = 0.84;
/// Degrees within which the faces of one plane agree.
const SAME_PLANE: f32 = 0.01;
/// The next fold on each side bends by less than this share as much, or the edge is a step of a curve.
const STANDS_OUT: f32 = 0.7;

/// Adds the edges that each crease fades on along, as far as `may_follow` allows them.
pub fn follow_fading(surface: &mut Surface, may_follow: impl Fn(&Surface, u32) -> bool) {
    for index in 0..surface.marked.len() {
        let half = surface.marked[index].half;
        for mut leaving in [half, surface.twin(half)] {
            while let Some(on) = fading_on(surface, leaving).filter(|&on| may_follow(surface, on)) {
                surface.add_creases([on]);
                leaving = surface.twin(on);
            }
        }
    }
}

/// If the crease that leaves a vertex by this half-edge is the only line there, the edge that it fades on along.
fn fading_on(surface: &Surface, leaving: u32) -> Option<u32> {
    if surface
        .edges_around(leaving)
        .any(|half| half != leaving && surface.is_sharp(half))
        || surface.is_on_border(leaving)
    {
        return None;
    }
    let (back, sign) = (
        surface.mesh.along(leaving).normalize(),
        surface.bend(leaving).signum(),
    );
    if let Some(on) = along_flat_cut(surface, leaving, sign) {
        return Some(on);
    }
    let ahead = surface
        .edges_around(leaving)
        .filter(|&half| -surface.mesh.along(half).normalize().dot(back) > FADING_TURN);
    let (bend, on) = ahead
        .map(|half| (surface.bend(half) * sign, half))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let stands_out = || {
        flanks(surface, on, STRAIGHT * bend)
            .iter()
            .all(|flank| surface.is_sharp(flank.exit) || flank.bend * sign < STANDS_OUT * bend)
    };
    (bend > FAINTEST && stands_out()).then_some(on)
}

/// The edge by which the rim of a flat cut runs on, round any corner. It bends with this `sign`.
fn along_flat_cut(surface: &Surface, leaving: u32, sign: f32) -> Option<u32> {
    let is_flat = |half: u32| !surface.is_sharp(half) && surface.bend(half).abs() < SAME_PLANE;
    let sweeps: [&dyn Fn(u32) -> u32; 2] = [&|half| surface.twin(previous(half)), &|half| {
        next(surface.twin(half))
    }];
    sweeps.into_iter().find_map(|sweep| {
        let first = sweep(leaving);
        let mut round = std::iter::successors(Some(first), |&half| Some(sweep(half)));
        let on = round.find(|&half| !is_flat(half))?;
        // A single triangle is no cut.
        let far = [next(leaving), previous(surface.twin(leaving))];
        let is_cut = on != first
            || far.into_iter().any(|half| {
                is_flat(half) && [on, surface.twin(on)].map(face_of).contains(&face_of(half))
            });
        (is_cut && on != leaving && surface.bend(on) * sign > FAINTEST).then_some(on)
    })
}
