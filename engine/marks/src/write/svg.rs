use super::text::Text;
use crate::vector::{self, Segment, Shape, Tool};
use crate::{Cap, Drawing, Medium};

/// Coordinates are the drawing's pixels. Each layer is an Inkscape layer, and each run of one
/// part's strokes a group with the part's name.
pub fn svg(drawing: &Drawing) -> Vec<u8> {
    let mut text = Text::default();
    text.put("<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n");
    text.put("<svg xmlns=\"http://www.w3.org/2000/svg\"");
    text.put(" xmlns:inkscape=\"http://www.inkscape.org/namespaces/inkscape\"");
    let pixels = drawing.page().size_in_pixels();
    let (size, unit) = drawing
        .page
        .map_or((pixels, ""), |page| (page.size_mm, "mm"));
    text.put(" width=\"").fixed::<4>(size.x).put(unit);
    text.put("\" height=\"").fixed::<4>(size.y).put(unit);
    text.put("\" viewBox=\"0 0 ")
        .fixed::<4>(pixels.x)
        .put(" ")
        .fixed::<4>(pixels.y);
    text.put("\" fill=\"none\" stroke-linecap=\"round\" stroke-linejoin=\"round\">\n");
    if drawing.paper[3] > 0.0 {
        text.put("<rect id=\"paper\" width=\"100%\" height=\"100%\" fill=\"");
        text.color(drawing.paper).put("\"");
        opacity(&mut text, "fill", drawing.paper[3]);
        text.put("/>\n");
    }
    for (index, (name, shapes)) in vector::layers(drawing).iter().enumerate() {
        write!(
            text,
            "<g id=\"layer{}\" inkscape:groupmode=\"layer\"",
            index + 1
        );
        write!(text, " inkscape:label=\"{}\"", escaped(name));
        // Paint that a whole layer shares is set on the layer, where one edit changes it.
        let is_like_first = |s: &Shape| (s.tool, s.color) == (shapes[0].tool, shapes[0].color);
        let is_uniform = shapes.iter().all(is_like_first);
        if is_uniform {
            paint(&mut text, &shapes[0]);
        }
        text.put(">\n");
        for run in shapes.chunk_by(|a, b| a.part == b.part) {
            let name = drawing.part_name(run[0].part).map(escaped);
            if let Some(name) = &name {
                writeln!(text, "<g inkscape:label=\"{name}\"><title>{name}</title>");
            }
            for shape in run {
                path(&mut text, shape, !is_uniform);
            }
            if name.is_some() {
                text.put("</g>\n");
            }
        }
        text.put("</g>\n");
    }
    super::svg_text::labels(&mut text, &drawing.labels);
    text.put("</svg>\n");
    text.0
}

fn path(text: &mut Text, shape: &Shape, has_own_paint: bool) {
    text.put("<path");
    if has_own_paint {
        paint(text, shape);
    }
    text.put(match shape.medium {
        Medium::Thick => "",
        Medium::Wet => " style=\"mix-blend-mode:multiply\"",
        Medium::Dry => " style=\"mix-blend-mode:darken\"",
    });
    if let Some(pattern) = shape.dashes {
        let [dash, gap] = pattern.map(f64::from);
        text.put(" stroke-dasharray=\"").fixed::<4>(dash);
        text.put(" ").fixed::<4>(gap).put("\"");
    }
    text.put(" d=\"");
    for &segment in &shape.path {
        match segment {
            Segment::Move(to) => text.put("M").point(to),
            Segment::Line(to) => text.put("L").point(to),
            Segment::Cubic([a, b, to]) => {
                text.put("C").point(a).put(" ").point(b).put(" ").point(to)
            }
            Segment::Arc {
                cubic,
                radius,
                is_clockwise,
            } => {
                text.put("A").fixed::<4>(radius.into());
                text.put(",").fixed::<4>(radius.into());
                text.put(if is_clockwise { " 0 0 1 " } else { " 0 0 0 " });
                text.point(cubic[2])
            }
            Segment::Close => text.put("Z"),
        };
    }
    text.put("\"/>\n");
}

fn paint(text: &mut Text, shape: &Shape) {
    let property = match shape.tool {
        Tool::Pen { .. } => "stroke",
        Tool::FillNonZero | Tool::FillEvenOdd => "fill",
    };
    text.put(" ")
        .put(property)
        .put("=\"")
        .color(shape.color)
        .put("\"");
    opacity(text, property, shape.color[3]);
    match shape.tool {
        Tool::Pen { width, cap } => {
            text.put(" stroke-width=\"").fixed::<3>(width.into());
            text.put(match cap {
                Cap::Round => "\"",
                Cap::Butt => "\" stroke-linecap=\"butt\"",
                Cap::Square => "\" stroke-linecap=\"square\"",
            })
        }
        Tool::FillEvenOdd => text.put(" fill-rule=\"evenodd\""),
        Tool::FillNonZero => text,
    };
}

fn opacity(text: &mut Text, property: &str, alpha: f32) {
    if alpha < 1.0 {
        text.put(" ")
            .put(property)
            .put("-opacity=\"")
            .fixed::<3>(alpha.into())
            .put("\"");
    }
}

/// Text for an attribute or an element. What XML cannot hold at all becomes U+FFFD.
pub(super) fn escaped(name: &str) -> String {
    let mut safe = String::new();
    for c in name.chars() {
        match c {
            '&' | '<' | '>' | '"' | '\t' | '\n' | '\r' => safe += &format!("&#{};", u32::from(c)),
            '\0'..='\x1f' | '\u{fffe}' | '\u{ffff}' => safe.push(char::REPLACEMENT_CHARACTER),
            _ => safe.push(c),
        }
    }
    safe
}
