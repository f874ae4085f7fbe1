//! Labels as PDF text, and the subsets of the font that a document embeds.
//!
//! A character code is the glyph's number in the whole font. So a page's content does not depend
//! on what other pages use, and a page can be kept and bound again.

use std::collections::BTreeMap;

use pdf_writer::types::{CidFontType, FontFlags, SystemInfo, UnicodeCmap};
use pdf_writer::{Content, Filter, Name, Pdf, Rect, Ref, Str, TextStr};
use subsetter::GlyphRemapper;

use super::pdf::deflated;
use crate::Label;
use crate::text::Font;

/// The glyphs in use, each with the text that it stands for: of the regular face, then the bold.
pub(super) type Glyphs = [BTreeMap<u16, String>; 2];

pub(super) const FONT_KEYS: [Name; 2] = [Name(b"Regular"), Name(b"Bold")];
/// PDF measures glyphs in thousandths of an em.
const UNITS: f32 = 1000.0;
const IDENTITY: SystemInfo = SystemInfo {
    registry: Str(b"Adobe"),
    ordering: Str(b"Identity"),
    supplement: 0,
};

/// Shows the label in the current fill colour.
pub(super) fn show(content: &mut Content, label: &Label, used: &mut Glyphs) {
    let (font, shaped) = (Font::get(label.is_bold), label.shaped());
    let face = usize::from(label.is_bold);
    // Boxes for missing glyphs all have one code, so the text is spelt out beside them.
    let has_boxes = label.missing().next().is_some();
    if has_boxes {
        let mut span = content.begin_marked_content_with_properties(Name(b"Span"));
        span.properties().actual_text(TextStr(&label.text));
    }
    content.begin_text().set_font(FONT_KEYS[face], 1.0);
    let mut spelt = None;
    for run in shaped.glyphs.chunk_by(|a, b| a.place.y == b.place.y) {
        let mut matrix = label.to_page(shaped.width);
        matrix.translation = matrix.transform_point2(run[0].place);
        content.set_text_matrix(matrix.to_cols_array());
        let (mut shown, mut pen) = (content.show_positioned(), run[0].place.x);
        let mut items = shown.items();
        for glyph in run {
            let back = ((pen - glyph.place.x) * UNITS).round();
            if back != 0.0 {
                items.adjust(back);
            }
            items.show(Str(&glyph.id.to_be_bytes()));
            pen += font.advance(glyph.id) - back / UNITS;
            let text = used[face].entry(glyph.id).or_default();
            if spelt.replace(glyph.text.start) != Some(glyph.text.start) && text.is_empty() {
                *text = label.text[glyph.text.clone()].to_owned();
            }
        }
    }
    content.end_text();
    if has_boxes {
        content.end_marked_content();
    }
}

/// Writes a face with just these glyphs, and returns its number.
pub(super) fn embed(
    pdf: &mut Pdf,
    next: &mut Ref,
    is_bold: bool,
    glyphs: &BTreeMap<u16, String>,
) -> Ref {
    let font = Font::get(is_bold);
    let [id, descendant, descriptor, file, numbering, spelling] = [(); 6].map(|()| next.bump());
    let mut remapper = GlyphRemapper::new();
    let mut numbers = Vec::new();
    let mut cmap = UnicodeCmap::new(Name(b"Custom"), IDENTITY);
    for (&glyph, text) in glyphs {
        numbers.resize(2 * usize::from(glyph), 0);
        numbers.extend(remapper.remap(glyph).to_be_bytes());
        if !text.is_empty() {
            cmap.pair_with_multiple(glyph, text.chars());
        }
    }
    // A subset's name starts with six capitals that tell it from other subsets.
    let hash = (glyphs.keys()).fold(0u32, |hash, &id| {
        hash.wrapping_mul(31).wrapping_add(id.into())
    });
    let tag: String = (0..6)
        .map(|k| char::from(b'A' + (hash / 26u32.pow(k) % 26) as u8))
        .collect();
    let name = format!("{tag}+{}", font.name);
    let name = Name(name.as_bytes());

    pdf.type0_font(id)
        .base_font(name)
        .encoding_predefined(Name(b"Identity-H"))
        .descendant_font(descendant)
        .to_unicode(spelling);
    {
        let mut cid_font = pdf.cid_font(descendant);
        cid_font
            .subtype(CidFontType::Type2)
            .base_font(name)
            .system_info(IDENTITY)
            .font_descriptor(descriptor)
            .cid_to_gid_map_stream(numbering);
        let mut widths = cid_font.widths();
        for &glyph in glyphs.keys() {
            widths.consecutive(glyph, [font.advance(glyph) * UNITS]);
        }
    }
    let [above, below] = Label::REACH.map(|reach| reach * UNITS);
    pdf.font_descriptor(descriptor)
        .name(name)
        .flags(FontFlags::SYMBOLIC)
        .bbox(Rect::new(-1070.0, -463.0, 1976.0, 1233.0))
        .italic_angle(0.0)
        .ascent(above)
        .descent(-below)
        .cap_height(Label::CAP_HEIGHT * UNITS)
        .stem_v(if is_bold { 180.0 } else { 95.0 })
        .font_file2(file);
    let subset = subsetter::subset(font.bytes, 0, &remapper).expect("the embedded font is sound");
    pdf.stream(file, &deflated(&subset))
        .filter(Filter::FlateDecode)
        .pair(Name(b"Length1"), subset.len() as i32);
    pdf.stream(numbering, &deflated(&numbers))
        .filter(Filter::FlateDecode);
    pdf.cmap(spelling, &cmap.finish());
    id
}
