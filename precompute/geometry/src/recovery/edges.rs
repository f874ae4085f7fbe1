//! Links the verdicts on single edges into whole edges of faces, and drops those that lead nowhere.

use rustc_hash::FxHashSet;

use super::joins::{Join, Verdict};
use crate::chain::{Chains, End, link_straightest};
use crate::surface::Surface;

/// The cosine of the sharpest turn within one edge of a face.
const TURN: f32 = 0.64;
/// The same within an estimated edge. A line that wanders along the mesh zigzags more.
const ESTIMATED_TURN: f32 = 0.93;
/// How often loose edges are dropped.
const ROUNDS: usize = 4;
/// The cosine of the sharpest turn with which a gap is bridged.
const BRIDGE_TURN: f32 = 0.94;
/// Mesh edges in the longest gap that is bridged.
const LONGEST_GAP: usize = 3;
/// The shortest estimated edge, as a share of its body's size.
const SHORTEST: f32 = 0.01;
/// An estimated edge that stops short is believed if it has this many mesh edges, and is this share
/// of its body's size long.
const LONG: (usize, f32) = (8, 0.08);

/// The mesh edges to draw, each with its kind.
pub fn whole_edges(surface: &Surface, mut verdicts: Vec<Verdict>) -> Vec<(u32, Join)> {
    bridge_gaps(surface, &mut verdicts);
    // Dropping an edge may leave another that ended on it loose.
    for _ in 0..ROUNDS {
        if !keep_believed(surface, &mut verdicts) {
            break;
        }
    }
    verdicts.iter().map(|v| (v.half, v.join)).collect()
}

/// The half-edge that leaves an end's vertex.
fn leaving(surface: &Surface, verdicts: &[Verdict], end: End) -> u32 {
    let half = verdicts[end.segment()].half;
    [half, surface.twin(half)][end.side()]
}

/// The chains, and for each end whether another line meets it.
fn link(surface: &Surface, verdicts: &[Verdict]) -> (Chains, Vec<[bool; 2]>) {
    let ends: Vec<_> = verdicts.iter().map(|v| surface.mesh.ends(v.half)).collect();
    let direction = |end| {
        surface
            .mesh
            .along(leaving(surface, verdicts, end))
            .normalize()
    };
    Chains::new(&ends, |meeting, pairs| {
        let half = leaving(surface, verdicts, meeting[0]);
        let on_line = surface
            .edges_around(half)
            .any(|half| surface.is_sharp(half))
            || surface.is_on_border(half);
        let way_on = |a: usize, b: usize| {
            let [x, y] = [a, b].map(|end| verdicts[meeting[end].segment()]);
            let is_one_edge = x.join == y.join || !(on_line || x.is_sure && y.is_sure);
            let cosine = -direction(meeting[a]).dot(direction(meeting[b]));
            let sharpest = if x.is_sure || y.is_sure {
                TURN
            } else {
                ESTIMATED_TURN
            };
            (is_one_edge && cosine > sharpest).then_some(cosine)
        };
        link_straightest(meeting, way_on, pairs);
        meeting.len() > 1 || on_line
    })
}

/// Carries each loose end straight on, if it then soon meets a line.
fn bridge_gaps(surface: &Surface, verdicts: &mut Vec<Verdict>) {
    let mesh = &surface.mesh;
    let (chains, is_met) = link(surface, verdicts);
    let on_line: FxHashSet<u32> = verdicts.iter().flat_map(|v| mesh.ends(v.half)).collect();
    let mut bridges = Vec::new();
    for chain in chains.iter().filter(|chain| chain.len() > 1) {
        let ends = [chain[0], chain[chain.len() - 1].opposite()];
        for end in ends
            .into_iter()
            .filter(|end| !is_met[end.segment()][end.side()])
        {
            let (mut back, mut path) = (leaving(surface, verdicts, end), Vec::new());
            while path.len() < LONGEST_GAP.min(chain.len()) {
                let ahead = -mesh.along(back).normalize();
                let turn = |half: u32| (mesh.along(half).normalize().dot(ahead), half);
                let turns = surface.edges_around(back).map(turn);
                let straightest = turns.max_by(|a, b| a.0.total_cmp(&b.0));
                let Some((_, on)) = straightest.filter(|&(cosine, _)| cosine > BRIDGE_TURN) else {
                    break;
                };
                back = surface.twin(on);
                path.push(Verdict {
                    half: on.min(back),
                    is_sure: false,
                    ..verdicts[end.segment()]
                });
                if on_line.contains(&mesh.origin(back))
                    || surface
                        .edges_around(back)
                        .any(|half| surface.is_sharp(half))
                {
                    bridges.append(&mut path);
                    break;
                }
            }
        }
    }
    bridges.sort_by_key(|verdict| verdict.half);
    bridges.dedup_by_key(|verdict| verdict.half);
    verdicts.extend(bridges);
}

/// Keeps the chains that are sure, or whole, or long, each as the kind that most of it is. Says
/// whether any was dropped.
fn keep_believed(surface: &Surface, verdicts: &mut Vec<Verdict>) -> bool {
    let (chains, is_met) = link(surface, verdicts);
    let is_sure_crease = |verdict: &Verdict| verdict.is_sure && verdict.join == Join::Crease;
    let mut kept = Vec::new();
    for chain in chains.iter() {
        let own = chain.iter().map(|end| verdicts[end.segment()]);
        let size = surface.bodies.of(verdicts[chain[0].segment()].half).size;
        let share = |verdict: Verdict| surface.mesh.along(verdict.half).length() / size;
        let length: f32 = own.clone().map(share).sum();
        let is_mostly = |test: fn(&Verdict) -> bool| {
            2.0 * own.clone().filter(test).map(share).sum::<f32>() > length
        };
        let ends = [chain[0], chain[chain.len() - 1].opposite()];
        let is_whole = ends.iter().all(|end| is_met[end.segment()][end.side()]);
        let is_sure = is_mostly(|verdict| verdict.is_sure);
        if is_whole && is_sure
            || (is_whole || is_sure) && length > SHORTEST
            || chain.len() >= LONG.0 && length > LONG.1
        {
            let join = match is_mostly(|verdict| verdict.join == Join::Crease) {
                true => Join::Crease,
                false => Join::Tangent,
            };
            kept.extend(own.map(|verdict| match is_sure_crease(&verdict) {
                true => verdict,
                false => Verdict { join, ..verdict },
            }));
        } else if is_sure {
            kept.extend(own.filter(is_sure_crease));
        }
    }
    std::mem::replace(verdicts, kept).len() > verdicts.len()
}
