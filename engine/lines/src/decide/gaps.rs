//! Gives back the lost stretches of line without which a stroke looks broken.

use std::cell::OnceCell;
use std::cmp::Reverse;
use std::collections::BinaryHeap;

use drypoint_cache::Buckets;
use glam::DVec2;
use rayon::prelude::*;

use super::{MOST_JUNCTIONS, PieceGraph, SPECK};
use crate::ink_grid::InkGrid;
use crate::paths::length_of;
use crate::{JunctionId, Piece};

/// In units. Between two strokes that run on in one direction, a shorter gap reads as a fault.
const GAP: f32 = 14.0;
/// The cosine of the angle within which an end must point at the end across a gap.
const FACING: f64 = 0.75;
/// The same for two edges that meet at a corner which is rounded off within a speck.
const CORNER_FACING: f64 = 0.15;
/// The line that closes a gap may be this many times as long as the gap, since it may zigzag.
const DETOUR: f32 = 2.5;
/// In units: how far an edge is carried on to its corner, or to the rest of itself.
const FARTHEST_CORNER: f32 = 64.0;
/// The cosine of the turn within which an edge runs on through a junction.
const RUNS_ON: f64 = 0.8;
/// In units: two lines this near read as one smudge.
const SMUDGE: f32 = 3.0;
/// In units: how long a smudge an edge may make to reach a corner, and a rim to close.
const CORNER_SMUDGE: f32 = 13.0;
const RIM_SMUDGE: f32 = 44.0;
/// A long edge may make one of this share of its length, up to a rim's: it reads as a fine wedge.
const WEDGE: f32 = 0.1;
/// Other strokes are counted within so many units. A calm corner has two.
const NEIGHBOURHOOD: f32 = 12.0;
/// In units: among more strokes or round a corner, an edge is carried on for less than the first
/// length, and its smudge must be within the second.
const NEAR_MISS: f32 = 36.0;
const UNSEEN_SMUDGE: f32 = 2.0;
/// The least number of searches worth handing to another thread.
const SEARCHES_IN_TASK: usize = 256;

/// The lost pieces that lead on from a tip to a junction with a kept one.
struct WayToInk {
    pieces: Vec<usize>,
    last: JunctionId,
    /// Whether it turns into another edge that is longer than a speck.
    turns_corner: bool,
}

