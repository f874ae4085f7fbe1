use std::collections::HashMap;
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use ash::{khr, vk};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use parking_lot::Mutex;

use crate::faults::Faults;
use crate::instance::{Instance, is_offered};
use crate::limits::AMPLE_TEXELS;
use crate::{Adapter, Result};

#[derive(Clone, Debug)]
pub struct GpuOptions {
    /// Part of the device's name. With none, the most capable kind of device is opened.
    pub device: Option<String>,
    /// Turns on the validation layers, synchronisation included. Any message aborts the process.
    pub validation: bool,
    /// Whether the host uses the device's memory directly where it can. Without, data is staged as
    /// for a discrete GPU, so that tests on a software device take that way too.
    pub shares_memory: bool,
    /// Holds the limits down to the least that a device must offer, so that tests meet them.
    pub least_limits: bool,
    /// Instance extensions that a window needs. With any, the device gets swapchains.
    pub extensions: Vec<&'static CStr>,
}

impl Default for GpuOptions {
    fn default() -> Self {
        let is_set = |name| std::env::var_os(name).is_some_and(|value| value != "0");
        Self {
            device: None,
            validation: is_set("DRYPOINT_VALIDATION"),
            least_limits: is_set("DRYPOINT_LEAST_LIMITS"),
            shares_memory: true,
            extensions: Vec::new(),
        }
    }
}

/// An open device with its one queue. Threads may share it.
pub struct Gpu {
    pub adapter: Adapter,
    pub(crate) shares_memory: bool,
    pub(crate) device: ash::Device,
    pub(crate) queue: Mutex<vk::Queue>,
    allocator: ManuallyDrop<Mutex<Allocator>>,
    pub(crate) replaced_shaders: Mutex<HashMap<String, Vec<u8>>>,
    pub(crate) faults: Faults,
    ids: AtomicU64,
    /// Last, so that it outlives the device.
    #[cfg_attr(
        not(feature = "window"),
        expect(dead_code, reason = "only windows read it")
    )]
    pub(crate) instance: Arc<Instance>,
}

impl Gpu {
    /// Opens the most capable device that serves.
    pub fn open(options: &GpuOptions) -> Result<Arc<Self>> {
        Self::open_where(options, |_, _| Ok(()))
    }

    pub(crate) fn open_where(
        options: &GpuOptions,
        check: impl Fn(&Instance, &Adapter) -> Result<()>,
    ) -> Result<Arc<Self>> {
        let instance = Arc::new(Instance::new(options)?);
        let adapters = Adapter::of(&instance, options)?;
        Adapter::open_first(&adapters, options.device.as_deref(), |adapter| {
            check(&instance, adapter)?;
            Self::new(instance.clone(), adapter.clone(), options)
        })
    }

    fn new(instance: Arc<Instance>, adapter: Adapter, options: &GpuOptions) -> Result<Arc<Self>> {
        // SAFETY: a query on a device that this instance listed.
        let offered = unsafe {
            instance
                .raw
                .enumerate_device_extension_properties(adapter.raw)
        }?;
        let mut extensions = Vec::new();
        if is_offered(&offered, khr::portability_subset::NAME) {
            extensions.push(khr::portability_subset::NAME.as_ptr());
        }
        if !options.extensions.is_empty() {
            extensions.push(khr::swapchain::NAME.as_ptr());
        }
        let features = vk::PhysicalDeviceFeatures::default()
            .multi_draw_indirect(adapter.indexed_draws)
            .draw_indirect_first_instance(adapter.indexed_draws)
            .full_draw_index_uint32(adapter.indexed_draws)
            .geometry_shader(adapter.geometry_shaders)
            .vertex_pipeline_stores_and_atomics(adapter.geometry_shaders);
        let mut features_1_2 = vk::PhysicalDeviceVulkan12Features::default()
            .buffer_device_address(has_few_texels(&adapter));
        let mut features_1_3 = vk::PhysicalDeviceVulkan13Features::default()
            .dynamic_rendering(true)
            .synchronization2(true);
        let queues = [vk::DeviceQueueCreateInfo::default()
            .queue_family_index(adapter.queue_family)
            .queue_priorities(&[1.0])];
        let info = vk::DeviceCreateInfo::default()
            .queue_create_infos(&queues)
            .enabled_extension_names(&extensions)
            .enabled_features(&features)
            .push_next(&mut features_1_2)
            .push_next(&mut features_1_3);
        // SAFETY: every feature asked for is offered, or required of Vulkan 1.3.
        let device = unsafe { instance.raw.create_device(adapter.raw, &info, None) }?;
        // SAFETY: this queue was just asked for.
        let queue = unsafe { device.get_device_queue(adapter.queue_family, 0) };
        let allocator = Allocator::new(&AllocatorCreateDesc {
            instance: instance.raw.clone(),
            device: device.clone(),
            physical_device: adapter.raw,
            debug_settings: Default::default(),
            buffer_device_address: has_few_texels(&adapter),
            allocation_sizes: Default::default(),
        })?;
        Ok(Arc::new(Self {
            adapter,
            shares_memory: options.shares_memory,
            device,
            queue: Mutex::new(queue),
            allocator: ManuallyDrop::new(Mutex::new(allocator)),
            replaced_shaders: Mutex::default(),
            faults: Faults::of_new_device(),
            ids: AtomicU64::new(0),
            instance,
        }))
    }

    /// Whether its texel buffers are too small for a model's arrays. Each then holds the address
    /// of its array, as `texels.glsl` expects with `BY_ADDRESS`.
    pub fn reads_by_address(&self) -> bool {
        has_few_texels(&self.adapter)
    }

    /// Unlike a handle, an id is never used again.
    pub(crate) fn new_id(&self) -> u64 {
        self.ids.fetch_add(1, Ordering::Relaxed)
    }

    /// The bytes that buffers and images hold now.
    pub fn memory_used(&self) -> u64 {
        self.allocator
            .lock()
            .generate_report()
            .total_allocated_bytes
    }

    /// Pipelines made from now on use `spirv` in place of the built-in shader `name`.
    pub fn replace_shader(&self, name: &str, spirv: Vec<u8>) {
        self.replaced_shaders.lock().insert(name.to_owned(), spirv);
    }

    pub(crate) fn allocate(
        &self,
        name: &str,
        requirements: vk::MemoryRequirements,
        location: MemoryLocation,
        linear: bool,
    ) -> Result<Allocation> {
        (self.faults).check_memory(|| self.memory_used() + requirements.size)?;
        Ok(self.allocator.lock().allocate(&AllocationCreateDesc {
            name,
            requirements,
            location,
            linear,
            allocation_scheme: AllocationScheme::GpuAllocatorManaged,
        })?)
    }

    pub(crate) fn free(&self, allocation: &mut Allocation) {
        // Only a foreign allocation is refused, and a destructor could do nothing about it.
        let _ = self.allocator.lock().free(std::mem::take(allocation));
    }
}

fn has_few_texels(adapter: &Adapter) -> bool {
    adapter.limits.max_texel_buffer_elements < AMPLE_TEXELS
}

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object of this device held an `Arc` of it, so all are gone.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}
