//! The system's watches. They are on folders, since a watch on a file dies at a save by rename.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use notify::{Config, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher as _};

/// A folder is not told when one above it moves, so this many are watched over each file.
const FOLDERS_ABOVE: usize = 3;

pub(super) struct Folders {
    watcher: RecommendedWatcher,
    watched: BTreeMap<PathBuf, RecursiveMode>,
}

impl Folders {
    pub fn new(handler: impl notify::EventHandler) -> notify::Result<Self> {
        // Not the events of reading: the watcher would feed itself.
        let config = Config::default()
            .with_event_kinds(EventKindMask::CORE | EventKindMask::ACCESS_CLOSE)
            .with_follow_symlinks(false);
        Ok(Self {
            watcher: RecommendedWatcher::new(handler, config)?,
            watched: BTreeMap::new(),
        })
    }

    /// Sees to it that `path` is heard of when it changes, or comes to be.
    pub fn watch_above(&mut self, path: &Path) -> notify::Result<()> {
        let nearest_folder = || path.ancestors().skip(1).find(|folder| folder.is_dir());
        let mut watched = None;
        // A folder may be made in the nearest one just before the watch begins.
        while let Some(folder) = nearest_folder().filter(|&folder| Some(folder) != watched) {
            self.watch(folder, RecursiveMode::NonRecursive)?;
            for above in folder.ancestors().take(FOLDERS_ABOVE).skip(1) {
                // These may well be closed to the user.
                let _ = self.watch(above, RecursiveMode::NonRecursive);
            }
            watched = Some(folder);
        }
        Ok(())
    }

    pub fn watch(&mut self, folder: &Path, mode: RecursiveMode) -> notify::Result<()> {
        let is_tree = |folder| self.watched.get(folder) == Some(&RecursiveMode::Recursive);
        if self.watched.get(folder) == Some(&mode) || folder.ancestors().any(is_tree) {
            return Ok(());
        }
        match self.watcher.watch(folder, mode) {
            Ok(()) => _ = self.watched.insert(folder.to_owned(), mode),
            Err(error) if folder.is_dir() => return Err(error),
            Err(_) => {}
        }
        Ok(())
    }

    /// Forgets the watches at and below `path`, which now names something else, or nothing.
    pub fn forget(&mut self, path: &Path) {
        let from_here = self.watched.range(path.to_owned()..).map(|(key, _)| key);
        let below = from_here.take_while(|folder| folder.starts_with(path));
        for folder in below.cloned().collect::<Vec<_>>() {
            self.watched.remove(&folder);
            // The system may have dropped it already.
            let _ = self.watcher.unwatch(&folder);
        }
    }

    /// Returns once the folders that have been announced are watched too: a new folder is
    /// announced first, and what is written to it in between is never heard of.
    pub fn catch_up(&self) {
        let _ = self.watcher.watched_paths();
    }
}
