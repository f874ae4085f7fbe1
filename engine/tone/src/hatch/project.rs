//! From lines on a part to their visible stretches on the page.

use drypoint_cache::{FaceId, InstanceId};
use drypoint_marks::noise::hash;
use drypoint_surfaces::Sample;
use drypoint_viewmap::{LineFinder, SurfaceSegment};
use glam::{DAffine3, DVec3, Vec2};

use super::line::{HatchLine, HatchPoint};
use crate::tone::Tone;
use crate::trace::TracedLine;

/// In pixels: how far a line's chords may lie under a curved surface.
const BURIED: f64 = 0.6;
/// A surface that is seen more obliquely than this cosine would excuse any fold of its own part.
const LEAST_COSINE: f32 = 0.2;
/// Foreshortening is averaged over this many points each way, or a rough scan would break lines.
const STEADY_POINTS: usize = 6;

/// One instance before the camera.
pub(super) struct Projector<'a> {
    pub tone: &'a Tone,
    pub finder: &'a LineFinder,
    pub instance: InstanceId,
    pub to_view: DAffine3,
    /// Between lines, in the file's units.
    pub spacing: f64,
    /// The depths at which lines of this spacing are drawn.
    pub depths: [f64; 2],
}

/// A point of a line as the camera sees it.
#[derive(Clone, Copy)]
struct Seen {
    /// In view space.
    position: DVec3,
    pixel: Vec2,
    /// The cosine between its normal and the way to the eye.
    facing: f32,
    /// From the line's start to here, the sums of that and of the share of its length that is seen.
    sums: Vec2,
    is_surely_hidden: bool,
}

/// A visible stretch of the segment that starts at point `first` of a line.
struct Stretch {
    line: usize,
    first: usize,
    pixels: [Vec2; 2],
    depths: [f64; 2],
}

