//! Playing and scrubbing an animation. Each moment is a posed model, so it works in any style.

use std::sync::Arc;
use std::time::Instant;

use drypoint_cache::{Clip, Model};
use drypoint_service::Moment;
use drypoint_studio::options::{MotionOptions, PartOptions};
use drypoint_studio::{DrawingOptions, Sweep, moment};
use parking_lot::Mutex;

/// Playing shows this many fixed moments a second, and skips those that it has no time for.
const MOMENTS_A_SECOND: f64 = 30.0;

/// The moment at which the model is read, by whichever thread reads it.
pub type SharedMoment = Arc<Mutex<Option<Moment>>>;

pub struct Timeline {
    pub moment: SharedMoment,
    /// While it plays: an instant, and the clip's time then.
    pub playing: Option<(Instant, f64)>,
    sweep: Option<Arc<Sweep>>,
    /// That, as it was last arranged.
    swept: Option<(PartOptions, Model)>,
}

impl Timeline {
    /// `--fps` asks for the whole animation, so it plays from the start.
    pub fn new(options: &MotionOptions) -> Self {
        let start = options.fps.map(|_| Moment {
            fps: options.fps,
            ..Moment::default()
        });
        Self {
            moment: Arc::new(moment(options).or(start).into()),
            playing: options.fps.map(|_| (Instant::now(), 0.0)),
            sweep: None,
            swept: None,
        }
    }

    /// Tells whether it is another than the last.
    pub fn take_sweep(&mut self, sweep: Option<Arc<Sweep>>) -> bool {
        let is_new = self.sweep.as_ref().map(Arc::as_ptr) != sweep.as_ref().map(Arc::as_ptr);
        self.swept.take_if(|_| is_new);
        self.sweep = sweep;
        is_new
    }

    /// Every pose of the clip that is shown, if one is.
    pub fn swept(&mut self, options: &DrawingOptions) -> Option<&Model> {
        self.swept.take_if(|own| own.0 != options.parts);
        if self.swept.is_none() {
            let swept = self.sweep.as_ref()?.arranged(options).ok()?;
            self.swept = Some((options.parts.clone(), swept));
        }
        self.swept.as_ref().map(|own| &own.1)
    }

    /// Moves `options` on if it is playing. Tells whether the model must be read again.
    pub fn advance(&mut self, options: &mut MotionOptions, clips: &[Clip]) -> bool {
        let clip = Clip::find(clips, options.animation.as_deref()).map(|index| &clips[index]);
        if let (Some((since, start)), Some(clip)) = (self.playing, clip) {
            let time = (start + since.elapsed().as_secs_f64())
                % clip.seconds.max(MOMENTS_A_SECOND.recip());
            options.time = Some((time * MOMENTS_A_SECOND).floor() / MOMENTS_A_SECOND);
        }
        let wanted = moment(options);
        std::mem::replace(&mut *self.moment.lock(), wanted.clone()) != wanted
    }

    /// When to check whether playing has reached its next moment.
    pub fn next_check(&self) -> Option<Instant> {
        self.playing
            .map(|_| Instant::now() + std::time::Duration::from_secs_f64(0.5 / MOMENTS_A_SECOND))
    }
}
