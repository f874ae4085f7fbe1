//! The paper's tooth: the fine relief that dry pigment catches on.

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::noise::tiled;

/// Pixels to one repeat at scale 1. The relief is too fine for the repeat to show.
const REPEAT: f32 = 384.0;
const LARGEST_SIDE: f32 = 2048.0;

/// A square of heights from 0 to 1 that repeats over the page.
pub(super) struct Tooth {
    pub side: u32,
    pub heights: Vec<f32>,
}

impl Default for Tooth {
    fn default() -> Self {
        Self {
            side: 1,
            heights: vec![0.5],
        }
    }
}

impl Tooth {
    pub fn rescale(&mut self, scale: f32) {
        // Any finer than at scale 1, the relief would fall between the pixels.
        let side = (REPEAT * scale.max(1.0)).min(LARGEST_SIDE) as u32;
        if side != self.side {
            let height = |index: u32| {
                let point = (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32;
                let relief = 0.5 * tiled(1, point, [251, 283])
                    + 0.35 * tiled(2, point, [113, 137])
                    + 0.15 * tiled(3, point, [41, 47]);
                (0.5 + 2.0 * (relief - 0.5)).clamp(0.0, 1.0)
            };
            *self = Self {
                side,
                heights: (0..side * side).into_par_iter().map(height).collect(),
            };
        }
    }

    /// How a light from the top left brightens each point, about 1, for a tooth of `strength`.
    pub fn lighting(&self, strength: f32) -> Vec<f32> {
        let (side, heights) = (self.side as usize, &self.heights);
        let step = (self.side as f32 / REPEAT).round() as usize;
        let light = |index: usize| {
            let lower = (index / side + step) % side * side + (index + step) % side;
            let relief = Vec2::new(heights[lower] - heights[index], heights[index] - 0.5);
            1.0 + strength * relief.dot(Vec2::new(0.09, 0.03))
        };
        (0..heights.len()).map(light).collect()
    }
}
