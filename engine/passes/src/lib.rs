//! The real-time passes of importance-based line drawing.
//!
//! Ask [`needs`] which stages a drawing uses, upload the model as a [`GpuModel`], and
//! [`Renderer::draw`] it. `passes.rs` is the frame itself.

mod batches;
mod floor;
mod frame;
mod lens;
mod look;
mod model;
mod passes;
mod pipelines;
mod renderer;
mod route;
mod scale;
mod traced;
mod uniforms;
mod workspace;

pub use look::{Focus, Knob, Look, Show};
pub use model::GpuModel;
pub use renderer::{FrameStats, Renderer};
pub use route::Route;
pub use scale::needs;
