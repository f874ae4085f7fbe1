//! Straight parallel lines on a flat region. They lie at whole spacings from the part's origin, so
//! they are the same lines at every zoom, and line up across faces that share a plane.

use glam::Vec3A;

use super::options::Budget;
use super::ranks::rank_of_number;
use crate::buffer::corners_of;
use crate::regions::Mesh;
use crate::trace::{Bounds, STEP, TracedLine, TracedPoint, across_lines};

/// A face that is within about 25 degrees of level has no clear way up.
const LEAST_TILT: f32 = 0.4;
/// In spacings. It keeps lines off the edges that modelled parts have at round coordinates.
const PHASE: f32 = 0.37;

/// Where a line crosses one face.
struct Chord {
    number: i32,
    /// Distances along the line, and the points at them.
    span: [f32; 2],
    ends: [Vec3A; 2],
    face: u32,
}

pub(super) struct Ruler<'a> {
    pub mesh: Mesh<'a>,
    pub faces: &'a [u32],
    pub normal: Vec3A,
    pub domain: &'a Bounds,
    pub spacing: f32,
}

impl Ruler<'_> {
    /// Lines that are square to `up`, and then turned by the angle of this sine and cosine.
    pub fn lines(&self, up: Vec3A, turn: (f32, f32), budget: &Budget) -> Option<Vec<TracedLine>> {
        let is_level = up.cross(self.normal).length() < LEAST_TILT;
        let axis = if is_level {
            Vec3A::new(up.y, up.z, up.x)
        } else {
            up
        };
        let left = across_lines(axis, self.normal, turn)
            .reject_from(self.normal)
            .normalize();
        let along = left.cross(self.normal);
        let box_corners = corners_of([self.domain.low, self.domain.high].map(|end| end.as_dvec3()));
        let range = |direction: Vec3A| {
            let places = box_corners.map(|corner| corner.as_vec3a().dot(direction));
            [
                places.into_iter().fold(f32::MAX, f32::min),
                places.into_iter().fold(f32::MIN, f32::max),
            ]
        };
        let numbers = range(left).map(|place| place / self.spacing - PHASE);

        let mut chords = Vec::new();
        for &face in self.faces {
            let mut corners =
                (self.mesh.corners(face)).map(|at| (at.dot(left) / self.spacing - PHASE, at));
            corners.sort_by(|a, b| a.0.total_cmp(&b.0));
            let [low, middle, high] = corners;
            let crossed = low.0.max(numbers[0]).ceil() as i32..high.0.min(numbers[1]).ceil() as i32;
            budget.spend(crossed.len())?;
            chords.extend(crossed.map(|number| {
                let place = number as f32;
                let on =
                    |a: (f32, Vec3A), b: (f32, Vec3A)| a.1.lerp(b.1, (place - a.0) / (b.0 - a.0));
                let short = if place < middle.0 {
                    on(low, middle)
                } else {
                    on(middle, high)
                };
                let mut ends = [on(low, high), short];
                ends.sort_by(|a, b| a.dot(along).total_cmp(&b.dot(along)));
                Chord {
                    number,
                    span: ends.map(|end| end.dot(along)),
                    ends,
                    face,
                }
            }));
        }
        chords.sort_by(|a, b| {
            a.number
                .cmp(&b.number)
                .then(a.span[0].total_cmp(&b.span[0]))
        });
        let meet = |a: &Chord, b: &Chord| {
            a.number == b.number && b.span[0] - a.span[1] < 0.05 * self.spacing
        };
        let (mut lines, window) = (Vec::new(), range(along));
        for chords in chords.chunk_by(meet) {
            lines.extend(self.line(chords, window));
            budget.spend(
                lines
                    .last()
                    .map_or(0, |line: &TracedLine| line.points.len()),
            )?;
        }
        Some(lines)
    }

    /// The line along `chords` that follow each other, within a `window` of distances.
    fn line(&self, chords: &[Chord], window: [f32; 2]) -> Option<TracedLine> {
        let (first, last) = (&chords[0], &chords[chords.len() - 1]);
        let (from, to) = (first.span[0].max(window[0]), last.span[1].min(window[1]));
        if to - from < 0.1 * self.spacing {
            return None;
        }
        let (count, mut chord) = (((to - from) / (STEP * self.spacing)).ceil(), 0);
        let point = |step: u32| {
            let place = from + (to - from) * (step as f32 / count);
            while chord + 1 < chords.len() && chords[chord].span[1] < place {
                chord += 1;
            }
            let share = (place - first.span[0]) / (last.span[1] - first.span[0]);
            TracedPoint {
                position: first.ends[0].lerp(last.ends[1], share),
                normal: self.normal,
                face: chords[chord].face,
                rank: rank_of_number(first.number),
                room: 1.0,
            }
        };
        Some(TracedLine {
            points: (0..=count as u32).map(point).collect(),
            number: first.number,
        })
    }
}
