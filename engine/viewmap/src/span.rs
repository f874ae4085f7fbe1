//! Straight pieces of line on the page: what extraction and visibility hand to the planar graph.

use drypoint_lines::{CurveId, LineId, LineSet, Nature, Piece, SurfacePoint};
use glam::{DVec2, DVec3};

use crate::scene::Scene;

/// What a span is a part of. It goes wherever the span does, so nothing is matched by nearness.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Origin {
    /// A curve of its instance, with that curve's length.
    Curve(CurveId, f32),
    /// A line of the line set, with the index of the vertex that starts the segment.
    Segment(LineId, u32),
}

impl Origin {
    pub fn curve(self) -> Option<CurveId> {
        match self {
            Self::Curve(id, _) => Some(id),
            Self::Segment(..) => None,
        }
    }

    pub fn line(self) -> Option<LineId> {
        match self {
            Self::Curve(..) => None,
            Self::Segment(id, _) => Some(id),
        }
    }
}

/// A contour or a border runs with its surface on the right, as the page is seen.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Span {
    pub pixels: [DVec2; 2],
    pub depths: [f64; 2],
    pub nature: Nature,
    pub anchor: SurfacePoint,
    pub origin: Origin,
}

impl Span {
    /// The segments of a line, in its own direction.
    pub fn of_line(set: &LineSet, id: LineId) -> impl Iterator<Item = Self> {
        let segments = set.vertices_of(id).array_windows();
        (segments.zip(set.line(id).vertices.start..)).map(move |([from, to], vertex)| Self {
            pixels: [from.pixel, to.pixel],
            depths: [from.depth, to.depth],
            nature: from.nature,
            anchor: from.surface,
            origin: Origin::Segment(id, vertex),
        })
    }

    /// The segments of a piece that runs forwards, each with its surface on the right.
    pub fn of_piece(scene: &Scene, set: &LineSet, piece: &Piece) -> impl Iterator<Item = Self> {
        let (vertices, [start, end]) = (set.vertices_of(piece.line), piece.arcs);
        let segments = Self::of_line(set, piece.line).zip(vertices.array_windows());
        let within = segments.filter(move |(_, [from, to])| to.arc > start && from.arc < end);
        within.map(move |(mut span, [from, to])| {
            if from.arc < start || to.arc > end {
                let share = |arc: f32| ((arc - from.arc) / (to.arc - from.arc)).clamp(0.0, 1.0);
                span = span.part(scene, [start, end].map(|arc| share(arc).into()));
            }
            if from.is_reversed {
                span.pixels.reverse();
                span.depths.reverse();
            }
            span
        })
    }

    /// What the page shows of a segment in view space.
    #[inline]
    pub fn project(
        scene: &Scene,
        [mut a, mut b]: [DVec3; 2],
        nature: Nature,
        anchor: SurfacePoint,
        origin: Origin,
    ) -> Option<Self> {
        if a.z.min(b.z) < scene.near {
            [a, b] = scene.clip_near([a, b])?;
        }
        if a.z.max(b.z) > scene.view.clip[1] {
            [a, b] = scene.clip_far([a, b])?;
        }
        let span = Self {
            pixels: [scene.view.project(a), scene.view.project(b)],
            depths: [a.z, b.z],
            nature,
            anchor,
            origin,
        };
        span.clip_to_page(scene)
    }

    #[inline]
    pub fn clip_to_page(self, scene: &Scene) -> Option<Self> {
        let ([a, b], [first, last]) = (self.pixels, scene.page());
        let (low, high) = (a.min(b), a.max(b));
        if (low.cmpge(first) & high.cmple(last)).all() {
            return Some(self);
        }
        if !(high.cmpge(first) & low.cmple(last)).all() {
            return None;
        }
        let mut span = self.part(scene, self.range_within([first, last], [0.0, 1.0])?);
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
    pub fn part(&self, scene: &Scene, [from, to]: [f64; 2]) -> Self {
        let pixel = |t| self.pixels[0].lerp(self.pixels[1], t);
        let depth = |t| scene.depth_between(self.depths, t);
        Self {
            pixels: [pixel(from), pixel(to)],
            depths: [depth(from), depth(to)],
            ..*self
        }
    }

    /// See [`Scene::is_one_fold`].
    pub fn is_of_one_fold(&self, scene: &Scene, other: &Self) -> bool {
        let pixel = scene.view.pixel_size(self.depths[0]);
        let length = |span: &Self| span.length() * pixel + (span.depths[0] - span.depths[1]).abs();
        let middle = |span: &Self| span.depths[0].midpoint(span.depths[1]);
        scene.is_one_fold(middle(self), middle(other), length(self).max(length(other)))
    }

    #[inline]
    pub fn length(&self) -> f64 {
        self.pixels[0].distance(self.pixels[1])
    }
}
