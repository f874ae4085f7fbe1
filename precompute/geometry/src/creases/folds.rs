//! Tells designed folds from noise by how they meet.
//!
//! A designed crease runs on at a steady angle through a calm surface, or ends at a corner with others.
//! Noise dangles, zigzags and varies, among edges nearly as sharp. Vertices that merely divide a
//! straight fold are passed over, so subdividing a mesh changes no verdict.

use glam::Vec3A;
use rayon::prelude::*;

use crate::FINE_GRAIN;
use crate::chain::{Chains, End, link_straightest};
use crate::mesh::face_of;
use crate::surface::Surface;

/// The cosine of the sharpest turn through which a fold runs on.
pub const RUNS_ON: f32 = 0.64;
/// The cosine within which two directions are one, but for rounding.
const SAME: f32 = 0.999_99;

/// The cosine within which two faces are one plane, but for rounding.
const ONE_PLANE: f32 = 0.999_999;
/// Degrees. A fold this near to a right angle was designed, since noise does not hit on one.
const SQUARE: f32 = 0.1;
/// The most folds that meet at a corner unless some are equal, as at the tip of a pyramid.
const MOST_ARMS: usize = 4;

// How much two folds' bends may differ, as shares of the greater.
/// They are equal but for rounding, which happens only by design.
const EQUAL: f32 = 0.002;
/// They are pieces of one straight fold.
const SAME_FOLD: f32 = 0.01;
/// A designed crease varies this slowly from edge to edge; a scan's folds vary more.
const STEADY: f32 = 0.15;
/// One crease runs on through a junction with others, where its faces change.
const THROUGH_JUNCTION: f32 = 0.3;

// How much the other edges at a tidy joint may bend, as shares of its faintest fold. The more
// folds meet, the likelier it is that they do so by chance, and the calmer the rest must be.
const CALM_AT_BORDER: f32 = 0.5;
const CALM_ON_LINE: f32 = 0.35;
const CALM_AT_CORNER: f32 = 0.2;

/// As a share of a body's size: longer than the edges of a scan.
const SHORT: f32 = 0.05;
/// The same share. One edge this long was designed, however it ends.
const LONG: f32 = 0.5;

/// An edge that is bent enough to be a crease.
#[derive(Clone, Copy)]
pub struct Fold {
    pub half: u32,
    /// In degrees, positive where convex.
    pub bend: f32,
    pub length: f32,
    /// The mean of the verdicts on its ends: 1 for tidy, 0 for untidy.
    pub tidiness: f32,
    pub dangles: bool,
}

#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub enum Joint {
    /// The middle of a straight fold.
    Straight,
    Tidy,
    Untidy,
    #[default]
    Dangling,
}

pub struct Folds {
    pub folds: Vec<Fold>,
    pub ends: Vec<[u32; 2]>,
    /// For each end of each fold.
    pub joints: Vec<[Joint; 2]>,
    /// Linked wherever a fold runs on at much the same angle.
    pub chains: Chains,
}

impl Folds {
    /// `halves` are the edges that bend by more than `limit` degrees.
    pub fn new(surface: &Surface, halves: &[u32], limit: f32) -> Self {
        let mesh = &surface.mesh;
        let fold = |&half: &u32| Fold {
            half,
            bend: surface.bend(half),
            length: mesh.along(half).length(),
            tidiness: 0.0,
            dangles: false,
        };
        let mut folds: Vec<Fold> = halves
            .par_iter()
            .with_min_len(FINE_GRAIN)
            .map(fold)
            .collect();
        let ends: Vec<[u32; 2]> = halves.iter().map(|&half| mesh.ends(half)).collect();
        let (chains, joints) = Chains::new(&ends, |meeting, pairs| {
            let arm = |&end: &End| Arm::new(surface, &folds[end.segment()], end);
            let arms: Vec<Arm> = meeting.iter().map(arm).collect();
            let way_on = |from: usize, to: usize| {
                let (from, to) = (&arms[from], &arms[to]);
                Some(from.turn_into(to)).filter(|&cosine| {
                    cosine > RUNS_ON && (arms.len() == 2 || from.change_to(to) < THROUGH_JUNCTION)
                })
            };
            link_straightest(meeting, way_on, pairs);
            judge(surface, &arms, limit)
        });
        for chain in chains.iter() {
            let size = surface.bodies.of(folds[chain[0].segment()].half).size;
            weigh(chain, &joints, size, &mut folds);
        }
        Self {
            folds,
            ends,
            joints,
            chains,
        }
    }

    /// Whether a chain is closed, or ends tidily at both ends.
    pub fn is_whole(&self, chain: &[End]) -> bool {
        let ends = [chain[0], chain[chain.len() - 1].opposite()];
        ends[0].vertex(&self.ends) == ends[1].vertex(&self.ends)
            || ends
                .iter()
                .all(|end| self.joints[end.segment()][end.side()] == Joint::Tidy)
    }

