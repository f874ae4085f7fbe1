//! The thin pen and the lettering that all annotation is drawn with.

use std::f32::consts::TAU;

use drypoint_cache::LineKind;
use drypoint_marks::{Color, Drawing, Label, Mark, PenChoice, Stroke, StrokePoint, dash_spans};
use glam::Vec2;

use crate::DrawingOptions;
use crate::layout::PAGE_PIXEL_MM;
use crate::pen::BLACK;

/// In style units, which on paper are 0.2 mm.
const LINE_WIDTH: f32 = 0.9;
/// In ems. The head is so narrow that its outline and the line through it nearly fill it.
const ARROW: Vec2 = Vec2::new(0.7, 0.09);
/// In ems: a chain line's dash, gap, dot and gap.
const CHAIN: [f32; 4] = [1.7, 0.25, 0.15, 0.25];
/// From one baseline to the next, in ems.
pub const LEADING: f32 = 1.35;

#[derive(Clone, Copy)]
pub struct Drafting {
    /// The size of the font, in pixels. Annotation is measured in it.
    pub em: f32,
    /// Pixels to a style unit.
    pub unit: f32,
    pub color: Color,
}

impl DrawingOptions {
    pub(crate) fn drafting(&self) -> Drafting {
        let unit = self.unit(self.size());
        Drafting {
            em: (self.annotation.text_size.0 / PAGE_PIXEL_MM) as f32 * unit,
            unit,
            color: BLACK,
        }
    }
}

impl Drafting {
    pub fn stroke(&self, points: impl IntoIterator<Item = Vec2>) -> Stroke {
        let point = |at| StrokePoint::new(at, LINE_WIDTH * self.unit, self.color);
        Stroke {
            id: 0,
            kind: LineKind::Wire,
            part: None,
            points: points.into_iter().map(point).collect(),
            mark: Mark {
                pen: PenChoice::Number(u8::MAX),
                ..Mark::default()
            },
            importance: 0.3,
        }
    }

    pub fn line(&self, drawing: &mut Drawing, layer: &str, points: impl IntoIterator<Item = Vec2>) {
        drawing.layer(layer).strokes.push(self.stroke(points));
    }

    /// Dashes and dots by turns, as for an axis or a cutting plane.
    pub fn chain_line(&self, drawing: &mut Drawing, layer: &str, [from, to]: [Vec2; 2]) {
        let (along, length) = (to - from).normalize_and_length();
        for span in dash_spans(length, &CHAIN.map(|share| share * self.em), false) {
            self.line(drawing, layer, span.map(|distance| from + along * distance));
        }
    }

    pub fn circle(&self, centre: Vec2, radius: f32) -> Stroke {
        const STEPS: u8 = 64;
        let angles = (0..=STEPS).map(|step| TAU * f32::from(step % STEPS) / f32::from(STEPS));
        self.stroke(angles.map(|angle| centre + Vec2::from_angle(angle) * radius))
    }

    /// Rings that the pen's width closes up.
    pub fn dot(&self, centre: Vec2) -> [Stroke; 3] {
        [0.4, 1.1, 1.8].map(|radius| self.circle(centre, radius * self.unit))
    }

    /// `towards` is the unit direction in which it points.
    pub fn arrowhead(&self, tip: Vec2, towards: Vec2) -> Stroke {
        let back = tip - towards * ARROW.x * self.em;
        let aside = towards.perp() * ARROW.y * self.em;
        self.stroke([
            tip,
            back + aside,
            back - aside,
            tip,
            back + aside / 2.0,
            back - aside / 2.0,
            tip,
        ])
    }

    /// `scale` times the usual size.
    pub fn label(&self, text: &str, scale: f32) -> Label {
        Label {
            color: self.color,
            ..Label::new(text, self.em * scale)
        }
    }
}

/// The lines of `text`, lettered as `like` is and no longer than `width`. They break at the text's
/// own line breaks, at spaces, and within a word only if it would not fit on a line by itself.
pub fn wrapped(text: &str, like: &Label, width: f32) -> Vec<Label> {
    let label = |text: &str| Label {
        text: Label::new(text, 0.0).text,
        ..like.clone()
    };
    let mut lines = Vec::new();
    for paragraph in text.lines() {
        let mut line = String::new();
        for word in paragraph.split(' ') {
            let pieces: Vec<&str> = match label(word).width() > width {
                true => word.split_inclusive(|_| true).collect(),
                false => vec![word],
            };
            for piece in pieces {
                if !line.is_empty() && label(&[&line, piece].concat()).width() > width {
                    lines.push(label(std::mem::take(&mut line).trim_end()));
                }
                line += piece;
            }
            line.push(' ');
        }
        lines.push(label(line.trim_end()));
    }
    lines
}

#[test]
fn text_wraps_at_spaces_and_keeps_its_own_breaks() {
    let like = Label::new("", 10.0);
    let lines = wrapped("Fit the four bolts\n\nmmmmmmmmmmmm", &like, 70.0);
    let texts: Vec<&str> = lines.iter().map(|line| &line.text[..]).collect();
    assert_eq!(texts, ["Fit the four", "bolts", "", "mmmmmmm", "mmmmm"]);
}
