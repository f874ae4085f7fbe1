use std::sync::Arc;

use ash::vk;
use bytemuck::Pod;
use gpu_allocator::MemoryLocation;
use gpu_allocator::vulkan::Allocation;

use crate::schedule::{Access, Resource, Scope};
use crate::{Commands, Gpu, GpuError, Result, Timing};

/// The size of the buffer through which arrays reach the device.
const STAGING_BYTES: usize = 16 << 20;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Memory {
    Device,
    /// Written by the host, read by the device.
    Upload,
    /// Written by the device, read by the host.
    Readback,
}

pub struct Buffer {
    gpu: Arc<Gpu>,
    pub(crate) id: u64,
    name: &'static str,
    pub(crate) raw: vk::Buffer,
    pub(crate) view: vk::BufferView,
    /// What the view is of, if the device [`Gpu::reads_by_address`].
    address: Option<Box<Self>>,
    allocation: Allocation,
    size: u64,
}

impl Buffer {
    /// `name` says what the buffer holds, for messages.
    pub fn new(gpu: &Arc<Gpu>, name: &'static str, bytes: usize, memory: Memory) -> Result<Self> {
        use vk::BufferUsageFlags as Usage;
        // Vulkan has no empty buffers, and a texel is 16 bytes.
        let size = (bytes as u64).next_multiple_of(16).max(16);
        let addressed = match gpu.reads_by_address() {
            true => Usage::SHADER_DEVICE_ADDRESS,
            false => Usage::empty(),
        };
        if size > gpu.adapter.largest_buffer {
            return Err(GpuError::TooLarge {
                what: name,
                bytes: size,
                limit: gpu.adapter.largest_buffer,
            });
        }
        let info = vk::BufferCreateInfo::default().size(size).usage(
            addressed
                | Usage::TRANSFER_SRC
                | Usage::TRANSFER_DST
                | Usage::STORAGE_BUFFER
                | Usage::UNIFORM_BUFFER
                | Usage::UNIFORM_TEXEL_BUFFER
                | Usage::INDEX_BUFFER
                | Usage::INDIRECT_BUFFER,
        );
        let location = match memory {
            Memory::Device => MemoryLocation::GpuOnly,
            Memory::Upload => MemoryLocation::CpuToGpu,
            Memory::Readback => MemoryLocation::GpuToCpu,
        };
        // SAFETY: the memory is bound once, at the size and alignment that the buffer asks for.
        unsafe {
            let mut buffer = Self {
                gpu: gpu.clone(),
                id: gpu.new_id(),
                name,
                raw: gpu.device.create_buffer(&info, None)?,
                view: vk::BufferView::null(),
                address: None,
                allocation: Allocation::default(),
                size,
            };
            let needs = gpu.device.get_buffer_memory_requirements(buffer.raw);
            buffer.allocation = gpu.allocate(name, needs, location, true)?;
            let (memory, offset) = (buffer.allocation.memory(), buffer.allocation.offset());
            gpu.device.bind_buffer_memory(buffer.raw, memory, offset)?;
            Ok(buffer)
        }
    }

    /// A device buffer that holds `pieces` end to end.
    pub fn with_contents<T: Pod>(
        gpu: &Arc<Gpu>,
        name: &'static str,
        pieces: &[&[T]],
    ) -> Result<Self> {
        let total = pieces.iter().map(|piece| size_of_val(*piece)).sum();
        let mut buffer = Self::new(gpu, name, total, Memory::Device)?;
        if buffer.is_host_memory() {
            let mut rest = buffer.mapped_mut::<u8>();
            for piece in pieces {
                let (now, later) = rest.split_at_mut(size_of_val(*piece));
                now.copy_from_slice(bytemuck::cast_slice(piece));
                rest = later;
            }
            return Ok(buffer);
        }
        let mut staging = Self::new(gpu, name, total.min(STAGING_BYTES), Memory::Upload)?;
        let mut commands = Commands::new(gpu)?;
        let (mut sent, mut staged) = (0, 0);
        for piece in pieces {
            let mut rest: &[u8] = bytemuck::cast_slice(piece);
            while !rest.is_empty() {
                let (now, later) = rest.split_at(rest.len().min(STAGING_BYTES - staged));
                staging.mapped_mut()[staged..][..now.len()].copy_from_slice(now);
                staged += now.len();
                rest = later;
                if staged == STAGING_BYTES || sent + staged == total {
                    commands.run(Timing::None, |recorder| {
                        recorder.copy(&staging, &buffer, sent, staged);
                    })?;
                    sent += std::mem::take(&mut staged);
                }
            }
        }
        Ok(buffer)
    }

