use std::path::Path;

use serde::Deserialize;
use serde::de::IgnoredAny;

use crate::options::Size;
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
    /// Of the picture, in pixels.
    pub size: Option<[u32; 2]>,
    /// The near plane, and the far one unless it is null.
    pub clip: Option<(f64, Option<f64>)>,
    // What else `--camera-out` writes, so that its files can be read back.
    intrinsics: Option<IgnoredAny>,
    world_to_camera: Option<IgnoredAny>,
    depth_range: Option<IgnoredAny>,
    parts: Option<IgnoredAny>,
}

impl CameraRecord {
    pub(super) fn planes(&self) -> Option<[f64; 2]> {
        self.clip
            .map(|(near, far)| [near, far.unwrap_or(f64::INFINITY)])
    }

    fn fault(&self) -> Option<String> {
        let is_side = |side: &u32| (1..=Size::MOST).contains(side);
        if self.fov.is_some() && self.ortho.is_some() {
            Some("has both fov and ortho".into())
        } else if !self.size.iter().flatten().all(is_side) {
            Some(format!(
                "has a size whose sides are not from 1 to {}",
                Size::MOST
            ))
        } else {
            let is_wrong = self
                .planes()
                .is_some_and(|[near, far]| near < 0.0 || far <= near);
            is_wrong.then(|| {
                "has a clip whose near plane is behind the eye or beyond its far one".into()
            })
        }
    }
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
    let mut faults = records.iter().enumerate();
    match faults.find_map(|(index, record)| Some((index, record.fault()?))) {
        Some((index, cause)) => Err(fault(format!("camera {index} {cause}"))),
        None if records.is_empty() => Err(fault("it holds no camera".into())),
        None => Ok(records),
    }
}
