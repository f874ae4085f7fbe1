//! Text as a kind of mark. Vector files keep it as text, pixels fill its outlines, and a pen
//! follows its middle lines.

mod font;
mod skeleton;
mod web_font;

use drypoint_cache::LineKind;
use glam::{Affine2, Vec2};
use rustc_hash::FxHashMap;

pub(crate) use font::{Font, Shaped};

use crate::{Color, Drawing, Mark, PenChoice, Region, Stroke, StrokePoint};

/// The name of the layer that holds a drawing's labels, above all others.
pub(crate) const TEXT_LAYER: &str = "text";

/// One line of text, in DejaVu Sans.
#[derive(Clone, Debug, PartialEq)]
pub struct Label {
    pub text: String,
    /// A point on the baseline. `align` says which.
    pub position: Vec2,
    /// The font's size in pixels.
    pub size: f32,
    pub align: Align,
    pub is_bold: bool,
    /// It runs up the page, to be read from the right.
    pub is_turned: bool,
    pub color: Color,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Align {
    Left,
    Middle,
    Right,
}

impl Label {
    /// The height of capitals and digits, as a share of the size.
    pub const CAP_HEIGHT: f32 = 0.729;
    /// How far letters reach above and below the baseline, likewise.
    pub const REACH: [f32; 2] = [0.928, 0.236];

    /// Black, and starting at the origin. Tabs, line breaks and other controls become spaces.
    pub fn new(text: &str, size: f32) -> Self {
        Self {
            text: text.replace(char::is_control, " "),
            position: Vec2::ZERO,
            size,
            align: Align::Left,
            is_bold: false,
            is_turned: false,
            color: [0.0, 0.0, 0.0, 1.0],
        }
    }

    pub fn at(self, position: Vec2, align: Align) -> Self {
        Self {
            position,
            align,
            ..self
        }
    }

    /// Along its baseline, in pixels.
    pub fn width(&self) -> f32 {
        self.shaped().width * self.size
    }

    /// Whether its first letters are of a script that is read from the right.
    pub fn is_right_to_left(&self) -> bool {
        self.shaped().is_right_to_left
    }

    /// The box round it on the page.
    pub fn bounds(&self) -> [Vec2; 2] {
        let (width, [above, below]) = (self.shaped().width, Self::REACH);
        let corners = [Vec2::new(0.0, above), Vec2::new(width, -below)];
        let [a, b] = corners.map(|corner| self.to_page(width).transform_point2(corner));
        [a.min(b), a.max(b)]
    }

    /// The characters that the font has no glyph for. Each is drawn as a box.
    pub fn missing(&self) -> impl Iterator<Item = char> {
        let font = Font::get(self.is_bold);
        self.text.chars().filter(|&letter| !font.covers(letter))
    }

    pub(crate) fn shaped(&self) -> Shaped {
        Font::get(self.is_bold).shape(&self.text)
    }

    /// From the ems of a line that is `width` of them long.
    pub(crate) fn to_page(&self, width: f32) -> Affine2 {
        let along = self.size * if self.is_turned { Vec2::NEG_Y } else { Vec2::X };
        let before = width * f32::from(self.align as u8) / 2.0;
        Affine2::from_cols(along, -along.perp(), self.position - along * before)
    }

    /// A region for each glyph, to be filled by the non-zero rule.
    pub(crate) fn letters(&self) -> Vec<Region> {
        let (shaped, font) = (self.shaped(), Font::get(self.is_bold));
        let to_page = self.to_page(shaped.width);
        let region = |glyph: &font::Glyph| {
            let mut rings = font.outline(glyph.id);
            for point in rings.iter_mut().flatten() {
                *point = to_page.transform_point2(*point + glyph.place);
            }
            (!rings.is_empty()).then_some(Region {
                part: None,
                color: self.color,
                rings,
            })
        };
        shaped.glyphs.iter().filter_map(region).collect()
    }
}

impl Drawing {
    /// Turns the labels into single strokes of this width, which a plotter can draw.
    pub fn letter_in_strokes(&mut self, width: f32) {
        // A bold letter has the same middle lines, and the regular one gives them more cleanly.
        let (font, mut skeletons) = (Font::get(false), FxHashMap::default());
        for label in std::mem::take(&mut self.labels) {
            let shaped = font.shape(&label.text);
            let to_page = label.to_page(shaped.width);
            for glyph in shaped.glyphs {
                let lines = (skeletons.entry(glyph.id))
                    .or_insert_with(|| skeleton::skeleton(&font.outline(glyph.id)));
                let point = |&at: &Vec2| {
                    StrokePoint::new(
                        to_page.transform_point2(at + glyph.place),
                        width,
                        label.color,
                    )
                };
                let strokes = lines.iter().map(|line| Stroke {
                    id: 0,
                    kind: LineKind::Wire,
                    part: None,
                    points: line.iter().map(point).collect(),
                    mark: Mark {
                        pen: PenChoice::Number(u8::MAX),
                        ..Mark::default()
                    },
                    importance: 1.0,
                });
                self.layer(TEXT_LAYER).strokes.extend(strokes);
            }
        }
    }
}

#[cfg(test)]
mod tests {
    use glam::UVec2;

    use super::*;
    use crate::rasterise;

    fn page(label: Label) -> Drawing {
        Drawing {
            size: UVec2::new(600, 100),
            paper: [1.0; 4],
            labels: vec![label],
            ..Drawing::default()
        }
    }

    #[test]
    fn letters_are_painted_within_their_bounds() {
        let label = Label::new("Ågy Жук", 40.0).at(Vec2::new(300.0, 60.0), Align::Middle);
        let ([low, high], drawing) = (label.bounds(), page(label));
        assert!((low.x + high.x - 600.0).abs() < 0.01);
        let pixels = rasterise(&drawing, UVec2::ZERO, drawing.size);
        let inked = (0..)
            .zip(pixels.chunks(4))
            .filter(|(_, pixel)| pixel[0] < 128);
        let inked: Vec<Vec2> = inked
            .map(|(k, _)| UVec2::new(k % 600, k / 600).as_vec2())
            .collect();
        assert!(inked.len() > 1000);
        assert!(
            inked
                .iter()
                .all(|at| at.cmpge(low - 1.0).all() && at.cmple(high).all())
        );
    }

    #[test]
    fn hebrew_runs_from_the_right_and_arabic_letters_join() {
        let font = Font::get(false);
        let starts = |text| Vec::from_iter(font.shape(text).glyphs.iter().map(|g| g.text.start));
        assert_eq!(starts("M8 אב"), [0, 1, 2, 5, 3]);
        assert_ne!(font.shape("بب").glyphs[0].id, font.shape("ب").glyphs[0].id);
        assert_eq!(Label::new("a螺é", 9.0).missing().collect::<String>(), "螺");
    }

    #[test]
    fn a_pen_draws_a_stem_once_and_a_bowl_as_one_loop() {
        let strokes = |text| {
            let mut drawing = page(Label::new(text, 100.0));
            drawing.letter_in_strokes(1.0);
            drawing.strokes().cloned().collect::<Vec<_>>()
        };
        let [stem] = &strokes("I")[..] else { panic!() };
        assert!((60.0..73.0).contains(&stem.length()));
        let [bowl] = &strokes("O")[..] else { panic!() };
        assert!(bowl.is_closed());
        assert_eq!(strokes("i").len(), 2);
    }
}
