//! An order in which the parts come off, and a direction for each.
//!
//! A part is free in a direction if nothing that is still there blocks it. Each direction remembers
//! one blocker, and is tested again only when that has gone. What happens when nothing is free is
//! in [`locked`].

mod locked;

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::locked::Blocker;
use super::body::Body;
use super::bvh::{Bounds, Bvh};
use super::{Guide, Removal};

/// What makes one free direction better than another. They weigh against each other only.
const FOR_AXIS: f32 = 2.0;
const FOR_LIFTING_OFF: f32 = 2.0;
const FOR_OUTWARD: f32 = 0.6;
const FOR_UPWARD: f32 = 0.4;
/// The set of the parts that are in no sub-assembly, and that of those that have been taken off.
const WHOLE: usize = 0;
const GONE: usize = usize::MAX;

pub struct Planner<'a> {
    bodies: &'a [Body],
    guides: &'a [Guide],
    /// For each part, its item.
    items: &'a [usize],
    up: Vec3A,
    bvh: Bvh,
    directions: Vec<Vec<Vec3A>>,
    /// For each part, the others that it touches, each with its own normal at a sample there.
    contacts: Vec<Vec<(usize, Vec3A)>>,
    /// For two parts that overlap, the lower first, [what to let pass](Body::overlap_with).
    overlaps: FxHashMap<[usize; 2], f32>,
    /// Parts block only those of their own set: the whole, or a sub-assembly that has left it.
    sets: Vec<usize>,
    set_count: usize,
    stays: Vec<bool>,
    known_blockers: FxHashMap<(usize, [i32; 3]), Vec<Blocker>>,
}

/// Which directions of one set's parts are free.
#[derive(Default)]
struct Freedom {
    /// A bit for each of a part's directions.
    free: FxHashMap<usize, u32>,
    /// For each blocker, the parts and directions that wait for it to go.
    waiting: FxHashMap<usize, Vec<(usize, usize)>>,
    /// The free parts by [`Planner::rank`].
    queue: BTreeSet<(bool, u32, usize, usize)>,
    /// For each item, how many of its copies are still there and not ready to go.
    held: FxHashMap<usize, usize>,
}

impl<'a> Planner<'a> {
    pub fn new(bodies: &'a [Body], guides: &'a [Guide], items: &'a [usize], up: Vec3A) -> Self {
        let bvh = Bvh::new(bodies.iter().map(|body| body.bounds).zip(0..).collect());
        let stays: Vec<bool> = guides.iter().map(|guide| *guide == Guide::Stays).collect();
        let contacts = |(part, body): (usize, &Body)| {
            let near = body.bounds.grown(Vec3A::splat(body.contact_reach()));
            let others = bvh.find(|bounds| !stays[part] && bounds.overlaps(&near));
            let others = others.filter(|&other| other != part);
            others
                .flat_map(|other| body.contacts(&bodies[other]).map(move |n| (other, n)))
                .collect()
        };
        let directions = |(body, guide): (&Body, &Guide)| match guide {
            Guide::By(offset) => vec![offset.normalize().as_vec3a()],
            _ => body.directions(),
        };
        let overlaps = bodies.par_iter().enumerate().flat_map_iter(|(part, body)| {
            let others = bvh.find(|bounds| bounds.overlaps(&body.bounds));
            let others = others.filter(move |&other| other > part);
            others
                .filter_map(move |other| Some(([part, other], body.overlap_with(&bodies[other])?)))
        });
        Self {
            overlaps: overlaps.collect(),
            contacts: bodies.par_iter().enumerate().map(contacts).collect(),
            directions: bodies.iter().zip(guides).map(directions).collect(),
            sets: vec![WHOLE; bodies.len()],
            set_count: 1,
            known_blockers: FxHashMap::default(),
            bodies,
            guides,
            items,
            up,
            bvh,
            stays,
        }
    }

