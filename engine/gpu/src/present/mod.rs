//! Shows a picture in a window, under egui's shapes.

mod gamma;
mod swapchain;

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout};
use drypoint_shaders::present::{PRESENT_GROUP, Presentation};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, RenderMode, Renderer, RendererError};

use crate::{
    Bindings, Buffer, Commands, Gpu, GpuError, Memory, Pipeline, Recorder, Result, Slot, Timing,
};
use swapchain::{Image, Swapchain};
pub use swapchain::{Window, window_extensions};

const WHOLE: vk::ImageSubresourceRange = vk::ImageSubresourceRange {
    aspect_mask: vk::ImageAspectFlags::COLOR,
    base_mip_level: 0,
    level_count: 1,
    base_array_layer: 0,
    layer_count: 1,
};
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
    bindings: Bindings,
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
    /// `gpu` was opened with [`window_extensions`].
    pub fn new(gpu: &Arc<Gpu>, window: Arc<dyn Window>) -> Result<Self> {
        let swapchain = Swapchain::new(gpu, window)?;
        let mode = RenderMode::DynamicRendering(DynamicRendering {
            color_attachment_format: swapchain.format.format,
            depth_attachment_format: None,
            stencil_attachment_format: None,
        });
        let (instance, adapter, device) = (&gpu.instance.raw, gpu.adapter.raw, gpu.device.clone());
        let options = gamma::painter_options();
        let bindings = Bindings::new(gpu, &[Slot::Storage; 2])?;
        Ok(Self {
            painter: Renderer::with_default_allocator(instance, adapter, device, mode, options)?,
            picture: None,
            on_paper: Pipeline::compute(&bindings, "present.comp", &[], None)?,
            bindings,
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
            _ => Buffer::new(&self.commands.gpu, "the window", bytes, Memory::Device)?,
        };
        self.bindings.bind(0, pixels)?;
        self.bindings.bind(1, &screen)?;
        let presentation = Presentation {
            size: [width, height].into(),
            is_bgra: (self.swapchain.format.format == vk::Format::B8G8R8A8_UNORM).into(),
            unused: 0,
        };
        self.commands.run(Timing::None, |recorder| {
            recorder.bind(&self.bindings);
            recorder.push(&presentation);
            recorder.dispatch(&self.on_paper, [width.div_ceil(PRESENT_GROUP), height]);
        })?;
        self.picture = Some((screen, vk::Extent2D { width, height }));
        Ok(())
    }

    /// Shows the picture in the top left corner of a white window, and `overlay` over it.
    /// Says whether the window took the frame.
    pub fn present(&mut self, size: [u32; 2], mut overlay: Overlay) -> Result<bool> {
        let (set, free) = (overlay.textures.set.drain(), overlay.textures.free.drain());
        let (set, free): (Vec<_>, Vec<_>) = (set.collect(), free.collect());
        for (id, deltas) in set {
            for delta in deltas.into_iter().map(gamma::texture) {
                let queue = self.commands.gpu.queue.lock();
                self.painter
                    .set_texture(*queue, self.commands.pool, id, &delta)?;
            }
        }
        overlay.shapes.iter_mut().for_each(gamma::shape);
        let image = self.swapchain.acquire(size)?;
        if let Some(image) = image {
            self.draw(image, &overlay)?;
            self.swapchain.present()?;
        }
        free.into_iter()
            .try_for_each(|id| self.painter.free_texture(id))?;
        Ok(image.is_some())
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
        self.commands.run(Timing::None, |recorder| {
            lay_picture(recorder, self.picture.as_ref(), image.raw, extent);
            let (device, raw) = recorder.raw();
            // SAFETY: the image is in the layout named, and the painter outlives the run.
            unsafe {
                device.cmd_begin_rendering(raw, &rendering);
                painted =
                    (self.painter).cmd_draw(raw, extent, overlay.pixels_per_point, &overlay.shapes);
                device.cmd_end_rendering(raw);
            }
            relayout(
                recorder,
                image.raw,
                Layout::ATTACHMENT_OPTIMAL,
                Layout::PRESENT_SRC_KHR,
            );
        })?;
        Ok(painted?)
    }
}

/// Leaves `image` ready to be drawn on.
fn lay_picture(
    recorder: &Recorder,
    picture: Option<&(Buffer, vk::Extent2D)>,
    image: vk::Image,
    size: vk::Extent2D,
) {
    let filling = Layout::TRANSFER_DST_OPTIMAL;
    let (device, raw) = recorder.raw();
    relayout(recorder, image, Layout::UNDEFINED, filling);
    let white = vk::ClearColorValue { float32: [1.0; 4] };
    // SAFETY: the image was acquired, and is in the layout named.
    unsafe { device.cmd_clear_color_image(raw, image, filling, &white, &[WHOLE]) };
    if let Some((pixels, own)) = picture {
        let region = vk::BufferImageCopy::default()
            .buffer_row_length(own.width)
            .image_subresource(LAYER)
            .image_extent(vk::Extent3D {
                width: own.width.min(size.width),
                height: own.height.min(size.height),
                depth: 1,
            });
        relayout(recorder, image, filling, filling);
        // SAFETY: as above, and the region lies within both.
        unsafe { device.cmd_copy_buffer_to_image(raw, pixels.raw, image, filling, &[region]) };
    }
    relayout(recorder, image, filling, Layout::ATTACHMENT_OPTIMAL);
}

fn relayout(recorder: &Recorder, image: vk::Image, from: Layout, to: Layout) {
    recorder.change_layouts([(image, WHOLE)], from, to);
}
