//! A model that keeps what has been computed of it, and that model under one set of options.

use std::collections::BTreeMap;
use std::ffi::OsString;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use drypoint_cache::{self as cache, UpAxis};
use drypoint_import::{Label, RawScene};
use drypoint_service::{Cancel, Fineness, Job};
use drypoint_studio::options::{MendingOptions, PartOptions, Show};
use drypoint_studio::{
    Deformable, Error, Image, ImageFormat, Images, LoadedModel, Mesh, Placement, Result, Source,
    Studio, moment, params, scene_of,
};
use parking_lot::Mutex;
use pyo3::prelude::*;

use crate::drawing::Drawing;
use crate::memory::{Memory, rows};
use crate::process::{self, Local};
use crate::settings::Settings;
use crate::surface::{Surface, surfaces};

enum Origin {
    Source(Source),
    /// What OpenCASCADE has written of a shape.
    Shape(Vec<u8>, Vec<Label>),
    /// They are given up to the first reading.
    Meshes(Mutex<Vec<Mesh>>, UpAxis, Option<f64>),
    /// New positions for each of the meshes.
    Deformed(Arc<AtRest>, Vec<Vec<[f64; 3]>>),
}

fn scene_in_memory(meshes: Vec<Mesh>, up: UpAxis, unit_mm: Option<f64>) -> Result<RawScene> {
    let mut scene = scene_of(meshes)?;
    (scene.name, scene.up, scene.unit_mm) = ("model".into(), up, unit_mm);
    Ok(scene)
}

struct AtRest {
    meshes: Vec<Mesh>,
    up: UpAxis,
    unit_mm: Option<f64>,
    /// With the options that they were last mended with.
    mended: Mutex<Option<(MendingOptions, Arc<Deformable>)>>,
}

impl AtRest {
    fn mended(&self, job: &mut Job, mending: MendingOptions) -> Result<Arc<Deformable>> {
        let known = self.mended.lock().clone();
        if let Some((_, mended)) = known.filter(|known| known.0 == mending) {
            return Ok(mended);
        }
        let scene = scene_in_memory(self.meshes.clone(), self.up, self.unit_mm)?;
        let mended = Arc::new(Deformable::new(job, scene, mending)?);
        *self.mended.lock() = Some((mending, mended.clone()));
        Ok(mended)
    }
}

/// Meshes that are mended once for all the shapes that they are given.
#[pyclass(frozen, module = "drypoint._native")]
pub struct Rest(Arc<AtRest>);

#[pymethods]
impl Rest {
    #[new]
    fn new(meshes: Vec<Bound<PyAny>>, z_up: bool, unit_mm: Option<f64>) -> PyResult<Self> {
        Ok(Self(Arc::new(AtRest {
            meshes: meshes.iter().map(mesh_of).collect::<PyResult<_>>()?,
            up: if z_up { UpAxis::Z } else { UpAxis::Y },
            unit_mm,
            mended: Mutex::default(),
        })))
    }

    fn deformed(&self, positions: Vec<Bound<PyAny>>) -> PyResult<Model> {
        let positions = positions.iter().map(rows).collect::<PyResult<_>>()?;
        Ok(Model::of(Origin::Deformed(self.0.clone(), positions)))
    }
}

/// What a reading gave.
#[derive(Clone)]
struct Read {
    model: cache::Model,
    files: Vec<PathBuf>,
}

/// No lock here is held during work, since a thread that waits for work may take up another call.
struct Shared {
    origin: Origin,
    read: Mutex<BTreeMap<Fineness, Read>>,
    last: Mutex<Option<(PartOptions, Local<LoadedModel>)>>,
}

/// It is read with one set of mending options, at one moment: Python makes another for others.
#[pyclass(frozen, module = "drypoint._native")]
pub struct Model(Arc<Shared>);

fn mesh_of(mesh: &Bound<PyAny>) -> PyResult<Mesh> {
    let placements: Vec<(Vec<String>, [[f64; 4]; 4])> = mesh.getattr("placements")?.extract()?;
    let placement = |(path, transform)| Placement { path, transform };
    let continues = rows::<u8, 1>(&mesh.getattr("continues_polygon")?)?;
    Ok(Mesh {
        name: mesh.getattr("name")?.extract()?,
        positions: rows(&mesh.getattr("positions")?)?,
        triangles: rows(&mesh.getattr("triangles")?)?,
        continues_polygon: continues.iter().map(|&[flag]| flag != 0).collect(),
        wires: rows(&mesh.getattr("wires")?)?,
        normals: rows(&mesh.getattr("normals")?)?,
        colors: rows(&mesh.getattr("colors")?)?,
        face_colors: rows(&mesh.getattr("face_colors")?)?,
        placements: placements.into_iter().map(placement).collect(),
    })
}