    /// Rounds of removals, in order. Unless some part is told to stay, the largest does.
    pub fn take_apart(&mut self, parts: &[usize]) -> Vec<Vec<Removal>> {
        if !parts.iter().any(|&part| self.stays[part]) {
            let largest = self.largest(parts);
            largest.into_iter().for_each(|part| self.stays[part] = true);
        }
        let middle = Bounds::around(parts.iter().map(|&part| self.bodies[part].bounds)).middle;
        let mut left: BTreeSet<usize> = parts.iter().copied().filter(|&p| !self.stays[p]).collect();
        let ways = |&part: &usize| (0..self.directions[part].len()).map(move |way| (part, way));
        let mut untested: Vec<_> = left.iter().flat_map(ways).collect();
        let (mut freedom, mut rounds) = (Freedom::default(), Vec::new());
        left.iter()
            .for_each(|&part| *freedom.held.entry(self.items[part]).or_default() += 1);
        while !left.is_empty() {
            untested.retain(|(part, _)| left.contains(part));
            self.test(&std::mem::take(&mut untested), &mut freedom);
            let mut round = self.free_round(&freedom, middle);
            if round.is_empty() {
                round = self.locked_round(&left, middle);
            }
            if round.is_empty() {
                break;
            }
            for part in round.iter().flat_map(|removal| &removal.parts) {
                left.remove(part);
                let free = freedom.free.get(part).copied().unwrap_or(0);
                freedom.queue.remove(&self.rank(*part, free));
                if !self.is_ready(*part, free) {
                    freedom
                        .held
                        .entry(self.items[*part])
                        .and_modify(|held| *held -= 1);
                }
                untested.extend(freedom.waiting.remove(part).unwrap_or_default());
            }
            self.take_off(&mut round);
            rounds.push(round);
        }
        rounds
    }

    /// For each part, those that it touches or overlaps.
    pub fn neighbours(&self) -> Vec<Vec<usize>> {
        let contacts = self.contacts.iter().enumerate();
        let pairs =
            contacts.flat_map(|(part, own)| own.iter().map(move |contact| [part, contact.0]));
        let mut neighbours = vec![BTreeSet::new(); self.bodies.len()];
        for [a, b] in pairs.chain(self.overlaps.keys().copied()) {
            neighbours[a].insert(b);
            neighbours[b].insert(a);
        }
        neighbours.into_iter().map(Vec::from_iter).collect()
    }

    fn largest(&self, parts: &[usize]) -> Option<usize> {
        let unguided = parts
            .iter()
            .copied()
            .filter(|&part| self.guides[part] == Guide::Free);
        unguided
            .rev()
            .max_by(|&a, &b| self.bodies[a].bulk().total_cmp(&self.bodies[b].bulk()))
    }

    fn take_off(&mut self, round: &mut [Removal]) {
        let set = self.sets[round[0].parts[0]];
        for &part in round.iter().flat_map(|removal| &removal.parts) {
            self.sets[part] = GONE;
        }
        for removal in round {
            removal.seat = self.seat(removal, set);
            if removal.parts.len() > 1 {
                removal
                    .parts
                    .iter()
                    .for_each(|&part| self.sets[part] = self.set_count);
                self.set_count += 1;
                self.stays[removal.parts[0]] = true;
                removal.within = self.take_apart(&removal.parts);
            }
        }
    }

    fn overlap(&self, part: usize, other: usize) -> Option<f32> {
        self.overlaps
            .get(&[part.min(other), part.max(other)])
            .copied()
    }

    fn play(&self, part: usize, other: usize) -> f32 {
        let usual = self.bodies[part].play.min(self.bodies[other].play);
        self.overlap(part, other).unwrap_or(usual)
    }

    fn blockers(&self, part: usize, direction: Vec3A) -> impl Iterator<Item = usize> {
        let body = &self.bodies[part];
        self.bvh
            .swept(body.bounds, direction)
            .filter(move |&other| {
                other != part
                    && self.sets[other] == self.sets[part]
                    && body.is_blocked_by(&self.bodies[other], direction, self.play(part, other))
            })
    }

    fn test(&self, ways: &[(usize, usize)], freedom: &mut Freedom) {
        let first =
            |&(part, way): &(usize, usize)| self.blockers(part, self.directions[part][way]).next();
        let blockers: Vec<_> = ways.par_iter().map(first).collect();
        for (&(part, way), blocker) in ways.iter().zip(blockers) {
            if let Some(blocker) = blocker {
                freedom
                    .waiting
                    .entry(blocker)
                    .or_default()
                    .push((part, way));
            } else {
                let free = freedom.free.entry(part).or_default();
                freedom.queue.remove(&self.rank(part, *free));
                if !self.is_ready(part, *free) && self.is_ready(part, *free | 1 << way) {
                    freedom
                        .held
                        .entry(self.items[part])
                        .and_modify(|held| *held -= 1);
                }
                *free |= 1 << way;
                freedom.queue.insert(self.rank(part, *free));
            }
        }
    }

