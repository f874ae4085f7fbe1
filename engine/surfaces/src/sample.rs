use drypoint_cache::{FaceId, InstanceId};
use glam::Vec2;

/// A point of the visible surface.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sample {
    pub pixel: Vec2,
    /// Along the line of sight, in the file's units.
    pub depth: f64,
    pub instance: InstanceId,
    pub face: FaceId,
}

impl Sample {
    /// A point between two that are close together. It has the face of the nearer.
    #[inline]
    pub fn lerp(&self, other: &Self, share: f32) -> Self {
        Self {
            pixel: self.pixel.lerp(other.pixel, share),
            depth: self.depth + (other.depth - self.depth) * f64::from(share),
            ..if share < 0.5 { *self } else { *other }
        }
    }
}
