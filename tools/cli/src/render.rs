//! `drypoint render`

use std::path::PathBuf;

use clap::Args;
use drypoint_studio::{Cameras, DrawingOptions, Source};

const EXAMPLES: &str = "\
Examples:
  drypoint render bust.ply -o bust.png
  drypoint render part.stl --style plain --view front,top -o {view}.svg";

/// Draw models into PNG, SVG, PDF, DXF or JSON files
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Render {
    /// Model files, or sample:NAME
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<Source>,

    /// The file to write; {model} and {view} stand for their names
    #[arg(short, long, value_name = "FILE")]
    out: PathBuf,

    #[command(flatten)]
    options: DrawingOptions,
}

impl Render {
    pub fn run(self) -> anyhow::Result<()> {
        Cameras::new(&self.options.camera)?;
        anyhow::bail!("this build has no writers")
    }
}
