//! Links segments that share their ends into chains.

use std::ops::Range;

use glam::Vec3A;
use rayon::prelude::*;

use crate::runs::Runs;
use crate::sets::Sets;
use crate::tree::Aabb;
use crate::{FINE_GRAIN, NONE};

/// A segment's end: twice the segment's index, plus 0 for its first vertex or 1 for its second.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct End(u32);

impl End {
    pub fn segment(self) -> usize {
        (self.0 / 2) as usize
    }

    pub fn side(self) -> usize {
        (self.0 % 2) as usize
    }

    pub fn opposite(self) -> Self {
        Self(self.0 ^ 1)
    }

    pub fn vertex(self, segments: &[[u32; 2]]) -> u32 {
        segments.as_flattened()[self.0 as usize]
    }
}

pub struct Chains {
    /// Each chain's segments in order, as the ends by which it enters them.
    steps: Vec<End>,
    starts: Vec<usize>,
}

impl Chains {
    /// `link` is shown the ends that meet at each vertex. It adds the pairs that a chain runs
    /// through, and what it returns is given back for each of those ends.
    pub fn new<T: Copy + Default + Send>(
        segments: &[[u32; 2]],
        link: impl Fn(&[End], &mut Vec<[End; 2]>) -> T + Sync,
    ) -> (Self, Vec<[T; 2]>) {
        let ends = segments.as_flattened().iter().zip(0u32..);
        let mut keys: Vec<u64> = ends
            .map(|(&vertex, end)| u64::from(vertex) << 32 | u64::from(end))
            .collect();
        keys.par_sort_unstable();
        let ends: Vec<End> = keys.iter().map(|&key| End(key as u32)).collect();
        let meetings = Runs::of_lengths(keys.chunk_by(|a, b| a >> 32 == b >> 32).map(<[_]>::len));
        let meet = |(mut pairs, mut verdicts): (Vec<_>, Vec<T>), meeting: Range<usize>| {
            verdicts.push(link(&ends[meeting], &mut pairs));
            (pairs, verdicts)
        };
        let met = meetings
            .par_iter()
            .with_min_len(FINE_GRAIN)
            .fold(Default::default, meet);
        let (pairs, verdicts): (Vec<_>, Vec<_>) = met.unzip();

        let mut links = vec![NONE; ends.len()];
        for [a, b] in pairs.into_iter().flatten() {
            (links[a.0 as usize], links[b.0 as usize]) = (b.0, a.0);
        }
        let mut of_ends = vec![[T::default(); 2]; segments.len()];
        for (meeting, verdict) in meetings.iter().zip(verdicts.into_iter().flatten()) {
            for end in &ends[meeting] {
                of_ends[end.segment()][end.side()] = verdict;
            }
        }
        (Self::along(&links), of_ends)
    }

    /// `links` has for each end the one that it runs on into, or `NONE`.
    fn along(links: &[u32]) -> Self {
        let mut chains = Self {
            steps: Vec::with_capacity(links.len() / 2),
            starts: vec![0],
        };
        let mut taken = vec![false; links.len() / 2];
        let loose_ends = (0..links.len()).filter(|&end| links[end] == NONE);
        // What is left after the open chains are walked is loops.
        for start in loose_ends.chain((0..links.len()).step_by(2)) {
            if taken[start / 2] {
                continue;
            }
            let mut end = start as u32;
            while end != NONE && !std::mem::replace(&mut taken[end as usize / 2], true) {
                chains.steps.push(End(end));
                end = links[end as usize ^ 1];
            }
            chains.starts.push(chains.steps.len());
        }
        chains
    }

    pub fn iter(&self) -> impl Iterator<Item = &[End]> {
        self.starts
            .windows(2)
            .map(|run| &self.steps[run[0]..run[1]])
    }
}

/// Pairs the ends that are each other's straightest way on. `way_on` takes two places in `meeting`,
/// and gives the cosine of the turn between them, if it is positive and may be taken.
pub fn link_straightest(
    meeting: &[End],
    way_on: impl Fn(usize, usize) -> Option<f32>,
    pairs: &mut Vec<[End; 2]>,
) {
    // The tip of a fluted cone has no way on, and would cost its ends squared.
    let count = meeting.len().min(16);
    let best = |from| {
        (0..count)
            .filter_map(|to| Some((way_on(from, to)?.to_bits(), to)))
            .max()
            .map(|(_, to)| to)
    };
    for from in 0..count - 1 {
        if let Some(to) = best(from).filter(|&to| from < to && best(to) == Some(from)) {
            pairs.push([meeting[from], meeting[to]]);
        }
    }
}

/// Numbers the sets of segments that hang together: each segment's, and how many there are.
pub fn networks(segments: &[[u32; 2]]) -> (Vec<u32>, usize) {
    let mut sets = Sets::new(segments.len());
    let highest = segments.as_flattened().iter().copied().fold(0, u32::max);
    // One more than the first segment at each vertex, so that untouched memory means none.
    let mut first_at = vec![0; highest as usize + 1];
    for (ends, segment) in segments.iter().zip(0..) {
        for &vertex in ends {
            match first_at[vertex as usize] {
                0 => first_at[vertex as usize] = segment + 1,
                first => sets.join(first - 1, segment),
            }
        }
    }
    sets.labels()
}

/// For each segment, the diagonal of the box round its network.
pub fn network_spans(segments: &[[u32; 2]], positions: &[Vec3A]) -> Vec<f32> {
    let (network_of, count) = networks(segments);
    let mut boxes = vec![Aabb::EMPTY; count];
    for (ends, &network) in segments.iter().zip(&network_of) {
        let own = Aabb::of(ends.map(|vertex| positions[vertex as usize]));
        boxes[network as usize] = boxes[network as usize].union(own);
    }
    network_of
        .iter()
        .map(|&network| boxes[network as usize].size().length())
        .collect()
}
