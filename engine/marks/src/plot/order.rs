//! Orders and reverses paths for short pen-up travel: nearest neighbour, then 2-opt and single
//! moves among each end's neighbours.

use drypoint_lines::Grid;
use glam::{DVec2, Vec2};

use super::ends_of;

const NEIGHBOURS: usize = 10;
const MOST_ROUNDS: usize = 20;
/// A change rewrites the tour between its two places, so in a stipple of many thousand dots those
/// that lie further apart than this are not tried.
const LONGEST_CHANGE: usize = 4000;
/// A smaller gain, in pixels, may be rounding.
const LEAST_GAIN: f32 = 0.01;

pub fn ordered(paths: Vec<Vec<Vec2>>) -> Vec<Vec<Vec2>> {
    let mut paths = greedy(paths);
    // Where a loop is best entered depends on its neighbours, and they on that.
    for _ in 0..2 {
        let ends = ends_of(&paths);
        let mut tour = Tour::new(&ends);
        tour.improve();
        let take = |&entry: &usize| {
            let mut path = std::mem::take(&mut paths[entry / 2]);
            if entry % 2 == 1 {
                path.reverse();
            }
            path
        };
        paths = tour.visits.iter().step_by(2).map(take).collect();
        turn_loops(&mut paths);
    }
    paths
}

fn is_loop(path: &[Vec2]) -> bool {
    path.first() == path.last()
}

fn start_loop_at(path: &mut Vec<Vec2>, index: usize) {
    path.pop();
    path.rotate_left(index);
    path.push(path[0]);
}

/// From the page's corner, always to the nearest place where a path can be begun.
fn greedy(mut paths: Vec<Vec<Vec2>>) -> Vec<Vec<Vec2>> {
    /// The most places at which a loop is offered.
    const ENTRIES: usize = 16;
    let mut entries = Vec::new();
    for (index, path) in paths.iter().enumerate() {
        let last = path.len() - 1;
        let places = match is_loop(path) {
            true => (0..last).step_by(last.div_ceil(ENTRIES)),
            false => (0..last + 1).step_by(last),
        };
        entries.extend(places.map(|place| (index, place)));
    }
    let points: Vec<DVec2> = entries
        .iter()
        .map(|&(path, place)| paths[path][place].into())
        .collect();
    let grid = Grid::of_points(&points);
    let mut pen = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
    let mut ordered = Vec::with_capacity(paths.len());
    for _ in 0..paths.len() {
        let is_left = |entry: usize| !paths[entries[entry].0].is_empty();
        let (index, place) = entries[grid.nearest(&points, pen, 1, is_left)[0]];
        let mut path = std::mem::take(&mut paths[index]);
        if is_loop(&path) {
            start_loop_at(&mut path, place);
        } else if place > 0 {
            path.reverse();
        }
        pen = path[path.len() - 1].into();
        ordered.push(path);
    }
    ordered
}

/// Begins each loop at the vertex that is least out of the pen's way.
fn turn_loops(paths: &mut [Vec<Vec2>]) {
    for index in 0..paths.len() {
        if is_loop(&paths[index]) {
            let from = paths[..index].last().and_then(|path| path.last().copied());
            let to = paths.get(index + 1).map(|path| path[0]);
            let path = &mut paths[index];
            let detour = |at: usize| {
                from.iter()
                    .chain(&to)
                    .map(|p| p.distance(path[at]))
                    .sum::<f32>()
            };
            let best = (0..path.len() - 1).min_by(|&a, &b| detour(a).total_cmp(&detour(b)));
            start_loop_at(path, best.unwrap_or(0));
        }
    }
}

/// The ends in the order that the pen reaches them. It is lifted before each even place, and
/// "gap g" is that lift before place g.
struct Tour<'a> {
    ends: &'a [DVec2],
    visits: Vec<usize>,
    places: Vec<usize>,
}

impl<'a> Tour<'a> {
    fn new(ends: &'a [DVec2]) -> Self {
        Self {
            ends,
            visits: (0..ends.len()).collect(),
            places: (0..ends.len()).collect(),
        }
    }

    /// Between two places. Before the first and after the last the pen travels free.
    fn travel(&self, from: usize, to: usize) -> f32 {
        match (self.visits.get(from), self.visits.get(to)) {
            (Some(&a), Some(&b)) => self.ends[a].distance(self.ends[b]) as f32,
            _ => 0.0,
        }
    }

    fn gap(&self, gap: usize) -> f32 {
        self.travel(gap.wrapping_sub(1), gap)
    }

    fn reverse(&mut self, from: usize, to: usize) {
        self.visits[from..to].reverse();
        for place in from..to {
            self.places[self.visits[place]] = place;
        }
    }

    fn improve(&mut self) {
        let (ends, grid) = (self.ends, Grid::of_points(self.ends));
        let count = NEIGHBOURS.min(ends.len().saturating_sub(2));
        let near = |end: usize| grid.nearest(ends, ends[end], count, |other| other / 2 != end / 2);
        let neighbours: Vec<Vec<usize>> = (0..ends.len()).map(near).collect();
        for _ in 0..MOST_ROUNDS {
            let mut has_gained = false;
            for (end, others) in neighbours.iter().enumerate() {
                for &other in others {
                    let (place, gap) = (self.places[end], self.places[other].next_multiple_of(2));
                    has_gained |= place.abs_diff(gap) <= LONGEST_CHANGE
                        && (self.try_reversal(place.next_multiple_of(2), gap)
                            || self.try_move(place & !1, gap));
                }
            }
            if !has_gained {
                break;
            }
        }
    }

    /// Runs backwards through everything between two gaps, if that is shorter.
    fn try_reversal(&mut self, a: usize, b: usize) -> bool {
        let (from, to) = (a.min(b), a.max(b));
        let after = self.travel(from.wrapping_sub(1), to.wrapping_sub(1)) + self.travel(from, to);
        let is_better = from < to && after + LEAST_GAIN < self.gap(from) + self.gap(to);
        if is_better {
            self.reverse(from, to);
        }
        is_better
    }

    /// Moves the path that starts at `start` into `gap`, either way round, if that is shorter.
    fn try_move(&mut self, start: usize, gap: usize) -> bool {
        let past = start + 2;
        if gap == start || gap == past {
            return false;
        }
        let saved = self.gap(start) + self.gap(past) - self.travel(start.wrapping_sub(1), past);
        let via = |entry, exit| self.travel(gap.wrapping_sub(1), entry) + self.travel(exit, gap);
        let (forwards, backwards) = (via(start, start + 1), via(start + 1, start));
        if forwards.min(backwards) - self.gap(gap) + LEAST_GAIN >= saved {
            return false;
        }
        // Reversing the path with what it passes, and then that alone, leaves it backwards.
        let landing = if gap < start {
            self.reverse(gap, past);
            self.reverse(gap + 2, past);
            gap
        } else {
            self.reverse(start, gap);
            self.reverse(start, gap - 2);
            gap - 2
        };
        if forwards < backwards {
            self.reverse(landing, landing + 2);
        }
        true
    }
}
