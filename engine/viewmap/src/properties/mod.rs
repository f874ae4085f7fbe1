//! The properties of the scene that a style may ask for: the paper's figure 6.

mod density;
mod importance;
mod page;
mod summary;
mod surface;
mod surroundings;

use std::sync::{Arc, Mutex, OnceLock};

pub use density::Density;
use drypoint_cache::InstanceId;
pub use summary::Summary;
use surroundings::ByEdge;

/// What is computed only if it is asked for. Several threads may ask at once.
#[derive(Default)]
pub(crate) struct Lazy {
    paper: ByEdge<[bool; 2]>,
    occludees: ByEdge<Option<InstanceId>>,
    occluders: ByEdge<Vec<InstanceId>>,
    /// At each of the edge's points.
    depth_gaps: ByEdge<Vec<f64>>,
    traced: OnceLock<importance::TracedIndex>,
    /// The fields last asked for.
    densities: Mutex<Vec<(density::Key, Arc<Density>)>>,
}
