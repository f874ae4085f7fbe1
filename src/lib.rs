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
//! | To | Use |
//! |---|---|
//! | say what to draw, and how | [`DrawingOptions`]: those of `drypoint render`, as words or as fields |
//! | draw any number of models, from any number of threads | one [`Studio`] |
//! | draw meshes that are in memory | [`Studio::open_meshes`] |
//! | draw many shapes of the same faces | [`Studio::open_deformable`], then [`Studio::open_deformed`] for each |
//! | draw the frames of a file's animation | [`Studio::animation`], then [`Studio::open_frame`] for each |
//! | get the views that the options ask for | the [`Picture`]s of a [`LoadedModel`] |
//! | read or change strokes | [`Studio::draw`], which gives a [`Drawing`] |
//! | get a file's bytes | [`Studio::print`], or [`write`](mod@write) for a drawing that you have changed |
//! | do all that `drypoint render` does | a [`Batch`] |
//! | do what `drypoint build` does | a [`FigureFile`] and [`Studio::build`] |
//!
//! A Vulkan device is opened only when a drawing needs one, which the example's does not. Models
//! are read through the user's cache, the one given to [`Studio::with_cache`], or
//! [none](Studio::without_cache).
//!
//! The default features `cli` and `viewer` build the `drypoint` program and its window. Without
//! them the library needs no command-line parser and no windowing system, and options are set as
//! fields.

pub use drypoint_cache::LineKind;
pub use drypoint_marks::{
    Align, Cap, Color, Drawing, Label, Layer, Mark, Medium, Page, Region, Stroke, StrokePoint,
    Travel, write,
};
pub use drypoint_studio::{
    Animation, Batch, Built, Deformable, DrawingOptions, Encoder, Error, Event, FigureFile, Format,
    Image, LoadedModel, Mesh, NamedView, Output, Panel, Picture, Placement, Result, Shard, Source,
    Studio, options,
};
