//! Background work of which only the newest matters.

use std::thread::{self, JoinHandle};

use crossbeam::channel::{Receiver, Sender, bounded};
use drypoint_service::Cancel;

pub struct TaskRunner<T> {
    tasks: Sender<(T, Cancel)>,
    waiting: Receiver<(T, Cancel)>,
    newest: Cancel,
    threads: Vec<JoinHandle<()>>,
}

impl<T: Send + 'static> TaskRunner<T> {
    /// A thread for each of `workers`. They end with the runner.
    pub fn new(workers: impl IntoIterator<Item = impl FnMut(T, Cancel) + Send + 'static>) -> Self {
        let (tasks, waiting) = bounded(1);
        let mut threads = Vec::new();
        for mut worker in workers {
            let tasks: Receiver<(T, Cancel)> = waiting.clone();
            threads.push(thread::spawn(move || {
                tasks.iter().for_each(|(task, cancel)| worker(task, cancel))
            }));
        }
        let newest = Cancel::default();
        Self {
            tasks,
            waiting,
            newest,
            threads,
        }
    }

    /// Takes the place of a task that is waiting, and cancels the one before if it has begun.
    pub fn start(&mut self, task: T) {
        self.cancel();
        // There is room, since the runner alone sends.
        let _ = self.tasks.send((task, self.newest.clone()));
    }

    /// Waits for the task under way.
    pub fn finish(mut self) {
        self.cancel();
        drop(self.tasks);
        self.threads
            .into_iter()
            .for_each(|thread| _ = thread.join());
    }

    pub fn cancel(&mut self) {
        std::mem::take(&mut self.newest).request();
        let _ = self.waiting.try_recv();
    }
}
