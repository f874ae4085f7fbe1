//! Several vectors at a time, one in each lane of the processor's vector instructions.
//!
//! The arithmetic is written once for two widths. Four lanes of `glam` need nothing of their
//! caller, and suit short loops inside scalar code. Sixteen lanes of `fearless_simd` suit whole
//! kernels that are compiled for the instruction set chosen at run time. Everything is
//! `#[inline(always)]`, or it would not be compiled for that set.

mod rows;
mod sixteen;
mod warm;

use std::ops::{Add, AddAssign, Div, Mul, Sub};

use glam::{Vec3, Vec4};

pub use rows::{Ids, gather, gather_with, rows};
pub use sixteen::{Floats, LANES, Mask, Vec2s, Vec3s};
pub use warm::{warm, warm_ahead};

/// A number in each lane.
pub trait Lanes:
    Copy + Add<Output = Self> + Sub<Output = Self> + Mul<Output = Self> + Div<Output = Self>
{
    /// A `value` in each lane, at this width.
    fn constant(self, value: f32) -> Self;

    fn magnitude(self) -> Self;

    fn with_sign_of(self, other: Self) -> Self;

    fn at_most(self, most: f32) -> Self;

    /// `self * factor + addend`, in one instruction where that is sure to exist.
    #[inline(always)]
    fn times_plus(self, factor: Self, addend: Self) -> Self {
        self * factor + addend
    }
}

impl Lanes for Vec4 {
    #[inline(always)]
    fn constant(self, value: f32) -> Self {
        Self::splat(value)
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
        self.min(Self::splat(most))
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Vector2<T> {
    pub x: T,
    pub y: T,
}

#[derive(Clone, Copy, Debug, Default)]
pub struct Vector3<T> {
    pub x: T,
    pub y: T,
    pub z: T,
}

/// Four vectors.
pub type Vec3x4 = Vector3<Vec4>;

macro_rules! arithmetic {
    ($name:ident: $first:ident, $($axis:ident),+) => {
        impl<T: Lanes> $name<T> {
            #[inline(always)]
            pub fn new($first: T, $($axis: T),+) -> Self {
                Self { $first, $($axis),+ }
            }

            #[inline(always)]
            pub fn dot(self, other: Self) -> T {
                let sum = self.$first * other.$first;
                $(let sum = self.$axis.times_plus(other.$axis, sum);)+
                sum
            }

            #[inline(always)]
            pub fn length_squared(self) -> T {
                self.dot(self)
            }
        }

        impl<T: Lanes> Add for $name<T> {
            type Output = Self;

            #[inline(always)]
            fn add(self, other: Self) -> Self {
                Self::new(self.$first + other.$first, $(self.$axis + other.$axis),+)
            }
        }

        impl<T: Lanes> AddAssign for $name<T> {
            #[inline(always)]
            fn add_assign(&mut self, other: Self) {
                *self = *self + other;
            }
        }

        impl<T: Lanes> Sub for $name<T> {
            type Output = Self;

            #[inline(always)]
            fn sub(self, other: Self) -> Self {
                Self::new(self.$first - other.$first, $(self.$axis - other.$axis),+)
            }
        }

        impl<T: Mul<Factor, Output = T>, Factor: Copy> Mul<Factor> for $name<T> {
            type Output = Self;

            #[inline(always)]
            fn mul(self, factor: Factor) -> Self {
                Self { $first: self.$first * factor, $($axis: self.$axis * factor),+ }
            }
        }
    };
}

arithmetic!(Vector2: x, y);
arithmetic!(Vector3: x, y, z);

impl<T: Lanes> Vector3<T> {
    #[inline(always)]
    pub fn cross(self, other: Self) -> Self {
        Self::new(
            self.y * other.z - self.z * other.y,
            self.z * other.x - self.x * other.z,
            self.x * other.y - self.y * other.x,
        )
    }

    #[inline(always)]
    pub fn to_array(self) -> [T; 3] {
        [self.x, self.y, self.z]
    }
}

impl<T> From<[T; 3]> for Vector3<T> {
    #[inline(always)]
    fn from([x, y, z]: [T; 3]) -> Self {
        Self { x, y, z }
    }
}

impl Vec3x4 {
    #[inline(always)]
    pub fn splat(vector: impl Into<Vec3>) -> Self {
        vector.into().to_array().map(Vec4::splat).into()
    }
}

#[test]
fn each_lane_agrees_with_scalar_arithmetic() {
    let a = Vec3x4::new(Vec4::new(1.0, 2.0, 3.0, 4.0), Vec4::W, Vec4::splat(-2.0));
    let b = Vec3::new(0.5, 3.0, 7.0);
    let (crosses, dots) = (a.cross(Vec3x4::splat(b)), a.dot(Vec3x4::splat(b)));
    for lane in 0..4 {
        let of = |vectors: Vec3x4| Vec3::from(vectors.to_array().map(|axis| axis[lane]));
        assert_eq!((of(crosses), dots[lane]), (of(a).cross(b), of(a).dot(b)));
    }
}
