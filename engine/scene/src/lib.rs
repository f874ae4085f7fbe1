//! Cameras, and the curves that the GPU hands to the CPU.

mod camera;
mod traced;

pub use camera::{Camera, CameraError, Projection, View};
pub use traced::{TracedCurve, TracedPoint};
