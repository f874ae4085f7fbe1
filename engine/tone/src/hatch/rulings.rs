//! Hatching at a fixed angle on the page.

use drypoint_marks::noise::hash;
use drypoint_surfaces::Sample;
use glam::{IVec2, Vec2};
use rayon::prelude::*;

use super::line::{HatchLine, HatchPoint};
use super::options::{Budget, Hatching};
use super::ranks::rank_of_number;
use crate::tone::Tone;

/// The surface is looked at in every sample along a ruling, and a point is kept at every third.
const KEPT_STRIDE: usize = 3;
/// In samples' widths: a ruling is cut where the surface steps further than this.
const DEPTH_STEP: f64 = 8.0;

impl Tone {
    pub(super) fn rule_page(&self, hatching: &Hatching, budget: &Budget) -> Option<Vec<HatchLine>> {
        let (angles, mut distinct) = (hatching.angles, hatching.angles.to_vec());
        distinct.sort_by(f32::total_cmp);
        distinct.dedup();
        let half = self.buffer.view.size.as_vec2() * self.buffer.pitch / 2.0;
        let (middle, reach) = (self.buffer.origin + half, half.length());
        // Rulings move with the model, so that a pan does not make them crawl over it.
        let anchor = self
            .view
            .project(self.view.to_view(self.centre).with_z(self.nominal_depth));
        let mut lines = Vec::new();
        for angle in distinct {
            let along = Vec2::from_angle(-angle.to_radians());
            let offset = (middle - anchor.as_vec2()).dot(along.perp());
            let [first, last] =
                [-reach, reach].map(|side| ((offset + side) / hatching.spacing) as i32);
            let ruling = |number: i32| {
                let centre = middle + along.perp() * (number as f32 * hatching.spacing - offset);
                let steps = (reach / self.buffer.pitch) as i32;
                let pixels =
                    (-steps..=steps).map(|k| centre + along * (k as f32 * self.buffer.pitch));
                let samples = pixels.map(|pixel| {
                    let sample = self.surface_at(pixel)?;
                    (angles[sample.instance.index()] == angle).then_some(sample)
                });
                let lines = self.cut_ruling(&samples.collect::<Vec<_>>(), number, hatching.spacing);
                budget.spend(lines.iter().map(|line| line.points.len()).sum())?;
                Some(lines)
            };
            let rulings: Option<Vec<_>> = (first..last + 1).into_par_iter().map(ruling).collect();
            lines.extend(rulings?.into_iter().flatten());
        }
        Some(lines)
    }

    fn surface_at(&self, pixel: Vec2) -> Option<Sample> {
        let at: IVec2 = (self.buffer.locate(pixel) + 1.5).as_ivec2() - 1;
        let texel = self.buffer.get(at);
        (!texel.is_paper()).then(|| Sample {
            pixel,
            ..self.buffer.sample(at, texel)
        })
    }

    fn cut_ruling(&self, samples: &[Option<Sample>], number: i32, pitch: f32) -> Vec<HatchLine> {
        let continues = |a: &Option<Sample>, b: &Option<Sample>| {
            a.zip(*b).is_some_and(|(a, b)| {
                let step = DEPTH_STEP * self.buffer.view.pixel_size(a.depth);
                a.instance == b.instance && (a.face == b.face || (a.depth - b.depth).abs() < step)
            })
        };
        let line = |run: &[Option<Sample>]| {
            let last = run.len() - 1;
            let kept = (0..last)
                .step_by(KEPT_STRIDE)
                .chain([last])
                .filter_map(|k| run[k]);
            let point = |sample: Sample| HatchPoint {
                sample,
                position: self.view.lift(sample.pixel.into(), sample.depth),
                facing: 1.0,
                is_hidden: false,
                room: 1.0,
                pitch,
                foreshortening: 1.0,
                rank: rank_of_number(number),
            };
            HatchLine {
                points: kept.map(point).collect(),
                id: hash(0, number as u32),
                region: None,
            }
        };
        samples
            .chunk_by(continues)
            .filter(|run| run.len() > 1)
            .map(line)
            .collect()
    }
}
