//! Seeded noise that lives in the model's space, so that it stays put while the camera moves.

use drypoint_marks::noise::hash;
use glam::{DVec3, IVec3, Vec2, Vec3};

/// Adding this leaves the nearest whole number in the low bits.
const ROUNDER: f64 = (3_u64 << 51) as f64;

/// Two numbers from -1 to 1.
fn signed_pair(hash: u32) -> Vec2 {
    Vec2::new((hash & 0xffff) as f32, (hash >> 16) as f32) / 32767.5 - 1.0
}

/// Two independent smooth noises from -1 to 1, on a lattice of unit cells.
#[inline(always)]
fn lattice(seed: u32, point: DVec3) -> Vec2 {
    // `floor` is a library call on plain x86-64. At a whole number either cell gives the same.
    let cell = (point - 0.5 + ROUNDER)
        .to_array()
        .map(|sum| sum.to_bits() as i32);
    let (cell, floor) = (IVec3::from(cell), point - 0.5 + ROUNDER - ROUNDER);
    let f = (point - floor).as_vec3();
    let ease = f * f * (Vec3::splat(3.0) - 2.0 * f);
    let strides = IVec3::new(0x1dd3_5a43, 0x2b4f_0c71, 0x3c6e_f35f);
    let base = cell.wrapping_mul(strides);
    let base = base.x.wrapping_add(base.y).wrapping_add(base.z);
    let corner = |offset: i32| signed_pair(hash(seed, base.wrapping_add(offset) as u32));
    let corners = [0, strides.y, strides.z, strides.y.wrapping_add(strides.z)];
    let mut rows = [Vec2::ZERO; 4];
    for (row, offset) in rows.iter_mut().zip(corners) {
        *row = corner(offset).lerp(corner(offset.wrapping_add(strides.x)), ease.x);
    }
    let plane = |k: usize| rows[k].lerp(rows[k + 1], ease.y);
    plane(0).lerp(plane(2), ease.z)
}

/// Two noises from -1 to 1 at `point`, which rise and fall once in about `wavelength`.
///
/// The two nearest powers of two are blended (Bénard, Bousseau and Thollot's dynamic solid
/// textures), so a wavelength that follows the zoom changes the pattern gradually.
pub(crate) fn solid(seed: u32, point: DVec3, wavelength: f64) -> Vec2 {
    const FRACTION: u64 = (1 << 52) - 1;
    // The number's exponent is the finer level, and its fraction says how far on the coarser is.
    let bits = (wavelength / 2.0).max(1e-300).to_bits();
    let (fine, cell) = ((bits >> 52) as i32 - 1023, f64::from_bits(bits & !FRACTION));
    let coarse_share = (f64::from_bits(bits & FRACTION | 1.0_f64.to_bits()) as f32).log2();
    // Skewed, so that a machined part's edges do not run along the lattice.
    let DVec3 { x, y, z } = point * cell.recip();
    let skewed = DVec3::new(
        0.8 * y + 0.6 * z,
        0.36 * y - 0.8 * x - 0.48 * z,
        0.64 * z - 0.6 * x - 0.48 * y,
    );
    let octave = |level: i32, point| lattice(hash(seed, level as u32), point + 0.37);
    let weights = Vec2::new(1.0 - coarse_share, coarse_share).normalize();
    let sum = octave(fine, skewed) * weights.x + octave(fine + 1, skewed / 2.0) * weights.y;
    // The sum is near normal with a deviation of 0.37; this spreads it evenly from -1 to 1.
    let spread = sum * 2.2;
    let squared = spread * spread;
    (spread * (27.0 + squared) / (27.0 + 9.0 * squared)).clamp(Vec2::NEG_ONE, Vec2::ONE)
}
