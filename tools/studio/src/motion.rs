//! The frames of a model's animation, under a camera that holds still.

use drypoint_cache::{Clip, Model};
use drypoint_service::{Cancel, Job, Loader, Moment};
use glam::DVec3;
use rayon::prelude::*;

use crate::options::{MendingOptions, MotionOptions};
use crate::{DrawingOptions, LoadedModel, Picture, Result, Source, Studio, arrange};

/// The camera is fitted to the poses at the ends of so many equal steps, whatever the frame rate.
/// The margin covers the moments between.
const FITTED_STEPS: u32 = 16;

/// The moment that the options ask for, if they ask for one.
pub fn moment(options: &MotionOptions) -> Option<Moment> {
    (options.animation.is_some() || options.time.is_some()).then(|| Moment {
        clip: options.animation.clone(),
        time: options.time.unwrap_or(0.0),
        fps: options.fps,
    })
}

/// Poses from all through a clip, to which a camera is fitted.
pub struct Sweep {
    poses: Vec<Model>,
    seconds: f64,
}

impl Sweep {
    /// Of the clip that `moment` lies in.
    pub fn new(
        loader: &Loader,
        source: &Source,
        mending: MendingOptions,
        moment: Moment,
    ) -> Result<Self> {
        let pose = |time: f64| {
            let (mut job, moment) = (loader.job(Cancel::default()), moment.clone());
            job.moment = Some(Moment { time, ..moment });
            source.open(&mut job, mending)
        };
        let first = pose(0.0)?;
        let clips = &first.report.clips;
        let seconds = Clip::find(clips, moment.clip.as_deref()).map_or(0.0, |k| clips[k].seconds);
        let at_step = |step: u32| pose(seconds * f64::from(step) / f64::from(FITTED_STEPS));
        let later: Vec<_> = (1..=FITTED_STEPS).into_par_iter().map(at_step).collect();
        let poses = std::iter::once(Ok(first))
            .chain(later)
            .collect::<Result<_>>()?;
        Ok(Self { poses, seconds })
    }

    /// One model that holds every pose, each arranged as the options say.
    pub fn arranged(&self, options: &DrawingOptions) -> Result<Model> {
        let mut swept = arrange(options, &self.poses[0])?;
        for pose in &self.poses[1..] {
            add_pose(&mut swept, arrange(options, pose)?);
        }
        Ok(swept)
    }
}

/// A model's animation, as `--animation` and `--fps` ask for it.
#[derive(Clone, Debug)]
pub struct Animation {
    source: Source,
    fps: f64,
    /// Its last moment is left out, since in a loop that is the first again.
    pub frames: u32,
    /// Round every pose, as [`Model::subject`].
    subject: [DVec3; 2],
    pictures: Vec<Picture>,
}

impl Studio {
    /// `None` without `--fps`, and for a turntable that names no animation, which only turns.
    pub fn animation(&self, source: &Source) -> Result<Option<Animation>> {
        let (options, motion) = (self.options(), &self.options().motion);
        let only_turns = options.camera.turntable.is_some() && motion.animation.is_none();
        let Some(fps) = motion.fps.filter(|_| !only_turns) else {
            return Ok(None);
        };
        let sweep = Sweep::new(self.loader(), source, options.mending, self.moment_at(0.0))?;
        let swept = sweep.arranged(options)?;
        Ok(Some(Animation {
            source: source.clone(),
            fps,
            // Keys' times are stored in single precision.
            frames: ((sweep.seconds * fps - 1e-3).ceil() as u32).max(1),
            subject: swept.subject,
            pictures: self.engine().pictures(&swept)?,
        }))
    }

    /// One frame, counted from 0. It depends on its time alone, so frames may be drawn in any order.
    pub fn open_frame(&self, animation: &Animation, frame: u32) -> Result<LoadedModel> {
        let read = |job: &mut Job| {
            job.moment = Some(self.moment_at(f64::from(frame) / animation.fps));
            let mut model = animation.source.open(job, self.options().mending)?;
            // Sizes and tolerances then hold still too.
            model.subject = animation.subject;
            Ok(model)
        };
        let mut loaded = self.open_with(&animation.source, Cancel::default(), read)?;
        // A camera of the file's own moves as the animation has it.
        if self.options().camera.camera.is_none() {
            loaded.pictures.clone_from(&animation.pictures);
        }
        (loaded.pictures.iter_mut()).for_each(|picture| picture.set_frame(frame));
        Ok(loaded)
    }

    fn moment_at(&self, time: f64) -> Moment {
        let motion = &self.options().motion;
        let (clip, fps) = (motion.animation.clone(), motion.fps);
        Moment { clip, time, fps }
    }
}

fn add_pose(swept: &mut Model, pose: Model) {
    for mut instance in pose.instances {
        instance.part += swept.parts.len();
        swept.instances.push(instance);
    }
    swept.parts.extend(pose.parts);
    let union = |a: [DVec3; 2], b: [DVec3; 2]| [a[0].min(b[0]), a[1].max(b[1])];
    swept.bounds = union(swept.bounds, pose.bounds);
    swept.subject = union(swept.subject, pose.subject);
}
