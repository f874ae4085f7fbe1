//! Gathers the frames of the files that loop, which come from any thread and in any order.

use std::collections::{BTreeMap, HashMap};
use std::path::{Path, PathBuf};

use parking_lot::Mutex;

use super::Job;

pub(super) struct Loops<'a> {
    /// How many frames each file has.
    lengths: &'a HashMap<PathBuf, usize>,
    frames: Mutex<HashMap<PathBuf, BTreeMap<Job, Vec<u8>>>>,
}

impl<'a> Loops<'a> {
    pub fn new(lengths: &'a HashMap<PathBuf, usize>) -> Self {
        let frames = Mutex::default();
        Self { lengths, frames }
    }

    /// Gives back all of a file's frames, in order, with the last to come. A file that lacks a
    /// frame is never written.
    pub fn add(&self, path: &Path, job: Job, png: Vec<u8>) -> Option<Vec<Vec<u8>>> {
        let mut frames = self.frames.lock();
        let own = frames.entry(path.to_owned()).or_default();
        own.insert(job, png);
        (own.len() == self.lengths[path]).then(|| std::mem::take(own).into_values().collect())
    }
}
