//! The sculpted sample: a snail, modelled as a distance field. It crawls along +X over the plane Z = 0.
//! It has form at three scales: masses that hide each other, knobs and folds, and ribs and pebbled skin.

mod body;
mod shell;

use drypoint_import::RawMesh;
use glam::{DAffine3, DVec3, dvec3};

use crate::isosurface::{centres, fit, isosurface};
use crate::{subdivide, transformed};

/// About 200,000 triangles.
const EDGE: f64 = 0.021;
/// Degrees round Z, so that a three-quarter view sees into the spiral.
const HEADING: f64 = 22.0;
const BOUNDS: [DVec3; 2] = [dvec3(-3.2, -1.7, -0.15), dvec3(3.0, 1.3, 3.1)];
const MILLIMETRES: f64 = 20.0;

pub fn snail() -> RawMesh {
    let (body, shell) = (body::Body::new(), shell::Shell::new());
    let field = |point, is_carved| {
        blend(
            body.distance(point, is_carved),
            shell.distance(point, is_carved),
            0.2,
        )
    };
    // As a sculptor works: the masses coarsely, and then the detail into them.
    let masses = isosurface(|point| field(point, false), BOUNDS, 2.0 * EDGE);
    let mut carved = fit(subdivide(&masses, 1), |point| field(point, true), EDGE);
    // Softens the few folds that are sharper than the mesh can follow.
    carved.positions = centres(&carved);
    let scale = DAffine3::from_scale(DVec3::splat(MILLIMETRES));
    transformed(
        &carved,
        DAffine3::from_rotation_z(HEADING.to_radians()) * scale,
    )
}

/// The union of two fields, with a fillet of continuous curvature where they are within `width`.
pub(crate) fn blend(a: f64, b: f64, width: f64) -> f64 {
    let overlap = (1.0 - (a - b).abs() / width).max(0.0);
    a.min(b) - overlap.powi(3) * width / 6.0
}

/// The intersection of two fields, rounded likewise.
pub(crate) fn trim(a: f64, b: f64, width: f64) -> f64 {
    -blend(-a, -b, width)
}

/// From 0 at `from` to 1 at `to`, smoothly.
pub(crate) fn ramp(from: f64, to: f64, x: f64) -> f64 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A hump of height 1 that reaches `width` to each side of 0.
pub(crate) fn hump(x: f64, width: f64) -> f64 {
    (1.0 - (x / width).powi(2)).max(0.0).powi(3)
}
