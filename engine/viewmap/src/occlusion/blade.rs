//! The exact test: which stretch of a line one triangle hides.
//!
//! The eye and the line span a plane, the blade. It cuts a triangle in a chord, and the line is
//! hidden where the chord lies before it. Each corner is put on one side of the blade or in it,
//! by its position alone, and neighbours cut their shared edge with the same arithmetic: so no
//! line leaks between two triangles.

use drypoint_cache::InstanceId;
use glam::{DAffine3, DVec2, DVec3};

use crate::span::Span;
use crate::stage::Stage;

/// Which side of a line a triangle covers. One whose edge lies along the line on the page covers
/// one side only, and a line is hidden only where both are covered.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Sides {
    One(usize),
    Both,
}

pub(super) struct Blade<'a> {
    stage: &'a Stage,
    /// In view space, of unit length.
    normal: DVec3,
    offset: f64,
    /// Its product with a pixel, less `start`, is the share of the way along the line.
    along: DVec2,
    start: f64,
    /// [`Stage::linear_depth`] at the line's start, and its change to the end.
    depth: [f64; 2],
    touching: f64,
    rounding: f64,
}

/// A blade in the coordinates of a part.
pub(super) struct PartBlade<'a> {
    blade: &'a Blade<'a>,
    to_view: &'a DAffine3,
    normal: DVec3,
    offset: f64,
    /// How far from the blade, or from a face's plane, still counts as in it.
    thickness: f64,
    /// How far before the line a face must be to hide it.
    clearance: f64,
}

impl<'a> Blade<'a> {
    /// The span must have some length.
    #[inline]
    pub fn new(stage: &'a Stage, span: &Span) -> Self {
        let view = &stage.view;
        let [a, b] = span.pixels.map(|pixel| pixel - view.centre);
        let across = (b - a).perp();
        let (normal, offset) = match view.is_perspective() {
            true => (across.extend(-across.dot(a) / view.focal), 0.0),
            false => (across.extend(0.0), across.dot(a) / view.focal),
        };
        let shrink = normal.length_recip();
        let along = (b - a) / (b - a).length_squared();
        let [from, to] = span.depths.map(|depth| stage.linear_depth(depth));
        Self {
            stage,
            normal: normal * shrink,
            offset: offset * shrink,
            along: along * view.focal,
            start: along.dot(a),
            depth: [from, to - from],
            touching: stage.touching(span.depths[0].min(span.depths[1])),
            rounding: stage.placement(span.nature.instance).rounding(),
        }
    }

    /// `allowance` is a further depth within which the part's faces do not hide the line.
    #[inline]
    pub fn in_part(&'a self, instance: InstanceId, allowance: f64) -> PartBlade<'a> {
        let placement = self.stage.placement(instance);
        let rounding = self.rounding + placement.rounding();
        PartBlade {
            blade: self,
            to_view: &placement.to_view,
            normal: placement.to_view.matrix3.transpose_mul_vec3(self.normal),
            offset: self.offset - self.normal.dot(placement.to_view.translation),
            thickness: self.touching / 4.0 + rounding,
            clearance: self.touching + rounding + allowance,
        }
    }

    /// From view space to the share of the way along the line, and linear depth.
    #[inline]
    fn flatten(&self, point: DVec3) -> DVec2 {
        let (depth, along) = (
            self.stage.linear_depth(point.z),
            self.along.dot(point.truncate()),
        );
        let along = if self.stage.view.is_perspective() {
            -along * depth
        } else {
            along
        };
        DVec2::new(along - self.start, depth)
    }
}

impl PartBlade<'_> {
    /// The shares of the line's length between which a triangle hides it.
    #[inline]
    pub fn cut(&self, corners: [DVec3; 3]) -> Option<([f64; 2], Sides)> {
        let heights = corners.map(|corner| self.normal.dot(corner) - self.offset);
        let mask = |test: &dyn Fn(f64) -> bool| {
            usize::from(test(heights[0]))
                | usize::from(test(heights[1])) << 1
                | usize::from(test(heights[2])) << 2
        };
        let (above, below) = (
            mask(&|h| h > self.thickness),
            mask(&|h| h < -self.thickness),
        );
        let chord = CHORDS[above << 3 | below]?;
        let ends = chord.ends.map(|[low, high]| {
            let (low, high) = (usize::from(low) % 3, usize::from(high) % 3);
            let share = if low == high {
                0.0
            } else {
                heights[low] / (heights[low] - heights[high])
            };
            self.to_view
                .transform_point3(corners[low] + (corners[high] - corners[low]) * share)
        });
        Some((self.behind(ends, corners)?, chord.sides))
    }

