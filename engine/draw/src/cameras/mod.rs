//! From camera options and a model to views.

mod extent;
mod fit;
mod named;
mod record;

use drypoint_cache::Model;
use drypoint_lines::{Camera, Projection, View};
use glam::{DVec3, UVec2};

pub use extent::Extent;
pub use fit::Viewport;
use fit::{Aim, Lens};
pub use named::NamedView;
use record::CameraRecord;

use crate::{CameraOptions, DrawingOptions, Error, Result};

/// In degrees.
pub const DEFAULT_FOV: f64 = 30.0;
/// A fitted camera stands further back: a long model fills the picture's width, and the usual
/// angle would distort it.
const FITTED_FOV: f64 = 20.0;
/// A turntable is fitted to at most this many views. The margin covers those between.
const MOST_FITTED: u32 = 720;
/// Random views stay this many degrees from the horizon, so that up keeps its meaning.
const RANDOM_ELEVATION: f64 = 75.0;

/// One view of a model, with the name that `{view}` stands for.
#[derive(Clone, Debug, PartialEq)]
pub struct Shot {
    pub name: String,
    pub view: View,
}

/// The views that the options ask for. Their names are known before any model is.
#[derive(Clone, Debug)]
pub struct Cameras {
    options: CameraOptions,
    records: Vec<CameraRecord>,
}

impl DrawingOptions {
    /// The first of the views that the options ask for, in a picture of `size`.
    pub fn first_view(&self, model: &Model, size: UVec2) -> Result<View> {
        let shots = Cameras::new(&self.camera)?.shots(model, &Viewport::new(size))?;
        Ok(shots[0].view)
    }
}

impl Cameras {
    /// Reads the file of cameras if there is one, and refuses what no model could make sense of.
    pub fn new(options: &CameraOptions) -> Result<Self> {
        if let (Some(eye), Some(target)) = (options.eye, options.target) {
            let (eye, target) = (eye.0, target.0);
            let sideways = (target - eye)
                .normalize_or(DVec3::X)
                .any_orthogonal_vector();
            let camera = Camera {
                eye,
                target,
                up: options.up.map_or(sideways, |up| up.0),
                projection: Projection::Perspective { fov: DEFAULT_FOV },
            };
            View::new(camera, UVec2::ONE)?;
        }
        let records = options.cameras.as_deref().map(record::read).transpose()?;
        let mut records = records.unwrap_or_default();
        for (number, record) in numbers(records.len().max(1)).zip(&mut records) {
            record.name.get_or_insert(number);
        }
        let options = options.clone();
        Ok(Self { options, records })
    }

    /// The file's cameras in runs that have one size of picture, or that give none.
    pub(crate) fn by_size(&self) -> impl Iterator<Item = (Option<UVec2>, Self)> {
        self.records.chunk_by(|a, b| a.size == b.size).map(|run| {
            let (options, records) = (self.options.clone(), run.to_vec());
            (run[0].size.map(UVec2::from), Self { options, records })
        })
    }

    /// One name for each view, in order. There is at least one.
    pub fn names(&self) -> Vec<String> {
        let options = &self.options;
        let views = options.view.iter().map(NamedView::to_string);
        match options.turntable.or(options.random_views) {
            Some(count) if options.view.len() > 1 => views
                .flat_map(|view| numbers(count as usize).map(move |n| format!("{view}-{n}")))
                .collect(),
            Some(count) => numbers(count as usize).collect(),
            None if !options.view.is_empty() => views.collect(),
            None if !self.records.is_empty() => self
                .records
                .iter()
                .filter_map(|record| record.name.clone())
                .collect(),
            None => vec![options.camera.as_deref().unwrap_or("view").to_owned()],
        }
    }

