//! A vector in each lane.

use std::ops::{Add, AddAssign, Mul, Sub};

use drypoint_cache::PackedNormal;
use fearless_simd::prelude::*;
use glam::Vec3;

use crate::lanes::{Floats, Ids, LANES, Mask, splat};

#[derive(Clone, Copy)]
pub struct Vec2s<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
}

#[derive(Clone, Copy)]
pub struct Vec3s<S: Simd> {
    pub x: Floats<S>,
    pub y: Floats<S>,
    pub z: Floats<S>,
}

macro_rules! arithmetic {
    ($name:ident: $first:ident, $($axis:ident),+) => {
        impl<S: Simd> $name<S> {
            #[inline(always)]
            pub fn new($first: Floats<S>, $($axis: Floats<S>),+) -> Self {
                Self { $first, $($axis),+ }
            }

            #[inline(always)]
            pub fn zero(simd: S) -> Self {
                Self { $first: splat(simd, 0.0), $($axis: splat(simd, 0.0)),+ }
            }

            #[inline(always)]
            pub fn dot(self, other: Self) -> Floats<S> {
                let sum = self.$first * other.$first;
                $(let sum = self.$axis.mul_add(other.$axis, sum);)+
                sum
            }

            #[inline(always)]
            pub fn length_squared(self) -> Floats<S> {
                self.dot(self)
            }

            #[inline(always)]
            pub fn length(self) -> Floats<S> {
                self.length_squared().sqrt()
            }

            #[inline(always)]
            pub fn normalize_or(self, fallback: Self) -> Self {
                let length = self.length();
                Self::select(length.simd_gt(1e-18), self * length.recip(), fallback)
            }

            #[inline(always)]
            pub fn select(mask: Mask<S>, yes: Self, no: Self) -> Self {
                Self::new(
                    mask.select(yes.$first, no.$first),
                    $(mask.select(yes.$axis, no.$axis)),+
                )
            }
        }

        impl<S: Simd> Add for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self::new(self.$first + other.$first, $(self.$axis + other.$axis),+)
            }
        }

        impl<S: Simd> AddAssign for $name<S> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<S: Simd> Sub for $name<S> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self::new(self.$first - other.$first, $(self.$axis - other.$axis),+)
            }
        }

        impl<S: Simd, Factor: Copy> Mul<Factor> for $name<S>
        where
            Floats<S>: Mul<Factor, Output = Floats<S>>,
        {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: Factor) -> Self {
                Self::new(self.$first * factor, $(self.$axis * factor),+)
            }
        }
    };
}

arithmetic!(Vec2s: x, y);
arithmetic!(Vec3s: x, y, z);

impl<S: Simd> Vec2s<S> {
    /// The product of two complex numbers.
    #[inline(always)]
    pub fn rotate(self, by: Self) -> Self {
        Self::new(
            self.x.mul_sub(by.x, self.y * by.y),
            self.x.mul_add(by.y, self.y * by.x),
        )
    }

    /// A unit vector at half the angle.
    #[inline(always)]
    pub fn half_angle(self) -> Self {
        let (length, simd) = (self.length(), self.x.simd);
        let half = Self::select(
            self.x.simd_ge(0.0),
            Self::new(length + self.x, self.y),
            Self::new(self.y, length - self.x),
        );
        half.normalize_or(Self::new(splat(simd, 1.0), splat(simd, 0.0)))
    }
}

impl<S: Simd> Vec3s<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(splat(simd, x), splat(simd, y), splat(simd, z))
    }

    /// The compiler vectorises `vector`, if it is plain arithmetic.
    #[inline(always)]
    pub fn from_fn(simd: S, vector: impl Fn(usize) -> Vec3) -> Self {
        let [mut x, mut y, mut z] = [[0.0; LANES]; 3];
        for lane in 0..LANES {
            (x[lane], y[lane], z[lane]) = vector(lane).into();
        }
        Self::new(x.simd_into(simd), y.simd_into(simd), z.simd_into(simd))
    }

    /// From the bits of [`PackedNormal`]s.
    #[inline(always)]
    pub fn unpack(simd: S, normals: &Ids) -> Self {
        Self::from_fn(
            simd,
            #[inline(always)]
            |lane| PackedNormal(normals[lane]).get(),
        )
    }

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }

    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }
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
