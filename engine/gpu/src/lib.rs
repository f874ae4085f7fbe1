//! A thin Vulkan layer: devices, buffers, pipelines, barriers and timers.
//!
//! Every object keeps its [`Gpu`] alive and frees itself. [`Commands::run`] returns only when the
//! device is done, and the borrows that it records last until then, so nothing is freed in use.
#![allow(unsafe_code, reason = "this crate is the one that calls Vulkan")]

mod adapter;
mod bandwidth;
mod buffer;
mod commands;
mod descriptors;
mod device;
mod error;
mod faults;
mod instance;
mod limits;
mod pipeline;
mod pipeline_cache;
#[cfg(feature = "window")]
mod present;
mod recorder;
mod schedule;
mod target;

pub use adapter::{Adapter, DeviceKind};
pub use ash::vk;
pub use buffer::{Buffer, Memory};
pub use commands::{Commands, PassTime, Timing};
pub use device::{Gpu, GpuOptions};
pub use error::{GpuError, Result};
pub use pipeline::{Graphics, Pipeline};
pub use pipeline_cache::PipelineCache;
#[cfg(feature = "window")]
pub use present::{Overlay, Presenter, Window};
pub use recorder::Recorder;
pub use target::Target;
