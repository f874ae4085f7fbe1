//! The properties of the scene that a style may ask for: the paper's figure 6.

mod continuation;
mod density;
mod importance;
mod page;
mod surface;
mod surroundings;
mod unions;

use std::sync::Arc;

pub use density::Density;
use drypoint_cache::InstanceId;
pub(crate) use page::REACH;
use parking_lot::Mutex;
use surroundings::ByEdge;

use crate::occlusion::Hit;

/// What is computed only if it is asked for. Several threads may ask at once.
#[derive(Default)]
pub(crate) struct Lazy {
    beside: ByEdge<[Option<Hit>; 2]>,
    confirmed_outlines: ByEdge<bool>,
    occludees: ByEdge<Option<InstanceId>>,
    occluders: ByEdge<Vec<InstanceId>>,
    /// At each of the edge's points.
    depth_gaps: ByEdge<Vec<f64>>,
    /// The fields last asked for.
    densities: Mutex<Vec<(density::Key, Arc<Density>)>>,
}
