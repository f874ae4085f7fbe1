//! How far each part moves.
//!
//! Parts are placed in the order of assembly. Each starts where its seat has gone, moves until it is
//! beyond everything in its way, and then further while that lets it and its neighbours be seen.
//! A sub-assembly is spread by itself first, and then moves as one, so its parts stay near each other.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Affine3A, Mat3A, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use super::body::Body;
use super::bvh::{Bounds, GrowingBvh, Ray};
use super::shape::direction_key;
use super::{Guide, Removal};

/// The gap that a part leaves is these shares of the model's size and of its own, though the
/// first never counts for more than the part's own size.
const GAP_BY_MODEL: f32 = 0.04;
const GAP_BY_PART: f32 = 0.12;
/// Parts that overlap by less than this share of the model do not stand in each other's way.
const NEAR_MISS: f32 = 5e-5;
/// Sight is judged on this many of a part's samples, less those that it hides itself.
const SIGHT_SAMPLES: usize = 48;
/// A part that moves should show this share of itself, and leave that share of each one behind it.
const SHOWN: f32 = 0.7;
const LEFT_SHOWN: f32 = 0.4;
/// How many longer moves are tried, and what each costs against a share that stays hidden.
const TRIES: u8 = 10;
const COST_OF_TRY: f32 = 0.02;
/// Like parts move equally far, unless one must go more than this many times as far as another.
const LIKE_DISTANCE: f32 = 1.7;

/// Where a part ends up.
#[derive(Clone, Copy, Default)]
pub struct Placement {
    pub offset: Vec3A,
    /// The part of `offset` that it does not owe to its seat.
    pub own: Vec3A,
}

pub struct Spreader<'a> {
    bodies: &'a [Body],
    guides: &'a [Guide],
    /// The model's size in the file's units.
    scale: f64,
    to_eye: Vec3A,
    spacing: f32,
    placed: GrowingBvh,
    pub placements: Vec<Placement>,
    /// For each part, the points that it would show by itself, before it moves.
    fronts: Arc<Vec<Vec<Vec3A>>>,
    /// For each part that is placed, those that nothing hides so far, where they now are.
    shown: Vec<Vec<Vec3A>>,
}

/// A removal that is about to be placed.
struct Mover<'r> {
    removal: &'r Removal,
    /// For each of its parts, where that lies against the first.
    within: Vec<Placement>,
    start: Vec3A,
    least_distance: f32,
}

impl<'a> Spreader<'a> {
    pub fn new(
        bodies: &'a [Body],
        guides: &'a [Guide],
        scale: f64,
        to_eye: Vec3A,
        spacing: f32,
    ) -> Self {
        let front = |body: &Body| {
            let facing = body
                .samples(SIGHT_SAMPLES)
                .filter(|own| own.normal.dot(to_eye) > 0.1);
            let points = facing.map(|sample| sample.position + to_eye * body.play);
            points
                .filter(|&point| !hides(body, point, to_eye))
                .collect()
        };
        Self {
            placed: GrowingBvh::default(),
            placements: vec![Placement::default(); bodies.len()],
            fronts: Arc::new(bodies.par_iter().map(front).collect()),
            shown: vec![Vec::new(); bodies.len()],
            bodies,
            guides,
            scale,
            to_eye,
            spacing,
        }
    }

    fn place(&mut self, part: usize, offset: Vec3A, own: Vec3A) {
        let (body, to_eye) = (&self.bodies[part], self.to_eye);
        self.placements[part] = Placement { offset, own };
        self.shown[part] = self.unhidden(part, offset);
        for other in self.placed.swept(body.bounds.shifted(offset), -to_eye) {
            self.shown[other].retain(|&point| !hides(body, point - offset, to_eye));
        }
        self.placed.insert(body.bounds.shifted(offset), part);
    }

    /// Where the parts of a sub-assembly go when it comes apart by itself.
    fn within(&self, removal: &Removal) -> Vec<Placement> {
        if removal.within.is_empty() {
            return vec![Placement::default(); removal.parts.len()];
        }
        let mut alone = Self {
            placed: GrowingBvh::default(),
            placements: vec![Placement::default(); self.bodies.len()],
            fronts: self.fronts.clone(),
            shown: vec![Vec::new(); self.bodies.len()],
            ..*self
        };
        alone.spread(&removal.parts, &removal.within);
        let parts = removal.parts.iter();
        parts.map(|&part| alone.placements[part]).collect()
    }

    /// Places `parts`, of which those in no round stay where they are.
    pub fn spread(&mut self, parts: &[usize], rounds: &[Vec<Removal>]) {
        let leaving: FxHashSet<_> = rounds.iter().flatten().flat_map(|own| &own.parts).collect();
        for &part in parts.iter().filter(|part| !leaving.contains(part)) {
            self.place(part, Vec3A::ZERO, Vec3A::ZERO);
        }
        for round in rounds.iter().rev() {
            let mut movers = Vec::new();
            for removal in round {
                let start = removal
                    .seat
                    .map_or(Vec3A::ZERO, |seat| self.placements[seat].offset);
                if let Guide::By(by) = self.guides[removal.parts[0]] {
                    let by = (by / self.scale).as_vec3a();
                    self.place(removal.parts[0], start + by, by);
                } else {
                    let within = self.within(removal);
                    movers.push(Mover {
                        least_distance: self.least_distance(removal, &within, start),
                        removal,
                        within,
                        start,
                    });
                }
            }
            let line = |mover: &Mover| direction_key(mover.removal.direction.abs());
            movers.sort_by(|a, b| {
                line(a)
                    .cmp(&line(b))
                    .then(a.least_distance.total_cmp(&b.least_distance))
            });
            let are_alike = |a: &Mover, b: &Mover| {
                line(a) == line(b) && b.least_distance <= LIKE_DISTANCE * a.least_distance
            };
            for alike in movers.chunk_by(are_alike) {
                let distance = self.best_distance(alike);
                for Mover {
                    removal,
                    within,
                    start,
                    ..
                } in alike
                {
                    // Those placed just now may stand in its way.
                    let own = removal.direction
                        * distance.max(self.least_distance(removal, within, *start));
                    self.place(removal.parts[0], start + own, own);
                    for (&part, placed) in removal.parts.iter().zip(within).skip(1) {
                        self.place(part, start + own + placed.offset, placed.own);
                    }
                }
            }
        }
    }

