//! What the true surface does on one side of an edge.

use glam::DVec3;

#[derive(Clone, Copy, Debug)]
pub struct Shape {
    pub normal: DVec3,
    /// The curvature square to the edge, positive where convex.
    pub across: f64,
    /// The size of the greater principal curvature.
    pub greatest: f64,
}