    /// The views of `model`, in the order of [`names`](Self::names).
    pub fn shots(&self, model: &Model, viewport: &Viewport) -> Result<Vec<Shot>> {
        let cameras = self.cameras(model, viewport)?;
        let named = model
            .cameras
            .iter()
            .find(|own| Some(&own.name) == self.options.camera.as_ref());
        let clip = |index: usize| {
            let given = self.options.clip.map(|clip| clip.0);
            let recorded = self.records.get(index).and_then(CameraRecord::planes);
            given
                .or(recorded)
                .or(named.map(|camera| camera.clip))
                .unwrap_or(View::NO_CLIP)
        };
        let shot = |(index, (name, camera)): (usize, (String, Camera))| match View::new(
            camera,
            viewport.size,
        ) {
            Ok(view) => Ok(Shot {
                name,
                view: View {
                    clip: clip(index),
                    ..view
                },
            }),
            Err(cause) => Err(match &self.options.cameras {
                Some(path) => Error::Input(format!("{}: camera {name}: {cause}", path.display())),
                None => cause.into(),
            }),
        };
        self.names()
            .into_iter()
            .zip(cameras)
            .enumerate()
            .map(shot)
            .collect()
    }

    fn cameras(&self, model: &Model, viewport: &Viewport) -> Result<Vec<Camera>> {
        let options = &self.options;
        let extent = Extent::of(model);
        let up = options.up.map_or(model.up.vector(), |up| up.0);
        let target = options.target.map(|target| target.0);
        let lens = self.lens(viewport);
        let pivot = target.unwrap_or(extent.middle);

        // A camera whose eye is given, completed from the options.
        let standing = |eye: DVec3, target: DVec3, own_up: Option<DVec3>, lens: Lens| {
            let forward = (target - eye).normalize_or_zero();
            let looks_along_up = forward.cross(up.normalize()).length() < 1e-9;
            let usual_up = match options.up {
                None if looks_along_up => NamedView::TOP.directions(up).1,
                _ => up,
            };
            let up = own_up.unwrap_or(usual_up);
            let projection = match lens {
                Lens::Perspective(fov) => Projection::Perspective { fov },
                Lens::Parallel(_) => {
                    extent.fit_about(target, &[(forward, up)], lens, viewport)[0].projection
                }
            };
            Camera {
                eye,
                target,
                up,
                projection,
            }
        };

        if !self.records.is_empty() {
            let camera = |record: &CameraRecord| {
                let own = lens_of(record.fov, record.ortho);
                let target = record.target.map_or(pivot, DVec3::from);
                let up = record.up.map(DVec3::from);
                standing(record.eye.into(), target, up, own.unwrap_or(lens))
            };
            return Ok(self.records.iter().map(camera).collect());
        }
        if let Some(count) = options.random_views {
            let aims = (0..count).map(|index| random_view(options.seed, index).directions(up));
            // Fitted one by one, so that asking for more views leaves the first ones as they were.
            let camera = |aim| extent.fit_about(pivot, &[aim], lens, viewport)[0];
            return Ok(aims.map(camera).collect());
        }

        let count = options.turntable.unwrap_or(1);
        let given = match (&options.camera, options.eye) {
            (Some(name), _) => Some(self.file_camera(model, name, &extent, viewport)?),
            (None, Some(eye)) => Some(standing(eye.0, pivot, None, lens)),
            (None, None) => None,
        };
        let circling = |camera: Camera| {
            let turned = |turn| Camera {
                eye: camera.target + turn_about(up, camera.eye - camera.target, turn),
                up: turn_about(up, camera.up, turn),
                ..camera
            };
            let others = turns(count).skip(1).map(turned);
            [camera].into_iter().chain(others).collect()
        };
        if let Some(camera) = given {
            return Ok(circling(camera));
        }

        let views = match &options.view[..] {
            [] => &[NamedView::THREE_QUARTER],
            views => views,
        };
        let fitted = |view: &NamedView| {
            let turned = |turn| NamedView::new(view.azimuth + turn, view.elevation).directions(up);
            let aims: Vec<Aim> = turns(count.min(MOST_FITTED)).map(turned).collect();
            match (&aims[..], target) {
                (&[aim], None) => vec![extent.fit_freely(aim, lens, viewport)],
                _ if count > MOST_FITTED => {
                    circling(extent.fit_about(pivot, &aims, lens, viewport)[0])
                }
                _ => extent.fit_about(pivot, &aims, lens, viewport),
            }
        };
        Ok(views.iter().flat_map(fitted).collect())
    }

