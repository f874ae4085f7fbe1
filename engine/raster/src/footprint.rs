use drypoint_lanes::Vec3s;
use fearless_simd::prelude::*;
use glam::{DVec2, Vec2, Vec3};

/// The bounds of something in the picture.
#[derive(Clone, Copy)]
pub struct Footprint {
    /// Pixels' centres are at whole numbers.
    pub pixels: [DVec2; 2],
    /// The nearness of its nearest point.
    pub nearest: f32,
    /// Whether nothing in it needs clipping.
    pub(crate) is_whole: bool,
}

/// A box in each lane, round points that need no clipping.
pub struct Bounds<S: Simd>([Vec3s<S>; 2]);

impl<S: Simd> Bounds<S> {
    #[inline(always)]
    pub fn new(simd: S) -> Self {
        Self([Vec3s::splat(simd, Vec3::MAX), Vec3s::splat(simd, Vec3::MIN)])
    }

    #[inline(always)]
    pub fn add(&mut self, points: &[Vec3s<S>]) {
        let [low, high] = &mut self.0;
        for point in points {
            (low.x, low.y) = (low.x.min(point.x), low.y.min(point.y));
            (high.x, high.y) = (high.x.max(point.x), high.y.max(point.y));
            high.z = high.z.max(point.z);
        }
    }

    #[inline(always)]
    pub fn footprint(&self) -> Footprint {
        let [low, high] = self.0;
        let first = Vec2::new(low.x.reduce_min(), low.y.reduce_min());
        let last = Vec2::new(high.x.reduce_max(), high.y.reduce_max());
        Footprint {
            pixels: [first.into(), last.into()],
            nearest: high.z.reduce_max(),
            is_whole: true,
        }
    }
}
