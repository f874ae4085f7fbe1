use drypoint_cache::Clip;

use super::options;

options! {
    pub struct MotionOptions under "Motion" {
        /// The animation to draw, by its name in `drypoint info` [default: the first]
        animation: Option<String> = None, "NAME";
        /// Draw this moment of the animation [default: the model at rest]
        time: Option<f64> = None, "SECONDS" in 0.0..=86_400.0;
        /// Draw the whole animation, or play a turntable, at so many frames a second
        fps: Option<f64> = None, "N" in 0.01..=240.0;
    }
}

impl MotionOptions {
    /// The clip that `--animation` names, or without that option the first.
    pub fn clip_among<'a>(&self, clips: &'a [Clip]) -> Option<&'a Clip> {
        let name = self.animation.as_ref();
        clips
            .iter()
            .find(|clip| name.is_none_or(|name| *name == clip.name))
    }
}
