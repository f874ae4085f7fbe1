//! Everything that lives on the Vulkan device, and goes with it if it is lost.

use std::sync::Arc;
use std::time::Instant;

use drypoint_gpu::{
    Buffer, DeviceKind, Gpu, GpuError, GpuOptions, Memory, Overlay, Presenter, Result, Timing,
};
use drypoint_passes::Renderer;
use drypoint_studio::{Device, DrawingOptions};
use winit::window::Window;

use crate::session::{Session, Wanted};
use crate::updates::Problem;

pub struct Screen {
    presenter: Presenter,
    renderer: Renderer,
    /// What the presenter's picture is, or what could not be drawn.
    drawn: Option<Wanted>,
    pub gpu: Arc<Gpu>,
}

impl Screen {
    pub fn new(window: &Arc<Window>, options: &DrawingOptions, device: &Device) -> Result<Self> {
        let wanted = GpuOptions {
            device: options.device.clone(),
            ..GpuOptions::default()
        };
        let gpu = Gpu::open_for_window(wanted, window)?;
        device.adopt(&gpu);
        let renderer = device.new_renderer(options)?;
        Ok(Self {
            presenter: Presenter::new(&gpu, window.clone())?,
            renderer,
            drawn: None,
            gpu,
        })
    }

    /// Software devices' timestamps miss their compute work, so while the profiler is open their
    /// passes are run one by one and timed by the clock.
    pub fn set_profiling(&mut self, is_on: bool) {
        let adapter = &self.gpu.adapter;
        let lacks_timestamps = adapter.kind == DeviceKind::Software || adapter.timestamp_bits == 0;
        let timing = match (is_on, lacks_timestamps) {
            (false, _) => Timing::None,
            (true, false) => Timing::Timestamps,
            (true, true) => Timing::Isolated,
        };
        if std::mem::replace(&mut self.renderer.timing, timing) != timing && is_on {
            self.drawn = None;
        }
    }

    pub fn is_behind(&self, session: &Session) -> bool {
        let pending = &session.pending;
        let is_same = |(wanted, _): (Wanted, _)| match (&self.drawn, &wanted) {
            (Some(Wanted::RealTime(a, b)), Wanted::RealTime(view, settings)) => {
                (a, b) == (view, settings)
            }
            (Some(Wanted::Exact(a, _)), Wanted::Exact(pixels, _)) => Arc::ptr_eq(a, pixels),
            _ => false,
        };
        pending.model.is_some()
            || !pending.shaders.is_empty()
            || !session.wanted().is_none_or(is_same)
    }

    /// Draws the picture if it has changed, and presents. Says whether the window took the frame.
    pub fn paint(
        &mut self,
        session: &mut Session,
        size: [u32; 2],
        overlay: Overlay,
        window: &Window,
    ) -> Result<bool> {
        let start = Instant::now();
        if self.is_behind(session) {
            match self.draw(session) {
                Err(GpuError::DeviceLost) => return Err(GpuError::DeviceLost),
                // The last picture stays, and a smaller window or model may fare better.
                result => session.set_problem(Problem::Device, result.err().map(|e| e.to_string())),
            }
        }
        // On Wayland, winit withholds redraws from this notice until a frame has been shown.
        let announce = || window.pre_present_notify();
        let is_shown = self.presenter.present(size, overlay, announce)?;
        if let Some((_, revision)) = session.wanted().filter(|_| is_shown) {
            session.has_shown(revision, start.elapsed());
        }
        Ok(is_shown)
    }

    /// Waits for the window now, so that the next frame's input is read after the wait.
    pub fn make_ready(&mut self, size: [u32; 2]) -> Result<()> {
        self.presenter.make_ready(size).map(drop)
    }

    fn draw(&mut self, session: &mut Session) -> Result<()> {
        self.drawn = session.wanted().map(|(wanted, _)| wanted);
        for (name, spirv) in session.pending.shaders.drain(..) {
            self.gpu.replace_shader(&name, spirv);
            self.renderer.reload_shaders();
        }
        if let Some(model) = session.pending.model.take() {
            self.renderer.set_model(&model);
        }
        match &self.drawn {
            Some(Wanted::RealTime(view, settings)) => {
                session.stats.add_frame(self.renderer.draw(view, settings)?);
                self.presenter
                    .set_picture(self.renderer.picture_buffer(), view.size.into())?;
            }
            Some(Wanted::Exact(pixels, size)) => {
                let mut buffer =
                    Buffer::new(&self.gpu, "the picture", pixels.len(), Memory::Upload)?;
                buffer.mapped_mut()[..pixels.len()].copy_from_slice(pixels);
                self.presenter.set_picture(&buffer, (*size).into())?;
            }
            None => {}
        }
        let stats = &mut session.stats;
        stats.device.clone_from(&self.gpu.adapter.name);
        stats.device_bytes = self.gpu.memory_used();
        stats.is_isolated = self.renderer.timing == Timing::Isolated;
        Ok(())
    }
}
