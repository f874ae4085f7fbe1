//! The order of work: the newest save first, and what it makes stale is cancelled.

use std::collections::VecDeque;
use std::path::{Path, PathBuf};

use parking_lot::{Condvar, Mutex};

use super::{Cause, Change};
use crate::Cancel;

#[derive(Default)]
pub(super) struct Queue {
    state: Mutex<State>,
    wake: Condvar,
}

#[derive(Default)]
struct State {
    waiting: VecDeque<Change>,
    /// One place for each worker.
    running: [Option<(PathBuf, Cause, Cancel)>; Queue::WORKERS],
    is_closed: bool,
}

impl State {
    fn next(&mut self) -> Option<Change> {
        // What was merely found takes one worker, which leaves the other free for a save.
        let mut running = self.running.iter().flatten();
        let is_scanning = running.any(|(_, cause, _)| *cause == Cause::Found);
        self.waiting
            .pop_front_if(|change| change.cause == Cause::Saved || !is_scanning)
    }
}

impl Queue {
    /// Work can only be given up between its stages; a newer save need not wait for that.
    pub const WORKERS: usize = 2;

    pub fn push(&self, change: Change) {
        match change.cause {
            Cause::Saved => {
                self.cancel(&change.path);
                self.state.lock().waiting.push_front(change);
            }
            Cause::Found => self.state.lock().waiting.push_back(change),
        }
        self.wake.notify_one();
    }

    pub fn cancel(&self, path: &Path) {
        let mut state = self.state.lock();
        state.waiting.retain(|change| change.path != path);
        for (running, _, cancel) in state.running.iter().flatten() {
            if running == path {
                cancel.request();
            }
        }
    }

    /// Ends the worker's last piece of work, and waits for its next. `None` once closed.
    pub fn take(&self, worker: usize) -> Option<Change> {
        let mut state = self.state.lock();
        state.running[worker] = None;
        while !state.is_closed {
            if let Some(change) = state.next() {
                let running = (change.path.clone(), change.cause, change.cancel.clone());
                state.running[worker] = Some(running);
                self.wake.notify_one();
                return Some(change);
            }
            self.wake.wait(&mut state);
        }
        None
    }

    pub fn close(&self) {
        let mut state = self.state.lock();
        state.is_closed = true;
        for (_, _, cancel) in state.running.iter().flatten() {
            cancel.request();
        }
        self.wake.notify_all();
    }
}
