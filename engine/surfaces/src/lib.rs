//! The surface that is seen at each pixel's centre, found on the CPU with the view's own
//! projection, so that it lies exactly under the lines on any device.

mod band;
mod guides;
mod raster;
mod regions;
mod sample;
#[cfg(test)]
mod tests;

use drypoint_cache::{FaceId, InstanceId, Model};
use drypoint_lines::View;
use glam::{DVec2, DVec3, Mat3A, Vec3, Vec3A};
use rayon::prelude::*;

use band::{BAND_ROWS, Band, PAPER};
use raster::{Placement, Raster};
pub use regions::{Patch, PatchBy, Patcher};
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
    /// If there are none, each image draws its own.
    bands: Vec<Band>,
}

impl<'a> Surfaces<'a> {
    pub fn new(model: &'a Model, view: &View) -> Self {
        let raster = Raster::new(model, view, false);
        let bands = raster.bands().collect();
        Self { raster, bands }
    }

    /// As [`Self::new`], but quicker for a single image. Each band is shaded as soon as it is drawn,
    /// and the backs of closed shells are left out. They show only where a shell passes through
    /// itself so far as to turn inside out.
    pub fn of_fronts(model: &'a Model, view: &View) -> Self {
        Self {
            raster: Raster::new(model, view, true),
            bands: Vec::new(),
        }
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
        self.shaded(flat, paper, |_, normal| value(normal.into()))
    }

    /// As [`Self::normals`], with each pixel's hit too.
    pub fn shaded<T: Copy + Send + Sync>(
        &self,
        flat: bool,
        paper: T,
        value: impl Fn(Hit, Vec3) -> T + Sync,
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
        let shade = |pixels: &mut [T], band: &Band| {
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
        };
        let rows = image.par_chunks_mut(size.x * BAND_ROWS);
        match self.bands.is_empty() {
            false => rows.zip(&self.bands).for_each(|(to, band)| shade(to, band)),
            true => rows
                .zip(raster.bands())
                .for_each(|(to, band)| shade(to, &band)),
        }
        image
    }
}

/// The normals over one face, which are worked out in its part's coordinates.
struct FaceNormals<'a> {
    placement: &'a Placement,
    /// The face's own, turned to the eye, and of any length.
    own: Vec3A,
    /// For each corner, if the face is smooth: its normal, and a point and a direction whose product
    /// with the way from that point is the corner's weight.
    corners: Option<[[Vec3A; 3]; 3]>,
}

impl<'a> FaceNormals<'a> {
    #[inline]
    fn new(raster: &'a Raster, instance: InstanceId, face: FaceId, flat: bool) -> Self {
        let (geometry, placement) = (raster.geometry(instance), raster.placement(instance));
        let face = geometry.faces[face.index()];
        let vertex = |k: usize| geometry.vertices[face.corners[k] as usize];
        let [a, b, c] = [vertex(0), vertex(1), vertex(2)];
        let normals = [a.normal, b.normal, c.normal];
        let [a, b, c]: [Vec3A; 3] = [a.position.into(), b.position.into(), c.position.into()];
        let normal = (b - a).cross(c - a).normalize_or_zero();
        let corner = |k: usize, from: Vec3A, to: Vec3A| {
            let own = Vec3A::from(normals[k].direction()).normalize();
            [own, from, normal.cross(to - from)]
        };
        Self {
            placement,
            own: normal * normal.as_dvec3().dot(placement.to_eye(a.into())).signum() as f32,
            corners: (!flat && !face.is_shaded_flat())
                .then(|| [corner(0, b, c), corner(1, c, a), corner(2, a, b)]),
        }
    }

    /// From a point in view space to the unit normal there, in view space too.
    #[inline]
    fn at(&self, point: DVec3) -> Vec3 {
        let turn: &Mat3A = &self.placement.turn;
        let own = || (*turn * self.own).normalize_or(Vec3A::NEG_Z).into();
        let Some(corners) = &self.corners else {
            return own();
        };
        let point = self.placement.to_part.transform_point3(point).as_vec3a();
        let weighted =
            |&[normal, from, inward]: &[Vec3A; 3]| normal * inward.dot(point - from).max(0.0);
        let sum: Vec3A = corners.iter().map(weighted).sum();
        let blended = (*turn * sum * sum.dot(self.own).signum()).try_normalize();
        blended.map_or_else(own, Vec3::from)
    }
}
