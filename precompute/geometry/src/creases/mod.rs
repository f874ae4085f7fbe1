//! Decides which edges are creases.

mod authored;
mod choose;
mod fading;
mod folds;
mod pleats;
mod steps;

pub use self::authored::{is_hard, normal_at};
pub use self::fading::follow_fading;
pub use self::pleats::Pleats;
use crate::mesh::{face_of, next, previous};
use crate::profile::flanks;
use crate::surface::Surface;
use crate::{Finding, Findings, Params};

/// Degrees between face normals.
const DEFAULT_ANGLE: f32 = 30.0;
/// Degrees. It keeps rounding from picking some edges of a prism that turns by just the crease angle.
const ANGLE_MARGIN: f32 = 0.05;

/// Beside a lone fold, the surface bends by less than this share as much.
pub const CALM: f32 = 0.3;
/// A turn under this share of a fold's own is rounding or a diagonal, and does not end its flank.
const STRAIGHT: f32 = 0.1;

/// The angle over which edges may be creases, in degrees.
pub fn limit(params: &Params) -> f32 {
    (params.crease_angle.unwrap_or(DEFAULT_ANGLE) + ANGLE_MARGIN).min(180.0)
}

/// The edges that bend by more than the [`limit`].
pub fn steep(surface: &Surface, params: &Params) -> Vec<u32> {
    let cos_limit = limit(params).to_radians().cos();
    surface.select_bent(|_| cos_limit, |_| cos_limit > -1.0)
}

/// Marks the creases that their angle or the file's shading gives away.
pub fn mark_steep(surface: &mut Surface, steep: &[u32], params: &Params) {
    if params.crease_angle.is_some() {
        surface.add_creases(steep.iter().copied());
    } else {
        choose::choose(surface, &between_polygons(surface, steep), limit(params));
        // On a designed body this waits until its faces are known.
        follow_fading(surface, |surface, half| surface.bodies.of(half).is_freeform);
    }
}

/// All creases have been marked, and nothing else.
pub fn count(surface: &Surface, steep: &[u32], findings: &mut Findings) {
    let smoothed = steep.iter().filter(|&&half| !surface.is_sharp(half));
    findings.add(Finding::CreaseEdges, surface.marked.len());
    findings.add(Finding::SmoothedEdges, smoothed.count());
}

/// Leaves out the diagonals of the file's polygons, which are bent only where those are not planar.
pub fn between_polygons(surface: &Surface, edges: &[u32]) -> Vec<u32> {
    let mut count = 0;
    let number = |&continues: &bool| {
        count += u32::from(!continues);
        count
    };
    let polygons: Vec<u32> = surface
        .mesh
        .raw
        .continues_polygon
        .iter()
        .map(number)
        .collect();
    let polygon = |half| polygons.get(surface.mesh.sources[face_of(half)] as usize);
    let is_between =
        |&half: &u32| polygons.is_empty() || polygon(half) != polygon(surface.twin(half));
    edges.iter().copied().filter(is_between).collect()
}

/// Whether an edge bends far more than the surface on each side, as far as the next crease.
pub fn stands_alone(surface: &Surface, half: u32) -> bool {
    let bend = surface.bend(half).abs();
    let cos_calm = (CALM * bend).to_radians().cos();
    let mut beside = [half, surface.twin(half)]
        .into_iter()
        .flat_map(|side| [next(side), previous(side)]);
    beside.all(|edge| surface.is_sharp(edge) || surface.cos_bend(edge) > cos_calm)
        && flanks(surface, half, STRAIGHT * bend)
            .iter()
            .all(|flank| surface.is_sharp(flank.exit) || flank.bend.abs() < CALM * bend)
}