impl Projector<'_> {
    /// The visible stretches of some `lines` of a region.
    pub fn visible(&self, lines: &[TracedLine], region: usize) -> Vec<HatchLine> {
        let seen: Vec<Vec<Seen>> = lines.iter().map(|line| self.see(line, region)).collect();
        let mut visible: Vec<HatchLine> = Vec::new();
        let mut last_line = usize::MAX;
        for stretch in self.stretches(&seen, region) {
            let (line, seen) = (&lines[stretch.line], &seen[stretch.line]);
            let point = |end: usize| {
                let (index, depth) = (stretch.first + end, stretch.depths[end]);
                HatchPoint {
                    sample: Sample {
                        pixel: stretch.pixels[end],
                        depth,
                        instance: self.instance,
                        face: FaceId(line.points[index].face),
                    },
                    pitch: (self.spacing / self.tone.view.pixel_size(depth)) as f32,
                    foreshortening: foreshortening(seen, index),
                    rank: line.points[index].rank,
                }
            };
            let is_at_start =
                |point: &HatchPoint| point.sample.pixel.distance_squared(stretch.pixels[0]) < 1e-3;
            match visible.last_mut() {
                Some(open)
                    if last_line == stretch.line && open.points.last().is_some_and(is_at_start) =>
                {
                    open.points.push(point(1));
                }
                _ => visible.push(HatchLine {
                    points: vec![point(0), point(1)],
                    id: hash(
                        hash(self.instance.0, line.number as u32),
                        line.points[0].face,
                    ),
                }),
            }
            last_line = stretch.line;
        }
        visible
    }

    /// The buffer settles the segments that are far from any edge. The rest take the exact test.
    fn stretches(&self, lines: &[Vec<Seen>], region: usize) -> Vec<Stretch> {
        let (mut stretches, mut doubtful, mut owners) = (Vec::new(), Vec::new(), Vec::new());
        // A flat region's lines lie in it, but for the rounding of its corners.
        let is_flat = self.tone.regions(self.instance).all[region].plane.is_some();
        let buried = if is_flat { BURIED / 20.0 } else { BURIED };
        // The finder does not know the ground, which can hide nothing of its own.
        let is_ground = self.tone.is_ground(self.instance);
        let (owner, buried) = if is_ground {
            (InstanceId(0), 0.0)
        } else {
            (self.instance, buried)
        };
        for (line, seen) in lines.iter().enumerate() {
            for (first, [from, to]) in seen.array_windows().enumerate() {
                let depth = from.position.z.midpoint(to.position.z);
                if from.is_surely_hidden && to.is_surely_hidden
                    || !(self.depths[0]..self.depths[1]).contains(&depth)
                {
                    continue;
                }
                if self.is_in_the_open(from, to, region) {
                    stretches.push(Stretch {
                        line,
                        first,
                        pixels: [from.pixel, to.pixel],
                        depths: [from.position.z, to.position.z],
                    });
                } else {
                    let cosine = f64::from(from.facing.abs().max(LEAST_COSINE));
                    owners.push((line, first));
                    doubtful.push(SurfaceSegment {
                        ends: [from.position, to.position],
                        allowance: buried * self.tone.view.pixel_size(depth) / cosine,
                    });
                }
            }
        }
        let exact = self.finder.visible_stretches(owner, &doubtful);
        stretches.extend(exact.into_iter().map(|stretch| Stretch {
            line: owners[stretch.segment].0,
            first: owners[stretch.segment].1,
            pixels: stretch.pixels.map(|pixel| pixel.as_vec2()),
            depths: stretch.depths,
        }));
        stretches.sort_by_key(|stretch| (stretch.line, stretch.first));
        stretches
    }

    /// Whether a segment lies on the unbroken surface that the buffer shows all round it.
    #[inline]
    fn is_in_the_open(&self, from: &Seen, to: &Seen, region: usize) -> bool {
        let buffer = &self.tone.buffer;
        let is_clear = |end: &Seen| !end.is_surely_hidden && end.facing > LEAST_COSINE;
        is_clear(from)
            && is_clear(to)
            && buffer
                .unbroken_round([from.pixel, to.pixel])
                .is_some_and(|(at, texel)| {
                    let height = (buffer.point(at, texel) - from.position)
                        .as_vec3()
                        .dot(texel.normal);
                    texel.instance == self.instance
                        && self.tone.regions(self.instance).of_face[texel.face.index()]
                            == region as u32
                        && f64::from(height) < BURIED * self.tone.view.pixel_size(from.position.z)
                })
    }

    fn see(&self, line: &TracedLine, region: usize) -> Vec<Seen> {
        let (view, points) = (&self.tone.view, &line.points);
        let is_closed = self.tone.regions(self.instance).all[region].is_closed;
        let to_part = self.to_view.inverse();
        // The eye in the part's coordinates. In a parallel view it is a direction.
        let (eye, weight) = match view.is_perspective() {
            true => (to_part.translation.as_vec3a(), 1.0),
            false => (-to_part.matrix3.z_axis.normalize().as_vec3a(), 0.0),
        };
        let (mut seen, mut sums) = (Vec::with_capacity(points.len()), Vec2::ZERO);
        for (index, point) in points.iter().enumerate() {
            let position = self.to_view.transform_point3(point.position.as_dvec3());
            let to_eye = (eye - point.position * weight).normalize_or_zero();
            let along = points[(index + 1).min(points.len() - 1)].position
                - points[index.saturating_sub(1)].position;
            let (facing, pixel) = (point.normal.dot(to_eye), view.project(position).as_vec2());
            let length =
                (along.cross(to_eye).length_squared() / along.length_squared().max(1e-30)).sqrt();
            sums += Vec2::new(facing.abs(), length);
            seen.push(Seen {
                position,
                pixel,
                facing,
                sums,
                is_surely_hidden: position.z <= 0.0
                    || is_closed && facing < -LEAST_COSINE
                    || self.tone.buffer.surely_hides(pixel, position.z),
            });
        }
        seen
    }
}

/// The strip between two lines shrinks in area by the facing, and part of that is in its length.
fn foreshortening(seen: &[Seen], index: usize) -> f32 {
    let last = (index + STEADY_POINTS).min(seen.len() - 1);
    let sums = seen[last].sums - seen[index.saturating_sub(STEADY_POINTS)].sums;
    (sums.x / sums.y.max(1e-6)).clamp(1e-3, 1.0)
}
