use std::borrow::Cow;
use std::path::PathBuf;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use drypoint_cache::{LineKind, Model, Needs};
use drypoint_passes::GpuModel;

use crate::circles::PartArcs;
use crate::device::{Device, Upload};
use crate::layout::Contents;
use crate::options::{OptionGroup, Size};
use crate::sheet_views::{SheetView, ViewKind};
use crate::styles::{self, ScriptCache, Style, StyleInfo};
use crate::{Cameras, DrawingOptions, Error, Insets, Picture, Result};

/// Draws any number of models with one set of options, from any number of threads.
#[derive(Clone)]
pub struct Engine {
    pub(crate) options: DrawingOptions,
    pub(crate) style: Arc<dyn Style>,
    pub(crate) device: Arc<Device>,
    cameras: Cameras,
    /// For each view of a sheet: the ids of its own options, and its engine if it needs one.
    views: Vec<(Vec<&'static str>, Option<Arc<Engine>>)>,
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
    /// Of `whole`.
    pub(crate) arcs: PartArcs,
    /// Of `solid`.
    pub(crate) upload: Upload,
    /// For each view of a sheet, its own model if that is arranged or drawn differently.
    views: Vec<Option<LoadedModel>>,
}

impl LoadedModel {
    /// The model as it is drawn: chosen, cut and exploded.
    pub fn model(&self) -> &Model {
        &self.whole
    }

    /// That model, and then those that views of a sheet have to themselves.
    pub fn models(&self) -> impl Iterator<Item = &Model> {
        self.with_views().map(|own| &own.whole)
    }

    fn with_views(&self) -> impl Iterator<Item = &Self> {
        [self].into_iter().chain(self.views.iter().flatten())
    }

    /// What a user should know is missing from the drawings.
    pub fn warnings(&self) -> Vec<&str> {
        let mut warnings = Vec::new();
        for warning in self.with_views().flat_map(|own| own.solid.warnings()) {
            warnings.extend((!warnings.contains(&warning)).then_some(warning));
        }
        warnings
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
        let views = self
            .views
            .iter()
            .map(|own| own.as_ref().map(Self::without_upload));
        Self {
            upload: Upload::default(),
            views: views.collect(),
            ..self.clone()
        }
    }

    /// The parts that hide lines: all but the ghosts.
    pub fn solid(&self) -> &Model {
        &self.solid
    }

    fn contents(&self, options: &DrawingOptions, insets: Insets) -> Contents<'_> {
        let mut contents = Contents::new(options, &self.solid, insets);
        let views = self.views.iter().map(|own| own.as_ref().map(Self::model));
        (contents.drawn, contents.views) = (Some(&self.whole), views.collect());
        contents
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
        let mut engine = Self {
            cameras: Cameras::new(&options.camera)?,
            views: Vec::new(),
            style,
            device,
            cancel,
            scripts,
            options,
        };
        for view in engine.options.sheet_views()? {
            let is_shared = view.own.is_empty()
                && view.scale.is_none()
                && matches!(view.kind, ViewKind::Whole(_));
            let own = (!is_shared).then(|| engine.for_view(&view)).transpose()?;
            engine.views.push((view.own, own.map(Arc::new)));
        }
        Ok(engine)
    }

    /// Options of the sheet's that have no effect on a view are left out of it. Its own are refused.
    fn for_view(&self, view: &SheetView) -> Result<Self> {
        let blame = |error| match error {
            Error::Usage(cause) => Error::Usage(format!("--per-view {}: {cause}", view.name)),
            other => other,
        };
        let usual = self.with_applicable_options(view.options.clone());
        let mut options = usual.map_err(blame)?.options;
        for id in &view.own {
            options.copy_from(&view.options, id);
        }
        self.with_options(options).map_err(blame)
    }

    /// What draws the panel with this index, its model, and the ids of the options that are its own.
    pub(crate) fn of_view<'a>(
        &'a self,
        loaded: &'a LoadedModel,
        index: usize,
    ) -> (&'a Self, &'a LoadedModel, &'a [&'static str]) {
        let model = loaded.views.get(index).and_then(Option::as_ref);
        match self.views.get(index) {
            Some((own, engine)) => (
                engine.as_deref().unwrap_or(self),
                model.unwrap_or(loaded),
                own,
            ),
            None => (self, loaded, &[]),
        }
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
        let views = self.views.iter().filter_map(|view| view.1.as_deref());
        let files = [self]
            .into_iter()
            .chain(views)
            .flat_map(|own| &own.style().files);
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

    /// Gets a model ready to draw. `whole` is `solid` with the ghosts after its instances. `views`
    /// has the same two for each of [`DrawingOptions::view_arrangements`].
    pub fn load(&self, models: [Model; 2], views: Vec<Option<[Model; 2]>>) -> Result<LoadedModel> {
        let mut loaded = self.fulfilled(models)?;
        let mut views = views.into_iter();
        for (_, engine) in &self.views {
            let engine = engine.as_deref().unwrap_or(self);
            let lacks = engine.needs().intersections && !self.needs().intersections;
            let shared = || lacks.then(|| [loaded.whole.clone(), loaded.solid.clone()]);
            let own = views.next().flatten().or_else(shared);
            loaded
                .views
                .push(own.map(|own| engine.fulfilled(own)).transpose()?);
        }
        let contents = loaded.contents(&self.options, Insets::default());
        loaded.pictures = self
            .options
            .pictures(&self.cameras, &loaded.whole, &contents)?;
        Ok(loaded)
    }

    /// The later stages that the style needs of any model, whatever the view.
    pub fn needs(&self) -> Needs {
        Needs {
            intersections: self.style().needs.lines.contains(LineKind::Intersection),
            ..Needs::default()
        }
    }

    /// It has no pictures yet.
    fn fulfilled(&self, [whole, mut solid]: [Model; 2]) -> Result<LoadedModel> {
        self.device.precompute.fulfil(&mut solid, &self.needs())?;
        Ok(LoadedModel {
            pictures: Vec::new(),
            files: Vec::new(),
            arcs: PartArcs::default(),
            upload: Upload::default(),
            views: Vec::new(),
            whole,
            solid,
        })
    }

    /// Lays the pictures out again, fitted to `subject` and with at least these insets. Models
    /// that are framed alike stand still from one picture to the next.
    pub fn frame(&self, loaded: &mut LoadedModel, subject: &Model, insets: Insets) -> Result<()> {
        let contents = loaded.contents(&self.options, insets);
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
