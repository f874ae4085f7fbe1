//! Line drawings of 3D meshes: load a model, get strokes, write a file.
//!
//! ```no_run
//! use drypoint::{DrawingOptions, Studio};
//!
//! let options = DrawingOptions::parse(["--style=plain", "--view=iso"])?;
//! let studio = Studio::new(options)?;
//! let part = studio.open("part.obj")?;
//! let drawing = studio.draw(&part, &part.pictures[0])?;
//! for stroke in drawing.strokes() {
//!     println!("{} of {:.0} pixels", stroke.kind, stroke.length());
//! }
//! studio.save(&part, "part.svg")?;
//! # Ok::<(), drypoint::Error>(())
//! ```
//!
//! [`DrawingOptions`] are those of `drypoint render`, as words or as fields. One [`Studio`] serves
//! any number of models and threads. [`write`](mod@write) turns a [`Drawing`] that you have
//! changed into the bytes of a file, and a [`Batch`] does all that `drypoint render` does.

pub use drypoint_cache::LineKind;
pub use drypoint_marks::{Color, Drawing, Layer, Page, Region, Stroke, StrokePoint, write};
pub use drypoint_studio::{
    Batch, DrawingOptions, Error, Event, Format, Image, Output, Picture, Print, Result, Source,
    Studio, Subject, options,
};
