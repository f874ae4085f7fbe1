//! Evenly spaced points along the visible lines: what selection reads and writes.

use drypoint_cache::{LineKinds, PackedNormal};
use glam::{FloatExt, Vec2};

use crate::{LineId, LineSet};

/// A whole line shorter than this share of the spacing could not be seen, and gets no samples.
const LEAST_SHARE: f32 = 0.05;

/// A stroke is there or not: it is drawn where the verdict is at least this.
pub(crate) const ENOUGH: f32 = 0.5;
/// The verdict from which a smooth line has its full width, and its share of that at the least.
pub(crate) const FIRM: f32 = 0.9;
const LEAST_FIRMNESS: f32 = 0.27;

/// A point of a line, with what each stage has found there.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub struct LineSample {
    /// On the line. Selection smooths the course of a smooth line a little.
    pub pixel: Vec2,
    /// The index in [`LineSet::vertices`] of the segment that it lies on.
    pub vertex: u32,
    /// From the line to the surface behind it, in the file's units. It is 0 where no surface ends
    /// at the line, and infinite against bare paper.
    pub depth_step: f32,
    /// Of the surface, in its part's coordinates.
    pub normal: PackedNormal,
    /// From 0 to 1.
    pub importance: f32,
    /// The verdict of selection, from 0 (removed) to 1 (kept whole).
    pub kept: f32,
    /// The width of the ink in pixels, before any taper. It is 0 where `kept` is.
    pub width: f32,
}

impl LineSample {
    /// The share of its width that a smooth line has. One that selection only just keeps is finer,
    /// so that it does not pop up at full weight as the camera moves. It is 0 in a closed gap.
    pub fn firmness(&self) -> f32 {
        match (self.kept - ENOUGH) / (FIRM - ENOUGH) {
            ..0.0 => 0.0,
            share => LEAST_FIRMNESS.lerp(1.0, share.min(1.0)),
        }
    }

    /// Whether the line parts the model from the paper here.
    pub fn is_outline(&self) -> bool {
        self.depth_step == f32::INFINITY
    }
}

impl LineSet {
    /// Gives each visible line samples that are about `spacing` pixels apart, its ends included.
    pub fn sample(&mut self, spacing: f32) {
        (self.spacing, self.kept) = (spacing, None);
        self.samples.clear();
        self.ids().for_each(|id| self.sample_line(id));
    }

    pub(crate) fn sample_line(&mut self, id: LineId) {
        let (first, length) = (self.samples.len(), self.length(id));
        let (line, vertices) = (&self.lines[id.index()], &self.vertices);
        if line.is_visible && length >= LEAST_SHARE * self.spacing {
            let steps = (length / self.spacing).round().max(1.0);
            let mut vertex = line.vertices.start as usize;
            self.samples.extend((0..=steps as u32).map(|step| {
                let arc = length * (step as f32 / steps);
                while vertex + 2 < line.vertices.end as usize && vertices[vertex + 1].arc <= arc {
                    vertex += 1;
                }
                let (from, to) = (&vertices[vertex], &vertices[vertex + 1]);
                let share = (arc - from.arc) / (to.arc - from.arc).max(f32::MIN_POSITIVE);
                let (share, importances) =
                    (share.min(1.0), [from, to].map(|end| end.surface.importance));
                LineSample {
                    pixel: from.pixel.lerp(to.pixel, share.into()).as_vec2(),
                    vertex: vertex as u32,
                    importance: match LineKinds::CURVATURE.contains(line.kind) {
                        true => importances[0].lerp(importances[1], share),
                        false => importances[0],
                    },
                    ..LineSample::default()
                }
            }));
        }
        self.lines[id.index()].samples = first as u32..self.samples.len() as u32;
    }

    pub fn samples_of(&self, id: LineId) -> &[LineSample] {
        let range = &self.line(id).samples;
        &self.samples[range.start as usize..range.end as usize]
    }

    /// The pixels of arc between the samples of a line that has some.
    pub fn sample_spacing(&self, id: LineId) -> f32 {
        self.length(id) / (self.line(id).samples.len() - 1) as f32
    }

    /// A blend of the two samples round `arc`. `None` if the line has no samples.
    pub fn sample_at(&self, id: LineId, arc: f32) -> Option<LineSample> {
        let samples = self.samples_of(id);
        let last_step = samples.len().checked_sub(2)?;
        let place = arc / self.sample_spacing(id);
        let step = (place as usize).min(last_step);
        let (from, to, share) = (samples[step], samples[step + 1], place - step as f32);
        let nearer = if share < 0.5 { from } else { to };
        let has_widths = from.width > 0.0 && to.width > 0.0;
        Some(LineSample {
            pixel: from.pixel.lerp(to.pixel, share),
            importance: from.importance.lerp(to.importance, share),
            kept: from.kept.lerp(to.kept, share),
            width: match has_widths {
                true => from.width.lerp(to.width, share),
                false => from.width.max(to.width),
            },
            ..nearer
        })
    }

    /// Moves the curvature lines onto the smoothed course of their samples. They keep their arcs.
    pub(crate) fn follow_samples(&mut self) {
        for id in self.ids() {
            if LineKinds::CURVATURE.contains(self.line(id).kind) {
                for vertex in self.line(id).vertices.clone().map(|k| k as usize) {
                    if let Some(sample) = self.sample_at(id, self.vertices[vertex].arc) {
                        self.vertices[vertex].pixel = sample.pixel.as_dvec2();
                    }
                }
            }
        }
    }
}
