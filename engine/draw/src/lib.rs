//! The one way from a model, a view and settings to a drawing.
//!
//! An [`Engine`] holds validated [`DrawingOptions`] and a style. It lays out the [`Picture`]s of a
//! [`LoadedModel`], draws each, and encodes it. It reads no model file: whatever a drawing needs
//! computed of a model, it asks of a [`Precompute`].

mod annotate;
mod cameras;
mod circles;
mod compose;
mod device;
mod empty;
mod encode;
mod engine;
mod error;
mod images;
mod layout;
mod lines;
pub mod options;
mod pen;
mod profile;
mod section;
mod sheet_views;
mod styles;

pub use annotate::some_of;
pub use cameras::{Cameras, DEFAULT_FOV, Extent, NamedView, Shot, Viewport};
pub use device::{Device, Precompute};
pub use encode::{Encoder, Format, Raster, extension, wrong_extension};
pub use engine::{Engine, LoadedModel};
pub use error::{Error, Result};
pub use images::{Image, ImageFormat, Images};
pub use layout::{Frame, Insets, Panel, Picture, ScaleBar};
pub use options::{CameraOptions, DrawingOptions};
pub use profile::{PassProfile, Profile, Spread};
pub use styles::{BUILT_IN_STYLES, StyleInfo, named_styles};
