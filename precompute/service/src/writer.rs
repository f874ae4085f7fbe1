//! Entries are written on a thread of their own, so that no drawing waits for the disk.

use std::io;
use std::thread::{self, JoinHandle};

use crossbeam::channel::{Receiver, Sender, bounded, never};
use drypoint_cache::{EntryKey, Stage, Store};

/// Beyond this many tasks, their maker waits: a slow disk must not fill the memory.
const MOST_WAITING: usize = 4096;

type Task = Box<dyn FnOnce(&Store) -> io::Result<()> + Send>;

/// Runs tasks in order. Dropping it waits for them.
pub(crate) struct Writer {
    tasks: Option<Sender<Task>>,
    failures: Receiver<io::Error>,
    thread: Option<JoinHandle<()>>,
}

impl Writer {
    pub fn new(store: Store) -> Self {
        let (tasks, queue) = bounded::<Task>(MOST_WAITING);
        let (report, failures) = bounded(1);
        let thread = thread::spawn(move || {
            for error in queue.iter().filter_map(|task| task(&store).err()) {
                // The first failure speaks for those that follow it.
                let _ = report.try_send(error);
            }
        });
        Self {
            tasks: Some(tasks),
            failures,
            thread: Some(thread),
        }
    }

    /// It drops every task.
    pub fn idle() -> Self {
        Self {
            tasks: None,
            failures: never(),
            thread: None,
        }
    }

    pub fn run(&self, task: impl FnOnce(&Store) -> io::Result<()> + Send + 'static) {
        if let Some(tasks) = &self.tasks {
            // Were the thread gone, the cache would merely stay as it is.
            let _ = tasks.send(Box::new(task));
        }
    }

    pub fn put<T: Stage + Send + 'static>(&self, key: EntryKey, value: T) {
        self.run(move |store| store.put(key, &value));
    }

    /// Drops `value` once all that came before is written.
    pub fn release(&self, value: impl Send + 'static) {
        self.run(move |_| {
            drop(value);
            Ok(())
        });
    }

    pub fn flush(&self) -> io::Result<()> {
        let (done, wait) = bounded::<()>(0);
        self.release(done);
        let _ = wait.recv();
        self.failures.try_recv().map_or(Ok(()), Err)
    }
}

impl Drop for Writer {
    fn drop(&mut self) {
        self.tasks = None;
        let _ = self.thread.take().map(JoinHandle::join);
    }
}
