use std::sync::Arc;
use std::time::Instant;

use drypoint_cache::{LineKinds, Model, Store};
use drypoint_gpu::{Buffer, Commands, Gpu, Memory, PassTime, Result, Timing};
use drypoint_lines::{Camera, LineSet, Projection, View};
use drypoint_shaders::passes::{self as shared, Curve, Queue};
use glam::{DVec3, UVec2, Vec2};

use crate::capacity::{Capacity, coarsen};
use crate::floor::Traffic;
use crate::frame::FrameData;
use crate::host_depth::HostDepth;
use crate::passes::{Passes, Work, targets};
use crate::pipelines::{Pipelines, SharedPipelines};
use crate::uniforms::set_window;
use crate::workspace::Workspace;
use crate::{GpuModel, PassSettings, Route, Show, SliceLimits, floor, found, selection};

/// Curvature lines are found at this many times the spacing of selection's samples. That is still
/// as fine as their mesh, and halves the work of exact visibility.
const FINDING_SPACING: f32 = 2.0;

/// What a frame did.
#[derive(Clone, Debug, Default)]
pub struct FrameStats {
    /// From the start of the frame to the fence.
    pub wall_ms: f64,
    /// In order; the rounds of a pass are added up.
    pub passes: Vec<PassTime>,
    /// For each of `passes`, the bytes that it must move.
    pub least_bytes: Vec<u64>,
    /// At the levels of detail that were drawn, before culling.
    pub faces: usize,
    pub clusters: u32,
    pub segments: u32,
    pub samples: u32,
    pub barriers: u32,
    pub submissions: u32,
    /// How many times a list overflowed, so that the frame was drawn again.
    pub retries: u32,
}

pub struct Renderer {
    gpu: Arc<Gpu>,
    route: Route,
    /// How the passes are timed.
    pub timing: Timing,
    pub slice_limits: SliceLimits,
    /// Where compiled pipelines are kept.
    pub store: Option<Store>,
    pipelines: Pipelines,
    commands: Commands,
    workspace: Workspace,
    host_depth: HostDepth,
    model: Arc<GpuModel>,
    readback: Buffer,
    /// How many pixels the last frame has.
    pixels: usize,
}

/// What a submission left.
struct Outcome {
    times: Vec<PassTime>,
    traffic: Vec<Traffic>,
    queues: Vec<Queue>,
    retries: u32,
}

