//! The drypoint command line: a file for each command.
//!
//! Results go to standard output, progress and messages to standard error.

mod build;
mod cache;
mod devices;
mod info;
mod manual;
mod precompute;
mod profile;
mod render;
mod styles;
mod text;
#[cfg(feature = "viewer")]
mod view;
mod watch;
mod watching;

use std::ffi::OsString;
use std::io;
use std::process::ExitCode;

use clap::{Parser, Subcommand};

const EXAMPLES: &str = "\
Examples:
  drypoint view part.stl                  # a window that follows every save
  drypoint render bust.ply -o bust.png    # an ink drawing
  drypoint render part.stl --style plain --view front,top -o {view}.svg

A model is a file (STEP, OBJ, PLY, STL, OFF, glTF, GLB, 3MF, FBX) or sample:NAME.
Exit status: 0 for success, 1 for a fault in the input, 2 for wrong usage.";

/// What a shell reports for a process that SIGINT has ended.
const INTERRUPTED: i32 = 130;

/// Line drawings of 3D meshes: live in a window, or as PNG, SVG, PDF and DXF
#[derive(Parser)]
#[command(name = "drypoint", version, after_help = EXAMPLES, args_override_self = true)]
pub struct Cli {
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
#[allow(clippy::large_enum_variant, reason = "only one is ever made")]
enum Command {
    #[cfg(feature = "viewer")]
    View(view::View),
    Render(render::Render),
    Build(build::Build),
    Steps(build::Steps),
    Styles(styles::Styles),
    Watch(watch::Watch),
    Precompute(precompute::Precompute),
    Profile(profile::Profile),
    Info(info::Info),
    Devices(devices::Devices),
    Cache(cache::Cache),
    Completions(manual::Completions),
    Man(manual::Man),
}

impl Command {
    fn run(self) -> anyhow::Result<()> {
        match self {
            #[cfg(feature = "viewer")]
            Self::View(command) => command.run(),
            Self::Render(command) => command.run(),
            Self::Build(command) => command.run(),
            Self::Steps(command) => command.run(),
            Self::Styles(command) => command.run(),
            Self::Watch(command) => command.run(),
            Self::Precompute(command) => command.run(),
            Self::Profile(command) => command.run(),
            Self::Info(command) => command.run(),
            Self::Devices(command) => command.run(),
            Self::Cache(command) => command.run(),
            Self::Completions(command) => command.run(),
            Self::Man(command) => command.run(),
        }
    }
}

/// Runs the command that the process was given, and returns its exit status.
pub fn main() -> ExitCode {
    run(std::env::args_os()).into()
}

/// The same for any arguments, of which the first is the program's name.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    match Cli::parse_from(arguments).command.run() {
        Ok(()) => 0,
        Err(error) if is_broken_pipe(&error) => 0,
        Err(error) => {
            text::say(format_args!("error: {error:#}"));
            if is_usage(&error) { 2 } else { 1 }
        }
    }
}

/// For the commands that write files, so that none leaves a draft behind.
fn exit_on_interrupt(status: i32) -> Result<(), ctrlc::Error> {
    ctrlc::set_handler(move || drypoint_studio::exit_between_writes(status))
}

/// Wrong usage that clap cannot see is a [`drypoint_studio::Error::Usage`].
fn is_usage(error: &anyhow::Error) -> bool {
    let error = error.downcast_ref::<drypoint_studio::Error>();
    error.is_some_and(drypoint_studio::Error::is_usage)
}

/// The reader of our results has seen enough, as `head` does.
fn is_broken_pipe(error: &anyhow::Error) -> bool {
    let error = error.downcast_ref::<io::Error>();
    error.is_some_and(|error| error.kind() == io::ErrorKind::BrokenPipe)
}

#[cfg(test)]
mod tests {
    use clap::CommandFactory;

    #[test]
    fn the_commands_are_well_declared() {
        super::Cli::command().debug_assert();
    }
}
