//! Shows a picture in a window, under egui's shapes.

mod gamma;
mod swapchain;

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout};
use drypoint_shaders::present::{PRESENT_GROUP, Presentation};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, RenderMode, Renderer, RendererError};

use crate::recorder::{COPY_FROM, COPY_TO};
use crate::schedule::{Access, Resource, Scope, whole};
use crate::target::COLOR_ATTACHMENT;
use crate::{Buffer, Commands, Gpu, GpuError, Memory, Pipeline, Recorder, Result, Timing};
pub use swapchain::Window;
use swapchain::{Image, Swapchain};

const LAYER: vk::ImageSubresourceLayers = vk::ImageSubresourceLayers {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    mip_level: 0,
    base_array_layer: 0,
    layer_count: 1,
};

/// One frame of egui's.
pub struct Overlay {
    pub shapes: Vec<egui::ClippedPrimitive>,
    pub textures: egui::TexturesDelta,
    pub pixels_per_point: f32,
}

pub struct Presenter {
    painter: Renderer<DefaultAllocator>,
    /// Kept, so that a frame in which only the overlay changes draws nothing else.
    picture: Option<(Buffer, vk::Extent2D)>,
    on_paper: Pipeline,
    swapchain: Swapchain,
    commands: Commands,
}

impl From<RendererError> for GpuError {
    fn from(error: RendererError) -> Self {
        match error {
            RendererError::Vulkan(result) => result.into(),
            other => Self::Unsupported(other.to_string()),
        }
    }
}

impl Presenter {
    /// `gpu` was opened with [`Gpu::open_for_window`].
    pub fn new(gpu: &Arc<Gpu>, window: Arc<dyn Window>) -> Result<Self> {
        let swapchain = Swapchain::new(gpu, window)?;
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: swapchain.format.format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let (instance, adapter, device) = (&gpu.instance.raw, gpu.adapter.raw, gpu.device.clone());
        let options = gamma::painter_options();
        Ok(Self {
            painter: Renderer::with_default_allocator(instance, adapter, device, mode, options)?,
            picture: None,
            on_paper: Pipeline::compute(gpu, "present.comp", &[], None)?,
            swapchain,
            commands: Commands::new(gpu)?,
        })
    }

    /// Waits until the window can take a frame of `size`, and says whether it can. Call it before
    /// reading input, so that the wait does not age it.
    pub fn make_ready(&mut self, size: [u32; 2]) -> Result<bool> {
        Ok(self.swapchain.acquire(size)?.is_some())
    }

    /// Takes a copy of `pixels`, rows of premultiplied RGBA8, to show on white paper from now on.
    pub fn set_picture(&mut self, pixels: &Buffer, [width, height]: [u32; 2]) -> Result<()> {
        let bytes = 4 * width as usize * height as usize;
        assert!(bytes <= pixels.size());
        let screen = match self.picture.take() {
            Some((screen, _)) if screen.size() >= bytes => screen,
            _ => Buffer::new(
                &self.commands.buffer.gpu,
                "the window",
                bytes,
                Memory::Device,
            )?,
        };
        let presentation = Presentation {
            size: [width, height].into(),
            is_bgra: (self.swapchain.format.format == vk::Format::B8G8R8A8_UNORM).into(),
            unused: 0,
        };
        self.commands.run(Timing::None, |recorder| {
            recorder.bind(0, pixels);
            recorder.bind(1, &screen);
            recorder.push(&presentation);
            recorder.dispatch(&self.on_paper, [width.div_ceil(PRESENT_GROUP), height]);
        })?;
        self.picture = Some((screen, vk::Extent2D { width, height }));
        Ok(())
    }

    /// Shows the picture in the top left corner of a white window, and `overlay` over it.
    /// Says whether the window took the frame. `announce` is called just before the frame is handed
    /// over, and not at all if there is none.
    pub fn present(
        &mut self,
        size: [u32; 2],
        mut overlay: Overlay,
        announce: impl FnOnce(),
    ) -> Result<bool> {
        let (set, free) = (overlay.textures.set.drain(), overlay.textures.free.drain());
        let (set, free): (Vec<_>, Vec<_>) = (set.collect(), free.collect());
        for (id, deltas) in set {
            for delta in deltas.into_iter().map(gamma::texture) {
                let queue = self.commands.buffer.gpu.queue.lock();
                self.painter
                    .set_texture(*queue, self.commands.buffer.pool, id, &delta)?;
            }
        }
        overlay.shapes.iter_mut().for_each(gamma::shape);
        let mut is_shown = false;
        if let Some(image) = self.swapchain.acquire(size)? {
            self.draw(image, &overlay)?;
            announce();
            is_shown = self.swapchain.present()?;
        }
        free.into_iter()
            .try_for_each(|id| self.painter.free_texture(id))?;
        Ok(is_shown)
    }

    fn draw(&mut self, image: Image, overlay: &Overlay) -> Result<()> {
        let extent = self.swapchain.extent;
        let attachment = [vk::RenderingAttachmentInfo::default()
            .image_view(image.view)
            .image_layout(Layout::ATTACHMENT_OPTIMAL)
            .load_op(vk::AttachmentLoadOp::LOAD)];
        let rendering = vk::RenderingInfo::default()
            .render_area(extent.into())
            .layer_count(1)
            .color_attachments(&attachment);
        let mut painted = Ok(());
        let (painter, outcome) = (&mut self.painter, &mut painted);
        self.commands.run(Timing::None, |recorder| {
            lay_picture(recorder, self.picture.as_ref(), image.raw, extent);
            let drawn = access(image.raw, COLOR_ATTACHMENT, Layout::ATTACHMENT_OPTIMAL);
            // SAFETY: the image is in the layout named, and the painter outlives the run.
            recorder.add(vec![drawn], move |device, raw| unsafe {
                device.cmd_begin_rendering(raw, &rendering);
                *outcome = painter.cmd_draw(raw, extent, overlay.pixels_per_point, &overlay.shapes);
                device.cmd_end_rendering(raw);
            });
            let shown = access(image.raw, Scope::default(), Layout::PRESENT_SRC_KHR);
            recorder.add(vec![shown], |_, _| {});
        })?;
        Ok(painted?)
    }
}

fn lay_picture<'a>(
    recorder: &mut Recorder<'a>,
    picture: Option<&'a (Buffer, vk::Extent2D)>,
    image: vk::Image,
    size: vk::Extent2D,
) {
    let filled = access(image, COPY_TO, Layout::TRANSFER_DST_OPTIMAL);
    let white = vk::ClearColorValue { float32: [1.0; 4] };
    // SAFETY: the image was acquired, and is in the layout named.
    recorder.add(vec![filled], move |device, raw| unsafe {
        device.cmd_clear_color_image(
            raw,
            image,
            filled.layout,
            &white,
            &[whole(LAYER.aspect_mask)],
        )
    });
    if let Some((pixels, own)) = picture {
        let region = vk::BufferImageCopy::default()
            .buffer_row_length(own.width)
            .image_subresource(LAYER)
            .image_extent(vk::Extent3D {
                width: own.width.min(size.width),
                height: own.height.min(size.height),
                depth: 1,
            });
        let accesses = vec![pixels.access(COPY_FROM), filled];
        // SAFETY: as above, and the region lies within both.
        recorder.add(accesses, move |device, raw| unsafe {
            device.cmd_copy_buffer_to_image(raw, pixels.raw, image, filled.layout, &[region])
        });
    }
}

fn access(image: vk::Image, scope: Scope, layout: Layout) -> Access {
    Access::new(Resource::Image(image, LAYER.aspect_mask), scope, layout)
}
