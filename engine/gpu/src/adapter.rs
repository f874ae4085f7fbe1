use std::ffi::CStr;

use ash::vk;

use crate::instance::Instance;
use crate::{GpuError, GpuOptions, Result, limits};

/// In order of preference.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
pub enum DeviceKind {
    Discrete,
    Integrated,
    #[default]
    Virtual,
    Software,
}

/// A Vulkan device, and what it can do.
#[derive(Clone, Debug, Default)]
pub struct Adapter {
    pub name: String,
    /// As `nvidia-smi` spells it, after `GPU-`. It tells cards of one name apart.
    pub uuid: String,
    pub driver: String,
    pub kind: DeviceKind,
    /// Why it cannot serve, if it cannot.
    pub shortfall: Option<String>,
    pub limits: vk::PhysicalDeviceLimits,
    /// In bytes.
    pub largest_buffer: u64,
    /// Depth attachments of 32-bit floats. Vulkan allows 24-bit integers in their place.
    pub float_depth: bool,
    /// Many indexed draws from one buffer of arguments, each with its own first instance.
    pub indexed_draws: bool,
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
    /// Every device, the preferred one first, and those that cannot serve last.
    pub fn list() -> Result<Vec<Self>> {
        let options = GpuOptions::default();
        Self::of(&Instance::new(&options)?, &options)
    }

    /// The most pixels along a side of a [`Target`](crate::Target).
    pub fn longest_target_side(&self) -> u32 {
        (self.limits.max_framebuffer_width).min(self.limits.max_framebuffer_height)
    }

    pub(crate) fn of(instance: &Instance, options: &GpuOptions) -> Result<Vec<Self>> {
        // SAFETY: a query on a live instance.
        let devices = unsafe { instance.raw.enumerate_physical_devices() }
            .map_err(|error| GpuError::NoDevice(error.to_string()))?;
        let mut adapters: Vec<_> = devices
            .into_iter()
            .map(|device| Self::describe(&instance.raw, device))
            .collect();
        if options.least_limits {
            (adapters.iter_mut()).for_each(|adapter| limits::lower(&mut adapter.limits));
        }
        adapters.sort_by_key(|adapter| (adapter.shortfall.is_some(), adapter.kind));
        if adapters.is_empty() {
            return Err(GpuError::NoDevice("no driver offers one".into()));
        }
        Ok(adapters)
    }

    /// Opens the first of those called `wanted` that serves. A whole name counts before a part of
    /// one, in any case. `GPU-` and a UUID name a device too.
    pub(crate) fn open_first<T>(
        adapters: &[Self],
        wanted: Option<&str>,
        mut open: impl FnMut(&Self) -> Result<T>,
    ) -> Result<T> {
        let part = wanted.unwrap_or_default().to_lowercase();
        let mut called: Vec<_> = (adapters.iter())
            .filter(|adapter| {
                adapter.name.to_lowercase().contains(&part)
                    || part.strip_prefix("gpu-") == Some(adapter.uuid.as_str())
            })
            .collect();
        called.sort_by_key(|adapter| adapter.name.to_lowercase() != part);
        let mut first_error = None;
        for adapter in called {
            let opened = match &adapter.shortfall {
                Some(cause) => Err(GpuError::Unfit {
                    name: adapter.name.clone(),
                    cause: cause.clone(),
                }),
                None => open(adapter),
            };
            match opened {
                Ok(opened) => return Ok(opened),
                Err(error) => _ = first_error.get_or_insert(error),
            }
        }
        Err(match first_error {
            // This error says what to install.
            Some(unfit @ GpuError::Unfit { .. }) if wanted.is_none() => {
                GpuError::NoDevice(unfit.to_string())
            }
            Some(error) => error,
            None => {
                let names: Vec<_> = adapters.iter().map(|a| format!("'{}'", a.name)).collect();
                GpuError::NoSuchDevice {
                    wanted: wanted.unwrap_or_default().to_owned(),
                    found: names.join(", "),
                }
            }
        })
    }

