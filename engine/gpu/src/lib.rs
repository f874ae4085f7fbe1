//! A thin Vulkan layer: devices, buffers, pipelines, barriers and timers.