    /// Where the line is behind a chord in view space.
    #[inline]
    fn behind(&self, mut ends: [DVec3; 2], corners: [DVec3; 3]) -> Option<[f64; 2]> {
        let (blade, stage) = (self.blade, self.blade.stage);
        if ends[0].z.min(ends[1].z) < stage.near {
            ends = stage.clip_near(ends)?;
        }
        let [a, b] = ends.map(|end| blade.flatten(end));
        let (from, to) = (a.x.min(b.x).max(0.0), a.x.max(b.x).min(1.0));
        if to - from < 1e-12 {
            return None;
        }
        let slope = (b.y - a.y) / (b.x - a.x);
        let line = |t: f64| blade.depth[0] + blade.depth[1] * t;
        let chord = |t: f64| a.y + slope * (t - a.x);
        let leads = [from, to].map(|t| line(t) - chord(t));
        let deepest = if leads[0] > leads[1] { from } else { to };
        let lead = stage.linear_depth(line(deepest)) - stage.linear_depth(chord(deepest));
        if lead <= self.clearance
            || lead < GRAZING * self.thickness && self.grazes(lead, ends[0], corners)
        {
            return None;
        }
        // The tolerance decides whether the line is hidden, and the geometry decides where.
        let pierced = || from + (to - from) * leads[0] / (leads[0] - leads[1]);
        Some([
            if leads[0] < 0.0 { pierced() } else { from },
            if leads[1] < 0.0 { pierced() } else { to },
        ])
    }

    /// Whether a line that is `lead` behind a face at `point` lies in the face's plane all the same.
    fn grazes(&self, lead: f64, point: DVec3, [a, b, c]: [DVec3; 3]) -> bool {
        let normal = self.to_view.matrix3 * (b - a).cross(c - a);
        let sight = if self.blade.stage.view.is_perspective() {
            point / point.z
        } else {
            DVec3::Z
        };
        (lead * normal.dot(sight)).powi(2) < self.thickness.powi(2) * normal.length_squared()
    }
}

/// A face seen so obliquely that its depth changes faster than this is no more than a line.
const GRAZING: f64 = 1000.0;

#[derive(Clone, Copy)]
struct Chord {
    /// Each is between a corner below the blade and one above it, or at a corner named twice.
    ends: [[u8; 2]; 2],
    sides: Sides,
}

/// By the corners above the blade and those below it, three bits each.
const CHORDS: [Option<Chord>; 64] = {
    let mut chords = [None; 64];
    let mut index = 0;
    while index < 64 {
        let (above, below) = (index >> 3, index & 7);
        let (mut ends, mut count, mut pair) = ([[0; 2]; 9], 0, 0);
        while pair < 9 {
            let (low, high) = (pair / 3, pair % 3);
            let in_blade = low == high && (above | below) >> low & 1 == 0;
            if in_blade || below >> low & above >> high & 1 == 1 {
                ends[count] = [low, high];
                count += 1;
            }
            pair += 1;
        }
        if count == 2 {
            let sides = match (above, below) {
                (0, _) => Sides::One(0),
                (_, 0) => Sides::One(1),
                _ => Sides::Both,
            };
            let ends = [ends[0], ends[1]];
            chords[index] = Some(Chord { ends, sides });
        }
        index += 1;
    }
    chords
};
