use std::sync::Arc;

use ash::vk;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use crate::{Gpu, GpuError, Result};

/// An image to draw into, and then to copy to a buffer.
pub struct Target {
    gpu: Arc<Gpu>,
    pub(crate) image: vk::Image,
    pub(crate) view: vk::ImageView,
    pub(crate) aspect: vk::ImageAspectFlags,
    pub(crate) extent: vk::Extent2D,
    allocation: Allocation,
}

impl Target {
    /// `D32_SFLOAT` makes a depth target, and any other format a colour one.
    pub fn new(gpu: &Arc<Gpu>, format: vk::Format, [width, height]: [u32; 2]) -> Result<Self> {
        use vk::{ImageAspectFlags as Aspect, ImageUsageFlags as Usage};
        let limits = &gpu.adapter.limits;
        let most = limits
            .max_framebuffer_width
            .min(limits.max_framebuffer_height);
        if width.max(height) > most {
            return Err(GpuError::Unsupported(format!(
                "this Vulkan device draws at most {most} pixels a side, not {width}x{height}"
            )));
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
                .subresource_range(target.whole());
            target.view = gpu.device.create_image_view(&view, None)?;
            Ok(target)
        }
    }

    pub(crate) fn whole(&self) -> vk::ImageSubresourceRange {
        vk::ImageSubresourceRange::default()
            .aspect_mask(self.aspect)
            .level_count(1)
            .layer_count(1)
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
