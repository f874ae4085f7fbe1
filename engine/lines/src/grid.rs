//! A hashed grid over the page, for finding what is near a point or a segment.

use glam::DVec2;

const NONE: u32 = u32::MAX;

/// Items by cell. A lookup may also yield items from elsewhere, and an item more than once.
pub struct Grid {
    cells_per_pixel: f64,
    /// For each bucket, its latest entry.
    heads: Vec<u32>,
    /// An item, and the entry before it in its bucket.
    entries: Vec<[u32; 2]>,
}

impl Grid {
    /// With cells `cell` pixels wide, for about `capacity` entries.
    pub fn new(cell: f64, capacity: usize) -> Self {
        Self {
            cells_per_pixel: 1.0 / cell,
            heads: vec![NONE; (4 * capacity).next_power_of_two()],
            entries: Vec::with_capacity(capacity),
        }
    }

    /// Holds each segment in every cell that comes within `margin` of it.
    pub fn of_segments(
        count: usize,
        segment: impl Fn(usize) -> [DVec2; 2],
        cell: f64,
        margin: f64,
    ) -> Self {
        let length: f64 = (0..count).map(&segment).map(|[a, b]| a.distance(b)).sum();
        let mut grid = Self::new(cell, count + (length / cell) as usize);
        for item in 0..count {
            grid.insert_segment(segment(item), margin, item);
        }
        grid
    }

    /// Of all `points`, with cells that would hold a few each if they were spread evenly.
    pub fn of_points(points: &[DVec2]) -> Self {
        let low = points.iter().copied().fold(DVec2::INFINITY, DVec2::min);
        let extents = points.iter().map(|&point| (point - low).max_element());
        let cell = extents.fold(1.0, f64::max) / (points.len() as f64).sqrt().max(1.0);
        let mut grid = Self::new(cell, points.len());
        for (item, &point) in points.iter().enumerate() {
            grid.insert(point, item);
        }
        grid
    }

    #[inline]
    pub fn insert(&mut self, pixel: DVec2, item: usize) {
        let bucket = bucket(
            cell(pixel.x * self.cells_per_pixel),
            cell(pixel.y * self.cells_per_pixel),
        );
        self.push(bucket, item);
    }

    #[inline]
    pub fn insert_segment(&mut self, ends: [DVec2; 2], margin: f64, item: usize) {
        buckets_along(self.cells_per_pixel, ends, margin, |bucket| {
            self.push(bucket, item)
        });
    }

    #[inline]
    fn push(&mut self, bucket: usize, item: usize) {
        let slot = bucket & (self.heads.len() - 1);
        let before = std::mem::replace(&mut self.heads[slot], self.entries.len() as u32);
        self.entries.push([item as u32, before]);
    }

    /// The items in a pixel's cell.
    #[inline]
    pub fn at(&self, pixel: DVec2) -> impl Iterator<Item = usize> {
        self.items(bucket(
            cell(pixel.x * self.cells_per_pixel),
            cell(pixel.y * self.cells_per_pixel),
        ))
    }

    /// Visits the items in the cells that come within `margin` of a segment.
    #[inline]
    pub fn along(&self, ends: [DVec2; 2], margin: f64, mut visit: impl FnMut(usize)) {
        buckets_along(self.cells_per_pixel, ends, margin, |bucket| {
            self.items(bucket).for_each(&mut visit)
        });
    }

    /// Visits the items in the cells that come within `reach` of a pixel.
    #[inline]
    pub fn near(&self, pixel: DVec2, reach: f64, visit: impl FnMut(usize)) {
        self.along([pixel; 2], reach, visit);
    }

    /// The `count` nearest of the grid's `points` that are `wanted`, nearest first. That many must
    /// exist.
    pub fn nearest(
        &self,
        points: &[DVec2],
        to: DVec2,
        count: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let (mut reach, mut found) = (self.cells_per_pixel.recip(), Vec::new());
        while found.len() < count {
            found.clear();
            self.near(to, reach, |item| {
                if wanted(item) && points[item].distance_squared(to) <= reach * reach {
                    found.push((points[item].distance_squared(to), item));
                }
            });
            found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
            found.dedup();
            reach *= 2.0;
        }
        found[..count].iter().map(|found| found.1).collect()
    }

    #[inline]
    fn items(&self, bucket: usize) -> impl Iterator<Item = usize> {
        let mut entry = self.heads[bucket & (self.heads.len() - 1)];
        std::iter::from_fn(move || {
            let &[item, before] = self.entries.get(entry as usize)?;
            entry = before;
            Some(item as usize)
        })
    }
}

/// The offset spares a floor, and keeps the borders of cells off the round pixels that CAD hits.
#[inline]
fn cell(scaled: f64) -> i32 {
    (scaled + CELL_OFFSET) as i32
}

const CELL_OFFSET: f64 = 64.381;

/// Neighbours in a row stay neighbours in memory.
#[inline]
fn bucket(column: i32, row: i32) -> usize {
    (row as u32)
        .wrapping_mul(0x9e37_79b1)
        .wrapping_add(column as u32) as usize
}

#[inline]
fn buckets_along(scale: f64, [a, b]: [DVec2; 2], margin: f64, mut visit: impl FnMut(usize)) {
    let (a, b, margin) = (a * scale, b * scale, margin * scale);
    let (low, high) = (a.min(b), a.max(b));
    let (top, bottom) = (cell(low.y - margin), cell(high.y + margin));
    let (left, right) = (cell(low.x - margin), cell(high.x + margin));
    let is_slanted = bottom - top > 1 && right - left > 1 && a.y != b.y;
    for row in top..bottom.saturating_add(1) {
        let (mut first, mut last) = (left, right);
        if is_slanted {
            let x_at = |y: f64| a.x + (b.x - a.x) * (y - CELL_OFFSET - a.y) / (b.y - a.y);
            let (above, below) = (
                x_at(f64::from(row) - margin),
                x_at(f64::from(row) + 1.0 + margin),
            );
            first = first.max(cell(above.min(below) - margin));
            last = last.min(cell(above.max(below) + margin));
        }
        (first..last.saturating_add(1)).for_each(|column| visit(bucket(column, row)));
    }
}

/// How far along a segment its nearest point to `pixel` is, from 0 to 1, and the distance to it.
#[inline]
pub fn nearest_on([a, b]: [DVec2; 2], pixel: DVec2) -> (f64, f64) {
    let along = b - a;
    let t =
        ((pixel - a).dot(along) / along.length_squared().max(f64::MIN_POSITIVE)).clamp(0.0, 1.0);
    (t, pixel.distance(a + along * t))
}