    /// The share of each group's length that is tidy, or 1 if it has none.
    pub fn tidiness_by(&self, count: usize, group: impl Fn(usize) -> usize) -> Vec<f32> {
        let mut sums = vec![[f64::MIN_POSITIVE; 2]; count];
        for (index, fold) in self.folds.iter().enumerate() {
            let sum = &mut sums[group(index)];
            *sum = [
                sum[0] + f64::from(fold.length * fold.tidiness),
                sum[1] + f64::from(fold.length),
            ];
        }
        sums.iter().map(|[tidy, all]| (tidy / all) as f32).collect()
    }
}

/// Gives a chain's folds the verdicts on the joints that they lie between. The tidy joints of a
/// short stretch prove nothing: they may divide what was one edge of a scan. `size` is the body's.
fn weigh(chain: &[End], joints: &[[Joint; 2]], size: f32, folds: &mut [Fold]) {
    let joint = |end: End| joints[end.segment()][end.side()];
    let is_tidy = |joint: Joint| matches!(joint, Joint::Tidy | Joint::Straight);
    for stretch in chain.split_inclusive(|end| !is_tidy(joint(end.opposite()))) {
        let is_short = stretch
            .iter()
            .map(|end| folds[end.segment()].length)
            .sum::<f32>()
            < SHORT * size;
        for run in
            stretch.split_inclusive(|end| !is_short && joint(end.opposite()) != Joint::Straight)
        {
            let verdicts = [joint(run[0]), joint(run[run.len() - 1].opposite())];
            for end in run {
                let fold = &mut folds[end.segment()];
                fold.tidiness = verdicts
                    .into_iter()
                    .filter(|&verdict| is_tidy(verdict))
                    .count() as f32
                    / 2.0;
                if fold.length > LONG * size {
                    fold.tidiness = 1.0;
                }
                fold.dangles = verdicts.contains(&Joint::Dangling);
            }
        }
    }
}

/// A fold as seen from one of its ends.
struct Arm {
    /// The half-edge that leaves the vertex.
    half: u32,
    direction: Vec3A,
    bend: f32,
}

impl Arm {
    fn new(surface: &Surface, fold: &Fold, end: End) -> Self {
        let half = if end.side() == 0 {
            fold.half
        } else {
            surface.twin(fold.half)
        };
        Self {
            half,
            direction: surface.mesh.along(half) / fold.length,
            bend: fold.bend,
        }
    }

    /// The cosine of the turn from this arm into another.
    fn turn_into(&self, other: &Self) -> f32 {
        -self.direction.dot(other.direction)
    }

    /// As a share of the greater bend.
    fn change_to(&self, other: &Self) -> f32 {
        (self.bend - other.bend).abs() / self.bend.abs().max(other.bend.abs())
    }
}

fn judge(surface: &Surface, arms: &[Arm], limit: f32) -> Joint {
    // The sharpest of the other edges here, as a share of the faintest fold.
    let unrest = || {
        let cos_limit = limit.to_radians().cos();
        let others = surface
            .edges_around(arms[0].half)
            .map(|half| surface.cos_bend(half));
        let sharpest = others
            .filter(|&cos_bend| cos_bend >= cos_limit)
            .fold(1.0, f32::min);
        sharpest.acos().to_degrees() / arms.iter().map(|arm| arm.bend.abs()).fold(180.0, f32::min)
    };
    let is_tidy = match arms {
        [only] if !surface.is_on_border(only.half) => return Joint::Dangling,
        [_] => unrest() < CALM_AT_BORDER,
        [a, b] if a.turn_into(b) > SAME && a.change_to(b) < SAME_FOLD => return Joint::Straight,
        [a, b] => {
            let shares_plane = |a: &Arm, b: &Arm| {
                surface
                    .normal(face_of(a.half))
                    .dot(surface.normal(face_of(surface.twin(b.half))))
                    > ONE_PLANE
            };
            let runs_on = a.turn_into(b) > RUNS_ON;
            a.change_to(b) < EQUAL
                || runs_on && (shares_plane(a, b) || shares_plane(b, a))
                || (runs_on && a.change_to(b) < STEADY || surface.is_on_border(a.half))
                    && unrest() < CALM_ON_LINE
        }
        _ => {
            // Where every edge is steep, as in the folds of a coarse scan, calm proves nothing.
            let is_regular = || {
                arms.windows(2)
                    .any(|pair| pair[0].change_to(&pair[1]) < EQUAL)
            };
            arms.iter()
                .any(|arm| (arm.bend.abs() - 90.0).abs() < SQUARE)
                || (arms.len() <= MOST_ARMS || is_regular()) && unrest() < CALM_AT_CORNER
        }
    };
    if is_tidy { Joint::Tidy } else { Joint::Untidy }
}
