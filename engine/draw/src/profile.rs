//! The real-time passes outside a window: their picture, and their times.

use std::f64::consts::TAU;
use std::time::Instant;

use drypoint_cache::Needs;
use drypoint_gpu::Timing;
use drypoint_lines::{Camera, View};
use drypoint_passes::{FrameStats, needs};
use glam::DQuat;
use serde::Serialize;
use serde_json::{Value, json};

use crate::{Engine, LoadedModel, Result};

/// The most by which a frame may outlast its passes, for recording, submitting and waking: a share
/// of it, or this many milliseconds.
const OVERHEAD: (f64, f64) = (0.25, 1.0);

#[derive(Clone, Debug, Serialize)]
pub struct Profile {
    pub device: String,
    pub pipeline: String,
    /// As the window draws it: with no timestamps, and so with passes that overlap.
    pub frame_ms: Spread,
    /// Medians.
    pub passes: Vec<PassProfile>,
    /// Reading and writing together, measured by copying.
    pub gigabytes_a_second: f64,
    /// At the level of detail that the first frame was drawn at.
    pub faces: usize,
    pub segments: u32,
    pub samples: u32,
    /// Says so when the timestamps do not add up to the frame.
    pub note: Option<String>,
    /// With when each began, in milliseconds.
    #[serde(skip)]
    frames: Vec<(f64, FrameStats)>,
}

#[derive(Clone, Copy, Debug, Serialize)]
pub struct Spread {
    pub median: f64,
    pub p99: f64,
}

#[derive(Clone, Debug, Serialize)]
pub struct PassProfile {
    pub name: &'static str,
    pub gpu_ms: f64,
    /// What it must read and write at the least.
    pub least_bytes: u64,
    /// The time in which the device copies that much.
    pub floor_ms: f64,
    /// By the clock, submitted alone. Measured only where the timestamps do not add up.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub alone_ms: Option<f64>,
}

impl Spread {
    fn of(times: impl Iterator<Item = f64>) -> Self {
        let mut times: Vec<_> = times.collect();
        times.sort_by(f64::total_cmp);
        let at = |share: usize| times.get(times.len() * share / 100).copied().unwrap_or(0.0);
        Self {
            median: at(50),
            p99: at(99),
        }
    }
}

impl Engine {
    /// The model's first picture as the window shows it while the camera moves: rows of RGBA with
    /// premultiplied alpha, on transparent paper.
    pub fn real_time_pixels(&self, loaded: &LoadedModel) -> Result<Vec<[u8; 4]>> {
        let view = &loaded.pictures[0].panels[0].view;
        let settings = self.options.pass_settings(&loaded.solid);
        let needs = needs(&loaded.solid, view, &settings);
        (self.device).run(&self.options, (loaded, &needs), |renderer| {
            renderer.draw(view, &settings)?;
            Ok(renderer.picture()?.to_vec())
        })
    }

    /// Times `count` frames of the model's first picture, once round the up axis.
    pub fn profile(&self, loaded: &LoadedModel, count: u32) -> Result<Profile> {
        let (model, first) = (&loaded.solid, loaded.pictures[0].panels[0].view);
        let settings = self.options.pass_settings(model);
        let frame = |view: &View, timing: Timing| {
            let needs = needs(model, view, &settings);
            self.device
                .run(&self.options, (loaded, &needs), |renderer| {
                    renderer.timing = timing;
                    renderer.draw(view, &settings)
                })
        };
        let views = (0..count).map(|step| {
            let Camera {
                eye, target, up, ..
            } = first.camera;
            let turn =
                DQuat::from_axis_angle(up.normalize(), TAU * f64::from(step) / f64::from(count));
            let eye = target + turn * (eye - target);
            View::new(
                Camera {
                    eye,
                    ..first.camera
                },
                first.size,
            )
        });
        let views = views.collect::<Result<Vec<_>, _>>()?;
        let lap = |timing| -> Result<Vec<_>> {
            frame(&first, timing)?;
            let start = Instant::now();
            let timed = |view| {
                let stats = frame(view, timing)?;
                Ok((start.elapsed().as_secs_f64() * 1e3 - stats.wall_ms, stats))
            };
            views.iter().map(timed).collect()
        };
        let median = |frames: &[(f64, FrameStats)], pass: usize| {
            let times = frames
                .iter()
                .filter_map(|(_, stats)| stats.passes.get(pass));
            Spread::of(times.map(|pass| pass.ms)).median
        };

        // The first lap builds pipelines and grows buffers; it also times each pass alone.
        let alone = lap(Timing::Isolated)?;
        let frames = lap(Timing::Timestamps)?;
        let wall =
            |frames: &[(f64, FrameStats)]| Spread::of(frames.iter().map(|own| own.1.wall_ms));
        let (timed_ms, frame_ms) = (wall(&frames).median, wall(&lap(Timing::None)?));
        let stats = &frames[0].1;
        let counted: f64 = (0..stats.passes.len())
            .map(|pass| median(&frames, pass))
            .sum();
        let adds_up = timed_ms - counted <= (OVERHEAD.0 * timed_ms).max(OVERHEAD.1);
        let (device, route, bytes_a_ms) =
            self.device
                .run(&self.options, (loaded, &Needs::default()), |renderer| {
                    let gpu = renderer.gpu();
                    Ok((
                        gpu.adapter.name.clone(),
                        renderer.route(),
                        gpu.measure_bandwidth()?,
                    ))
                })?;
        let bytes = |pass: usize| {
            let each = frames
                .iter()
                .filter_map(|(_, stats)| stats.least_bytes.get(pass));
            Spread::of(each.map(|&bytes| bytes as f64)).median
        };
        let passes = stats
            .passes
            .iter()
            .enumerate()
            .map(|(index, pass)| PassProfile {
                name: pass.name,
                gpu_ms: median(&frames, index),
                least_bytes: bytes(index) as u64,
                floor_ms: bytes(index) / bytes_a_ms,
                alone_ms: (!adds_up).then(|| median(&alone, index)),
            });
        Ok(Profile {
            device,
            pipeline: route.to_string(),
            frame_ms,
            passes: passes.collect(),
            gigabytes_a_second: bytes_a_ms / 1e6,
            faces: stats.faces,
            segments: stats.segments,
            samples: stats.samples,
            note: (!adds_up).then(|| {
                format!(
                    "this driver's timestamps do not add up: {counted:.2} ms of a {timed_ms:.2} ms frame. \
                     Each pass was also submitted alone and timed by the clock"
                )
            }),
            frames: frames.clone(),
        })
    }
}

impl Profile {
    /// The frames in Chrome's trace format. The device's clock is not the host's, so a frame's
    /// passes are laid end to end, up to its fence.
    pub fn trace(&self) -> Value {
        let span = |name: &str, track: u32, start: f64, ms: f64| json!({"name": name, "ph": "X", "pid": 1, "tid": track, "ts": start * 1e3, "dur": ms * 1e3});
        let track = |track: u32, name: &str| json!({"name": "thread_name", "ph": "M", "pid": 1, "tid": track, "args": {"name": name}});
        let mut events = vec![track(1, "CPU"), track(2, "GPU")];
        for (start, stats) in &self.frames {
            events.push(span("frame", 1, *start, stats.wall_ms));
            let mut at =
                start + stats.wall_ms - stats.passes.iter().map(|pass| pass.ms).sum::<f64>();
            for pass in &stats.passes {
                events.push(span(pass.name, 2, at, pass.ms));
                at += pass.ms;
            }
        }
        json!({"traceEvents": events, "displayTimeUnit": "ms"})
    }
}
