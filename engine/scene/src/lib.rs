//! Cameras, and the curves that the GPU hands to the CPU.

mod camera;
mod pattern;
mod traced;

pub use camera::{Camera, CameraError, Projection, View};
pub use pattern::name_fits;
pub use traced::{TracedCurve, TracedPoint};
