//! Background work of which only the newest matters.

use std::thread;

use crossbeam::channel::{Receiver, Sender, bounded};
use drypoint_service::Cancel;

pub struct TaskRunner<T> {
    tasks: Sender<(T, Cancel)>,
    waiting: Receiver<(T, Cancel)>,
    newest: Cancel,
}

impl<T: Send + 'static> TaskRunner<T> {
    /// A thread for each of `workers`. They end with the runner.
    pub fn new(workers: impl IntoIterator<Item = impl FnMut(T, Cancel) + Send + 'static>) -> Self {
        let (tasks, waiting) = bounded(1);
        for mut worker in workers {
            let tasks: Receiver<(T, Cancel)> = waiting.clone();
            thread::spawn(move || tasks.iter().for_each(|(task, cancel)| worker(task, cancel)));
        }
        let newest = Cancel::default();
        Self {
            tasks,
            waiting,
            newest,
        }
    }

    /// Takes the place of a task that is waiting, and cancels the one before if it has begun.
    pub fn start(&mut self, task: T) {
        self.cancel();
        // There is room, since the runner alone sends.
        let _ = self.tasks.send((task, self.newest.clone()));
    }

    pub fn cancel(&mut self) {
        std::mem::take(&mut self.newest).request();
        let _ = self.waiting.try_recv();
    }
}
