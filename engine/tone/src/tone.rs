//! One view of a lit model, and what can be asked of any point of it.

use std::sync::{Arc, OnceLock};

use drypoint_cache::{FaceId, Geometry, InstanceId, Model};
use drypoint_lines::View;
use drypoint_surfaces::{Patch, PatchBy, Patcher, Sample};
use glam::{DVec2, DVec3, IVec2, Vec3};

use crate::buffer::Buffer;
use crate::cache::{PartRegions, ToneCache};
use crate::deformed::Deformed;
use crate::ground::add_ground;
use crate::light::{Lighting, darkness};
use crate::regions::{Mesh, Regions};
use crate::zones::{Zones, zones};

/// Ground that is lighter than this is left as bare paper, which most of it is.
const BARE_GROUND: f32 = 0.03;

/// The visible surface of a model, and how dark it is.
pub struct Tone {
    /// With the ground, if there is one.
    pub(crate) model: Model,
    pub(crate) view: View,
    pub(crate) buffer: Buffer,
    /// The model's centre, and the depth at which marks have their nominal spacing. That is the
    /// eye's distance from it, which stays the same as the camera turns.
    pub(crate) centre: DVec3,
    pub(crate) nominal_depth: f64,
    ground: Option<InstanceId>,
    darkness: Vec<f32>,
    /// By part.
    parts: Vec<Arc<PartRegions>>,
    pub(crate) cache: Arc<ToneCache>,
    /// Among the views that share the cache.
    pub(crate) number: u64,
    zones: OnceLock<Zones>,
}

impl Drop for Tone {
    fn drop(&mut self) {
        self.cache.end_view(self.number);
    }
}

/// How the surface is sampled.
#[derive(Clone, Debug)]
pub struct Sampling {
    /// Pixels between samples.
    pub pitch: f32,
    /// Whether each face has its own normal.
    pub flat: bool,
    pub cache: Arc<ToneCache>,
}

pub struct ImageRow<'a> {
    buffer: &'a Buffer,
    y: usize,
    values: &'a mut [f32],
}

impl ImageRow<'_> {
    /// `values` is given the row's samples of the surface, if it has any.
    pub fn fill<E>(self, values: impl FnOnce(Vec<Sample>) -> Result<Vec<f32>, E>) -> Result<(), E> {
        let (buffer, y) = (self.buffer, self.y);
        let texels = &buffer.texels[y * buffer.width..][..buffer.width];
        let covered = || (0..).zip(texels).filter(|(_, texel)| !texel.is_paper());
        let samples = covered().map(|(x, texel)| buffer.sample(IVec2::new(x, y as i32), texel));
        let samples: Vec<Sample> = samples.collect();
        if !samples.is_empty() {
            for ((x, _), value) in covered().zip(values(samples)?) {
                self.values[x as usize] = value;
            }
        }
        Ok(())
    }
}

impl Tone {
    pub fn new(model: &Model, view: &View, lighting: &Lighting, sampling: &Sampling) -> Self {
        let [low, high] = model.subject;
        let (centre, diagonal) = (low.midpoint(high), low.distance(high));
        // From inside a scene, what is seen lies about an eighth of its size away.
        let nominal_depth = view.camera.eye.distance(centre).max(diagonal / 8.0);
        let size = (diagonal / view.pixel_size(nominal_depth)).min(view.size.min_element().into());
        let (solid, mut model) = (model, model.clone());
        let ground = lighting
            .ground
            .then(|| add_ground(&mut model, view, lighting.towards()))
            .flatten();
        let mut buffer = Buffer::new(&model, view, sampling.flat, sampling.pitch.into());
        let darkness = darkness(solid, &buffer, lighting, ground, size as f32);
        if let Some(ground) = ground {
            buffer.erase(|index, texel| texel.instance == ground && darkness[index] < BARE_GROUND);
        }
        let cache = sampling.cache.clone();
        let number = cache.start_view();
        Self {
            darkness,
            parts: model
                .parts
                .iter()
                .map(|part| cache.part(Deformed::laid_on(&model, part), number))
                .collect(),
            cache,
            number,
            zones: OnceLock::new(),
            model,
            view: *view,
            buffer,
            centre,
            nominal_depth,
            ground,
        }
    }

    /// The model that samples refer to. The ground is its last instance.
    pub fn model(&self) -> &Model {
        &self.model
    }

    pub fn is_ground(&self, instance: InstanceId) -> bool {
        self.ground == Some(instance)
    }

    /// From 0 in full light to 1 in the dark.
    #[inline]
    pub fn at(&self, sample: &Sample) -> f32 {
        self.read(&self.darkness, sample)
    }

    /// As [`Self::at`], for a point that belongs to its face alone. Beside a crease it has none of
    /// the other side's tone, where a line along the crease has both.
    #[inline]
    pub fn on_face(&self, sample: &Sample) -> f32 {
        let linked = self.buffer.read_if_linked(&self.darkness, sample);
        linked
            .unwrap_or_else(|| self.read_at_edge(&self.darkness, sample, self.facet_normal(sample)))
    }

