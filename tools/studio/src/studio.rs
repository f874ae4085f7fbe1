use std::borrow::Cow;
use std::fmt::Display;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::AtomicBool;

use drypoint_cache::{Model, Needs, Store};
use drypoint_marks::Drawing;
use drypoint_service::{Cancel, Job, Loader};

use crate::arrange::{arrange_through, hatched, patterns, with_ghosts_apart};
use crate::mesh::scene_of;
use crate::output::write_sparing;
use crate::{
    Device, DrawingOptions, Encoder, Engine, Error, Format, LoadedModel, Mesh, Picture, Precompute,
    Result, Source, finer, moment, params,
};

/// Draws any number of models with one set of options, from any number of threads.
///
/// It holds the cache and the style, and opens a Vulkan device when a drawing first needs one.
/// Its clones share the cache and the device.
#[derive(Clone)]
pub struct Studio {
    engine: Engine,
    loader: Arc<Loader>,
}

struct ThroughCache(Arc<Loader>);

impl Precompute for ThroughCache {
    fn is_fulfilled(&self, model: &Model, needs: &Needs) -> bool {
        drypoint_service::is_fulfilled(model, needs)
    }

    fn fulfil(&self, model: &mut Model, needs: &Needs) -> Result<()> {
        self.0.fulfil(model, needs).map_err(Error::load)
    }

    fn hatch(&self, options: &DrawingOptions, model: &Model, spacing: f64) -> Model {
        hatched(options, model, spacing)
    }

    fn store(&self) -> Option<Store> {
        self.0.store().cloned()
    }
}

impl Studio {
    /// Reads the style and the cameras, and refuses options that make no sense or have no effect.
    pub fn new(options: DrawingOptions) -> Result<Self> {
        Self::with_loader(options, Loader::of_user().map_err(Error::load)?)
    }

    /// With its cache in `folder`, rather than the user's.
    pub fn with_cache(options: DrawingOptions, folder: &Path) -> Result<Self> {
        let store = Store::new(folder, Store::DEFAULT_LIMIT);
        Self::with_loader(options, Loader::new(store))
    }

    /// It neither reads nor writes a cache, so a model is computed anew each time it is opened.
    pub fn without_cache(options: DrawingOptions) -> Result<Self> {
        Self::with_loader(options, Loader::without_store())
    }

    fn with_loader(options: DrawingOptions, loader: Loader) -> Result<Self> {
        let loader = Arc::new(loader);
        let engine = Engine::new(options, Device::new(ThroughCache(loader.clone())))?;
        Ok(Self { engine, loader })
    }

    /// A studio on the same cache and device. See [`Engine::with_applicable_options`].
    pub fn with_applicable_options(&self, options: DrawingOptions) -> Result<Self> {
        Ok(Self {
            engine: self.engine.with_applicable_options(options)?,
            loader: self.loader.clone(),
        })
    }

    /// A studio on the same cache and device, with a flag for cancelling of its own.
    pub fn with_options(&self, options: DrawingOptions) -> Result<Self> {
        Ok(Self {
            engine: self.engine.with_own_flag(options)?,
            loader: self.loader.clone(),
        })
    }

    /// What draws the models, once they are open.
    pub fn engine(&self) -> &Engine {
        &self.engine
    }

    /// What reads the models.
    pub fn loader(&self) -> &Arc<Loader> {
        &self.loader
    }

    /// The options that it draws with.
    pub fn options(&self) -> &DrawingOptions {
        self.engine.options()
    }

    /// Takes up other options, or the same ones with their files read again. A device that is open
    /// stays so. After an error the studio is as it was.
    pub fn set_options(&mut self, options: DrawingOptions) -> Result<()> {
        self.engine = self.engine.with_options(options)?;
        Ok(())
    }

    /// While this is set, from any thread, styles stop with an error.
    pub fn cancel_flag(&self) -> &Arc<AtomicBool> {
        self.engine.cancel_flag()
    }

    /// Loads a model through the cache, and gets it ready to draw. A CAD model is tessellated as
    /// finely as its pictures need.
    pub fn open(&self, source: impl Into<Source>) -> Result<LoadedModel> {
        let source = source.into();
        let read = |job: &mut Job| source.open(job, self.options().mending);
        self.open_with(&source, Cancel::default(), read)
    }

