//! Watches files and trees, and hands each finished save to a worker.

mod folders;
mod queue;
mod route;
mod save;
mod tracker;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant, SystemTime};

use crossbeam::channel::{Sender, unbounded};

use crate::Cancel;
use queue::Queue;
use tracker::{Message, Tracker};

#[derive(Clone, Copy, Debug)]
pub struct WatchOptions {
    /// Look at every file this often, instead of listening to the system. Network drives need it.
    pub poll: Option<Duration>,
    /// Which files of a folder count. A file that is named outright always does.
    pub accept: fn(&Path) -> bool,
}

impl Default for WatchOptions {
    fn default() -> Self {
        Self {
            poll: None,
            accept: drypoint_import::is_model,
        }
    }
}

#[derive(Debug, thiserror::Error)]
#[error("cannot watch for saves: {0}; --poll needs no watches")]
pub struct WatchError(String);

impl From<&notify::Error> for WatchError {
    fn from(error: &notify::Error) -> Self {
        Self(error.to_string())
    }
}

pub enum Notice<'a> {
    /// Comes on a worker's thread, so the work can be done there and then.
    Changed(&'a Change),
    /// The file is gone, or was never there. It is announced if it comes back.
    Removed(&'a Path),
    /// Some saves may go unnoticed.
    Trouble(&'a WatchError),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Cause {
    /// The file was there when watching began.
    Found,
    Saved,
}

/// A file that is whole, and has not been announced in this state.
pub struct Change {
    pub path: PathBuf,
    pub cause: Cause,
    pub noticed: Instant,
    /// Requested as soon as the next save of this file begins, and before that is announced.
    pub cancel: Cancel,
    read_after: SystemTime,
    tracker: Sender<Message>,
}

impl Change {
    /// From now on, a save of any of `sides` counts as a save of this file.
    pub fn depend_on(&self, mut sides: Vec<PathBuf>) {
        sides.retain(|side| *side != self.path);
        // It fails only when watching has stopped.
        let _ = self.tracker.send(Message::SideFiles {
            path: self.path.clone(),
            sides,
            read_after: self.read_after,
        });
    }
}

type Handler = Arc<dyn Fn(Notice<'_>) + Send + Sync>;

/// Dropping it stops the watching and cancels the work under way, without waiting for it.
pub struct Watcher {
    tracker: Sender<Message>,
    queue: Arc<Queue>,
    threads: Vec<JoinHandle<()>>,
}

impl Watcher {
    /// Announces the files at and below `paths`, and from then on their saves. The paths need
    /// not exist yet. `handler` may be at work on two changes at once.
    pub fn start(
        paths: &[PathBuf],
        options: WatchOptions,
        handler: impl Fn(Notice<'_>) + Send + Sync + 'static,
    ) -> Result<Self, WatchError> {
        let handler: Handler = Arc::new(handler);
        let queue = Arc::new(Queue::default());
        let (inbox, messages) = unbounded();
        let tracker = Tracker::new(
            paths,
            options,
            inbox.clone(),
            queue.clone(),
            handler.clone(),
        )
        .map_err(|error| WatchError::from(&error))?;
        let mut threads = vec![thread::spawn(move || tracker.run(&messages))];
        threads.extend((0..Queue::WORKERS).map(|worker| {
            let (queue, handler) = (queue.clone(), handler.clone());
            thread::spawn(move || {
                while let Some(change) = queue.take(worker) {
                    handler(Notice::Changed(&change));
                }
            })
        }));
        Ok(Self {
            tracker: inbox,
            queue,
            threads,
        })
    }

    /// Like dropping it, but returns only when the handler has.
    pub fn stop(mut self) {
        let threads = std::mem::take(&mut self.threads);
        drop(self);
        for thread in threads {
            if let Err(panic) = thread.join() {
                std::panic::resume_unwind(panic);
            }
        }
    }
}

impl Drop for Watcher {
    fn drop(&mut self) {
        self.queue.close();
        let _ = self.tracker.send(Message::Stop);
    }
}
