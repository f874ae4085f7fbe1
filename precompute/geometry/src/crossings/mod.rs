//! Lines along which surfaces pass through each other, within a part and between instances.

mod pieces;
mod triangles;

use std::sync::atomic::AtomicU64;
use std::sync::atomic::Ordering::Relaxed;

use drypoint_cache::{Geometry, Instance, InstanceId, LineKind, Lines, Model, Seams};
use glam::{Affine3A, DAffine3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use self::pieces::{Hull, Piece, Pieces};
use self::triangles::{Placed, Triangle, crossing};
use crate::chain::network_spans;
use crate::polylines::{Polylines, Segment, fold_strength};
use crate::sets::Sets;
use crate::tree::{Aabb, Tree};

/// In a part's coordinates, points this near a plane are on it: files round to six digits or so.
const MARGIN: f32 = 4e-6;
/// Lines that span less than this are dropped: where separate surfaces cross, and where one smooth
/// surface crosses itself, as the folded faces of a scan do.
const CRUMBS: [f32; 2] = [0.001, 0.04];
/// Pieces that are near along the surface and narrower than this could give only crumbs.
const CRUMB_PIECE: f32 = 0.06;
/// Two pieces this narrow cannot loop round to cross by way of a third unless their normals turn.
const NARROW_PIECE: f32 = 0.2;
/// Radians. A connected surface whose normals differ by less is a height field.
const HEIGHT_FIELD: f32 = 2.8;

/// Where a part passes through itself.
pub fn self_intersections(geometry: &Geometry) -> Lines {
    let part = Pieces::new(geometry);
    let neighbours = part.neighbours();
    let mut patches = Sets::new(part.pieces.len());
    for (others, piece) in neighbours.iter().zip(0..) {
        others.iter().for_each(|&other| patches.join(piece, other));
    }
    let (patch_of, _) = patches.labels();
    let budget = Budget::new(geometry.faces.len());

    let search = |(pair, near): &mut (Pair, Vec<u32>), index: usize| {
        let (this, beside) = (&part.pieces[index], &neighbours[index]);
        near.clear();
        near.extend(beside.iter().flat_map(|&other| &neighbours[other as usize]));
        if budget.is_left() {
            part.tree.search(&this.hull.bounds.grown(MARGIN), |other| {
                let is_beside = other as usize == index || beside.contains(&other);
                let that = &part.pieces[other as usize];
                if other as usize >= index
                    && !((is_beside || near.contains(&other)) && run_on(this, that, is_beside))
                {
                    pair.cross(
                        [this, that],
                        CRUMBS[usize::from(patch_of[index] == patch_of[other as usize])],
                    );
                }
            });
        }
        std::mem::take(&mut pair.found)
    };
    let start = || (Pair::new([&part, &part], None, MARGIN, &budget), Vec::new());
    let pieces = (0..part.pieces.len()).into_par_iter().with_min_len(64);
    let found: Vec<_> = pieces.map_init(start, search).collect();
    if budget.is_left() {
        chained(&found.concat(), MARGIN).finish()
    } else {
        Lines::default()
    }
}

/// Whether two pieces that are near along the surface merely continue each other.
fn run_on(a: &Piece, b: &Piece, is_beside: bool) -> bool {
    let span = a
        .hull
        .bounds
        .size()
        .length()
        .max(b.hull.bounds.size().length());
    let turn = || a.hull.axis.dot(b.hull.axis).clamp(-1.0, 1.0).acos() + a.spread + b.spread;
    span < CRUMB_PIECE
        || (is_beside || span < NARROW_PIECE)
            && turn().max(2.0 * a.spread.max(b.spread)) < HEIGHT_FIELD
}

/// Where instances pass through each other. Each line is given on the smaller of the two.
pub fn seams(model: &Model) -> Seams {
    let pairs = overlapping_instances(model);
    let mut is_needed = vec![false; model.parts.len()];
    for instance in pairs.as_flattened() {
        is_needed[model.instances[instance.index()].part] = true;
    }
    let parts = model.parts.par_iter().zip(is_needed);
    let parts: Vec<_> = parts
        .map(|(part, is_needed)| is_needed.then(|| Pieces::new(&part.geometry)))
        .collect();
    let budget = Budget::new(
        model
            .instances
            .iter()
            .map(|instance| model.parts[instance.part].geometry.faces.len())
            .sum(),
    );
    let seam = |sides: &[InstanceId; 2]| {
        let [a, b] = sides.map(|side| &model.instances[side.index()]);
        match (&parts[a.part], &parts[b.part]) {
            (Some(first), Some(second)) if budget.is_left() => between(
                [first, second],
                a.transform.inverse() * b.transform,
                &budget,
            ),
            _ => Polylines::default(),
        }
    };
    let found: Vec<Polylines> = pairs.par_iter().map(seam).collect();
    if !budget.is_left() {
        return Seams::default();
    }
    let (mut lines, mut sides) = (Polylines::default(), Vec::new());
    for (seam, pair) in found.into_iter().zip(pairs) {
        sides.extend(std::iter::repeat_n(pair, seam.polylines.len()));
        lines.append(seam);
    }
    Seams {
        lines: lines.finish(),
        sides: sides.into(),
    }
}

fn bounds_of(geometry: &Geometry) -> Aabb {
    Aabb::of(geometry.bounds.map(Vec3A::from))
}

fn single(transform: DAffine3) -> Affine3A {
    Affine3A::from_cols_array(&transform.to_cols_array().map(|entry| entry as f32))
}

/// The instances whose boxes overlap, the smaller first. One that repeats another is left out.
fn overlapping_instances(model: &Model) -> Vec<[InstanceId; 2]> {
    let mut seen = FxHashSet::default();
    let is_solid = |instance: &Instance| !model.parts[instance.part].geometry.faces.is_empty();
    let mut instances: Vec<(&Instance, u32)> = model
        .instances
        .iter()
        .zip(0..)
        .filter(|(instance, _)| {
            is_solid(instance)
                && seen.insert((
                    instance.part,
                    instance.transform.to_cols_array().map(f64::to_bits),
                ))
        })
        .collect();
    instances.sort_by_key(|(instance, _)| instance.transform.matrix3.x_axis.length().to_bits());

    let [low, high] = model.bounds;
    let to_unit = DAffine3::from_scale(glam::DVec3::splat(low.distance(high).recip()))
        * DAffine3::from_translation(-low);
    let placed = |(instance, _): &(&Instance, u32)| {
        bounds_of(&model.parts[instance.part].geometry)
            .moved(&single(to_unit * instance.transform))
            .grown(f32::EPSILON)
    };
    let boxes: Vec<Aabb> = instances.iter().map(placed).collect();
    let tree = Tree::new(&boxes);
    let mut pairs = Vec::new();
    for (bounds, this) in boxes.iter().zip(0..) {
        tree.search(bounds, |other| {
            if other > this {
                pairs.push([this, other].map(|index| InstanceId(instances[index as usize].1)));
            }
        });
        if pairs.len() > MOST_PAIRS + 32 * boxes.len() {
            return Vec::new();
        }
    }
    pairs
}

/// Beyond this many overlaps, and a few for each instance, a scene is a tangle: see [`Budget`].
const MOST_PAIRS: usize = 4_000_000;

/// The lines on the first part where the second, which `to_first` moves to it, passes through.
fn between(
    parts @ [first, second]: [&Pieces; 2],
    to_first: DAffine3,
    budget: &Budget,
) -> Polylines {
    let (to_second, to_first) = (single(to_first.inverse()), single(to_first));
    // Placements are rounded too, and the larger part's own rounding is larger.
    let margin = 2.0 * MARGIN + 0.25 * MARGIN * to_first.matrix3.x_axis.length();
    let mut near = Vec::new();
    first.tree.search(
        &bounds_of(second.geometry).moved(&to_first).grown(margin),
        |piece| near.push(piece),
    );
    let search = |run: &[u32]| {
        let mut pair = Pair::new(parts, Some(&to_first), margin, budget);
        for this in run
            .iter()
            .map(|&piece| &first.pieces[piece as usize])
            .take_while(|_| budget.is_left())
        {
            let query = this.hull.bounds.grown(margin).moved(&to_second);
            second.tree.search(&query, |other| {
                pair.cross([this, &second.pieces[other as usize]], CRUMBS[0])
            });
        }
        std::mem::take(&mut pair.found)
    };
    chained(
        &near
            .par_chunks(256)
            .map(search)
            .collect::<Vec<_>>()
            .concat(),
        margin,
    )
}

/// A limit on work. A heap of random faces crosses itself a quadratic number of times, and its lines
/// would be a blot: it gets none. Whether the limit is reached does not depend on the order of work.
struct Budget {
    spent: AtomicU64,
    most: u64,
}

impl Budget {
    /// What a crossing costs, in comparisons of two boxes.
    const CROSSING: usize = 1000;

    fn new(faces: usize) -> Self {
        Self {
            spent: AtomicU64::new(0),
            most: 2_000_000_000 + 2000 * faces as u64,
        }
    }

    fn is_left(&self) -> bool {
        self.spent.load(Relaxed) <= self.most
    }
}

#[derive(Clone, Copy)]
struct Crossing {
    ends: [Vec3A; 2],
    normals: [Vec3A; 2],
    /// In the first part.
    face: u32,
    /// The line that it is part of is kept if it spans this much.
    least_span: f32,
}

/// Compares pieces of two parts, or of one part twice, in the coordinates of the first.
struct Pair<'a> {
    parts: [&'a Pieces<'a>; 2],
    placed: [Placed<'a>; 2],
    margin: f32,
    budget: &'a Budget,
    spent: usize,
    candidates: [Vec<Triangle>; 2],
    found: Vec<Crossing>,
}

impl<'a> Pair<'a> {
    fn new(
        parts: [&'a Pieces<'a>; 2],
        to_first: Option<&'a Affine3A>,
        margin: f32,
        budget: &'a Budget,
    ) -> Self {
        let placed = |side: usize, transform| Placed {
            geometry: parts[side].geometry,
            transform,
        };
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

    fn cross(&mut self, pieces: [&Piece; 2], least_span: f32) {
        let faces = [0, 1].map(|side| self.parts[side].faces(pieces[side]));
        let moved = self.placed[1]
            .transform
            .map(|transform| pieces[1].hull.moved(transform));
        let mut hulls: [Hull; 2] = [pieces[0].hull, moved.unwrap_or(pieces[1].hull)];
        let is_same = std::ptr::eq(pieces[0], pieces[1]) && moved.is_none();
        self.charge(20 + 5 * (faces[0].len() + faces[1].len()));
        // The side with fewer faces goes first: often none is left, and otherwise its box shrinks.
        for side in if faces[0].len() <= faces[1].len() {
            [0, 1]
        } else {
            [1, 0]
        } {
            let (placed, candidates) = (&self.placed[side], &mut self.candidates[side]);
            let admitted = faces[side]
                .iter()
                .filter(|&&face| hulls[1 - side].admits(placed.corners(face), self.margin));
            candidates.clear();
            candidates.extend(admitted.map(|&face| placed.triangle(face)));
            if candidates.is_empty() {
                return;
            }
            hulls[side].bounds = candidates
                .iter()
                .fold(Aabb::EMPTY, |all, triangle| all.union(triangle.bounds));
        }
        let (before, [first, second]) = (self.found.len(), &self.candidates);
        for a in first {
            let bounds = a.bounds.grown(self.margin);
            for b in second
                .iter()
                .filter(|b| bounds.overlaps(&b.bounds) && !(is_same && b.face <= a.face))
            {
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
            self.budget
                .spent
                .fetch_add(std::mem::take(&mut self.spent) as u64, Relaxed);
        }
    }
}

impl Drop for Pair<'_> {
    fn drop(&mut self) {
        self.budget.spent.fetch_add(self.spent as u64, Relaxed);
    }
}

/// Joins crossings whose ends meet, and drops the crumbs.
fn chained(found: &[Crossing], margin: f32) -> Polylines {
    let positions: Vec<Vec3A> = found.iter().flat_map(|crossing| crossing.ends).collect();
    let boxes: Vec<_> = positions
        .iter()
        .map(|&position| Aabb::of([position]))
        .collect();
    let (tree, mut joints) = (Tree::new(&boxes), Sets::new(positions.len()));
    for (point, index) in boxes.iter().zip(0..) {
        tree.search(&point.grown(4.0 * margin), |other| {
            joints.join(index, other)
        });
    }
    let ends: Vec<[u32; 2]> = (0..found.len() as u32)
        .map(|index| [0, 1].map(|side| joints.find(2 * index + side)))
        .collect();
    let (mut seen, mut segments) = (FxHashSet::default(), Vec::new());
    for ((crossing, &[a, b]), span) in found
        .iter()
        .zip(&ends)
        .zip(network_spans(&ends, &positions))
    {
        if a != b && span >= crossing.least_span && seen.insert([a.min(b), a.max(b)]) {
            segments.push(Segment {
                ends: [a, b],
                kinds: LineKind::Intersection.into(),
                edges: [crossing.face * 3; 2],
                normals: crossing.normals,
                importance: fold_strength(crossing.normals[0].dot(crossing.normals[1])),
            });
        }
    }
    Polylines::new(&segments, &positions)
}
