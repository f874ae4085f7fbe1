//! How a model file is recognised without being parsed, and mostly without being read.

use std::path::{Path, PathBuf};
use std::thread;
use std::time::SystemTime;

use drypoint_cache::{EntryInfo, EntryKey, KeyHasher, Model, Stage};
use drypoint_import::ImportError;
use rkyv::{Archive, Deserialize, Serialize};

use crate::stamp::{Stamp, TICK};

/// What was made of a path the last time that it was opened. The next time replaces it.
#[derive(Clone, Debug, Archive, Serialize, Deserialize)]
pub(crate) struct Source {
    /// For people to read.
    name: String,
    /// The model's own file, then its side files.
    pub files: Vec<SourceFile>,
    /// From the model's folder.
    textures: Vec<String>,
    pub model: Model,
}

impl Stage for Source {
    const NAME: &str = "source";
}

#[derive(Clone, Debug, Archive, Serialize, Deserialize)]
pub(crate) struct SourceFile {
    /// From the model's folder; `None` for the model's own file. Models name theirs in text.
    side_name: Option<String>,
    /// The length and hash of the bytes that were parsed. `None` if there were none to read.
    contents: Option<(u64, EntryKey)>,
    /// Present only if it vouches for `contents`: no later write can leave it as it is.
    stamp: Option<Stamp>,
}

fn summary(bytes: &[u8]) -> (u64, EntryKey) {
    let hash = KeyHasher::new("file").with(bytes).finish();
    (bytes.len() as u64, hash)
}

pub(crate) fn folder_of(model: &Path) -> &Path {
    model.parent().unwrap_or(Path::new(""))
}

/// A file's bytes, if it stood still while they were read, with its stamp meanwhile.
pub(crate) struct Reading {
    pub bytes: Result<Vec<u8>, ImportError>,
    pub stamp: Stamp,
    start: SystemTime,
}

impl Reading {
    /// Bytes that were read during a write may be half of one save and half of another.
    pub fn of(path: &Path) -> Option<Self> {
        let (start, stamp) = (SystemTime::now(), Stamp::of(path));
        let bytes = drypoint_import::load(path);
        (Stamp::of(path) == stamp).then_some(Self {
            bytes,
            stamp,
            start,
        })
    }

    fn contents(&self) -> Option<(u64, EntryKey)> {
        self.bytes.as_deref().ok().map(summary)
    }

    fn vouching_stamp(&self) -> Option<Stamp> {
        Some(self.stamp).filter(|stamp| stamp.is_settled_at(self.start))
    }
}

impl SourceFile {
    pub fn own(reading: &Reading) -> Self {
        Self {
            side_name: None,
            contents: reading.contents(),
            stamp: reading.vouching_stamp(),
        }
    }

    pub fn side(model: &Path, path: &Path, bytes: Option<&[u8]>) -> Self {
        let name = path.strip_prefix(folder_of(model)).unwrap_or(path);
        Self {
            side_name: Some(name.to_string_lossy().into()),
            contents: bytes.map(summary),
            stamp: None,
        }
    }

    pub fn path(&self, model: &Path) -> PathBuf {
        let side = self.side_name.as_deref();
        side.map_or_else(|| model.to_owned(), |name| folder_of(model).join(name))
    }

    /// `None` if the file has changed; otherwise whether its stamp was renewed.
    pub fn confirm(&mut self, model: &Path) -> Option<bool> {
        let path = self.path(model);
        let stamp = Stamp::of(&path);
        if self.stamp == Some(stamp) {
            return Some(false);
        }
        if self
            .contents
            .is_some_and(|(length, _)| stamp.length != Some(length))
        {
            return None;
        }
        let reading = Reading::of(&path).filter(|now| now.contents() == self.contents)?;
        self.stamp = reading.vouching_stamp();
        Some(self.stamp.is_some())
    }
}

/// A model that the cache knows.
#[derive(Clone, Debug)]
pub struct Cached {
    pub name: String,
    pub triangles: u64,
    pub parts: usize,
}

impl Cached {
    /// The model that an entry stands for, if it stands for one.
    pub fn of(entry: &EntryInfo) -> Option<Self> {
        let source: Source = entry.peek()?;
        Some(Self {
            name: source.name,
            triangles: source.model.report.triangles,
            parts: source.model.parts.len(),
        })
    }
}

impl Source {
    pub fn new(path: &Path, files: Vec<SourceFile>, textures: Vec<String>, model: Model) -> Self {
        let path = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let name = path.display().to_string();
        Self {
            name,
            files,
            textures,
            model,
        }
    }

    pub fn textures(&self, model: &Path) -> Vec<PathBuf> {
        let names = self.textures.iter();
        names.map(|name| folder_of(model).join(name)).collect()
    }

    /// `None` if any file has changed; otherwise whether this is worth storing anew.
    pub fn confirm(&mut self, model: &Path) -> Option<bool> {
        let mut files = self.files.iter_mut();
        files.try_fold(false, |renewed, file| Some(renewed | file.confirm(model)?))
    }

    /// Side files, and files that were read just after their save, have no stamp to vouch for
    /// them. This gets them one by reading them again, and returns whether it did.
    pub fn settle(&mut self, model: &Path) -> bool {
        let mut doubtful = self.files.iter().filter(|file| file.stamp.is_none());
        if doubtful.any(|file| !Stamp::of(&file.path(model)).is_settled_at(SystemTime::now())) {
            thread::sleep(TICK);
        }
        self.confirm(model) == Some(true)
    }
}
