//! From lines on a part to their stretches on the page that may be in sight.

use drypoint_cache::{FaceId, InstanceId};
use drypoint_marks::noise::hash;
use drypoint_surfaces::Sample;
use glam::{DAffine3, DVec3, Vec2, Vec3A};

use super::line::{HatchLine, HatchPoint};
use super::visible::LEAST_COSINE;
use crate::tone::Tone;
use crate::trace::TracedLine;

/// Foreshortening is averaged over this many points each way, or a rough scan would break lines.
const STEADY_POINTS: usize = 6;

/// One instance before the camera.
pub(super) struct Projector<'a> {
    pub tone: &'a Tone,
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
    /// The cosine between its normal and the way to the eye.
    facing: f32,
    /// From the line's start to here, the sums of that and of the share of its length that is seen.
    sums: Vec2,
    /// There is none if it is surely hidden.
    pixel: Option<Vec2>,
}

impl Projector<'_> {
    /// The stretches of some `lines` of a region that are not surely hidden. Each goes on to the
    /// first hidden point at either end.
    pub fn project(&self, lines: &[TracedLine], region: usize) -> Vec<HatchLine> {
        let is_closed = self.tone.regions(self.instance).all[region].is_closed;
        let to_part = self.to_view.inverse();
        // The eye in the part's coordinates. In a parallel view it is a direction.
        let eye = match self.tone.view.is_perspective() {
            true => (to_part.translation.as_vec3a(), 1.0),
            false => (-to_part.matrix3.z_axis.normalize().as_vec3a(), 0.0),
        };
        let (mut stretches, mut seen) = (Vec::new(), Vec::new());
        for line in lines {
            self.see(line, is_closed, eye, &mut seen);
            let id = hash(
                hash(self.instance.0, line.number as u32),
                line.points[0].face,
            );
            let mut from = 0;
            for run in seen.chunk_by(|a, b| a.pixel.is_some() == b.pixel.is_some()) {
                let (first, last) = (from, from + run.len() - 1);
                from += run.len();
                if run[0].pixel.is_none() {
                    continue;
                }
                let point = |index: usize| self.point(line, &seen, index, index.clamp(first, last));
                let indices = first.saturating_sub(1)..seen.len().min(last + 2);
                stretches.push(HatchLine {
                    points: indices.map(point).collect(),
                    id,
                    region: Some((region as u32, self.depths)),
                });
            }
        }
        stretches
    }

    #[inline]
    fn position(&self, line: &TracedLine, index: usize) -> DVec3 {
        (self.to_view).transform_point3(line.points[index].position.as_dvec3())
    }

    /// Point `index` of a line, which takes its sample from point `shown`.
    #[inline]
    fn point(&self, line: &TracedLine, seen: &[Seen], index: usize, shown: usize) -> HatchPoint {
        let (traced, position) = (&line.points[index], self.position(line, index));
        let depth = match shown == index {
            true => position.z,
            false => self.position(line, shown).z,
        };
        HatchPoint {
            sample: Sample {
                pixel: seen[shown].pixel.unwrap_or_default(),
                depth,
                instance: self.instance,
                face: FaceId(line.points[shown].face),
            },
            position,
            facing: seen[index].facing,
            is_hidden: shown != index,
            pitch: (self.spacing / self.tone.view.pixel_size(depth)) as f32,
            foreshortening: foreshortening(seen, index),
            rank: traced.rank,
            room: traced.room,
        }
    }

    fn see(&self, line: &TracedLine, is_closed: bool, eye: (Vec3A, f32), seen: &mut Vec<Seen>) {
        let (view, points, mut sums) = (&self.tone.view, &line.points, Vec2::ZERO);
        // A segment belongs to the depths that hold its middle, so its ends may lie a little outside.
        let depths = self.depths[0] - self.spacing..self.depths[1] + self.spacing;
        seen.clear();
        for (index, point) in points.iter().enumerate() {
            let to_eye = (eye.0 - point.position * eye.1).normalize_or_zero();
            let facing = point.normal.dot(to_eye);
            if is_closed && facing < -LEAST_COSINE {
                let pixel = None;
                seen.push(Seen {
                    facing,
                    sums,
                    pixel,
                });
                continue;
            }
            let along = points[(index + 1).min(points.len() - 1)].position
                - points[index.saturating_sub(1)].position;
            let length =
                (along.cross(to_eye).length_squared() / along.length_squared().max(1e-30)).sqrt();
            sums += Vec2::new(facing.abs(), length);
            let position = self.position(line, index);
            let pixel = view.project(position).as_vec2();
            let is_near = position.z > 0.0 && depths.contains(&position.z);
            let pixel =
                (is_near && !self.tone.buffer.surely_hides(pixel, position.z)).then_some(pixel);
            seen.push(Seen {
                facing,
                sums,
                pixel,
            });
        }
    }
}

/// The strip between two lines shrinks in area by the facing, and part of that is in its length.
fn foreshortening(seen: &[Seen], index: usize) -> f32 {
    let last = (index + STEADY_POINTS).min(seen.len() - 1);
    let sums = seen[last].sums - seen[index.saturating_sub(STEADY_POINTS)].sums;
    (sums.x / sums.y.max(1e-6)).clamp(1e-3, 1.0)
}
