//! What a batch says while it runs.

use std::fmt::Display;
use std::io::{self, Write};
use std::sync::atomic::{AtomicUsize, Ordering};

use anyhow::ensure;
use drypoint_studio::{Error, Event};
use indicatif::{ProgressBar, ProgressFinish, ProgressStyle};
use parking_lot::Mutex;

use crate::text::{counted, printable, say};

pub struct Report {
    pictures: usize,
    /// It shows on a terminal only.
    bar: ProgressBar,
    lost: AtomicUsize,
    /// A fault that cost every picture is the command's own error.
    only_fault: Mutex<Option<Error>>,
}

impl Report {
    pub fn new(pictures: usize) -> Self {
        let style = ProgressStyle::with_template("{bar:30} {pos}/{len}, {eta} left  {wide_msg}");
        let bar = match style {
            Ok(style) if pictures > 1 => ProgressBar::new(pictures as u64).with_style(style),
            _ => ProgressBar::hidden(),
        };
        Self {
            pictures,
            bar: bar.with_finish(ProgressFinish::AndClear),
            lost: AtomicUsize::new(0),
            only_fault: Mutex::new(None),
        }
    }

    pub fn handle(&self, event: Event) {
        match event {
            Event::Loaded(source, loaded) => {
                let name = printable(&source.to_string());
                for warning in loaded.warnings() {
                    self.say(format_args!("warning: {name}: {}", printable(warning)));
                }
                self.bar.set_message(name);
            }
            Event::Written {
                files,
                why_empty,
                warnings,
                travel,
                chosen_scale,
            } => {
                let name = printable(&files[0].to_string_lossy());
                if let Some(cause) = why_empty {
                    self.say(format_args!("warning: {name} is empty: {cause}"));
                }
                if let Some(scale) = chosen_scale {
                    self.bar
                        .suspend(|| _ = writeln!(io::stdout(), "{name}: scale {scale}"));
                }
                for warning in warnings {
                    self.say(format_args!("warning: {name}: {}", printable(warning)));
                }
                if let Some(travel) = travel {
                    let (paths, pens) =
                        (counted(travel.paths, "path"), counted(travel.pens, "pen"));
                    let (down, up) = (travel.down, travel.up);
                    let line = format!(
                        "{name}: pen down {down:.0} mm, pen up {up:.0} mm, {paths}, {pens}"
                    );
                    self.bar.suspend(|| _ = writeln!(io::stdout(), "{line}"));
                }
                self.bar.inc(1);
            }
            Event::Failed { error, pictures } if pictures == self.pictures => {
                *self.only_fault.lock() = Some(error);
            }
            Event::Failed { error, pictures } => {
                self.say(format_args!("error: {error}"));
                self.lost.fetch_add(pictures, Ordering::Relaxed);
                self.bar.inc(pictures as u64);
            }
        }
    }

    fn say(&self, line: impl Display) {
        self.bar.suspend(|| say(line));
    }

    pub fn outcome(self) -> anyhow::Result<()> {
        if let Some(error) = self.only_fault.into_inner() {
            return Err(error.into());
        }
        let (lost, all) = (self.lost.into_inner(), counted(self.pictures, "drawing"));
        ensure!(lost == 0, "{lost} of {all} could not be made");
        Ok(())
    }
}
