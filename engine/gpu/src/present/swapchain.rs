//! A window's surface, and the images that are shown on it.

use std::ffi::CStr;
use std::sync::Arc;

use ash::{khr, vk};
use raw_window_handle::{HasDisplayHandle, HasWindowHandle};

use crate::instance::Instance;
use crate::schedule::whole;
use crate::{Gpu, GpuError, GpuOptions, Result};

/// A hidden window may never be given an image.
const ACQUIRE_NANOSECONDS: u64 = 250_000_000;

pub trait Window: HasDisplayHandle + HasWindowHandle {}

impl<T: HasDisplayHandle + HasWindowHandle> Window for T {}

fn cannot_show(cause: impl std::fmt::Display) -> GpuError {
    GpuError::Unsupported(format!("Vulkan cannot draw to this window: {cause}"))
}

impl Gpu {
    /// Like [`Self::open`], but a device that does not reach `window` is passed over.
    pub fn open_for_window(mut options: GpuOptions, window: &dyn Window) -> Result<Arc<Self>> {
        let display = window.display_handle().map_err(cannot_show)?.as_raw();
        let names = ash_window::enumerate_required_extensions(display)?.iter();
        // SAFETY: ash-window gives pointers to its own constants.
        options.extensions = names.map(|&name| unsafe { CStr::from_ptr(name) }).collect();
        Self::open_where(&options, |instance, adapter| {
            let surfaces = khr::surface::Instance::new(&instance.entry, &instance.raw);
            // SAFETY: the surface lasts only for this query.
            let reaches = unsafe {
                let (surface, family) = (new_surface(instance, window)?, adapter.queue_family);
                let reaches =
                    surfaces.get_physical_device_surface_support(adapter.raw, family, surface);
                surfaces.destroy_surface(surface, None);
                reaches?
            };
            let cause = || cannot_show(format!("{} does not reach it", adapter.name));
            reaches.then_some(()).ok_or_else(cause)
        })
    }
}

/// # Safety
/// The window must outlive the surface.
unsafe fn new_surface(instance: &Instance, window: &dyn Window) -> Result<vk::SurfaceKHR> {
    let display = window.display_handle().map_err(cannot_show)?.as_raw();
    let window = window.window_handle().map_err(cannot_show)?.as_raw();
    // SAFETY: the caller's promise.
    Ok(unsafe {
        ash_window::create_surface(&instance.entry, &instance.raw, display, window, None)
    }?)
}

#[derive(Clone, Copy)]
pub(super) struct Image {
    index: u32,
    pub raw: vk::Image,
    pub view: vk::ImageView,
}

/// It has no semaphores: the host waits for an image, and for the drawing, before it goes on.
/// So the device never holds a frame that was made from older input.
pub(super) struct Swapchain {
    gpu: Arc<Gpu>,
    surfaces: khr::surface::Instance,
    swapchains: khr::swapchain::Device,
    window: Arc<dyn Window>,
    surface: vk::SurfaceKHR,
    raw: vk::SwapchainKHR,
    images: Vec<Image>,
    arrival: vk::Fence,
    acquired: Option<Image>,
    /// The size that the images were asked for at. `None` once they are out of date.
    made_for: Option<[u32; 2]>,
    pub format: vk::SurfaceFormatKHR,
    pub extent: vk::Extent2D,
}

impl Swapchain {
    pub fn new(gpu: &Arc<Gpu>, window: Arc<dyn Window>) -> Result<Self> {
        let instance = &gpu.instance;
        let mut made = Self {
            gpu: gpu.clone(),
            surfaces: khr::surface::Instance::new(&instance.entry, &instance.raw),
            swapchains: khr::swapchain::Device::new(&instance.raw, &gpu.device),
            window,
            surface: Default::default(),
            raw: Default::default(),
            images: Vec::new(),
            // SAFETY: plain creation.
            arrival: unsafe { gpu.device.create_fence(&Default::default(), None) }?,
            acquired: None,
            made_for: None,
            format: Default::default(),
            extent: Default::default(),
        };
        made.open_surface()?;
        Ok(made)
    }

    fn open_surface(&mut self) -> Result<()> {
        let adapter = self.gpu.adapter.raw;
        // SAFETY: `self` keeps the window alive for as long as the surface.
        let formats = unsafe {
            self.surface = new_surface(&self.gpu.instance, &*self.window)?;
            (self.surfaces).get_physical_device_surface_formats(adapter, self.surface)?
        };
        // Pictures are sRGB bytes already, and must reach the screen as they are.
        let plain = [vk::Format::B8G8R8A8_UNORM, vk::Format::R8G8B8A8_UNORM];
        let offered = plain.into_iter().find_map(|format| {
            let wanted = vk::SurfaceFormatKHR::default().format(format);
            formats.contains(&wanted).then_some(wanted)
        });
        self.format = offered.ok_or_else(|| cannot_show("it takes no 8-bit colour"))?;
        Ok(())
    }

    /// Waits for an image to draw into. `None` while the window is hidden or still changing.
    pub fn acquire(&mut self, size: [u32; 2]) -> Result<Option<Image>> {
        if self.made_for != Some(size) || self.acquired.is_none() {
            let result = self.acquire_anew(size);
            self.survive(result)?;
        }
        Ok(self.acquired)
    }

    fn acquire_anew(&mut self, size: [u32; 2]) -> ash::prelude::VkResult<()> {
        if self.made_for != Some(size) {
            self.rebuild(size)?;
        }
        let (device, none) = (&self.gpu.device, vk::Semaphore::null());
        // SAFETY: the fence is unsignalled, and no other image is held.
        unsafe {
            let (index, _) = (self.swapchains).acquire_next_image(
                self.raw,
                ACQUIRE_NANOSECONDS,
                none,
                self.arrival,
            )?;
            device.wait_for_fences(&[self.arrival], true, u64::MAX)?;
            self.acquired = Some(self.images[index as usize]);
            device.reset_fences(&[self.arrival])
        }
    }

