//! An order of the vertices in which consecutive ones lie close together: Morton's.

use drypoint_cache::Buckets;
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::lanes::{Ids, items, per_block};
use crate::vectors::Vec3s;

/// To each axis, which makes a cell smaller than saliency's finest scale.
const AXIS_BITS: u32 = 8;
/// A key is sorted as two digits, each with this many values.
const DIGITS: usize = 1 << (3 * AXIS_BITS / 2);

pub struct Tour {
    /// The vertex at each place.
    pub vertices: Vec<u32>,
    /// The place of each vertex.
    pub places: Vec<u32>,
}

impl Tour {
    pub fn new(surface: &Surface) -> Self {
        let [low, high] = surface.geometry.bounds.map(Vec3::from);
        let per_unit = (1 << AXIS_BITS) as f32 / (high - low).max_element();
        let count = surface.vertices.len();
        let keys = per_block!(count, |simd, block| {
            keys((surface.positions(simd, &block.ids) - Vec3s::splat(simd, low)) * per_unit)
        });
        let mut keys = items(keys.collect(), count);
        let low = keys.iter().map(|&key| key as usize % DIGITS);
        let vertices = Buckets::new(DIGITS, low.zip(0..)).into_items();
        let high = |&vertex: &u32| (keys[vertex as usize] as usize / DIGITS, vertex);
        let vertices = Buckets::new(DIGITS, vertices.iter().map(high)).into_items();
        for (&vertex, place) in vertices.iter().zip(0..) {
            keys[vertex as usize] = place;
        }
        Self {
            vertices,
            places: keys,
        }
    }
}

/// The bits of the three coordinates, in turns.
#[inline(always)]
fn keys<S: Simd>(points: Vec3s<S>) -> Ids {
    let mut key = i32x16::splat(points.x.simd, 0);
    for axis in [points.x, points.y, points.z] {
        let mut bits = axis.to_int::<i32x16<S>>().max(0).min((1 << AXIS_BITS) - 1);
        for (shift, kept) in [(8, 0x00_f00f), (4, 0x0c_30c3), (2, 0x24_9249)] {
            bits = (bits | bits << shift) & kept;
        }
        key = key << 1 | bits;
    }
    *key.cast_unsigned()
}
