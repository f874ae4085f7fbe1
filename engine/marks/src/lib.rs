//! Strokes as marks: the Vulkan mark pass, and the PNG, SVG, PDF, DXF and JSON writers.

mod drawing;

pub use drawing::{
    Canvas, Cap, Color, Drawing, Image, Layer, Mark, Medium, Page, Region, Stroke, StrokePoint,
    Texture,
};
