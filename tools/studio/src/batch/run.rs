//! One thread loads the next model while the others draw, encode and write.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::thread;

use drypoint_gpu::GpuError;
use drypoint_marks::{Travel, write};
use drypoint_service::Cancel;
use parking_lot::Mutex;

use super::loops::Loops;
use super::{Batch, Content, Job};
use crate::options::{MotionOptions, Scale};
use crate::output::{Identities, Inputs, identity, write_atomically};
use crate::{Error, Format, Images, LoadedModel, Result, Source, Studio, params};

/// What a running batch has to tell. Events come from any thread.
pub enum Event<'a> {
    /// A model is ready, and its pictures are about to be drawn.
    Loaded(&'a Source, &'a LoadedModel),
    /// A picture's files are in place.
    Written {
        files: &'a [PathBuf],
        /// Why the drawing is empty, if it is.
        why_empty: Option<String>,
        /// What is missing from its annotation.
        warnings: &'a [String],
        /// How far the pen goes, if it is a plot.
        travel: Option<Travel>,
        /// What `--scale auto` came to.
        chosen_scale: Option<Scale>,
    },
    /// This many pictures are lost to a fault. The rest go on.
    Failed { error: Error, pictures: usize },
}

impl Batch {
    /// Makes the pictures. A fault that would meet every one of them ends it, and is returned.
    pub fn run(&self, studio: &Studio, tell: &(dyn Fn(Event) + Sync)) -> Result<()> {
        if self.jobs.is_empty() {
            return Ok(());
        }
        self.spare_each_others_files(studio)?;
        let (fatal, has_stopped) = (Mutex::new(None), AtomicBool::new(false));
        let is_going = || !has_stopped.load(Ordering::Relaxed);
        let fail = |error: Error, pictures: usize| {
            if dooms_the_rest(&error) {
                has_stopped.store(true, Ordering::Relaxed);
                fatal.lock().get_or_insert(error);
            } else {
                tell(Event::Failed { error, pictures });
            }
        };
        let loops = Loops::new(&self.loops);
        let make = |(loaded, job): (Arc<LoadedModel>, Job)| {
            if is_going()
                && let Err(error) = self.make(studio, (&loaded, job), &loops, tell)
            {
                fail(error, 1);
            }
        };
        let by_model = self
            .jobs
            .chunk_by(|a, b| a.0 == b.0)
            .take_while(|_| is_going());
        let loaded = by_model.filter_map(|jobs| {
            let source = &self.models[jobs[0].0].source;
            let loaded = self
                .load(studio, source, jobs)
                .map_err(|error| fail(error, jobs.len()));
            let loaded = Arc::new(loaded.ok()?);
            // Every frame would repeat the same warnings.
            if self.models[jobs[0].0]
                .frame
                .as_ref()
                .is_none_or(|own| own.1 == 0)
            {
                tell(Event::Loaded(source, &loaded));
            }
            Some(jobs.iter().map(move |&job| (loaded.clone(), job)))
        });

        thread::scope(|scope| {
            // The device opens while the first model loads.
            scope.spawn(|| studio.engine().warm_up());
            if self.jobs.len() == 1 {
                return loaded.flatten().for_each(make);
            }
            // Threads of their own, not the pool's: they block on the device and the disk, so each
            // core has two.
            let workers = (2 * rayon::current_num_threads()).min(self.jobs.len().max(1));
            // Nothing waits in the queue, since each pose there would hold its memory.
            let (queue, waiting) = crossbeam::channel::bounded(0);
            for waiting in std::iter::repeat_n(waiting, workers) {
                scope.spawn(move || waiting.into_iter().for_each(make));
            }
            // It fails only when every worker has panicked, which the scope then reports.
            let _ = loaded.flatten().try_for_each(move |job| queue.send(job));
        });
        fatal.into_inner().map_or(Ok(()), Err)
    }

