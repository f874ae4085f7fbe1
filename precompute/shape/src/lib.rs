//! Curvature, saliency, ridges and valleys of a mesh.

mod crests;
mod graph;
mod jets;
mod lanes;
mod lists;
pub mod meyer;
mod quantile;
pub mod saliency;
mod surface;
mod tracer;
mod vectors;

use drypoint_cache::{Curvature, Geometry, Jet, Level, Saliency, Shape};
use rayon::prelude::*;

use jets::Smoothed;
use lanes::{LANES, items, per_block};
pub use surface::Surface;

/// [`Surface::saliency`], where nothing else is wanted.
pub fn saliency(geometry: &Geometry) -> Saliency {
    Surface::new(geometry).saliency()
}

/// [`Surface::shape`], where nothing else is wanted.
pub fn shape(geometry: &Geometry, saliency: &Saliency, level: Level) -> Shape {
    Surface::new(geometry).shape(saliency, level)
}

impl Surface<'_> {
    /// The smoothed curvature of the part, and the lines that follow from it in any view.
    pub fn shape(&self, saliency: &Saliency, level: Level) -> Shape {
        let (count, sigma) = (self.vertices.len(), level.sigma());
        let smoothed = Smoothed::new(self, sigma);
        let blocks = per_block!(count, |simd, block| {
            let jets = smoothed.at_vertices(simd, self, &block.ids);
            let mut curvature = [Curvature::default(); LANES];
            for (lane, packed) in curvature.iter_mut().enumerate() {
                *packed = Curvature::from(jets.lane(lane));
            }
            (curvature, crests::fields(&jets))
        });
        let (curvature, fields) = blocks.unzip();
        drop(smoothed);
        let (curvature, fields) = (items(curvature, count), items(fields, count));
        Shape {
            lines: tracer::lines(self, &curvature, &fields, &saliency.values, sigma),
            relief: relief(self.geometry, &curvature),
            curvature: curvature.into(),
        }
    }
}

fn relief(geometry: &Geometry, curvature: &[Curvature]) -> f32 {
    let (vertices, faces) = (&*geometry.vertices, &*geometry.faces);
    let faces = quantile::sample(faces.len()).map(|face| faces[face]);
    let slopes = faces.filter(|face| !face.is_faceted()).map(|face| {
        let [a, b, c] = face.corners.map(|v| vertices[v as usize].position);
        let slope = Jet::from(curvature[face.corners[0] as usize]).slope;
        (slope.length(), (b - a).cross(c - a).length())
    });
    quantile::weighted(slopes.collect(), 0.8)
}
