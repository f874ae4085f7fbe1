//! Compares the faces of two pieces, within a limit on the work.

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use glam::{Affine3A, Vec3A};

use super::pieces::{Piece, Pieces};
use super::triangles::{Placed, Triangle, crossing};
use crate::tree::Aabb;

/// Up to this many pairs of faces are compared one by one.
const FEW_PAIRS: usize = 256;

/// A limit on work. A heap of random faces crosses itself a quadratic number of times, and its lines
/// would be a blot: it gets none. Whether the limit is reached does not depend on the order of work.
pub struct Budget {
    spent: AtomicU64,
    most: u64,
}

impl Budget {
    /// What a crossing costs, in comparisons of two boxes.
    const CROSSING: usize = 300;

    pub fn new(faces: usize) -> Self {
        Self {
            spent: AtomicU64::new(0),
            most: 2_000_000_000 + 2000 * faces as u64,
        }
    }

    pub fn is_left(&self) -> bool {
        self.spent.load(Relaxed) <= self.most
    }
}

#[derive(Clone, Copy)]
pub struct Crossing {
    pub ends: [Vec3A; 2],
    pub normals: [Vec3A; 2],
    /// In the first part.
    pub face: u32,
    /// The line that it is part of is kept if it spans this much.
    pub least_span: f32,
}

/// Compares pieces of two parts, or of one part twice, in the coordinates of the first.
pub struct Pair<'a> {
    parts: [&'a Pieces<'a>; 2],
    placed: [Placed<'a>; 2],
    margin: f32,
    budget: &'a Budget,
    spent: usize,
    candidates: [Vec<Triangle>; 2],
    pub found: Vec<Crossing>,
}

impl<'a> Pair<'a> {
    pub fn new(
        parts: [&'a Pieces<'a>; 2],
        to_first: Option<&'a Affine3A>,
        margin: f32,
        budget: &'a Budget,
    ) -> Self {
        let placed = |side: usize, transform| Placed::new(parts[side].geometry, transform);
        Self {
            parts,
            placed: [placed(0, None), placed(1, to_first)],
            margin,
            budget,
            spent: 0,
            candidates: Default::default(),
            found: Vec::new(),
        }
    }

    pub fn cross(&mut self, pieces: [&Piece; 2], least_span: f32) {
        if !self.budget.is_left() {
            return;
        }
        let mut candidates = std::mem::take(&mut self.candidates);
        if self.admit(pieces, &mut candidates) && !touch_at_most_once(&candidates, self.margin) {
            let is_same = std::ptr::eq(pieces[0], pieces[1]) && self.placed[1].transform.is_none();
            let [first, second] = &mut candidates;
            self.compare([first, second], is_same, least_span);
        }
        self.candidates = candidates;
    }

    /// Lists the faces of each piece that reach into the other's hull. False if either has none.
    fn admit(&mut self, pieces: [&Piece; 2], candidates: &mut [Vec<Triangle>; 2]) -> bool {
        let faces = [0, 1].map(|side| self.parts[side].faces(pieces[side]));
        let mut hulls = [0, 1].map(|side| self.parts[side].hull(pieces[side]));
        if let Some(transform) = self.placed[1].transform {
            hulls[1] = hulls[1].moved(transform);
        }
        self.charge(20 + 5 * (faces[0].len() + faces[1].len()));
        // The side with fewer faces goes first: often none is left, and otherwise its box shrinks.
        let fewer = usize::from(faces[1].len() < faces[0].len());
        for side in [fewer, 1 - fewer] {
            let (placed, candidates) = (&self.placed[side], &mut candidates[side]);
            let admitted = faces[side]
                .iter()
                .filter(|&&face| hulls[1 - side].admits(placed.corners(face), self.margin));
            candidates.clear();
            candidates.extend(admitted.map(|&face| placed.triangle(face)));
            if candidates.is_empty() {
                return false;
            }
            hulls[side].bounds = bounds_of(candidates);
        }
        true
    }

