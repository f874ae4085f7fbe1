//! Thins points to a Poisson disc pattern: in their order, each stays unless an earlier one that
//! stayed is too near.
//!
//! A point that stays strikes out those round it. Most points are then passed over by one bit, and
//! the bits of millions of points fit in the processor's cache.

use std::ops::RangeInclusive;

use drypoint_cache::Buckets;
use glam::Vec2;

const WORD: usize = u64::BITS as usize;

/// A point within one sample of the buffer.
#[derive(Clone, Copy)]
pub(crate) struct Candidate {
    /// In the buffer's samples, as is `distance`.
    pub place: Vec2,
    /// How near another may come. Of two points' distances, the lesser counts.
    pub distance: f32,
    pub depth: f32,
    pub column: u32,
    pub order: i16,
}

/// The candidates of one row of samples.
pub(crate) struct Row {
    /// By column.
    candidates: Vec<Candidate>,
    words: Vec<Word>,
}

/// A bit for each of some columns.
#[derive(Clone, Copy, Default)]
struct Word {
    /// Those that have a candidate, and those whose candidate is not struck out.
    held: u64,
    free: u64,
    /// The index of the first of those candidates.
    first: u32,
}

impl Row {
    /// `candidates` are in rising columns, with at most one in each.
    pub fn new(width: usize, candidates: Vec<Candidate>) -> Self {
        let mut words = vec![Word::default(); width.div_ceil(WORD)];
        for (index, candidate) in candidates.iter().enumerate().rev() {
            let column = candidate.column as usize;
            let word = &mut words[column / WORD];
            word.held |= 1 << (column % WORD);
            (word.free, word.first) = (word.held, index as u32);
        }
        Self { candidates, words }
    }

    /// The candidate in a column, unless it is struck out.
    #[inline]
    fn free_at(&self, column: usize) -> Option<&Candidate> {
        let (word, bit) = (&self.words[column / WORD], 1 << (column % WORD));
        (word.free & bit != 0).then(|| &self.candidates[word.index_of(bit)])
    }

    #[inline]
    fn strike_out(&mut self, columns: RangeInclusive<usize>, is_out: impl Fn(&Candidate) -> bool) {
        let (left, right) = columns.into_inner();
        let words = self.words.iter_mut().enumerate();
        for (number, word) in words.take(right / WORD + 1).skip(left / WORD) {
            let start = number * WORD;
            let mut bits = word.free
                & u64::MAX << left.saturating_sub(start)
                & u64::MAX >> (start + WORD - 1).saturating_sub(right);
            while bits != 0 {
                let bit = bits & bits.wrapping_neg();
                word.free ^= bit * u64::from(is_out(&self.candidates[word.index_of(bit)]));
                bits ^= bit;
            }
        }
    }
}

impl Word {
    #[inline]
    fn index_of(&self, bit: u64) -> usize {
        (self.first + (self.held & (bit - 1)).count_ones()) as usize
    }
}

/// How many candidates stay, and those from the top left, each with its row. Of one order, they go
/// in that way too.
pub(crate) fn spaced_apart(rows: &mut [Row]) -> (usize, impl Iterator<Item = (usize, &Candidate)>) {
    for [x, y] in in_order(rows) {
        let Some(&dot) = rows[y as usize].free_at(x as usize) else {
            continue;
        };
        let [low, high] = [-dot.distance, dot.distance].map(|way| (dot.place + way).as_usizevec2());
        let near = rows.iter_mut().enumerate().take(high.y + 1).skip(low.y);
        for (number, row) in near {
            row.strike_out(low.x..=high.x, |other| {
                let least = dot.distance.min(other.distance);
                let is_itself = (number == y as usize) & (other.column == x);
                (dot.place.distance_squared(other.place) < least * least) & !is_itself
            });
        }
    }
    let words = rows.iter().flat_map(|row| &row.words);
    let count = words.map(|word| word.free.count_ones() as usize).sum();
    let kept = rows.iter().enumerate().flat_map(|(y, row)| {
        let is_free = |own: &&Candidate| row.free_at(own.column as usize).is_some();
        row.candidates
            .iter()
            .filter(is_free)
            .map(move |own| (y, own))
    });
    (count, kept)
}

/// The columns and rows of the candidates, order after order.
fn in_order(rows: &[Row]) -> Vec<[u32; 2]> {
    let keyed = (0..).zip(rows).flat_map(|(y, row)| {
        let step = |own: &Candidate| usize::from(own.order.abs_diff(i16::MIN));
        row.candidates
            .iter()
            .map(move |own| (step(own), [own.column, y]))
    });
    Buckets::new(1 << i16::BITS, keyed).into_items()
}

#[test]
fn striking_out_gives_what_testing_each_against_all_does() {
    let (width, height) = (150, 40);
    let candidate = |x: u32, y: u32| {
        let random = |k| drypoint_marks::noise::hash(y * width + x, k) as f32 / u32::MAX as f32;
        (random(0) < 0.7).then(|| Candidate {
            place: Vec2::new(x as f32 + random(1), y as f32 + random(2)),
            distance: 1.5 + x as f32 / 10.0,
            depth: 0.0,
            column: x,
            order: (random(3) * 30.0) as i16 - 10,
        })
    };
    let row = |y| Vec::from_iter((0..width).filter_map(|x| candidate(x, y)));
    let mut all: Vec<Candidate> = (0..height).flat_map(row).collect();
    all.sort_by_key(|own| own.order);
    let mut dots: Vec<Candidate> = Vec::new();
    for own in all {
        let is_clear =
            |dot: &Candidate| dot.place.distance(own.place) >= dot.distance.min(own.distance);
        dots.extend(dots.iter().all(is_clear).then_some(own));
    }
    dots.sort_by_key(|dot| (dot.place.y as u32, dot.column));
    let mut rows = Vec::from_iter((0..height).map(|y| Row::new(width as usize, row(y))));
    let (count, kept) = spaced_apart(&mut rows);
    let found = Vec::from_iter(kept.map(|(_, dot)| dot.place));
    assert_eq!(found.len(), count);
    assert!(found.len() > 100);
    assert_eq!(found, Vec::from_iter(dots.iter().map(|dot| dot.place)));
}
