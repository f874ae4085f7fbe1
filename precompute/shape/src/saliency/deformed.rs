//! The saliency of a deformed part, at a small part of the cost of computing it anew.
//!
//! What stood out at rest still does, and so does whatever the pose has bent. Unlike saliency that
//! is normalised in each frame, it does not change where the surface has not.

use drypoint_cache::{Array, Geometry, Saliency};
use glam::Vec3;

use crate::surface::Turn;

/// A pose that adds the mean curvature of a ball with this radius makes a place fully salient.
/// It is a share of the diagonal of the part's box.
const SALIENT_RADIUS: f32 = 0.08;

/// What all of a mesh's poses are compared with.
pub struct RestSaliency {
    values: Array<f32>,
    turns: Vec<Turn>,
    radius: f32,
}

impl RestSaliency {
    pub fn new(rest: &Geometry, saliency: &Saliency, turns: Vec<Turn>) -> Self {
        let [low, high] = rest.bounds.map(Vec3::from);
        Self {
            values: saliency.values.clone(),
            turns,
            radius: SALIENT_RADIUS * low.distance(high),
        }
    }

    /// Of a pose with these `turns`.
    pub fn deformed(&self, turns: &[Turn]) -> Saliency {
        let value = |((value, [was, length]), [is, _]): ((&f32, &Turn), &Turn)| {
            let bent = self.radius * (is - was) / length.max(f32::MIN_POSITIVE);
            (value * value + bent * bent).sqrt().min(1.0)
        };
        let all = self.values.iter().zip(&self.turns).zip(turns);
        Saliency {
            values: all.map(value).collect(),
        }
    }
}
