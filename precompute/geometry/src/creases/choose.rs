//! Chooses the creases when no angle is given.

use glam::Vec3A;
use rayon::prelude::*;

use super::authored::{Authored, Shading, is_hard};
use super::folds::{Folds, Joint};
use super::{stands_alone, steps};
use crate::FINE_GRAIN;
use crate::chain::{End, network_spans, networks};
use crate::mesh::face_of;
use crate::patches::is_sliver;
use crate::surface::Surface;

/// Degrees. An author's smooth edge is believed up to here; games shade sharper ones smooth to save vertices.
const SMOOTH_UP_TO: f32 = 65.0;
/// A body with a smaller share of tidy folds is a scan or a sculpture.
const DESIGNED_BODY: f32 = 0.55;
/// A body with this share of its area in slivers was cut from CAD faces, however its steep edges
/// meet: where all is rounded off, the only steep ones are flaws of the tessellation.
const TESSELLATED: f32 = 0.15;
/// Such flaws take up less than this share of its area. A scan with a hole filled by slivers has more noise.
const FLAWS: f32 = 0.003;
/// Faces of a mesh that are looked at for that.
const SAMPLES: usize = 1 << 14;
/// On a designed body, folds that hang together are a flaw of its tessellation below this share.
const DESIGNED_NETWORK: f32 = 0.3;
/// Among noise, a crease proves itself by this many tidy joints, which are this share of all that it has.
const PROOF: (usize, f32) = (12, 0.8);
/// Degrees. A whole chain this near to a right angle is the edge of a plinth, and needs no other proof.
const EXACTLY_SQUARE: f32 = 0.01;
/// The shortest crease on a freeform body, as a share of its size.
const SHORTEST: f32 = 0.06;
/// Noise zigzags. So many turns in a row that are alike, between like edges, follow a designed curve.
const EVEN_TURNS: usize = 7;
/// Like turns differ by less than this share of the greater, and so do like edges.
const LIKE: f32 = 0.45;

/// `steep` are the edges that bend by more than `limit` degrees. Also finds which bodies are freeform.
pub fn choose(surface: &mut Surface, steep: &[u32], limit: f32) {
    let folds = Folds::new(surface, steep, limit);
    let tidiness = folds.tidiness_by(surface.bodies.list.len(), |fold| {
        surface.bodies.index(steep[fold])
    });
    for (body, tidiness) in surface.bodies.list.iter_mut().zip(tidiness) {
        body.is_freeform = tidiness < DESIGNED_BODY;
    }
    let mut noise = vec![0.0; surface.bodies.list.len()];
    for fold in &folds.folds {
        let [a, b] = [fold.half, surface.twin(fold.half)].map(|half| surface.area(face_of(half)));
        noise[surface.bodies.index(fold.half)] += (1.0 - fold.tidiness) * a.min(b);
    }
    let slivers = sliver_shares(surface);
    for ((body, slivers), noise) in surface.bodies.list.iter_mut().zip(slivers).zip(noise) {
        body.is_freeform &= slivers < TESSELLATED || noise > FLAWS * body.size.powi(2);
    }
    let authored = Authored::new(surface);
    surface.add_creases(designed(surface, &folds, &authored));
    surface.add_creases(hard(surface, &authored));
}

/// For each body, the share of its area that is in slivers.
fn sliver_shares(surface: &Surface) -> Vec<f32> {
    let mut areas = vec![[0.0, f32::MIN_POSITIVE]; surface.bodies.list.len()];
    let count = surface.flags.len();
    for face in (0..count).step_by(count.div_ceil(SAMPLES).max(1)) {
        let [slivers, all] = &mut areas[surface.bodies.index(3 * face as u32)];
        *slivers += f32::from(is_sliver(surface, face)) * surface.area(face);
        *all += surface.area(face);
    }
    areas.iter().map(|[slivers, all]| slivers / all).collect()
}

