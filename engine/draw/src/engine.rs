use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use drypoint_cache::{LineKind, Model, Needs};
use drypoint_passes::GpuModel;

use crate::device::{Device, Upload};
use crate::layout::Contents;
use crate::options::Size;
use crate::styles::{self, ScriptCache, Style, StyleInfo};
use crate::{Cameras, DrawingOptions, Insets, Picture, Result};

/// Draws any number of models with one set of options, from any number of threads.
#[derive(Clone)]
pub struct Engine {
    pub(crate) options: DrawingOptions,
    pub(crate) style: Arc<dyn Style>,
    pub(crate) device: Arc<Device>,
    cameras: Cameras,
    cancel: Arc<AtomicBool>,
    scripts: Arc<ScriptCache>,
}

/// A model that is ready to draw, and the pictures of it that the options ask for.
#[derive(Clone, Debug)]
pub struct LoadedModel {
    /// At least one.
    pub pictures: Vec<Picture>,
    /// The files that it was read from, and the textures that they name. No output replaces one.
    pub files: Vec<PathBuf>,
    /// Every part that is drawn: those of `solid`, and then the ghosts.
    pub(crate) whole: Model,
    pub(crate) solid: Model,
    /// Of `solid`.
    pub(crate) upload: Upload,
}

impl LoadedModel {
    /// The model as it is drawn: chosen, cut and exploded.
    pub fn model(&self) -> &Model {
        &self.whole
    }

    /// What a user should know is missing from the drawings.
    pub fn warnings(&self) -> Vec<&str> {
        self.solid.warnings()
    }

    /// Offers a copy of [`Self::model`] that is on the device already, to spare a second.
    pub fn share_upload(&mut self, uploaded: &Arc<GpuModel>) {
        if !self.has_ghosts() {
            self.upload = Upload::of(uploaded.clone());
        }
    }

    /// Shares the later stages and the device's copy of `earlier`, which has the same parts in the
    /// same places, so that further views of them cost only their frames.
    pub fn continue_from(&mut self, earlier: &Self) {
        self.upload = earlier.upload.clone();
    }

    /// A copy that keeps no memory on the device in use.
    pub fn without_upload(&self) -> Self {
        Self {
            upload: Upload::default(),
            ..self.clone()
        }
    }

    /// The parts that hide lines: all but the ghosts.
    pub fn solid(&self) -> &Model {
        &self.solid
    }

    pub(crate) fn has_ghosts(&self) -> bool {
        self.whole.instances.len() > self.solid.instances.len()
    }
}

impl Engine {
    /// Reads the style and the cameras, and refuses options that make no sense or have no effect.
    pub fn new(options: DrawingOptions, device: Arc<Device>) -> Result<Self> {
        Self::sharing(options, device, Arc::default(), Arc::default())
    }

    /// As [`Self::with_options`], but with a flag for cancelling of its own.
    pub fn with_own_flag(&self, options: DrawingOptions) -> Result<Self> {
        Self::sharing(
            options,
            self.device.clone(),
            Arc::default(),
            self.scripts.clone(),
        )
    }

    /// An engine for other options, or for the same ones with their files read again. It shares
    /// this one's device and its flag for cancelling.
    pub fn with_options(&self, options: DrawingOptions) -> Result<Self> {
        Self::sharing(
            options,
            self.device.clone(),
            self.cancel.clone(),
            self.scripts.clone(),
        )
    }

    /// Like [`Self::with_options`], but options that would have no effect, and settings that the
    /// style has no parameter for, are left out and not refused. A window keeps such options while
    /// its user tries another style.
    pub fn with_applicable_options(&self, mut options: DrawingOptions) -> Result<Self> {
        let settings = std::mem::take(&mut options.set);
        if !settings.is_empty() {
            let style = styles::load(&options, &self.cancel, &self.scripts)?;
            options.set = settings;
            options.set.retain(|setting| style.info().takes(setting));
        }
        let style = styles::load(&options, &self.cancel, &self.scripts)?;
        self.with_options(options.without_idle(style.info()))
    }

    fn sharing(
        options: DrawingOptions,
        device: Arc<Device>,
        cancel: Arc<AtomicBool>,
        scripts: Arc<ScriptCache>,
    ) -> Result<Self> {
        options.check_values()?;
        let style = styles::load(&options, &cancel, &scripts)?;
        options.refuse_idle(style.info())?;
        options.check_page()?;
        Ok(Self {
            cameras: Cameras::new(&options.camera)?,
            style,
            device,
            cancel,
            scripts,
            options,
        })
    }

    /// This engine, or a copy for a picture whose camera brought a size of its own. Widths follow the size.
    pub(crate) fn sized_for(&self, picture: &Picture) -> Result<Cow<'_, Self>> {
        if !self.options.takes_sizes_from_cameras() || picture.size == self.options.size() {
            return Ok(Cow::Borrowed(self));
        }
        let mut sized = self.clone();
        sized.options.size = Some(Size(picture.size));
        sized.style = styles::load(&sized.options, &self.cancel, &self.scripts)?;
        Ok(Cow::Owned(sized))
    }

    /// The options that it draws with.
    pub fn options(&self) -> &DrawingOptions {
        &self.options
    }

    pub fn style(&self) -> &StyleInfo {
        self.style.info()
    }

    pub fn device(&self) -> &Arc<Device> {
        &self.device
    }

    /// While this is set, from any thread, styles stop with an error.
    pub fn cancel_flag(&self) -> &Arc<AtomicBool> {
        &self.cancel
    }

    /// The files that every drawing is made from: the style's, and the file of cameras.
    pub fn files(&self) -> Vec<PathBuf> {
        let files = self.style().files.iter();
        files.chain(&self.options.camera.cameras).cloned().collect()
    }

    /// The names of any model's pictures.
    pub fn picture_names(&self) -> Vec<String> {
        self.options.picture_names(&self.cameras)
    }

    /// The pictures that the options ask for, with their cameras fitted to `model`.
    pub fn pictures(&self, model: &Model) -> Result<Vec<Picture>> {
        let contents = Contents::new(&self.options, model, Insets::default());
        self.options.pictures(&self.cameras, model, &contents)
    }

    /// Gets a model ready to draw. `whole` is `solid` with the ghosts after its instances.
    pub fn load(&self, whole: Model, mut solid: Model) -> Result<LoadedModel> {
        let needs = Needs {
            intersections: self.style().needs.lines.contains(LineKind::Intersection),
            ..Needs::default()
        };
        self.device.precompute.fulfil(&mut solid, &needs)?;
        Ok(LoadedModel {
            pictures: self.pictures(&whole)?,
            files: Vec::new(),
            upload: Upload::default(),
            whole,
            solid,
        })
    }

    /// Lays the pictures out again, fitted to `subject` and with at least these insets. Models
    /// that are framed alike stand still from one picture to the next.
    pub fn frame(&self, loaded: &mut LoadedModel, subject: &Model, insets: Insets) -> Result<()> {
        let contents = Contents::new(&self.options, &loaded.solid, insets);
        loaded.pictures = self.options.pictures(&self.cameras, subject, &contents)?;
        Ok(())
    }

    /// Opens the device and builds its pipelines, if the style will need them. Call it on another
    /// thread while a model loads. A failure is met again by whatever draws.
    pub fn warm_up(&self) {
        if self.style().selects() {
            self.device.warm_up(&self.options);
        }
    }
}
