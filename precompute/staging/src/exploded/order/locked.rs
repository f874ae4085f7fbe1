//! What comes off when no part is free by itself.
//!
//! Screws are turned out first. Then parts that block only each other leave together, as a
//! sub-assembly. Then a press fit or a clip gives way. Failing all that, a sub-assembly stays as it
//! is, as a ball bearing must, and otherwise the least blocked part is forced.

use std::collections::BTreeSet;

use glam::Vec3A;
use rayon::prelude::*;

use super::{Planner, WHOLE};
use crate::exploded::shape::direction_key;
use crate::exploded::{Guide, Removal};

/// The search for a sub-assembly gives up at this many parts.
const LARGEST_GROUP: usize = 24;
/// Ways whose blocked shares differ by less than this are as good as each other.
const SAME_SHARE: f32 = 0.05;

/// A part that stands in another's way.
#[derive(Clone, Copy)]
pub(super) struct Blocker {
    part: usize,
    /// Of the other, from 0 to 1.
    share: f32,
    /// It holds by no more than a thread, a press fit or a clip does, or the two overlap already.
    gives: bool,
}

/// A part and a direction in which it is blocked.
#[derive(Clone, Copy)]
struct Way {
    part: usize,
    direction: Vec3A,
    share: f32,
    gives: bool,
    blockers: usize,
}

impl Planner<'_> {
    /// It is empty if `left` is to stay together.
    pub(super) fn locked_round(&mut self, left: &BTreeSet<usize>, middle: Vec3A) -> Vec<Removal> {
        let ways = self.ways(left, middle);
        let is_screwed = |way: &Way| {
            let body = &self.bodies[way.part];
            way.gives && body.is_along_axis(way.direction) && (body.is_long() || way.blockers == 1)
        };
        let first = self.like_the_first(&ways, |way| {
            self.guides[way.part] != Guide::Free || is_screwed(way)
        });
        first
            .or_else(|| self.groups(&ways))
            .or_else(|| self.like_the_first(&ways, |way| way.gives))
            .or_else(|| self.like_the_first(&ways, |way| self.sets[way.part] == WHOLE))
            .unwrap_or_default()
    }

    /// The least blocked first. The better direction settles a near tie.
    fn ways(&mut self, left: &BTreeSet<usize>, middle: Vec3A) -> Vec<Way> {
        let all = left.iter().flat_map(|&part| {
            let directions = self.directions[part].iter();
            directions.map(move |&direction| (part, direction))
        });
        let all: Vec<(usize, Vec3A)> = all.collect();
        let found = all.par_iter().filter_map(|&(part, direction)| {
            let key = (part, direction_key(direction));
            (!self.known_blockers.contains_key(&key))
                .then(|| (key, self.all_blockers(part, direction)))
        });
        let found: Vec<_> = found.collect();
        self.known_blockers.extend(found);
        let mut ways = Vec::new();
        for (part, direction) in all {
            let blockers = self.remembered_blockers(part, direction);
            let way = Way {
                part,
                direction,
                share: blockers.iter().map(|own| own.share).sum(),
                gives: blockers.iter().all(|own| own.gives),
                blockers: blockers.len(),
            };
            ways.push((
                way.share - SAME_SHARE * self.score(part, direction, middle),
                way,
            ));
        }
        ways.sort_by(|a, b| a.0.total_cmp(&b.0));
        ways.into_iter().map(|(_, way)| way).collect()
    }

    fn all_blockers(&self, part: usize, direction: Vec3A) -> Vec<Blocker> {
        let blocker = |other: usize| {
            let (own, body) = (&self.bodies[part], &self.bodies[other]);
            Blocker {
                part: other,
                share: own.blocked_share(body, direction, self.play(part, other)),
                gives: self.overlap(part, other).is_some()
                    || !own.is_blocked_by(body, direction, own.fit.min(body.fit)),
            }
        };
        self.blockers(part, direction).map(blocker).collect()
    }

    /// [`Self::all_blockers`] that are still there, found only once.
    fn remembered_blockers(&mut self, part: usize, direction: Vec3A) -> &[Blocker] {
        let key = (part, direction_key(direction));
        let known = self.known_blockers.remove(&key);
        let mut blockers = known.unwrap_or_else(|| self.all_blockers(part, direction));
        blockers.retain(|blocker| self.sets[blocker.part] == self.sets[part]);
        self.known_blockers.entry(key).or_insert(blockers)
    }

    /// The first way that `will_do`, and one for each other copy of its part's item that has one.
    fn like_the_first(&self, ways: &[Way], will_do: impl Fn(&Way) -> bool) -> Option<Vec<Removal>> {
        let (first, mut seen) = (ways.iter().find(|way| will_do(way))?, BTreeSet::new());
        let alike = ways.iter().filter(|way| {
            will_do(way)
                && self.items[way.part] == self.items[first.part]
                && (way.gives || way.share <= first.share + SAME_SHARE)
                && seen.insert(way.part)
        });
        let removal = |way: &Way| Removal {
            is_forced: !way.gives && self.guides[way.part] == Guide::Free,
            ..Removal::new(vec![way.part], way.direction)
        };
        Some(alike.map(removal).collect())
    }

    /// The smallest sub-assembly that can leave, and any others of the same items.
    fn groups(&mut self, ways: &[Way]) -> Option<Vec<Removal>> {
        let mut best: Option<Removal> = None;
        for way in ways {
            let most = best
                .as_ref()
                .map_or(LARGEST_GROUP, |best| best.parts.len() - 1);
            best = self.group(way, most).or(best);
        }
        let (mut round, all_items) = (vec![best?], self.items);
        let items = |group: &Removal| {
            let mut items = Vec::from_iter(group.parts.iter().map(|&part| all_items[part]));
            items.sort_unstable();
            items
        };
        let (wanted, mut taken) = (
            items(&round[0]),
            BTreeSet::from_iter(round[0].parts.clone()),
        );
        for way in ways
            .iter()
            .filter(|way| wanted.contains(&all_items[way.part]))
        {
            if let Some(group) = self.group(way, wanted.len())
                && items(&group) == wanted
                && !group.parts.iter().any(|part| taken.contains(part))
            {
                taken.extend(&group.parts);
                round.push(group);
            }
        }
        Some(round)
    }

    /// The part with all that blocks it, and all that blocks those, if `most` parts or fewer can
    /// leave together so. The largest comes first.
    fn group(
        &mut self,
        &Way {
            part, direction, ..
        }: &Way,
        most: usize,
    ) -> Option<Removal> {
        let (mut parts, mut next) = (vec![part], 0);
        while let Some(&member) = parts.get(next) {
            for blocker in self.remembered_blockers(member, direction) {
                if !parts.contains(&blocker.part) {
                    parts.push(blocker.part);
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
