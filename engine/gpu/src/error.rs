use ash::vk;
use gpu_allocator::AllocationError;

pub type Result<T> = std::result::Result<T, GpuError>;

#[derive(Debug, thiserror::Error)]
pub enum GpuError {
    #[error(
        "no Vulkan 1.3 device was found ({0}). Install your GPU's Vulkan driver, or lavapipe to \
         draw with no GPU: on Debian and Ubuntu, `apt install libvulkan1 mesa-vulkan-drivers`; on \
         macOS, MoltenVK 1.3 or later (`brew install molten-vk vulkan-loader`). \
         `--style plain` needs no device"
    )]
    NoDevice(String),
    #[error("no Vulkan device is called '{wanted}'; there is {found}")]
    NoSuchDevice { wanted: String, found: String },
    #[error("{name} cannot be used: {cause}")]
    Unfit { name: String, cause: String },
    #[error(
        "DRYPOINT_VALIDATION is set, but the validation layers are not installed: on Debian and \
         Ubuntu, `apt install vulkan-validationlayers`"
    )]
    NoValidation,
    #[error("the Vulkan device was lost, as when its driver resets")]
    DeviceLost,
    #[error("the Vulkan device ran out of memory; try a smaller --size, or another --device")]
    OutOfMemory,
    #[error("{what} needs {bytes} bytes, and this Vulkan device binds at most {limit}")]
    TooLarge {
        what: &'static str,
        bytes: u64,
        limit: u64,
    },
    #[error("{0}")]
    Unsupported(String),
    #[error("Vulkan failed: {0}")]
    Vulkan(vk::Result),
}

impl From<vk::Result> for GpuError {
    fn from(result: vk::Result) -> Self {
        match result {
            vk::Result::ERROR_DEVICE_LOST => Self::DeviceLost,
            vk::Result::ERROR_OUT_OF_DEVICE_MEMORY | vk::Result::ERROR_OUT_OF_HOST_MEMORY => {
                Self::OutOfMemory
            }
            other => Self::Vulkan(other),
        }
    }
}

impl From<AllocationError> for GpuError {
    fn from(error: AllocationError) -> Self {
        match error {
            AllocationError::OutOfMemory => Self::OutOfMemory,
            other => Self::Unsupported(format!("Vulkan memory could not be had: {other}")),
        }
    }
}
