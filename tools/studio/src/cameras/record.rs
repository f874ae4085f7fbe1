use std::path::Path;

use serde::Deserialize;

use crate::{Error, Result};

/// A camera in a `--cameras` file. Other keys are ignored, so the cameras that drypoint writes
/// beside its pictures can be read back.
#[derive(Clone, Debug, Default, PartialEq, Deserialize)]
pub struct CameraRecord {
    pub name: Option<String>,
    pub eye: [f64; 3],
    pub target: Option<[f64; 3]>,
    pub up: Option<[f64; 3]>,
    pub fov: Option<f64>,
    pub ortho: Option<f64>,
}

/// Reads a list of cameras, a single one, or one a line.
pub(super) fn read(path: &Path) -> Result<Vec<CameraRecord>> {
    let text = std::fs::read_to_string(path).map_err(Error::file(path))?;
    let text = text.trim_start_matches('\u{feff}');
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
