//! Seeded noise, for the paper's tooth and for generated textures.

use glam::Vec2;

/// Mixes `value` into `seed`.
#[inline]
pub fn hash(seed: u32, value: u32) -> u32 {
    let mut h = (seed ^ value.wrapping_mul(0x9e37_79b1)).wrapping_add(0x7f4a_7c15);
    h = (h ^ (h >> 16)).wrapping_mul(0x21f0_aaad);
    h = (h ^ (h >> 15)).wrapping_mul(0x735a_2d97);
    h ^ (h >> 15)
}

/// Smooth noise from 0 to 1 that repeats every unit in x and y, with `cells` to a repeat.
pub fn tiled(seed: u32, point: Vec2, cells: [u32; 2]) -> f32 {
    let scaled = point * Vec2::new(cells[0] as f32, cells[1] as f32);
    let (cell, f) = (scaled.as_uvec2(), scaled.fract());
    let ease = f * f * (3.0 - 2.0 * f);
    let corner = |x: u32, y: u32| {
        let index = (cell.x + x) % cells[0] + (cell.y + y) % cells[1] * cells[0];
        hash(seed, index) as f32 / u32::MAX as f32
    };
    let row = |y: u32| corner(0, y) + (corner(1, y) - corner(0, y)) * ease.x;
    row(0) + (row(1) - row(0)) * ease.y
}
