//! The model, opened anew at each save.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use drypoint_cache::Model;
use drypoint_service::{Cancel, Fineness, Held, Loader, Notice, Sequence, WatchOptions, Watcher};
use drypoint_studio::options::MendingOptions;
use drypoint_studio::{Error, Source};
use parking_lot::Mutex;

use crate::stats::Reload;
use crate::timeline::SharedMoment;
use crate::updates::{Problem, Update, UpdateSender};

#[derive(Clone)]
pub struct Opened {
    pub model: Model,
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

    /// Gives the files that were read.
    fn open(&self, mut reload: Reload, cancel: &Cancel) -> Vec<PathBuf> {
        let sender = self.sender.unless(cancel);
        sender.send(Update::Opening);
        let mut job = self.loader.job(cancel.clone());
        job.fineness = self.fineness;
        job.moment = self.moment.lock().clone();
        job.earlier = self.held.lock().clone();
        let opened = job.apart(|job| self.source.open(job, self.mending));
        match opened.map_err(Error::load).flatten() {
            Ok(model) => {
                reload.add_work(&job.work);
                let files = [&job.files[..], &job.textures].concat();
                sender.send(Update::Opened(Box::new(Opened {
                    model,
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
