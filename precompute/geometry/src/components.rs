//! The connected components of faces: found within runs of faces in parallel, and then joined.

use std::ops::Range;

use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::GRAIN;
use crate::runs::Runs;
use crate::sets::Sets;

/// So few faces can be summed in single precision.
const LONGEST_SUM: usize = 128;

/// A run of faces, cut into the pieces that hang together within it.
pub struct Flood {
    /// Piece by piece, and counted from the run's start.
    faces: Vec<u32>,
    /// The links that lead out of the run, piece by piece.
    exits: Vec<u32>,
    /// Where each piece begins in those two, and where the last ends.
    starts: Vec<[usize; 2]>,
}

impl Flood {
    /// `links` gives the faces that one is joined to, or itself or a number past all faces for
    /// none. Every link is given from both ends.
    #[inline(never)]
    pub fn new(run: Range<usize>, links: impl Fn(usize) -> [u32; 3]) -> Self {
        let (first, count) = (run.start, run.len());
        // All that is outside the run is one more face, which has been reached.
        let mut is_reached = vec![false; count + 1];
        is_reached[count] = true;
        let (mut faces, mut exits) = (vec![0; count + 1], vec![0; 3 * count + 1]);
        let (mut visited, mut reached, mut left) = (0, 0, 0);
        let (mut starts, mut seed) = (vec![[0; 2]], 0);
        while reached < count {
            while std::mem::replace(&mut is_reached[seed], true) {
                seed += 1;
            }
            faces[reached] = seed as u32;
            reached += 1;
            while visited < reached {
                for link in links(first + faces[visited] as usize) {
                    // Each is written, and counted only if it is wanted: a branch would be guessed wrong.
                    let other = (link as usize).wrapping_sub(first).min(count);
                    faces[reached] = other as u32;
                    reached += usize::from(!std::mem::replace(&mut is_reached[other], true));
                    exits[left] = link;
                    left += usize::from(other == count);
                }
                visited += 1;
            }
            starts.push([reached, left]);
        }
        Self {
            faces,
            exits: exits[..left].to_vec(),
            starts,
        }
    }

    /// Each piece's faces, counted from the run's start, and the links by which it leaves the run.
    pub fn pieces(&self) -> impl Iterator<Item = (&[u32], &[u32])> {
        let piece = |[from, to]: &[[usize; 2]; 2]| {
            (&self.faces[from[0]..to[0]], &self.exits[from[1]..to[1]])
        };
        self.starts.array_windows().map(piece)
    }
}

/// Each face's component, numbered in order of first appearance, and how many there are. `links`
/// is as for [`Flood::new`], and `prepare` is shown each run of faces before it is asked about them.
pub fn components(
    count: usize,
    prepare: impl Fn(Range<usize>) + Sync,
    links: impl Fn(usize) -> [u32; 3] + Sync,
) -> (Vec<u32>, usize) {
    let mut labels = vec![0; count];
    let flood = |(run, labels): (Range<usize>, &mut [u32])| {
        prepare(run.clone());
        let (mut links_back, mut pieces) = (Vec::new(), 0);
        for (faces, exits) in Flood::new(run.clone(), &links).pieces() {
            faces
                .iter()
                .for_each(|&face| labels[face as usize] = pieces);
            let earlier = exits.iter().filter(|&&face| (face as usize) < run.start);
            links_back.extend(earlier.map(|&face| [pieces, face]));
            pieces += 1;
        }
        (pieces as usize, links_back)
    };
    let runs = Runs::even(count);
    let floods = runs.par_iter().zip(labels.par_chunks_mut(GRAIN));
    let floods: Vec<_> = floods.map(flood).collect();

    let pieces = Runs::of_lengths(floods.iter().map(|&(pieces, _)| pieces));
    let first_piece = |run: usize| pieces.get(run).start as u32;
    let mut sets = Sets::new(pieces.total());
    for (run, (_, links_back)) in floods.iter().enumerate() {
        for &[piece, face] in links_back {
            let other = first_piece(face as usize / GRAIN) + labels[face as usize];
            sets.join(first_piece(run) + piece, other);
        }
    }
    let (component_of, count) = sets.labels();
    let runs = labels.par_chunks_mut(GRAIN).zip(pieces.par_iter());
    runs.for_each(|(labels, pieces)| {
        let components = &component_of[pieces];
        let relabel = |label: &mut u32| *label = components[*label as usize];
        labels.iter_mut().for_each(relabel);
    });
    (labels, count)
}

/// For each of `count` components, the sum of `value` over its runs of faces, added in a fixed order.
pub fn sums<T>(labels: &[u32], count: usize, value: impl Fn(Range<usize>) -> T + Sync) -> Vec<T>
where
    T: Default + Clone + Send + std::ops::AddAssign,
{
    let sum_run = |(run, labels): (usize, &[u32])| {
        let (mut sums, mut start) = (FxHashMap::<u32, T>::default(), run * GRAIN);
        let short = labels.chunks(LONGEST_SUM);
        for same in short.flat_map(|labels| labels.chunk_by(|a, b| a == b)) {
            *sums.entry(same[0]).or_default() += value(start..start + same.len());
            start += same.len();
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
