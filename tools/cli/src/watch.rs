//! `drypoint watch`

use std::fmt::Display;
use std::path::PathBuf;
use std::sync::{Arc, mpsc};

use anyhow::ensure;
use clap::Args;
use drypoint_service::{Cause, Change, LoadError, Loader, Notice, Watcher};
use drypoint_studio::options::MendingOptions;
use indicatif::MultiProgress;

use crate::precompute::{flush, name, prepare, spinner};
use crate::watching::WatchingOptions;

const EXAMPLES: &str = "\
Examples:
  drypoint watch models/              # a tree, with the files and folders to come
  drypoint watch --poll share/        # a network drive";

/// Keep the cache of models and folders fresh as they are saved, until interrupted
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Watch {
    /// Model files, or folders
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    watching: WatchingOptions,

    #[command(flatten)]
    mending: MendingOptions,
}

struct Daemon {
    loader: Loader,
    mending: MendingOptions,
    progress: MultiProgress,
}

impl Watch {
    pub fn run(self) -> anyhow::Result<()> {
        for path in &self.paths {
            ensure!(
                path.exists(),
                "{}: there is no such file or folder",
                name(path)
            );
        }
        let (stop, stopped) = mpsc::channel();
        ctrlc::set_handler(move || _ = stop.send(()))?;
        let daemon = Arc::new(Daemon {
            loader: Loader::of_user()?,
            mending: self.mending,
            progress: MultiProgress::new(),
        });
        let names: Vec<_> = self.paths.iter().map(|path| name(path)).collect();
        daemon.log(format_args!("watching {}", names.join(", ")));
        let listener = daemon.clone();
        let handle = move |notice: Notice| listener.handle(notice);
        let watcher = Watcher::start(&self.paths, self.watching.options(), handle)?;
        stopped.recv()?;
        // A stage under way is abandoned, which leaves nothing behind.
        drop(watcher);
        daemon.flush();
        daemon.log("stopped");
        Ok(())
    }
}

impl Daemon {
    fn handle(&self, notice: Notice) {
        match notice {
            Notice::Changed(change) => self.refresh(change),
            Notice::Removed(path) => self.log(format_args!("removed {}", name(path))),
            Notice::Trouble(error) => self.log(format_args!("warning: {error}")),
        }
    }

    fn refresh(&self, change: &Change) {
        let name = name(&change.path);
        let spinner = self.progress.add(spinner());
        let show = |stage| spinner.set_message(format!("{name}: {stage}"));
        let mut job = self.loader.job(change.cancel.clone());
        job.progress = Some(&show);
        let outcome = job
            .apart(|job| prepare(job, &change.path, self.mending))
            .flatten();
        change.depend_on(job.files);
        // Once the line is out, the entries are there.
        self.flush();
        spinner.finish_and_clear();
        self.progress.remove(&spinner);
        let event = match change.cause {
            Cause::Found => "found",
            Cause::Saved => "saved",
        };
        match outcome {
            Ok(summary) => self.log(format_args!("{event} {name}: {summary}")),
            Err(LoadError::Import(error)) if !change.cancel.is_requested() => {
                self.log(format_args!("error: {error}"));
            }
            Err(LoadError::Cancelled | LoadError::Import(_)) => {
                self.log(format_args!("{event} {name}: cancelled"));
            }
            Err(error) => self.log(format_args!("error: {name}: {error}")),
        }
    }

    fn flush(&self) {
        if let Err(error) = flush(&self.loader) {
            self.log(format_args!("warning: {error:#}"));
        }
    }

    fn log(&self, line: impl Display) {
        self.progress.suspend(|| crate::text::log(line));
    }
}
