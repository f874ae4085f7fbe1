use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::Vec2;
use pdf_writer::types::{LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Name, TextStr};

use super::pdf_document::{PdfPage, pdf_of_pages};
use super::pdf_text::{self, Glyphs};
use crate::text::TEXT_LAYER;
use crate::vector::{self, Segment, Shape, Tool};
use crate::{Cap, Color, Drawing, Medium};

const POINTS_PER_MM: f64 = 72.0 / 25.4;
/// The longest side that readers take, in the page's units. A larger page gets larger units.
const LONGEST_SIDE: f64 = 14_400.0;

/// One page. Each layer is an optional content group, and each run of one part's strokes is
/// marked content with the part's name.
pub fn pdf(drawing: &Drawing) -> Vec<u8> {
    pdf_of_pages(&[pdf_page(drawing)], None)
}

/// The same, as one of the pages that [`pdf_of_pages`] binds.
pub fn pdf_page(drawing: &Drawing) -> PdfPage {
    let page = drawing.page();
    let unit = (page.size_mm.max_element() * POINTS_PER_MM / LONGEST_SIDE).ceil();
    let size = (page.size_mm * POINTS_PER_MM / unit).as_vec2();
    let pixel = (page.pixel_mm * POINTS_PER_MM / unit) as f32;
    let layers = vector::layers(drawing);

    let mut painter = Painter::new();
    if drawing.paper[3] > 0.0 {
        painter.take_up(Tool::FillNonZero, drawing.paper, Medium::Thick);
        painter
            .content
            .rect(0.0, 0.0, size.x, size.y)
            .fill_nonzero();
    }
    painter
        .content
        .transform([pixel, 0.0, 0.0, -pixel, 0.0, size.y]);
    for (index, (_, shapes)) in layers.iter().enumerate() {
        let marked = painter
            .content
            .begin_marked_content_with_properties(Name(b"OC"));
        marked.properties_named(Name(key(index).as_bytes()));
        for run in shapes.chunk_by(|a, b| a.part == b.part) {
            painter.paint_part(drawing.part_name(run[0].part), run);
        }
        painter.content.end_marked_content();
    }

    let mut names: Vec<String> = layers.iter().map(|layer| layer.0.into()).collect();
    let mut glyphs = Glyphs::default();
    if !drawing.labels.is_empty() {
        let marked = (painter.content).begin_marked_content_with_properties(Name(b"OC"));
        marked.properties_named(Name(key(names.len()).as_bytes()));
        names.push(TEXT_LAYER.into());
        for label in &drawing.labels {
            painter.take_up(Tool::FillNonZero, label.color, Medium::Thick);
            pdf_text::show(&mut painter.content, label, &mut glyphs);
        }
        painter.content.end_marked_content();
    }
    PdfPage {
        title: None,
        size: size.into(),
        unit: unit as f32,
        layers: names,
        blends: painter.blends,
        glyphs,
        content: deflated(&painter.content.finish()),
    }
}

pub(super) fn deflated(bytes: &[u8]) -> Vec<u8> {
    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::fast());
    let deflated = deflater.write_all(bytes).and_then(|()| deflater.finish());
    deflated.expect("writing to memory cannot fail")
}

/// The name of a page's resource.
pub(super) fn key(index: usize) -> String {
    format!("R{index}")
}

/// A content stream that changes its state only when it must.
struct Painter {
    content: Content,
    in_hand: Option<(Tool, Color, Medium)>,
    dashes: Option<[f32; 2]>,
    /// The alphas and media used so far, each a graphics state.
    blends: Vec<(u8, Medium)>,
}

impl Painter {
    fn new() -> Self {
        let mut content = Content::new();
        content.set_line_join(LineJoinStyle::RoundJoin);
        Self {
            content,
            in_hand: None,
            dashes: None,
            blends: Vec::new(),
        }
    }

    fn take_up(&mut self, tool: Tool, color: Color, medium: Medium) {
        if self.in_hand.replace((tool, color, medium)) == Some((tool, color, medium)) {
            return;
        }
        let [red, green, blue, alpha] = color.map(|c| (c.clamp(0.0, 1.0) * 1e3).round() / 1e3);
        let blend = ((alpha * 255.0).round() as u8, medium);
        let known = self.blends.iter().position(|&known| known == blend);
        let index = known.unwrap_or(self.blends.len());
        self.blends.extend(known.is_none().then_some(blend));
        self.content.set_parameters(Name(key(index).as_bytes()));
        if let Tool::Pen { width, cap } = tool {
            self.content
                .set_stroke_rgb(red, green, blue)
                .set_line_width(width);
            self.content.set_line_cap(match cap {
                Cap::Round => LineCapStyle::RoundCap,
                Cap::Butt => LineCapStyle::ButtCap,
                Cap::Square => LineCapStyle::ProjectingSquareCap,
            });
        } else {
            self.content.set_fill_rgb(red, green, blue);
        }
    }

    fn paint_part(&mut self, name: Option<&str>, shapes: &[Shape]) {
        if let Some(name) = name {
            let mut marked = self
                .content
                .begin_marked_content_with_properties(Name(b"Part"));
            marked.properties().pair(Name(b"Name"), TextStr(name));
        }
        shapes.iter().for_each(|shape| self.paint(shape));
        if name.is_some() {
            self.content.end_marked_content();
        }
    }

    fn paint(&mut self, shape: &Shape) {
        self.take_up(shape.tool, shape.color, shape.medium);
        if std::mem::replace(&mut self.dashes, shape.dashes) != shape.dashes {
            let pattern = shape.dashes.into_iter().flatten();
            self.content.set_dash_pattern(pattern, 0.0);
        }
        let short = |point: Vec2| (point * 100.0).round() / 100.0;
        for &segment in &shape.path {
            match segment {
                Segment::Move(to) => self.content.move_to(short(to).x, short(to).y),
                Segment::Line(to) => self.content.line_to(short(to).x, short(to).y),
                Segment::Cubic(points) | Segment::Arc { cubic: points, .. } => {
                    let [a, b, to] = points.map(short);
                    self.content.cubic_to(a.x, a.y, b.x, b.y, to.x, to.y)
                }
                Segment::Close => self.content.close_path(),
            };
        }
        match shape.tool {
            Tool::Pen { .. } => self.content.stroke(),
            Tool::FillNonZero => self.content.fill_nonzero(),
            Tool::FillEvenOdd => self.content.fill_even_odd(),
        };
    }
}
