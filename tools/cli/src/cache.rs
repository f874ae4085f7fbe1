//! `drypoint cache`

use std::collections::BTreeMap;
use std::io::{self, ErrorKind, Write};

use anyhow::{Context, ensure};
use clap::{Args, Subcommand};
use drypoint_cache::{EntryError, EntryInfo, Store};
use drypoint_service::Cached;
use indicatif::{DecimalBytes, HumanDuration};

use crate::text::{counted, printable};

const EXAMPLES: &str = "\
Examples:
  drypoint cache list
  DRYPOINT_CACHE=scratch/cache drypoint cache clean

DRYPOINT_CACHE names the folder, and DRYPOINT_CACHE_MB limits its size (4000 by default).";

/// List, verify or empty the cache
#[derive(Args)]
#[command(after_help = EXAMPLES)]
pub struct Cache {
    #[command(subcommand)]
    action: Action,
}

#[derive(Subcommand)]
enum Action {
    /// Show the folder, its size by stage, and the models that it knows
    #[command(after_help = "Examples:\n  drypoint cache list")]
    List,
    /// Check every byte, and remove the entries that are damaged; exit 1 if there were any
    #[command(after_help = "Examples:\n  drypoint cache verify")]
    Verify,
    /// Remove every entry
    #[command(after_help = "Examples:\n  drypoint cache clean")]
    Clean,
}

impl Cache {
    pub fn run(self) -> anyhow::Result<()> {
        let store = Store::of_user()?;
        let out = &mut io::stdout().lock();
        let folder = || store.folder().display().to_string();
        match self.action {
            Action::List => list(&store, &store.entries().with_context(folder)?, out)?,
            Action::Verify => verify(&store.entries().with_context(folder)?, out)?,
            Action::Clean => {
                let removed = store.clean().with_context(folder)?;
                writeln!(out, "removed {}", total(&removed))?;
            }
        }
        Ok(())
    }
}

fn total<'a>(entries: impl IntoIterator<Item = &'a EntryInfo>) -> String {
    let sizes: Vec<_> = entries.into_iter().map(|entry| entry.bytes).collect();
    let bytes = DecimalBytes(sizes.iter().sum());
    format!("{bytes} in {}", counted(sizes.len(), "file"))
}

fn list(store: &Store, entries: &[EntryInfo], out: &mut impl Write) -> io::Result<()> {
    let (folder, limit) = (store.folder().display(), DecimalBytes(store.limit()));
    writeln!(out, "{folder}: {}, of at most {limit}", total(entries))?;
    let mut stages = BTreeMap::<_, Vec<_>>::new();
    for entry in entries {
        stages.entry(&entry.stage).or_default().push(entry);
    }
    for (stage, entries) in stages {
        writeln!(out, "  {stage:<10}{}", total(entries))?;
    }
    for entry in entries {
        if let Some(model) = Cached::of(entry) {
            let age = HumanDuration(entry.last_used.elapsed().unwrap_or_default());
            let triangles = counted(model.triangles as usize, "triangle");
            let (name, parts) = (printable(&model.name), counted(model.parts, "part"));
            writeln!(out, "{name}: {triangles}, {parts}, used {age} ago")?;
        }
    }
    Ok(())
}

fn verify(entries: &[EntryInfo], out: &mut impl Write) -> anyhow::Result<()> {
    let mut damaged = 0;
    for entry in entries {
        let path = entry.path.display();
        match entry.verify() {
            Ok(()) => {}
            // Another process has evicted it.
            Err(EntryError::Io(error)) if error.kind() == ErrorKind::NotFound => {}
            Err(fault) => {
                damaged += 1;
                writeln!(out, "{path}: {fault}")?;
                entry.remove().with_context(|| path.to_string())?;
            }
        }
    }
    let files = counted(damaged, "damaged file");
    ensure!(
        damaged == 0,
        "removed {files}; what is needed will be rebuilt"
    );
    Ok(writeln!(out, "{}, all sound", total(entries))?)
}
