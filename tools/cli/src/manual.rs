//! Shell completions and man pages, made on request from the commands' own declarations.

use std::fs;
use std::io::{self, Write};
use std::path::PathBuf;

use anyhow::Context;
use clap::{Args, CommandFactory};
use clap_complete::Shell;

use crate::Cli;

const COMPLETIONS_EXAMPLES: &str = "\
Examples:
  mkdir -p ~/.local/share/bash-completion/completions ~/.config/fish/completions
  drypoint completions bash > ~/.local/share/bash-completion/completions/drypoint
  drypoint completions fish > ~/.config/fish/completions/drypoint.fish";

const MAN_EXAMPLES: &str = "\
Examples:
  drypoint man ~/.local/share/man/man1";

/// Print a shell's completion script
#[derive(Args)]
#[command(after_help = COMPLETIONS_EXAMPLES)]
pub struct Completions {
    /// The shell that will read it
    shell: Shell,
}

/// Write a man page for each command
#[derive(Args)]
#[command(after_help = MAN_EXAMPLES)]
pub struct Man {
    /// Where drypoint.1 and the others go; it is made if it is missing
    folder: PathBuf,
}

impl Completions {
    pub fn run(self) -> anyhow::Result<()> {
        // Through a buffer, since the generator panics when a write fails.
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Cli::command(), "drypoint", &mut script);
        Ok(io::stdout().write_all(&script)?)
    }
}

impl Man {
    pub fn run(self) -> anyhow::Result<()> {
        fs::create_dir_all(&self.folder)
            .and_then(|()| clap_mangen::generate_to(Cli::command(), &self.folder))
            .with_context(|| format!("cannot write man pages in {}", self.folder.display()))
    }
}
