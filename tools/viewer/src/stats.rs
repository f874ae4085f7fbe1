//! What the profiler shows.

use std::collections::VecDeque;
use std::time::{Duration, Instant};

use drypoint_passes::FrameStats;
use drypoint_service::Work;

/// The way from a save to its picture.
#[derive(Clone, Debug)]
pub struct Reload {
    pub noticed: Instant,
    /// Otherwise it is only another moment of an animation.
    pub is_save: bool,
    pub stages: Vec<(&'static str, Duration)>,
}

impl Reload {
    pub fn new(noticed: Instant) -> Self {
        let stages = Vec::new();
        Self {
            noticed,
            is_save: true,
            stages,
        }
    }

    pub fn add(&mut self, stage: &'static str, time: Duration) {
        match self.stages.iter_mut().find(|(name, _)| *name == stage) {
            Some((_, total)) => *total += time,
            None => self.stages.push((stage, time)),
        }
    }

    pub fn add_work(&mut self, work: &[Work]) {
        work.iter().for_each(|work| self.add(work.stage, work.time));
    }
}

#[derive(Default)]
pub struct Stats {
    /// The newest comes last.
    pub frames: VecDeque<FrameStats>,
    pub device: String,
    pub device_bytes: u64,
    /// Whether each pass is submitted alone and timed by the clock.
    pub is_isolated: bool,
    pub input_to_present: Option<Duration>,
    /// The last reload, and how long it took in all.
    pub reload: Option<(Reload, Duration)>,
}

impl Stats {
    pub const HISTORY: usize = 120;

    pub fn add_frame(&mut self, frame: FrameStats) {
        if self.frames.len() == Self::HISTORY {
            self.frames.pop_front();
        }
        self.frames.push_back(frame);
    }
}

pub fn ms(time: Duration) -> f64 {
    time.as_secs_f64() * 1e3
}
