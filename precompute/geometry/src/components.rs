//! The connected components of faces, by a union-find that all threads work on at once. Each set's
//! root is its lowest member, so the result does not depend on their order.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::GRAIN;
use crate::sets::Sets;

/// Each face's component, numbered in order of first appearance, and how many there are. `links`
/// gives the faces that one is joined to, or itself or any higher number for none. Every link is given from both ends.
pub fn components(count: usize, links: impl Fn(usize) -> [u32; 3] + Sync) -> (Vec<u32>, usize) {
    // Most faces are settled by pointing at their lowest neighbour, which takes no search.
    let faces = || (0..count).into_par_iter().with_min_len(GRAIN);
    let lower_links = |face: usize| {
        let [a, b, c] = links(face).map(|other| other.min(face as u32));
        let (low, high) = (a.min(b), a.max(b));
        [low.min(c), high.min(c).max(low), high.max(c)]
    };
    let parents: Vec<_> = faces()
        .map(|face| AtomicU32::new(lower_links(face)[0]))
        .collect();
    faces().for_each(|face| {
        for &other in lower_links(face)[1..]
            .iter()
            .take_while(|&&other| other < face as u32)
        {
            join(&parents, face as u32, other);
        }
    });
    Sets::from_parents(parents.into_iter().map(AtomicU32::into_inner).collect()).labels()
}

#[inline]
fn find(parents: &[AtomicU32], mut item: u32) -> u32 {
    loop {
        let parent = parents[item as usize].load(Relaxed);
        let above = parents[parent as usize].load(Relaxed);
        if above == parent {
            return parent;
        }
        // Any ancestor will do, so a race here loses only a shortcut.
        parents[item as usize].store(above, Relaxed);
        item = above;
    }
}

#[inline]
fn join(parents: &[AtomicU32], mut a: u32, mut b: u32) {
    loop {
        (a, b) = (find(parents, a), find(parents, b));
        let (low, high) = (a.min(b), a.max(b));
        if low == high
            || parents[high as usize]
                .compare_exchange(high, low, Relaxed, Relaxed)
                .is_ok()
        {
            return;
        }
    }
}

/// For each of `count` components, the sum of `value` over its faces, added in a fixed order.
pub fn sums<T>(labels: &[u32], count: usize, value: impl Fn(usize) -> T + Sync) -> Vec<T>
where
    T: Default + Clone + Send + std::ops::AddAssign,
{
    let sum_run = |(run, labels): (usize, &[u32])| {
        let (mut sums, mut start) = (FxHashMap::<u32, T>::default(), run * GRAIN);
        for same in labels.chunk_by(|a, b| a == b) {
            let mut sum = T::default();
            for face in start..start + same.len() {
                sum += value(face);
            }
            start += same.len();
            *sums.entry(same[0]).or_default() += sum;
        }
        sums
    };
    let runs: Vec<_> = labels.par_chunks(GRAIN).enumerate().map(sum_run).collect();
    let mut totals = vec![T::default(); count];
    for (label, sum) in runs.into_iter().flatten() {
        totals[label as usize] += sum;
    }
    totals
}
