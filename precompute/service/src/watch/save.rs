//! When is a save finished? Editors write in place, rename, or delete and write anew, and may
//! take their time over it.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant, SystemTime};

use notify::EventKind;
use notify::event::{AccessKind, AccessMode, ModifyKind, RenameMode};

use super::Cause;
use crate::stamp::Stamp;

/// With no word from its writer, a file is whole when it has not changed for this long.
const QUIET: Duration = Duration::from_millis(100);
/// The same for a file that is open for writing. Only Linux says when one is closed.
const QUIET_WHILE_OPEN: Duration = match cfg!(target_os = "linux") {
    true => Duration::from_secs(5),
    false => QUIET,
};
/// A file that is missing for less was on its way to being saved.
const GONE_AFTER: Duration = Duration::from_millis(400);

/// What an event says of a file.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sign {
    Writing,
    Closed,
    /// It was renamed into place, and so is whole.
    Arrived,
    /// It was made, removed, or renamed away.
    Replaced,
    /// Its stamp will tell.
    Doubt,
}

impl Sign {
    pub fn of(kind: EventKind) -> Option<Self> {
        Some(match kind {
            EventKind::Access(AccessKind::Close(AccessMode::Write)) => Self::Closed,
            // Each half of a rename has had an event of its own.
            EventKind::Access(_) | EventKind::Modify(ModifyKind::Name(RenameMode::Both)) => {
                return None;
            }
            EventKind::Modify(ModifyKind::Data(_)) => Self::Writing,
            EventKind::Modify(ModifyKind::Name(RenameMode::To)) => Self::Arrived,
            EventKind::Modify(ModifyKind::Name(_)) | EventKind::Create(_) => Self::Replaced,
            EventKind::Remove(_) => Self::Replaced,
            _ => Self::Doubt,
        })
    }

    pub fn moves_names(self) -> bool {
        matches!(self, Self::Arrived | Self::Replaced)
    }
}

pub(super) enum Verdict {
    Unchanged,
    AskAgainIn(Duration),
    Changed(Cause),
    Removed,
}

/// One watched file, with its side files.
pub(super) struct Saves {
    /// The file itself comes first.
    files: Vec<PathBuf>,
    /// The stamps at the last verdict. Empty when the next one is owed whatever they are.
    announced: Vec<Stamp>,
    /// The stamps at the last look, and since when they have been so.
    seen: Option<(Vec<Stamp>, Instant)>,
    open: BTreeSet<PathBuf>,
    /// The writer has said that it is done.
    is_finished: bool,
    cause: Cause,
    /// With polling, a file is whole when two polls agree.
    quiet: Duration,
}

impl Saves {
    pub fn new(path: PathBuf, cause: Cause, poll: Option<Duration>) -> Self {
        Self {
            files: vec![path],
            announced: Vec::new(),
            seen: None,
            open: BTreeSet::new(),
            is_finished: false,
            cause,
            quiet: poll.unwrap_or(QUIET).max(QUIET),
        }
    }

    pub fn files(&self) -> &[PathBuf] {
        &self.files
    }

    /// Gives the files that are new to it.
    pub fn set_side_files(&mut self, sides: Vec<PathBuf>) -> Vec<PathBuf> {
        let files: Vec<_> = self.files[..1].iter().cloned().chain(sides).collect();
        let position = |file: &PathBuf| self.files.iter().position(|known| known == file);
        let new = files.iter().filter(|file| position(file).is_none());
        let new = new.cloned().collect();
        if !self.announced.is_empty() {
            let stamp =
                |file| position(file).map_or_else(|| Stamp::of(file), |i| self.announced[i]);
            self.announced = files.iter().map(stamp).collect();
        }
        self.files = files;
        new
    }

    /// Returns whether this has just made the work on the last save stale.
    pub fn hear(&mut self, sign: Sign, file: &Path) -> bool {
        match sign {
            Sign::Doubt => return false,
            // Opened for writing, and not written.
            Sign::Closed if !self.announced.is_empty() => return false,
            Sign::Writing => _ = self.open.insert(file.to_owned()),
            _ => self.open.retain(|open| !open.starts_with(file)),
        }
        self.is_finished = matches!(sign, Sign::Closed | Sign::Arrived);
        self.cause = Cause::Saved;
        self.seen = None;
        !std::mem::take(&mut self.announced).is_empty()
    }

    /// After an overflow, the closing of a file may never be heard of.
    pub fn forget_writers(&mut self) {
        self.open.clear();
    }

    pub fn look(&mut self) -> Verdict {
        let stamps = Stamp::of_all(&self.files);
        if stamps == self.announced {
            return Verdict::Unchanged;
        }
        let since = match self.seen.take() {
            Some((seen, since)) if seen == stamps => since,
            _ => Instant::now(),
        };
        let wait = self.quiet_needed(&stamps).saturating_sub(since.elapsed());
        if !wait.is_zero() {
            self.seen = Some((stamps, since));
            return Verdict::AskAgainIn(wait);
        }
        self.open.clear();
        self.is_finished = false;
        self.announced = stamps;
        let cause = std::mem::replace(&mut self.cause, Cause::Saved);
        match self.announced[0].exists() {
            true => Verdict::Changed(cause),
            false => Verdict::Removed,
        }
    }

    fn quiet_needed(&self, stamps: &[Stamp]) -> Duration {
        let is_old = stamps[0].age_at(SystemTime::now()) > Some(self.quiet);
        if !self.open.is_empty() {
            QUIET_WHILE_OPEN
        } else if self.cause == Cause::Found && is_old {
            Duration::ZERO
        } else if !stamps[0].exists() {
            GONE_AFTER.max(self.quiet)
        } else if self.is_finished {
            Duration::ZERO
        } else if stamps[0].length == Some(0) {
            // Made, and yet to be written.
            QUIET_WHILE_OPEN
        } else {
            self.quiet
        }
    }
}