impl Renderer {
    /// With no `route`, the one that suits the device. The model is empty at first.
    pub fn new(gpu: &Arc<Gpu>, route: Option<Route>) -> Result<Self> {
        let route = route.unwrap_or_else(|| Route::for_device(&gpu.adapter));
        route.check(&gpu.adapter)?;
        Ok(Self {
            gpu: gpu.clone(),
            route,
            timing: Timing::None,
            slice_limits: SliceLimits::default(),
            store: None,
            pipelines: Pipelines::new(gpu),
            commands: Commands::new(gpu)?,
            workspace: Workspace::new(gpu)?,
            host_depth: HostDepth::new(),
            model: GpuModel::new(gpu, &Model::default(), None)?.into(),
            readback: Buffer::new(gpu, "the picture", 0, Memory::Readback)?,
            pixels: 0,
        })
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn route(&self) -> Route {
        self.route
    }

    /// Renderers on one device may share a model.
    pub fn set_model(&mut self, model: &Arc<GpuModel>) {
        self.model = model.clone();
    }

    /// Takes the pipelines that others on the same device have built, and leaves its own to them,
    /// until its shaders are reloaded.
    pub fn share_pipelines(&mut self, shared: &SharedPipelines) {
        self.pipelines.shared = shared.clone();
    }

    /// Has a software device run the workgroups of a GPU, which are wider than suits it.
    pub fn use_wide_workgroups(&mut self) {
        self.pipelines.lanes = shared::GROUP;
    }

    /// Builds the pipelines anew, after [`Gpu::replace_shader`].
    pub fn reload_shaders(&mut self) {
        self.pipelines = Pipelines::new(&self.gpu);
    }

    /// Builds the pipelines of [`Self::select`], ahead of its first call.
    pub fn warm_up(&mut self, settings: &PassSettings) -> Result<()> {
        let camera = Camera {
            eye: DVec3::Z,
            target: DVec3::ZERO,
            up: DVec3::Y,
            projection: Projection::Parallel { height: 1.0 },
        };
        let view = View::new(camera, UVec2::ONE).expect("this camera is sound");
        self.select(&view, settings, &mut LineSet::default())
    }

    /// The lines of the curvature families that could be kept, whether they are hidden or not.
    pub fn find(&mut self, view: &View, settings: &PassSettings) -> Result<LineSet> {
        let settings = PassSettings {
            lines: LineKinds(settings.lines.0 & LineKinds::CURVATURE.0),
            show: Show::Drawing,
            ..settings.clone()
        };
        let mut data = FrameData::new(&self.model, view, &settings);
        if !data.has_lines() {
            return Ok(LineSet::default());
        }
        data.frame.spacing *= FINDING_SPACING;
        let queues = self.run(Work::Find, &mut data, &settings)?.queues;
        let count = |queue: u32| queues[queue as usize].count as usize;
        let curves = self
            .read::<Curve>(shared::BIND_CURVES, count(shared::QUEUE_SEGMENTS))?
            .to_vec();
        let samples = self.read(shared::BIND_SAMPLES, count(shared::QUEUE_SAMPLES))?;
        Ok(found::line_set(samples, &curves, &data))
    }

    /// Gives each sample of `set` its importance, verdict and width. The samples must be
    /// [`sample_spacing`](crate::sample_spacing) apart, and have their depth steps.
    pub fn select(
        &mut self,
        view: &View,
        settings: &PassSettings,
        set: &mut LineSet,
    ) -> Result<()> {
        let settings = PassSettings {
            // No line is to be found.
            lines: LineKinds::default(),
            show: Show::Drawing,
            ..settings.clone()
        };
        let mut data = FrameData::new(&self.model, view, &settings);
        data.frame.spacing = set.spacing.max(data.frame.spacing);
        let pixels = set.samples.iter().map(|sample| sample.pixel);
        data.clip.covered = pixels.fold([Vec2::MAX, Vec2::MIN], |[low, high], pixel| {
            [low.min(pixel), high.max(pixel)]
        });
        let (lines, count) = (set.lines.len(), set.samples.len());
        let (curves, samples) = self.workspace.give(lines, count)?;
        selection::write(set, &data, curves, samples);
        let work = Work::Select {
            lines: lines as u32,
            samples: count as u32,
        };
        self.run(work, &mut data, &settings)?;
        selection::read_verdicts(self.read(shared::BIND_SAMPLES, count)?, set);
        Ok(())
    }

    /// Draws a frame with visibility from a depth buffer, and waits for it. Stages that the model
    /// lacks are done without.
    pub fn draw(&mut self, view: &View, settings: &PassSettings) -> Result<FrameStats> {
        let started = Instant::now();
        self.pixels = 0;
        let mut data = FrameData::new(&self.model, view, settings);
        let Outcome {
            times,
            traffic,
            queues,
            retries,
        } = self.run(Work::Frame, &mut data, settings)?;
        let mut stats = FrameStats {
            retries,
            barriers: self.commands.barriers(),
            submissions: self.commands.submissions(),
            ..FrameStats::default()
        };
        for time in times {
            match stats.passes.iter_mut().find(|pass| pass.name == time.name) {
                Some(pass) => pass.ms += time.ms,
                None => stats.passes.push(time),
            }
        }
        let floor = |pass: &PassTime| floor::least_bytes(pass.name, &traffic, &data, &queues);
        stats.least_bytes = stats.passes.iter().map(floor).collect();
        stats.faces = data.faces;
        stats.clusters = queues[shared::QUEUE_DEPTH as usize].count;
        stats.segments = queues[shared::QUEUE_SEGMENTS as usize].count;
        stats.samples = queues[shared::QUEUE_SAMPLES as usize].count;
        self.pixels = view.size.x as usize * view.size.y as usize;
        stats.wall_ms = started.elapsed().as_secs_f64() * 1e3;
        Ok(stats)
    }

    /// Runs the passes, again with more room for as long as a list overflows.
    fn run(
        &mut self,
        work: Work,
        data: &mut FrameData,
        settings: &PassSettings,
    ) -> Result<Outcome> {
        let mut retries = 0;
        loop {
            // What could not be had is not asked for again by the next frame.
            let ran = (self.run_once(work, data, settings))
                .inspect_err(|_| self.workspace.capacity = Capacity::least());
            let Some((times, traffic)) = ran? else {
                continue;
            };
            let queues = self.workspace.counts.mapped::<Queue>().to_vec();
            let most_bytes = self.gpu.adapter.limits.max_storage_buffer_range & !0xff;
            if !(self.workspace.capacity).allow_for(&queues, work, self.slice_limits.area)
                && !coarsen(&mut data.frame, work, &queues, most_bytes)
                && !self.workspace.capacity.grow_to(&queues, most_bytes)
            {
                return Ok(Outcome {
                    times,
                    traffic,
                    queues,
                    retries,
                });
            }
            retries += 1;
        }
    }

    /// `None` if pipelines were missing, which are then built instead.
    fn run_once(
        &mut self,
        work: Work,
        data: &mut FrameData,
        settings: &PassSettings,
    ) -> Result<Option<(Vec<PassTime>, Vec<Traffic>)>> {
        self.pipelines.families = data.view_curvature_kinds();
        self.pipelines.features = (shared::WITH_DEPTH * u32::from(work == Work::Frame))
            | (shared::WITH_PAINT * u32::from(data.frame.painted != 0.0));
        // Compute shaders draw a picture that is too large for the rasteriser.
        let fits = data.frame.size.max_element() <= self.gpu.adapter.longest_target_side();
        let route = match fits || !self.route.has_hardware_depth() {
            true => self.route,
            false => Route::Compute,
        };
        // The rasteriser's target of claims keeps its size from frame to frame.
        let covered = match route {
            Route::Raster => [Vec2::ZERO, data.frame.size.as_vec2()],
            _ => data.clip.covered,
        };
        set_window(&mut data.frame, covered);
        (self.workspace).prepare_targets(&targets(work, &data.frame, settings, route))?;
        let is_indexed = route.has_hardware_depth() && work == Work::Frame;
        (self.workspace).prepare(data, work, settings.show.needs_surface(), route)?;
        let started = Instant::now();
        if route == Route::Host && work == Work::Frame {
            let depths = self.workspace.mapped_mut(shared::BIND_DEPTH);
            self.host_depth.draw(&self.model, data, depths);
        }
        let host_ms = started.elapsed().as_secs_f64() * 1e3;
        self.workspace.write_frame(data);
        let passes = Passes {
            work,
            model: &self.model,
            pipelines: &self.pipelines,
            workspace: &self.workspace,
            data,
            settings,
            route,
            current: Default::default(),
            indices: is_indexed.then(|| self.model.indices()).transpose()?,
            slice_limits: self.slice_limits,
            rounds: Default::default(),
            traffic: Default::default(),
        };
        let mut times = self.commands.run(self.timing, |recorder| {
            passes.record(recorder);
            if passes.pipelines.are_missing() {
                recorder.discard();
            }
        })?;
        if let Some(depth) = times.iter_mut().find(|own| own.name == "depth") {
            depth.ms += host_ms;
        }
        let traffic = passes.traffic.into_inner();
        let has_built = (self.pipelines).build_missing(&self.gpu, self.store.as_ref())?;
        Ok((!has_built).then_some((times, traffic)))
    }

    /// The last frame on the device, as [`Self::picture`] describes it.
    ///
    /// # Panics
    /// Unless the last call was a [`Self::draw`] that succeeded.
    pub fn picture_buffer(&self) -> &Buffer {
        self.workspace.buffer(shared::BIND_PICTURE)
    }

    /// The last frame: rows of RGBA with premultiplied alpha, on transparent paper.
    pub fn picture(&mut self) -> Result<&[[u8; 4]]> {
        self.read(shared::BIND_PICTURE, self.pixels)
    }

    fn read<T: bytemuck::Pod>(&mut self, binding: u32, count: usize) -> Result<&[T]> {
        let bytes = count * size_of::<T>();
        if self.workspace.buffer(binding).is_host_memory() {
            return Ok(&self.workspace.buffer(binding).mapped()[..count]);
        }
        if self.readback.size() < bytes {
            self.readback = Buffer::new(&self.gpu, "the picture", bytes, Memory::Readback)?;
        }
        let (from, to) = (self.workspace.buffer(binding), &self.readback);
        self.commands
            .run(Timing::None, |recorder| recorder.copy(from, to, 0, bytes))?;
        Ok(&self.readback.mapped()[..count])
    }
}
