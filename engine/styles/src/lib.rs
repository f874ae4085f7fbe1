//! Programmable styles in Luau, from a view map to strokes, after Grabli, Turquin, Durand and
//! Sillion, "Programmable Rendering of Line Drawing from 3D Scenes", sections 4 to 6.
//!
//! A style's script runs once and builds a plan: layers of operators whose rules are built-ins, or
//! the script's own functions. [`Style::summary`] reads from the plan what the view map must hold;
//! [`Style::draw`] runs it. `docs/styles` describes the language.

mod bridge;
mod bundled;
mod causal;
mod chain;
mod context;
mod curve;
mod draw;
mod edge_chain;
mod error;
mod field;
mod fill;
mod limits;
mod noise;
mod paint;
mod parameter;
mod phase;
mod pipeline;
mod plan;
mod point;
mod properties;
mod scaled_map;
mod script;
mod settings;
mod shaders;
mod silhouettes;
mod source;
mod split;
mod style;
mod texture;
mod tone_marks;

pub use bundled::{Bundled, bundled};
pub use drypoint_tone::ToneCache;
pub use error::{ScriptError, StyleError};
pub use parameter::{Parameter, ParameterKind, ParameterValue};
pub use settings::{Needs, Settings};
pub use style::{Style, StyleSummary};

/// The vocabulary of styles as a Luau definition file, for editors.
pub const TYPE_DEFINITIONS: &str = include_str!("../drypoint.d.luau");
