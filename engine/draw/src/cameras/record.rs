use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::{Error, Result};

/// A camera in a `--cameras` file. A misspelt key would give a wrong view, so it is refused.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
#[serde(deny_unknown_fields)]
pub struct CameraRecord {
    pub name: Option<String>,
    pub eye: [f64; 3],
    pub target: Option<[f64; 3]>,
    pub up: Option<[f64; 3]>,
    pub fov: Option<f64>,
    pub ortho: Option<f64>,
    // What else `--camera-out` writes, so that its files can be read back.
    size: Option<IgnoredAny>,
    intrinsics: Option<IgnoredAny>,
    world_to_camera: Option<IgnoredAny>,
    depth_range: Option<IgnoredAny>,
    parts: Option<IgnoredAny>,
}

/// Reads a list of cameras, a single one, or one a line.
pub(super) fn read(path: &Path) -> Result<Vec<CameraRecord>> {
    let bytes = std::fs::read(path).map_err(Error::file(path))?;
    let text = &*encoding_rs::UTF_8.decode(&bytes).0;
    let records: serde_json::Result<Vec<CameraRecord>> = if text.trim_start().starts_with('[') {
        serde_json::from_str(text)
    } else {
        let values = serde_json::Deserializer::from_str(text);
        values.into_iter().collect()
    };
    let fault = |cause: String| Error::Input(format!("{}: {cause}", path.display()));
    let records = records.map_err(|cause| fault(cause.to_string()))?;
    let has_both = |record: &CameraRecord| record.fov.is_some() && record.ortho.is_some();
    match records.iter().position(has_both) {
        Some(index) => Err(fault(format!("camera {index} has both fov and ortho"))),
        None if records.is_empty() => Err(fault("it holds no camera".into())),
        None => Ok(records),
    }
}
