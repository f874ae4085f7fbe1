//! What one build keeps for the next, so that it draws only what is stale.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::LazyLock;

use drypoint_cache::{EntryKey, KeyHasher};
use parking_lot::Mutex;

use crate::output::write_atomically;
use crate::{Error, LoadedModel, Result, Studio};

const FOLDER: &str = ".drypoint-build";

/// A folder beside the figure file, with a file for each key. It can be deleted at any time.
pub(super) struct Kept {
    folder: PathBuf,
    used: Mutex<HashSet<String>>,
}

impl Kept {
    pub fn beside(figure_file: &Path) -> Self {
        Self {
            folder: figure_file
                .with_file_name(FOLDER)
                .join(figure_file.file_name().unwrap_or_default()),
            used: Mutex::default(),
        }
    }

    fn path(&self, key: EntryKey) -> PathBuf {
        self.used.lock().insert(key.to_string());
        self.folder.join(key.to_string())
    }

    pub fn get(&self, key: EntryKey) -> Option<Vec<u8>> {
        fs::read(self.path(key)).ok()
    }

    pub fn put(&self, key: EntryKey, bytes: &[u8]) -> Result<()> {
        write_atomically(&self.path(key), bytes)
    }

    /// Forgets whatever this build has not used, and keeps the rest out of version control.
    pub fn tidy(self) -> Result<()> {
        let used = self.used.into_inner();
        for entry in fs::read_dir(&self.folder)
            .map_err(Error::file(&self.folder))?
            .flatten()
        {
            let name = entry.file_name().to_string_lossy().into_owned();
            if name.len() == 64
                && name.bytes().all(|byte| byte.is_ascii_hexdigit())
                && !used.contains(&name)
            {
                fs::remove_file(entry.path()).map_err(Error::file(&entry.path()))?;
            }
        }
        write_if_changed(&self.folder.join(".gitignore"), b"*\n").map(drop)
    }
}

/// Says whether it wrote. A file that is right already keeps its time, for tools such as `make`.
pub(super) fn write_if_changed(path: &Path, bytes: &[u8]) -> Result<bool> {
    let is_changed = fs::read(path).ok().as_deref() != Some(bytes);
    if is_changed {
        write_atomically(path, bytes)?;
    }
    Ok(is_changed)
}

/// A hash of all that a figure is drawn from. It holds the parts as they are arranged, not the
/// model's file, so a change to a part leaves the figures that lack it fresh.
pub(super) fn key_of(studio: &Studio, loaded: &LoadedModel) -> Result<EntryKey> {
    static PROGRAM: LazyLock<String> = LazyLock::new(|| {
        let built = std::env::current_exe().and_then(|path| path.metadata()?.modified());
        format!("{} {:?}", env!("CARGO_PKG_VERSION"), built.ok())
    });
    let geometry = loaded.models().map(|model| {
        let parts = model.parts.iter().map(|part| (part.key, &part.materials));
        (
            Vec::from_iter(parts),
            &model.instances,
            &model.tree,
            &model.materials,
            &model.trails,
            &model.items,
            model.unit_mm,
        )
    });
    let geometry: Vec<_> = geometry.collect();
    let text = format!(
        "{:?}",
        (&*PROGRAM, studio.options(), &loaded.pictures, geometry)
    );
    let mut hasher = KeyHasher::new("figure").with(text.as_bytes());
    for path in studio.engine().files() {
        hasher = hasher.with(&fs::read(&path).map_err(Error::file(&path))?);
    }
    Ok(hasher.finish())
}
