//! A model before the camera, with a number for each of its faces.

use drypoint_cache::{FaceId, Geometry, Instance, InstanceId, Model};
use drypoint_lines::View;
use drypoint_raster::{Canvas, Projection, Solid};
use glam::{DAffine3, DVec3, DVec4, Mat3A, Vec3};
use rayon::prelude::*;

use crate::band::{Band, Nearness};

pub struct Raster<'a> {
    pub model: &'a Model,
    pub view: View,
    pub nearness: Nearness,
    /// By instance.
    placements: Vec<Placement>,
    solids: drypoint_raster::Raster<'a>,
}

/// One instance before the camera.
pub struct Placement {
    pub to_part: DAffine3,
    /// From the part's directions to the view's, without its scale.
    pub turn: Mat3A,
    /// As [`Solid::eye`].
    eye: DVec4,
    /// The number of its first face among those of all instances.
    first_face: u32,
}

impl Placement {
    /// The way to the eye from a point in the part's coordinates, of any length.
    #[inline]
    pub fn to_eye(&self, point: Vec3) -> DVec3 {
        self.eye.truncate() - point.as_dvec3() * self.eye.w
    }
}

impl<'a> Raster<'a> {
    /// With `only_fronts`, the backs of closed shells are left out where the eye is outside them.
    pub fn new(model: &'a Model, view: &View, only_fronts: bool) -> Self {
        let (mut faces, near) = (0, view.near(model.subject));
        let solid = |instance: &Instance| {
            let geometry: &Geometry = &model.parts[instance.part].geometry;
            let to_view = view.part_to_view(&instance.transform);
            let forward = to_view.matrix3.row(2);
            let [low, high] = (geometry.bounds).map(|end| forward * Vec3::from(end).as_dvec3());
            let first_face = faces;
            faces += geometry.faces.len() as u32;
            Solid {
                geometry,
                to_view,
                first_face,
                hides: !instance.is_transparent,
                hides_backs: only_fronts
                    && to_view.translation.z + low.min(high).element_sum() >= near,
            }
        };
        let solids = Vec::from_iter(model.instances.iter().map(solid));
        let placement = |solid: &Solid| {
            let turn = solid.to_view.matrix3;
            Placement {
                to_part: solid.to_view.inverse(),
                turn: (turn / turn.row(2).length()).as_mat3().into(),
                eye: solid.eye(view.is_perspective()),
                first_face: solid.first_face,
            }
        };
        let nearness = Nearness::new(model, view);
        let projection = Projection {
            to_clip: nearness.to_clip(view),
            size: view.size,
            depths: [near, view.clip[1]],
        };
        Self {
            model,
            view: *view,
            nearness,
            placements: solids.iter().map(placement).collect(),
            solids: drypoint_raster::Raster::new(projection, solids),
        }
    }

    /// The face that has this number in a [`Band`].
    #[inline]
    pub fn face(&self, number: u32) -> (InstanceId, FaceId) {
        let index = self
            .placements
            .partition_point(|place| place.first_face <= number)
            - 1;
        let face = FaceId(number - self.placements[index].first_face);
        (InstanceId(index as u32), face)
    }

    pub fn geometry(&self, instance: InstanceId) -> &'a Geometry {
        &self.model.parts[self.model.instances[instance.index()].part].geometry
    }

    pub fn placement(&self, instance: InstanceId) -> &Placement {
        &self.placements[instance.index()]
    }

    /// From the top. Each is drawn when it is asked for.
    pub fn bands(&self) -> impl IndexedParallelIterator<Item = Band> {
        let canvas = || Canvas::with_faces(self.nearness.coplanar);
        let bands = (0..self.solids.band_count()).into_par_iter();
        bands.map_init(canvas, |canvas, band| {
            self.solids.draw(band, 0..self.view.size.x as usize, canvas);
            Band::new(canvas)
        })
    }
}
