//! Some rows of the picture, few enough to stay in the cache, and the scanline fill of a triangle.

use std::ops::Range;

use drypoint_cache::Model;
use drypoint_lines::View;
use glam::{DVec2, DVec3, Vec3Swizzles};

pub const BAND_ROWS: usize = 64;
/// Stands for a face's number where there is none.
pub const PAPER: u32 = u32::MAX;

/// Pixels along the side of a square that keeps the nearness of its farthest pixel.
const TILE: usize = 8;
/// A box of so few pixels is filled sooner than its tiles are looked up.
const FEW_PIXELS: usize = 4;
/// What a triangle and each of its rows cost beyond their pixels, in pixels.
const TRIANGLE_WORK: usize = 64;
const ROW_WORK: usize = 16;

/// Of faces that lie within this share of the model's size of each other the first is seen, so
/// that rounding does not speckle them.
const COPLANAR: f64 = 2e-6;

/// A measure of depth that is linear across the picture. It rises from 0 behind the model, so that
/// single precision serves however far off the eye is.
#[derive(Clone, Copy)]
pub struct Nearness {
    is_perspective: bool,
    origin: f64,
    /// The root of the nearness within which faces are coplanar, as a slope and an offset.
    coplanar: [f32; 2],
}

impl Nearness {
    pub fn new(model: &Model, view: &View) -> Self {
        let [low, high] = model.bounds;
        let diagonal = low.distance(high);
        let behind = view.to_view(low.midpoint(high)).z.abs() + diagonal;
        let (is_perspective, root) = (view.is_perspective(), (COPLANAR * model.size()).sqrt());
        let (origin, coplanar) = match is_perspective {
            true => (behind.recip(), [root, root / behind]),
            false => (-behind, [0.0, root]),
        };
        Self {
            is_perspective,
            origin,
            coplanar: coplanar.map(|factor| factor as f32),
        }
    }

    #[inline]
    pub fn of(&self, depth: f64) -> f64 {
        let linear = if self.is_perspective {
            depth.recip()
        } else {
            -depth
        };
        linear - self.origin
    }

    #[inline]
    pub fn depth(&self, nearness: f32) -> f64 {
        let linear = f64::from(nearness) + self.origin;
        if self.is_perspective {
            linear.recip()
        } else {
            -linear
        }
    }

    #[inline]
    fn margin(&self, nearness: f32) -> f32 {
        let root = self.coplanar[0] * nearness + self.coplanar[1];
        root * root
    }
}

pub struct Band {
    pub rows: Range<usize>,
    /// Outside these there is only paper.
    pub columns: Range<usize>,
    measure: Nearness,
    /// By pixel.
    nearness: Vec<f32>,
    faces: Vec<u32>,
    /// By tile, as of some time ago: a pixel only ever comes nearer.
    farthest: Vec<f32>,
    /// Since `farthest` was brought up to date.
    work: usize,
}

impl Band {
    pub fn new(rows: Range<usize>, columns: Range<usize>, measure: Nearness) -> Self {
        let area = rows.len() * columns.len();
        Self {
            nearness: vec![0.0; area],
            faces: vec![PAPER; area],
            farthest: vec![0.0; rows.len().div_ceil(TILE) * columns.len().div_ceil(TILE)],
            work: 0,
            rows,
            columns,
            measure,
        }
    }

    #[inline]
    fn index(&self, x: usize, y: usize) -> usize {
        (y - self.rows.start) * self.columns.len() + x - self.columns.start
    }

    #[inline]
    pub fn nearness_at(&self, x: usize, y: usize) -> f32 {
        self.nearness[self.index(x, y)]
    }

    #[inline]
    pub fn face_at(&self, x: usize, y: usize) -> u32 {
        self.faces[self.index(x, y)]
    }

    /// A row as runs of one face's number.
    pub fn runs(&self, y: usize) -> impl Iterator<Item = (u32, Range<usize>)> {
        let mut x = self.columns.start;
        let faces = &self.faces[self.index(x, y)..][..self.columns.len()];
        faces.chunk_by(|a, b| a == b).map(move |run| {
            x += run.len();
            (run[0], x - run.len()..x)
        })
    }

    /// The columns and rows of the band that are in a box, if anything there could be seen at
    /// `nearest`. Pixels' centres are at whole numbers.
    #[inline(always)]
    pub fn open_within(&self, [low, high]: [DVec2; 2], nearest: f32) -> Option<[Range<usize>; 2]> {
        let (columns, rows) = (
            centres_between(low.x, high.x, &self.columns),
            centres_between(low.y, high.y, &self.rows),
        );
        if columns.is_empty() | rows.is_empty() {
            return None;
        }
        if columns.len() * rows.len() <= FEW_PIXELS {
            return Some([columns, rows]);
        }
        let tiles = |some: &Range<usize>, all: &Range<usize>| {
            (some.start - all.start) / TILE..(some.end - all.start).div_ceil(TILE)
        };
        let (across, width) = (
            tiles(&columns, &self.columns),
            self.columns.len().div_ceil(TILE),
        );
        let reach = nearest + self.measure.margin(nearest);
        let is_open = tiles(&rows, &self.rows).any(|row| {
            let farthest = &self.farthest[row * width..][across.clone()];
            farthest.iter().any(|&farthest| farthest <= reach)
        });
        is_open.then_some([columns, rows])
    }

