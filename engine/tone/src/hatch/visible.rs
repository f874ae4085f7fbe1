//! Cuts the lines of a hatching where they pass out of sight. The exact test is the costly step, so
//! it comes after the tone has been asked, and is spared the segments that will not be drawn.

use drypoint_cache::InstanceId;
use drypoint_surfaces::Sample;
use drypoint_viewmap::{LineFinder, SurfaceSegment};
use glam::Vec2;
use rayon::prelude::*;

use super::LINES_A_BATCH;
use super::line::{HatchLine, HatchPoint, HatchStroke};
use super::options::Budget;
use crate::tone::Tone;

/// In pixels: how far a line's chords may lie under a curved surface.
const BURIED: f64 = 0.6;
/// A surface that is seen more obliquely than this cosine would excuse any fold of its own part.
pub(super) const LEAST_COSINE: f32 = 0.2;

/// A visible stretch of the segment that starts at point `first` of a line.
struct Stretch {
    line: usize,
    first: usize,
    pixels: [Vec2; 2],
    depths: [f64; 2],
    /// How far along the segment its ends are.
    shares: [f32; 2],
}

impl Tone {
    /// What is in sight of the stretches of `lines` that are needed, if lines should be `wanted`
    /// pixels apart at each point; or `None` if the budget ran out. With `raggedness` from 0 to 1,
    /// neighbouring lines end further and further apart, as a hand's do. `finder` is of the same
    /// model and view.
    pub fn strokes(
        &self,
        lines: &[HatchLine],
        wanted: &[Vec<f32>],
        raggedness: f32,
        finder: &LineFinder,
        budget: &Budget,
    ) -> Option<Vec<HatchStroke>> {
        let strokes = |(lines, wanted): (&[HatchLine], &[Vec<f32>])| {
            budget.spend(0)?;
            let margins = lines.iter().zip(wanted);
            let margins: Vec<_> = margins
                .map(|(line, wanted)| {
                    line.margins(wanted, raggedness, self.is_flat(&line.points[0].sample))
                })
                .collect();
            let stretches = self.stretches(lines, &margins, finder);
            let meet = |a: &Stretch, b: &Stretch| {
                a.line == b.line && a.pixels[1].distance_squared(b.pixels[0]) < 1e-3
            };
            let stroke = |run: &[Stretch]| {
                let line = run[0].line;
                stroke(run, &lines[line], &wanted[line], &margins[line])
            };
            Some(stretches.chunk_by(meet).map(stroke).collect::<Vec<_>>())
        };
        let batches = (lines.par_chunks(LINES_A_BATCH)).zip(wanted.par_chunks(LINES_A_BATCH));
        let batches: Option<Vec<_>> = batches.map(strokes).collect();
        Some(batches?.into_iter().flatten().collect())
    }

