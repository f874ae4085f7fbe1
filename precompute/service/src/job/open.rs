//! From a file or a scene to a model's parts.

use std::path::Path;
use std::thread;
use std::time::Duration;

use drypoint_cache::{EntryKey, Model};
use drypoint_geometry::{Built, Store, assemble_through};
use drypoint_import::{ImportError, RawScene, Sequence, SideFileObserver};
use rayon::prelude::*;

use super::{Job, WAIT, key_for};
use crate::source::{Reading, Source, SourceFile};
use crate::stamp::Stamp;
use crate::{LoadError, Params, Result};

/// Slower than any machine reads and mends a model.
const LEAST_BYTES_A_SECOND: f64 = 10e6;
const MOST_READS: usize = 100;
const READ_AGAIN_AFTER: Duration = Duration::from_millis(30);

pub(super) fn geometry_key(part: EntryKey) -> EntryKey {
    key_for("geometry").with(&part.0).finish()
}

/// The files are known even where the scene is at fault: mending one may mend it.
type Read<T> = (Vec<SourceFile>, Result<T>);

/// Makes something of a file's bytes.
pub(super) type Parse<'a, T> =
    dyn Fn(&[u8], &mut SideFileObserver) -> std::result::Result<T, ImportError> + Sync + 'a;

/// `None` if the file was being written meanwhile.
fn read_once<T: Send>(path: &Path, parse: &Parse<T>) -> Result<Option<Read<T>>> {
    let Some(reading) = Reading::of(path) else {
        return Ok(None);
    };
    let (bytes, mut sides) = (reading.bytes.as_ref().map_err(Clone::clone)?, Vec::new());
    let mut note =
        |side: &Path, bytes: Option<&[u8]>| sides.push(SourceFile::side(path, side, bytes));
    let (scene, own) = rayon::join(|| parse(bytes, &mut note), || SourceFile::own(&reading));
    sides.insert(0, own);
    // Otherwise it was caught between two writes of one save.
    let is_whole = !reading.stamp.was_written_on(&Stamp::of(path));
    Ok(is_whole.then(|| (sides, scene.map_err(LoadError::from))))
}

impl Store for Job<'_> {
    type Error = LoadError;

    fn find(&self, key: EntryKey) -> Result<Option<Built>> {
        self.go_on()?;
        Ok(Job::find(self, geometry_key(key)))
    }

    fn keep(&self, key: EntryKey, built: &Built) {
        Job::keep(self, geometry_key(key), built);
    }
}

impl Job<'_> {
    /// See [`Loader::open`](crate::Loader::open).
    pub fn open(&mut self, path: &Path, params: &Params) -> Result<Model> {
        let absolute = std::path::absolute(path).unwrap_or_else(|_| path.to_owned());
        let key = key_for("source")
            .with(absolute.as_os_str().as_encoded_bytes())
            .with(params.crease_angle.as_slice())
            .with(&[self.fineness.0])
            .finish();
        self.files = vec![path.to_owned()];
        if self.moment.is_some() || Sequence::name_of(path).is_some() {
            return self.open_animated_file(key, path, params);
        }
        if let Some(model) = self.recall(key, path) {
            return Ok(model);
        }
        // The stamp is a part of the lock, so that work on an older save delays no one.
        let stamp = Stamp::of(path);
        let save = key.then(&format!("{stamp:?}")).finish();
        let seconds = stamp.length.unwrap_or(0) as f64 / LEAST_BYTES_A_SECOND;
        self.alone(save, Duration::from_secs_f64(seconds), |job| {
            let has_waited = job.work.last().is_some_and(|work| work.stage == WAIT);
            match has_waited.then(|| job.recall(key, path)).flatten() {
                Some(model) => Ok(model),
                None => job.import(key, path, params),
            }
        })
    }

    /// See [`Loader::open_scene`](crate::Loader::open_scene).
    pub fn open_scene(&mut self, scene: RawScene, params: &Params) -> Result<Model> {
        let before = self.entries_made();
        let model = self.timed("geometry", |job| assemble_through(job, &scene, params));
        self.parts_built += self.entries_made() - before;
        model
    }

    /// The model as it was last opened, if its files are unchanged and its parts still there.
    fn recall(&mut self, key: EntryKey, path: &Path) -> Option<Model> {
        let (files, textures, model) = self.timed("cache", |job| {
            let mut source: Source = job.loader.store()?.get(key)?;
            let is_renewed = source.confirm(path)?;
            let mut model = source.model.clone();
            model.parts.par_iter_mut().try_for_each(|part| {
                part.geometry = job.find::<Built>(geometry_key(part.key))?.geometry;
                Some(())
            })?;
            let files = source.files.iter().map(|file| file.path(path)).collect();
            let textures = source.textures(path);
            if is_renewed {
                job.remember(key, path, source);
            }
            Some((files, textures, model))
        })?;
        (self.files, self.textures) = (files, textures);
        Some(model)
    }

    fn import(&mut self, key: EntryKey, path: &Path, params: &Params) -> Result<Model> {
        let fineness = self.fineness;
        let (files, scene) = self.timed("read", |job| {
            job.read(path, &|bytes, note| {
                drypoint_import::parse_at(fineness, bytes, path, note)
            })
        })?;
        self.files = files.iter().map(|file| file.path(path)).collect();
        let mut scene = scene?;
        let textures = std::mem::take(&mut scene.textures);
        let model = self.open_scene(scene, params)?;
        let source = Source::new(path, files, textures, model.clone());
        self.textures = source.textures(path);
        self.remember(key, path, source);
        Ok(model)
    }

    pub(super) fn read<T: Send>(&self, path: &Path, parse: &Parse<T>) -> Result<Read<T>> {
        for _ in 0..MOST_READS {
            self.go_on()?;
            // On one of the pool's threads, whose memory the later stages then take over.
            if let Some(read) = rayon::scope(|_| read_once(path, parse))? {
                return Ok(read);
            }
            thread::sleep(READ_AGAIN_AFTER);
        }
        Err(LoadError::Changing(path.to_owned()))
    }

    fn remember(&self, key: EntryKey, path: &Path, mut source: Source) {
        let (path, cancel) = (path.to_owned(), self.cancel.clone());
        self.loader.writer.run(move |store| {
            store.put(key, &source)?;
            match !cancel.is_requested() && source.settle(&path) {
                true => store.put(key, &source),
                false => Ok(()),
            }
        });
    }
}
