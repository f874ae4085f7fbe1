use std::sync::Arc;

use drypoint_cache::{InstanceId, LineKind};
use glam::{DVec2, UVec2, Vec2};

use crate::{CircularArc, Label};

/// sRGB with straight alpha, from 0 to 1.
pub type Color = [f32; 4];

/// Finished strokes, ready for any writer. Pixels have their origin at the top left, y down.
#[derive(Clone, Debug, Default)]
pub struct Drawing {
    pub size: UVec2,
    pub paper: Color,
    /// Vector files leave it out.
    pub canvas: Canvas,
    /// The sheet that it is printed on. With none, a pixel is 1/96 inch.
    pub page: Option<Page>,
    /// A picture stretched over the whole drawing, above the paper and under everything else.
    /// Vector files leave it out.
    pub underlay: Option<Arc<Image>>,
    /// Flat fills, under every layer.
    pub regions: Vec<Region>,
    /// From the bottom up.
    pub layers: Vec<Layer>,
    /// The circles that its strokes may follow, which SVG, PDF and DXF hold as true curves.
    pub arcs: Vec<CircularArc>,
    /// Text, above every layer.
    pub labels: Vec<Label>,
    /// By [`InstanceId`].
    pub part_names: Vec<String>,
}

/// A drawing's physical size. Its pixels start at the sheet's top left corner.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Page {
    pub size_mm: DVec2,
    pub pixel_mm: f64,
}

/// An area of flat colour: whatever an odd number of its rings enclose.
#[derive(Clone, Debug)]
pub struct Region {
    pub part: Option<InstanceId>,
    pub color: Color,
    /// Each closes by itself, with no copy of its first point.
    pub rings: Vec<Vec<Vec2>>,
}

#[derive(Clone, Debug, Default)]
pub struct Layer {
    pub name: String,
    pub strokes: Vec<Stroke>,
}

#[derive(Clone, Debug)]
pub struct Stroke {
    /// It stays the same from frame to frame, for as long as the stroke passes the place on the
    /// model that it is named after. [`Drawing::stroke_ids`] makes them unique.
    pub id: u32,
    pub kind: LineKind,
    pub part: Option<InstanceId>,
    /// At least two. A closed stroke ends with a copy of its first point.
    pub points: Vec<StrokePoint>,
    pub mark: Mark,
    /// From 0 to 1. Of two strokes that a plotter's pen cannot keep apart, the higher stays.
    pub importance: f32,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct StrokePoint {
    pub position: Vec2,
    /// Pixels of ink to the left and to the right of the backbone, as seen on the page when
    /// facing along the stroke.
    pub thickness: [f32; 2],
    pub color: Color,
}

/// The left of a direction, on a page whose y runs down.
#[inline]
pub fn left_of(direction: Vec2) -> Vec2 {
    -direction.perp()
}

/// The tool that makes a stroke. The default is a round pen with opaque ink.
#[derive(Clone, Debug, Default)]
pub struct Mark {
    pub cap: Cap,
    pub medium: Medium,
    /// Vector files keep only its tone.
    pub texture: Option<Texture>,
    /// From 0 to 1: how far pigment catches only on the paper's tooth. Vector files leave it out.
    pub grain: f32,
    /// About how many pixels long its dashes and its gaps are, on a stroke of one width. SVG, PDF
    /// and DXF keep the stroke whole, with a pattern.
    pub dashes: Option<[f32; 2]>,
    pub pen: PenChoice,
    /// Whether its colour tells the reader something, as a highlight's does, and so has pens of its own.
    pub keeps_color: bool,
}

/// Which of a plotter's pens draws a stroke.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum PenChoice {
    /// The one that suits its weight and its colour.
    #[default]
    ByWidth,
    /// Counted from 1. If there are fewer pens, it is the last.
    Number(u8),
    /// It is no work for a pen, like a smudge or a glow.
    None,
}

/// The shape of a stroke's two ends. Joins are always round.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Cap {
    #[default]
    Round,
    Butt,
    Square,
}

/// How a stroke meets what lies under it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, serde::Serialize, serde::Deserialize)]
pub enum Medium {
    /// It covers, like oil paint.
    #[default]
    Thick,
    /// Darkness adds up, like ink or a wash. SVG and PDF call it multiply.
    Wet,
    /// The darkest mark wins, like graphite. SVG and PDF call it darken.
    Dry,
}

/// A picture whose alpha is laid on a stroke, with its x along the stroke and its top on the left.
#[derive(Clone, Debug)]
pub struct Texture {
    pub image: Arc<Image>,
    /// The pixels of stroke to one repeat, or `None` to stretch it once over the whole stroke.
    pub period: Option<f32>,
    /// The share of a repeat that the stroke starts at.
    pub phase: f32,
}

impl Texture {
    /// Its mean alpha, from an even scatter of its pixels.
    pub fn tone(&self) -> f32 {
        const SAMPLES: u32 = 233;
        let Image { size, pixels } = &*self.image;
        // A Fibonacci lattice.
        let alpha = |i: u32| {
            let at = (2 * UVec2::new(i, i * 144 % SAMPLES) + 1) * *size / (2 * SAMPLES);
            f32::from(pixels[(at.y * size.x + at.x) as usize][3]) / 255.0
        };
        (0..SAMPLES).map(alpha).sum::<f32>() / SAMPLES as f32
    }
}

/// The look of the paper, beyond its colour. The default is perfectly smooth.
#[derive(Clone, Debug)]
pub struct Canvas {
    /// From 0 to 1: how strongly the paper's tooth shows.
    pub tooth: f32,
    /// Repeated over the page, and multiplied with the paper's colour.
    pub image: Option<Arc<Image>>,
    /// Pixels of the drawing to one of `image`, and of the tooth.
    pub scale: f32,
}

impl Default for Canvas {
    fn default() -> Self {
        Self {
            tooth: 0.0,
            image: None,
            scale: 1.0,
        }
    }
}

/// sRGB with straight alpha, in rows from the top. It has at least one pixel.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Image {
    pub size: UVec2,
    pub pixels: Vec<[u8; 4]>,
}
