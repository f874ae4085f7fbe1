//! Some rows of the picture, few enough to stay in the cache.

use std::ops::Range;

use drypoint_lanes::{Floats, LANES};
use fearless_simd::prelude::*;

use crate::Footprint;

pub const BAND_ROWS: usize = 64;
/// Stands for a face's number where there is none.
pub const PAPER: u32 = u32::MAX;
/// Pixels along the side of a block, which is one vector, and of a tile, which keeps the nearness
/// of its farthest pixel.
pub(crate) const BLOCK: usize = 4;
pub const TILE: usize = 2 * BLOCK;

/// One cache line.
#[derive(Clone, Copy)]
#[repr(align(64))]
pub(crate) struct Block<T>(pub [T; LANES]);

/// Of faces that are nearer to each other than `(slope × nearness + offset)²`, the one with the
/// least number is seen, so that rounding does not speckle them.
#[derive(Clone, Copy, Default)]
pub struct Coplanar {
    pub slope: f32,
    pub offset: f32,
}

#[derive(Default)]
pub struct Canvas {
    rows: Range<usize>,
    columns: Range<usize>,
    /// The first pixel of its first tile, and how many tiles there are across and down.
    pub(crate) origin: [usize; 2],
    pub(crate) tiles: [usize; 2],
    pub(crate) nearness: Vec<Block<f32>>,
    /// It is empty unless `coplanar` is given.
    pub(crate) faces: Vec<Block<u32>>,
    pub(crate) coplanar: Option<Coplanar>,
    /// By tile, as of some time ago: a pixel only ever comes nearer.
    farthest: Vec<f32>,
}

impl Canvas {
    /// One that also keeps the number of the face that each pixel shows.
    pub fn with_faces(coplanar: Coplanar) -> Self {
        Self {
            coplanar: Some(coplanar),
            ..Self::default()
        }
    }

    pub fn rows(&self) -> Range<usize> {
        self.rows.clone()
    }

    /// Outside these there is only paper. They begin with a tile.
    pub fn columns(&self) -> Range<usize> {
        self.columns.clone()
    }

    pub(crate) fn clear(&mut self, rows: Range<usize>, columns: Range<usize>) {
        self.columns = columns.start / TILE * TILE..columns.end;
        self.origin = [self.columns.start, rows.start];
        self.tiles = [self.columns.len(), rows.len()].map(|side| side.div_ceil(TILE));
        self.rows = rows;
        fn refill<T: Clone>(list: &mut Vec<T>, count: usize, value: T) {
            list.clear();
            list.resize(count, value);
        }
        let tiles = self.tiles[0] * self.tiles[1];
        refill(&mut self.farthest, tiles, 0.0);
        refill(&mut self.nearness, 4 * tiles, Block([0.0; LANES]));
        if self.coplanar.is_some() {
            refill(&mut self.faces, 4 * tiles, Block([PAPER; LANES]));
        }
    }

    /// Copies the nearness of row `y` to `to`, which has a place for each of [`Self::columns`].
    pub fn copy_nearness(&self, y: usize, to: &mut [f32]) {
        self.copy_row(&self.nearness, y, to);
    }

    /// As [`Self::copy_nearness`], for the faces' numbers.
    pub fn copy_faces(&self, y: usize, to: &mut [u32]) {
        self.copy_row(&self.faces, y, to);
    }

    fn copy_row<T: Copy>(&self, blocks: &[Block<T>], y: usize, to: &mut [T]) {
        let blocks = &blocks[(y - self.origin[1]) / BLOCK * 2 * self.tiles[0]..];
        let row = |block: &Block<T>| block.0.as_chunks::<BLOCK>().0[y % BLOCK];
        let (whole, rest) = to.as_chunks_mut();
        for (to, block) in whole.iter_mut().zip(blocks) {
            *to = row(block);
        }
        for (k, to) in rest.iter_mut().enumerate() {
            *to = row(&blocks[whole.len()])[k];
        }
    }

    /// Copies the nearness of the farthest pixel of each tile to `to`, which has `across` in a row.
    pub fn copy_farthest(&self, to: &mut [f32], across: usize) {
        fearless_simd::dispatch!(fearless_simd::Level::new(), simd => {
            for (y, row) in to.chunks_mut(across).enumerate() {
                row.fill(0.0);
                for x in 0..self.tiles[0] {
                    row[self.origin[0] / TILE + x] = self.measure_farthest(simd, x, y);
                }
            }
        });
    }

    #[inline(always)]
    fn measure_farthest<S: Simd>(&self, simd: S, x: usize, y: usize) -> f32 {
        let across = 2 * self.tiles[0];
        let mut least = Floats::splat(simd, f32::MAX);
        for offset in [0, 1, across, across + 1] {
            least = least.min(self.nearness[2 * (y * across + x) + offset].0);
        }
        least.reduce_min()
    }

    /// Whether anything within a footprint could still be seen.
    #[inline(always)]
    pub(crate) fn is_open<S: Simd>(&mut self, simd: S, footprint: &Footprint) -> bool {
        let [across, down] = [0, 1].map(|axis| {
            let [low, high] = (footprint.pixels).map(|end| end[axis] - self.origin[axis] as f64);
            let past = (high + TILE as f64) as usize / TILE;
            low as usize / TILE..past.min(self.tiles[axis])
        });
        let Coplanar { slope, offset } = self.coplanar.unwrap_or_default();
        let reach = footprint.nearest + (slope * footprint.nearest + offset).powi(2);
        for y in down {
            for x in across.clone() {
                let tile = y * self.tiles[0] + x;
                if self.farthest[tile] <= reach {
                    self.farthest[tile] = self.measure_farthest(simd, x, y);
                    if self.farthest[tile] <= reach {
                        return true;
                    }
                }
            }
        }
        false
    }
}
