//! An order of the vertices in which consecutive ones lie close together: Morton's.

use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use glam::Vec3;
use rayon::prelude::*;

use crate::Surface;
use crate::lanes::{Ids, items, per_block};
use crate::vectors::Vec3s;

/// To each axis, which makes a cell smaller than saliency's finest scale.
const AXIS_BITS: u32 = 8;
/// A key is sorted as two digits.
const DIGIT_BITS: u32 = 3 * AXIS_BITS / 2;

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
        let vertices = sorted(0..count as u32, |vertex| keys[vertex] % (1 << DIGIT_BITS));
        let vertices = sorted(vertices.iter().copied(), |vertex| {
            keys[vertex] >> DIGIT_BITS
        });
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

/// A stable counting sort of all the vertices.
fn sorted(vertices: impl ExactSizeIterator<Item = u32>, digit: impl Fn(usize) -> u32) -> Vec<u32> {
    let (mut places, mut sorted) = ([0_u32; 1 << DIGIT_BITS], vec![0; vertices.len()]);
    (0..sorted.len()).for_each(|vertex| places[digit(vertex) as usize] += 1);
    let mut total = 0;
    for place in &mut places {
        (*place, total) = (total, total + *place);
    }
    for vertex in vertices {
        let place = &mut places[digit(vertex as usize) as usize];
        sorted[*place as usize] = vertex;
        *place += 1;
    }
    sorted
}
