//! `drypoint devices`

mod trial;

use std::io::{self, Write};

use anyhow::ensure;
use clap::Args;
use drypoint_gpu::Adapter;
use drypoint_passes::Route;
use trial::Trial;

const EXAMPLES: &str = "\
Examples:
  drypoint devices
  drypoint devices --test  # put its output in a report of a wrong drawing

Any part of a name in the list chooses that device: --device llvmpipe.";

/// List the Vulkan devices, the one that is used by default first
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Devices {
    /// Draw known pictures by each pipeline of each device, and say whether they are right
    #[arg(long)]
    test: bool,
}

impl Devices {
    pub fn run(self) -> anyhow::Result<()> {
        let (adapters, mut are_right) = (Adapter::list()?, true);
        let out = &mut io::stdout();
        for adapter in &adapters {
            let kind = format!("{:?}", adapter.kind).to_lowercase();
            let state = match &adapter.shortfall {
                Some(cause) => format!("not usable: {cause}"),
                None => format!("{} pipeline", Route::for_device(adapter)),
            };
            writeln!(
                out,
                "{}\t{kind} device, {state}\t{}",
                adapter.name, adapter.driver
            )?;
            if self.test && adapter.shortfall.is_none() {
                for route in Route::ALL {
                    are_right &= test(adapter, route, out)?;
                }
            }
        }
        let is_any_usable = adapters.iter().any(|adapter| adapter.shortfall.is_none());
        ensure!(is_any_usable, "none of these devices can be used");
        ensure!(
            are_right,
            "a pipeline does not draw as it should; choose another with --pipeline or --device"
        );
        Ok(())
    }
}

/// Returns whether nothing was wrong.
fn test(adapter: &Adapter, route: Route, out: &mut impl Write) -> io::Result<bool> {
    if let Some(lack) = route.lack(adapter) {
        writeln!(out, "  {route:9}not offered: the device has no {lack}")?;
        return Ok(true);
    }
    let verdicts = match Trial::new(&adapter.name, route).and_then(|mut trial| trial.run()) {
        Ok(verdicts) => verdicts,
        Err(error) => return writeln!(out, "  {route:9}FAILED: {error}").map(|()| false),
    };
    for verdict in &verdicts {
        let word = if verdict.is_right() { "right" } else { "WRONG" };
        let [real_time, exact] = verdict.errors.map(|(share, _)| 100.0 * share);
        writeln!(
            out,
            "  {route:9}{:17}{word}: {real_time:.1}% off in real time, {exact:.1}% in the exact drawing",
            verdict.name
        )?;
    }
    Ok(verdicts.iter().all(trial::Verdict::is_right))
}
