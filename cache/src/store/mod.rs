//! A folder of immutable entries, shared by any number of processes.
//!
//! Correctness rests on two things alone: an entry gets its name by a rename once it is whole,
//! and it is checked whenever it is opened. Locks only save work.

mod lock;
#[cfg(test)]
mod tests;
mod upkeep;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime};
use std::{env, io};

pub use lock::Lock;
pub use upkeep::EntryInfo;

use crate::{EntryKey, Stage, entry};

/// An entry's time of last use is this coarse, so that a warm open seldom writes to the disk.
const TOUCH_AFTER: Duration = Duration::from_secs(60);
const UNFINISHED: &str = "unfinished";

#[derive(Debug, thiserror::Error)]
pub enum StoreError {
    #[error("DRYPOINT_CACHE_MB must be a whole number of megabytes, not '{0}'")]
    Limit(String),
    #[error("this user has no cache folder; name one in DRYPOINT_CACHE")]
    NoFolder,
}

#[derive(Clone, Debug)]
pub struct Store {
    folder: PathBuf,
    limit: u64,
}

impl Store {
    pub const DEFAULT_LIMIT: u64 = 4_000_000_000;

    /// The folder is made when the first entry is written. `limit` is in bytes.
    pub fn new(folder: impl Into<PathBuf>, limit: u64) -> Self {
        let folder = folder.into();
        Self { folder, limit }
    }

    /// The user's store: in `DRYPOINT_CACHE` or the platform's cache folder, and limited by
    /// `DRYPOINT_CACHE_MB`.
    pub fn of_user() -> Result<Self, StoreError> {
        let setting = |name| env::var_os(name).filter(|value| !value.is_empty());
        let folder = setting("DRYPOINT_CACHE")
            .map(PathBuf::from)
            .or_else(|| Some(dirs::cache_dir()?.join("drypoint")))
            .ok_or(StoreError::NoFolder)?;
        let limit = match setting("DRYPOINT_CACHE_MB") {
            None => Self::DEFAULT_LIMIT,
            Some(text) => {
                let text = text.to_string_lossy();
                let megabytes: u64 = text.parse().map_err(|_| StoreError::Limit(text.into()))?;
                megabytes.saturating_mul(1_000_000)
            }
        };
        Ok(Self::new(folder, limit))
    }

    pub fn folder(&self) -> &Path {
        &self.folder
    }

    pub fn limit(&self) -> u64 {
        self.limit
    }

    /// `None` if the entry is missing, unreadable or damaged: all are mended by a [`Self::put`].
    pub fn get<T: Stage>(&self, key: EntryKey) -> Option<T> {
        let file = File::open(self.entry_path(key, T::NAME)).ok()?;
        let value = entry::read(&file, key).ok()?;
        let last_used = file.metadata().and_then(|about| about.modified()).ok();
        if last_used.is_none_or(|time| is_older(time, TOUCH_AFTER)) {
            // A read-only store serves all the same.
            let _ = file.set_modified(SystemTime::now());
        }
        Some(value)
    }

    /// Publishes an entry, and evicts others if it needs their room. One that alone is larger
    /// than the limit is not kept.
    pub fn put<T: Stage>(&self, key: EntryKey, value: &T) -> io::Result<()> {
        fs::create_dir_all(self.entries_folder())?;
        let (file, unfinished) = tempfile::Builder::new()
            .prefix(&format!("{key}."))
            .suffix(&format!(".{UNFINISHED}"))
            .tempfile_in(self.make_work_folder()?)?
            .into_parts();
        let bytes = entry::write(file, key, value)?;
        if bytes <= self.limit {
            let _ledger = self.make_room(bytes)?;
            unfinished.persist(self.entry_path(key, T::NAME))?;
        }
        Ok(())
    }

    fn entries_folder(&self) -> PathBuf {
        self.folder.join("entries")
    }

    fn entry_path(&self, key: EntryKey, stage: &str) -> PathBuf {
        self.entries_folder().join(format!("{key}.{stage}"))
    }

    /// For locks and unfinished entries.
    fn work_folder(&self) -> PathBuf {
        self.folder.join("work")
    }

    fn make_work_folder(&self) -> io::Result<PathBuf> {
        let folder = self.work_folder();
        fs::create_dir_all(&folder).map(|()| folder)
    }
}

fn is_older(time: SystemTime, age: Duration) -> bool {
    time.elapsed().is_ok_and(|elapsed| elapsed >= age)
}
