//! `drypoint view`

use clap::Args;
use drypoint_studio::{DrawingOptions, Source};
use drypoint_viewer::{Error, Viewer};

use crate::text::log;
use crate::watching::WatchingOptions;
use crate::{INTERRUPTED, exit_on_interrupt};

const EXAMPLES: &str = "\
Examples:
  drypoint view part.stl                     # the drawing follows every save
  drypoint view bust.ply --style mine.luau   # and every save of the style

In the window, ? lists the keys.";

/// Open a window on a model, and redraw it whenever it is saved
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct View {
    /// A model file, or sample:NAME
    #[arg(value_name = "MODEL", default_value = "sample:snail")]
    model: Source,

    #[command(flatten)]
    watching: WatchingOptions,

    #[command(flatten)]
    options: DrawingOptions,
}

impl View {
    pub fn run(self) -> anyhow::Result<()> {
        exit_on_interrupt(INTERRUPTED)?;
        let viewer = Viewer {
            source: self.model,
            options: self.options,
            watching: self.watching.options(),
            log: |text| log(text),
        };
        viewer.run().map_err(|error| match error {
            // As itself, for the exit status to tell wrong usage.
            Error::Studio(error) => error.into(),
            other => other.into(),
        })
    }
}