/// Whether the two have the same parts in the same places.
fn are_alike(a: &cache::Model, b: &cache::Model) -> bool {
    let place = |own: &cache::Instance| (own.part, own.transform, own.is_transparent);
    let key = |part: &cache::Part| part.key;
    a.parts.iter().map(key).eq(b.parts.iter().map(key))
        && (a.instances.iter().map(place)).eq(b.instances.iter().map(place))
}

impl Shared {
    fn name(&self) -> String {
        match &self.origin {
            Origin::Source(source) => source.to_string(),
            _ => "the model".into(),
        }
    }

    fn read(&self, studio: &Studio, job: &mut Job) -> Result<cache::Model> {
        let known = self.read.lock().get(&job.fineness).cloned();
        if let Some(Read { model, files }) = known {
            job.files = files;
            return Ok(model);
        }
        let mending = studio.options().mending;
        let from_memory = |job: &mut Job, scene| {
            let model = job.open_scene(scene, &params(mending));
            model.map_err(Error::load)
        };
        let model = match &self.origin {
            Origin::Source(source) => source.open(job, mending)?,
            Origin::Shape(..) if job.moment.is_some() => {
                return Err(Error::Input("a shape holds no animation".into()));
            }
            Origin::Shape(bytes, labels) => {
                let scene = drypoint_import::parse_shape(job.fineness, bytes, labels);
                match scene.map_err(Error::load)? {
                    scene if scene.instances.is_empty() => {
                        return Err(Error::Input("this shape is empty".into()));
                    }
                    scene => from_memory(job, scene)?,
                }
            }
            Origin::Meshes(..) | Origin::Deformed(..) if job.moment.is_some() => {
                return Err(Error::Input("meshes in memory hold no animation".into()));
            }
            Origin::Meshes(meshes, up, unit_mm) => {
                let meshes = std::mem::take(&mut *meshes.lock());
                from_memory(job, scene_in_memory(meshes, *up, *unit_mm)?)?
            }
            Origin::Deformed(rest, positions) => {
                rest.mended(job, mending)?.model(job, positions)?
            }
        };
        // The working folder may change before a drawing is saved.
        let absolute = |path: &PathBuf| std::path::absolute(path).ok();
        let files = job.files.iter().chain(&job.textures).filter_map(absolute);
        let read = Read {
            model: model.clone(),
            files: files.collect(),
        };
        self.read.lock().insert(job.fineness, read);
        Ok(model)
    }

    fn load(&self, studio: &Studio, cancel: Cancel) -> Result<Arc<LoadedModel>> {
        let mut loaded = studio.open_with(&self.name(), cancel, |job| self.read(studio, job))?;
        let parts = &studio.options().parts;
        for read in self.read.lock().values_mut() {
            if !parts.no_seams && are_alike(&read.model, loaded.solid()) {
                // With the intersections that loading has added.
                read.model.parts.clone_from(&loaded.solid().parts);
                (read.model.intersections).clone_from(&loaded.solid().intersections);
            }
        }
        let mut last = self.last.lock();
        if let Some((own, earlier)) = &*last
            && let Some(earlier) = earlier.get()
            && own == parts
            && are_alike(earlier.solid(), loaded.solid())
        {
            loaded.continue_from(&earlier);
        }
        let loaded = Arc::new(loaded);
        *last = Some((parts.clone(), Local::new(loaded.clone())));
        Ok(loaded)
    }
}

impl Model {
    fn of(origin: Origin) -> Self {
        Self(Arc::new(Shared {
            origin,
            read: Mutex::default(),
            last: Mutex::default(),
        }))
    }

    fn with_model<T: Send + 'static>(
        &self,
        py: Python,
        settings: &Settings,
        work: impl FnOnce(cache::Model, &mut Job) -> Result<T> + Send + 'static,
    ) -> PyResult<T> {
        let shared = self.0.clone();
        settings.run(py, move |_, studio, cancel| {
            let mut job = studio.loader().job(cancel);
            job.moment = moment(&studio.options().motion);
            work(shared.read(studio, &mut job)?, &mut job)
        })
    }
}

#[derive(IntoPyObject)]
struct Summary {
    parts: Vec<String>,
    bounds: [[f64; 3]; 2],
    triangles: u64,
}

