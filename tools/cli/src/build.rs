//! `drypoint build`, and `drypoint steps`, which writes a first file for it.

use std::io::{self, Write};
use std::path::{Path, PathBuf};
use std::sync::mpsc;
use std::time::Instant;

use clap::Args;
use drypoint_service::{Cause, Notice, Watcher};
use drypoint_studio::options::{Direction, Pattern};
use drypoint_studio::{
    Built, DrawingOptions, FigureFile, Result, Source, Studio, figure_file_schema,
};

use crate::text::{counted, log, printable, say};
use crate::watching::{WatchingOptions, mention};
use crate::{INTERRUPTED, exit_on_interrupt};

const EXAMPLES: &str = "\
Examples:
  drypoint steps sample:countershaft > manual.toml
  drypoint build manual.toml
  drypoint build manual.toml --watch
  drypoint build --schema > drypoint.schema.json";

const STEPS_EXAMPLES: &str = "\
Examples:
  drypoint steps sample:countershaft > manual.toml";

/// Make the figures that a TOML file describes, and a PDF of them all
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("poll", |poll| poll.requires("watch")))]
pub struct Build {
    /// The figure file
    #[arg(required_unless_present = "schema")]
    file: Option<PathBuf>,

    /// Build again on every save of the file, its models or its styles, until interrupted
    #[arg(long)]
    watch: bool,

    #[command(flatten)]
    watching: WatchingOptions,

    /// Print the JSON schema of figure files, for an editor
    #[arg(long, exclusive = true)]
    schema: bool,
}

/// Propose the steps of an assembly, and print them as a figure file to edit
#[derive(Args)]
#[command(after_help = STEPS_EXAMPLES)]
pub struct Steps {
    /// A model's file, or sample:NAME
    model: Source,

    /// The direction that is up, or an axis such as z or -y [default: the file's own]
    #[arg(long, value_name = "X,Y,Z|AXIS", allow_hyphen_values = true)]
    up: Option<Direction>,

    /// Fit each of these sub-assemblies as one part, such as a motor that is bought whole
    #[arg(long, value_name = "NAMES", value_delimiter = ',')]
    keep_whole: Vec<Pattern>,
}

impl Steps {
    pub fn run(self) -> anyhow::Result<()> {
        let mut options = DrawingOptions::default();
        (options.camera.up, options.parts.keep_whole) = (self.up, self.keep_whole);
        options.parts.parts_list = true;
        let text = Studio::new(options)?.propose_steps(&self.model)?;
        Ok(io::stdout().write_all(text.as_bytes())?)
    }
}

impl Build {
    pub fn run(self) -> anyhow::Result<()> {
        let Some(path) = &self.file else {
            return Ok(io::stdout().write_all(figure_file_schema().as_bytes())?);
        };
        exit_on_interrupt(if self.watch { 0 } else { INTERRUPTED })?;
        let studio = Studio::new(DrawingOptions::default())?;
        if self.watch {
            return self.follow(&studio, path);
        }
        let (built, outcome) = build(&studio, path);
        warn(&built);
        outcome?;
        for path in &built.written {
            writeln!(io::stdout(), "{}", printable(&path.to_string_lossy()))?;
        }
        say(summary(&built));
        Ok(())
    }

    /// A fault leaves the last good files.
    fn follow(&self, studio: &Studio, path: &Path) -> anyhow::Result<()> {
        let (sender, changes) = mpsc::channel();
        let (mut files, mut _watcher, mut is_saved) = (vec![path.to_owned()], None, true);
        loop {
            let start = Instant::now();
            let (built, outcome) = build(studio, path);
            let known = files.len();
            files.extend(built.inputs.iter().cloned());
            files.sort();
            files.dedup();
            if files.len() > known || _watcher.is_none() {
                let sender = sender.clone();
                // Finding the files leads to one more build, which catches a save made meanwhile.
                let handle = move |notice: Notice| match notice {
                    Notice::Changed(change) => _ = sender.send(change.cause),
                    other => mention(&other),
                };
                let there = files
                    .iter()
                    .filter(|file| file.exists() || outcome.is_err());
                _watcher = Some(Watcher::start(
                    &Vec::from_iter(there.cloned()),
                    self.watching.options(),
                    handle,
                )?);
            }
            if is_saved || !built.drawn.is_empty() {
                warn(&built);
                match outcome {
                    Ok(()) => log(format_args!(
                        "{} in {:.0?}",
                        summary(&built),
                        start.elapsed()
                    )),
                    Err(error) => log(format_args!("error: {error}")),
                }
            }
            let causes = Vec::from_iter([changes.recv()?].into_iter().chain(changes.try_iter()));
            is_saved = causes.contains(&Cause::Saved);
        }
    }
}

fn build(studio: &Studio, path: &Path) -> (Built, Result<()>) {
    let mut built = Built::default();
    let outcome = FigureFile::read(path).and_then(|file| studio.build(&file, &mut built));
    (built, outcome)
}

fn warn(built: &Built) {
    for warning in &built.warnings {
        say(format_args!("warning: {}", printable(warning)));
    }
}

fn summary(built: &Built) -> String {
    format!(
        "made {}, with {} up to date",
        counted(built.drawn.len(), "figure"),
        built.fresh
    )
}
