//! A [`Jet`](drypoint_cache::Jet) in each lane: how it turns with its frame, and how it is packed.

use drypoint_cache::{Curvature, PackedNormal};
use fearless_simd::i32x16;
use fearless_simd::prelude::*;
use half::f16;
use half::slice::{HalfBitsSliceExt, HalfFloatSliceExt};

use crate::lanes::{Floats, LANES, rows};
use crate::vectors::{TangentFrame, Vec2s, Vec3s};

pub struct Jets<S: Simd> {
    pub normal: Vec3s<S>,
    pub frame: TangentFrame<S>,
    pub harmonics: Harmonics<S>,
}

#[derive(Clone, Copy)]
pub struct Harmonics<S: Simd> {
    pub mean: Floats<S>,
    pub deviator: Vec2s<S>,
    pub slope: Vec2s<S>,
    pub skew: Vec2s<S>,
}

impl<S: Simd> Jets<S> {
    #[inline(always)]
    pub fn packed(&self) -> [Curvature; LANES] {
        let Harmonics {
            mean,
            deviator,
            slope,
            skew,
        } = self.harmonics;
        let scale = (slope.x.abs().max(slope.y.abs())).max(skew.x.abs().max(skew.y.abs()));
        let per_step = f32::from(i8::MAX) / scale.max(1e-30);
        let mut bytes = i32x16::splat(mean.simd, 0);
        for derivative in [skew.y, skew.x, slope.y, slope.x] {
            let steps: i32x16<S> = (derivative * per_step).round_ties_even().to_int();
            bytes = bytes << 8 | steps & 0xff;
        }
        let (mut columns, most) = (
            [mean, deviator.x, deviator.y, scale],
            f16::MAX.to_f32_const(),
        );
        for column in &mut columns {
            *column = column.max(-most).min(most);
        }
        let mut halves = [[0; 4]; LANES];
        let slots: &mut [f16] = halves.as_flattened_mut().reinterpret_cast_mut();
        slots.convert_from_f32_slice(rows(columns).as_flattened());

        let mut packed = [Curvature::default(); LANES];
        for (lane, packed) in packed.iter_mut().enumerate() {
            *packed = Curvature {
                normal: PackedNormal::new(self.normal.lane(lane)),
                halves: halves[lane],
                derivatives: bytemuck::cast(bytes[lane].to_le_bytes()),
            };
        }
        packed
    }
}

impl<S: Simd> Harmonics<S> {
    #[inline(always)]
    pub fn from_columns([mean, a, b, c, d, e, f, _]: [Floats<S>; 8]) -> Self {
        Self {
            mean,
            deviator: Vec2s::new(a, b),
            slope: Vec2s::new(c, d),
            skew: Vec2s::new(e, f),
        }
    }

    /// In a frame that is turned by the complex number `once`.
    #[inline(always)]
    pub fn turned(self, once: Vec2s<S>) -> Self {
        let twice = once.rotate(once);
        Self {
            mean: self.mean,
            deviator: self.deviator.rotate(twice),
            slope: self.slope.rotate(once),
            skew: self.skew.rotate(twice.rotate(once)),
        }
    }

    /// With lengths measured in a unit that is `length` long.
    #[inline(always)]
    pub fn in_units_of(self, length: f32) -> Self {
        Self {
            mean: self.mean * length,
            deviator: self.deviator * length,
            slope: self.slope * (length * length),
            skew: self.skew * (length * length),
        }
    }

    /// Moves `share` of the way to `other`.
    #[inline(always)]
    pub fn approach(&mut self, other: Self, share: Floats<S>) {
        self.mean += (other.mean - self.mean) * share;
        self.deviator += (other.deviator - self.deviator) * share;
        self.slope += (other.slope - self.slope) * share;
        self.skew += (other.skew - self.skew) * share;
    }
}
