//! Listing, verifying and evicting. Only files that are named by a key are ever removed, so a
//! store may be pointed at a folder that holds other things.

use std::fs::{self, File};
use std::io::{self, ErrorKind, Read, Seek, Write};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use super::{is_older, lock};
use crate::{EntryError, EntryKey, Stage, Store, entry};

/// Work files that have not changed for so long were left by a process that was killed.
const ABANDONED_AFTER: Duration = Duration::from_secs(600);
const LEDGER_PATIENCE: Duration = Duration::from_secs(1);
/// Eviction frees one part in this many beyond what is needed, so that it is seldom needed.
const SLACK: u64 = 10;

#[derive(Clone, Debug)]
pub struct EntryInfo {
    pub key: EntryKey,
    /// A [`Stage::NAME`](crate::Stage::NAME).
    pub stage: String,
    pub path: PathBuf,
    pub bytes: u64,
    pub last_used: SystemTime,
}

impl EntryInfo {
    fn of(file: &fs::DirEntry) -> Option<Self> {
        let name = file.file_name();
        let (key, stage) = name.to_str()?.split_once('.')?;
        let about = file.metadata().ok().filter(fs::Metadata::is_file)?;
        Some(Self {
            key: EntryKey::from_hex(key)?,
            stage: stage.to_owned(),
            path: file.path(),
            bytes: about.len(),
            last_used: about.modified().ok()?,
        })
    }

    /// Checks every byte.
    pub fn verify(&self) -> Result<(), EntryError> {
        entry::checked_archive(&File::open(&self.path)?, self.key).map(drop)
    }

    /// Reads the entry, if it is a `T`, without counting that as a use.
    pub fn peek<T: Stage>(&self) -> Option<T> {
        let file = (self.stage == T::NAME).then(|| File::open(&self.path));
        entry::read(&file?.ok()?, self.key).ok()
    }

    /// Those who have it open keep it. It is no error if another process was quicker.
    pub fn remove(&self) -> io::Result<()> {
        fs::remove_file(&self.path).or_else(ignore_missing)
    }
}

fn ignore_missing<T: Default>(error: io::Error) -> io::Result<T> {
    match error.kind() {
        ErrorKind::NotFound => Ok(T::default()),
        _ => Err(error),
    }
}

fn keyed_files(folder: &Path) -> io::Result<Vec<EntryInfo>> {
    let describe = |files: fs::ReadDir| files.filter_map(|file| EntryInfo::of(&file.ok()?));
    fs::read_dir(folder)
        .map(|files| describe(files).collect())
        .or_else(ignore_missing)
}

impl Store {
    /// The most recently used comes first.
    pub fn entries(&self) -> io::Result<Vec<EntryInfo>> {
        let mut entries = keyed_files(&self.entries_folder())?;
        entries.sort_by_key(|entry| std::cmp::Reverse((entry.last_used, entry.key)));
        Ok(entries)
    }

    /// Removes everything, and gives the entries that there were.
    pub fn clean(&self) -> io::Result<Vec<EntryInfo>> {
        let entries = self.entries()?;
        entries.iter().try_for_each(EntryInfo::remove)?;
        self.sweep(Duration::ZERO)?;
        fs::remove_file(self.ledger_path()).or_else(ignore_missing)?;
        Ok(entries)
    }

    fn sweep(&self, age: Duration) -> io::Result<()> {
        let files = keyed_files(&self.work_folder())?;
        let mut abandoned = files.iter().filter(|file| is_older(file.last_used, age));
        abandoned.try_for_each(EntryInfo::remove)
    }

    /// Holds an upper bound on the entries' total size, so that a write need not list them.
    fn ledger_path(&self) -> PathBuf {
        self.work_folder().join("drypoint-size")
    }

    /// Books `bytes`, after evicting what must go. Keep the file until the entry is in place.
    pub(super) fn make_room(&self, bytes: u64) -> io::Result<File> {
        // What cannot be swept is no reason to refuse an entry.
        let _ = self.sweep(ABANDONED_AFTER);
        let mut ledger = lock::open_to_lock(&self.ledger_path())?;
        let start = Instant::now();
        lock::acquire(&ledger, || start.elapsed() < LEDGER_PATIENCE);
        let mut booked = [0; 8];
        let room = self.limit - bytes;
        let used = match ledger.read_exact(&mut booked) {
            Ok(()) if u64::from_le_bytes(booked) <= room => u64::from_le_bytes(booked),
            _ => self.evict(room)?,
        };
        ledger.rewind()?;
        ledger.write_all(&(used + bytes).to_le_bytes())?;
        Ok(ledger)
    }

    /// Leaves at most `room` bytes, and says how many.
    fn evict(&self, room: u64) -> io::Result<u64> {
        let entries = self.entries()?;
        let mut used: u64 = entries.iter().map(|entry| entry.bytes).sum();
        let goal = if used > room {
            room - room / SLACK
        } else {
            room
        };
        for entry in entries.iter().rev() {
            // Windows keeps a file that is mapped.
            if used > goal && entry.remove().is_ok() {
                used -= entry.bytes;
            }
        }
        Ok(used)
    }
}
