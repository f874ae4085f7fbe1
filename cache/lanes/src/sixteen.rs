//! Sixteen lanes, with the operations that need to know the instruction set.

use fearless_simd::prelude::*;
use fearless_simd::{f32x16, mask32x16};
use glam::Vec3;

use crate::{Lanes, Vector2, Vector3};

pub const LANES: usize = 16;

pub type Floats<S> = f32x16<S>;
pub type Mask<S> = mask32x16<S>;
pub type Vec2s<S> = Vector2<Floats<S>>;
pub type Vec3s<S> = Vector3<Floats<S>>;

impl<S: Simd> Lanes for Floats<S> {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(self.simd, value)
    }

    #[inline(always)]
    fn magnitude(self) -> Self {
        self.abs()
    }

    #[inline(always)]
    fn with_sign_of(self, other: Self) -> Self {
        self.copysign(other)
    }

    #[inline(always)]
    fn at_most(self, most: f32) -> Self {
        self.min(most)
    }

    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self.mul_add(factor, addend)
    }
}

macro_rules! operations {
    ($name:ident: $first:ident, $($axis:ident),+) => {
        impl<S: Simd> $name<S> {
            #[inline(always)]
            pub fn zero(simd: S) -> Self {
                Self { $first: Floats::splat(simd, 0.0), $($axis: Floats::splat(simd, 0.0)),+ }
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
    };
}

operations!(Vec2s: x, y);
operations!(Vec3s: x, y, z);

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
        half.normalize_or(Self::new(
            Floats::splat(simd, 1.0),
            Floats::splat(simd, 0.0),
        ))
    }
}

impl<S: Simd> Vec3s<S> {
    #[inline(always)]
    pub fn splat(simd: S, Vec3 { x, y, z }: Vec3) -> Self {
        Self::new(
            Floats::splat(simd, x),
            Floats::splat(simd, y),
            Floats::splat(simd, z),
        )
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

    #[inline(always)]
    pub fn lane(&self, lane: usize) -> Vec3 {
        Vec3::new(self.x[lane], self.y[lane], self.z[lane])
    }
}