    /// The unit normal in view space of a face that is faceted. A scan's would be too rough to go by.
    fn facet_normal(&self, sample: &Sample) -> Option<Vec3> {
        let mesh = Mesh::of(self.geometry(sample.instance));
        mesh.faces
            .get(sample.face.index())
            .filter(|face| face.is_faceted())?;
        let to_file = self.model.instances[sample.instance.index()]
            .transform
            .matrix3;
        let normal = self.view.rotation * (to_file * mesh.area_normal(sample.face.0).as_dvec3());
        Some(normal.try_normalize()?.as_vec3())
    }

    /// A value of an [image](Self::blank_image), between the samples of the same surface.
    #[inline]
    fn read(&self, image: &[f32], sample: &Sample) -> f32 {
        let linked = self.buffer.read_if_linked(image, sample);
        linked.unwrap_or_else(|| self.read_at_edge(image, sample, None))
    }

    fn read_at_edge(&self, image: &[f32], sample: &Sample, normal: Option<Vec3>) -> f32 {
        let weights = self.buffer.weights(sample, normal);
        weights
            .iter()
            .map(|&(index, weight)| image[index] * weight)
            .sum()
    }

    /// The unit normal in view space, turned to the eye.
    #[inline]
    pub fn normal(&self, sample: &Sample) -> Vec3 {
        let weighted = |(index, weight): (usize, f32)| self.buffer.texels[index].normal * weight;
        let sum: Vec3 = self
            .buffer
            .weights(sample, None)
            .into_iter()
            .map(weighted)
            .sum();
        sum.normalize_or(Vec3::NEG_Z)
    }

    /// Whether a point lies on a flat face, rather than on a curved one.
    pub fn is_flat(&self, sample: &Sample) -> bool {
        // A deformed part has the regions of its rest, where it may have been flat.
        self.regions(sample.instance).is_flat(sample.face)
            && self.deformed(sample.instance).is_none_or(|_| {
                self.geometry(sample.instance).faces[sample.face.index()].is_faceted()
            })
    }

    /// One sample of each instance that is in sight, in the order of the instances.
    pub fn sample_of_each_instance(&self) -> Vec<Sample> {
        let mut samples = vec![None; self.model.instances.len()];
        let mut missing = samples.len();
        for (at, texel) in self.buffer.covered(1) {
            if let own @ None = &mut samples[texel.instance.index()] {
                *own = Some(self.buffer.sample(at, texel));
                missing -= 1;
                if missing == 0 {
                    break;
                }
            }
        }
        samples.into_iter().flatten().collect()
    }

    /// An image: a value for each sample of the surface, which is 0 until its row is filled.
    pub fn blank_image(&self) -> Vec<f32> {
        vec![0.0; self.buffer.texels.len()]
    }

    pub fn rows_of<'a>(&'a self, image: &'a mut [f32]) -> Vec<ImageRow<'a>> {
        let buffer = &self.buffer;
        let rows = image.chunks_mut(buffer.width).enumerate();
        rows.map(|(y, values)| ImageRow { buffer, y, values })
            .collect()
    }

    /// What [`Self::patches`] are found with. Their borders will follow these segments of lines.
    pub fn patcher(&self, lines: Vec<[DVec2; 2]>) -> Patcher<'_> {
        // Where the tone steps at an edge, the samples tell its place only to within their pitch.
        Patcher::new(&self.model, &self.view, lines, self.buffer.pitch.into())
    }

    /// The areas of each part and material where the [image](Self::blank_image) `within` is at least a
    /// half, cut wherever `bands` passes a whole number.
    pub fn patches(
        &self,
        patcher: &Patcher,
        mut within: Option<Vec<f32>>,
        bands: Option<Vec<f32>>,
    ) -> Vec<Patch> {
        if let Some(image) = &mut within {
            // A test is 0 or 1, and its border would follow the samples' steps.
            self.buffer.blur(image, 1.0);
        }
        patcher.patches_in_bands(PatchBy::Material, |sample| {
            if self.is_ground(sample.instance) && !self.buffer.shows(sample) {
                return None;
            }
            let is_in = within
                .as_ref()
                .is_none_or(|image| self.read(image, sample) >= 0.5);
            // Rounding must not carry a whole number into the band below.
            let band = |image: &Vec<f32>| (self.read(image, sample) + 1e-3).floor() as i32;
            is_in.then(|| bands.as_ref().map_or(0, band))
        })
    }

    pub(crate) fn geometry(&self, instance: InstanceId) -> &Geometry {
        &self.model.parts[self.model.instances[instance.index()].part].geometry
    }

    pub(crate) fn deformed(&self, instance: InstanceId) -> Option<Deformed<'_>> {
        let part = &self.model.parts[self.model.instances[instance.index()].part];
        Deformed::of(&self.model, part)
    }

    pub(crate) fn part(&self, instance: InstanceId) -> &PartRegions {
        &self.parts[self.model.instances[instance.index()].part]
    }

    pub(crate) fn regions(&self, instance: InstanceId) -> &Regions {
        self.part(instance).regions()
    }

    pub(crate) fn zones(&self) -> &Zones {
        let region = |instance, face: FaceId| self.regions(instance).of_face[face.index()];
        self.zones
            .get_or_init(|| zones(&self.model, &self.buffer, self.nominal_depth, region))
    }
}
