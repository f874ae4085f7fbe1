use std::io;
use std::path::{Path, PathBuf};

use drypoint_cache::{Model, Needs, Store, StoreError};
use drypoint_import::{ImportError, RawScene};

use crate::job::Animations;
use crate::writer::Writer;
use crate::{Cancel, Job, Params};

pub type Result<T> = std::result::Result<T, LoadError>;

#[derive(Debug, thiserror::Error)]
pub enum LoadError {
    #[error(transparent)]
    Import(#[from] ImportError),
    #[error(transparent)]
    Store(#[from] StoreError),
    #[error("{}: the file kept changing while it was being read", .0.display())]
    Changing(PathBuf),
    #[error("the work was cancelled")]
    Cancelled,
    #[error("drypoint failed on this model: {0}")]
    Failed(String),
}

/// Opens models through a store. Threads may share it.
///
/// What it makes is handed over at once and written in the background. Dropping the loader waits
/// for those writes. If they fail, nothing else does.
pub struct Loader {
    pub(crate) store: Option<Store>,
    pub(crate) writer: Writer,
    pub(crate) animations: Animations,
}

impl Loader {
    pub fn new(store: Store) -> Self {
        Self {
            writer: Writer::new(store.clone()),
            store: Some(store),
            animations: Animations::default(),
        }
    }

    /// It computes everything, and keeps nothing.
    pub fn without_store() -> Self {
        Self {
            store: None,
            writer: Writer::idle(),
            animations: Animations::default(),
        }
    }

    /// With [`Store::of_user`].
    pub fn of_user() -> Result<Self> {
        Ok(Self::new(Store::of_user()?))
    }

    pub fn store(&self) -> Option<&Store> {
        self.store.as_ref()
    }

    /// A file's parts and instances, with none of their later stages.
    pub fn open(&self, path: &Path, params: &Params) -> Result<Model> {
        self.job(Cancel::default()).open(path, params)
    }

    /// The same for a scene that no file holds.
    pub fn open_scene(&self, scene: RawScene, params: &Params) -> Result<Model> {
        self.job(Cancel::default()).open_scene(scene, params)
    }

    /// Adds the stages that `model` lacks.
    pub fn fulfil(&self, model: &mut Model, needs: &Needs) -> Result<()> {
        self.job(Cancel::default()).fulfil(model, needs)
    }

    /// For work that is to be timed or cancelled, or that follows on earlier work.
    pub fn job(&self, cancel: Cancel) -> Job<'_> {
        Job::new(self, cancel)
    }

    /// Waits for the writes so far. Gives the first that has failed since the last flush.
    pub fn flush(&self) -> io::Result<()> {
        self.writer.flush()
    }
}
