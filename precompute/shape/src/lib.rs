//! Curvature, saliency, ridges and valleys of a mesh.

mod crests;
mod graph;
mod harmonics;
mod jets;
mod lanes;
mod lists;
pub mod meyer;
mod points;
mod quantile;
mod rest;
mod rings;
pub mod saliency;
mod segments;
mod surface;
mod tour;
mod tracer;
mod vectors;

use drypoint_cache::{Curvature, Geometry, Jet, Level, LineKind, Saliency, Shape};
use rayon::prelude::*;

use jets::Smoothed;
use lanes::{items, per_block};
use points::Weigher;
pub use rest::RestSurface;
pub use surface::Surface;

impl Surface<'_> {
    /// The smoothed curvature of the part, and the lines that follow from it in any view.
    pub fn shape(&self, saliency: &Saliency, level: Level) -> Shape {
        let (count, sigma) = (self.vertices.len(), level.sigma());
        let smoothed = Smoothed::new(self, sigma);
        let blocks = per_block!(count, |simd, block| {
            let jets = smoothed.at_vertices(simd, self, &block);
            let ridges = crests::fields(&jets, LineKind::Ridge);
            (
                jets.packed(),
                (ridges, crests::fields(&jets, LineKind::Valley)),
            )
        });
        let (curvature, (ridges, valleys)) = blocks.unzip();
        drop(smoothed);
        let curvature = items(curvature, count);
        let families = [
            (LineKind::Ridge, items(ridges, count)),
            (LineKind::Valley, items(valleys, count)),
        ];
        let weigher = Weigher {
            surface: self,
            curvature: &curvature,
            saliency: &saliency.values,
            sigma,
        };
        let (lines, relief) = rayon::join(
            || tracer::lines(&weigher, families),
            || relief(self.geometry, &curvature),
        );
        Shape {
            lines,
            relief,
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
