//! The surface that is seen at each pixel's centre, found on the CPU with the view's own
//! projection, so that it lies exactly under the lines on any device.

mod band;
mod raster;
mod regions;
mod sample;
#[cfg(test)]
mod tests;

use drypoint_cache::{FaceId, InstanceId, Model};
use drypoint_lines::View;
use glam::{DVec2, DVec3};
use rayon::prelude::*;

use band::{BAND_ROWS, Band, PAPER};
use raster::Raster;
pub use regions::{Patch, PatchBy, patches, patches_in_bands};
pub use sample::Sample;

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub instance: InstanceId,
    pub face: FaceId,
    /// Along the line of sight, in the file's units.
    pub depth: f64,
}

pub struct Surfaces<'a> {
    raster: Raster<'a>,
    bands: Vec<Band>,
}

impl<'a> Surfaces<'a> {
    pub fn new(model: &'a Model, view: &View) -> Self {
        let raster = Raster::new(model, view);
        let bands = raster.bands().collect();
        Self { raster, bands }
    }

    /// A value for each pixel, in rows from the top.
    pub fn image<T: Copy + Send + Sync>(
        &self,
        paper: T,
        value: impl Fn(Hit) -> T + Sync,
    ) -> Vec<T> {
        self.shade(paper, |_, _| (), |(), hit, _| value(hit))
    }

    /// As [`Self::image`], from unit normals in view space, turned to face the eye: each face's own
    /// if `flat` is set or the face is faceted, else blended from its corners.
    pub fn normals<T: Copy + Send + Sync>(
        &self,
        flat: bool,
        paper: T,
        value: impl Fn(DVec3) -> T + Sync,
    ) -> Vec<T> {
        self.shaded(flat, paper, |_, normal| value(normal))
    }

    /// As [`Self::normals`], with each pixel's hit too.
    pub fn shaded<T: Copy + Send + Sync>(
        &self,
        flat: bool,
        paper: T,
        value: impl Fn(Hit, DVec3) -> T + Sync,
    ) -> Vec<T> {
        let view = &self.raster.view;
        self.shade(
            paper,
            |instance, face| FaceNormals::new(&self.raster, instance, face, flat),
            |normals, hit, pixel| value(hit, normals.at(view.lift(pixel, hit.depth))),
        )
    }

    /// `prepare` is called once for each run of pixels that show one face.
    fn shade<T: Copy + Send + Sync, F>(
        &self,
        paper: T,
        prepare: impl Fn(InstanceId, FaceId) -> F + Sync,
        value: impl Fn(&F, Hit, DVec2) -> T + Sync,
    ) -> Vec<T> {
        let (raster, size) = (&self.raster, self.raster.view.size.as_usizevec2());
        let mut image = Vec::with_capacity(size.element_product());
        image.par_extend(rayon::iter::repeat_n(paper, size.element_product()));
        let bands = image.par_chunks_mut(size.x * BAND_ROWS).zip(&self.bands);
        bands.for_each(|(pixels, band)| {
            for (y, row) in band.rows.clone().zip(pixels.chunks_mut(size.x)) {
                for (number, columns) in band.runs(y).filter(|run| run.0 != PAPER) {
                    let (instance, face) = raster.face(number);
                    let prepared = prepare(instance, face);
                    for x in columns {
                        let hit = Hit {
                            instance,
                            face,
                            depth: raster.nearness.depth(band.nearness_at(x, y)),
                        };
                        row[x] = value(&prepared, hit, DVec2::new(x as f64, y as f64) + 0.5);
                    }
                }
            }
        });
        image
    }
}

/// The normals over one face, in view space.
struct FaceNormals {
    /// The face's own, turned to the eye.
    own: DVec3,
    /// For each corner, if the face is smooth: its normal, and a point and a direction whose product
    /// with the way from that point is the corner's weight.
    corners: Option<[[DVec3; 3]; 3]>,
}

impl FaceNormals {
    fn new(raster: &Raster, instance: InstanceId, face: FaceId, flat: bool) -> Self {
        let (geometry, to_view) = (raster.geometry(instance), raster.to_view(instance));
        let face = geometry.faces[face.index()];
        let vertices = face.corners.map(|k| geometry.vertices[k as usize]);
        let points @ [a, b, c] = vertices.map(|v| to_view.transform_point3(v.position.into()));
        let normal = (b - a).cross(c - a);
        let is_perspective = raster.view.is_perspective();
        let sight = if is_perspective { a } else { DVec3::Z };
        let corner = |k: usize| {
            let (from, to) = (points[(k + 1) % 3], points[(k + 2) % 3]);
            let own = to_view.matrix3 * vertices[k].normal.get().as_dvec3();
            [own, from, normal.cross(to - from)]
        };
        Self {
            own: (normal * -normal.dot(sight).signum()).normalize_or(-DVec3::Z),
            corners: (!flat && !face.is_shaded_flat()).then(|| std::array::from_fn(corner)),
        }
    }

    #[inline]
    fn at(&self, point: DVec3) -> DVec3 {
        let Some(corners) = &self.corners else {
            return self.own;
        };
        let weighted =
            |&[normal, from, inward]: &[DVec3; 3]| normal * inward.dot(point - from).max(0.0);
        let sum: DVec3 = corners.iter().map(weighted).sum();
        let blended = sum.normalize_or(self.own);
        blended * blended.dot(self.own).signum()
    }
}
