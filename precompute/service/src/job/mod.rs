//! One piece of loading: where each entry comes from, and how long each stage took.

mod animated;
mod open;
mod posed;
mod stages;

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};
use std::time::{Duration, Instant};

use drypoint_cache::{EntryKey, Held, KeyHasher, Stage};

pub(crate) use animated::Animations;
pub use posed::Deformable;
pub use stages::is_fulfilled;

use crate::{Cancel, Fineness, LoadError, Loader, Moment, Result};

/// Another process's lock is respected for this long, and longer for more work. Beyond that its
/// holder is probably suspended.
const LEAST_PATIENCE: Duration = Duration::from_secs(2);
/// The stage of waiting for such a lock.
const WAIT: &str = "wait";

/// Every key begins so. The build's id is a hash of the sources that make entries.
fn key_for(step: &str) -> KeyHasher {
    KeyHasher::new(env!("BUILD_ID")).with(step.as_bytes())
}

/// A stage that had work to do.
#[derive(Clone, Copy, Debug)]
pub struct Work {
    pub stage: &'static str,
    pub start: Instant,
    pub time: Duration,
}

pub struct Job<'a> {
    loader: &'a Loader,
    cancel: Cancel,
    made: AtomicUsize,
    /// What this job has used. Handed to the next, it spares the disk and the checking.
    pub held: Held,
    /// What an earlier job on the same model used.
    pub earlier: Held,
    /// How finely [`Self::open`] tessellates a CAD model.
    pub fineness: Fineness,
    /// Is told of each stage as it begins.
    pub progress: Option<&'a (dyn Fn(&'static str) + Sync)>,
    /// The moment of its animation at which [`Self::open`] poses a model.
    pub moment: Option<Moment>,
    pub work: Vec<Work>,
    /// The opened file and its side files, as far as they came to be known.
    pub files: Vec<PathBuf>,
    /// The pictures that it names. They are not read, and need not be there.
    pub textures: Vec<PathBuf>,
    /// How many parts had their geometry built anew.
    pub parts_built: usize,
}

impl<'a> Job<'a> {
    pub(crate) fn new(loader: &'a Loader, cancel: Cancel) -> Self {
        Self {
            loader,
            cancel,
            made: AtomicUsize::new(0),
            held: Held::default(),
            earlier: Held::default(),
            fineness: Fineness::default(),
            progress: None,
            moment: None,
            work: Vec::new(),
            files: Vec::new(),
            textures: Vec::new(),
            parts_built: 0,
        }
    }

    /// How many entries had to be made.
    pub fn entries_made(&self) -> usize {
        self.made.load(Relaxed)
    }

    /// Runs `work` on threads of its own, for a process that must live on and stay responsive:
    /// a stale job's last stage then holds up no newer job, and a panic becomes an error.
    pub fn apart<T: Send>(&mut self, work: impl FnOnce(&mut Self) -> T + Send) -> Result<T> {
        let pool = rayon::ThreadPoolBuilder::new().build();
        let pool = pool.map_err(|error| LoadError::Failed(error.to_string()))?;
        catch_unwind(AssertUnwindSafe(|| pool.install(|| work(self)))).map_err(|panic| {
            let text = panic.downcast_ref::<String>().map(String::as_str);
            let text = text.or(panic.downcast_ref::<&str>().copied());
            LoadError::Failed(text.unwrap_or("a panic").to_owned())
        })
    }

    fn go_on(&self) -> Result<()> {
        match self.cancel.is_requested() {
            true => Err(LoadError::Cancelled),
            false => Ok(()),
        }
    }

    fn timed<T>(&mut self, stage: &'static str, work: impl FnOnce(&Self) -> T) -> T {
        self.progress.inspect(|tell| tell(stage));
        let start = Instant::now();
        let result = work(self);
        self.note(stage, start);
        result
    }

    fn note(&mut self, stage: &'static str, start: Instant) {
        let time = start.elapsed();
        self.work.push(Work { stage, start, time });
    }

    /// Runs `work` once no other job is at the work called `key`, and keeps others from it until
    /// the results are in the store.
    ///
    /// A lock covers a whole model and is taken outside parallel loops. With one for each part, a
    /// thread that holds one could steal a task that waits for another.
    fn alone<T>(
        &mut self,
        key: EntryKey,
        at_most: Duration,
        work: impl FnOnce(&mut Self) -> T,
    ) -> T {
        let (start, mut has_waited) = (Instant::now(), false);
        let lock = self.loader.store.as_ref().map(|store| {
            store.lock(key, || {
                has_waited = true;
                !self.cancel.is_requested() && start.elapsed() < LEAST_PATIENCE + at_most
            })
        });
        if has_waited {
            self.note(WAIT, start);
        }
        let result = work(self);
        self.loader.writer.release(lock);
        result
    }

    fn find<T: Stage + Clone + Send + 'static>(&self, key: EntryKey) -> Option<T> {
        self.held.get(key).or_else(|| {
            let value: T = (self.earlier.get(key)).or_else(|| self.loader.store()?.get(key))?;
            self.held.insert(key, value.clone());
            Some(value)
        })
    }

    fn keep<T: Stage + Clone + Send + 'static>(&self, key: EntryKey, value: &T) {
        self.made.fetch_add(1, Relaxed);
        self.held.insert(key, value.clone());
        self.loader.writer.put(key, value.clone());
    }

    fn find_or_make<T>(&self, key: EntryKey, make: impl FnOnce() -> T) -> Result<T>
    where
        T: Stage + Clone + Send + 'static,
    {
        self.go_on()?;
        Ok(self.find(key).unwrap_or_else(|| {
            let value = make();
            self.keep(key, &value);
            value
        }))
    }
}
