//! Seeded noise that lives in the model's space, so that it stays put while the camera moves.

use drypoint_marks::noise::hash;
use glam::{DVec3, IVec3, Vec2, Vec3};

/// Two numbers from -1 to 1.
fn signed_pair(hash: u32) -> Vec2 {
    Vec2::new((hash & 0xffff) as f32, (hash >> 16) as f32) / 32767.5 - 1.0
}

/// Two independent smooth noises from -1 to 1, on a lattice of unit cells.
fn lattice(seed: u32, point: DVec3) -> Vec2 {
    let floor = point.floor();
    let cell = floor.as_i64vec3().as_ivec3();
    let f = (point - floor).as_vec3();
    let ease = f * f * (Vec3::splat(3.0) - 2.0 * f);
    let strides = IVec3::new(0x1dd3_5a43, 0x2b4f_0c71, 0x3c6e_f35f);
    let base = cell.wrapping_mul(strides);
    let base = base.x.wrapping_add(base.y).wrapping_add(base.z);
    let corner = |offset: i32| signed_pair(hash(seed, base.wrapping_add(offset) as u32));
    let row = |offset: i32| corner(offset).lerp(corner(offset.wrapping_add(strides.x)), ease.x);
    let plane = |offset: i32| row(offset).lerp(row(offset.wrapping_add(strides.y)), ease.y);
    plane(0).lerp(plane(strides.z), ease.z)
}

/// Two noises from -1 to 1 at `point`, which rise and fall once in about `wavelength`.
///
/// The two nearest powers of two are blended (Bénard, Bousseau and Thollot's dynamic solid
/// textures), so a wavelength that follows the zoom changes the pattern gradually.
pub(crate) fn solid(seed: u32, point: DVec3, wavelength: f64) -> Vec2 {
    let level = (wavelength / 2.0).max(1e-300).log2();
    let (fine, coarse_share) = (level.floor(), (level - level.floor()) as f32);
    // Skewed, so that a machined part's edges do not run along the lattice.
    let DVec3 { x, y, z } = point * (-fine).exp2();
    let skewed = DVec3::new(
        0.8 * y + 0.6 * z,
        0.36 * y - 0.8 * x - 0.48 * z,
        0.64 * z - 0.6 * x - 0.48 * y,
    );
    let octave = |level: f64, point| lattice(hash(seed, level as i32 as u32), point + 0.37);
    let weights = Vec2::new(1.0 - coarse_share, coarse_share).normalize();
    let sum = octave(fine, skewed) * weights.x + octave(fine + 1.0, skewed / 2.0) * weights.y;
    // The sum is near normal with a deviation of 0.37; this spreads it evenly from -1 to 1.
    let spread = sum * 2.2;
    let squared = spread * spread;
    (spread * (27.0 + squared) / (27.0 + 9.0 * squared)).clamp(Vec2::NEG_ONE, Vec2::ONE)
}
