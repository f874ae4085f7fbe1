//! Finds the points of other lines that lie near a point of the surface.

use glam::{I8Vec3, UVec3, Vec3A, Vec4};
use rustc_hash::FxHashMap;

use crate::trace::TracedPoint;

const NONE: u32 = u32::MAX;

/// Cells along the side of a block. A line stays in one for many steps, and so in the processor's cache.
const BLOCK: u32 = 4;

/// Up to four points of one cell, which are tested at once.
struct Bucket {
    /// By axis. A place that is not taken is infinitely far off.
    positions: [Vec4; 3],
    /// To 1 part in 127.
    normals: [I8Vec3; 4],
    /// The bucket before it in its cell.
    before: u32,
    numbers: [u32; 4],
}

impl Bucket {
    #[inline]
    fn len(&self) -> usize {
        self.positions[0].is_finite_mask().bitmask().trailing_ones() as usize
    }
}

/// Points by cells of space. They are numbered in the order in which they were added.
pub(super) struct Neighbours {
    cells_per_unit: f32,
    /// For each block that has held a point, where its cells begin in `heads`.
    blocks: FxHashMap<u64, u32>,
    /// For each cell, its latest bucket.
    heads: Vec<u32>,
    buckets: Vec<Bucket>,
    /// For each point, its cell's index in `heads`.
    cells: Vec<u32>,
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
            buckets: Vec::new(),
            cells: Vec::new(),
        }
    }

    pub fn len(&self) -> usize {
        self.cells.len()
    }

    /// A part lies within the unit cube, so the offset makes truncation round down.
    #[inline]
    fn cell(&self, position: Vec3A) -> UVec3 {
        ((position + 2.0) * self.cells_per_unit).as_uvec3()
    }

    #[inline]
    pub fn add(&mut self, point: &TracedPoint) {
        let (key, number) = place_of(self.cell(point.position));
        let first = *self.blocks.entry(key).or_insert_with(|| {
            let first = self.heads.len();
            self.heads.resize(first + BLOCK.pow(3) as usize, NONE);
            first as u32
        });
        let head = &mut self.heads[first as usize + number];
        if (self.buckets.get(*head as usize)).is_none_or(|bucket| bucket.len() == 4) {
            let before = std::mem::replace(head, self.buckets.len() as u32);
            self.buckets.push(Bucket {
                positions: [Vec4::INFINITY; 3],
                normals: [I8Vec3::ZERO; 4],
                before,
                numbers: [0; 4],
            });
        }
        let bucket = &mut self.buckets[*head as usize];
        let lane = bucket.len();
        for (axis, values) in bucket.positions.iter_mut().enumerate() {
            values[lane] = point.position[axis];
        }
        bucket.normals[lane] = (point.normal * 127.0).as_i8vec3();
        bucket.numbers[lane] = self.cells.len() as u32;
        self.cells.push(first + number as u32);
    }

    /// Takes back the points from number `first` on.
    pub fn truncate(&mut self, first: usize) {
        for cell in self.cells.drain(first..) {
            let head = &mut self.heads[cell as usize];
            let bucket = &mut self.buckets[*head as usize];
            let lane = bucket.len() - 1;
            bucket.positions[0][lane] = f32::INFINITY;
            if lane == 0 {
                *head = bucket.before;
            }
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
                    while let Some(bucket) = self.buckets.get(next as usize) {
                        let [x, y, z] = [0, 1, 2].map(|k| bucket.positions[k] - point.position[k]);
                        let is_near = (x * x + y * y + z * z).cmplt(Vec4::splat(reach * reach));
                        let mut lanes = is_near.bitmask();
                        while lanes != 0 {
                            let k = lanes.trailing_zeros() as usize;
                            if bucket.normals[k].as_vec3a().dot(point.normal) > -0.3 * 127.0
                                && is_found(
                                    bucket.numbers[k] as usize,
                                    Vec3A::new(x[k], y[k], z[k]),
                                )
                            {
                                return true;
                            }
                            lanes &= lanes - 1;
                        }
                        next = bucket.before;
                    }
                }
            }
        }
        false
    }
}
