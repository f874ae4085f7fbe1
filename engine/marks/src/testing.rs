//! Small drawings for tests.

use drypoint_cache::LineKind;
use glam::UVec2;

use crate::{Drawing, Mark, Stroke, StrokePoint};

pub fn stroke(points: &[[f32; 2]], width: f32) -> Stroke {
    let point = |&at: &[f32; 2]| StrokePoint::new(at.into(), width, [0.0, 0.0, 0.0, 1.0]);
    Stroke {
        id: 0,
        kind: LineKind::Crease,
        part: None,
        points: points.iter().map(point).collect(),
        mark: Mark::default(),
        importance: 0.0,
    }
}

pub fn drawing(strokes: Vec<Stroke>) -> Drawing {
    let mut drawing = Drawing {
        size: UVec2::splat(400),
        paper: [1.0; 4],
        ..Drawing::default()
    };
    drawing.layer("crease").strokes = strokes;
    drawing
}
