//! `drypoint render --watch`

use std::path::PathBuf;
use std::sync::mpsc::{self, Sender};
use std::time::Instant;

use drypoint_service::{Cancel, Cause, Loader, Notice, Watcher};
use drypoint_studio::{Source, Studio, params};

use super::{Render, Report};
use crate::text::{counted, log};
use crate::watching::mention;

enum Save {
    Model(PathBuf),
    /// Of the style, one of its textures, or the file of cameras.
    Settings,
}

impl Render {
    /// Draws each model when it is found and when it is saved. A fault leaves the last good files.
    pub(super) fn follow(&self, mut studio: Studio) -> anyhow::Result<()> {
        let (sender, saves) = mpsc::channel();
        let _models = self.watch_models(sender.clone())?;
        let mut files = studio.engine().files();
        let mut _settings = self.watch_settings(&files, sender.clone())?;
        if self.models.iter().any(|model| model.path().is_none()) {
            sender.send(Save::Settings)?;
        }
        loop {
            let (mut models, mut is_all) = (Vec::new(), false);
            for save in [saves.recv()?].into_iter().chain(saves.try_iter()) {
                match save {
                    Save::Model(path) => models.push(path),
                    Save::Settings => is_all = true,
                }
            }
            let start = Instant::now();
            match self.redraw(&mut studio, (!is_all).then_some(&models)) {
                Ok(count) => log(format_args!(
                    "made {} in {:.0?}",
                    counted(count, "drawing"),
                    start.elapsed()
                )),
                Err(error) => log(format_args!("error: {error:#}")),
            }
            if studio.engine().files() != files {
                files = studio.engine().files();
                _settings = self.watch_settings(&files, sender.clone())?;
            }
        }
    }

    /// The pictures of `models`, or of all with the settings read again. Returns their number.
    fn redraw(&self, studio: &mut Studio, models: Option<&[PathBuf]>) -> anyhow::Result<usize> {
        if models.is_none() {
            studio.set_options(self.options.clone())?;
        }
        // A folder may have gained models.
        let mut batch = self.batch(studio)?;
        if let Some(models) = models {
            batch.keep_models(models);
        }
        let report = Report::new(batch.len());
        batch.run(studio, &|event| report.handle(event))?;
        report.outcome().map(|()| batch.len())
    }

    fn watch_models(&self, saves: Sender<Save>) -> anyhow::Result<Watcher> {
        let paths: Vec<PathBuf> = self
            .models
            .iter()
            .filter_map(Source::path)
            .map(Into::into)
            .collect();
        let (loader, params) = (Loader::of_user()?, params(self.options.mending));
        let handle = move |notice: Notice| match notice {
            Notice::Changed(change) => {
                // Opening it tells its side files, and leaves it in the cache for the drawing,
                // which is also what reports a fault in it.
                let mut job = loader.job(Cancel::default());
                _ = job.open(&change.path, &params);
                change.depend_on(job.files);
                _ = loader.flush();
                _ = saves.send(Save::Model(change.path.clone()));
            }
            other => mention(&other),
        };
        Ok(Watcher::start(&paths, self.watching.options(), handle)?)
    }

    fn watch_settings(&self, files: &[PathBuf], saves: Sender<Save>) -> anyhow::Result<Watcher> {
        let handle = move |notice: Notice| match notice {
            Notice::Changed(change) if change.cause == Cause::Saved => {
                _ = saves.send(Save::Settings)
            }
            other => mention(&other),
        };
        Ok(Watcher::start(files, self.watching.options(), handle)?)
    }
}
