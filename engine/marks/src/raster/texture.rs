//! A stroke's texture, reduced to the size at which the stroke shows it.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use crate::Image;

/// The most texels that a texture keeps, along a stroke and across it.
const FINEST: UVec2 = UVec2::new(2048, 256);

/// The levels made so far, by the image's address and the halvings of its two sides.
#[derive(Default)]
pub(super) struct Textures(Mutex<FxHashMap<(usize, UVec2), Arc<Level>>>);

/// An image's alpha at one size.
pub(super) struct Level {
    size: UVec2,
    alphas: Vec<f32>,
}

impl Textures {
    /// The level for an image that is shown over so many `pixels`.
    pub fn level(&self, image: &Arc<Image>, pixels: Vec2) -> Arc<Level> {
        // No more than two texels to a pixel, or a thin stroke would sparkle.
        let wanted = (2.0 * pixels).as_uvec2().clamp(UVec2::ONE, FINEST);
        let halvings =
            ((image.size - 1) / wanted + 1).map(|ratio| ratio.next_power_of_two().ilog2());
        let mut levels = self.0.lock().unwrap_or_else(PoisonError::into_inner);
        let level = levels.entry((Arc::as_ptr(image).addr(), halvings));
        level
            .or_insert_with(|| Arc::new(Level::new(image, halvings)))
            .clone()
    }
}

impl Level {
    fn new(image: &Image, halvings: UVec2) -> Self {
        let cell = UVec2::ONE << halvings;
        let size = (image.size + cell - 1) / cell;
        let mean = |index: u32| {
            let low = UVec2::new(index % size.x, index / size.x) * cell;
            let high = (low + cell).min(image.size);
            let row = |y: u32| {
                &image.pixels[(y * image.size.x) as usize..][low.x as usize..high.x as usize]
            };
            let pixels = (low.y..high.y).flat_map(row);
            let sum: u64 = pixels.map(|pixel| u64::from(pixel[3])).sum();
            sum as f32 / (255.0 * (high - low).element_product() as f32)
        };
        Self {
            size,
            alphas: (0..size.element_product()).map(mean).collect(),
        }
    }

    /// Bilinear, at a point that runs from 0 to 1 over the image. It may repeat in x.
    #[inline]
    pub fn alpha(&self, point: Vec2, repeats: bool) -> f32 {
        let x = if repeats {
            point.x - point.x.floor()
        } else {
            point.x
        };
        // Shifted by a texel, so that truncation rounds down.
        let place = point.with_x(x).clamp(Vec2::ZERO, Vec2::ONE) * self.size.as_vec2() + 0.5;
        let next = place.as_uvec2();
        let blend = place - next.as_vec2();
        let (mut low, mut high) = (next.saturating_sub(UVec2::ONE), next.min(self.size - 1));
        if repeats && low.x == high.x {
            (low.x, high.x) = (self.size.x - 1, 0);
        }
        let row = |y: u32| {
            let [left, right] =
                [low.x, high.x].map(|x| self.alphas[(y * self.size.x + x) as usize]);
            left + (right - left) * blend.x
        };
        row(low.y) + (row(high.y) - row(low.y)) * blend.y
    }
}
