use std::ffi::CStr;

use ash::vk;

use crate::instance::Instance;
use crate::{GpuError, GpuOptions, Result};

/// In order of preference.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    Discrete,
    Integrated,
    Virtual,
    Software,
}

/// A Vulkan 1.3 device that could be opened, and what it can do.
#[derive(Clone, Debug)]
pub struct Adapter {
    pub name: String,
    pub driver: String,
    pub kind: DeviceKind,
    pub limits: vk::PhysicalDeviceLimits,
    /// Geometry shaders that can write to buffers.
    pub geometry_shaders: bool,
    /// Blending into 32-bit float attachments, which Vulkan does not guarantee.
    pub float_blending: bool,
    /// How many bits of a timestamp count. Zero where there are no timestamps.
    pub timestamp_bits: u32,
    /// Devices with one id can share a [`PipelineCache`](crate::PipelineCache).
    pub cache_id: [u8; vk::UUID_SIZE],
    pub(crate) raw: vk::PhysicalDevice,
    pub(crate) queue_family: u32,
}

impl Adapter {
    /// The usable devices, the preferred one first.
    pub fn list() -> Result<Vec<Self>> {
        Self::of(&Instance::new(&GpuOptions::default())?)
    }

    pub(crate) fn of(instance: &Instance) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }
            .map_err(|error| GpuError::NoDevice(error.to_string()))?;
        let mut adapters: Vec<_> = devices
            .into_iter()
            .filter_map(|device| Self::describe(&instance.raw, device))
            .collect();
        adapters.sort_by_key(|adapter| adapter.kind);
        if adapters.is_empty() {
            return Err(GpuError::NoDevice("no driver offers one".into()));
        }
        Ok(adapters)
    }

    /// The first whose name holds `wanted`, in any case.
    pub(crate) fn choose(adapters: &[Self], wanted: &str) -> Result<Self> {
        let matches =
            |adapter: &&Self| adapter.name.to_lowercase().contains(&wanted.to_lowercase());
        adapters.iter().find(matches).cloned().ok_or_else(|| {
            let names: Vec<_> = adapters.iter().map(|a| format!("'{}'", a.name)).collect();
            GpuError::NoSuchDevice {
                wanted: wanted.to_owned(),
                found: names.join(", "),
            }
        })
    }

    fn describe(instance: &ash::Instance, raw: vk::PhysicalDevice) -> Option<Self> {
        // SAFETY: queries on a device that this instance listed.
        let (properties, features, float, families) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance
                    .get_physical_device_format_properties(raw, vk::Format::R32G32B32A32_SFLOAT),
                instance.get_physical_device_queue_family_properties(raw),
            )
        };
        if properties.api_version < vk::API_VERSION_1_3 {
            return None;
        }
        let mut driver = vk::PhysicalDeviceDriverProperties::default();
        let mut chain = vk::PhysicalDeviceProperties2::default().push_next(&mut driver);
        // SAFETY: as above, and driver properties are core in Vulkan 1.3.
        unsafe { instance.get_physical_device_properties2(raw, &mut chain) };

        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let queue_family = families.iter().position(|f| f.queue_flags.contains(both))?;
        let text = |name: Option<&CStr>| name.unwrap_or_default().to_string_lossy().into_owned();
        Some(Self {
            name: text(properties.device_name_as_c_str().ok()),
            driver: text(driver.driver_info_as_c_str().ok()),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Virtual,
            },
            limits: properties.limits,
            geometry_shaders: features.geometry_shader == vk::TRUE
                && features.vertex_pipeline_stores_and_atomics == vk::TRUE,
            float_blending: float
                .optimal_tiling_features
                .contains(vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND),
            timestamp_bits: families[queue_family].timestamp_valid_bits,
            cache_id: properties.pipeline_cache_uuid,
            raw,
            queue_family: queue_family as u32,
        })
    }
}
