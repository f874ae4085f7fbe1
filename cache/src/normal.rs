use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3, Vec3Swizzles};

/// A unit vector in two 16-bit octahedral coordinates, good to 1e-4 radians. Axes are exact.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Pod, Zeroable)]
pub struct PackedNormal(pub u32);

const UNIT: f32 = i16::MAX as f32;
/// Adding it leaves the nearest integer in the low bits. Unlike a cast, that vectorises.
const ROUNDER: f32 = (3 << 22) as f32;

impl PackedNormal {
    /// `direction` need not be of unit length. Zero packs as +Z.
    #[inline]
    pub fn new(direction: Vec3) -> Self {
        let p = direction / direction.abs().element_sum().max(f32::MIN_POSITIVE);
        let flat = if p.z >= 0.0 {
            p.xy()
        } else {
            (1.0 - p.yx().abs()).copysign(p.xy())
        };
        let rounded = flat * UNIT + ROUNDER;
        Self(rounded.x.to_bits() & 0xffff | rounded.y.to_bits() << 16)
    }

    #[inline]
    pub fn get(self) -> Vec3 {
        self.direction().normalize()
    }

    /// Along the vector, but not of unit length.
    #[inline]
    pub fn direction(self) -> Vec3 {
        let flat = Vec2::new(f32::from(self.0 as i16), f32::from((self.0 >> 16) as i16)) / UNIT;
        let z = 1.0 - flat.abs().element_sum();
        (flat - Vec2::splat((-z).max(0.0)).copysign(flat)).extend(z)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn round_trips_all_round_the_sphere() {
        for step in 0..2000 {
            let z = 1.0 - (step as f32 + 0.5) / 1000.0;
            let direction = (Vec2::from_angle(step as f32 * 2.4) * (1.0 - z * z).sqrt()).extend(z);
            assert!(PackedNormal::new(direction).get().distance(direction) < 1e-4);
        }
    }

    #[test]
    fn axes_are_exact() {
        for axis in Vec3::AXES.into_iter().flat_map(|axis| [axis, -axis]) {
            assert_eq!(PackedNormal::new(axis * 3.0).get(), axis);
        }
    }
}
