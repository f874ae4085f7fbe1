//! Strokes as marks: the Vulkan mark pass, and the PNG, SVG, PDF, DXF and JSON writers.

mod drawing;
mod edit;
pub mod noise;
mod pass;
mod plot;
mod simplify;
#[cfg(test)]
mod testing;
mod vector;
pub mod write;

pub use drawing::{
    Canvas, Cap, Color, Drawing, Image, Layer, Mark, Medium, Page, Region, Stroke, StrokePoint,
    Texture, left_of,
};
pub use pass::MarkPass;
pub use plot::{Travel, grid::Grid, plot};
pub use simplify::{simplified, simplified_stroke};
