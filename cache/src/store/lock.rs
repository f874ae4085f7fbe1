use std::fs::{self, File, TryLockError};
use std::path::{Path, PathBuf};
use std::time::Duration;
use std::{io, thread};

use crate::{EntryKey, Store};

const RETRY_AFTER: Duration = Duration::from_millis(1);

/// Tells others that some work is under way. The system releases it if the process dies.
#[derive(Debug)]
pub struct Lock {
    path: PathBuf,
    _file: File,
}

impl Drop for Lock {
    fn drop(&mut self) {
        // Whoever waits for this file will find the work done, so it needs the name no more.
        let _ = fs::remove_file(&self.path);
    }
}

impl Store {
    /// Waits, for as long as `keep_waiting` says, until no one else is doing the work called
    /// `key`. Look in the store again afterwards, and publish before letting go.
    ///
    /// With `None`, go ahead regardless: the store is read-only, or the holder may be suspended.
    pub fn lock(&self, key: EntryKey, keep_waiting: impl FnMut() -> bool) -> Option<Lock> {
        let path = self.make_work_folder().ok()?.join(format!("{key}.lock"));
        let file = open_to_lock(&path).ok()?;
        acquire(&file, keep_waiting).then(|| Lock { path, _file: file })
    }
}

pub(super) fn open_to_lock(path: &Path) -> io::Result<File> {
    let mut options = File::options();
    options.read(true).write(true).create(true).truncate(false);
    options.open(path)
}

/// The system's blocking lock cannot be given up, so this one asks again and again.
pub(super) fn acquire(file: &File, mut keep_waiting: impl FnMut() -> bool) -> bool {
    loop {
        match file.try_lock() {
            Ok(()) => return true,
            Err(TryLockError::WouldBlock) if keep_waiting() => thread::sleep(RETRY_AFTER),
            Err(_) => return false,
        }
    }
}
