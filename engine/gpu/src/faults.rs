//! Faults on demand, for tests: no sound driver can be made to reset, and a software device has
//! all the machine's memory.
//!
//! `DRYPOINT_FAULTS` names a folder, whose files may change at any time.
//!
//! | File | Effect |
//! |---|---|
//! | `resets` | when its contents change, every open device is lost for good |
//! | `memory` | holds the most bytes that a device may allocate |
//! | `rejects` | while it exists, a window rejects every frame as out of date |

use std::path::PathBuf;
use std::{env, fs};

use crate::{GpuError, Result};

pub(crate) struct Faults {
    folder: Option<PathBuf>,
    /// As the file was when the device was opened.
    resets: Option<String>,
}

impl Faults {
    pub fn of_new_device() -> Self {
        let mut faults = Self {
            folder: env::var_os("DRYPOINT_FAULTS").map(PathBuf::from),
            resets: None,
        };
        faults.resets = faults.read("resets");
        faults
    }

    pub fn check_reset(&self) -> Result<()> {
        match self.read("resets") == self.resets {
            true => Ok(()),
            false => Err(GpuError::DeviceLost),
        }
    }

    pub fn check_memory(&self, total_bytes: impl FnOnce() -> u64) -> Result<()> {
        let most = self.read("memory").and_then(|text| text.parse().ok());
        match most.is_some_and(|most: u64| total_bytes() > most) {
            true => Err(GpuError::OutOfMemory),
            false => Ok(()),
        }
    }

    #[cfg(feature = "window")]
    pub fn rejects_frames(&self) -> bool {
        self.read("rejects").is_some()
    }

    fn read(&self, name: &str) -> Option<String> {
        fs::read_to_string(self.folder.as_ref()?.join(name)).ok()
    }
}