    fn gap(&self, removal: &Removal) -> f32 {
        let size = self.bodies[removal.parts[0]].size;
        self.spacing * (GAP_BY_MODEL.min(size) + GAP_BY_PART * size)
    }

    /// The move that leaves a gap between the parts' rear and all that is placed in their way.
    fn least_distance(&self, removal: &Removal, within: &[Placement], start: Vec3A) -> f32 {
        let members = || {
            removal
                .parts
                .iter()
                .zip(within)
                .map(|(&part, own)| (part, own.offset))
        };
        let direction = removal.direction;
        let across = Vec3A::AXES[direction.abs().min_position()]
            .reject_from(direction)
            .normalize();
        let frame = Mat3A::from_cols(across, direction.cross(across), direction).transpose();
        let to_frame = |part: usize, offset: Vec3A| Affine3A {
            matrix3: frame * self.bodies[part].to_model.matrix3,
            translation: frame * (self.bodies[part].to_model.translation + offset),
        };
        let outline = Bounds::of(members().flat_map(|(part, offset)| {
            let (to_frame, corners) = (
                to_frame(part, start + offset),
                self.bodies[part].shape.triangles.as_flattened(),
            );
            corners
                .iter()
                .map(move |&corner| to_frame.transform_point3a(corner))
        }));
        let (gap, rear) = (self.gap(removal), outline.middle.z - outline.half.z);
        // A part that was fixed to another moves by the gap at least.
        let front = Cell::new(if removal.seat.is_some() {
            rear
        } else {
            rear - gap
        });
        let is_in_way = |own: Bounds| {
            let apart = (own.middle - outline.middle).abs() - own.half - outline.half;
            apart.x.max(apart.y) < -NEAR_MISS && own.middle.z + own.half.z > front.get()
        };
        let bounds = Bounds::around(
            members().map(|(part, offset)| self.bodies[part].bounds.shifted(offset)),
        );
        for other in self
            .placed
            .swept(bounds.shifted(start - direction * gap), direction)
        {
            let (to_frame, shape) = (
                to_frame(other, self.placements[other].offset),
                &self.bodies[other].shape,
            );
            for face in shape
                .bvh
                .find(|bounds| is_in_way(bounds.transformed(&to_frame)))
            {
                let own =
                    Bounds::of(shape.triangles[face].map(|at| to_frame.transform_point3a(at)));
                if is_in_way(own) {
                    front.set(own.middle.z + own.half.z);
                }
            }
        }
        front.get() - rear + gap
    }

    /// One distance for all of `movers`, of which the last needs the longest.
    fn best_distance(&self, movers: &[Mover]) -> f32 {
        let Mover {
            removal,
            least_distance,
            ..
        } = movers[movers.len() - 1];
        let (step, mut best) = (self.gap(removal), (f32::INFINITY, least_distance));
        for tries in (0..TRIES).map(f32::from) {
            if COST_OF_TRY * tries >= best.0 {
                break;
            }
            let distance = least_distance + tries * step;
            let hidden = |own: &Mover| {
                self.hidden(
                    own.removal.parts[0],
                    own.start + own.removal.direction * distance,
                )
            };
            let hidden: Vec<f32> = movers.par_iter().map(hidden).collect();
            let cost =
                hidden.iter().sum::<f32>() / (movers.len() as f32).sqrt() + COST_OF_TRY * tries;
            if cost < best.0 {
                best = (cost, distance);
            }
        }
        best.1
    }

    /// By how much the part at `offset`, and those behind it, would fall short of being seen.
    fn hidden(&self, part: usize, offset: Vec3A) -> f32 {
        let body = &self.bodies[part];
        let lack = |part: usize, count: usize, wanted: f32| match self.fronts[part].len() {
            0 => 0.0,
            all => (wanted - count as f32 / all as f32).max(0.0),
        };
        let covered = self
            .placed
            .swept(body.bounds.shifted(offset), -self.to_eye)
            .map(|other| {
                let shown = &self.shown[other];
                let left = shown
                    .iter()
                    .filter(|&&point| !hides(body, point - offset, self.to_eye));
                lack(other, left.count(), LEFT_SHOWN) - lack(other, shown.len(), LEFT_SHOWN)
            });
        lack(part, self.unhidden(part, offset).len(), SHOWN) + covered.sum::<f32>()
    }

    /// The points of a part at `offset` that no placed part hides.
    fn unhidden(&self, part: usize, offset: Vec3A) -> Vec<Vec3A> {
        let mut points: Vec<Vec3A> = self.fronts[part]
            .iter()
            .map(|point| point + offset)
            .collect();
        for other in self
            .placed
            .swept(self.bodies[part].bounds.shifted(offset), self.to_eye)
        {
            let offset = self.placements[other].offset;
            points.retain(|&point| !hides(&self.bodies[other], point - offset, self.to_eye));
            if points.is_empty() {
                break;
            }
        }
        points
    }
}

fn hides(body: &Body, point: Vec3A, to_eye: Vec3A) -> bool {
    body.is_hit(&Ray::new(point, to_eye, f32::INFINITY), |_, _| true)
}
