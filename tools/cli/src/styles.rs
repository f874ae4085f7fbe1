use std::io::{self, Write};
use std::path::PathBuf;

use clap::{Args, Subcommand};
use drypoint_styles::{ParameterKind, Settings, Style, TYPE_DEFINITIONS, bundled};

/// The styles that are built in, and so have no source.
const BUILT_IN: [(&str, &str); 2] = [
    (
        "ink",
        "The default: important lines suppress their crowded neighbours.",
    ),
    (
        "plain",
        "Contours, creases, borders and intersections, once each, in one pen.",
    ),
];

/// List the styles, or print one to start your own from
#[derive(Args)]
pub struct Styles {
    #[command(subcommand)]
    action: Option<Action>,
}

#[derive(Subcommand)]
enum Action {
    /// Print a style's Luau source
    Show { name: PathBuf },
    /// Check a style, and list what --set can change in it
    Parameters {
        /// A bundled style's name, or a file
        style: PathBuf,
    },
    /// Print the type definitions that editors use for completion and checking
    Types,
}

impl Styles {
    pub fn run(self) -> anyhow::Result<()> {
        let mut out = io::stdout().lock();
        match self.action {
            None => {
                let bundled = bundled().iter().map(|style| (style.name, style.summary()));
                for (name, summary) in BUILT_IN.into_iter().chain(bundled) {
                    writeln!(out, "{name:<13} {summary}")?;
                }
            }
            Some(Action::Show { name }) => out.write_all(load(name)?.source().as_bytes())?,
            Some(Action::Types) => out.write_all(TYPE_DEFINITIONS.as_bytes())?,
            Some(Action::Parameters { style }) => {
                for parameter in load(style)?.outline(&Settings::default())?.parameters {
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
    if let Some((name, _)) = BUILT_IN.iter().find(|style| name.as_os_str() == style.0) {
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
