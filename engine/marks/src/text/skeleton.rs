//! A glyph as single strokes, for a pen: the middle lines of its outline.
//!
//! The glyph is filled on a grid and thinned as in Guo and Hall, "Parallel thinning with
//! two-subiteration algorithms" (1989). So every script of the font can be plotted.

use glam::{IVec2, Vec2};

use crate::simplified;

/// A stem is about twelve cells wide.
const CELLS_PER_EM: f32 = 128.0;
/// A branch of fewer cells that ends in the open comes from a corner of the outline.
const SPUR: usize = 9;
/// In cells: how far a stroke may stray from the thinned cells, which hides their steps.
const TOLERANCE: f32 = 0.8;
/// Anticlockwise from the east, so that the even ones share a side with the cell.
const AROUND: [[i32; 2]; 8] = [
    [1, 0],
    [1, 1],
    [0, 1],
    [-1, 1],
    [-1, 0],
    [-1, -1],
    [0, -1],
    [1, -1],
];

struct Cells {
    width: i32,
    is_set: Vec<bool>,
}

/// The rings and the strokes are in ems.
pub(super) fn skeleton(rings: &[Vec<Vec2>]) -> Vec<Vec<Vec2>> {
    let points = || rings.iter().flatten().map(|&point| point * CELLS_PER_EM);
    let (Some(low), Some(high)) = (points().reduce(Vec2::min), points().reduce(Vec2::max)) else {
        return Vec::new();
    };
    // A clear border gives every set cell eight neighbours.
    let origin = low.floor() - 2.0;
    let mut cells = Cells::filled(rings, origin, (high - origin).as_ivec2() + 3);
    cells.thin();
    let width = cells.width;
    let stroke = |path: Vec<i32>| {
        let middle = |&cell: &i32| IVec2::new(cell % width, cell / width).as_vec2() + 0.5;
        let mut points: Vec<Vec2> = path.iter().map(middle).collect();
        if let [dot] = points[..] {
            points = vec![dot - Vec2::Y * 2.0, dot + Vec2::Y * 2.0];
        }
        let steps = points.clone();
        for (point, three) in points[1..].iter_mut().zip(steps.windows(3)) {
            *point = three.iter().sum::<Vec2>() / 3.0;
        }
        let points = simplified(&points, TOLERANCE).into_iter();
        points.map(|at| (at + origin) / CELLS_PER_EM).collect()
    };
    cells.paths().into_iter().map(stroke).collect()
}

impl Cells {
    fn filled(rings: &[Vec<Vec2>], origin: Vec2, size: IVec2) -> Self {
        let mut is_set = Vec::new();
        for row in 0..size.y {
            let (y, mut turns) = (row as f32 + 0.5, vec![0; size.x as usize]);
            for ring in rings {
                for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
                    let [a, b] = [a, b].map(|end| end * CELLS_PER_EM - origin);
                    if (a.y <= y) != (b.y <= y) {
                        let x = a.x + (b.x - a.x) * (y - a.y) / (b.y - a.y);
                        turns[x.round() as usize] += if a.y <= y { 1 } else { -1 };
                    }
                }
            }
            is_set.extend(turns.iter().scan(0, |winding, turn| {
                *winding += turn;
                Some(*winding != 0)
            }));
        }
        let width = size.x;
        Self { width, is_set }
    }

    fn set_cells(&self) -> Vec<i32> {
        let all = 0..self.is_set.len() as i32;
        all.filter(|&cell| self.is_set[cell as usize]).collect()
    }

    fn around(&self, cell: i32) -> [bool; 8] {
        AROUND.map(|[x, y]| self.is_set[(cell + x + y * self.width) as usize])
    }

    fn thin(&mut self) {
        let (mut turn, mut idle_passes) = (0, 0);
        while idle_passes < 2 {
            let mut going = self.set_cells();
            going.retain(|&cell| {
                let around = self.around(cell);
                let at = |k: usize| around[(k + turn) % 8];
                let count = |test: &dyn Fn(usize) -> bool| (0..4).filter(|k| test(2 * k)).count();
                let pieces = count(&|k| !at(k) && (at(k + 1) || at(k + 2)));
                let pairs = count(&|k| at(k) || at(k + 1)).min(count(&|k| at(k + 1) || at(k + 2)));
                let faces_away = (at(1) || at(2) || !at(7)) && at(0);
                pieces == 1 && (2..=3).contains(&pairs) && !faces_away
            });
            idle_passes = if going.is_empty() { idle_passes + 1 } else { 0 };
            for cell in going {
                self.is_set[cell as usize] = false;
            }
            turn = 4 - turn;
        }
    }

    /// A diagonal neighbour counts only where no neighbour at the side leads to it.
    fn links(&self, cell: i32) -> Vec<i32> {
        let around = self.around(cell);
        let is_link =
            |&k: &usize| around[k] && (k % 2 == 0 || !(around[k - 1] || around[(k + 1) % 8]));
        let step = |k: usize| cell + AROUND[k][0] + AROUND[k][1] * self.width;
        (0..8).filter(is_link).map(step).collect()
    }

    /// The runs of cells between ends and junctions, and then the loops.
    fn paths(&self) -> Vec<Vec<i32>> {
        let mut starts = self.set_cells();
        starts.sort_by_cached_key(|&cell| self.links(cell).len() == 2);
        let (mut paths, mut walked) = (Vec::new(), rustc_hash::FxHashSet::default());
        for start in starts {
            let links = self.links(start);
            paths.extend(links.is_empty().then(|| vec![start]));
            for first in links {
                let (mut path, mut from, mut to) = (vec![start], start, first);
                while walked.insert((from.min(to), from.max(to))) {
                    path.push(to);
                    let [a, b] = self.links(to)[..] else { break };
                    (from, to) = (to, if a == from { b } else { a });
                }
                let ends = [start, path[path.len() - 1]].map(|end| self.links(end).len());
                let is_spur = path.len() < SPUR && ends.contains(&1) && ends != [1, 1];
                if path.len() > 1 && !is_spur {
                    paths.push(path);
                }
            }
        }
        paths
    }
}
