use std::io;
use std::path::{Path, PathBuf};

use drypoint_gpu::GpuError;
use drypoint_lines::CameraError;
use drypoint_styles::StyleError;

/// With drypoint's [`Error`](enum@Error), unless another is named.
pub type Result<T, E = Error> = std::result::Result<T, E>;

/// Why there is no drawing.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    /// The options make no sense, whatever the model.
    #[error("{0}")]
    Usage(String),
    #[error(transparent)]
    Camera(#[from] CameraError),
    /// A file is at fault, or lacks what the options name.
    #[error("{0}")]
    Input(String),
    #[error("{}: {cause}", path.display())]
    File { path: PathBuf, cause: io::Error },
    #[error(transparent)]
    Load(Box<dyn std::error::Error + Send + Sync>),
    #[error(transparent)]
    Style(#[from] StyleError),
    #[error(transparent)]
    Gpu(#[from] GpuError),
    #[error("the picture cannot be encoded: {0}")]
    Encode(#[from] io::Error),
}

impl Error {
    /// Whether the options are at fault, rather than a file or the machine.
    pub fn is_usage(&self) -> bool {
        matches!(self, Self::Usage(_) | Self::Camera(_))
    }

    /// A model could not be read, or a later stage of it could not be made.
    pub fn load(cause: impl std::error::Error + Send + Sync + 'static) -> Self {
        Self::Load(cause.into())
    }

    /// For `map_err`: a fault in reading or writing the file at `path`.
    pub fn file(path: &Path) -> impl FnOnce(io::Error) -> Self {
        let path = path.to_owned();
        |cause| Self::File { path, cause }
    }
}
