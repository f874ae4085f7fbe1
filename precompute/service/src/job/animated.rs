//! Animations that have been read and mended at rest, so that each moment costs only its pose.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use drypoint_cache::{EntryKey, KeyHasher, Model};
use drypoint_import::{Frame, ImportError, Motion, RawScene, Sequence};
use parking_lot::Mutex;

use super::{Deformable, Job};
use crate::source::{SourceFile, folder_of};
use crate::{Moment, Params, Result};

/// A batch draws one animation while it opens the next, and a program may turn between a few.
const MOST_KEPT: usize = 4;

struct Animated {
    rest: Deformable,
    motion: Motion,
    /// Empty for one that no file holds.
    files: Files,
}

#[derive(Default)]
struct Files {
    /// The model's own. Of a sequence it is the first.
    path: PathBuf,
    sources: Mutex<Vec<SourceFile>>,
    textures: Vec<PathBuf>,
}

impl Files {
    fn are_unchanged(&self) -> bool {
        // Hashing may wait for the pool's threads, so it is done under no lock.
        let mut sources = self.sources.lock().clone();
        let are_unchanged = (sources.iter_mut()).all(|file| file.confirm(&self.path).is_some());
        *self.sources.lock() = sources;
        are_unchanged
    }

    fn paths(&self) -> Vec<PathBuf> {
        let sources = self.sources.lock();
        sources.iter().map(|file| file.path(&self.path)).collect()
    }
}

/// The latest that a loader has opened, the newest last.
#[derive(Default)]
pub(crate) struct Animations(Mutex<Vec<(EntryKey, Arc<Animated>)>>);

impl Animations {
    fn find(&self, key: EntryKey) -> Option<Arc<Animated>> {
        let known = self.0.lock().iter().find(|own| own.0 == key)?.1.clone();
        (known.files.are_unchanged() && !known.motion.is_outdated()).then_some(known)
    }

    fn keep(&self, key: EntryKey, animated: &Arc<Animated>) {
        let mut kept = self.0.lock();
        kept.retain(|own| own.0 != key);
        if kept.len() == MOST_KEPT {
            kept.remove(0);
        }
        kept.push((key, animated.clone()));
    }
}

impl Job<'_> {
    /// The model at the job's moment, for an animation that no file holds. `read` is called unless
    /// the loader still has the animation that `name` stands for.
    pub fn open_animated(
        &mut self,
        name: &[u8],
        params: &Params,
        read: impl FnOnce(&Moment) -> std::result::Result<(RawScene, Motion), ImportError>,
    ) -> Result<Model> {
        let key = KeyHasher::new("in memory").with(name);
        let key = key.with(params.crease_angle.as_slice()).finish();
        self.open_moment(key, params, |job, moment| {
            let (scene, motion) = job.timed("read", |_| read(moment))?;
            Ok((scene, motion, Files::default()))
        })
    }

    /// A sequence with no moment is at its first file.
    pub(super) fn open_animated_file(
        &mut self,
        key: EntryKey,
        path: &Path,
        params: &Params,
    ) -> Result<Model> {
        self.open_moment(key, params, |job, moment| {
            let sequence = Sequence::find(path)?;
            let own = sequence.as_ref().map_or(path, Sequence::first);
            let (sources, parsed) = job.timed("read", |job| {
                job.read(own, &|bytes, note| match sequence.clone() {
                    Some(sequence) => sequence.parse(bytes, moment, note),
                    None => drypoint_import::parse_animated(moment, bytes, path, note),
                })
            })?;
            let mut files = Files {
                path: own.to_owned(),
                sources: sources.into(),
                textures: Vec::new(),
            };
            job.files = files.paths();
            let (scene, motion) = parsed?;
            let textures = scene.textures.iter();
            files.textures = textures.map(|name| folder_of(own).join(name)).collect();
            Ok((scene, motion, files))
        })
    }

    fn open_moment(
        &mut self,
        source: EntryKey,
        params: &Params,
        read: impl FnOnce(&mut Self, &Moment) -> Result<(RawScene, Motion, Files)>,
    ) -> Result<Model> {
        let moment = self.moment.clone().unwrap_or_default();
        let clip = format!("{:?} {:?}", moment.clip, moment.fps);
        let key = source.then("clip").with(clip.as_bytes()).finish();
        let animated = match self.loader.animations.find(key) {
            Some(known) => known,
            None => {
                let (scene, motion, files) = read(self, &moment)?;
                let rest = self.open_deformable(scene, |mesh| motion.deforms(mesh), params)?;
                let animated = Arc::new(Animated {
                    rest,
                    motion,
                    files,
                });
                self.loader.animations.keep(key, &animated);
                animated
            }
        };
        let Animated {
            rest,
            motion,
            files,
        } = &*animated;
        (self.files, self.textures) = (files.paths(), files.textures.clone());
        match self.timed("pose", |_| motion.frame(rest.scene(), moment.time))? {
            Frame::Posed(pose) => {
                self.pose(rest, &pose, || Ok(motion.scene(rest.scene(), moment.time)?))
            }
            Frame::Other(scene) => self.mend_anew(rest, &scene),
        }
    }
}
