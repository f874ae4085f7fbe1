//! The surface that is seen at each pixel's centre, found on the CPU with the view's own
//! projection, so that it lies exactly under the lines on any device.

mod raster;
mod regions;

use drypoint_cache::{FaceId, InstanceId, Model};
use drypoint_scene::View;
use glam::{DVec2, DVec3};

pub use regions::{Patch, patches};

/// What a pixel shows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Hit {
    pub instance: InstanceId,
    pub face: FaceId,
    /// Along the line of sight, in the file's units.
    pub depth: f32,
}

impl Hit {
    const PAPER: Self = Self {
        instance: InstanceId(u32::MAX),
        face: FaceId(0),
        depth: f32::INFINITY,
    };

    fn get(self) -> Option<Self> {
        (self.instance != Self::PAPER.instance).then_some(self)
    }
}

pub struct Surfaces<'a> {
    model: &'a Model,
    view: View,
    pixels: Vec<Hit>,
}

impl<'a> Surfaces<'a> {
    pub fn new(model: &'a Model, view: &View) -> Self {
        Self {
            model,
            view: *view,
            pixels: raster::rasterise(model, view),
        }
    }

    /// In rows from the top; `None` is paper.
    pub fn hits(&self) -> impl Iterator<Item = Option<Hit>> {
        self.pixels.iter().map(|hit| hit.get())
    }

    /// Unit normals in view space, turned to face the eye: each face's own if `flat` is set or the
    /// face is faceted, else blended from its corners.
    pub fn normals(&self, flat: bool) -> impl Iterator<Item = Option<DVec3>> {
        let width = self.view.size.x as usize;
        let centre = move |index| DVec2::new((index % width) as f64, (index / width) as f64) + 0.5;
        let hits = self.hits().enumerate();
        hits.map(move |(index, hit)| Some(self.normal(hit?, centre(index), flat)))
    }

    fn normal(&self, hit: Hit, pixel: DVec2, flat: bool) -> DVec3 {
        let instance = &self.model.instances[hit.instance.index()];
        let geometry = &self.model.parts[instance.part].geometry;
        let to_view = self.view.part_to_view(&instance.transform);
        let face = geometry.faces[hit.face.index()];
        let vertices = face
            .corners
            .map(|corner| geometry.vertices[corner as usize]);
        let [a, b, c] = vertices.map(|v| to_view.transform_point3(v.position.as_dvec3()));
        let depth = f64::from(hit.depth);
        let point = ((pixel - self.view.centre) * self.view.pixel_size(depth)).extend(depth);
        let own = (b - a).cross(c - a);
        let sight = if self.view.is_perspective() {
            point
        } else {
            DVec3::Z
        };
        let facing = (own * -own.dot(sight).signum()).normalize_or(-DVec3::Z);
        if flat || face.is_faceted() {
            return facing;
        }
        let weights = [(b, c), (c, a), (a, b)].map(|(p, q)| (p - point).cross(q - point).dot(own));
        let weighted = (0..3).map(|k| vertices[k].normal.get().as_dvec3() * weights[k].max(0.0));
        let blended = (to_view.matrix3 * weighted.sum::<DVec3>()).normalize_or(facing);
        blended * blended.dot(facing).signum()
    }
}
