//! Finds the points of other lines that lie near a point of the surface.

use glam::{UVec3, Vec3, Vec3A};
use rustc_hash::FxHashMap;

use crate::trace::TracedPoint;

const NONE: u32 = u32::MAX;

/// Cells along the side of a block. A line stays in one for many steps, and so in the processor's cache.
const BLOCK: u32 = 4;

struct Entry {
    position: Vec3,
    /// The entry before it in its cell.
    before: u32,
    normal: Vec3A,
}

/// Points by cells of space. They are numbered in the order in which they were added.
pub(super) struct Neighbours {
    cells_per_unit: f32,
    /// For each block that has held a point, where its cells begin in `heads`.
    blocks: FxHashMap<u64, u32>,
    /// For each cell, its latest entry.
    heads: Vec<u32>,
    entries: Vec<Entry>,
}

/// The key of a cell's block, and its number within that.
#[inline]
fn place_of(cell: UVec3) -> (u64, usize) {
    let (block, within) = ((cell / BLOCK).as_u64vec3(), cell % BLOCK);
    let number = (within.z * BLOCK + within.y) * BLOCK + within.x;
    (block.x << 42 ^ block.y << 21 ^ block.z, number as usize)
}

impl Neighbours {
    /// For searches up to about `reach`.
    pub fn new(reach: f32) -> Self {
        Self {
            cells_per_unit: 0.4 / reach,
            blocks: FxHashMap::default(),
            heads: Vec::new(),
            entries: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.entries.len()
    }

    /// A part lies within the unit cube, so the offset makes truncation round down.
    #[inline]
    fn cell(&self, position: Vec3A) -> UVec3 {
        ((position + 2.0) * self.cells_per_unit).as_uvec3()
    }

    #[inline]
    fn head(&mut self, position: Vec3A) -> &mut u32 {
        let (key, number) = place_of(self.cell(position));
        let first = *self.blocks.entry(key).or_insert_with(|| {
            let first = self.heads.len();
            self.heads.resize(first + BLOCK.pow(3) as usize, NONE);
            first as u32
        });
        &mut self.heads[first as usize + number]
    }

    #[inline]
    pub fn add(&mut self, point: &TracedPoint) {
        let number = self.entries.len() as u32;
        let before = std::mem::replace(self.head(point.position), number);
        self.entries.push(Entry {
            position: point.position.into(),
            before,
            normal: point.normal,
        });
    }

    /// Takes back the points from number `first` on.
    pub fn truncate(&mut self, first: usize) {
        while self.entries.len() > first
            && let Some(entry) = self.entries.pop()
        {
            *self.head(entry.position.into()) = entry.before;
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
        let mut block = (u64::MAX, None);
        for z in low.z..high.z + 1 {
            for y in low.y..high.y + 1 {
                for x in low.x..high.x + 1 {
                    let (key, number) = place_of(UVec3::new(x, y, z));
                    if key != block.0 {
                        block = (key, self.blocks.get(&key));
                    }
                    let mut next = block
                        .1
                        .map_or(NONE, |&first| self.heads[first as usize + number]);
                    while let Some(entry) = self.entries.get(next as usize) {
                        let offset = Vec3A::from(entry.position) - point.position;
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
