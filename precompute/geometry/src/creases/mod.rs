//! Decides which edges are creases.

mod authored;
mod folds;
mod steps;

use drypoint_cache::LineKind;
use rayon::prelude::*;

use self::authored::{Authored, Shading, is_hard};
use self::folds::{Folds, Joint};
use crate::chain::{End, networks};
use crate::mesh::previous;
use crate::profile::flanks;
use crate::surface::Surface;
use crate::{Finding, Findings, NONE, Params};

/// Degrees between face normals.
const DEFAULT_ANGLE: f32 = 30.0;
/// Degrees. It keeps rounding from picking some edges of a prism that turns by just the crease angle.
const ANGLE_MARGIN: f32 = 0.05;
/// Degrees. An author's smooth edge is believed up to here; games shade sharper ones smooth to save vertices.
const SMOOTH_UP_TO: f32 = 65.0;
/// A body with a smaller share of tidy folds is a scan or a sculpture.
const DESIGNED_BODY: f32 = 0.6;
/// On a designed body, folds that hang together are a flaw of its tessellation below this share.
const DESIGNED_NETWORK: f32 = 0.3;
/// On any other, a crease must prove itself by this many tidy joints, this share of all that it has,
/// and this length in the part's coordinates.
const PROOF: (usize, f32, f32) = (8, 0.8, 0.08);
/// Degrees down to which a crease that fades out is followed.
const FAINTEST: f32 = 6.0;
/// The cosine of the sharpest turn that it may take.
const FADING_TURN: f32 = 0.87;

/// The angle over which edges may be creases, in degrees.
pub fn limit(params: &Params) -> f32 {
    (params.crease_angle.unwrap_or(DEFAULT_ANGLE) + ANGLE_MARGIN).min(180.0)
}

pub fn mark(surface: &mut Surface, params: &Params, findings: &mut Findings) {
    let cos_limit = limit(params).to_radians().cos();
    let steep = surface.select_edges(|half| surface.cos_bend(half).max(-1.0) < cos_limit);
    if params.crease_angle.is_some() {
        add(surface, steep.iter().copied());
    } else {
        choose(surface, &steep, limit(params));
    }
    findings.add(Finding::CreaseEdges, surface.marked.len());
    findings.add(
        Finding::SmoothedEdges,
        steep
            .iter()
            .filter(|&&half| !surface.is_sharp(half))
            .count(),
    );
}

fn add(surface: &mut Surface, creases: impl IntoIterator<Item = u32>) {
    for half in creases {
        if !surface.is_sharp(half) {
            surface.make_sharp(half);
            surface.mark(half, LineKind::Crease);
        }
    }
}

fn choose(surface: &mut Surface, steep: &[u32], limit: f32) {
    let folds = Folds::new(surface, steep, limit);
    let tidiness = folds.tidiness_by(surface.body_count, |fold| surface.body(steep[fold]));
    surface.is_freeform = tidiness
        .iter()
        .map(|&tidiness| tidiness < DESIGNED_BODY)
        .collect();
    let authored = Authored::new(surface);
    let (network_of, count) = networks(&folds.ends, surface.mesh.positions.len());
    let network_tidiness = folds.tidiness_by(count, |fold| network_of[fold] as usize);

    let shared = &*surface;
    let creases_of = |chain: &&[End]| {
        let first = chain[0].segment();
        let body = shared.body(steep[first]);
        let shading = authored.shadings[body];
        let is_flaw = network_tidiness[network_of[first] as usize] < DESIGNED_NETWORK
            || chain
                .iter()
                .map(|end| folds.folds[end.segment()])
                .all(|fold| fold.tidiness == 0.0)
                && chain.iter().any(|end| folds.folds[end.segment()].dangles);
        let is_designed = !shared.is_freeform[body] && !is_flaw || proves_itself(&folds, chain);
        let is_smooth = |end: &End| is_hard(shared, steep[end.segment()]) == Some(false);
        let is_overruled = |end: &End| {
            shading == Shading::Mixed
                && folds.folds[end.segment()].bend.abs() < SMOOTH_UP_TO
                && is_smooth(end)
        };
        is_designed
            && 2 * chain.iter().filter(|end| is_overruled(end)).count() <= chain.len()
            && !steps::is_step(shared, &folds, chain, is_smooth(&chain[0]))
    };
    let chains: Vec<&[End]> = folds.chains.iter().collect();
    let kept: Vec<&[End]> = chains
        .into_par_iter()
        .with_min_len(512)
        .filter(creases_of)
        .collect();
    add(
        surface,
        kept.iter()
            .copied()
            .flatten()
            .map(|end| steep[end.segment()]),
    );

    let shared = &*surface;
    let counts = |&half: &u32| match authored.shadings[shared.body(half)] {
        Shading::Mixed => true,
        _ => {
            !shared.is_freeform[shared.body(half)]
                && !shared.is_sharp(half)
                && stands_alone(shared, half)
        }
    };
    let hard: Vec<u32> = authored
        .hard
        .par_iter()
        .with_min_len(512)
        .copied()
        .filter(counts)
        .collect();
    add(surface, hard);

    for index in 0..surface.marked.len() {
        let half = surface.marked[index].half;
        for mut leaving in [half, surface.twin(half)] {
            while let Some(on) = fading_on(surface, leaving) {
                add(surface, [on]);
                leaving = surface.twin(on);
            }
        }
    }
}

/// Whether a chain is so long and so tidy that it is a crease even among noise.
fn proves_itself(folds: &Folds, chain: &[End]) -> bool {
    let joints = chain
        .iter()
        .map(|end| folds.joints[end.segment()][end.side()]);
    let turns = joints
        .clone()
        .filter(|&joint| joint != Joint::Straight)
        .count();
    let tidy = joints.filter(|&joint| joint == Joint::Tidy).count();
    let own = chain.iter().map(|end| folds.folds[end.segment()]);
    let is_square = own
        .clone()
        .all(|fold| (fold.bend.abs() - 90.0).abs() < 0.01 && fold.tidiness == 1.0);
    let length: f32 = own.map(|fold| fold.length).sum();
    (is_square || tidy >= PROOF.0 && tidy as f32 >= PROOF.1 * turns as f32) && length >= PROOF.2
}

/// Whether an edge bends far more than the surface on each side, as far as the next crease.
pub fn stands_alone(surface: &Surface, half: u32) -> bool {
    let bend = surface.bend(half).abs();
    let flanks = flanks(surface, half, 0.1 * bend);
    flanks
        .iter()
        .all(|flank| surface.is_sharp(flank.exit) || flank.bend.abs() < 0.4 * bend)
}

/// If the crease that leaves a vertex by this half-edge is the only one there, the edge that it fades on along.
fn fading_on(surface: &Surface, leaving: u32) -> Option<u32> {
    if surface.edges_around(leaving).any(|half| {
        half != leaving && surface.is_sharp(half) || surface.twin(previous(half)) == NONE
    }) {
        return None;
    }
    let (back, sign) = (
        surface.mesh.along(leaving).normalize(),
        surface.bend(leaving).signum(),
    );
    let ahead = surface
        .edges_around(leaving)
        .filter(|&half| -surface.mesh.along(half).normalize().dot(back) > FADING_TURN);
    let (bend, on) = ahead
        .map(|half| (surface.bend(half) * sign, half))
        .max_by(|a, b| a.0.total_cmp(&b.0))?;
    let is_crease = bend > FAINTEST
        && flanks(surface, on, 0.1 * bend)
            .iter()
            .all(|flank| surface.is_sharp(flank.exit) || flank.bend * sign < 0.7 * bend);
    is_crease.then_some(on)
}
