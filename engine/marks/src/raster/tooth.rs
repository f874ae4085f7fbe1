//! The paper's tooth: the fine relief that dry pigment catches on.

use std::sync::{Arc, Mutex, PoisonError};

use glam::{UVec2, Vec2};
use rayon::prelude::*;

use crate::noise::tiled;

/// Pixels to one repeat at scale 1. The relief is too fine for the repeat to show.
const REPEAT: f32 = 384.0;
const LARGEST_SIDE: f32 = 2048.0;

/// A square of heights from 0 to 1 that repeats over the page.
pub(super) struct Tooth {
    side: u32,
    heights: Vec<f32>,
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
    /// The last one made is kept, since a window draws on the same paper again and again.
    pub fn at_scale(scale: f32) -> Arc<Self> {
        static LAST: Mutex<Option<Arc<Tooth>>> = Mutex::new(None);
        let last = || LAST.lock().unwrap_or_else(PoisonError::into_inner);
        // Any finer than at scale 1, the relief would fall between the pixels.
        let side = (REPEAT * scale.max(1.0)).min(LARGEST_SIDE) as u32;
        if let Some(tooth) = last().clone().filter(|tooth| tooth.side == side) {
            return tooth;
        }
        let height = |index: u32| {
            let point = (UVec2::new(index % side, index / side).as_vec2() + 0.5) / side as f32;
            let relief = 0.5 * tiled(1, point, [251, 283])
                + 0.35 * tiled(2, point, [113, 137])
                + 0.15 * tiled(3, point, [41, 47]);
            (0.5 + 2.0 * (relief - 0.5)).clamp(0.0, 1.0)
        };
        let heights = (0..side * side).into_par_iter().map(height).collect();
        last().insert(Arc::new(Self { side, heights })).clone()
    }

    #[inline]
    pub fn height(&self, pixel: UVec2) -> f32 {
        self.heights[(pixel.y % self.side * self.side + pixel.x % self.side) as usize]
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
