//! Cameras, and the curves that the GPU hands to the CPU.

mod camera;
mod grid;
mod join;
mod pattern;
mod traced;

pub use camera::{Camera, CameraError, Projection, View};
pub use grid::{Grid, nearest_on};
pub use join::{Joined, join};
pub use pattern::name_fits;
pub use traced::{TracedCurve, TracedPoint};
