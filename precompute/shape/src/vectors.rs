//! Normals and tangent frames, one in each lane.

use drypoint_cache::PackedNormal;
pub use drypoint_lanes::{Vec2s, Vec3s};
use fearless_simd::prelude::*;

use crate::lanes::{Ids, splat};

/// From the bits of [`PackedNormal`]s.
#[inline(always)]
pub fn unpack_normals<S: Simd>(simd: S, normals: &Ids) -> Vec3s<S> {
    Vec3s::from_fn(
        simd,
        #[inline(always)]
        |lane| PackedNormal(normals[lane]).get(),
    )
}

/// Two unit vectors that span a tangent plane.
#[derive(Clone, Copy)]
pub struct TangentFrame<S: Simd> {
    pub u: Vec3s<S>,
    pub v: Vec3s<S>,
}

impl<S: Simd> TangentFrame<S> {
    /// Some right-handed frame about a unit normal (Duff and others 2017).
    #[inline(always)]
    pub fn about(Vec3s { x, y, z }: Vec3s<S>) -> Self {
        let sign = splat(z.simd, 1.0).copysign(z);
        let scale = -1.0 / (sign + z);
        let shear = x * y * scale;
        Self {
            u: Vec3s::new(1.0 + sign * x * x * scale, sign * shear, -sign * x),
            v: Vec3s::new(shear, sign + y * y * scale, -y),
        }
    }

    #[inline(always)]
    pub fn flatten(&self, vector: Vec3s<S>) -> Vec2s<S> {
        Vec2s::new(vector.dot(self.u), vector.dot(self.v))
    }

    #[inline(always)]
    pub fn lift(&self, flat: Vec2s<S>) -> Vec3s<S> {
        self.u * flat.x + self.v * flat.y
    }

    /// The rotation, as a complex number, that takes this frame's angles to those of `other`. It
    /// is shorter than 1 by a quarter of the square of the angle between the two planes.
    #[inline(always)]
    pub fn turn_to(&self, other: &Self) -> Vec2s<S> {
        let (u, v) = (other.flatten(self.u), other.flatten(self.v));
        Vec2s::new(u.x + v.y, u.y - v.x) * 0.5
    }
}
