//! Labels as SVG text, with the glyphs that they use embedded.

use std::collections::BTreeSet;

use base64::Engine;
use base64::engine::general_purpose::STANDARD;

use super::svg::escaped;
use super::text::Text;
use crate::text::{Font, TEXT_LAYER};
use crate::{Align, Label};

pub(super) fn labels(text: &mut Text, labels: &[Label]) {
    if labels.is_empty() {
        return;
    }
    text.put("<style>\n");
    for (is_bold, weight) in [(false, "normal"), (true, "bold")] {
        let own = labels.iter().filter(|label| label.is_bold == is_bold);
        let letters: BTreeSet<char> = own.flat_map(|label| label.text.chars()).collect();
        if !letters.is_empty() {
            let data = STANDARD.encode(embedded(Font::get(is_bold), &letters));
            write!(
                text,
                "@font-face{{font-family:'DejaVu Sans';font-weight:{weight};"
            );
            writeln!(text, "src:url(data:font/ttf;base64,{data})}}");
        }
    }
    write!(
        text,
        "</style>\n<g id=\"{TEXT_LAYER}\" inkscape:groupmode=\"layer\""
    );
    write!(
        text,
        " inkscape:label=\"{TEXT_LAYER}\" xml:space=\"preserve\""
    );
    text.put(" font-family=\"'DejaVu Sans', Verdana, sans-serif\">\n");
    for label in labels {
        text.put("<text x=\"").number(label.position.x);
        text.put("\" y=\"").number(label.position.y);
        text.put("\" font-size=\"").number(label.size);
        text.put("\" fill=\"").color(label.color).put("\"");
        if label.is_bold {
            text.put(" font-weight=\"bold\"");
        }
        if label.is_turned {
            text.put(" transform=\"rotate(-90,")
                .point(label.position)
                .put(")\"");
        }
        let is_reversed = label.is_right_to_left();
        if is_reversed {
            text.put(" direction=\"rtl\"");
        }
        text.put(match (label.align, is_reversed) {
            (Align::Middle, _) => " text-anchor=\"middle\"",
            (Align::Left, false) | (Align::Right, true) => "",
            _ => " text-anchor=\"end\"",
        });
        writeln!(text, ">{}</text>", escaped(&label.text));
    }
    text.put("</g>\n");
}

/// The viewer shapes the text itself. A subset has no rules for that, so text with combining marks
/// or in a script that joins its letters takes the whole font along.
fn embedded(font: &Font, letters: &BTreeSet<char>) -> Vec<u8> {
    let needs_rules =
        |letter: &char| matches!(letter, '\u{300}'..='\u{36f}' | '\u{590}'..='\u{eff}');
    match letters.iter().any(needs_rules) {
        true => font.bytes.to_vec(),
        false => font.for_web(letters),
    }
}