    /// Lets shaders fetch the contents as texels of four words. This reaches past the limit on a
    /// storage binding.
    pub fn with_texels(mut self) -> Result<Self> {
        if self.gpu.reads_by_address() {
            let info = vk::BufferDeviceAddressInfo::default().buffer(self.raw);
            // SAFETY: the buffer is bound, and has this usage.
            let address = unsafe { self.gpu.device.get_buffer_device_address(&info) };
            let texel = [address, self.size / 16 - 1];
            self.address = Some(Self::with_contents(&self.gpu, self.name, &[&texel])?.into());
        }
        let viewed = self.address.as_deref().unwrap_or(&self);
        viewed.check_size(16 * u64::from(self.gpu.adapter.limits.max_texel_buffer_elements))?;
        let info = vk::BufferViewCreateInfo::default()
            .buffer(viewed.raw)
            .format(vk::Format::R32G32B32A32_UINT)
            .range(vk::WHOLE_SIZE);
        // SAFETY: the buffer is bound, has this usage, and is within the device's limit.
        self.view = unsafe { self.gpu.device.create_buffer_view(&info, None) }?;
        Ok(self)
    }

    pub fn size(&self) -> usize {
        self.size as usize
    }

    /// Whether the host reads and writes it as its own, as it does all memory of many integrated and
    /// software devices.
    pub fn is_host_memory(&self) -> bool {
        use vk::MemoryPropertyFlags as Flags;
        let wanted = Flags::HOST_VISIBLE | Flags::HOST_COHERENT | Flags::HOST_CACHED;
        self.gpu.shares_memory && self.allocation.memory_properties().contains(wanted)
    }

    /// The contents of a buffer that is not [`Memory::Device`], or [`Self::is_host_memory`].
    pub fn mapped<T: Pod>(&self) -> &[T] {
        let bytes = self
            .allocation
            .mapped_slice()
            .expect("host memory is mapped");
        bytemuck::cast_slice(&bytes[..self.size() / size_of::<T>() * size_of::<T>()])
    }

    /// The contents of a buffer that is not [`Memory::Device`], or [`Self::is_host_memory`].
    pub fn mapped_mut<T: Pod>(&mut self) -> &mut [T] {
        let whole = self.size() / size_of::<T>() * size_of::<T>();
        let bytes = self
            .allocation
            .mapped_slice_mut()
            .expect("host memory is mapped");
        bytemuck::cast_slice_mut(&mut bytes[..whole])
    }

    pub(crate) fn access(&self, scope: Scope) -> Access {
        Access::new(
            Resource::Buffer(self.raw),
            scope,
            vk::ImageLayout::UNDEFINED,
        )
    }

    pub(crate) fn check_size(&self, limit: u64) -> Result<()> {
        if self.size > limit {
            return Err(GpuError::TooLarge {
                what: self.name,
                bytes: self.size,
                limit,
            });
        }
        Ok(())
    }
}

impl Drop for Buffer {
    fn drop(&mut self) {
        // SAFETY: recordings borrow their buffers until the device is done.
        unsafe {
            self.gpu.device.destroy_buffer_view(self.view, None);
            self.gpu.device.destroy_buffer(self.raw, None);
        }
        self.gpu.free(&mut self.allocation);
    }
}
