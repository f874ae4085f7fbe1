//! Leaves out what a pen would only draw over again.

use drypoint_lines::Grid;
use glam::Vec2;

/// Lines that meet at less than 25 degrees run together; steeper ones cross.
const PARALLEL_COS: f32 = 0.9;
/// In pen widths: the longest stretch that a crossing covers. A line is not cut for less.
const CROSSING: f32 = 5.0;
/// In pen widths: the shortest stretch worth lowering the pen for, where a line was cut.
const STUB: f32 = 2.0;

/// In pixels: however fine the pen, lines are judged in pieces of at least this length.
const FINEST_PIECE: f32 = 1.0;
/// Lines may run far off the page, so their length must not size the grid without bound.
const MOST_BUCKETS: f32 = 1e6;

/// A bit of a line, about as long as the pen is wide.
struct Piece {
    ends: [Vec2; 2],
    width: f32,
    is_drawn: bool,
}

impl Piece {
    fn length(&self) -> f32 {
        self.ends[0].distance(self.ends[1])
    }

    fn middle(&self) -> Vec2 {
        self.ends[0].midpoint(self.ends[1])
    }

    fn direction(&self) -> Vec2 {
        (self.ends[1] - self.ends[0]).normalize_or_zero()
    }

    /// Whether `other` runs beside this piece, so near that their ink would touch.
    fn covers(&self, other: &Self) -> bool {
        let (offset, direction) = (other.middle() - self.middle(), self.direction());
        let aside = offset.perp_dot(direction).abs();
        // On the outside of a bend, neighbouring pieces leave a wedge between them.
        let is_beside = offset.dot(direction).abs() <= 0.501 * self.length() + 0.25 * aside;
        let is_parallel = direction.dot(other.direction()).abs() > PARALLEL_COS;
        is_beside && is_parallel && aside < (self.width + other.width) / 2.0
    }
}

/// The ink on the page so far.
pub struct Ink {
    pieces: Vec<Piece>,
    grid: Grid,
    widest: f32,
}

impl Ink {
    /// For lines of about `length` in all, in pens up to `widest`.
    pub fn new(widest: f32, length: f32) -> Self {
        let widest = widest.max(FINEST_PIECE);
        Self {
            pieces: Vec::new(),
            grid: Grid::new(
                (3.0 * widest).into(),
                (length / widest).min(MOST_BUCKETS) as usize,
            ),
            widest,
        }
    }

    /// Draws the stretches of `line` that keep clear of earlier ink, and returns them.
    pub fn draw(&mut self, line: &[Vec2], width: f32) -> Vec<Vec<Vec2>> {
        let first = self.pieces.len();
        for pair in line.windows(2) {
            let steps = (pair[0].distance(pair[1]) / width.max(FINEST_PIECE)).ceil();
            for step in 0..steps as usize {
                let at = |step: usize| pair[0].lerp(pair[1], step as f32 / steps);
                self.add([at(step), at(step + 1)], width);
            }
        }
        let own = &mut self.pieces[first..];
        flip_short_runs(own, false, CROSSING * width);
        flip_short_runs(own, true, STUB * width);
        let runs = own
            .chunk_by(|a, b| a.is_drawn == b.is_drawn)
            .filter(|run| run[0].is_drawn);
        let points = |run: &[Piece]| {
            let ends = run.iter().map(|piece| piece.ends[1]);
            [run[0].ends[0]].into_iter().chain(ends).collect()
        };
        runs.map(points).collect()
    }

    fn add(&mut self, ends: [Vec2; 2], width: f32) {
        let mut piece = Piece {
            ends,
            width,
            is_drawn: true,
        };
        let middle = piece.middle().into();
        self.grid
            .near(middle, (1.25 * self.widest).into(), |index| {
                let other = &self.pieces[index];
                piece.is_drawn = piece.is_drawn && !(other.is_drawn && other.covers(&piece));
            });
        self.grid.insert(middle, self.pieces.len());
        self.pieces.push(piece);
    }
}

/// Turns over the runs that are `is_drawn` and shorter than `least`. A gap is closed only between
/// two drawn runs, and a line that is whole stays however short it is.
fn flip_short_runs(pieces: &mut [Piece], is_drawn: bool, least: f32) {
    let mut runs: Vec<_> = pieces
        .chunk_by_mut(|a, b| a.is_drawn == b.is_drawn)
        .collect();
    let count = runs.len();
    for (index, run) in runs.iter_mut().enumerate() {
        let may_flip = if is_drawn {
            count > 1
        } else {
            index > 0 && index + 1 < count
        };
        let length: f32 = run.iter().map(Piece::length).sum();
        if may_flip && run[0].is_drawn == is_drawn && length < least {
            run.iter_mut().for_each(|piece| piece.is_drawn = !is_drawn);
        }
    }
}