    /// Brings the tiles up to date, if more work than that takes has been done since they were.
    pub fn take_stock(&mut self) {
        if self.work < self.nearness.len() {
            return;
        }
        self.work = 0;
        let width = self.columns.len();
        let tiles = self.farthest.chunks_mut(width.div_ceil(TILE));
        let lesser = |a: f32, b: f32| if a < b { a } else { b };
        for (tiles, rows) in tiles.zip(self.nearness.chunks(TILE * width)) {
            let mut least = rows[..width].to_vec();
            for row in rows.chunks(width).skip(1) {
                for (least, &own) in least.iter_mut().zip(row) {
                    *least = lesser(*least, own);
                }
            }
            for (tile, least) in tiles.iter_mut().zip(least.chunks(TILE)) {
                *tile = least.iter().copied().fold(f32::MAX, lesser);
            }
        }
    }

    /// `corners` are pixels, with their centres at whole numbers, and nearnesses.
    #[inline]
    pub fn fill(&mut self, corners @ [a, b, c]: [DVec3; 3], face: u32) {
        let (low, high) = (a.min(b).min(c), a.max(b).max(c));
        let (least, most) = (low.z as f32, high.z as f32);
        let Some([columns, rows]) = self.open_within([low.xy(), high.xy()], most) else {
            return;
        };
        let [top, middle, bottom] = downwards(corners);
        let normal = (middle - top).cross(bottom - top);
        let gradient = normal.xy() / -normal.z;
        // Each edge is always walked downwards, so the faces on its two sides agree where it is.
        let edge = |from: DVec3, to: DVec3| (from.xy(), (to.x - from.x) / (to.y - from.y));
        let (long, shorts) = (edge(top, bottom), [edge(top, middle), edge(middle, bottom)]);
        self.work += TRIANGLE_WORK + ROW_WORK * rows.len();
        for row in rows {
            let y = f64::from(row as u32);
            let x_of = |(from, slope): (DVec2, f64)| from.x + (y - from.y) * slope;
            let ends = DVec2::new(x_of(long), x_of(shorts[usize::from(y >= middle.y)]));
            let span = centres_between(ends.min_element(), ends.max_element(), &columns);
            let start = DVec2::new(f64::from(span.start as u32), y) - top.xy();
            let first = top.z + gradient.dot(start);
            let (at, count, measure) = (self.index(span.start, row), span.len(), self.measure);
            let pixels = self.nearness[at..][..count]
                .iter_mut()
                .zip(&mut self.faces[at..][..count]);
            // It has no branch, so that long spans are filled several pixels at a time.
            for (step, (nearness, seen)) in (0_i32..).zip(pixels) {
                // A face that is all but edge on has a wild gradient.
                let own = (first + gradient.x * f64::from(step)) as f32;
                let own = if own > least { own } else { least };
                let own = if own < most { own } else { most };
                let (lead, margin) = (own - *nearness, measure.margin(own));
                let wins = (lead > margin) | (lead > -margin) & (face < *seen);
                *nearness = if wins { own } else { *nearness };
                *seen = if wins { face } else { *seen };
            }
            self.work += count;
        }
    }
}

#[inline]
fn downwards(corners @ [a, b, c]: [DVec3; 3]) -> [DVec3; 3] {
    let [ab, ac, bc] = [a.y <= b.y, a.y <= c.y, b.y <= c.y].map(usize::from);
    let mut sorted = corners;
    // Each corner's place is the number of others above it.
    for (corner, place) in corners.into_iter().zip([2 - ab - ac, 1 + ab - bc, ac + bc]) {
        sorted[place] = corner;
    }
    sorted
}

/// The whole numbers from `low` up to but without `high` that are in `range`.
#[inline]
fn centres_between(low: f64, high: f64, range: &Range<usize>) -> Range<usize> {
    // Adding this rounds to a whole number, where `ceil` is a library call on plain x86-64.
    const TWO_TO_THE_52: f64 = 4_503_599_627_370_496.0;
    let [first, past] = [range.start, range.end].map(|end| DVec2::splat(f64::from(end as u32)));
    let ends = DVec2::new(low, high).max(first).min(past);
    let ceiling = |end: f64| {
        let rounded = end + TWO_TO_THE_52;
        rounded.to_bits() as u32 as usize + usize::from(rounded - TWO_TO_THE_52 < end)
    };
    ceiling(ends.x)..ceiling(ends.y)
}
