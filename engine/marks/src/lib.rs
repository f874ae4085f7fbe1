//! Strokes as marks: the Vulkan mark pass, and the PNG, SVG, PDF, DXF and JSON writers.

mod drawing;

pub use drawing::{Color, Drawing, Layer, Stroke, StrokePoint};
