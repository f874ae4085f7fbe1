//! The model, opened anew at each save.

use std::path::PathBuf;
use std::sync::Arc;
use std::thread;
use std::time::Instant;

use drypoint_cache::Model;
use drypoint_service::{Cancel, Held, Loader, Notice, Params, WatchOptions, Watcher};
use drypoint_studio::Source;
use parking_lot::Mutex;

use crate::news::{News, Post, Trouble};
use crate::stats::Reload;

#[derive(Clone)]
pub struct Opened {
    pub model: Model,
    /// What it was read from, and its textures: no export replaces one.
    pub files: Vec<PathBuf>,
    pub reload: Reload,
}

/// Dropping it ends the news of its model.
pub struct Feed {
    _watcher: Option<Watcher>,
    end: Cancel,
}

struct Opener {
    source: Source,
    params: Params,
    loader: Arc<Loader>,
    post: Post,
    /// The last save's parts, of which an assembly keeps most.
    held: Mutex<Held>,
}

impl Feed {
    pub fn start(
        source: &Source,
        params: Params,
        options: WatchOptions,
        loader: &Arc<Loader>,
        post: &Post,
    ) -> Self {
        let end = Cancel::default();
        let opener = Arc::new(Opener {
            source: source.clone(),
            params,
            loader: loader.clone(),
            post: post.unless(&end),
            held: Mutex::default(),
        });
        let watcher = source
            .path()
            .filter(|path| !path.is_dir())
            .and_then(|path| {
                let opener = opener.clone();
                let watcher = Watcher::start(&[path.to_owned()], options, move |n| opener.hear(n));
                watcher
                    .inspect_err(|error| post.fail(Trouble::Watch, error))
                    .ok()
            });
        if watcher.is_none() {
            thread::spawn(move || opener.open(Instant::now(), &Cancel::default()));
        }
        Self {
            _watcher: watcher,
            end,
        }
    }
}

impl Drop for Feed {
    fn drop(&mut self) {
        self.end.request();
    }
}

impl Opener {
    fn hear(&self, notice: Notice) {
        match notice {
            Notice::Changed(change) => change.depend_on(self.open(change.noticed, &change.cancel)),
            Notice::Removed(path) => {
                let cause = "there is no such file; it will be drawn when it is saved";
                self.post
                    .fail(Trouble::Model, format!("{}: {cause}", path.display()));
            }
            Notice::Trouble(error) => self.post.fail(Trouble::Watch, error),
        }
    }

    /// Gives the files that were read.
    fn open(&self, noticed: Instant, cancel: &Cancel) -> Vec<PathBuf> {
        let post = self.post.unless(cancel);
        post.send(News::Opening);
        let mut job = self.loader.job(cancel.clone());
        job.earlier = self.held.lock().clone();
        match job.apart(|job| self.source.open(job, &self.params)) {
            Ok(model) => {
                let mut reload = Reload::new(noticed);
                reload.add_work(&job.work);
                let files = [&job.files[..], &job.textures].concat();
                post.send(News::Opened(Box::new(Opened {
                    model,
                    files,
                    reload,
                })));
                *self.held.lock() = job.held;
            }
            Err(error) => post.fail(Trouble::Model, error),
        }
        job.files
    }
}
