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

/// A contour runs with its surface on the right, as the page is seen.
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
        let (mut from, mut to) = (0.0_f64, 1.0_f64);
        for axis in (0..2).filter(|&axis| a[axis] != b[axis]) {
            let [s, t] = [first, last].map(|side| (side[axis] - a[axis]) / (b[axis] - a[axis]));
            (from, to) = (from.max(s.min(t)), to.min(s.max(t)));
        }
        let mut span = (from < to).then(|| self.part(stage, [from, to]))?;
        span.pixels = span.pixels.map(|pixel| pixel.clamp(first, last));
        (span.pixels[0] + span.pixels[1])
            .is_finite()
            .then_some(span)
    }

    /// Between two shares of its length on the page.
    #[inline]
    pub fn part(&self, stage: &Stage, range: [f64; 2]) -> Self {
        Self {
            pixels: range.map(|t| self.pixels[0].lerp(self.pixels[1], t)),
            depths: range.map(|t| stage.depth_between(self.depths, t)),
            ..*self
        }
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.pixels[0].distance(self.pixels[1])
    }
}
