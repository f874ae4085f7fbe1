//! Descriptor sets. Each pipeline has a layout of its own, with only what its shaders use.

use std::collections::HashMap;
use std::slice;
use std::sync::Arc;

use ash::vk;
use drypoint_shaders::{MOST_STORAGE_BUFFERS, MOST_TEXEL_BUFFERS, Slot};

use crate::{Buffer, Gpu, Pipeline, Result};

/// Half of them are free when a recording begins, which is several times what a frame takes.
const MOST_SETS: u32 = 256;

pub(crate) fn descriptor_type(slot: Slot) -> vk::DescriptorType {
    match slot {
        Slot::Uniform => vk::DescriptorType::UNIFORM_BUFFER,
        Slot::Storage => vk::DescriptorType::STORAGE_BUFFER,
        Slot::Texels => vk::DescriptorType::UNIFORM_TEXEL_BUFFER,
    }
}

/// The sets of one command buffer. They are kept, so that a frame like the last writes none.
pub(crate) struct DescriptorSets {
    gpu: Arc<Gpu>,
    /// Null until a set is needed.
    pool: vk::DescriptorPool,
    /// By the ids of a pipeline and its buffers.
    sets: HashMap<Vec<u64>, vk::DescriptorSet>,
}

impl DescriptorSets {
    pub fn new(gpu: &Arc<Gpu>) -> Self {
        Self {
            gpu: gpu.clone(),
            pool: vk::DescriptorPool::null(),
            sets: HashMap::new(),
        }
    }

    /// Call it between recordings.
    pub fn make_room(&mut self) -> Result<()> {
        if self.sets.len() > MOST_SETS as usize / 2 {
            self.sets.clear();
            // SAFETY: the device is done with the last recording.
            unsafe { (self.gpu.device).reset_descriptor_pool(self.pool, Default::default()) }?;
        }
        Ok(())
    }

    /// `buffers` has one for each of the pipeline's uses.
    pub fn get(&mut self, pipeline: &Pipeline, buffers: &[&Buffer]) -> Result<vk::DescriptorSet> {
        let ids = buffers.iter().map(|buffer| buffer.id);
        let key: Vec<_> = ids.chain([pipeline.id]).collect();
        if let Some(&set) = self.sets.get(&key) {
            return Ok(set);
        }
        for (own, buffer) in pipeline.uses().zip(buffers) {
            if own.slot == Slot::Storage {
                buffer.check_size(self.gpu.adapter.limits.max_storage_buffer_range.into())?;
            }
        }
        let set = self.allocate(pipeline)?;
        for (own, buffer) in pipeline.uses().zip(buffers) {
            let whole = [vk::DescriptorBufferInfo::default()
                .buffer(buffer.raw)
                .range(vk::WHOLE_SIZE)];
            let write = vk::WriteDescriptorSet::default()
                .dst_set(set)
                .dst_binding(own.binding)
                .descriptor_type(descriptor_type(own.slot));
            let write = match own.slot {
                Slot::Texels => write.texel_buffer_view(slice::from_ref(&buffer.view)),
                Slot::Uniform | Slot::Storage => write.buffer_info(&whole),
            };
            // SAFETY: the set is new, so no recording uses it.
            unsafe { self.gpu.device.update_descriptor_sets(&[write], &[]) };
        }
        self.sets.insert(key, set);
        Ok(set)
    }

    fn allocate(&mut self, pipeline: &Pipeline) -> Result<vk::DescriptorSet> {
        let device = &self.gpu.device;
        if self.pool == vk::DescriptorPool::null() {
            let sizes = [
                (Slot::Uniform, 1),
                (Slot::Storage, MOST_STORAGE_BUFFERS),
                (Slot::Texels, MOST_TEXEL_BUFFERS),
            ];
            let sizes = sizes.map(|(slot, count)| vk::DescriptorPoolSize {
                ty: descriptor_type(slot),
                descriptor_count: count * MOST_SETS,
            });
            let info = vk::DescriptorPoolCreateInfo::default()
                .max_sets(MOST_SETS)
                .pool_sizes(&sizes);
            // SAFETY: plain creation.
            self.pool = unsafe { device.create_descriptor_pool(&info, None) }?;
        }
        let info = vk::DescriptorSetAllocateInfo::default()
            .descriptor_pool(self.pool)
            .set_layouts(slice::from_ref(&pipeline.set_layout));
        // SAFETY: `&mut self` gives the pool to one thread.
        Ok(unsafe { device.allocate_descriptor_sets(&info) }?[0])
    }
}

impl Drop for DescriptorSets {
    fn drop(&mut self) {
        // SAFETY: a run waits for the device before it returns.
        unsafe { self.gpu.device.destroy_descriptor_pool(self.pool, None) };
    }
}