#[pymethods]
impl Model {
    /// Text may name a sample, and a path never does.
    #[staticmethod]
    fn of_file(name: OsString, is_text: bool) -> Self {
        Self::of(Origin::Source(match is_text {
            true => name.into(),
            false => Path::new(&name).into(),
        }))
    }

    #[staticmethod]
    fn of_shape(bytes: &[u8], labels: Vec<(String, Option<[u8; 4]>, bool)>) -> Self {
        let label = |(name, color, is_assembly)| Label {
            name,
            color,
            is_assembly,
        };
        let labels = labels.into_iter().map(label).collect();
        Self::of(Origin::Shape(bytes.to_vec(), labels))
    }

    #[staticmethod]
    fn of_meshes(meshes: Vec<Bound<PyAny>>, z_up: bool, unit_mm: Option<f64>) -> PyResult<Self> {
        let meshes = meshes.iter().map(mesh_of).collect::<PyResult<_>>()?;
        let up = if z_up { UpAxis::Z } else { UpAxis::Y };
        Ok(Self::of(Origin::Meshes(Mutex::new(meshes), up, unit_mm)))
    }

    /// It must have returned before threads share the model.
    fn read(&self, py: Python, settings: &Settings) -> PyResult<Summary> {
        self.with_model(py, settings, |model, _| {
            Ok(Summary {
                bounds: model.bounds.map(Into::into),
                triangles: model.report.triangles,
                parts: model.instances.into_iter().map(|own| own.name).collect(),
            })
        })
    }

    fn surfaces(&self, py: Python, settings: &Settings, smoothing: f64) -> PyResult<Vec<Surface>> {
        self.with_model(py, settings, move |model, job| {
            surfaces(model, job, smoothing)
        })
    }

    fn load(&self, py: Python, settings: &Settings) -> PyResult<(Loaded, Views)> {
        let shared = self.0.clone();
        settings.run(py, move |_, studio, cancel| {
            let loaded = shared.load(studio, cancel)?;
            let files = [loaded.files.clone(), studio.engine().files()].concat();
            let files = files.iter().filter_map(|own| std::path::absolute(own).ok());
            let views = Views {
                loaded: loaded.without_upload().into(),
                flat: studio.options().flat,
                files: files.collect(),
                warnings: loaded.warnings().into_iter().map(Into::into).collect(),
            };
            Ok((Loaded(Local::new(loaded)), views))
        })
    }
}

#[pyclass(frozen, module = "drypoint._native")]
pub struct Loaded(Local<LoadedModel>);

#[pymethods]
impl Loaded {
    /// The drawing, what is missing from it, and its camera as JSON.
    fn draw(
        &self,
        py: Python,
        settings: &Settings,
        view: usize,
    ) -> PyResult<(Drawing, Vec<String>, Vec<u8>)> {
        let loaded = self.0.get();
        settings.run(py, move |process, studio, _| {
            let begun = || Error::Usage("these views were begun in another process".into());
            let (loaded, options) = (loaded.ok_or_else(begun)?, studio.options());
            let (show, picture) = (options.ink.show, &loaded.pictures[view]);
            if studio.engine().style().selects() || show != Show::Drawing {
                process.claim_device()?;
            }
            let mut encoder = studio.print(&loaded, picture);
            if !show.is_buffer() {
                encoder.drawing()?;
            }
            let mut warnings = encoder.warnings().to_vec();
            warnings.extend(
                encoder
                    .why_empty()
                    .map(|why| format!("the drawing is empty: {why}")),
            );
            let (drawing, raster) = encoder.detach()?;
            let drawing = Arc::new(drawing);
            let camera = Images::new(&loaded, picture, options.flat).camera();
            Ok((Drawing { drawing, raster }, warnings, camera))
        })
    }
}

/// What drawings keep of their model, which is nothing on the device.
#[pyclass(frozen, module = "drypoint._native")]
pub struct Views {
    loaded: Arc<LoadedModel>,
    flat: bool,
    /// No output may replace one.
    #[pyo3(get)]
    files: Vec<PathBuf>,
    #[pyo3(get)]
    warnings: Vec<String>,
}

#[pymethods]
impl Views {
    /// The bytes of a `.npy` file.
    fn image(&self, py: Python, view: usize, kind: &str) -> PyResult<Memory> {
        let image = match kind {
            "depth" => Image::Depth,
            "normals" => Image::Normals,
            _ => Image::Ids,
        };
        let (loaded, flat) = (self.loaded.clone(), self.flat);
        let find = move |_| {
            Images::new(&loaded, &loaded.pictures[view], flat).encode(image, ImageFormat::Npy)
        };
        process::run(py, || (), find).map(Into::into)
    }
}