    fn describe(instance: &ash::Instance, raw: vk::PhysicalDevice) -> Self {
        // SAFETY: queries on a device that this instance listed.
        let (properties, features, families) = unsafe {
            (
                instance.get_physical_device_properties(raw),
                instance.get_physical_device_features(raw),
                instance.get_physical_device_queue_family_properties(raw),
            )
        };
        let offers = |format, feature| {
            // SAFETY: as above.
            let own = unsafe { instance.get_physical_device_format_properties(raw, format) };
            own.optimal_tiling_features.contains(feature)
        };
        let mut adapter = Self {
            name: text(properties.device_name_as_c_str().ok()),
            kind: match properties.device_type {
                vk::PhysicalDeviceType::DISCRETE_GPU => DeviceKind::Discrete,
                vk::PhysicalDeviceType::INTEGRATED_GPU => DeviceKind::Integrated,
                vk::PhysicalDeviceType::CPU => DeviceKind::Software,
                _ => DeviceKind::Virtual,
            },
            limits: properties.limits,
            indexed_draws: features.multi_draw_indirect == vk::TRUE
                && features.draw_indirect_first_instance == vk::TRUE
                && features.full_draw_index_uint32 == vk::TRUE,
            geometry_shaders: features.geometry_shader == vk::TRUE
                && features.vertex_pipeline_stores_and_atomics == vk::TRUE,
            float_blending: offers(
                vk::Format::R32G32B32A32_SFLOAT,
                vk::FormatFeatureFlags::COLOR_ATTACHMENT_BLEND,
            ),
            float_depth: offers(
                vk::Format::D32_SFLOAT,
                vk::FormatFeatureFlags::DEPTH_STENCIL_ATTACHMENT,
            ),
            cache_id: properties.pipeline_cache_uuid,
            raw,
            ..Self::default()
        };
        adapter.shortfall = (adapter.complete(instance, properties.api_version, &families)).err();
        adapter
    }

    /// Fills in what only a device that serves can say, or says why it does not.
    fn complete(
        &mut self,
        instance: &ash::Instance,
        version: u32,
        families: &[vk::QueueFamilyProperties],
    ) -> std::result::Result<(), String> {
        if version < vk::API_VERSION_1_3 {
            let minor = vk::api_version_minor(version);
            return Err(format!(
                "its driver has Vulkan 1.{minor}, and 1.3 is needed"
            ));
        }
        let mut of_1_1 = vk::PhysicalDeviceVulkan11Properties::default();
        let mut of_1_2 = vk::PhysicalDeviceVulkan12Properties::default();
        let mut properties = (vk::PhysicalDeviceProperties2::default())
            .push_next(&mut of_1_1)
            .push_next(&mut of_1_2);
        // SAFETY: a query on a device that this instance listed, of what is core in Vulkan 1.3.
        unsafe { instance.get_physical_device_properties2(self.raw, &mut properties) };
        self.driver = text(of_1_2.driver_info_as_c_str().ok());
        self.uuid = uuid_text(of_1_1.device_uuid);
        self.largest_buffer = of_1_1.max_memory_allocation_size;
        let both = vk::QueueFlags::GRAPHICS | vk::QueueFlags::COMPUTE;
        let family = families.iter().position(|f| f.queue_flags.contains(both));
        let family = family.ok_or("it has no queue for both graphics and compute")?;
        self.queue_family = family as u32;
        self.timestamp_bits = families[family].timestamp_valid_bits;
        limits::shortfall(self.limits).map_or(Ok(()), Err)
    }
}

fn uuid_text(bytes: [u8; vk::UUID_SIZE]) -> String {
    let digits = format!("{:032x}", u128::from_be_bytes(bytes));
    let groups = [0..8, 8..12, 12..16, 16..20, 20..32];
    groups.map(|group| &digits[group]).join("-")
}

fn text(name: Option<&CStr>) -> String {
    name.unwrap_or_default().to_string_lossy().into_owned()
}

#[test]
fn a_device_that_cannot_serve_or_be_opened_is_passed_over() {
    let adapter = |name: &str, storage_buffers| Adapter {
        name: name.into(),
        shortfall: limits::shortfall(vk::PhysicalDeviceLimits {
            max_per_stage_descriptor_storage_buffers: storage_buffers,
            ..limits::least()
        }),
        ..Adapter::default()
    };
    let all = [("Small", 4), ("Broken", 8), ("Card Ti", 8), ("Card", 8)];
    let all = all.map(|(name, count)| adapter(name, count));
    let first = |adapters, wanted| {
        let open = |own: &Adapter| match own.name.as_str() {
            "Broken" => Err(GpuError::DeviceLost),
            name => Ok(name.to_owned()),
        };
        Adapter::open_first(adapters, wanted, open).unwrap_or_else(|error| error.to_string())
    };
    assert_eq!(first(&all, None), "Card Ti");
    assert_eq!(first(&all, Some("card")), "Card");
    assert!(first(&all, Some("broken")).contains("was lost"));
    let why = "Small cannot be used: its maxPerStageDescriptorStorageBuffers is 4, and 8 is needed";
    assert_eq!(first(&all, Some("small")), why);
    let alone = first(&all[..1], None);
    assert!(alone.contains(why) && alone.contains("lavapipe"));
}
