use drypoint_cache::{FaceId, InstanceId, LineKind};
use glam::Vec2;

/// A visible stretch of a line as the real-time passes found it, sampled every two pixels or so.
#[derive(Clone, Debug, PartialEq)]
pub struct TracedCurve {
    pub kind: LineKind,
    pub instance: InstanceId,
    /// At least two. A closed curve ends with a copy of its first point.
    pub points: Vec<TracedPoint>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct TracedPoint {
    pub pixel: Vec2,
    /// Along the line of sight, in the file's units.
    pub depth: f32,
    /// On a curvature line, the face of the instance's part that the point lies at.
    pub face: Option<FaceId>,
    /// From 0 to 1.
    pub importance: f32,
    /// The verdict of elimination, from 0 (removed) to 1 (kept whole).
    pub kept: f32,
    /// The width of the ink in pixels, with the verdict applied.
    pub width: f32,
    /// Whether the line parts the model from the paper here.
    pub outline: bool,
}
