//! The model, opened anew at each save.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use drypoint_cache::Model;
use drypoint_service::{
    Cancel, Fineness, Held, Job, Loader, Notice, Sequence, WatchOptions, Watcher,
};
use drypoint_studio::options::MendingOptions;
use drypoint_studio::{Error, Source, Sweep};
use parking_lot::Mutex;

use crate::stats::Reload;
use crate::timeline::SharedMoment;
use crate::updates::{Problem, Update, UpdateSender};

#[derive(Clone)]
pub struct Opened {
    pub model: Model,
    /// Of the clip that it is a moment of.
    pub sweep: Option<Arc<Sweep>>,
    pub fineness: Fineness,
    /// What it was read from, and its textures: no export replaces one.
    pub files: Vec<PathBuf>,
    pub reload: Reload,
}

/// Dropping it ends the updates about its model.
pub struct ModelReader {
    pub fineness: Fineness,
    opener: Arc<Opener>,
    _watcher: Option<Watcher>,
    end: Cancel,
}

struct Opener {
    source: Source,
    mending: MendingOptions,
    fineness: Fineness,
    moment: SharedMoment,
    loader: Arc<Loader>,
    sender: UpdateSender,
    /// The last save's parts, of which an assembly keeps most.
    held: Mutex<Held>,
    /// The last save's, after the name of its clip.
    sweep: Mutex<Option<(Option<String>, Arc<Sweep>)>>,
}

impl ModelReader {
    pub fn start(
        source: &Source,
        mending: MendingOptions,
        fineness: Fineness,
        moment: &SharedMoment,
        options: WatchOptions,
        loader: &Arc<Loader>,
        sender: &UpdateSender,
    ) -> Self {
        let end = Cancel::default();
        let opener = Arc::new(Opener {
            source: source.clone(),
            mending,
            fineness,
            moment: moment.clone(),
            loader: loader.clone(),
            sender: sender.unless(&end),
            held: Mutex::default(),
            sweep: Mutex::default(),
        });
        let watcher = source
            .path()
            .filter(|path| !path.is_dir() && Sequence::name_of(path).is_none())
            .and_then(|path| {
                let opener = opener.clone();
                let watcher =
                    Watcher::start(&[path.to_owned()], options, move |n| opener.handle(n));
                watcher
                    .inspect_err(|error| sender.fail(Problem::Watch, error))
                    .ok()
            });
        if watcher.is_none() {
            let opener = opener.clone();
            thread::spawn(move || opener.open(Reload::new(Instant::now()), &Cancel::default()));
        }
        Self {
            fineness,
            opener,
            _watcher: watcher,
            end,
        }
    }

    /// Reads the model at the moment that the timeline has reached.
    pub fn pose(&self) {
        let (opener, mut reload) = (self.opener.clone(), Reload::new(Instant::now()));
        reload.is_save = false;
        thread::spawn(move || opener.open(reload, &Cancel::default()));
    }
}

impl Drop for ModelReader {
    fn drop(&mut self) {
        self.end.request();
    }
}

impl Opener {
    fn handle(&self, notice: Notice) {
        match notice {
            Notice::Changed(change) => {
                change.depend_on(self.open(Reload::new(change.noticed), &change.cancel))
            }
            Notice::Removed(path) => {
                let cause = "there is no such file; it will be drawn when it is saved";
                self.sender
                    .fail(Problem::Model, format!("{}: {cause}", path.display()));
            }
            Notice::Trouble(error) => self.sender.fail(Problem::Watch, error),
        }
    }

    /// Of the clip that `job` poses, if it poses one. A fault in another of its moments is told
    /// when the timeline gets there.
    fn sweep(&self, job: &Job) -> Option<Arc<Sweep>> {
        let moment = job.moment.clone()?;
        let clip = moment.clip.clone();
        if let Some((_, known)) = self.sweep.lock().clone().filter(|own| own.0 == clip) {
            return Some(known);
        }
        let sweep = Arc::new(Sweep::new(&self.loader, &self.source, self.mending, moment).ok()?);
        *self.sweep.lock() = Some((clip, sweep.clone()));
        Some(sweep)
    }

    /// Gives the files that were read.
    fn open(&self, mut reload: Reload, cancel: &Cancel) -> Vec<PathBuf> {
        let sender = self.sender.unless(cancel);
        sender.send(Update::Opening);
        let mut job = self.loader.job(cancel.clone());
        job.fineness = self.fineness;
        job.moment = self.moment.lock().clone();
        job.earlier = self.held.lock().clone();
        if reload.is_save {
            *self.sweep.lock() = None;
        }
        let opened = job.apart(|job| Ok((self.source.open(job, self.mending)?, self.sweep(job))));
        match opened.map_err(Error::load).flatten() {
            Ok((model, sweep)) => {
                reload.add_work(&job.work);
                let files = [&job.files[..], &job.textures].concat();
                sender.send(Update::Opened(Box::new(Opened {
                    model,
                    sweep,
                    fineness: self.fineness,
                    files,
                    reload,
                })));
                *self.held.lock() = job.held;
            }
            Err(error) => sender.fail(Problem::Model, error),
        }
        job.files
    }
}
