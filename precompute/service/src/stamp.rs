use std::fs::{self, Metadata};
use std::path::{Path, PathBuf};
use std::time::{Duration, SystemTime, UNIX_EPOCH};

use rkyv::{Archive, Deserialize, Serialize};

/// File systems read a coarse clock: two writes closer than this may get the same time.
pub(crate) const TICK: Duration = Duration::from_millis(if cfg!(windows) { 16 } else { 10 });
/// The same, where times are whole seconds.
const COARSE_TICK: Duration = Duration::from_secs(2);

/// What the file system says of a file without reading it. A missing file has the default.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Archive, Serialize, Deserialize)]
pub(crate) struct Stamp {
    pub length: Option<u64>,
    modified: Duration,
    /// Unlike `modified`, no program can set this back.
    changed: Duration,
    identity: [u64; 2],
}

fn since_epoch(time: SystemTime) -> Duration {
    time.duration_since(UNIX_EPOCH).unwrap_or_default()
}

#[cfg(unix)]
fn change_and_identity(about: &Metadata) -> Option<(Duration, [u64; 2])> {
    use std::os::unix::fs::MetadataExt;
    let changed = Duration::new(about.ctime().try_into().ok()?, about.ctime_nsec() as u32);
    Some((changed, [about.dev(), about.ino()]))
}

#[cfg(not(unix))]
fn change_and_identity(_: &Metadata) -> Option<(Duration, [u64; 2])> {
    None
}

impl Stamp {
    /// Links are followed.
    pub fn of(path: &Path) -> Self {
        let Ok(about) = fs::metadata(path) else {
            return Self::default();
        };
        let modified = about.modified().map(since_epoch).unwrap_or_default();
        let (changed, identity) = change_and_identity(&about).unwrap_or((modified, [0; 2]));
        Self {
            length: Some(about.len()),
            modified,
            changed,
            identity,
        }
    }

    pub fn of_all(paths: &[PathBuf]) -> Vec<Self> {
        paths.iter().map(|path| Self::of(path)).collect()
    }

    pub fn exists(&self) -> bool {
        self.length.is_some()
    }

    /// Whether `later` shows this very file, changed.
    pub fn was_written_on(&self, later: &Self) -> bool {
        self.identity == later.identity && self != later
    }

    /// How long before `time` the file last changed. `None` if it was later.
    pub fn age_at(&self, time: SystemTime) -> Option<Duration> {
        since_epoch(time).checked_sub(self.changed)
    }

    /// Whether any write after `time` is bound to give the file another stamp.
    pub fn is_settled_at(&self, time: SystemTime) -> bool {
        let is_coarse = self.changed.subsec_nanos() == 0;
        self.age_at(time) >= Some(if is_coarse { COARSE_TICK } else { TICK })
    }
}

/// Whether `path` may have been written, made or removed since `time`.
pub(crate) fn may_have_changed(path: &Path, time: SystemTime) -> bool {
    let nearest = path.ancestors().map(Stamp::of).find(Stamp::exists);
    nearest.is_some_and(|stamp| !stamp.is_settled_at(time))
}
