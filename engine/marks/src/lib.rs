//! Strokes as marks: the rasteriser, plotting, and the PNG, SVG, PDF, DXF and JSON writers.

mod circle;
mod color;
mod dash;
mod drawing;
mod edit;
pub mod noise;
mod plot;
mod raster;
mod simplify;
#[cfg(test)]
mod testing;
mod text;
mod vector;
pub mod write;

pub use self::color::{luma, parse_color};
pub use circle::CircularArc;
pub use dash::{dash_spans, point_at, points_between};
pub use drawing::{
    Canvas, Cap, Color, Drawing, Image, Layer, Mark, Medium, Page, PenChoice, Region, Stroke,
    StrokePoint, Texture, left_of,
};
pub use plot::{Travel, plot};
pub use raster::{rasterise, rasterise_in_bands};
pub use simplify::{simplified, simplified_stroke};
pub use text::{Align, Label};