    /// Whether a part with these directions free would go now. A round one waits for its axis.
    fn is_ready(&self, part: usize, free: u32) -> bool {
        match self.bodies[part].is_along_axis(self.directions[part][0]) {
            true => free & 0b11 != 0,
            false => free != 0,
        }
    }

    /// Small parts go first, and like parts together.
    fn rank(&self, part: usize, free: u32) -> (bool, u32, usize, usize) {
        let (body, waits) = (&self.bodies[part], !self.is_ready(part, free));
        // Coarsely, so that rounding does not part the copies of an item.
        (waits, body.area.to_bits() >> 20, self.items[part], part)
    }

    /// The free copies of one item: if there is any whose copies can all go, the first of those.
    fn free_round(&self, freedom: &Freedom, middle: Vec3A) -> Vec<Removal> {
        let mut ready = freedom.queue.iter().take_while(|rank| !rank.0);
        let first = ready
            .find(|rank| freedom.held[&rank.2] == 0)
            .or(freedom.queue.first());
        let Some(&(waits, _, item, _)) = first else {
            return Vec::new();
        };
        let (copies, mut round) = (freedom.queue.iter(), Vec::new());
        for &(.., part) in copies.filter(|rank| (rank.0, rank.2) == (waits, item)) {
            let ways = self.directions[part].iter().zip(0..);
            let free = ways.filter(|(_, way)| freedom.free[&part] >> way & 1 == 1);
            let scored =
                free.map(|(&direction, _)| (self.score(part, direction, middle), direction));
            let best = scored.reduce(|best, own| if own.0 > best.0 + 1e-3 { own } else { best });
            round.extend(best.map(|(_, direction)| Removal::new(vec![part], direction)));
        }
        round
    }

    fn score(&self, part: usize, direction: Vec3A, middle: Vec3A) -> f32 {
        let body = &self.bodies[part];
        let contacts = self.contacts[part].iter();
        let contacts = contacts.filter(|(other, _)| self.sets[*other] == self.sets[part]);
        let behind = contacts
            .clone()
            .filter(|(_, normal)| is_behind(*normal, direction));
        FOR_AXIS * f32::from(body.is_along_axis(direction))
            + FOR_LIFTING_OFF * behind.count() as f32 / contacts.count().max(1) as f32
            + FOR_OUTWARD * (body.centroid - middle).normalize_or_zero().dot(direction)
            + FOR_UPWARD * self.up.dot(direction)
    }

    /// The part of `set` that the removed parts were fixed to: best, one that they lift off, and
    /// failing that one that they slide along and that holds them on all sides, as a shaft does.
    fn seat(&self, removal: &Removal, set: usize) -> Option<usize> {
        const LIFTED_OFF: f32 = 8.0;
        const ENCLOSING: f32 = 30.0;
        let mut contacts: Vec<_> = removal
            .parts
            .iter()
            .flat_map(|&part| &self.contacts[part])
            .collect();
        contacts.retain(|(other, _)| self.sets[*other] == set);
        contacts.sort_by_key(|(other, _)| *other);
        let is_lifted = |contact: &&(usize, Vec3A)| is_behind(contact.1, removal.direction);
        let only_slides = !contacts.iter().any(is_lifted);
        let weight = |own: &[&(usize, Vec3A)]| {
            let count = own.len() as f32;
            let one_sided = own.iter().map(|contact| contact.1).sum::<Vec3A>().length() / count;
            match only_slides {
                true => count * (1.0 + ENCLOSING * (1.0 - one_sided)),
                false => {
                    count
                        + (LIFTED_OFF - 1.0)
                            * own.iter().filter(|own| is_lifted(own)).count() as f32
                }
            }
        };
        let by_part = contacts.chunk_by(|a, b| a.0 == b.0);
        let touched = by_part.max_by(|a, b| weight(a).total_cmp(&weight(b)));
        touched.map(|own| own[0].0).or_else(|| {
            // A part that floats in a wide hole goes with the smallest part that it reaches into.
            let own = self.bodies[removal.parts[0]].bounds;
            let near = self.bvh.find(|bounds| bounds.overlaps(&own));
            let near = near.filter(|&other| self.sets[other] == set);
            near.min_by(|&a, &b| self.bodies[a].area.total_cmp(&self.bodies[b].area))
        })
    }
}

/// Whether a face with this normal lifts off what it touches, in a move along `direction`.
fn is_behind(normal: Vec3A, direction: Vec3A) -> bool {
    normal.dot(direction) < -0.5
}
