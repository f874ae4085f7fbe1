//! A scale bar, lettered in strokes so that every format and a plotter can draw it.

use drypoint_cache::LineKind;
use drypoint_marks::{Color, Mark, Stroke, StrokePoint};
use glam::Vec2;

use super::round_down;

/// In style units, which on paper are 0.2 mm.
const LETTER_HEIGHT: f32 = 12.5;
const LINE_WIDTH: f32 = 1.25;
const TICK: f32 = 8.0;

#[derive(Clone, Copy, Debug)]
pub struct ScaleBar {
    /// The top left of the strip that it lies in.
    pub(super) corner: Vec2,
    /// The strip's width in pixels.
    pub(super) room: f64,
    /// Pixels to a millimetre of the model.
    pub(super) pixels_per_mm: f64,
    pub(super) ratio: Option<(f64, f64)>,
    /// Pixels to a style unit.
    pub(super) unit: f32,
}

impl ScaleBar {
    /// Of its strip, in style units.
    pub(super) const HEIGHT: f64 = 55.0;

    pub fn strokes(&self, color: Color) -> Vec<Stroke> {
        let mm = round_down(self.room / 3.0 / self.pixels_per_mm);
        let length = (mm * self.pixels_per_mm) as f32 / self.unit;
        let base = Self::HEIGHT as f32 - 2.0 * LINE_WIDTH;
        let tick = |x: f32, height: f32| [Vec2::new(x, base - height), Vec2::new(x, base)];
        let [start, end] = [0.0, length].map(|x| tick(x, TICK));
        let mut lines = vec![vec![start[0], start[1], end[1], end[0]]];
        let is_twos = (mm.log10().rem_euclid(1.0) - 2f64.log10()).abs() < 0.01;
        let steps = if is_twos { 4 } else { 5 };
        lines.extend(
            (1..steps).map(|k| tick(length * k as f32 / steps as f32, TICK / 2.0).to_vec()),
        );

        let (per_unit, name) = [(1e6, "km"), (1e3, "m")]
            .into_iter()
            .find(|unit| mm >= unit.0)
            .unwrap_or((1.0, "mm"));
        let above = base - TICK - LETTER_HEIGHT / 2.0;
        lines.extend(lettered(
            &format!("{} {name}", (mm / per_unit) as f32),
            Vec2::new(0.0, above),
        ));
        if let Some((drawn, real)) = self.ratio {
            lines.extend(lettered(
                &format!("{drawn}:{real}"),
                Vec2::new(length + 2.0 * TICK, base),
            ));
        }
        let point = |at: Vec2| {
            StrokePoint::new(self.corner + at * self.unit, LINE_WIDTH * self.unit, color)
        };
        let stroke = |line: Vec<Vec2>| Stroke {
            kind: LineKind::Wire,
            part: None,
            points: line.into_iter().map(point).collect(),
            mark: Mark::default(),
            importance: 1.0,
        };
        lines.into_iter().map(stroke).collect()
    }
}

/// The lines of `text`, from the left end of its baseline.
fn lettered(text: &str, mut origin: Vec2) -> Vec<Vec<Vec2>> {
    let step = LETTER_HEIGHT / 8.0;
    let mut lines = Vec::new();
    for letter in text.chars() {
        let mut width: f32 = 0.0;
        for line in glyph(letter).split_terminator('|') {
            let points = line.split(' ').map(|point| {
                let [x, y] = [0, 1].map(|k| f32::from(point.as_bytes()[k] - b'0'));
                width = width.max(x);
                origin + Vec2::new(x, -y) * step
            });
            lines.push(points.collect());
        }
        origin.x += (width + 2.5) * step;
    }
    lines
}

/// Lines, parted by bars, of points whose two digits are x and y on a grid eight high.
fn glyph(letter: char) -> &'static str {
    match letter {
        '0' => "10 30 41 47 38 18 07 01 10",
        '1' => "06 28 20",
        '2' => "07 18 38 47 45 00 40",
        '3' => "07 18 38 47 45 34 43 41 30 10 01|34 14",
        '4' => "28 02 42|34 30",
        '5' => "48 08 05 35 44 41 30 10 01",
        '6' => "38 28 06 01 10 30 41 44 35 05",
        '7' => "08 48 10",
        '8' => "14 05 07 18 38 47 45 34 14 03 01 10 30 41 43 34",
        '9' => "10 20 42 47 38 18 07 04 13 43",
        '.' => "10 11",
        ':' => "11 12|15 16",
        'k' => "08 00|02 45|13 40",
        'm' => "00 05 55 64 60|35 30",
        _ => "",
    }
}
