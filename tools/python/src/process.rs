//! What each process has of its own: threads, caches and devices.
//!
//! A forked child has its parent's memory but none of its threads. So all work runs in a pool that
//! the child makes anew, and the child never touches what belongs to the parent's threads.

use std::collections::HashMap;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::PathBuf;
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use drypoint_gpu::GpuError;
use drypoint_studio::{DrawingOptions, Error, Result, Studio};
use parking_lot::Mutex;
use pyo3::prelude::*;
use rayon::{ThreadPool, ThreadPoolBuilder};

use crate::error::{exception, raised};

/// How soon Ctrl-C is noticed.
const SIGNAL_PERIOD: Duration = Duration::from_millis(20);
/// A thread that waits in one call may take up another on top of it.
const STACK_BYTES: usize = 16 << 20;

const FORKED: &str = "this process was forked from one that had drawn already, and neither Vulkan \
    nor threads survive a fork. Start workers with the `spawn` or `forkserver` method (for a \
    DataLoader, multiprocessing_context=\"spawn\"), or fork before drawing. The `plain` and \
    `technical` styles work here as they are";

#[derive(Clone, Debug, PartialEq, Eq, Hash, FromPyObject)]
pub enum Cache {
    /// The user's own, or none.
    OfUser(bool),
    Folder(PathBuf),
}

pub struct Process {
    id: u32,
    pool: ThreadPool,
    busy: AtomicUsize,
    /// One for each cache and device that has been named.
    studios: Mutex<HashMap<(Cache, Option<String>), Studio>>,
    /// Rayon's global pool, which the cache's writer and the device's helpers use, was a parent's.
    has_lost_threads: bool,
    has_lost_device: bool,
    has_used_device: AtomicBool,
}

/// It is locked only with the GIL held, and so never during a fork.
static CURRENT: Mutex<Option<&'static Process>> = Mutex::new(None);

fn existing() -> Option<&'static Process> {
    CURRENT.lock().filter(|own| own.id == std::process::id())
}

impl Process {
    fn current(py: Python) -> PyResult<&'static Self> {
        if let Some(own) = existing() {
            return Ok(own);
        }
        let parent = *CURRENT.lock();
        let pool = ThreadPoolBuilder::new().stack_size(STACK_BYTES).build();
        let own = Box::leak(Box::new(Self {
            id: std::process::id(),
            pool: pool.map_err(|error| raised(py, "Error", &error.to_string()))?,
            busy: AtomicUsize::new(0),
            studios: Mutex::default(),
            has_lost_threads: parent.is_some() && ThreadPoolBuilder::new().build_global().is_err(),
            has_lost_device: parent.is_some_and(|parent| parent.has_used_device.load(SeqCst)),
            has_used_device: AtomicBool::new(false),
        }));
        Ok(*CURRENT.lock().insert(own))
    }

    pub fn studio(&self, cache: Cache, options: DrawingOptions) -> Result<Studio> {
        let cache = match self.has_lost_threads {
            true => Cache::OfUser(false),
            false => cache,
        };
        let key = (cache, options.device.clone());
        let mut studios = self.studios.lock();
        if !studios.contains_key(&key) {
            let usual = DrawingOptions::default();
            let studio = match &key.0 {
                Cache::OfUser(true) => Studio::new(usual),
                Cache::OfUser(false) => Studio::without_cache(usual),
                Cache::Folder(folder) => Studio::with_cache(usual, folder),
            };
            studios.insert(key.clone(), studio?);
        }
        let shared = studios[&key].clone();
        drop(studios);
        shared.with_options(options)
    }

    /// To be called before any drawing that needs Vulkan.
    pub fn claim_device(&self) -> Result<()> {
        self.has_used_device.store(true, SeqCst);
        match self.has_lost_threads || self.has_lost_device {
            true => Err(Error::Gpu(GpuError::Unsupported(FORKED.into()))),
            false => Ok(()),
        }
    }
}

/// Does `work` on the process's pool, with the GIL released. On Ctrl-C it calls `cancel` and raises
/// at once, and the work ends in the background. A panic becomes an exception.
pub fn run<T: Send + 'static>(
    py: Python,
    cancel: impl FnOnce(),
    work: impl FnOnce(&'static Process) -> Result<T> + Send + 'static,
) -> PyResult<T> {
    let process = Process::current(py)?;
    let (done, outcome) = mpsc::channel();
    process.busy.fetch_add(1, SeqCst);
    process.pool.spawn(move || {
        _ = done.send(catch_unwind(AssertUnwindSafe(|| work(process))));
        process.busy.fetch_sub(1, SeqCst);
    });
    let outcome = Mutex::new(outcome);
    loop {
        match py.detach(|| outcome.lock().recv_timeout(SIGNAL_PERIOD)) {
            Ok(Ok(result)) => return result.map_err(|error| exception(py, &error)),
            Ok(Err(panic)) => {
                let text = panic.downcast_ref::<String>().map(String::as_str);
                let text = text.or(panic.downcast_ref::<&str>().copied());
                let message = format!("drypoint failed: {}", text.unwrap_or("a panic"));
                return Err(raised(py, "Error", &message));
            }
            Err(_) => {}
        }
        if let Err(interruption) = py.check_signals() {
            cancel();
            return Err(interruption);
        }
    }
}

/// Waits for all work, so that no lock is held across a fork and no driver is busy at exit. It
/// keeps the GIL, so no more can begin.
#[pyfunction]
pub fn wait_until_idle(py: Python) -> PyResult<()> {
    while existing().is_some_and(|own| own.busy.load(SeqCst) > 0) {
        py.check_signals()?;
        std::thread::sleep(Duration::from_millis(1));
    }
    Ok(())
}

/// Waits until the caches are written.
#[pyfunction]
pub fn flush() {
    let studios = existing().map(|own| Vec::from_iter(own.studios.lock().values().cloned()));
    for studio in studios.into_iter().flatten() {
        // A cache that cannot be written costs only time.
        _ = studio.loader().flush();
    }
}

/// A value that only the process that made it may use or drop, such as a model on a device.
pub struct Local<T> {
    process: u32,
    value: Option<Arc<T>>,
}

impl<T> Local<T> {
    pub fn new(value: Arc<T>) -> Self {
        Self {
            process: std::process::id(),
            value: Some(value),
        }
    }

    pub fn get(&self) -> Option<Arc<T>> {
        let is_own = self.process == std::process::id();
        self.value.as_ref().filter(|_| is_own).cloned()
    }
}

impl<T> Drop for Local<T> {
    fn drop(&mut self) {
        if self.process != std::process::id() {
            std::mem::forget(self.value.take());
        }
    }
}
