//! Light and shade on the visible surface, and the hatching and stipple that show it.
//!
//! A [`Tone`] holds one view of a model as a buffer of samples, and how dark the light leaves each.
//! [`Tone::hatch`] lays evenly spaced lines on the surface, from which [`Tone::strokes`]
//! picks those that a tone needs, and [`Tone::stipple`] scatters dots. Both are placed in each
//! part's own coordinates, so the camera decides only which of them are drawn, never where.
//!
//! The page is in pixels, with its origin at the top left and y down. Results are the same on any
//! number of threads.

mod buffer;
mod cache;
mod deformed;
mod field;
mod ground;
mod hatch;
mod light;
mod memo;
mod poisson;
mod regions;
mod shadow;
mod stipple;
mod tone;
mod trace;
mod zones;

pub use cache::ToneCache;
pub use drypoint_surfaces::{Patcher, Sample};
pub use hatch::line::{HatchLine, HatchPoint, HatchStroke};
pub use hatch::options::{Budget, Follow, Hatching};
pub use light::Lighting;
pub use tone::{ImageRow, Sampling, Tone};
