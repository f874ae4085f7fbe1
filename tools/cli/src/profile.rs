//! `drypoint profile`

use std::io::{self, Write};
use std::path::PathBuf;

use clap::Args;
use drypoint_studio::{DrawingOptions, Profile as Measured, Source, Studio};

use crate::text::say;
use crate::{INTERRUPTED, exit_on_interrupt};

const EXAMPLES: &str = "\
Examples:
  drypoint profile bust.ply --pipeline raster
  drypoint profile bust.ply --frames 20 --trace frames.json  # open it in Perfetto";

/// Time the real-time passes, with the camera moving every frame
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Profile {
    /// A model file, or sample:NAME
    #[arg(value_name = "MODEL")]
    model: Source,

    /// How many frames to time, evenly round the model
    #[arg(long, value_name = "N", default_value_t = 60)]
    #[arg(value_parser = clap::value_parser!(u32).range(1..=100_000))]
    frames: u32,

    /// Print JSON
    #[arg(long)]
    json: bool,

    /// Write the frames as CPU and GPU tracks of a Chrome trace
    #[arg(long, value_name = "FILE")]
    trace: Option<PathBuf>,

    #[command(flatten)]
    drawing: DrawingOptions,
}

impl Profile {
    pub fn run(self) -> anyhow::Result<()> {
        exit_on_interrupt(INTERRUPTED)?;
        let studio = Studio::new(self.drawing)?;
        let loaded = studio.open(self.model)?;
        let profile = studio.engine().profile(&loaded, self.frames)?;
        if let Some(note) = &profile.note {
            say(format_args!("note: {note}"));
        }
        if let Some(path) = &self.trace {
            studio.write(&loaded, path, profile.trace().to_string().as_bytes())?;
        }
        let mut out = io::stdout().lock();
        if self.json {
            writeln!(out, "{}", serde_json::to_string(&profile)?)?;
        } else {
            print_table(&mut out, &profile)?;
        }
        Ok(())
    }
}

fn print_table(out: &mut impl Write, profile: &Measured) -> io::Result<()> {
    writeln!(out, "{}, {} pipeline", profile.device, profile.pipeline)?;
    writeln!(
        out,
        "{} faces, {} segments, {} samples; it copies at {:.0} GB/s\n",
        profile.faces, profile.segments, profile.samples, profile.gigabytes_a_second
    )?;
    let alone = if profile.note.is_some() {
        "  alone, ms"
    } else {
        ""
    };
    writeln!(
        out,
        "pass        least MB  floor, ms  timestamps, ms{alone}"
    )?;
    for pass in &profile.passes {
        let alone = pass
            .alone_ms
            .map(|ms| format!("{ms:11.3}"))
            .unwrap_or_default();
        let (name, megabytes) = (pass.name, pass.least_bytes as f64 / 1e6);
        writeln!(
            out,
            "{name:12}{megabytes:8.2}{:11.3}{:16.3}{alone}",
            pass.floor_ms, pass.gpu_ms
        )?;
    }
    let frame = profile.frame_ms;
    writeln!(
        out,
        "\nframe: median {:.3} ms, 99th percentile {:.3} ms",
        frame.median, frame.p99
    )
}
