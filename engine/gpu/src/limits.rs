//! What drypoint needs of a device's limits.

use ash::vk::PhysicalDeviceLimits as Limits;
use drypoint_shaders::passes::{GROUP, GROUPS_ACROSS};
use drypoint_shaders::{MOST_STORAGE_BUFFERS, MOST_TEXEL_BUFFERS};

/// With fewer texels to a buffer than this, a GiB of them, shaders read by address instead.
pub(crate) const AMPLE_TEXELS: u32 = 1 << 26;
/// As many bytes of push constants as every device has.
pub(crate) const PUSH_BYTES: u32 = 128;

type Limit = fn(&mut Limits) -> &mut u32;

/// Each limit that is relied on, and its least value. Vulkan guarantees all but the first, which
/// may be 4.
#[rustfmt::skip]
const NEEDED: [(&str, u32, Limit); 12] = [
    ("maxPerStageDescriptorStorageBuffers", MOST_STORAGE_BUFFERS, |own| &mut own.max_per_stage_descriptor_storage_buffers),
    ("maxPerStageDescriptorSampledImages", MOST_TEXEL_BUFFERS, |own| &mut own.max_per_stage_descriptor_sampled_images),
    ("maxStorageBufferRange", 1 << 27, |own| &mut own.max_storage_buffer_range),
    ("maxUniformBufferRange", 1 << 14, |own| &mut own.max_uniform_buffer_range),
    ("maxTexelBufferElements", 1 << 16, |own| &mut own.max_texel_buffer_elements),
    ("maxPushConstantsSize", PUSH_BYTES, |own| &mut own.max_push_constants_size),
    ("maxComputeWorkGroupInvocations", GROUP, |own| &mut own.max_compute_work_group_invocations),
    ("maxComputeWorkGroupSize[0]", GROUP, |own| &mut own.max_compute_work_group_size[0]),
    ("maxComputeWorkGroupCount[0]", GROUPS_ACROSS, |own| &mut own.max_compute_work_group_count[0]),
    ("maxComputeWorkGroupCount[1]", 65_535, |own| &mut own.max_compute_work_group_count[1]),
    ("maxFramebufferWidth", 4096, |own| &mut own.max_framebuffer_width),
    ("maxFramebufferHeight", 4096, |own| &mut own.max_framebuffer_height),
];

/// The first limit that is too low, in words.
pub(crate) fn shortfall(mut limits: Limits) -> Option<String> {
    NEEDED.iter().find_map(|&(name, least, limit)| {
        let offered = *limit(&mut limits);
        (offered < least).then(|| format!("its {name} is {offered}, and {least} is needed"))
    })
}

/// Holds every limit down to what is needed.
pub(crate) fn lower(limits: &mut Limits) {
    for (_, least, limit) in NEEDED {
        *limit(limits) = least.min(*limit(limits));
    }
}

#[cfg(test)]
pub(crate) fn least() -> Limits {
    let mut limits = Limits::default();
    for (_, least, limit) in NEEDED {
        *limit(&mut limits) = least;
    }
    limits
}
