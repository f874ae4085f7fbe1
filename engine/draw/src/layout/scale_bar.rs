//! A scale bar of blocks, alternately filled and open.

use drypoint_marks::{Align, Color, Drawing, Region};
use glam::Vec2;

use super::round_down;
use crate::annotate::drafting::Drafting;

const LAYER: &str = "scale bar";
/// In style units, which on paper are 0.2 mm.
const FONT_SIZE: f32 = 16.0;
const THICKNESS: f32 = 8.0;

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

    pub fn marks(&self, color: Color) -> Drawing {
        let (unit, mut marks) = (self.unit, Drawing::default());
        let drafting = Drafting {
            em: FONT_SIZE * unit,
            unit,
            color,
        };
        let mm = round_down(self.room / 3.0 / self.pixels_per_mm);
        let length = (mm * self.pixels_per_mm) as f32;
        let base = self.corner + Vec2::Y * (Self::HEIGHT as f32 - 3.0) * unit;
        let up = Vec2::NEG_Y * THICKNESS * unit;
        let block = |from: f32, to: f32| {
            let [a, b] = [from, to].map(|share| base + Vec2::X * share * length);
            vec![a, b, b + up, a + up]
        };
        drafting.line(&mut marks, LAYER, block(0.0, 1.0).into_iter().chain([base]));
        let is_twos = (mm.log10().rem_euclid(1.0) - 2f64.log10()).abs() < 0.01;
        let steps: u8 = if is_twos { 4 } else { 5 };
        for step in 0..steps {
            let ring = block(
                f32::from(step) / f32::from(steps),
                f32::from(step + 1) / f32::from(steps),
            );
            if step > 0 {
                drafting.line(&mut marks, LAYER, [ring[0], ring[3]]);
            }
            if step % 2 == 0 {
                marks.regions.push(Region {
                    part: None,
                    color,
                    rings: vec![ring],
                });
            }
        }

        let mut units = [(1e6, "km"), (1e3, "m")].into_iter();
        let (per_unit, name) = units.find(|unit| mm >= unit.0).unwrap_or((1.0, "mm"));
        let label = drafting.label(&format!("{} {name}", (mm / per_unit) as f32), 1.0);
        marks.labels.push(label.at(base + 1.75 * up, Align::Left));
        if let Some((drawn, real)) = self.ratio {
            let label = drafting.label(&format!("{drawn}:{real}"), 1.0);
            marks
                .labels
                .push(label.at(base + Vec2::X * (length + drafting.em), Align::Left));
        }
        marks
    }
}
