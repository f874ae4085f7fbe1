//! Finds the points of other lines that lie near a point of the surface.

use glam::{IVec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::trace::TracedPoint;

const NONE: u32 = u32::MAX;

struct Entry {
    position: Vec3A,
    normal: Vec3A,
    /// The entry before it in its cell.
    before: u32,
}

/// Points by cells of space. They are numbered in the order in which they were added.
pub(super) struct Neighbours {
    cells_per_unit: f32,
    heads: FxHashMap<u64, u32>,
    entries: Vec<Entry>,
}

impl Neighbours {
    /// For searches up to about `reach`.
    pub fn new(reach: f32) -> Self {
        Self {
            cells_per_unit: 0.4 / reach,
            heads: FxHashMap::default(),
            entries: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// A part lies within the unit cube, so the offset makes truncation round down.
    #[inline]
    fn cell(&self, position: Vec3A) -> IVec3 {
        ((position + 2.0) * self.cells_per_unit).as_ivec3()
    }

    #[inline]
    fn key(x: i32, y: i32, z: i32) -> u64 {
        (x as u64) << 42 ^ (y as u64) << 21 ^ z as u64
    }

    #[inline]
    pub fn add(&mut self, point: &TracedPoint) {
        let IVec3 { x, y, z } = self.cell(point.position);
        let before = self
            .heads
            .insert(Self::key(x, y, z), self.entries.len() as u32);
        self.entries.push(Entry {
            position: point.position,
            normal: point.normal,
            before: before.unwrap_or(NONE),
        });
    }

    /// Takes back the points from number `first` on.
    pub fn truncate(&mut self, first: usize) {
        while self.entries.len() > first
            && let Some(entry) = self.entries.pop()
        {
            let IVec3 { x, y, z } = self.cell(entry.position);
            self.heads.insert(Self::key(x, y, z), entry.before);
        }
    }

    /// Whether any point that `counts` lies within `reach`.
    #[inline]
    pub fn any_within(
        &self,
        point: &TracedPoint,
        reach: f32,
        counts: impl Fn(usize) -> bool,
    ) -> bool {
        self.find_within(point, reach, |number, _| counts(number))
    }

    /// In spacings: how far off the next line is on each side of one that runs `along`.
    pub fn gaps_beside(&self, point: &TracedPoint, along: Vec3A, spacing: f32) -> [Option<f32>; 2] {
        /// No gap is wider, since a new line would have been started in it.
        const WIDEST: f32 = 2.1;
        /// In spacings. Every line has a point this nearly abreast, and a nearer one is the own line's.
        const ABREAST: f32 = 0.55;
        let (along, mut gaps) = (along.normalize_or_zero(), [None::<f32>; 2]);
        let left = point.normal.cross(along);
        self.find_within(point, WIDEST * spacing, |_, offset| {
            let ahead = offset.dot(along);
            let gap = (offset - along * ahead).length() / spacing;
            if ahead.abs() < ABREAST * spacing && gap > ABREAST {
                let side = &mut gaps[usize::from(offset.dot(left) < 0.0)];
                *side = Some(side.map_or(gap, |known| known.min(gap)));
            }
            false
        });
        gaps
    }

    /// Hands the number and the offset of each point within `reach` to `is_found`, until it holds.
    /// A point that faces the other way is on the far side of a thin wall, and is passed over.
    #[inline]
    fn find_within(
        &self,
        point: &TracedPoint,
        reach: f32,
        mut is_found: impl FnMut(usize, Vec3A) -> bool,
    ) -> bool {
        let (low, high) = (
            self.cell(point.position - reach),
            self.cell(point.position + reach),
        );
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                for x in low.x..high.x + 1 {
                    let mut next = self.heads.get(&Self::key(x, y, z)).copied().unwrap_or(NONE);
                    while let Some(entry) = self.entries.get(next as usize) {
                        let offset = entry.position - point.position;
                        if offset.length_squared() < reach * reach
                            && entry.normal.dot(point.normal) > -0.3
                            && is_found(next as usize, offset)
                        {
                            return true;
                        }
                        next = entry.before;
                    }
                }
            }
        }
        false
    }
}
