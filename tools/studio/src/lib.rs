//! Drawing options, and the way from a model file to a finished drawing.

mod cameras;
mod error;
pub mod options;
mod source;

pub use cameras::{CameraRecord, Cameras, Extent, Frame, NamedView, Shot};
pub use error::{Error, Result};
pub use options::{CameraOptions, DrawingOptions};
pub use source::Source;
