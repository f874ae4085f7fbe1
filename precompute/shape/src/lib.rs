//! Curvature, saliency, ridges and valleys of a mesh.

mod cells;
mod crests;
mod graph;
mod jets;
pub mod meyer;
mod quantile;
pub mod saliency;

use drypoint_cache::{Curvature, Geometry, Jet, Level, Saliency, Shape};
use glam::Vec3;
use rayon::prelude::*;

pub use saliency::saliency;

/// The smoothed curvature of a part, and the lines that follow from it in any view.
pub fn shape(geometry: &Geometry, saliency: &Saliency, level: Level) -> Shape {
    let jets = jets::smoothed(geometry, level.sigma());
    let (curvature, lines) = rayon::join(
        || {
            jets.par_iter()
                .map(|&jet| Curvature::from(jet))
                .collect::<Vec<_>>()
        },
        || crests::lines(geometry, &jets, &saliency.values, level.sigma()),
    );
    Shape {
        curvature: curvature.into(),
        lines,
        relief: relief(geometry, &jets),
    }
}

fn relief(geometry: &Geometry, jets: &[Jet]) -> f32 {
    let faces = quantile::sample(&geometry.faces).filter(|face| !face.is_faceted());
    let slopes = faces.map(|face| {
        let [a, b, c] = face.corners.map(|v| geometry.vertices[v as usize].position);
        (
            jets[face.corners[0] as usize].slope.length(),
            (b - a).cross(c - a).length(),
        )
    });
    quantile::weighted(slopes.collect(), 0.8)
}

/// The levels that a drawing uses when the part fills a 1080p picture.
pub fn usual_levels(geometry: &Geometry) -> Vec<Level> {
    let [low, high] = geometry.bounds.map(Vec3::from);
    // A fitted view shows about three quarters of the box's diagonal.
    let pixel = 0.75 * low.distance(high) / 1080.0;
    let edge = geometry.typical_smooth_edge();
    let blend = edge.and_then(|edge| Level::blend(edge, Level::USUAL_PIXELS * pixel));
    blend.map_or_else(Vec::new, |blend| blend.levels.to_vec())
}
