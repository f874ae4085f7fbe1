//! `drypoint render`

mod follow;
mod report;

use clap::Args;
use drypoint_studio::{Batch, DrawingOptions, Error, Image, Output, Result, Shard, Source, Studio};

use crate::watching::WatchingOptions;
use crate::{INTERRUPTED, exit_on_interrupt};
use report::Report;

const EXAMPLES: &str = "\
Examples:
  drypoint render bust.ply -o bust.png
  drypoint render part.stl --style plain --view front,top -o part-{view}.svg
  drypoint render part.stl --style technical --hidden dashed --page a4 --landscape \\
      --view front,top,right,iso --sheet third-angle --scale auto -o part.pdf
  drypoint render bust.ply --plot --pen 0.3mm --page a4 -o plot.svg
  drypoint render models/ --turntable 8 --size 512x512 -o data/{model}/{view}.png";

/// Draw models into PNG, SVG, PDF, DXF or JSON files
#[derive(Args)]
#[command(after_help = EXAMPLES, mut_arg("poll", |poll| poll.requires("watch")))]
pub struct Render {
    /// Model files, folders of them, or sample:NAME
    #[arg(value_name = "MODEL", required = true)]
    models: Vec<Source>,

    /// The file to write: .png, .svg, .pdf, .dxf or .json, or a .gif or .apng that loops. {model},
    /// {ext}, {view} and {frame} stand for their names. Give it again for more formats
    #[arg(short, long, value_name = "FILE", required = true)]
    out: Vec<String>,

    #[command(flatten)]
    options: DrawingOptions,

    /// Write each pixel's depth too: .png (16 bits) or .npy
    #[arg(long, value_name = "FILE", help_heading = "Batches")]
    depth: Option<String>,

    /// Write each pixel's normal too: .png or .npy
    #[arg(long, value_name = "FILE", help_heading = "Batches")]
    normals: Option<String>,

    /// Write each pixel's part number too: .png (16 bits) or .npy
    #[arg(long, value_name = "FILE", help_heading = "Batches")]
    ids: Option<String>,

    /// Write each view's camera too, as JSON that --cameras reads
    #[arg(long, value_name = "FILE", help_heading = "Batches")]
    camera_out: Option<String>,

    /// Leave out the views whose files are all there already
    #[arg(long, help_heading = "Batches")]
    skip_existing: bool,

    /// Do only share I of N, counted from 1
    #[arg(long, value_name = "I/N", help_heading = "Batches")]
    shard: Option<Shard>,

    /// Draw again on every save of a model or the style, until interrupted
    #[arg(long, help_heading = "Batches", conflicts_with_all = ["shard", "skip_existing"])]
    watch: bool,

    #[command(flatten, next_help_heading = "Batches")]
    watching: WatchingOptions,
}

impl Render {
    pub fn run(self) -> anyhow::Result<()> {
        exit_on_interrupt(if self.watch { 0 } else { INTERRUPTED })?;
        let studio = Studio::new(self.options.clone())?;
        let mut batch = self.batch(&studio)?;
        if self.watch {
            return self.follow(studio);
        }
        if let Some(shard) = self.shard {
            if batch.has_loops() {
                let cause = "one --shard cannot write a file that loops; put {frame} or {view} in a PNG's name";
                return Err(Error::Usage(cause.into()).into());
            }
            batch.keep_shard(shard);
        }
        if self.skip_existing {
            batch.keep_missing();
        }
        let report = Report::new(batch.len());
        batch.run(&studio, &|event| report.handle(event))?;
        report.outcome()
    }

    fn batch(&self, studio: &Studio) -> Result<Batch> {
        let drawings = self.out.iter().map(|name| Output::drawing(name));
        let images = [
            (Image::Depth, &self.depth),
            (Image::Normals, &self.normals),
            (Image::Ids, &self.ids),
        ];
        let images = images
            .into_iter()
            .filter_map(|(image, name)| Some(Output::image(image, name.as_ref()?)));
        let outputs = drawings
            .chain(images)
            .chain(self.camera_out.as_deref().map(Output::camera));
        Batch::new(studio, &self.models, outputs.collect::<Result<_>>()?)
    }
}
