//! The embedded font, DejaVu Sans: shaping by `harfrust`, and outlines by `skrifa`.

use std::ops::Range;
use std::sync::LazyLock;

use glam::Vec2;
use harfrust::{Direction, ShapeOptions, ShaperData, UnicodeBuffer};
use skrifa::instance::{LocationRef, Size};
use skrifa::outline::OutlinePen;
use skrifa::{FontRef, GlyphId, MetadataProvider};
use unicode_bidi::ParagraphBidiInfo;

/// Of every DejaVu face.
const UNITS_PER_EM: f32 = 2048.0;
/// A curve becomes this many segments, which holds it to a thousandth of an em.
const CURVE_STEPS: u8 = 8;

pub(crate) struct Font {
    /// Its PostScript name.
    pub name: &'static str,
    pub bytes: &'static [u8],
    pub(super) tables: FontRef<'static>,
    shaper: ShaperData,
}

/// A glyph in a line of text. Lengths are in ems, with y up.
pub(crate) struct Glyph {
    pub id: u16,
    /// From the left end of the baseline.
    pub place: Vec2,
    /// The bytes of the text that it stands for, perhaps with other glyphs.
    pub text: Range<usize>,
}

/// A line of text, from left to right.
pub(crate) struct Shaped {
    pub glyphs: Vec<Glyph>,
    pub width: f32,
    pub is_right_to_left: bool,
}

impl Font {
    pub fn get(is_bold: bool) -> &'static Self {
        static REGULAR: LazyLock<Font> =
            LazyLock::new(|| Font::new("DejaVuSans", dejavu::sans::regular()));
        static BOLD: LazyLock<Font> =
            LazyLock::new(|| Font::new("DejaVuSans-Bold", dejavu::sans::bold()));
        if is_bold { &BOLD } else { &REGULAR }
    }

    fn new(name: &'static str, bytes: &'static [u8]) -> Self {
        let tables = FontRef::new(bytes).expect("the embedded font is sound");
        Self {
            name,
            bytes,
            shaper: ShaperData::new(&tables),
            tables,
        }
    }

    pub fn covers(&self, letter: char) -> bool {
        self.tables.charmap().map(letter).is_some()
    }

    /// In ems, before any kerning.
    pub fn advance(&self, glyph: u16) -> f32 {
        let metrics = (self.tables).glyph_metrics(Size::unscaled(), LocationRef::default());
        metrics.advance_width(glyph.into()).unwrap_or(0.0) / UNITS_PER_EM
    }

    pub fn shape(&self, text: &str) -> Shaped {
        let bidi = ParagraphBidiInfo::new(text, None);
        let mut shaped = Shaped {
            glyphs: Vec::new(),
            width: 0.0,
            is_right_to_left: bidi.paragraph_level.is_rtl(),
        };
        if text.is_empty() {
            return shaped;
        }
        let shaper = self.shaper.shaper(&self.tables).build();
        let (levels, runs) = bidi.visual_runs(0..text.len());
        for run in runs {
            let mut buffer = UnicodeBuffer::new();
            buffer.push_str(&text[run.clone()]);
            buffer.set_direction(match levels[run.start].is_rtl() {
                true => Direction::RightToLeft,
                false => Direction::LeftToRight,
            });
            // A run takes its script from its first letter, and Arabic must join after Hebrew too.
            if text[run.clone()].contains(|letter| matches!(letter, '\u{620}'..='\u{6ff}')) {
                buffer.set_script(harfrust::script::ARABIC);
            }
            buffer.guess_segment_properties();
            let output = shaper.shape(buffer, ShapeOptions::new());
            let infos = output.glyph_infos();
            let mut starts: Vec<usize> = infos.iter().map(|info| info.cluster as usize).collect();
            starts.push(run.len());
            starts.sort_unstable();
            for (info, position) in infos.iter().zip(output.glyph_positions()) {
                let start = info.cluster as usize;
                let end = starts[starts.partition_point(|&other| other <= start)];
                let offset = Vec2::new(position.x_offset as f32, position.y_offset as f32);
                shaped.glyphs.push(Glyph {
                    id: info.glyph_id as u16,
                    place: Vec2::X * shaped.width + offset / UNITS_PER_EM,
                    text: run.start + start..run.start + end,
                });
                shaped.width += position.x_advance as f32 / UNITS_PER_EM;
            }
        }
        shaped
    }

    /// Rings in ems with y up, to be filled by the non-zero rule.
    pub fn outline(&self, glyph: u16) -> Vec<Vec<Vec2>> {
        let mut rings = Rings(Vec::new());
        if let Some(outline) = self.tables.outline_glyphs().get(GlyphId::from(glyph)) {
            let drawn = outline.draw((Size::unscaled(), LocationRef::default()), &mut rings);
            drawn.expect("the embedded font is sound");
        }
        rings.0
    }
}

struct Rings(Vec<Vec<Vec2>>);

impl Rings {
    /// Adds the Bézier curve from the last point through `controls`.
    fn bezier(&mut self, controls: &[[f32; 2]], steps: u8) {
        let Some(ring) = self.0.last_mut() else {
            return;
        };
        let start = ring[ring.len() - 1];
        ring.extend((1..=steps).map(|step| {
            let mut points = vec![start];
            points.extend(controls.iter().map(|&at| Vec2::from(at) / UNITS_PER_EM));
            for count in (1..points.len()).rev() {
                for k in 0..count {
                    points[k] = points[k].lerp(points[k + 1], f32::from(step) / f32::from(steps));
                }
            }
            points[0]
        }));
    }
}

impl OutlinePen for Rings {
    fn move_to(&mut self, x: f32, y: f32) {
        self.0.push(vec![Vec2::new(x, y) / UNITS_PER_EM]);
    }

    fn line_to(&mut self, x: f32, y: f32) {
        self.bezier(&[[x, y]], 1);
    }

    fn quad_to(&mut self, ax: f32, ay: f32, x: f32, y: f32) {
        self.bezier(&[[ax, ay], [x, y]], CURVE_STEPS);
    }

    fn curve_to(&mut self, ax: f32, ay: f32, bx: f32, by: f32, x: f32, y: f32) {
        self.bezier(&[[ax, ay], [bx, by], [x, y]], CURVE_STEPS);
    }

    fn close(&mut self) {}
}
