use std::collections::HashMap;
use std::ffi::CStr;
use std::mem::ManuallyDrop;
use std::sync::Arc;

use ash::{khr, vk};
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::{
    Allocation, AllocationCreateDesc, AllocationScheme, Allocator, AllocatorCreateDesc,
};
use parking_lot::Mutex;

use crate::faults::Faults;
use crate::instance::{Instance, is_offered};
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
    /// Instance extensions that a window needs. With any, the device gets swapchains.
    pub extensions: Vec<&'static CStr>,
}

impl Default for GpuOptions {
    fn default() -> Self {
        Self {
            device: None,
            validation: std::env::var_os("DRYPOINT_VALIDATION").is_some_and(|value| value != "0"),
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
    /// Last, so that it outlives the device.
    #[cfg_attr(
        not(feature = "window"),
        expect(dead_code, reason = "only windows read it")
    )]
    pub(crate) instance: Instance,
}

impl Gpu {
    pub fn open(options: &GpuOptions) -> Result<Arc<Self>> {
        let instance = Instance::new(options)?;
        let wanted = options.device.as_deref().unwrap_or_default();
        let adapter = Adapter::choose(&Adapter::of(&instance)?, wanted)?;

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
            .geometry_shader(adapter.geometry_shaders)
            .vertex_pipeline_stores_and_atomics(adapter.geometry_shaders);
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
            buffer_device_address: false,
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
            instance,
        }))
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

impl Drop for Gpu {
    fn drop(&mut self) {
        // SAFETY: every object of this device held an `Arc` of it, so all are gone.
        unsafe {
            ManuallyDrop::drop(&mut self.allocator);
            self.device.destroy_device(None);
        }
    }
}
