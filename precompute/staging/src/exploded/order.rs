//! An order in which the parts come off, and a direction for each.
//!
//! A part is free in a direction if nothing that is still there blocks it. Each direction remembers
//! one blocker, and is tested again only when that has gone. When nothing is free, parts that block
//! only each other leave together as a sub-assembly. Failing that, the least blocked part is forced.

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use super::body::Body;
use super::bvh::{Bounds, Bvh};
use super::shape::direction_key;
use super::{Guide, Removal};

/// A round part that is blocked along its axis by no more than this share is held by a thread or a
/// press fit, and comes out that way.
const THREAD_SHARE: f32 = 0.2;
/// The search for a sub-assembly gives up at this many parts.
const LARGEST_GROUP: usize = 24;
/// What makes one free direction better than another. They weigh against each other only.
const FOR_AXIS: f32 = 2.0;
const FOR_LIFTING_OFF: f32 = 2.0;
const FOR_OUTWARD: f32 = 0.6;
const FOR_UPWARD: f32 = 0.4;
/// The set of a part that has been taken off.
const GONE: usize = usize::MAX;

/// The parts that stand in one direction, each with [the share that it blocks](Body::blocked_share).
type Blockers = Vec<(usize, f32)>;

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
    /// Parts block only those of their own set: the whole, or a sub-assembly that has left it.
    sets: Vec<usize>,
    set_count: usize,
    stays: Vec<bool>,
    known_blockers: FxHashMap<(usize, [i32; 3]), Blockers>,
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
        Self {
            contacts: bodies.par_iter().enumerate().map(contacts).collect(),
            directions: bodies.iter().zip(guides).map(directions).collect(),
            sets: vec![0; bodies.len()],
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
        while !left.is_empty() {
            untested.retain(|(part, _)| left.contains(part));
            self.test(&std::mem::take(&mut untested), &mut freedom);
            let mut round = self.free_round(&mut freedom, middle);
            if round.is_empty() {
                round = self.locked_round(&left, middle);
            }
            for part in round.iter().flat_map(|removal| &removal.parts) {
                left.remove(part);
                untested.extend(freedom.waiting.remove(part).unwrap_or_default());
            }
            self.take_off(&mut round);
            rounds.push(round);
        }
        rounds
    }

    fn largest(&self, parts: &[usize]) -> Option<usize> {
        let unguided = parts
            .iter()
            .copied()
            .filter(|&part| self.guides[part] == Guide::Free);
        unguided
            .rev()
            .max_by(|&a, &b| self.bodies[a].area.total_cmp(&self.bodies[b].area))
    }

    fn take_off(&mut self, round: &mut [Removal]) {
        let set = self.sets[round[0].parts[0]];
        for &part in round.iter().flat_map(|removal| &removal.parts) {
            self.sets[part] = GONE;
        }
        for removal in round {
            removal.seat = self.seat(removal, set);
            let mut contacts = removal.parts.iter().flat_map(|&part| &self.contacts[part]);
            removal.touches_base =
                contacts.any(|&(other, _)| self.stays[other] && self.sets[other] == set);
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

    fn blockers(&self, part: usize, direction: Vec3A) -> impl Iterator<Item = usize> {
        let body = &self.bodies[part];
        self.bvh
            .swept(body.bounds, direction)
            .filter(move |&other| {
                other != part
                    && self.sets[other] == self.sets[part]
                    && body.is_blocked_by(&self.bodies[other], direction)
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
                *free |= 1 << way;
                freedom.queue.insert(self.rank(part, *free));
            }
        }
    }

    /// Small parts go first, and like parts together. A round part waits until its axis is free.
    fn rank(&self, part: usize, free: u32) -> (bool, u32, usize, usize) {
        let body = &self.bodies[part];
        let waits = body.is_along_axis(self.directions[part][0]) && free & 0b11 == 0;
        // Coarsely, so that rounding does not part the copies of an item.
        (waits, body.area.to_bits() >> 20, self.items[part], part)
    }

    /// The first free part, and the other free copies of its item.
    fn free_round(&self, freedom: &mut Freedom, middle: Vec3A) -> Vec<Removal> {
        let (first, mut round) = (freedom.queue.first().copied(), Vec::new());
        while let Some(&(waits, area, item, part)) = freedom.queue.first()
            && first.is_some_and(|first| (first.0, first.1, first.2) == (waits, area, item))
        {
            freedom.queue.pop_first();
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

    /// The part of `set` that the removed parts were fixed to: best, one that they lift off.
    fn seat(&self, removal: &Removal, set: usize) -> Option<usize> {
        const LIFTED_OFF: usize = 8;
        let mut contacts: Vec<_> = removal
            .parts
            .iter()
            .flat_map(|&part| &self.contacts[part])
            .collect();
        contacts.retain(|(other, _)| self.sets[*other] == set);
        contacts.sort_by_key(|(other, _)| *other);
        let weight = |(_, normal): &&(usize, Vec3A)| match is_behind(*normal, removal.direction) {
            true => LIFTED_OFF,
            false => 1,
        };
        let by_part = contacts.chunk_by(|a, b| a.0 == b.0);
        let touched = by_part.max_by_key(|own| own.iter().map(weight).sum::<usize>());
        touched.map(|own| own[0].0).or_else(|| {
            // A part that floats in a wide hole goes with the smallest part that it reaches into.
            let own = self.bodies[removal.parts[0]].bounds;
            let near = self.bvh.find(|bounds| bounds.overlaps(&own));
            let near = near.filter(|&other| self.sets[other] == set);
            near.min_by(|&a, &b| self.bodies[a].area.total_cmp(&self.bodies[b].area))
        })
    }

    fn all_blockers(&self, part: usize, direction: Vec3A) -> Blockers {
        let share = |other: usize| self.bodies[part].blocked_share(&self.bodies[other], direction);
        self.blockers(part, direction)
            .map(|other| (other, share(other)))
            .collect()
    }

    /// [`Self::all_blockers`] that are still there, found only once.
    fn remembered_blockers(&mut self, part: usize, direction: Vec3A) -> &Blockers {
        let key = (part, direction_key(direction));
        let known = self.known_blockers.remove(&key);
        let mut blockers = known.unwrap_or_else(|| self.all_blockers(part, direction));
        blockers.retain(|blocker| self.sets[blocker.0] == self.sets[part]);
        self.known_blockers.entry(key).or_insert(blockers)
    }

    /// What comes off when no part is free by itself.
    fn locked_round(&mut self, left: &BTreeSet<usize>, middle: Vec3A) -> Vec<Removal> {
        let ways = left
            .iter()
            .flat_map(|&part| self.directions[part].iter().map(move |&d| (part, d)));
        let ways: Vec<(usize, Vec3A)> = ways.collect();
        let found = ways.par_iter().filter_map(|&(part, direction)| {
            let key = (part, direction_key(direction));
            (!self.known_blockers.contains_key(&key))
                .then(|| (key, self.all_blockers(part, direction)))
        });
        let found: Vec<_> = found.collect();
        self.known_blockers.extend(found);

        // Each way's share, and its cost, in which the better direction settles a near tie.
        let mut costs: Vec<(f32, f32, usize, Vec3A)> = Vec::new();
        for &(part, direction) in &ways {
            let share: f32 = self
                .remembered_blockers(part, direction)
                .iter()
                .map(|b| b.1)
                .sum();
            costs.push((
                share,
                share - 0.05 * self.score(part, direction, middle),
                part,
                direction,
            ));
        }
        costs.sort_by(|a, b| a.1.total_cmp(&b.1));
        let mut forced = costs.clone();
        forced.retain(|&(share, _, part, direction)| {
            let is_by_hand = self.guides[part] != Guide::Free;
            is_by_hand || share <= THREAD_SHARE && self.bodies[part].is_along_axis(direction)
        });
        if forced.is_empty() {
            let mut best: Option<Removal> = None;
            for &(.., part, direction) in &costs {
                let most = best
                    .as_ref()
                    .map_or(LARGEST_GROUP, |best| best.parts.len() - 1);
                best = self.group(part, direction, most).or(best);
            }
            if let Some(group) = best {
                return vec![group];
            }
            forced = costs;
        }
        let (least, _, first, _) = forced[0];
        let mut seen = BTreeSet::new();
        forced.retain(|&(share, _, part, _)| {
            self.items[part] == self.items[first] && share <= least + 0.05 && seen.insert(part)
        });
        let removal = |(_, _, part, direction): (f32, f32, usize, Vec3A)| Removal {
            is_forced: self.guides[part] == Guide::Free,
            ..Removal::new(vec![part], direction)
        };
        forced.into_iter().map(removal).collect()
    }

    /// The part with all that blocks it, and all that blocks those, if `most` parts or fewer can
    /// leave together so. The largest comes first.
    fn group(&mut self, part: usize, direction: Vec3A, most: usize) -> Option<Removal> {
        let (mut parts, mut next) = (vec![part], 0);
        while let Some(&member) = parts.get(next) {
            for &(blocker, _) in self.remembered_blockers(member, direction) {
                if !parts.contains(&blocker) {
                    parts.push(blocker);
                }
            }
            if parts.len() > most || parts.iter().any(|&own| self.stays[own]) {
                return None;
            }
            next += 1;
        }
        let largest = self.largest(&parts)?;
        parts.sort_by_key(|&own| (own != largest, own));
        Some(Removal::new(parts, direction))
    }
}

/// Whether a face with this normal lifts off what it touches, in a move along `direction`.
fn is_behind(normal: Vec3A, direction: Vec3A) -> bool {
    normal.dot(direction) < -0.5
}