    /// As [`open`](Self::open), for a model that `read` gives. Messages call it `source`.
    /// `read` is called again whenever the job's fineness has been raised.
    pub fn open_with(
        &self,
        source: &dyn Display,
        cancel: Cancel,
        mut read: impl FnMut(&mut Job) -> Result<Model>,
    ) -> Result<LoadedModel> {
        let mut job = self.loader.job(cancel);
        job.moment = moment(&self.options().motion);
        let mut loaded = loop {
            let model = read(&mut job)?;
            let loaded = self.stage(&model);
            let loaded = loaded.map_err(|error| match error {
                Error::Input(cause) => Error::Input(format!("{source}: {cause}")),
                other => other,
            })?;
            let views = loaded.pictures.iter().flat_map(|picture| {
                let panels = picture.panels.iter();
                panels.map(|panel| (panel.view, picture.resolution))
            });
            match finer(job.fineness, loaded.model(), views) {
                Some(fineness) => job.fineness = fineness,
                None => break loaded,
            }
        };
        loaded.files = [job.files, job.textures].concat();
        Ok(loaded)
    }

    /// Gets a model ready to draw whose parts are in memory. Its up axis is y, unless the options
    /// name another.
    pub fn open_meshes(&self, meshes: impl IntoIterator<Item = Mesh>) -> Result<LoadedModel> {
        let params = params(self.options().mending);
        let model = self.loader.open_scene(scene_of(meshes)?, &params);
        self.stage(&model.map_err(Error::load)?)
    }

    /// Arranges a model, for each view of a sheet as that asks, and gets it ready to draw.
    pub fn stage(&self, model: &Model) -> Result<LoadedModel> {
        let (mut job, mut model) = (self.loader.job(Cancel::default()), Cow::Borrowed(model));
        let DrawingOptions { parts, page, .. } = self.options();
        if !(parts.section.is_empty() && page.section_view.is_empty()) {
            // A part that does not pass through itself need not be searched again after each cut.
            let model = model.to_mut();
            let between = model.intersections.replace(Default::default());
            job.fulfil(model, &self.engine.needs())
                .map_err(Error::load)?;
            model.intersections = between;
        }
        let arrange = |options| arrange_through(options, &model, Some(&job));
        let arranged = arrange(self.options())?;
        let options = self.options().view_arrangements(&arranged)?;
        let mut views: Vec<Option<[Model; 2]>> = Vec::new();
        for (index, own) in options.iter().enumerate() {
            // A detail mostly shows its parent's model.
            let is_alike = |other: &Option<DrawingOptions>| {
                (own.as_ref().zip(other.as_ref())).is_some_and(|(own, other)| {
                    (&own.parts, &own.camera, patterns(own))
                        == (&other.parts, &other.camera, patterns(other))
                })
            };
            views.push(match (own, options[..index].iter().position(is_alike)) {
                (_, Some(earlier)) => views[earlier].clone(),
                (Some(own), _) => Some(with_ghosts_apart(own, arrange(own)?)),
                (None, _) => None,
            });
        }
        self.engine
            .load(with_ghosts_apart(self.options(), arranged), views)
    }

    /// Gets a model ready to draw that has been through [`arrange`](crate::arrange). Every view shows it as it is.
    pub fn load(&self, arranged: Model) -> Result<LoadedModel> {
        self.engine
            .load(with_ghosts_apart(self.options(), arranged), Vec::new())
    }

    /// The finished strokes of one of the model's pictures.
    pub fn draw(&self, model: &LoadedModel, picture: &Picture) -> Result<Drawing> {
        self.engine.draw(model, picture)
    }

    /// Readies one of the model's pictures for encoding. Nothing is drawn yet.
    pub fn print<'a>(&'a self, model: &'a LoadedModel, picture: &'a Picture) -> Encoder<'a> {
        self.engine.encoder(model, picture)
    }

    /// Writes the model's first picture in the format that `path` names. An earlier file stays
    /// whole until the new one is, and none of the model's own files is ever replaced.
    pub fn save(&self, model: &LoadedModel, path: impl AsRef<Path>) -> Result<()> {
        let path = path.as_ref();
        let format = Format::of(path)?;
        let bytes = self.print(model, &model.pictures[0]).encode(format)?;
        self.write(model, path, &bytes)
    }

    /// Writes any file that is made from the model, with the care that [`save`](Self::save) takes.
    pub fn write(&self, model: &LoadedModel, path: &Path, bytes: &[u8]) -> Result<()> {
        write_sparing(model.files.iter().chain(&self.engine.files()), path, bytes)
    }
}
