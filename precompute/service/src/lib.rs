//! Opens models through the cache, and keeps it fresh as files change.
//!
//! A [`Loader`] gives a model's geometry first, and its later stages when a drawing needs them.
//! A [`Watcher`] says when to do so again. The daemon and the viewer are those two together.

mod cancel;
mod find;
mod job;
mod loader;
mod source;
mod stamp;
mod watch;
mod writer;

pub use cancel::Cancel;
pub use drypoint_cache::Held;
pub use drypoint_geometry::Params;
pub use drypoint_import::{Fineness, Moment, Sequence};
pub use find::find_models;
pub use job::{Deformable, Job, Work, is_fulfilled};
pub use loader::{LoadError, Loader, Result};
pub use source::Cached;
pub use watch::{Cause, Change, Notice, WatchError, WatchOptions, Watcher};