    /// One model's picture may have the name of another's texture, which only opening that one
    /// tells. That is worth it only if an output is there already, in or below the model's folder.
    fn spare_each_others_files(&self, studio: &Studio) -> Result<()> {
        if self.models.len() < 2 {
            return Ok(());
        }
        let outputs = self.jobs.iter().flat_map(|&job| self.paths(job));
        let taken: Vec<PathBuf> = outputs.filter(|path| path.exists()).collect();
        let places: Vec<PathBuf> = taken.iter().map(|path| identity(path)).collect();
        let folders: HashSet<_> = places.iter().flat_map(|path| path.ancestors()).collect();
        let is_near = |model: &&Path| {
            identity(model)
                .parent()
                .is_some_and(|f| folders.contains(f))
        };
        let firsts = self
            .models
            .iter()
            .filter(|model| model.frame.as_ref().is_none_or(|own| own.1 == 0));
        let models = firsts.filter_map(|model| model.source.path());
        let named = models.filter(is_near).flat_map(|model| {
            let mut job = studio.loader().job(Cancel::default());
            // A fault is met again when the model's turn comes.
            _ = job.open(model, &params(studio.options().mending));
            [job.files, job.textures].concat()
        });
        let (inputs, mut identities) = (Inputs::new(named), Identities::default());
        taken
            .iter()
            .try_for_each(|path| inputs.check_among(path, &mut identities).map(drop))
    }

    fn load(&self, studio: &Studio, source: &Source, jobs: &[Job]) -> Result<LoadedModel> {
        let loaded = match &self.models[jobs[0].0].frame {
            Some((animation, frame)) => studio.open_frame(animation, *frame)?,
            None => studio
                .animation(source)
                .and_then(|_| studio.open(source.clone()))?,
        };
        // Its side files and textures are known only now.
        if loaded.files.len() > 1 {
            let (inputs, mut identities) = (Inputs::new(&loaded.files), Identities::default());
            for path in jobs.iter().flat_map(|&job| self.paths(job)) {
                inputs.check_among(&path, &mut identities)?;
            }
        }
        Ok(loaded)
    }

    fn make(
        &self,
        studio: &Studio,
        (loaded, job): (&LoadedModel, Job),
        loops: &Loops,
        tell: &dyn Fn(Event),
    ) -> Result<()> {
        let picture = &loaded.pictures[job.1];
        let mut encoder = studio.print(loaded, picture);
        let mut images = Images::new(loaded, picture, studio.options().flat);
        let files: Vec<PathBuf> = self.paths(job).collect();
        for (output, path) in self.outputs.iter().zip(&files) {
            let bytes = match output.content {
                Content::Drawing(format) => encoder.encode(format)?,
                Content::Image(image, format) => images.encode(image, format)?,
                Content::Camera => images.camera(),
                Content::Loop(format) => {
                    let Some(frames) = loops.add(path, job, encoder.encode(Format::Png)?) else {
                        continue;
                    };
                    write::animation(
                        format,
                        &frames,
                        studio
                            .options()
                            .motion
                            .fps
                            .unwrap_or(MotionOptions::USUAL_FPS),
                    )?
                }
            };
            write_atomically(path, &bytes)?;
        }
        tell(Event::Written {
            files: &files,
            why_empty: encoder.why_empty(),
            warnings: encoder.warnings(),
            travel: encoder.travel(),
            chosen_scale: picture.chosen_scale,
        });
        Ok(())
    }
}

fn dooms_the_rest(error: &Error) -> bool {
    match error {
        Error::Gpu(error) => !matches!(error, GpuError::OutOfMemory | GpuError::TooLarge { .. }),
        Error::File { cause, .. } => matches!(
            cause.kind(),
            ErrorKind::StorageFull | ErrorKind::QuotaExceeded | ErrorKind::ReadOnlyFilesystem
        ),
        other => other.is_usage(),
    }
}
