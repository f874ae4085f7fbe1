//! How far rounding may have moved a vertex off the surface that it was cut from.

use crate::mesh::Mesh;

/// Positions that are looked at. Enough of them lie on curves to show all the file's digits.
const SAMPLES: usize = 128;
/// A distance from a fitted surface gathers the rounding of three coordinates, and of the fit.
const ROUNDINGS: f64 = 4.0;
/// In the part's coordinates, which are themselves in single precision.
const FINEST: f64 = 3e-7;
/// Coarser coordinates are more likely round by design than rounded.
const COARSEST: f64 = 2e-5;

/// The distance within which a vertex lies on a surface, in the part's coordinates.
pub fn tolerance(mesh: &Mesh) -> f64 {
    let [low, high] = mesh.raw_bounds;
    let largest = low.abs().max(high.abs()).max_element();
    let single = f64::from(f32::EPSILON) / 2.0;
    let sampled = mesh.raw_of_vertex.iter();
    let coordinates: Vec<f64> = sampled
        .step_by(mesh.raw_of_vertex.len().div_ceil(SAMPLES).max(1))
        .flat_map(|&index| mesh.raw.positions[index as usize].abs().to_array())
        .filter(|&coordinate| coordinate > 0.0)
        .collect();
    let is_multiple =
        |value: f64, step: f64| (value - (value / step).round() * step).abs() <= single * value;
    // Text has a fixed number of decimals, or of significant digits.
    let decade = |value: f64| 10f64.powf(value.log10().floor());
    let written = (3..=6).find_map(|digits| {
        let share = 10f64.powi(-digits);
        let step = share * decade(largest);
        let is_fixed = coordinates.iter().all(|&value| is_multiple(value, step));
        let is_floating = |&value: &f64| is_multiple(value, share * decade(value));
        (is_fixed || coordinates.iter().all(is_floating)).then_some(step / 2.0)
    });
    let rounding = written.unwrap_or(0.0).max(single * largest);
    (ROUNDINGS * rounding / mesh.to_mesh.matrix3.x_axis.x).clamp(FINEST, COARSEST)
}