/// The folds that are neither noise nor steps of a curve.
fn designed(surface: &Surface, folds: &Folds, authored: &Authored) -> Vec<u32> {
    let (network_of, count) = networks(&folds.ends);
    let tidiness = folds.tidiness_by(count, |fold| network_of[fold] as usize);
    let is_crease = |chain: &&[End]| {
        let own = chain.iter().map(|end| folds.folds[end.segment()]);
        let first = folds.folds[chain[0].segment()].half;
        let is_spur =
            own.clone().all(|fold| fold.tidiness == 0.0) && own.clone().any(|fold| fold.dangles);
        let is_noise = surface.bodies.of(first).is_freeform
            || is_spur
            || tidiness[network_of[chain[0].segment()] as usize] < DESIGNED_NETWORK;
        let is_even = is_even_curve(surface, folds, chain);
        if is_noise && !is_even && !proves_itself(surface, folds, chain) {
            return false;
        }
        let is_mostly_smooth = |steepest: f32| {
            let smooth = own.clone().filter(|fold| {
                fold.bend.abs() < steepest && is_hard(surface, fold.half) == Some(false)
            });
            2 * smooth.count() > chain.len()
        };
        let is_smooth = is_mostly_smooth(f32::MAX);
        let is_deliberate = authored.shadings[surface.bodies.index(first)] == Shading::Mixed;
        let is_overruled = is_smooth
            && (!is_even && !folds.is_whole(chain)
                || is_deliberate && is_mostly_smooth(SMOOTH_UP_TO));
        !is_overruled && !steps::is_step(surface, folds, chain, is_smooth)
    };
    let chains: Vec<&[End]> = folds.chains.iter().collect();
    let kept: Vec<&[End]> = chains
        .into_par_iter()
        .with_min_len(FINE_GRAIN)
        .filter(is_crease)
        .collect();
    kept.into_iter()
        .flatten()
        .map(|end| folds.folds[end.segment()].half)
        .collect()
}

/// Whether a chain is a crease even among noise: the rim of a cut, or an edge of a plinth.
fn proves_itself(surface: &Surface, folds: &Folds, chain: &[End]) -> bool {
    let joint = |end: &End| folds.joints[end.segment()][end.side()];
    let own = chain.iter().map(|end| folds.folds[end.segment()]);
    let size = surface.bodies.of(folds.folds[chain[0].segment()].half).size;
    if !folds.is_whole(chain) || own.clone().map(|fold| fold.length).sum::<f32>() < SHORTEST * size
    {
        return false;
    }
    let turns = chain
        .iter()
        .filter(|end| joint(end) != Joint::Straight)
        .count();
    let tidy = chain.iter().filter(|end| joint(end) == Joint::Tidy).count();
    own.clone()
        .all(|fold| (fold.bend.abs() - 90.0).abs() < EXACTLY_SQUARE)
        || tidy >= PROOF.0 && tidy as f32 >= PROOF.1 * turns as f32
}

/// Whether a chain turns evenly all along, as the rim of a dimple does.
fn is_even_curve(surface: &Surface, folds: &Folds, chain: &[End]) -> bool {
    if chain.len() <= EVEN_TURNS {
        return false;
    }
    let last = chain[chain.len() - 1].opposite();
    let corners: Vec<Vec3A> = (chain.iter().chain([&last]))
        .filter(|end| folds.joints[end.segment()][end.side()] != Joint::Straight)
        .map(|end| surface.mesh.position(end.vertex(&folds.ends)))
        .collect();
    let is_even = |&[a, b, c, d]: &[Vec3A; 4]| {
        let [ab, bc, cd] = [b - a, c - b, d - c].map(Vec3A::normalize_and_length);
        let turns = [ab.0.cross(bc.0), bc.0.cross(cd.0)];
        turns[0].distance(turns[1]) < LIKE * turns[0].length().max(turns[1].length())
            && (ab.1 - bc.1).abs() < LIKE * ab.1.max(bc.1)
    };
    corners.len() >= EVEN_TURNS + 2 && corners.array_windows().all(is_even)
}

/// The file's hard edges that mean something.
fn hard(surface: &Surface, authored: &Authored) -> Vec<u32> {
    let ends: Vec<_> = authored
        .hard
        .iter()
        .map(|&half| surface.mesh.ends(half))
        .collect();
    let spans = network_spans(&ends, &surface.mesh.positions);
    let counts = |(&half, span): (&u32, f32)| {
        let body = surface.bodies.of(half);
        let is_crease = !surface.is_sharp(half)
            && match authored.shadings[surface.bodies.index(half)] {
                Shading::Mixed => !body.is_freeform || span > SHORTEST * body.size,
                _ => !body.is_freeform && stands_alone(surface, half),
            };
        is_crease.then_some(half)
    };
    authored
        .hard
        .par_iter()
        .zip(spans)
        .with_min_len(FINE_GRAIN)
        .filter_map(counts)
        .collect()
}
