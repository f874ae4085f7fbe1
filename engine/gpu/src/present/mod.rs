//! Shows a picture in a window, under egui's shapes.

mod swapchain;

use std::sync::Arc;

use ash::vk::{self, ImageLayout as Layout};
use egui_ash_renderer::allocator::DefaultAllocator;
use egui_ash_renderer::{DynamicRendering, RenderMode, Renderer, RendererError};

use crate::device::lock;
use crate::{Buffer, Commands, Gpu, GpuError, Recorder, Result, Target, Timing};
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
    picture: Option<Target>,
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
        let options = Default::default();
        Ok(Self {
            painter: Renderer::with_default_allocator(instance, adapter, device, mode, options)?,
            picture: None,
            swapchain,
            commands: Commands::new(gpu)?,
        })
    }

    /// Waits until the window can take a frame of `size`, and says whether it can. Call it before
    /// reading input, so that the wait does not age it.
    pub fn make_ready(&mut self, size: [u32; 2]) -> Result<bool> {
        Ok(self.swapchain.acquire(size)?.is_some())
    }

    /// Takes a copy of the RGBA8 rows in `pixels`, to show from now on.
    pub fn set_picture(&mut self, pixels: &Buffer, [width, height]: [u32; 2]) -> Result<()> {
        assert!(4 * width as usize * height as usize <= pixels.size());
        let extent = vk::Extent2D { width, height };
        let target = match self.picture.take() {
            Some(target) if target.extent == extent => target,
            _ => Target::new(
                &self.commands.gpu,
                vk::Format::R8G8B8A8_UNORM,
                [width, height],
            )?,
        };
        let region = vk::BufferImageCopy::default()
            .image_subresource(LAYER)
            .image_extent(extent.into());
        self.commands.run(Timing::None, |recorder| {
            let filling = Layout::TRANSFER_DST_OPTIMAL;
            relayout(recorder, target.image, Layout::UNDEFINED, filling);
            let (device, raw) = recorder.raw();
            // SAFETY: both outlive the run, and the sizes were checked above.
            unsafe {
                device.cmd_copy_buffer_to_image(raw, pixels.raw, target.image, filling, &[region]);
            }
            relayout(
                recorder,
                target.image,
                filling,
                Layout::TRANSFER_SRC_OPTIMAL,
            );
        })?;
        self.picture = Some(target);
        Ok(())
    }

    /// Shows the picture in the top left corner of a white window, and `overlay` over it.
    /// Says whether the window took the frame.
    pub fn present(&mut self, size: [u32; 2], mut overlay: Overlay) -> Result<bool> {
        let (set, free) = (overlay.textures.set.drain(), overlay.textures.free.drain());
        let (set, free): (Vec<_>, Vec<_>) = (set.collect(), free.collect());
        for (id, deltas) in set {
            for delta in &deltas {
                let queue = lock(&self.commands.gpu.queue);
                self.painter
                    .set_texture(*queue, self.commands.pool, id, delta)?;
            }
        }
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

/// Leaves `image` ready to be drawn on. It blits, since a window's channels may be in any order.
fn lay_picture(
    recorder: &Recorder,
    picture: Option<&Target>,
    image: vk::Image,
    size: vk::Extent2D,
) {
    let (from, to) = (Layout::TRANSFER_SRC_OPTIMAL, Layout::TRANSFER_DST_OPTIMAL);
    let (device, raw) = recorder.raw();
    relayout(recorder, image, Layout::UNDEFINED, to);
    let white = vk::ClearColorValue { float32: [1.0; 4] };
    // SAFETY: the image was acquired, and is in the layout named.
    unsafe { device.cmd_clear_color_image(raw, image, to, &white, &[WHOLE]) };
    if let Some(picture) = picture {
        let end = vk::Offset3D {
            x: picture.extent.width.min(size.width) as i32,
            y: picture.extent.height.min(size.height) as i32,
            z: 1,
        };
        let region = [vk::ImageBlit::default()
            .src_subresource(LAYER)
            .src_offsets([Default::default(), end])
            .dst_subresource(LAYER)
            .dst_offsets([Default::default(), end])];
        relayout(recorder, image, to, to);
        // SAFETY: as above, and the region lies within both images.
        unsafe {
            device.cmd_blit_image(
                raw,
                picture.image,
                from,
                image,
                to,
                &region,
                vk::Filter::NEAREST,
            );
        }
    }
    relayout(recorder, image, to, Layout::ATTACHMENT_OPTIMAL);
}

fn relayout(recorder: &Recorder, image: vk::Image, from: Layout, to: Layout) {
    recorder.change_layouts([(image, WHOLE)], from, to);
}
