use std::time::Duration;

use clap::Args;
use drypoint_service::{Notice, WatchOptions};
use drypoint_studio::options::number_in;

use crate::text::log;

/// How saves are noticed, for the commands that follow them.
#[derive(Args, Clone, Copy, Debug, Default)]
pub struct WatchingOptions {
    /// Look for saves every half second, or as often as given; network drives announce none
    #[arg(long, value_name = "SECONDS", value_parser = number_in(0.01..=3600.0))]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "0.5")]
    pub poll: Option<f64>,
}

impl WatchingOptions {
    pub fn options(self) -> WatchOptions {
        WatchOptions {
            poll: self.poll.map(Duration::from_secs_f64),
            ..WatchOptions::default()
        }
    }
}

/// Logs what a watcher says besides its changes.
pub fn mention(notice: &Notice) {
    match notice {
        Notice::Removed(path) => log(format_args!("waiting for {}", path.display())),
        Notice::Trouble(error) => log(format_args!("warning: {error}")),
        Notice::Changed(_) => {}
    }
}
