//! `drypoint precompute`, and the work that `watch` shares with it.

use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use anyhow::{Context, ensure};
use clap::Args;
use drypoint_cache::{Model, Needs};
use drypoint_service::{Cancel, Job, Loader, find_models};
use drypoint_studio::options::MendingOptions;
use drypoint_studio::{DrawingOptions, params};
use indicatif::ProgressBar;

use crate::text::{counted, printable, say};

const EXAMPLES: &str = "\
Examples:
  drypoint precompute scan.ply
  drypoint precompute models/    # every model in the folder and below it";

/// Fill the cache for models and folders, so that their drawings start at once
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Precompute {
    /// Model files, or folders to search
    #[arg(value_name = "PATH", required = true)]
    paths: Vec<PathBuf>,

    #[command(flatten)]
    mending: MendingOptions,
}

impl Precompute {
    pub fn run(self) -> anyhow::Result<()> {
        let mut models = Vec::new();
        for path in self.paths {
            let found = match path.is_dir() {
                true => find_models(&path),
                false => vec![path.clone()],
            };
            ensure!(
                !found.is_empty(),
                "{}: the folder holds no models",
                path.display()
            );
            models.extend(found);
        }
        let loader = Loader::of_user()?;
        let mut failures = 0;
        for (index, path) in models.iter().enumerate() {
            let spinner = spinner();
            let place = format!("[{}/{}] {}", index + 1, models.len(), name(path));
            let show = |stage| spinner.set_message(format!("{place}: {stage}"));
            let mut job = loader.job(Cancel::default());
            job.progress = Some(&show);
            let outcome = prepare(&mut job, path, self.mending);
            spinner.finish_and_clear();
            match outcome {
                Ok(summary) => say(format_args!("{}: {summary}", name(path))),
                Err(error) => {
                    say(format_args!("error: {error}"));
                    failures += 1;
                }
            }
        }
        flush(&loader)?;
        ensure!(
            failures == 0,
            "{failures} of {} failed",
            counted(models.len(), "model")
        );
        Ok(())
    }
}

/// It shows on a terminal only.
pub fn spinner() -> ProgressBar {
    let spinner = ProgressBar::new_spinner();
    if !spinner.is_hidden() {
        spinner.enable_steady_tick(Duration::from_millis(150));
    }
    spinner
}

pub fn name(path: &Path) -> String {
    printable(&path.to_string_lossy())
}

pub fn flush(loader: &Loader) -> anyhow::Result<()> {
    let Some(store) = loader.store() else {
        return Ok(());
    };
    let context = || format!("cannot write to the cache in {}", store.folder().display());
    loader.flush().with_context(context)
}

/// What a drawing with no options uses. A model with nothing to look at has no view.
fn usual_needs(model: &Model) -> Needs {
    let options = DrawingOptions::default();
    let view = options.first_view(model, options.size());
    let mut settings = options.pass_settings(model);
    settings.is_exact = true;
    let needs = view.map(|view| drypoint_passes::needs(model, &view, &settings));
    needs.unwrap_or_default()
}

/// Makes all that a model's usual drawings need, and says in a line what that took.
pub fn prepare(
    job: &mut Job,
    path: &Path,
    mending: MendingOptions,
) -> drypoint_service::Result<String> {
    let start = Instant::now();
    let mut model = job.open(path, &params(mending))?;
    let needs = usual_needs(&model);
    job.fulfil(&mut model, &needs)?;
    let time = start.elapsed().as_millis();
    if job.entries_made() == 0 {
        return Ok(format!("up to date ({time} ms)"));
    }
    let stages = job.work.iter().filter(|work| work.time.as_millis() > 0);
    let stages = stages.map(|work| format!(", {} {}", work.stage, work.time.as_millis()));
    Ok(format!(
        "{}, {} of {} built ({time} ms{})",
        counted(model.report.triangles as usize, "triangle"),
        job.parts_built,
        counted(model.parts.len(), "part"),
        stages.collect::<String>(),
    ))
}