impl PieceGraph<'_> {
    /// The free ends of the strokes, and the pieces that are kept.
    fn tips(&self) -> (Tips, Vec<Piece>) {
        let (indices, kept) = self.kept();
        let joined = self.set.joined(&kept, SPECK * self.unit);
        let lengths: Vec<f32> = joined.iter().map(|own| length_of(own, &kept)).collect();
        let ends = joined.iter().enumerate().flat_map(|(path, joined)| {
            let ends = joined.free_ends().into_iter().flatten();
            ends.map(move |end| (path, end))
        });
        let mut tips: Vec<Tip> = ends
            .map(|(path, end)| {
                let (piece, side) = (&kept[end / 2], end % 2);
                Tip {
                    end: 2 * indices[end / 2] + side,
                    junction: piece.junctions[side],
                    pixel: self.set.pixel_at(piece.line, piece.arcs[side]),
                    outward: -self.set.heading(piece, side),
                    is_smooth: self.set.line(piece.line).is_smooth,
                    path,
                    length: lengths[path],
                }
            })
            .collect();
        tips.sort_by_key(|tip| (tip.junction, tip.end / 2));
        let by_junction = self.by_junction(tips.iter().map(|tip| tip.junction));
        (
            Tips {
                all: tips,
                by_junction,
            },
            kept,
        )
    }

    /// Carries each edge on to the ink that it leads to. Two edges that close in on each other are
    /// no clutter by themselves, while an open corner or a broken rim is a plain fault.
    pub fn finish_edges(&mut self) {
        let (tips, kept) = self.tips();
        let (set, unit, ink) = (self.set, self.unit, OnceCell::new());
        for tip in tips.all.iter().filter(|tip| !tip.is_smooth) {
            let Some(way) = self.way_to_ink(tip) else {
                continue;
            };
            let ink = ink.get_or_init(|| InkGrid::new(set, &set.paths(&kept, SPECK * unit)));
            let (mut neighbours, mut length, mut smudged) = (0, 0.0, 0.0);
            let met = tips.at(way.last).next();
            // A way that turns a corner and joins no end may double back along its own stroke.
            let is_branch = way.turns_corner && met.is_none();
            let own: &[usize] = if is_branch { &[] } else { &[tip.path] };
            for piece in way.pieces.iter().map(|&piece| &self.pieces[piece]) {
                let count = (piece.length() / set.spacing).ceil().max(1.0);
                let step = piece.length() / count;
                let at = |k: f32| set.pixel_at(piece.line, piece.arcs[0] + step * k);
                let is_smudged = |&k: &u32| {
                    let ends = [k, k + 1].map(|k| at(k as f32));
                    ink.is_beside(ends, (SMUDGE * unit).into(), own)
                };
                let reach = (NEIGHBOURHOOD * unit).into();
                neighbours = neighbours.max(ink.count_near(at(count / 2.0), reach, tip.path));
                smudged += step * (0..count as u32).filter(is_smudged).count() as f32 / unit;
                length += piece.length() / unit;
            }
            let is_worth_it = match is_branch || neighbours > 2 {
                true => smudged <= UNSEEN_SMUDGE && length < NEAR_MISS,
                false => smudged < self.allowed_smudge(tip, met),
            };
            if is_worth_it {
                (way.pieces.into_iter()).for_each(|piece| self.is_kept[piece] = true);
            }
        }
    }

    /// In units, for an edge with few neighbours that is carried on from `tip`, perhaps to another tip.
    fn allowed_smudge(&self, tip: &Tip, met: Option<&Tip>) -> f32 {
        let curve = |tip: &Tip| {
            let line = self.set.line(self.pieces[tip.end / 2].line);
            (line.instance, line.curve)
        };
        let least = match met {
            Some(met) if met.path == tip.path => RIM_SMUDGE,
            // A rim that is open in two places has two strokes, which share its allowance.
            Some(met) if curve(met) == curve(tip) => RIM_SMUDGE / 2.0,
            _ => CORNER_SMUDGE,
        };
        (WEDGE * tip.length / self.unit).clamp(least, RIM_SMUDGE)
    }

    fn way_to_ink(&self, tip: &Tip) -> Option<WayToInk> {
        let (mut way, mut end, mut turns_corner) = (Vec::new(), tip.end, false);
        let mut room = (FARTHEST_CORNER * self.unit).min(tip.length);
        while room >= 0.0 && way.len() < MOST_JUNCTIONS {
            let others = || {
                self.across(self.junction(end))
                    .filter(move |far| far ^ 1 != end)
            };
            if others().any(|far| self.is_kept[far / 2]) {
                return (!way.is_empty()).then_some(WayToInk {
                    pieces: way,
                    last: self.junction(end),
                    turns_corner,
                });
            }
            let heading = |end: usize| self.set.heading(&self.pieces[end / 2], end % 2);
            let turns = others().map(|far| (-heading(end).dot(heading(far ^ 1)), far));
            let (cosine, far) = turns.max_by(|a, b| a.0.total_cmp(&b.0))?;
            let length = self.pieces[far / 2].length();
            // The end of a slot or of a narrow face turns sharply, but within a short way.
            if cosine <= RUNS_ON {
                if length >= GAP * self.unit {
                    return None;
                }
                turns_corner |= length >= SPECK * self.unit;
            }
            end = far;
            room -= length;
            way.push(end / 2);
        }
        None
    }

    /// Gives back the short stretches of line that lie between two strokes' ends. Tells whether
    /// there were any.
    pub fn close_gaps(&mut self) -> bool {
        let (tips, kept) = self.tips();
        let mut has_closed = false;
        let (set, speck, ink) = (self.set, SPECK * self.unit, OnceCell::new());
        let search = |tip| Some((tip, self.way_across_gap(tip, &tips)?));
        let starts = tips.all.par_iter().with_min_len(SEARCHES_IN_TASK);
        for (tip, (far, way)) in starts.filter_map(search).collect::<Vec<_>>() {
            let ink = ink.get_or_init(|| InkGrid::new(set, &set.paths(&kept, speck)));
            if ink.stands_in([tip.pixel, far.pixel], &[tip.path, far.path]) {
                continue;
            }
            for piece in way {
                has_closed |= !std::mem::replace(&mut self.is_kept[piece], true);
            }
        }
        has_closed
    }

    /// The nearest tip along visible lines that faces `start`, and the pieces that lead there.
    fn way_across_gap<'t>(&self, start: &Tip, tips: &'t Tips) -> Option<(&'t Tip, Vec<usize>)> {
        let gap = GAP * self.unit;
        let faces = |tip: &Tip, way: f32| {
            let (step, length) = (tip.pixel - start.pixel).normalize_and_length();
            let is_near = length > 0.0 && length <= gap.into();
            let facing = start.outward.dot(step).min(-tip.outward.dot(step));
            let is_corner = !(start.is_smooth || tip.is_smooth) && way < SPECK * self.unit;
            is_near && facing > if is_corner { CORNER_FACING } else { FACING }
        };
        // Each junction that has been reached, and the piece and the entry that led there. The
        // junctions are bare numbers, so that many are compared at once.
        let mut reached: Vec<u32> = Vec::with_capacity(MOST_JUNCTIONS + 1);
        let mut steps: Vec<(usize, usize)> = Vec::with_capacity(MOST_JUNCTIONS + 1);
        // Lengths are not negative, so their bits are in their order.
        let mut waiting = BinaryHeap::from([Reverse((0, start.junction, start.end / 2, 0))]);
        while let Some(Reverse((bits, junction, piece, before))) = waiting.pop() {
            if reached.contains(&junction.0) {
                continue;
            }
            let entry = reached.len();
            reached.push(junction.0);
            steps.push((piece, before));
            if let Some(far) = tips
                .at(junction)
                .find(|tip| faces(tip, f32::from_bits(bits)))
            {
                let way = std::iter::successors(Some(entry), |&k| Some(steps[k].1));
                let way = way.take_while(|&k| k > 0).map(|k| steps[k].0);
                return Some((far, way.collect()));
            }
            // Where lines lie so thick that they are a tone, no gap shows.
            if entry >= MOST_JUNCTIONS {
                break;
            }
            for far in self.across(junction).filter(|far| far / 2 != start.end / 2) {
                let length = f32::from_bits(bits) + self.pieces[far / 2].length();
                if length <= DETOUR * gap && !reached.contains(&self.junction(far).0) {
                    waiting.push(Reverse((
                        length.to_bits(),
                        self.junction(far),
                        far / 2,
                        entry,
                    )));
                }
            }
        }
        None
    }
}

struct Tips {
    /// In order of junction.
    all: Vec<Tip>,
    by_junction: Buckets<u32>,
}

impl Tips {
    fn at(&self, junction: JunctionId) -> impl Iterator<Item = &Tip> {
        let indices = self.by_junction.get(junction.0 as usize);
        indices.iter().map(|&index| &self.all[index as usize])
    }
}

/// The free end of a stroke.
struct Tip {
    junction: JunctionId,
    pixel: DVec2,
    /// The unit direction in which the stroke would go on.
    outward: DVec2,
    is_smooth: bool,
    /// Twice its piece's index, plus its side.
    end: usize,
    path: usize,
    /// Of the whole stroke.
    length: f32,
}
