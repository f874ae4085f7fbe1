//! Straight pieces of line on the page: what extraction and visibility hand to the planar graph.

use drypoint_cache::{InstanceId, LineKinds};
use glam::{DVec2, DVec3};

use crate::map::Footing;
use crate::stage::Stage;

/// What is the same all along a view edge.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Nature {
    pub kinds: LineKinds,
    pub instance: InstanceId,
    pub invisibility: u32,
    pub smooth: bool,
}

/// A contour or a border runs with its surface on the right, as the page is seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub pixels: [DVec2; 2],
    pub depths: [f64; 2],
    pub nature: Nature,
    pub footing: Footing,
}

impl Span {
    /// What the page shows of a segment in view space.
    #[inline]
    pub fn project(
        stage: &Stage,
        [mut a, mut b]: [DVec3; 2],
        nature: Nature,
        footing: Footing,
    ) -> Option<Self> {
        if a.z.min(b.z) < stage.near {
            [a, b] = stage.clip_near([a, b])?;
        }
        let span = Self {
            pixels: [stage.view.project(a), stage.view.project(b)],
            depths: [a.z, b.z],
            nature,
            footing,
        };
        span.clip_to_page(stage)
    }

    #[inline]
    pub fn clip_to_page(self, stage: &Stage) -> Option<Self> {
        let ([a, b], [first, last]) = (self.pixels, stage.sheet());
        let (low, high) = (a.min(b), a.max(b));
        if (low.cmpge(first) & high.cmple(last)).all() {
            return Some(self);
        }
        if !(high.cmpge(first) & low.cmple(last)).all() {
            return None;
        }
        let mut span = self.part(stage, self.range_within([first, last], [0.0, 1.0])?);
        span.pixels = span.pixels.map(|pixel| pixel.clamp(first, last));
        (span.pixels[0] + span.pixels[1])
            .is_finite()
            .then_some(span)
    }

    /// The part of a range of shares of its length that is in a box, which its own box must meet.
    #[inline]
    pub fn range_within(&self, [low, high]: [DVec2; 2], [from, to]: [f64; 2]) -> Option<[f64; 2]> {
        let [a, b] = self.pixels;
        let (s, t, is_level) = ((low - a) / (b - a), (high - a) / (b - a), a.cmpeq(b));
        let from = DVec2::select(is_level, DVec2::ZERO, s.min(t))
            .max_element()
            .max(from);
        let to = DVec2::select(is_level, DVec2::ONE, s.max(t))
            .min_element()
            .min(to);
        (from < to).then_some([from, to])
    }

    /// Between two shares of its length on the page.
    #[inline]
    pub fn part(&self, stage: &Stage, [from, to]: [f64; 2]) -> Self {
        let pixel = |t| self.pixels[0].lerp(self.pixels[1], t);
        let depth = |t| stage.depth_between(self.depths, t);
        Self {
            pixels: [pixel(from), pixel(to)],
            depths: [depth(from), depth(to)],
            ..*self
        }
    }

    /// See [`Stage::is_one_fold`].
    pub fn is_of_one_fold(&self, stage: &Stage, other: &Self) -> bool {
        let pixel = stage.view.pixel_size(self.depths[0]);
        let length = |span: &Self| span.length() * pixel + (span.depths[0] - span.depths[1]).abs();
        let middle = |span: &Self| span.depths[0].midpoint(span.depths[1]);
        stage.is_one_fold(middle(self), middle(other), length(self).max(length(other)))
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.pixels[0].distance(self.pixels[1])
    }
}
