//! The way from model files to drawings in files.
//!
//! A [`Studio`] opens a model through the cache, arranges it, and hands it to the engine of
//! `drypoint-draw`, whose names it passes on. A [`Batch`] does that for many models and files.

mod arrange;
mod batch;
mod deformable;
mod exploding;
mod figures;
mod fineness;
mod mesh;
mod motion;
mod output;
mod source;
mod studio;

pub use arrange::{arrange, hatched};
pub use batch::{Batch, Event, Output, Shard};
pub use deformable::Deformable;
pub use drypoint_draw::*;
pub use figures::{Built, FigureFile, figure_file_schema};
pub use fineness::finer;
pub use mesh::{Mesh, Placement, scene_of};
pub use motion::{Animation, Sweep, moment};
pub use output::{exit_between_writes, write_sparing};
pub use source::{Source, params};
pub use studio::Studio;
