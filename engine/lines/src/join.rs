//! Joins paths end to end. Path `n` starts at end `2 n` and finishes at end `2 n + 1`.

use glam::DVec2;

/// Where more ends meet, as at the hub of a fan, each is tried only with the one halfway round.
const CROWD: usize = 16;

/// One end of a path.
#[derive(Clone, Copy, Debug)]
pub struct PathEnd<C> {
    /// Ends with one number are at one point.
    pub junction: u32,
    /// Only ends of one class are paired.
    pub class: C,
    /// The unit direction in which the path leaves the junction.
    pub heading: DVec2,
}

/// The pairs of `ends` that share a junction and a class, each with its cost: -1 if the two run on
/// straight, and 1 if one doubles back on the other.
pub fn pairs_at_junctions<C: Ord + Copy>(ends: &[PathEnd<C>]) -> Vec<(f32, [usize; 2])> {
    let key = |&end: &usize| (ends[end].junction, ends[end].class);
    let mut order: Vec<usize> = (0..ends.len()).collect();
    order.sort_by_key(key);
    let mut pairs = Vec::new();
    for meeting in order.chunk_by_mut(|a, b| key(a) == key(b)) {
        let (mut skipped, mut most) = (1, CROWD);
        if meeting.len() > CROWD {
            let angle = |end: usize| ends[end].heading.to_angle();
            meeting.sort_by(|&a, &b| angle(a).total_cmp(&angle(b)));
            (skipped, most) = (meeting.len() / 2, 1);
        }
        for (k, &a) in meeting.iter().enumerate() {
            let others = meeting.iter().skip(k + skipped).take(most);
            pairs.extend(others.map(|&b| (ends[a].heading.dot(ends[b].heading) as f32, [a, b])));
        }
    }
    pairs
}

/// Paths that follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Joined {
    /// The end at which each path is entered. An odd one means that it is walked backwards.
    pub entries: Vec<usize>,
    /// Whether the last path is joined to the first.
    pub is_closed: bool,
}

impl Joined {
    /// Its first end and its last, unless it is closed.
    pub fn free_ends(&self) -> Option<[usize; 2]> {
        (!self.is_closed).then(|| [self.entries[0], self.entries[self.entries.len() - 1] ^ 1])
    }
}

/// Puts each of `count` paths into one sequence. `pairs` are the ends that may be joined, each
/// with a cost. The cheapest are joined first, and no end is joined twice.
pub fn join(count: usize, mut pairs: Vec<(f32, [usize; 2])>) -> Vec<Joined> {
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut partners = vec![None; 2 * count];
    for (_, [a, b]) in pairs {
        if partners[a].is_none() && partners[b].is_none() {
            (partners[a], partners[b]) = (Some(b), Some(a));
        }
    }
    // Open sequences are walked from their free ends. Only loops are left after that.
    let free_ends = (0..2 * count).filter(|&end| partners[end].is_none());
    let (mut is_taken, mut sequences) = (vec![false; count], Vec::new());
    for start in free_ends.chain((0..2 * count).step_by(2)) {
        let (mut next, mut entries) = (Some(start), Vec::new());
        while let Some(end) = next.filter(|end| !is_taken[end / 2]) {
            is_taken[end / 2] = true;
            entries.push(end);
            next = partners[end ^ 1];
        }
        if !entries.is_empty() {
            let is_closed = next.is_some();
            sequences.push(Joined { entries, is_closed });
        }
    }
    sequences
}

#[test]
fn the_cheaper_pair_wins_and_loops_close() {
    let joined = join(4, vec![(2.0, [1, 2]), (1.0, [1, 5]), (1.0, [6, 7])]);
    let found: Vec<_> = joined
        .iter()
        .map(|j| (&j.entries[..], j.is_closed))
        .collect();
    assert_eq!(found, [(&[0, 5][..], false), (&[2], false), (&[6], true)]);
}
