use bytemuck::{Pod, Zeroable};
use rkyv::{Archive, Deserialize, Serialize};

use crate::{Array, Lines};

/// A scale of smoothing. Each level is twice as wide as the one below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(pub i8);

impl Level {
    /// The standard deviation of the smoothing, in the part's coordinates.
    pub fn sigma(self) -> f32 {
        f32::from(self.0).exp2()
    }
}

/// The surface's second- and third-order shape at one [`Level`].
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Shape {
    /// One for each vertex.
    pub curvature: Array<Curvature>,
    /// Ridges, valleys and demarcating curves.
    pub lines: Lines,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Curvature(pub [u32; 4]);

/// How much each vertex stands out from its surroundings, from 0 to 1.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Saliency {
    pub values: Array<f32>,
}