    /// Shows the acquired image, which the device has finished drawing. Says whether the window
    /// took it.
    pub fn present(&mut self) -> Result<bool> {
        let Some(image) = self.acquired.take() else {
            return Ok(false);
        };
        let (swapchains, indices) = ([self.raw], [image.index]);
        let info = vk::PresentInfoKHR::default()
            .swapchains(&swapchains)
            .image_indices(&indices);
        let result = match self.gpu.faults.rejects_frames() {
            true => Err(vk::Result::ERROR_OUT_OF_DATE_KHR),
            // SAFETY: the lock gives the queue to one thread.
            false => unsafe { self.swapchains.queue_present(*self.gpu.queue.lock(), &info) },
        };
        self.survive(result.and_then(|is_suboptimal| match is_suboptimal {
            true => Err(vk::Result::ERROR_OUT_OF_DATE_KHR),
            false => Ok(()),
        }))?;
        Ok(result.is_ok())
    }

    /// What the window system does to a swapchain is mended before the next frame.
    fn survive(&mut self, result: ash::prelude::VkResult<()>) -> Result<()> {
        match result {
            Ok(()) | Err(vk::Result::TIMEOUT | vk::Result::NOT_READY) => {}
            Err(vk::Result::ERROR_OUT_OF_DATE_KHR) => self.made_for = None,
            Err(vk::Result::ERROR_SURFACE_LOST_KHR) => {
                self.close_surface();
                self.open_surface()?;
            }
            Err(error) => return Err(error.into()),
        }
        Ok(())
    }

    fn rebuild(&mut self, [width, height]: [u32; 2]) -> ash::prelude::VkResult<()> {
        use vk::{
            CompositeAlphaFlagsKHR as Alpha, ImageUsageFlags as Usage, PresentModeKHR as Mode,
        };
        self.destroy_views();
        let (adapter, surfaces) = (self.gpu.adapter.raw, &self.surfaces);
        // SAFETY: queries on a live surface.
        let (can, modes) = unsafe {
            (
                surfaces.get_physical_device_surface_capabilities(adapter, self.surface)?,
                surfaces.get_physical_device_surface_present_modes(adapter, self.surface)?,
            )
        };
        let (least, most) = (can.min_image_extent, can.max_image_extent);
        self.extent.width = width.max(least.width).min(most.width);
        self.extent.height = height.max(least.height).min(most.height);
        if self.extent.width == 0 || self.extent.height == 0 {
            return Err(vk::Result::NOT_READY);
        }
        let alpha = [Alpha::OPAQUE, Alpha::INHERIT, Alpha::PRE_MULTIPLIED].into_iter();
        let mut alpha = alpha.filter(|&alpha| can.supported_composite_alpha.contains(alpha));
        // A mailbox queues one frame and never tears; the fewest images come nearest to that.
        let mode = modes.into_iter().find(|&mode| mode == Mode::MAILBOX);
        let info = vk::SwapchainCreateInfoKHR::default()
            .surface(self.surface)
            .min_image_count(can.min_image_count.max(2))
            .image_format(self.format.format)
            .image_color_space(self.format.color_space)
            .image_extent(self.extent)
            .image_array_layers(1)
            .image_usage(Usage::COLOR_ATTACHMENT | Usage::TRANSFER_DST)
            .pre_transform(can.current_transform)
            .composite_alpha(alpha.next().unwrap_or(Alpha::POST_MULTIPLIED))
            .present_mode(mode.unwrap_or(Mode::FIFO))
            .clipped(true)
            // The old picture then stays on screen until the new one is there.
            .old_swapchain(self.raw);
        // SAFETY: all that is asked for is offered. The old swapchain is idle, and is retired even
        // by a failure.
        unsafe {
            let made = self.swapchains.create_swapchain(&info, None);
            (self.swapchains).destroy_swapchain(std::mem::take(&mut self.raw), None);
            self.raw = made?;
            for (index, raw) in (0..).zip(self.swapchains.get_swapchain_images(self.raw)?) {
                let info = vk::ImageViewCreateInfo::default()
                    .image(raw)
                    .view_type(vk::ImageViewType::TYPE_2D)
                    .format(self.format.format)
                    .subresource_range(whole(vk::ImageAspectFlags::COLOR));
                let view = self.gpu.device.create_image_view(&info, None)?;
                self.images.push(Image { index, raw, view });
            }
        }
        self.made_for = Some([width, height]);
        Ok(())
    }

    fn destroy_views(&mut self) {
        (self.acquired, self.made_for) = (None, None);
        let device = &self.gpu.device;
        // SAFETY: an idle queue uses none of them; nor does a lost one, which is why it may fail.
        unsafe {
            let _ = device.queue_wait_idle(*self.gpu.queue.lock());
            for image in self.images.drain(..) {
                device.destroy_image_view(image.view, None);
            }
        }
    }

    fn close_surface(&mut self) {
        self.destroy_views();
        // SAFETY: the swapchain is idle, and goes first.
        unsafe {
            (self.swapchains).destroy_swapchain(std::mem::take(&mut self.raw), None);
            self.surfaces
                .destroy_surface(std::mem::take(&mut self.surface), None)
        };
    }
}

impl Drop for Swapchain {
    fn drop(&mut self) {
        self.close_surface();
        // SAFETY: every wait on it has ended.
        unsafe { self.gpu.device.destroy_fence(self.arrival, None) };
    }
}
