//! The Vulkan passes of importance-based line drawing.
//!
//! Ask [`needs`] which stages a drawing uses, and upload the model as a [`GpuModel`]. For an exact
//! drawing, a [`Renderer`] finds the curvature lines, and later selects among lines whose
//! visibility is given. While a camera moves, it draws whole frames with a depth buffer instead.
//! `passes.rs` records all three.

mod batches;
mod capacity;
mod clip_space;
mod commands;
mod floor;
mod found;
mod frame;
mod host_depth;
mod model;
mod passes;
mod pipelines;
mod renderer;
mod route;
mod scale;
mod selection;
mod settings;
mod slices;
mod uniforms;
mod upload;
mod workspace;

pub use drypoint_shaders::passes::TIP_WIDTH;
pub use model::GpuModel;
pub use pipelines::SharedPipelines;
pub use renderer::{FrameStats, Renderer};
pub use route::Route;
pub use scale::needs;
pub use settings::{Focus, PassSettings, Show, Tuning};
pub use slices::SliceLimits;
pub use uniforms::sample_spacing;
