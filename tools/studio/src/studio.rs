use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use drypoint_cache::{LineKind, Model, Needs, Store};
use drypoint_gpu::{Gpu, GpuError, GpuOptions};
use drypoint_passes::Renderer;
use drypoint_service::{Cancel, Loader};
use parking_lot::Mutex;

use crate::manner::Manner;
use crate::{Cameras, DrawingOptions, Error, Picture, Result, Source};

/// Draws any number of models with one set of options, from any number of threads.
///
/// It holds the cache and the style, and opens a Vulkan device when a drawing first needs one.
pub struct Studio {
    pub(crate) options: DrawingOptions,
    pub(crate) manner: Manner,
    pub(crate) loader: Loader,
    pub(crate) renderer: Mutex<Option<Renderer>>,
    /// One that [`Self::warm_up`] has made, until a frame takes it.
    pub(crate) fresh_renderer: Mutex<Option<Renderer>>,
    pub(crate) cameras: Cameras,
    cancel: Arc<AtomicBool>,
    gpu: Mutex<Option<Arc<Gpu>>>,
}

/// A model that is ready to draw, and the pictures of it that the options ask for.
#[derive(Clone, Debug)]
pub struct Subject {
    /// At least one.
    pub pictures: Vec<Picture>,
    /// The files that it was read from, and the textures that they name. No output replaces one.
    pub files: Vec<PathBuf>,
    /// Every part that is drawn: those of `solid`, and then the ghosts.
    pub(crate) whole: Model,
    pub(crate) solid: Model,
}

impl Subject {
    /// The model as it is drawn: chosen, cut and exploded.
    pub fn model(&self) -> &Model {
        &self.whole
    }

    /// What a user should know is missing from the drawings.
    pub fn warnings(&self) -> Vec<&str> {
        self.solid.warnings()
    }
}

impl Studio {
    /// Reads the style and the cameras, and refuses options that make no sense.
    pub fn new(options: DrawingOptions) -> Result<Self> {
        Self::with_loader(options, Loader::of_user()?)
    }

    /// With its cache in `folder`, rather than the user's.
    pub fn with_cache(options: DrawingOptions, folder: &Path) -> Result<Self> {
        Self::with_loader(
            options,
            Loader::new(Store::new(folder, Store::DEFAULT_LIMIT)),
        )
    }

    fn with_loader(options: DrawingOptions, loader: Loader) -> Result<Self> {
        options.check_values()?;
        options.check_page()?;
        let cancel = Arc::default();
        Ok(Self {
            cameras: Cameras::new(&options.camera)?,
            manner: Manner::new(&options, &cancel)?,
            cancel,
            loader,
            gpu: Mutex::default(),
            renderer: Mutex::default(),
            fresh_renderer: Mutex::default(),
            options,
        })
    }

    /// The options that it draws with.
    pub fn options(&self) -> &DrawingOptions {
        &self.options
    }

    /// Takes up other options, or the same ones with their files read again. A device that is open
    /// stays so. After an error the studio is as it was.
    pub fn set_options(&mut self, options: DrawingOptions) -> Result<()> {
        options.check_values()?;
        options.check_page()?;
        (self.cameras, self.manner) = (
            Cameras::new(&options.camera)?,
            Manner::new(&options, &self.cancel)?,
        );
        self.options = options;
        Ok(())
    }

    /// While this is set, from any thread, styles stop with an error.
    pub fn cancel_flag(&self) -> &Arc<AtomicBool> {
        &self.cancel
    }

    /// The files that every drawing is made from: the style's, and the file of cameras.
    pub fn files(&self) -> Vec<PathBuf> {
        self.manner
            .files()
            .iter()
            .chain(&self.options.camera.cameras)
            .cloned()
            .collect()
    }

    /// The names of any subject's pictures.
    pub fn picture_names(&self) -> Vec<String> {
        self.options.picture_names(&self.cameras)
    }

    /// Loads a model through the cache, and gets it ready to draw.
    pub fn open(&self, source: impl Into<Source>) -> Result<Subject> {
        let source = source.into();
        let mut job = self.loader.job(Cancel::default());
        let model = source.open(&mut job, &self.options.params())?;
        let subject = self
            .options
            .stage(&model)
            .and_then(|staged| self.subject(staged));
        let subject = subject.map_err(|error| match error {
            Error::Input(cause) => Error::Input(format!("{source}: {cause}")),
            other => other,
        })?;
        Ok(Subject {
            files: [job.files, job.textures].concat(),
            ..subject
        })
    }

    /// Gets a model ready to draw that has been through [`DrawingOptions::stage`].
    pub fn subject(&self, whole: Model) -> Result<Subject> {
        let options = &self.options;
        let mut solid = match options.parts.ghost[..] {
            [] => whole.clone(),
            _ => drypoint_staging::select(&whole, |instance| !options.is_ghost(&instance.name)),
        };
        let needs = Needs {
            intersections: self.manner.lines(options).contains(LineKind::Intersection),
            ..Needs::default()
        };
        self.loader.fulfil(&mut solid, &needs)?;
        Ok(Subject {
            pictures: options.pictures(&self.cameras, &whole)?,
            files: Vec::new(),
            whole,
            solid,
        })
    }

    /// The device, opened on first use.
    pub(crate) fn gpu(&self) -> Result<Arc<Gpu>> {
        let mut gpu = self.gpu.lock();
        let options = GpuOptions {
            device: self.options.device.clone(),
            ..GpuOptions::default()
        };
        let open = gpu.clone().map_or_else(|| Gpu::open(&options), Ok)?;
        Ok(gpu.insert(open).clone())
    }

    /// Does `work`. If the device is lost meanwhile, opens it anew and tries once more.
    pub(crate) fn outliving_a_reset<T>(&self, mut work: impl FnMut() -> Result<T>) -> Result<T> {
        match work() {
            Err(Error::Gpu(GpuError::DeviceLost)) => {
                // The device goes first, so that no other thread builds on it again.
                self.gpu.lock().take();
                self.renderer.lock().take();
                self.fresh_renderer.lock().take();
                work()
            }
            other => other,
        }
    }
}
