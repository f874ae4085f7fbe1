//! Drawings and pictures as the bytes of files. The same drawing always gives the same bytes.

mod animation;
mod dxf;
mod json;
mod pdf;
mod pdf_document;
mod pdf_text;
mod png;
mod svg;
mod svg_text;
mod text;

use drypoint_cache::InstanceId;

pub use self::png::{Channels, png, png_16, png_in_bands, png_rgb};
pub use animation::{AnimationFormat, animation};
pub use dxf::dxf;
pub use json::json;
pub use pdf::{pdf, pdf_page};
pub use pdf_document::{PdfPage, pdf_of_pages};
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
            "kind": "crease", "layer": "crease", "id": 0, "part": NAME, "color": "#000000",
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
    fn a_label_stays_text_in_every_format() {
        let mut drawing = named_drawing();
        drawing.labels.push(crate::Label::new("<Ø8 %%d>\n0", 20.0));
        let holds = |file: Vec<u8>, words: &str| String::from_utf8_lossy(&file).contains(words);
        assert!(holds(svg(&drawing), ">&#60;Ø8 %%d&#62; 0</text>"));
        assert!(holds(
            dxf(&drawing),
            "\n1\n<\\U+00D88 \\U+0025\\U+0025d> 0\n"
        ));
        assert!(holds(json(&drawing), r#""text":"<Ø8 %%d> 0""#));
        assert!(holds(pdf(&drawing), "<00D8>"));
        assert!(
            pdf(&drawing).len().max(svg(&drawing).len()) < 50_000,
            "the font is cut down"
        );
    }

    #[test]
    fn a_page_that_was_kept_binds_to_the_same_bytes() {
        let mut drawing = named_drawing();
        drawing.labels.push(crate::Label::new("Step 1", 20.0));
        let kept = PdfPage::from_bytes(&pdf_page(&drawing).to_bytes()).unwrap();
        assert_eq!(pdf_of_pages(&[kept], None), pdf(&drawing));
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
