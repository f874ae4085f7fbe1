//! Arrays that are cut into consecutive runs, and the passes that sort, select and remove their items.

use std::ops::Range;

use bytemuck::{Zeroable, zeroed_vec};
use rayon::prelude::*;

use crate::GRAIN;

/// Consecutive ranges from zero on, some of which may be empty.
#[derive(Clone)]
pub struct Runs {
    /// Where each begins, and where the last ends.
    starts: Vec<u32>,
}

impl Runs {
    pub fn of_lengths(lengths: impl IntoIterator<Item = usize>) -> Self {
        let mut end = 0;
        let ends = lengths.into_iter().map(|length| {
            end += length as u32;
            end
        });
        Self {
            starts: std::iter::once(0).chain(ends).collect(),
        }
    }

    /// `count` items, [`GRAIN`] at a time.
    pub fn even(count: usize) -> Self {
        Self::of_lengths((0..count).step_by(GRAIN).map(|at| GRAIN.min(count - at)))
    }

    pub fn count(&self) -> usize {
        self.starts.len() - 1
    }

    /// The number of items in all.
    pub fn total(&self) -> usize {
        self.starts[self.count()] as usize
    }

    #[inline]
    pub fn get(&self, run: usize) -> Range<usize> {
        self.starts[run] as usize..self.starts[run + 1] as usize
    }

    pub fn iter(&self) -> impl Iterator<Item = Range<usize>> {
        (0..self.count()).map(|run| self.get(run))
    }

    pub fn par_iter(&self) -> impl IndexedParallelIterator<Item = Range<usize>> {
        (0..self.count()).into_par_iter().map(|run| self.get(run))
    }

    /// Each run of `items`.
    pub fn split<'a, T>(&self, mut items: &'a mut [T]) -> Vec<&'a mut [T]> {
        let take = |run: Range<usize>| items.split_off_mut(..run.len()).unwrap_or_default();
        self.iter().map(take).collect()
    }

    /// Follows [`remove_sorted`].
    pub fn remove(&mut self, places: &[u32]) {
        for start in &mut self.starts {
            *start -= places.partition_point(|place| place < start) as u32;
        }
    }
}

/// A stable counting sort: the indices of `keys` in order of their keys, and the run of each key.
pub fn sort_by_key(keys: &[u16], key_count: usize) -> (Vec<u32>, Runs) {
    let share = keys.len().div_ceil(rayon::current_num_threads()).max(GRAIN);
    let count = |keys: &[u16]| {
        let mut counts = vec![0; key_count];
        keys.iter().for_each(|&key| counts[key as usize] += 1);
        counts
    };
    let counts: Vec<Vec<usize>> = keys.par_chunks(share).map(count).collect();
    let of_key = |key: usize| counts.iter().map(move |counts| counts[key]);

    // Each share of the keys has a stretch of its own in each run.
    let mut sorted = vec![0; keys.len()];
    let stretches = Runs::of_lengths((0..key_count).flat_map(of_key)).split(&mut sorted);
    let mut slots: Vec<_> = counts.iter().map(|_| Vec::new()).collect();
    for (index, stretch) in stretches.into_iter().enumerate() {
        slots[index % counts.len()].push(stretch.iter_mut());
    }
    let shares = keys.par_chunks(share).zip(slots).enumerate();
    shares.for_each(|(index, (keys, mut slots))| {
        for (&key, item) in keys.iter().zip((index * share) as u32..) {
            if let Some(slot) = slots[key as usize].next() {
                *slot = item;
            }
        }
    });
    let runs = Runs::of_lengths((0..key_count).map(|key| of_key(key).sum()));
    (sorted, runs)
}

/// Gives each slot its `item`. `prepare` is shown each run of indices first.
///
/// Rayon's own `map` leaves all but the smallest closures as calls, whose results the processor
/// then waits to read back.
#[inline]
pub fn fill<T: Send>(
    slots: &mut [T],
    prepare: impl Fn(Range<usize>) + Sync,
    item: impl Fn(usize) -> T + Sync,
) {
    slots
        .par_chunks_mut(GRAIN)
        .enumerate()
        .for_each(|(run, slots)| {
            let run = run * GRAIN..run * GRAIN + slots.len();
            prepare(run.clone());
            for (slot, index) in slots.iter_mut().zip(run) {
                *slot = item(index);
            }
        });
}

/// The `item` of each number below `count`.
#[inline]
pub fn tabulate<T: Zeroable + Send>(count: usize, item: impl Fn(usize) -> T + Sync) -> Vec<T> {
    let mut items = zeroed_vec(count);
    fill(&mut items, |_| {}, item);
    items
}

/// What `visit` finds in each run of the numbers below `count`, in order.
pub fn gather(count: usize, visit: impl Fn(Range<usize>) -> Vec<u32> + Sync) -> Vec<u32> {
    let found: Vec<_> = Runs::even(count).par_iter().map(&visit).collect();
    found.concat()
}

/// The numbers below `count` that pass `test`, in order.
pub fn select(count: usize, test: impl Fn(usize) -> bool + Sync) -> Vec<u32> {
    gather(count, |run| {
        let mut passed = Vec::new();
        for number in run {
            if test(number) {
                passed.push(number as u32);
            }
        }
        passed
    })
}

/// Removes the items at sorted `places`.
pub fn remove_sorted<T: Copy>(items: &mut Vec<T>, places: &[u32]) {
    for (gone, &place) in places.iter().enumerate() {
        let end = places
            .get(gone + 1)
            .map_or(items.len(), |&end| end as usize);
        items.copy_within(place as usize + 1..end, place as usize - gone);
    }
    items.truncate(items.len() - places.len());
}
