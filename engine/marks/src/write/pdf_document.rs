//! Painted pages, bound into one PDF.

use pdf_writer::types::BlendMode;
use pdf_writer::writers::ExtGraphicsState;
use pdf_writer::{Filter, Finish, Name, Pdf, Rect, Ref, TextStr};
use serde::{Deserialize, Serialize};

use super::pdf::key;
use super::pdf_text::{FONT_KEYS, Glyphs, embed};
use crate::Medium;

/// A drawing as a page that is ready to bind.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct PdfPage {
    /// What the document's outline calls it.
    pub title: Option<String>,
    /// In the page's units.
    pub(super) size: [f32; 2],
    /// Points to one of those.
    pub(super) unit: f32,
    pub(super) layers: Vec<String>,
    /// The alpha and the medium of each graphics state.
    pub(super) blends: Vec<(u8, Medium)>,
    pub(super) glyphs: Glyphs,
    /// Deflated.
    #[serde(skip)]
    pub(super) content: Vec<u8>,
}

impl PdfPage {
    /// For keeping it until the same version of this crate binds it.
    pub fn to_bytes(&self) -> Vec<u8> {
        let head = serde_json::to_vec(self).expect("a page is plain data");
        [&head[..], b"\n", &self.content].concat()
    }

    pub fn from_bytes(bytes: &[u8]) -> Option<Self> {
        let end = bytes.iter().position(|&byte| byte == b'\n')?;
        Some(Self {
            content: bytes[end + 1..].to_vec(),
            ..serde_json::from_slice(&bytes[..end]).ok()?
        })
    }
}

/// One document of these pages. Layers of one name are one optional content group throughout.
pub fn pdf_of_pages(pages: &[PdfPage], title: Option<&str>) -> Vec<u8> {
    let (mut pdf, mut next) = (Pdf::new(), Ref::new(1));
    let [catalog, tree, info] = [(); 3].map(|()| next.bump());
    let sheets: Vec<Ref> = pages.iter().map(|_| next.bump()).collect();
    let mut groups: Vec<(&String, Ref)> = Vec::new();
    let mut glyphs = Glyphs::default();
    for page in pages {
        for name in &page.layers {
            if !groups.iter().any(|group| group.0 == name) {
                groups.push((name, next.bump()));
            }
        }
        for (all, own) in glyphs.iter_mut().zip(&page.glyphs) {
            all.extend(own.clone());
        }
    }
    let fonts = [0, 1].map(|face| {
        (!glyphs[face].is_empty()).then(|| embed(&mut pdf, &mut next, face == 1, &glyphs[face]))
    });
    let outline = outline(&mut pdf, &mut next, pages, &sheets);

    let ids = || groups.iter().map(|group| group.1);
    let mut root = pdf.catalog(catalog);
    if let Some(outline) = outline {
        root.outlines(outline);
    }
    let mut optional = root.pages(tree).insert(Name(b"OCProperties")).dict();
    optional.insert(Name(b"OCGs")).array().items(ids());
    optional
        .insert(Name(b"D"))
        .dict()
        .insert(Name(b"Order"))
        .array()
        .items(ids());
    optional.finish();
    root.finish();
    let mut about = pdf.document_info(info);
    about.producer(TextStr("drypoint"));
    if let Some(title) = title {
        about.title(TextStr(title));
    }
    about.finish();
    pdf.pages(tree)
        .kids(sheets.iter().copied())
        .count(sheets.len() as i32);
    for (name, id) in &groups {
        let mut group = pdf.indirect(*id).dict();
        group
            .pair(Name(b"Type"), Name(b"OCG"))
            .pair(Name(b"Name"), TextStr(name));
    }

    for (page, &id) in pages.iter().zip(&sheets) {
        let (stream, [width, height]) = (next.bump(), page.size);
        let mut sheet = pdf.page(id);
        sheet
            .parent(tree)
            .contents(stream)
            .media_box(Rect::new(0.0, 0.0, width, height));
        if page.unit > 1.0 {
            sheet.user_unit(page.unit);
        }
        let mut resources = sheet.resources();
        let mut properties = resources.insert(Name(b"Properties")).dict();
        for (index, name) in page.layers.iter().enumerate() {
            for (_, id) in groups.iter().filter(|group| group.0 == name) {
                properties.pair(Name(key(index).as_bytes()), id);
            }
        }
        properties.finish();
        let named = FONT_KEYS.into_iter().zip(fonts);
        resources
            .fonts()
            .pairs(named.filter_map(|(name, id)| Some((name, id?))));
        let mut states = resources.ext_g_states();
        for (index, &(alpha, medium)) in page.blends.iter().enumerate() {
            let mut state = states
                .insert(Name(key(index).as_bytes()))
                .start::<ExtGraphicsState>();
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
        pdf.stream(stream, &page.content)
            .filter(Filter::FlateDecode);
    }
    pdf.finish()
}

/// A bookmark for each page that has a title, if any has.
fn outline(pdf: &mut Pdf, next: &mut Ref, pages: &[PdfPage], sheets: &[Ref]) -> Option<Ref> {
    let titled = pages.iter().zip(sheets);
    let marks =
        titled.filter_map(|(page, &sheet)| Some((page.title.as_ref()?, sheet, next.bump())));
    let marks: Vec<_> = marks.collect();
    let (first, last, root) = (marks.first()?.2, marks.last()?.2, next.bump());
    pdf.outline(root)
        .first(first)
        .last(last)
        .count(marks.len() as i32);
    for (index, &(title, sheet, id)) in marks.iter().enumerate() {
        let mut item = pdf.outline_item(id);
        item.parent(root).title(TextStr(title));
        if index > 0 {
            item.prev(marks[index - 1].2);
        }
        if let Some(following) = marks.get(index + 1) {
            item.next(following.2);
        }
        item.dest().page(sheet).fit();
    }
    Some(root)
}
