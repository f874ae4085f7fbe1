//! Joins paths end to end. Path `n` starts at end `2 n` and finishes at end `2 n + 1`.

/// Paths that follow each other.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Joined {
    /// The end at which each path is entered. An odd one means that it is walked backwards.
    pub entries: Vec<usize>,
    /// Whether the last path is joined to the first.
    pub is_closed: bool,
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