    /// The buffer settles the segments that are far from any edge. The rest take the exact test.
    fn stretches(
        &self,
        lines: &[HatchLine],
        margins: &[Vec<f32>],
        finder: &LineFinder,
    ) -> Vec<Stretch> {
        let (mut stretches, mut doubtful, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        for (line, (own, margins)) in lines.iter().zip(margins).enumerate() {
            let instance = own.points[0].sample.instance;
            for (first, [from, to]) in own.points.array_windows().enumerate() {
                let depth = from.position.z.midpoint(to.position.z);
                let is_elsewhere =
                    |(_, [near, far]): (u32, [f64; 2])| !(near..far).contains(&depth);
                if margins[first].max(margins[first + 1]) <= 0.0
                    || own.region.is_some_and(is_elsewhere)
                {
                    continue;
                }
                match own.region {
                    Some((region, _)) if !self.is_in_the_open(from, to, region) => {
                        let cosine = f64::from(from.facing.abs().max(LEAST_COSINE));
                        let buried = self.buried(instance, region) * self.view.pixel_size(depth);
                        owners.push((instance, line, first));
                        doubtful.push(SurfaceSegment {
                            ends: [from.position, to.position],
                            allowance: buried / cosine,
                        });
                    }
                    _ => stretches.push(Stretch {
                        line,
                        first,
                        pixels: [from.sample.pixel, to.sample.pixel],
                        depths: [from.sample.depth, to.sample.depth],
                        shares: [0.0, 1.0],
                    }),
                }
            }
        }
        let mut rest = &doubtful[..];
        for owners in owners.chunk_by(|a, b| a.0 == b.0) {
            let segments;
            (segments, rest) = rest.split_at(owners.len());
            // The finder does not know the ground, which can hide nothing of its own.
            let is_ground = self.is_ground(owners[0].0);
            let owner = if is_ground {
                InstanceId(0)
            } else {
                owners[0].0
            };
            for stretch in finder.visible_stretches(owner, segments) {
                let [from, to] = segments[stretch.segment].ends;
                let share = |end: usize| {
                    let point = self.view.lift(stretch.pixels[end], stretch.depths[end]);
                    (point.distance(from) / to.distance(from)).min(1.0) as f32
                };
                stretches.push(Stretch {
                    line: owners[stretch.segment].1,
                    first: owners[stretch.segment].2,
                    pixels: stretch.pixels.map(|pixel| pixel.as_vec2()),
                    depths: stretch.depths,
                    shares: [0, 1].map(share),
                });
            }
        }
        stretches.sort_by_key(|stretch| (stretch.line, stretch.first));
        stretches
    }

    /// In pixels. A flat region's lines lie in it, but for the rounding of its corners.
    fn buried(&self, instance: InstanceId, region: u32) -> f64 {
        match self.regions(instance).all[region as usize].plane {
            _ if self.is_ground(instance) => 0.0,
            Some(_) if self.deformed(instance).is_none() => BURIED / 20.0,
            _ => BURIED,
        }
    }

    /// Whether a segment lies on the unbroken surface that the buffer shows all round it.
    #[inline]
    fn is_in_the_open(&self, from: &HatchPoint, to: &HatchPoint, region: u32) -> bool {
        let (buffer, instance) = (&self.buffer, from.sample.instance);
        let is_clear = |end: &HatchPoint| !end.is_hidden && end.facing > LEAST_COSINE;
        is_clear(from)
            && is_clear(to)
            && buffer
                .unbroken_round([from.sample.pixel, to.sample.pixel])
                .is_some_and(|(at, texel)| {
                    let height = (buffer.point(at, texel) - from.position)
                        .as_vec3()
                        .dot(texel.normal);
                    texel.instance == instance
                        && self.regions(instance).of_face[texel.face.index()] == region
                        && f64::from(height) < BURIED * self.view.pixel_size(from.position.z)
                })
    }
}

/// The stroke along a `run` of stretches of one line that follow each other.
fn stroke(run: &[Stretch], line: &HatchLine, wanted: &[f32], margins: &[f32]) -> HatchStroke {
    let mut stroke = HatchStroke {
        samples: Vec::with_capacity(run.len() + 1),
        spacings: Vec::with_capacity(run.len() + 1),
        margins: Vec::with_capacity(run.len() + 1),
        id: line.id,
    };
    let later = run.iter().map(|stretch| (stretch, 1));
    for (stretch, end) in [(&run[0], 0)].into_iter().chain(later) {
        let (first, share) = (stretch.first, stretch.shares[end]);
        let nearest = first + usize::from(share > 0.5);
        stroke.samples.push(Sample {
            pixel: stretch.pixels[end],
            depth: stretch.depths[end],
            ..line.points[nearest].sample
        });
        let spacing = line.points[nearest].spacing(wanted[nearest]);
        stroke.spacings.push(spacing);
        let margin = margins[first] * (1.0 - share) + margins[first + 1] * share;
        stroke.margins.push(margin);
    }
    stroke
}
