//! `drypoint styles`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use drypoint_studio::{BUILT_IN_STYLES, named_styles};
use drypoint_styles::{ParameterKind, Settings, Style, TYPE_DEFINITIONS};

const EXAMPLES: &str = "\
Examples:
  drypoint styles
  drypoint styles parameters brush
  drypoint styles show brush > mine.luau";

/// List the styles, or print one to start your own from
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Styles {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Print a style's Luau source
    #[command(after_help = "Examples:\n  drypoint styles show brush > mine.luau")]
    Show {
        /// A bundled style's name
        name: PathBuf,
    },
    /// Check a style, and list what --set can change in it
    #[command(after_help = "Examples:\n  drypoint styles parameters brush")]
    Parameters {
        /// A bundled style's name, or a file
        style: PathBuf,
    },
    /// Print the type definitions that editors use for completion and checking
    #[command(after_help = "Examples:\n  drypoint styles types > drypoint.d.luau")]
    Types,
}

impl Styles {
    pub fn run(self) -> anyhow::Result<()> {
        let mut out = io::stdout().lock();
        match self.action {
            None => {
                for (name, summary) in named_styles() {
                    writeln!(out, "{name:<13} {summary}")?;
                }
            }
            Some(Action::Show { name }) => out.write_all(load(name)?.source().as_bytes())?,
            Some(Action::Types) => out.write_all(TYPE_DEFINITIONS.as_bytes())?,
            Some(Action::Parameters { style }) => {
                for parameter in load(style)?.summary(&Settings::default())?.parameters {
                    let setting = format!("{}={}", parameter.name, parameter.default);
                    let line = format!(
                        "{setting:<20} {:<14} {}",
                        range(&parameter.kind),
                        parameter.help
                    );
                    writeln!(out, "{}", line.trim_end().replace(char::is_control, " "))?;
                }
            }
        }
        Ok(())
    }
}

fn load(name: PathBuf) -> anyhow::Result<Style> {
    if let Some((name, _)) = BUILT_IN_STYLES
        .iter()
        .find(|style| name.as_os_str() == style.0)
    {
        anyhow::bail!(
            "'{name}' is built in, and has no source or parameters; 'weighted' is a Luau style to start from"
        );
    }
    Ok(Style::load(name)?)
}

fn range(kind: &ParameterKind) -> String {
    match kind {
        ParameterKind::Number { min, max } => format!("{min} to {max}"),
        ParameterKind::Toggle => "true or false".into(),
        ParameterKind::Choice(choices) => choices.join("|"),
        ParameterKind::Color => "a colour".into(),
        ParameterKind::Text => "text".into(),
    }
}
