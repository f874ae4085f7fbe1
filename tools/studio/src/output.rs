//! Writes files so that no failure leaves a partial one, and none replaces an input.

use std::collections::{HashMap, HashSet};
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::{self, Write};
use std::path::{Component, Path, PathBuf};

use parking_lot::RwLock;

use crate::{Error, Result};

/// Held for reading while a draft exists.
static DRAFTS: RwLock<()> = RwLock::new(());

/// Writes a draft beside `path` and renames it. Missing folders are made, a link is followed, and
/// an earlier file's permissions are kept.
pub(crate) fn write_atomically(path: &Path, bytes: &[u8]) -> Result<()> {
    let _writing = DRAFTS.read();
    replace(path, bytes).map_err(Error::file(path))
}

/// Writes a file whole or not at all, and refuses to replace any of `inputs`.
pub fn write_sparing(
    inputs: impl IntoIterator<Item = impl AsRef<Path>>,
    path: &Path,
    bytes: &[u8],
) -> Result<()> {
    Inputs::new(inputs).check(path)?;
    write_atomically(path, bytes)
}

fn replace(path: &Path, bytes: &[u8]) -> io::Result<()> {
    let (path, permissions) = match fs::metadata(path) {
        Ok(old) if !old.is_file() => return Err(io::Error::other("it is not a regular file")),
        Ok(old) if old.permissions().readonly() => return Err(io::Error::other("it is read-only")),
        Ok(old) => (path.canonicalize()?, Some(old.permissions())),
        Err(_) => (resolved(path, MOST_LINKS), None),
    };
    let folder = path.parent().unwrap_or(Path::new("."));
    if !folder.as_os_str().is_empty() && !folder.is_dir() {
        fs::create_dir_all(folder).map_err(|error| {
            let cause = format!("its folder cannot be made: {error}");
            io::Error::new(error.kind(), cause)
        })?;
    }
    let mut draft = tempfile::Builder::new();
    let mut draft = draft
        .prefix(".drypoint-")
        .make_in(folder, |path| File::create_new(path))?;
    draft.as_file_mut().write_all(bytes)?;
    if let Some(permissions) = permissions {
        draft.as_file().set_permissions(permissions)?;
        // Or a power cut could leave neither file. A new one has nothing to lose, and waiting for
        // the disk would slow a batch by a third.
        draft.as_file().sync_data()?;
    }
    draft.persist(path)?;
    Ok(())
}

/// Ends the process as soon as no draft is left lying about.
pub fn exit_between_writes(status: i32) -> ! {
    let _none_open = DRAFTS.write();
    std::process::exit(status)
}

/// As many as Linux follows. A longer chain is a loop.
const MOST_LINKS: usize = 40;

/// A path with no links in it. Unlike `canonicalize`, it follows a link to what is not there yet.
fn resolved(path: &Path, links_left: usize) -> PathBuf {
    path.canonicalize().unwrap_or_else(|_| {
        let mut components = path.components();
        let last = components.next_back();
        let folder = components.as_path();
        match (last, fs::read_link(path)) {
            (_, Ok(target)) if links_left > 0 => resolved(&folder.join(target), links_left - 1),
            (Some(Component::Normal(name)), _) => resolved(folder, links_left).join(name),
            (Some(Component::ParentDir), _) => resolved(folder, links_left).with_file_name(""),
            _ => Path::new(".").canonicalize().unwrap_or_default().join(path),
        }
    })
}

/// One spelling for every way to name a file, whether or not it exists yet.
pub(crate) fn identity(path: &Path) -> PathBuf {
    in_one_case(resolved(path, MOST_LINKS))
}

/// Finds the [`identity`] of many files at one moment. The new files of one folder share the work.
#[derive(Default)]
pub(crate) struct Identities(HashMap<OsString, PathBuf>);

impl Identities {
    pub fn of(&mut self, path: &Path) -> PathBuf {
        match (path.parent(), path.file_name()) {
            (Some(folder), Some(name)) if path.symlink_metadata().is_err() => {
                let known = self.0.entry(folder.into());
                let folder = known.or_insert_with(|| resolved(folder, MOST_LINKS));
                in_one_case(folder.join(name))
            }
            _ => identity(path),
        }
    }
}

fn in_one_case(real: PathBuf) -> PathBuf {
    // Their usual file systems ignore case.
    if cfg!(any(target_os = "macos", windows)) {
        real.as_os_str().to_ascii_lowercase().into()
    } else {
        real
    }
}

/// Files that no output may replace.
pub(crate) struct Inputs(HashSet<PathBuf>);

impl Inputs {
    pub fn new(paths: impl IntoIterator<Item = impl AsRef<Path>>) -> Self {
        Self(
            paths
                .into_iter()
                .map(|path| identity(path.as_ref()))
                .collect(),
        )
    }

    pub fn holds(&self, path: &Path) -> bool {
        self.0.contains(&identity(path))
    }

    /// Refuses an output that is one of them, and returns the [`identity`] of any other.
    pub fn check(&self, output: &Path) -> Result<PathBuf> {
        self.check_among(output, &mut Identities::default())
    }

    /// As [`Self::check`], for one of many outputs.
    pub fn check_among(&self, output: &Path, identities: &mut Identities) -> Result<PathBuf> {
        let identity = identities.of(output);
        if self.0.contains(&identity) {
            let output = output.display();
            return Err(Error::Usage(format!(
                "{output} is an input, and would be overwritten"
            )));
        }
        Ok(identity)
    }
}
