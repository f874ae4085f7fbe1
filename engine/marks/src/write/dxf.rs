use glam::{DVec2, Vec3, Vec4};

use super::text::Text;
use crate::simplify::simplified;
use crate::vector::TOLERANCE;
use crate::{Color, Drawing, Layer};

/// The application name under which a polyline carries its part's name.
const APPLICATION: &str = "DRYPOINT";

/// Release 12, which every cutter's software reads: centre lines, in millimetres from the page's
/// bottom left corner, a layer for each layer.
pub fn dxf(drawing: &Drawing) -> Vec<u8> {
    let page = drawing.page();
    let layers: Vec<&Layer> = drawing
        .layers
        .iter()
        .filter(|l| !l.strokes.is_empty())
        .collect();
    let names = layer_names(&layers);
    let mut text = Text::default();

    text.put("0\nSECTION\n2\nHEADER\n9\n$ACADVER\n1\nAC1009\n");
    text.put("9\n$INSUNITS\n70\n4\n9\n$MEASUREMENT\n70\n1\n");
    for (variable, corner) in [("$LIMMIN", DVec2::ZERO), ("$LIMMAX", page.size_mm)] {
        point(text.put("9\n").put(variable).put("\n"), corner);
    }
    text.put("0\nENDSEC\n0\nSECTION\n2\nTABLES\n0\nTABLE\n2\nLTYPE\n70\n1\n");
    text.put("0\nLTYPE\n2\nCONTINUOUS\n70\n0\n3\nSolid line\n72\n65\n73\n0\n40\n0\n0\nENDTAB\n");
    writeln!(text, "0\nTABLE\n2\nLAYER\n70\n{}", layers.len());
    for (layer, name) in layers.iter().zip(&names) {
        let color = layer.strokes[0]
            .points
            .first()
            .map_or(7, |p| color_index(p.color));
        writeln!(
            text,
            "0\nLAYER\n2\n{name}\n70\n0\n62\n{color}\n6\nCONTINUOUS"
        );
    }
    text.put("0\nENDTAB\n0\nTABLE\n2\nAPPID\n70\n1\n0\nAPPID\n2\n")
        .put(APPLICATION);
    text.put("\n70\n0\n0\nENDTAB\n0\nENDSEC\n0\nSECTION\n2\nENTITIES\n");

    for (layer, name) in layers.iter().zip(&names) {
        for stroke in &layer.strokes {
            let mut points = simplified(&stroke.positions(), TOLERANCE / 2.0);
            let is_closed = stroke.is_closed() && points.len() > 3;
            points.pop_if(|_| is_closed);
            text.put("0\nPOLYLINE\n8\n")
                .put(name)
                .put("\n66\n1\n10\n0\n20\n0\n30\n0\n70\n");
            text.put(if is_closed { "1\n" } else { "0\n" });
            if let Some(part) = drawing.part_name(stroke.part) {
                extended_data(&mut text, part);
            }
            for position in points {
                let at = position.as_dvec2() * page.pixel_mm;
                text.put("0\nVERTEX\n8\n").put(name).put("\n");
                point(&mut text, DVec2::new(at.x, page.size_mm.y - at.y));
            }
            text.put("0\nSEQEND\n8\n").put(name).put("\n");
        }
    }
    text.put("0\nENDSEC\n0\nEOF\n");
    text.0
}

fn point(text: &mut Text, at: DVec2) {
    text.put("10\n")
        .fixed::<4>(at.x)
        .put("\n20\n")
        .fixed::<4>(at.y)
        .put("\n");
}

/// Distinct names of at most 31 capitals, digits, hyphens and underscores, as release 12 demands.
fn layer_names(layers: &[&Layer]) -> Vec<String> {
    let allowed = |c: char| match c {
        '-' | '0'..='9' | 'a'..='z' | 'A'..='Z' => c.to_ascii_uppercase(),
        _ => '_',
    };
    let mut names: Vec<String> = Vec::new();
    for (index, layer) in layers.iter().enumerate() {
        let name: String = layer.name.chars().take(24).map(allowed).collect();
        let is_free = !name.is_empty() && !names.contains(&name);
        names.push(if is_free {
            name
        } else {
            format!("{name}${index}")
        });
    }
    names
}

/// A name as ASCII with `\U+` escapes, so that no line break or code in it is read as one.
fn extended_data(text: &mut Text, name: &str) {
    /// Escaped, these many units fill a string of 255 bytes; those many fill an entity's 16 kB.
    const UNITS_IN_STRING: usize = 36;
    const MOST_UNITS: usize = 2000;
    text.put("1001\n").put(APPLICATION).put("\n");
    let units: Vec<u16> = name.encode_utf16().take(MOST_UNITS).collect();
    for string in units.chunks(UNITS_IN_STRING) {
        text.put("1000\n");
        for &unit in string {
            match u8::try_from(unit) {
                Ok(byte @ b' '..=b'~') if !br"\^%".contains(&byte) => text.0.push(byte),
                _ => write!(text, "\\U+{unit:04X}"),
            }
        }
        text.put("\n");
    }
}

/// The nearest of AutoCAD's first colours. Seven is black on white, and white on black.
fn color_index(color: Color) -> usize {
    const COLORS: [[f32; 3]; 9] = [
        [1.0, 0.0, 0.0],
        [1.0, 1.0, 0.0],
        [0.0, 1.0, 0.0],
        [0.0, 1.0, 1.0],
        [0.0, 0.0, 1.0],
        [1.0, 0.0, 1.0],
        [0.0, 0.0, 0.0],
        [0.5, 0.5, 0.5],
        [0.75, 0.75, 0.75],
    ];
    let distance = |index: usize| Vec3::from(COLORS[index]).distance(Vec4::from(color).truncate());
    let nearest = (0..COLORS.len()).min_by(|&a, &b| distance(a).total_cmp(&distance(b)));
    nearest.map_or(7, |index| index + 1)
}
