use std::slice;
use std::sync::Arc;

use ash::vk;

use crate::{Buffer, Gpu, Result};

/// As many bytes of push constants as every device has.
const PUSH_BYTES: u32 = 128;

/// How shaders see a buffer.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Slot {
    Uniform,
    Storage,
    /// A `usamplerBuffer`; see [`Buffer::with_texels`].
    Texels,
}

impl Slot {
    fn descriptor_type(self) -> vk::DescriptorType {
        match self {
            Self::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
            Self::Storage => vk::DescriptorType::STORAGE_BUFFER,
            Self::Texels => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
        }
    }
}

/// One descriptor set, seen by every stage, and the layout of the pipelines that use it.
pub struct Bindings {
    pub(crate) gpu: Arc<Gpu>,
    slots: Vec<Slot>,
    set_layout: vk::DescriptorSetLayout,
    pool: vk::DescriptorPool,
    pub(crate) set: vk::DescriptorSet,
    pub(crate) layout: vk::PipelineLayout,
}

impl Bindings {
    /// Slot `k` is `layout(binding = k)`.
    pub fn new(gpu: &Arc<Gpu>, slots: &[Slot]) -> Result<Self> {
        let mut entries = Vec::new();
        let mut sizes = Vec::new();
        for (binding, slot) in (0..).zip(slots) {
            entries.push(
                vk::DescriptorSetLayoutBinding::default()
                    .binding(binding)
                    .descriptor_type(slot.descriptor_type())
                    .descriptor_count(1)
                    .stage_flags(vk::ShaderStageFlags::ALL),
            );
            sizes.push(vk::DescriptorPoolSize {
                ty: slot.descriptor_type(),
                descriptor_count: 1,
            });
        }
        let push = [vk::PushConstantRange::default()
            .stage_flags(vk::ShaderStageFlags::ALL)
            .size(PUSH_BYTES)];
        let mut made = Self {
            gpu: gpu.clone(),
            slots: slots.to_vec(),
            set_layout: Default::default(),
            pool: Default::default(),
            set: Default::default(),
            layout: Default::default(),
        };
        // SAFETY: the pool holds exactly this one set; `drop` frees whatever was made.
        unsafe {
            let info = vk::DescriptorSetLayoutCreateInfo::default().bindings(&entries);
            made.set_layout = gpu.device.create_descriptor_set_layout(&info, None)?;
            let set_layouts = [made.set_layout];
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(1)
                .pool_sizes(&sizes);
            made.pool = gpu.device.create_descriptor_pool(&info, None)?;
            let info = vk::DescriptorSetAllocateInfo::default()
                .descriptor_pool(made.pool)
                .set_layouts(&set_layouts);
            made.set = gpu.device.allocate_descriptor_sets(&info)?[0];
            let info = vk::PipelineLayoutCreateInfo::default()
                .set_layouts(&set_layouts)
                .push_constant_ranges(&push);
            made.layout = gpu.device.create_pipeline_layout(&info, None)?;
        }
        Ok(made)
    }

    pub fn gpu(&self) -> &Arc<Gpu> {
        &self.gpu
    }

    /// Points a slot at `buffer`, which must outlive every use of the slot.
    pub fn bind(&mut self, binding: u32, buffer: &Buffer) -> Result<()> {
        let slot = self.slots[binding as usize];
        let whole = [vk::DescriptorBufferInfo::default()
            .buffer(buffer.raw)
            .range(vk::WHOLE_SIZE)];
        let write = vk::WriteDescriptorSet::default()
            .dst_set(self.set)
            .dst_binding(binding)
            .descriptor_type(slot.descriptor_type());
        let limits = &self.gpu.adapter.limits;
        let write = match slot {
            Slot::Texels => write.texel_buffer_view(slice::from_ref(&buffer.view)),
            Slot::Uniform => write.buffer_info(&whole),
            Slot::Storage => {
                buffer.check_size(limits.max_storage_buffer_range.into())?;
                write.buffer_info(&whole)
            }
        };
        // SAFETY: `&mut self` shows that no recording uses the set.
        unsafe { self.gpu.device.update_descriptor_sets(&[write], &[]) };
        Ok(())
    }
}

impl Drop for Bindings {
    fn drop(&mut self) {
        let device = &self.gpu.device;
        // SAFETY: recordings borrow their bindings until the device is done.
        unsafe {
            device.destroy_pipeline_layout(self.layout, None);
            device.destroy_descriptor_pool(self.pool, None);
            device.destroy_descriptor_set_layout(self.set_layout, None);
        }
    }
}
