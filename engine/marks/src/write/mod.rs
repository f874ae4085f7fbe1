//! Drawings and pictures as the bytes of files. The same drawing always gives the same bytes.

mod animation;
mod dxf;
mod json;
mod pdf;
mod png;
mod svg;
mod text;

use drypoint_cache::InstanceId;

pub use self::png::{Channels, png, png_16, png_in_bands, png_rgb};
pub use animation::{AnimationFormat, animation};
pub use dxf::dxf;
pub use json::json;
pub use pdf::pdf;
pub use svg::svg;

impl crate::Drawing {
    fn part_name(&self, part: Option<InstanceId>) -> Option<&str> {
        let name = self.part_names.get(part?.index())?;
        Some(name.as_str()).filter(|name| !name.is_empty())
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::Drawing;
    use crate::testing::{drawing, stroke};

    const NAME: &str = "a\"/><b>&\n0\nEOF\\é\0";

    fn named_drawing() -> Drawing {
        let mut line = stroke(&[[10.0, 10.0], [20.0, 10.0], [30.5, 10.0]], 2.0);
        line.part = Some(InstanceId(0));
        let mut drawing = drawing(vec![line]);
        drawing.part_names = vec![NAME.into()];
        drawing
    }

    #[test]
    fn json_reads_back() {
        let read: serde_json::Value = serde_json::from_slice(&json(&named_drawing())).unwrap();
        let expected = serde_json::json!({"size": [400, 400], "strokes": [{
            "kind": "crease", "layer": "crease", "part": NAME, "color": "#000000",
            "points": [[10, 10], [20, 10], [30.5, 10]], "widths": [2, 2, 2],
        }]});
        assert_eq!(read, expected);
    }

    #[test]
    fn svg_strokes_two_points_and_keeps_names_as_text() {
        let file = String::from_utf8(svg(&named_drawing())).unwrap();
        assert!(file.contains(r#"<path d="M10,10L30.5,10"/>"#), "{file}");
        assert!(
            file.contains("<title>a&#34;/&#62;&#60;b&#62;&#38;&#10;0&#10;EOF\\é\u{fffd}</title>")
        );
    }

    #[test]
    fn dxf_keeps_a_name_on_one_line() {
        let file = String::from_utf8(dxf(&named_drawing())).unwrap();
        assert!(
            file.contains("\na\"/><b>&\\U+000A0\\U+000AEOF\\U+005C\\U+00E9\\U+0000\n"),
            "{file}"
        );
    }
}
