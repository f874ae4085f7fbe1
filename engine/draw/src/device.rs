//! The Vulkan device that engines share. It is opened when a drawing first needs it.

use std::sync::{Arc, Weak};
use std::{fmt, thread};

use drypoint_cache::{Model, Needs, Store};
use drypoint_gpu::{Gpu, GpuError, GpuOptions};
use drypoint_passes::{GpuModel, Renderer};
use parking_lot::Mutex;

use crate::{DrawingOptions, Error, LoadedModel, Result};

/// Computes the later stages of a model: intersections, levels of detail, curvature and saliency.
pub trait Precompute: Send + Sync {
    fn is_fulfilled(&self, model: &Model, needs: &Needs) -> bool;

    /// Adds the stages that `model` lacks.
    fn fulfil(&self, model: &mut Model, needs: &Needs) -> Result<()>;

    /// `model` with its cut faces hatched, at this spacing in the file's units.
    fn hatch(&self, options: &DrawingOptions, model: &Model, spacing: f64) -> Model;

    /// Where compiled pipelines are kept.
    fn store(&self) -> Option<Store>;
}

pub struct Device {
    pub(crate) precompute: Box<dyn Precompute>,
    gpu: Mutex<Option<Arc<Gpu>>>,
    renderer: Mutex<Option<Renderer>>,
    /// The next pose shares some of its buffers.
    latest: Mutex<Weak<GpuModel>>,
}

/// A model's copy on the device, once a drawing has needed one. Clones share it.
#[derive(Clone, Default)]
pub(crate) struct Upload(Arc<Mutex<Option<Arc<GpuModel>>>>);

impl Upload {
    pub fn of(uploaded: Arc<GpuModel>) -> Self {
        Self(Arc::new(Mutex::new(Some(uploaded))))
    }
}

impl fmt::Debug for Upload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Upload")
    }
}

impl Device {
    pub fn new(precompute: impl Precompute + 'static) -> Arc<Self> {
        Arc::new(Self {
            precompute: Box::new(precompute),
            gpu: Mutex::default(),
            renderer: Mutex::default(),
            latest: Mutex::default(),
        })
    }

    /// Draws on a device that is open already, such as a window's.
    pub fn adopt(&self, gpu: &Arc<Gpu>) {
        *self.gpu.lock() = Some(gpu.clone());
    }

    /// A renderer of its own for the caller, on this device.
    pub fn new_renderer(&self, options: &DrawingOptions) -> drypoint_gpu::Result<Renderer> {
        let mut renderer = Renderer::new(&self.gpu(options)?, options.ink.route())?;
        renderer.store = self.precompute.store();
        Ok(renderer)
    }

    fn gpu(&self, options: &DrawingOptions) -> drypoint_gpu::Result<Arc<Gpu>> {
        let mut gpu = self.gpu.lock();
        let options = GpuOptions {
            device: options.device.clone(),
            ..GpuOptions::default()
        };
        let open = gpu.clone().map_or_else(|| Gpu::open(&options), Ok)?;
        Ok(gpu.insert(open).clone())
    }

    pub(crate) fn warm_up(&self, options: &DrawingOptions) {
        if let Some(mut slot) = self.renderer.try_lock().filter(|slot| slot.is_none()) {
            let settings = options.pass_settings(&Model::default());
            let warm = |mut renderer: Renderer| renderer.warm_up(&settings).map(|()| renderer);
            *slot = self.new_renderer(options).and_then(warm).ok();
        }
    }

    /// Computes and uploads what a view `needs` of the model, and hands `work` a renderer that
    /// holds it. If the device is lost meanwhile, it is opened anew and `work` is tried once more.
    /// `work` runs under a lock, so it must not wait for rayon's threads.
    pub(crate) fn run<T>(
        &self,
        options: &DrawingOptions,
        (loaded, needs): (&LoadedModel, &Needs),
        mut work: impl FnMut(&mut Renderer) -> drypoint_gpu::Result<T>,
    ) -> Result<T> {
        let mut attempt = || {
            let uploaded = self.upload(options, loaded, needs)?;
            let (gpu, route) = (uploaded.gpu(), options.ink.route());
            let suits = |renderer: &Renderer| {
                Arc::ptr_eq(renderer.gpu(), gpu) && route.is_none_or(|own| own == renderer.route())
            };
            let mut slot = self.renderer.lock();
            let renderer = slot.take().filter(suits);
            let renderer = slot.insert(renderer.map_or_else(|| self.new_renderer(options), Ok)?);
            let mut result = Err(GpuError::DeviceLost);
            // Another thread may have found the device lost, and opened it anew.
            if suits(renderer) {
                renderer.set_model(&uploaded);
                result = work(renderer);
            }
            if matches!(result, Err(GpuError::DeviceLost)) {
                self.gpu.lock().take_if(|open| Arc::ptr_eq(open, gpu));
            }
            Ok(result?)
        };
        match attempt() {
            Err(Error::Gpu(GpuError::DeviceLost)) => attempt(),
            other => other,
        }
    }

    fn upload(
        &self,
        options: &DrawingOptions,
        loaded: &LoadedModel,
        needs: &Needs,
    ) -> Result<Arc<GpuModel>> {
        let known = loaded.upload.0.lock().clone();
        let mut model = known.as_ref().map_or(&loaded.solid, |known| known.model());
        let mut fuller = None;
        if !self.precompute.is_fulfilled(model, needs) {
            let fuller = fuller.insert(model.clone());
            // Under no lock: a pool's thread that waits in here may take up another drawing.
            thread::scope(|scope| {
                scope.spawn(|| self.warm_up(options));
                self.precompute.fulfil(fuller, needs)
            })?;
            model = fuller;
        }
        let gpu = self.gpu(options)?;
        let mut slot = loaded.upload.0.lock();
        let serves = |known: &&Arc<GpuModel>| {
            Arc::ptr_eq(known.gpu(), &gpu) && self.precompute.is_fulfilled(known.model(), needs)
        };
        if let Some(known) = slot.as_ref().filter(serves) {
            return Ok(known.clone());
        }
        let earlier = slot.clone().or_else(|| self.latest.lock().upgrade());
        let uploaded = GpuModel::new(&gpu, model, earlier.as_deref()).inspect_err(|error| {
            self.gpu
                .lock()
                .take_if(|_| matches!(error, GpuError::DeviceLost));
        })?;
        let uploaded = slot.insert(uploaded.into());
        *self.latest.lock() = Arc::downgrade(uploaded);
        Ok(uploaded.clone())
    }
}
