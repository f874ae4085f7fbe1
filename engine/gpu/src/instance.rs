use std::ffi::{CStr, c_void};

use ash::ext::debug_utils;
use ash::{khr, vk};

use crate::{GpuError, GpuOptions, Result};

const VALIDATION_LAYER: &CStr = c"VK_LAYER_KHRONOS_validation";

pub(crate) struct Instance {
    pub raw: ash::Instance,
    messenger: Option<(debug_utils::Instance, vk::DebugUtilsMessengerEXT)>,
    /// Holds the loader's library open.
    pub entry: ash::Entry,
}

impl Instance {
    pub fn new(options: &GpuOptions) -> Result<Self> {
        let entry = load().map_err(|error| GpuError::NoDevice(error.to_string()))?;
        // SAFETY: a query with no preconditions.
        let offered = unsafe { entry.enumerate_instance_extension_properties(None) }?;
        let mut extensions: Vec<_> = options
            .extensions
            .iter()
            .map(|name| name.as_ptr())
            .collect();
        let mut flags = vk::InstanceCreateFlags::empty();
        if is_offered(&offered, khr::portability_enumeration::NAME) {
            extensions.push(khr::portability_enumeration::NAME.as_ptr());
            flags |= vk::InstanceCreateFlags::ENUMERATE_PORTABILITY_KHR;
        }

        let application = vk::ApplicationInfo::default()
            .application_name(c"drypoint")
            .api_version(vk::API_VERSION_1_3);
        let layers = [VALIDATION_LAYER.as_ptr()];
        let checks = [vk::ValidationFeatureEnableEXT::SYNCHRONIZATION_VALIDATION];
        let mut checks = vk::ValidationFeaturesEXT::default().enabled_validation_features(&checks);
        let mut info = vk::InstanceCreateInfo::default()
            .flags(flags)
            .application_info(&application);
        if options.validation {
            extensions.push(debug_utils::NAME.as_ptr());
            extensions.push(ash::ext::validation_features::NAME.as_ptr());
            info = info.enabled_layer_names(&layers).push_next(&mut checks);
        }
        // SAFETY: `info` and all that it points to live until the call returns.
        let raw =
            unsafe { entry.create_instance(&info.enabled_extension_names(&extensions), None) }
                .map_err(|error| match error {
                    vk::Result::ERROR_LAYER_NOT_PRESENT => GpuError::NoValidation,
                    other => GpuError::NoDevice(other.to_string()),
                })?;

        let mut instance = Self {
            raw,
            messenger: None,
            entry,
        };
        if options.validation {
            instance.abort_on_messages()?;
        }
        Ok(instance)
    }

    fn abort_on_messages(&mut self) -> Result<()> {
        use vk::{
            DebugUtilsMessageSeverityFlagsEXT as Severity, DebugUtilsMessageTypeFlagsEXT as Type,
        };
        let utils = debug_utils::Instance::new(&self.entry, &self.raw);
        let info = vk::DebugUtilsMessengerCreateInfoEXT::default()
            .message_severity(Severity::WARNING | Severity::ERROR)
            .message_type(Type::VALIDATION | Type::PERFORMANCE)
            .pfn_user_callback(Some(abort_with_message));
        // SAFETY: the extension is enabled, and `drop` destroys the messenger first.
        let messenger = unsafe { utils.create_debug_utils_messenger(&info, None) }?;
        self.messenger = Some((utils, messenger));
        Ok(())
    }
}

/// macOS does not look for libraries where the Vulkan SDK and Homebrew put the loader.
const OTHER_LOADERS: &[&str] = match cfg!(target_os = "macos") {
    true => &[
        "/usr/local/lib/libvulkan.1.dylib",
        "/opt/homebrew/lib/libvulkan.1.dylib",
    ],
    false => &[],
};

fn load() -> std::result::Result<ash::Entry, ash::LoadingError> {
    // SAFETY: the system's Vulkan loader is trusted, and outlives the instance in `entry`.
    unsafe {
        ash::Entry::load().or_else(|error| {
            let mut others = OTHER_LOADERS.iter();
            (others.find_map(|path| ash::Entry::load_from(path).ok())).ok_or(error)
        })
    }
}

pub(crate) fn is_offered(offered: &[vk::ExtensionProperties], name: &CStr) -> bool {
    offered
        .iter()
        .any(|extension| extension.extension_name_as_c_str() == Ok(name))
}

/// Nothing can unwind through the driver, and no test may pass after a message.
unsafe extern "system" fn abort_with_message(
    _: vk::DebugUtilsMessageSeverityFlagsEXT,
    _: vk::DebugUtilsMessageTypeFlagsEXT,
    data: *const vk::DebugUtilsMessengerCallbackDataEXT<'_>,
    _: *mut c_void,
) -> vk::Bool32 {
    use std::io::Write;
    // SAFETY: the layer passes data that is valid for this call.
    let message = unsafe { (*data).message_as_c_str() }.unwrap_or_default();
    // Not `eprintln!`: the test harness would capture it, and lose it in the abort.
    let _ = writeln!(
        std::io::stderr(),
        "Vulkan validation: {}",
        message.to_string_lossy()
    );
    std::process::abort()
}

impl Drop for Instance {
    fn drop(&mut self) {
        // SAFETY: the `Gpu` that owns this instance has destroyed its device.
        unsafe {
            if let Some((utils, messenger)) = &self.messenger {
                utils.destroy_debug_utils_messenger(*messenger, None);
            }
            self.raw.destroy_instance(None);
        }
    }
}
