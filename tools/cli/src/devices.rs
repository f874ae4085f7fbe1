//! `drypoint devices`

use std::io::{self, Write};

use clap::Args;
use drypoint_gpu::Adapter;
use drypoint_passes::Route;

const EXAMPLES: &str = "\
Examples:
  drypoint devices

Any part of a name in the list chooses that device: --device llvmpipe.";

/// List the Vulkan devices, the one that is used by default first
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Devices;

impl Devices {
    pub fn run(self) -> anyhow::Result<()> {
        for adapter in Adapter::list()? {
            let about = format!(
                "{:?} device, {:?} pipeline",
                adapter.kind,
                Route::for_device(&adapter)
            );
            writeln!(
                io::stdout(),
                "{}\t{}\t{}",
                adapter.name,
                about.to_lowercase(),
                adapter.driver
            )?;
        }
        Ok(())
    }
}
