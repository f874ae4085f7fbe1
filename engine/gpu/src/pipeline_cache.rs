use std::sync::Arc;

use ash::vk;

use crate::{Gpu, Result};

/// The driver's compiled pipelines, to keep from one process to the next. Threads may share it.
pub struct PipelineCache {
    gpu: Arc<Gpu>,
    pub(crate) raw: vk::PipelineCache,
}

impl PipelineCache {
    /// `kept` is empty, or what [`Self::bytes`] gave, whole: drivers check little but its header.
    pub fn new(gpu: &Arc<Gpu>, kept: &[u8]) -> Result<Self> {
        let info = vk::PipelineCacheCreateInfo::default().initial_data(kept);
        Ok(Self {
            gpu: gpu.clone(),
            // SAFETY: the data outlives the call, and a driver ignores that of another.
            raw: unsafe { gpu.device.create_pipeline_cache(&info, None) }?,
        })
    }

    pub fn bytes(&self) -> Result<Vec<u8>> {
        // SAFETY: a query on a live cache.
        Ok(unsafe { self.gpu.device.get_pipeline_cache_data(self.raw) }?)
    }
}

impl Drop for PipelineCache {
    fn drop(&mut self) {
        // SAFETY: pipelines need their cache only while they are being made.
        unsafe { self.gpu.device.destroy_pipeline_cache(self.raw, None) };
    }
}