    /// Halves the longer list, and holds each half against the faces of the other that reach it.
    fn compare(&mut self, lists: [&mut [Triangle]; 2], is_same: bool, least_span: f32) {
        let [first, second] = lists;
        if first.len() * second.len() <= FEW_PAIRS || first.len().min(second.len()) < 8 {
            return self.compare_each([first, second], is_same, least_span);
        }
        self.charge(4 * (first.len() + second.len()));
        let is_first_longer = first.len() >= second.len();
        let (longer, other) = match is_first_longer {
            true => (first, second),
            false => (second, first),
        };
        // A piece's faces come in the order of a flood, so halves by count would be rings.
        let centres = Aabb::of(longer.iter().map(|triangle| triangle.bounds.centre()));
        let (axis, middle) = (centres.size().max_position(), centres.centre());
        let below = partition(longer, |triangle| {
            triangle.bounds.centre()[axis] < middle[axis]
        });
        let (low, high) = longer.split_at_mut(below.clamp(longer.len() / 8, longer.len() * 7 / 8));
        for half in [low, high] {
            let reach = bounds_of(half).grown(self.margin);
            let count = partition(other, |triangle| triangle.bounds.overlaps(&reach));
            let lists = match is_first_longer {
                true => [half, &mut other[..count]],
                false => [&mut other[..count], half],
            };
            self.compare(lists, is_same, least_span);
        }
    }

    fn compare_each(&mut self, [first, second]: [&[Triangle]; 2], is_same: bool, least_span: f32) {
        let before = self.found.len();
        for a in first {
            let bounds = a.bounds.grown(self.margin);
            let is_near =
                |b: &&Triangle| bounds.overlaps(&b.bounds) && !(is_same && b.face <= a.face);
            for b in second.iter().filter(is_near) {
                if let Some(ends) = crossing(&self.placed, [a, b], self.margin) {
                    self.found.push(Crossing {
                        ends,
                        normals: [a.normal, b.normal],
                        face: a.face,
                        least_span,
                    });
                }
            }
        }
        self.charge(first.len() * second.len() + Budget::CROSSING * (self.found.len() - before));
    }

    /// Threads would queue for the shared count if each told it of every step.
    fn charge(&mut self, work: usize) {
        self.spent += work;
        if self.spent > 100_000 {
            let spent = std::mem::take(&mut self.spent);
            self.budget.spent.fetch_add(spent as u64, Relaxed);
        }
    }
}

impl Drop for Pair<'_> {
    fn drop(&mut self) {
        self.budget.spent.fetch_add(self.spent as u64, Relaxed);
    }
}

/// Whether a plane parts two long lists of faces, but for one point on it. The faces round the tip
/// of a cone all touch there, so no box or slab would tell them apart.
fn touch_at_most_once(lists: &[Vec<Triangle>; 2], margin: f32) -> bool {
    if lists[0].len() * lists[1].len() <= FEW_PAIRS {
        return false;
    }
    let corners = |side: usize| lists[side].iter().flat_map(|triangle| triangle.corners);
    let middle = |side: usize| corners(side).sum::<Vec3A>() / lists[side].len() as f32;
    let Some(across) = (middle(1) - middle(0)).try_normalize() else {
        return false;
    };
    let plane = corners(1).map(|at| at.dot(across)).fold(f32::MAX, f32::min);
    let reaching = Aabb::of(corners(0).filter(|at| at.dot(across) >= plane - margin));
    reaching.size().max_element() <= 0.0 && corners(0).all(|at| at.dot(across) <= plane + margin)
}

fn bounds_of(triangles: &[Triangle]) -> Aabb {
    let boxes = triangles.iter().map(|triangle| triangle.bounds);
    boxes.fold(Aabb::EMPTY, Aabb::union)
}

/// Moves those that pass `test` to the front, and counts them.
fn partition(triangles: &mut [Triangle], test: impl Fn(&Triangle) -> bool) -> usize {
    let mut count = 0;
    for index in 0..triangles.len() {
        let passes = test(&triangles[index]);
        triangles.swap(count, index);
        count += usize::from(passes);
    }
    count
}
