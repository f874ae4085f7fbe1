//! Drawing options, and the way from a model file to a finished drawing.
//!
//! A [`Studio`] holds the options. It opens a model as a [`Subject`], whose [`Picture`]s it draws
//! and encodes. A [`Batch`] does that for many models and files at once.

mod batch;
mod cameras;
mod compose;
mod empty;
mod encode;
mod error;
mod images;
mod ink;
mod layout;
mod manner;
pub mod options;
mod output;
mod pen;
mod preview;
mod profile;
mod source;
mod stage;
mod studio;

pub use batch::{Batch, Event, Output, Shard};
pub use cameras::{Cameras, DEFAULT_FOV, Extent, Frame, NamedView, Shot};
pub use encode::{Format, Print};
pub use error::{Error, Result};
pub use images::{Image, ImageFormat, Images};
pub use layout::{Panel, Picture, ScaleBar};
pub use manner::{BUILT_IN_STYLES, named_styles};
pub use options::{CameraOptions, DrawingOptions};
pub use output::exit_between_writes;
pub use preview::StyleFacts;
pub use profile::{PassProfile, Profile, Spread};
pub use source::Source;
pub use studio::{Studio, Subject};
