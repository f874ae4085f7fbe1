//! Faces and points sixteen at a time, one in each lane.

use bytemuck::Pod;
use drypoint_cache::Face;
use drypoint_lanes::{Floats, Mask, Vec3s, gather};
use fearless_simd::prelude::*;
use glam::Vec3A;

use crate::tree::Aabb;

/// The corners of up to sixteen faces. The last fills the lanes that are left. Each of the
/// `vertices` is a position and one more word.
#[inline(always)]
pub fn triangles<S: Simd>(simd: S, faces: &[Face], vertices: &[impl Pod]) -> [Vec3s<S>; 3] {
    let vertices: &[[f32; 4]] = bytemuck::cast_slice(vertices);
    let ids = std::array::from_fn(|lane| lane.min(faces.len() - 1) as u32);
    let corners: [_; 4] = gather(simd, bytemuck::cast_slice(faces), &ids);
    let mut triangles = [Vec3s::zero(simd); 3];
    for (corner, ids) in triangles.iter_mut().zip(corners) {
        let [x, y, z, _] = gather(simd, vertices, &ids.to_bits());
        *corner = Vec3s::new(x, y, z);
    }
    triangles
}

/// Whether each lane is one of the first `count`.
#[inline(always)]
pub fn first_lanes<S: Simd>(simd: S, count: usize) -> Mask<S> {
    Floats::simd_from(simd, std::array::from_fn(|lane| lane as f32)).simd_lt(count as f32)
}

/// Zero stays zero.
#[inline(always)]
pub fn unit<S: Simd>(vectors: Vec3s<S>) -> Vec3s<S> {
    vectors * (1.0 / vectors.length_squared().max(f32::MIN_POSITIVE).sqrt())
}

#[inline(always)]
pub fn box_round<S: Simd>(points: &[Vec3s<S>]) -> Aabb {
    let mut bounds = Aabb::EMPTY;
    let (mut low, mut high) = (points[0].to_array(), points[0].to_array());
    for point in points {
        for (axis, own) in point.to_array().into_iter().enumerate() {
            (low[axis], high[axis]) = (low[axis].min(own), high[axis].max(own));
        }
    }
    for axis in 0..3 {
        (bounds.low[axis], bounds.high[axis]) = (low[axis].reduce_min(), high[axis].reduce_max());
    }
    bounds
}

/// The least cosine between a unit `axis` and any of the unit `directions`.
#[inline(always)]
pub fn least_cosine<S: Simd>(axis: Vec3A, directions: &[Vec3s<S>]) -> f32 {
    let simd = directions[0].x.simd;
    let (axes, mut least) = (Vec3s::splat(simd, axis.into()), Floats::splat(simd, 1.0));
    for direction in directions {
        least = least.min(direction.dot(axes));
    }
    least.reduce_min()
}
