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
    /// Frames a second where `--fps` gives none.
    pub const USUAL_FPS: f64 = 24.0;

    /// The number of the frame that is nearest to `--time`.
    pub fn frame(&self) -> u32 {
        (self.time.unwrap_or(0.0) * self.fps.unwrap_or(Self::USUAL_FPS)).round() as u32
    }
}
