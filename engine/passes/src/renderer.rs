use std::sync::Arc;
use std::time::Instant;

use drypoint_cache::{Model, Store};
use drypoint_gpu::{Bindings, Buffer, Commands, Gpu, Memory, PassTime, Result, Timing};
use drypoint_lines::{Camera, Projection, TracedCurve, View};
use drypoint_shaders::passes::{self as shared, Queue, Sample};
use glam::{DVec3, UVec2};

use crate::frame::FrameData;
use crate::passes::{Passes, targets};
use crate::pipelines::Pipelines;
use crate::workspace::{Capacity, Workspace, slots};
use crate::{GpuModel, Look, Route, floor, traced};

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
    /// How many times a list overflowed, so that the frame was drawn again.
    pub retries: u32,
}

pub struct Renderer {
    gpu: Arc<Gpu>,
    route: Route,
    /// How the passes are timed.
    pub timing: Timing,
    /// Where compiled pipelines are kept.
    pub store: Option<Store>,
    bindings: Bindings,
    pipelines: Pipelines,
    commands: Commands,
    workspace: Workspace,
    model: GpuModel,
    readback: Buffer,
    last: Option<Drawn>,
}

struct Drawn {
    data: FrameData,
    pixels: usize,
    samples: usize,
}

impl Renderer {
    /// With no `route`, the one that suits the device. The model is empty at first.
    pub fn new(gpu: &Arc<Gpu>, route: Option<Route>) -> Result<Self> {
        let route = route.unwrap_or_else(|| Route::for_device(&gpu.adapter));
        route.check(&gpu.adapter)?;
        let mut renderer = Self {
            gpu: gpu.clone(),
            route,
            timing: Timing::Timestamps,
            store: None,
            bindings: Bindings::new(gpu, &slots())?,
            pipelines: Pipelines::new(gpu),
            commands: Commands::new(gpu)?,
            workspace: Workspace::new(gpu)?,
            model: GpuModel::new(gpu, &Model::default())?,
            readback: Buffer::new(gpu, "the picture", 0, Memory::Readback)?,
            last: None,
        };
        renderer.bind_model()?;
        Ok(renderer)
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    pub fn route(&self) -> Route {
        self.route
    }

    /// The model as it was uploaded, with the stages that it had then.
    pub fn model(&self) -> &Model {
        &self.model.model
    }

    pub fn upload(&mut self, model: &Model) -> Result<()> {
        self.set_model(GpuModel::new(&self.gpu, model)?)
    }

    pub fn set_model(&mut self, model: GpuModel) -> Result<()> {
        self.model = model;
        self.bind_model()
    }

    /// Builds the pipelines anew, after [`Gpu::replace_shader`].
    pub fn reload_shaders(&mut self) {
        self.pipelines = Pipelines::new(&self.gpu);
    }

    /// Builds the pipelines that `look` uses, ahead of its first frame.
    pub fn warm_up(&mut self, look: &Look) -> Result<()> {
        let camera = Camera {
            eye: DVec3::Z,
            target: DVec3::ZERO,
            up: DVec3::Y,
            projection: Projection::Parallel { height: 1.0 },
        };
        let view = View::new(camera, UVec2::ONE).expect("this camera is sound");
        let mut data = FrameData::new(&self.model, &view, look);
        self.last = None;
        self.run(&mut data, look).map(drop)
    }

    /// Draws a frame, and waits for it. Stages that the model lacks are done without.
    pub fn draw(&mut self, view: &View, look: &Look) -> Result<FrameStats> {
        let started = Instant::now();
        self.last = None;
        let mut data = FrameData::new(&self.model, view, look);
        let mut stats = FrameStats::default();
        let (times, queues) = loop {
            let Some(times) = self.run(&mut data, look)? else {
                continue;
            };
            let queues = self.workspace.counts.mapped::<Queue>().to_vec();
            let most_bytes = self.gpu.adapter.limits.max_storage_buffer_range & !0xff;
            let samples = queues[shared::QUEUE_SAMPLES as usize].count as usize;
            if samples * size_of::<Sample>() > most_bytes as usize {
                // So many lines are a solid tone by now, which coarser samples draw as well.
                data.frame.spacing *= 2.0;
            } else if !self.workspace.capacity.grow_to(&queues, most_bytes) {
                break (times, queues);
            }
            stats.retries += 1;
        };

        for time in times {
            match stats.passes.iter_mut().find(|pass| pass.name == time.name) {
                Some(pass) => pass.ms += time.ms,
                None => stats.passes.push(time),
            }
        }
        let floor = |pass: &PassTime| floor::least_bytes(pass.name, &data, &queues);
        stats.least_bytes = stats.passes.iter().map(floor).collect();
        stats.faces = data.faces;
        stats.clusters = queues[shared::QUEUE_DEPTH as usize].count;
        stats.segments = queues[shared::QUEUE_SEGMENTS as usize].count;
        stats.samples = queues[shared::QUEUE_SAMPLES as usize].count;
        self.last = Some(Drawn {
            data,
            pixels: view.size.x as usize * view.size.y as usize,
            samples: stats.samples as usize,
        });
        stats.wall_ms = started.elapsed().as_secs_f64() * 1e3;
        Ok(stats)
    }

    /// Runs the passes once. `None` if pipelines were missing, which are then built instead.
    fn run(&mut self, data: &mut FrameData, look: &Look) -> Result<Option<Vec<PassTime>>> {
        self.pipelines.families = data.view_curvature_kinds();
        self.workspace
            .prepare_targets(&targets(&data.frame, look, self.route))?;
        // What could not be had is not asked for again by the next frame.
        self.workspace
            .prepare(&mut self.bindings, data, look.show.needs_surface())
            .inspect_err(|_| self.workspace.capacity = Capacity::least())?;
        let passes = Passes {
            bindings: &self.bindings,
            pipelines: &self.pipelines,
            workspace: &self.workspace,
            data,
            look,
            route: self.route,
        };
        let times = self.commands.run(self.timing, |recorder| {
            passes.record(recorder);
            if passes.pipelines.are_missing() {
                recorder.discard();
            }
        })?;
        let has_built = (self.pipelines).build_missing(&self.bindings, self.store.as_ref())?;
        Ok((!has_built).then_some(times))
    }

    /// The last frame on the device, as [`Self::picture`] describes it.
    ///
    /// # Panics
    /// This and the other results of a frame panic unless the last [`Self::draw`] succeeded.
    pub fn picture_buffer(&self) -> &Buffer {
        self.workspace.buffer(shared::BIND_PICTURE)
    }

    /// The last frame: rows of RGBA with premultiplied alpha, on transparent paper.
    pub fn picture(&mut self) -> Result<&[[u8; 4]]> {
        self.read(shared::BIND_PICTURE, self.drawn().pixels)
    }

    /// The last frame's visible lines, removed ones too, in an order that is always the same.
    pub fn traced(&mut self) -> Result<Vec<TracedCurve>> {
        let Drawn { data, samples, .. } = self.drawn();
        let (lens, sources) = (data.lens, data.sources.clone());
        let samples = self.read::<Sample>(shared::BIND_SAMPLES, *samples)?;
        Ok(traced::curves(samples, &lens, &sources))
    }

    fn drawn(&self) -> &Drawn {
        self.last.as_ref().expect("a frame was drawn")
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

    fn bind_model(&mut self) -> Result<()> {
        let mut buffers = self.model.buffers.iter();
        buffers.try_for_each(|(binding, buffer)| self.bindings.bind(*binding, buffer))
    }
}
