//! Cameras and the line set: the plain data that every stage of a drawing shares.
//!
//! A [`LineSet`] holds the lines of one view. Each stage adds to it in turn: the view map's crate
//! finds lines and decides their visibility, the Vulkan passes give each sample a verdict, and
//! [`LineSet::decide`] joins what is kept into the [`Path`]s that styles draw.

mod appearance;
mod camera;
mod curve_id;
mod decide;
mod direction;
mod grid;
mod identity;
mod ink_grid;
mod join;
mod line_set;
mod paths;
mod pattern;
mod run_on;
mod samples;
mod scratches;
mod whole_strokes;

pub use appearance::{corner_weights, material_index, surface_color};
pub use camera::{Camera, CameraError, Projection, View, unit_of};
pub use curve_id::{CurveId, CurveSource};
pub use direction::{BEARING, runs_backwards};
pub use grid::{Grid, nearest_on};
pub use identity::{place_name, position_at_rest};
pub use join::{Joined, PathEnd, join, pairs_at_junctions};
pub use line_set::{JunctionId, Line, LineId, LineSet, LineVertex, Nature, SurfacePoint};
pub use paths::{Path, Piece};
pub use pattern::name_fits;
pub use samples::LineSample;
