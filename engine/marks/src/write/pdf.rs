use std::io::Write;

use flate2::Compression;
use flate2::write::ZlibEncoder;
use glam::Vec2;
use pdf_writer::types::{BlendMode, LineCapStyle, LineJoinStyle};
use pdf_writer::{Content, Filter, Finish, Name, Pdf, Rect, Ref, TextStr};

use crate::vector::{self, Segment, Shape, Tool};
use crate::{Cap, Color, Drawing, Medium};

const POINTS_PER_MM: f64 = 72.0 / 25.4;
/// The longest side that readers take, in the page's units. A larger page gets larger units.
const LONGEST_SIDE: f64 = 14_400.0;

/// One page. Each layer is an optional content group, and each run of one part's strokes is
/// marked content with the part's name.
pub fn pdf(drawing: &Drawing) -> Vec<u8> {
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

    let [catalog, tree, sheet, stream, info] = [1, 2, 3, 4, 5].map(Ref::new);
    let groups = || (0..layers.len()).map(|index| Ref::new(6 + index as i32));
    let mut pdf = Pdf::new();
    let mut root = pdf.catalog(catalog);
    let mut optional = root.pages(tree).insert(Name(b"OCProperties")).dict();
    optional.insert(Name(b"OCGs")).array().items(groups());
    optional
        .insert(Name(b"D"))
        .dict()
        .insert(Name(b"Order"))
        .array()
        .items(groups());
    optional.finish();
    root.finish();
    pdf.document_info(info).producer(TextStr("drypoint"));
    pdf.pages(tree).kids([sheet]).count(1);
    for (id, (name, _)) in groups().zip(&layers) {
        let mut group = pdf.indirect(id).dict();
        group
            .pair(Name(b"Type"), Name(b"OCG"))
            .pair(Name(b"Name"), TextStr(name));
    }

    let mut sheet = pdf.page(sheet);
    sheet
        .parent(tree)
        .contents(stream)
        .media_box(Rect::new(0.0, 0.0, size.x, size.y));
    if unit > 1.0 {
        sheet.user_unit(unit as f32);
    }
    let mut resources = sheet.resources();
    let mut properties = resources.insert(Name(b"Properties")).dict();
    for (index, id) in groups().enumerate() {
        properties.pair(Name(key(index).as_bytes()), id);
    }
    properties.finish();
    let mut states = resources.ext_g_states();
    for (index, &(alpha, medium)) in painter.blends.iter().enumerate() {
        let entry = states.insert(Name(key(index).as_bytes()));
        let mut state = entry.start::<pdf_writer::writers::ExtGraphicsState>();
        let alpha = f32::from(alpha) / 255.0;
        state
            .stroking_alpha(alpha)
            .non_stroking_alpha(alpha)
            .blend_mode(match medium {
                Medium::Thick => BlendMode::Normal,
                Medium::Wet => BlendMode::Multiply,
                Medium::Dry => BlendMode::Darken,
            });
    }
    states.finish();
    resources.finish();
    sheet.finish();

    let mut deflater = ZlibEncoder::new(Vec::new(), Compression::fast());
    let deflated = deflater
        .write_all(&painter.content.finish())
        .and_then(|()| deflater.finish());
    let deflated = deflated.expect("writing to memory cannot fail");
    pdf.stream(stream, &deflated).filter(Filter::FlateDecode);
    pdf.finish()
}

/// The name of a page's resource.
fn key(index: usize) -> String {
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
