use drypoint_cache::{InstanceId, LineKind};
use glam::{UVec2, Vec2};

/// sRGB with straight alpha, from 0 to 1.
pub type Color = [f32; 4];

/// Finished strokes, ready for any writer. Pixels have their origin at the top left, y down.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub size: UVec2,
    pub paper: Color,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// By [`InstanceId`].
    pub part_names: Vec<String>,
}

#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub name: String,
    pub strokes: Vec<Stroke>,
}

#[derive(Clone, Debug)]
pub struct Stroke {
    pub kind: LineKind,
    pub part: Option<InstanceId>,
    /// At least two. A closed stroke ends with a copy of its first point.
    pub points: Vec<StrokePoint>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrokePoint {
    pub position: Vec2,
    /// Pixels of ink to the left and to the right of the backbone.
    pub thickness: [f32; 2],
    pub color: Color,
}