    /// The projection that the options or the scale fix, if they do.
    fn given_lens(&self, viewport: &Viewport) -> Option<Lens> {
        let to_scale = viewport.zoom.map(|zoom| f64::from(viewport.size.y) / zoom);
        lens_of(self.options.fov, self.options.ortho.or(to_scale))
    }

    fn lens(&self, viewport: &Viewport) -> Lens {
        let has_eye = self.options.eye.is_some() || !self.records.is_empty();
        let usual = match self.options.view[..] {
            [] => Lens::Perspective(if has_eye { DEFAULT_FOV } else { FITTED_FOV }),
            _ => Lens::Parallel(None),
        };
        self.given_lens(viewport).unwrap_or(usual)
    }

    fn file_camera(
        &self,
        model: &Model,
        name: &str,
        extent: &Extent,
        viewport: &Viewport,
    ) -> Result<Camera> {
        let Some(camera) = model.cameras.iter().find(|camera| camera.name == name) else {
            let known: Vec<_> = model
                .cameras
                .iter()
                .map(|c| format!("{:?}", c.name))
                .collect();
            return Err(Error::Input(match known[..] {
                [] => "the model holds no camera for --camera to name".into(),
                _ => format!(
                    "no camera is called {name:?}; there are {}",
                    known.join(", ")
                ),
            }));
        };
        let projection = match (self.given_lens(viewport), camera.fov) {
            (Some(Lens::Perspective(fov)), _) | (None, Some(fov)) => {
                Projection::Perspective { fov }
            }
            (Some(Lens::Parallel(Some(height))), _) => Projection::Parallel { height },
            _ => Projection::Parallel {
                height: camera.height,
            },
        };
        let forward = camera.forward.normalize_or_zero();
        let distance = (model.subject[0].midpoint(model.subject[1]) - camera.eye).dot(forward);
        Ok(Camera {
            eye: camera.eye,
            target: camera.eye
                + forward * distance.max(0.1 * extent.radius.min(model.size() / 2.0)),
            up: camera.up,
            projection,
        })
    }
}

fn lens_of(fov: Option<f64>, ortho: Option<f64>) -> Option<Lens> {
    let parallel = ortho.map(|height| Lens::Parallel(Some(height)));
    fov.map(Lens::Perspective).or(parallel)
}

/// Numbers from zero, padded so that they sort.
fn numbers(count: usize) -> impl Iterator<Item = String> {
    let digits = (count - 1).to_string().len().max(3);
    (0..count).map(move |number| format!("{number:0digits$}"))
}

/// Equal steps round the circle, in degrees.
fn turns(count: u32) -> impl Iterator<Item = f64> {
    (0..count).map(move |step| 360.0 * f64::from(step) / f64::from(count))
}

fn turn_about(axis: DVec3, vector: DVec3, degrees: f64) -> DVec3 {
    let axis = axis.normalize();
    let (sin, cos) = named::sin_cos(degrees);
    let along = axis * axis.dot(vector);
    along + (vector - along) * cos + axis.cross(vector) * sin
}

/// Uniform over the sphere less its poles. SplitMix64, so that a seed means the same for good.
fn random_view(seed: u64, index: u32) -> NamedView {
    let mix = |mut z: u64| {
        z = z.wrapping_add(0x9e37_79b9_7f4a_7c15);
        z = (z ^ z >> 30).wrapping_mul(0xbf58_476d_1ce4_e5b9);
        z = (z ^ z >> 27).wrapping_mul(0x94d0_49bb_1331_11eb);
        z ^ z >> 31
    };
    let bits = mix(mix(seed) ^ u64::from(index));
    let [around, high] = [bits as u32, (bits >> 32) as u32].map(|n| f64::from(n) / 2f64.powi(32));
    let height = (2.0 * high - 1.0) * RANDOM_ELEVATION.to_radians().sin();
    NamedView::new(360.0 * around, height.asin().to_degrees())
}
