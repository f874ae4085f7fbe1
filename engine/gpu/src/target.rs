use std::sync::Arc;

use ash::vk::{self, AccessFlags2 as Flags, PipelineStageFlags2 as Stage};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use crate::schedule::{Access, Resource, Scope, whole};
use crate::{Gpu, GpuError, Result};

pub(crate) const COLOR_ATTACHMENT: Scope = Scope::new(
    Stage::COLOR_ATTACHMENT_OUTPUT,
    Flags::from_raw(Flags::COLOR_ATTACHMENT_READ.as_raw() | Flags::COLOR_ATTACHMENT_WRITE.as_raw()),
);

/// An image to draw into, and then to copy to a buffer.
pub struct Target {
    gpu: Arc<Gpu>,
    pub(crate) image: vk::Image,
    view: vk::ImageView,
    pub(crate) aspect: vk::ImageAspectFlags,
    pub(crate) extent: vk::Extent2D,
    allocation: Allocation,
}

impl Target {
    /// `D32_SFLOAT` makes a depth target, and any other format a colour one.
    pub fn new(gpu: &Arc<Gpu>, format: vk::Format, [width, height]: [u32; 2]) -> Result<Self> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let most = gpu.adapter.longest_target_side();
        if width.max(height) > most {
            return Err(GpuError::Unsupported(format!(
                "this Vulkan device draws at most {most} pixels a side, not {width}x{height}"
            )));
        }
        if format == vk::Format::D32_SFLOAT && !gpu.adapter.float_depth {
            let lack = "this Vulkan device has no depth buffer of floats";
            return Err(GpuError::Unsupported(lack.into()));
        }
        let (aspect, usage) = match format {
            vk::Format::D32_SFLOAT => (Aspect::DEPTH, Usage::DEPTH_STENCIL_ATTACHMENT),
            _ => (Aspect::COLOR, Usage::COLOR_ATTACHMENT),
        };
        let extent = vk::Extent2D { width, height };
        let info = vk::ImageCreateInfo::default()
            .image_type(vk::ImageType::TYPE_2D)
            .format(format)
            .extent(extent.into())
            .mip_levels(1)
            .array_layers(1)
            .samples(vk::SampleCountFlags::TYPE_1)
            .usage(usage | Usage::TRANSFER_SRC);
        // SAFETY: the memory is bound once, as the image asks, before the view is made.
        unsafe {
            let mut target = Self {
                gpu: gpu.clone(),
                image: gpu.device.create_image(&info, None)?,
                view: vk::ImageView::null(),
                aspect,
                extent,
                allocation: Allocation::default(),
            };
            let needs = gpu.device.get_image_memory_requirements(target.image);
            target.allocation = gpu.allocate("a target", needs, MemoryLocation::GpuOnly, false)?;
            let (memory, offset) = (target.allocation.memory(), target.allocation.offset());
            gpu.device.bind_image_memory(target.image, memory, offset)?;
            let view = vk::ImageViewCreateInfo::default()
                .image(target.image)
                .view_type(vk::ImageViewType::TYPE_2D)
                .format(format)
                .subresource_range(whole(aspect));
            target.view = gpu.device.create_image_view(&view, None)?;
            Ok(target)
        }
    }

    pub(crate) fn resource(&self) -> Resource {
        Resource::Image(self.image, self.aspect)
    }

    pub(crate) fn as_attachment(&self) -> Access {
        let scope = match self.aspect {
            vk::ImageAspectFlags::DEPTH => Scope::new(
                Stage::EARLY_FRAGMENT_TESTS | Stage::LATE_FRAGMENT_TESTS,
                Flags::DEPTH_STENCIL_ATTACHMENT_READ | Flags::DEPTH_STENCIL_ATTACHMENT_WRITE,
            ),
            _ => COLOR_ATTACHMENT,
        };
        Access::new(self.resource(), scope, vk::ImageLayout::ATTACHMENT_OPTIMAL)
    }

    /// Has the next draws cover `targets`, which are cleared to zero first if `clears` is set.
    ///
    /// # Safety
    /// `commands` is recording, and the targets are as [`Self::as_attachment`] asks.
    pub(crate) unsafe fn begin_rendering(
        targets: &[&Self],
        clears: bool,
        device: &ash::Device,
        commands: vk::CommandBuffer,
    ) {
        let attachments = |aspect| -> Vec<_> {
            let of_aspect = targets.iter().filter(|target| target.aspect == aspect);
            let attachment = vk::RenderingAttachmentInfo::default()
                .image_layout(vk::ImageLayout::ATTACHMENT_OPTIMAL)
                .load_op(match clears {
                    true => vk::AttachmentLoadOp::CLEAR,
                    false => vk::AttachmentLoadOp::LOAD,
                })
                .store_op(vk::AttachmentStoreOp::STORE);
            of_aspect
                .map(|target| attachment.image_view(target.view))
                .collect()
        };
        let colors = attachments(vk::ImageAspectFlags::COLOR);
        let depth = attachments(vk::ImageAspectFlags::DEPTH);
        let least = vk::Extent2D::default().width(1).height(1);
        let extent = targets.first().map_or(least, |target| target.extent);
        let mut info = vk::RenderingInfo::default()
            .render_area(extent.into())
            .layer_count(1)
            .color_attachments(&colors);
        if let Some(depth) = depth.first() {
            info = info.depth_attachment(depth);
        }
        let viewport = vk::Viewport::default()
            .width(extent.width as f32)
            .height(extent.height as f32)
            .max_depth(1.0);
        // SAFETY: the caller's promise.
        unsafe {
            device.cmd_begin_rendering(commands, &info);
            device.cmd_set_viewport(commands, 0, &[viewport]);
            device.cmd_set_scissor(commands, 0, &[extent.into()]);
        }
    }
}

impl Drop for Target {
    fn drop(&mut self) {
        // SAFETY: recordings borrow their targets until the device is done.
        unsafe {
            self.gpu.device.destroy_image_view(self.view, None);
            self.gpu.device.destroy_image(self.image, None);
        }
        self.gpu.free(&mut self.allocation);
    }
}
