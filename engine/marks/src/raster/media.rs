//! Strokes that are more than a flat shape: textured, grainy, wet, dry or graded in colour.
//!
//! A pixel finds the nearest segment of a stroke and is painted once for it, so a stroke that
//! folds over itself at a sharp turn shows no overlap, whatever its alpha and medium.

use std::ops::Range;
use std::sync::Arc;

use glam::{UVec2, Vec2, Vec4};

use super::bins::Run;
use super::texture::{Level, Textures};
use super::tooth::Tooth;
use super::{BLOCK, BLOCK_AREA, Pixel, from_bytes, to_bytes};
use crate::{Cap, Medium, Stroke, StrokePoint, luma};

/// Ink reaches a pixel whose centre is this far outside it.
const HALF_PIXEL: f32 = 0.5;

/// A stroke about its middle line.
pub(super) struct Strip {
    nodes: Vec<Node>,
    /// Where along the stroke its ends are cut square. Round ends are not cut.
    cuts: [f32; 2],
    medium: Medium,
    grain: f32,
    texture: Option<Mapping>,
}

/// A point of a stroke's middle line, which is off its backbone where the two sides differ.
#[derive(Clone, Copy)]
struct Node {
    centre: Vec2,
    radius: f32,
    /// Pixels from the stroke's start.
    along: f32,
    color: Vec4,
}

/// How a texture lies along a stroke.
struct Mapping {
    level: Arc<Level>,
    period: f32,
    phase: f32,
    repeats: bool,
}

/// A pixel as one segment sees it.
#[derive(Clone, Copy)]
struct Hit {
    /// Pixels outside the ink, and negative within it.
    outside: f32,
    /// Pixels from the middle line, positive to the right.
    across: f32,
    /// Pixels along the stroke, running on past the segment's ends.
    along: f32,
    /// How far from the segment's start to its end, from 0 to 1.
    share: f32,
}

/// Between two nodes of a strip, in a block's pixels.
struct Segment {
    ends: [Vec2; 2],
    direction: Vec2,
    span: f32,
    /// Pixels from the stroke's start to its own.
    along: f32,
    radii: [f32; 2],
    cuts: [f32; 2],
}

impl Segment {
    /// The rows of the block that its ink may reach, each with the columns.
    #[inline]
    fn rows(&self) -> impl Iterator<Item = (u32, Range<u32>)> {
        let ([start, end], margin) = (self.ends, self.radii[0].max(self.radii[1]) + HALF_PIXEL);
        let centres = move |a: f32, b: f32, count: u32| {
            let past = ((a.max(b) + margin + 0.5) as u32).min(count);
            ((a.min(b) - margin + 0.5) as u32).min(past)..past
        };
        centres(start.y, end.y, BLOCK.y).map(move |y| {
            let (rise, height) = (end.y - start.y, y as f32 + 0.5 - start.y);
            let x_at = |y: f32| start.x + (end.x - start.x) * (y / rise).clamp(0.0, 1.0);
            match rise.abs() > 1e-3 {
                true => (
                    y,
                    centres(x_at(height - margin), x_at(height + margin), BLOCK.x),
                ),
                false => (y, centres(start.x, end.x, BLOCK.x)),
            }
        })
    }

    /// It has no branch, so that a row is measured several pixels at a time.
    #[inline(always)]
    fn hit(&self, x: i32, y: u32) -> Hit {
        let greater = |a: f32, b: f32| if a > b { a } else { b };
        let offset = Vec2::new(x as f32, y as f32) + 0.5 - self.ends[0];
        let forward = offset.dot(self.direction);
        let share = (forward / self.span).clamp(0.0, 1.0);
        let distance = (offset - self.direction * (share * self.span)).length();
        let along = self.along + forward;
        let radius = self.radii[0] + (self.radii[1] - self.radii[0]) * share;
        let beyond_cuts = greater(self.cuts[0] - along, along - self.cuts[1]);
        Hit {
            outside: greater(beyond_cuts, distance - radius),
            across: distance.copysign(self.direction.perp_dot(offset)),
            along,
            share,
        }
    }
}

impl Strip {
    pub fn new(stroke: &Stroke, textures: &Textures) -> Self {
        let (mark, nodes) = (&stroke.mark, middle_line(stroke));
        let length = nodes[nodes.len() - 1].along;
        let texture = mark.texture.as_ref().map(|texture| {
            let period = texture.period.unwrap_or(length).max(1e-3);
            let radius = nodes.iter().map(|node| node.radius).sum::<f32>() / nodes.len() as f32;
            Mapping {
                level: textures.level(&texture.image, Vec2::new(period, 1.0 + 2.0 * radius)),
                period,
                phase: texture.phase,
                repeats: texture.period.is_some(),
            }
        });
        let is_round = mark.cap == Cap::Round || stroke.is_closed();
        Self {
            nodes,
            cuts: if is_round {
                [f32::MIN, f32::MAX]
            } else {
                [0.0, length]
            },
            medium: mark.medium,
            grain: mark.grain,
            texture,
        }
    }

    /// A segment, as the block at `corner` sees it.
    #[inline]
    fn segment(&self, number: u32, corner: Vec2) -> Segment {
        let (from, to) = (self.nodes[number as usize], self.nodes[number as usize + 1]);
        let ends = [from.centre - corner, to.centre - corner];
        let (direction, span) = (ends[1] - ends[0]).normalize_and_length();
        Segment {
            ends,
            direction,
            span: span.max(1e-6),
            along: from.along,
            radii: [from.radius, to.radius],
            cuts: self.cuts,
        }
    }

    /// The colour that the stroke lays on a pixel, with its coverage in its alpha.
    #[inline]
    fn ink(&self, segment: u32, hit: Hit, tooth: impl FnOnce() -> f32) -> Vec4 {
        let (from, to) = (
            &self.nodes[segment as usize],
            &self.nodes[segment as usize + 1],
        );
        let color = from.color.lerp(to.color, hit.share);
        let (radius, mut alpha) = (from.radius + (to.radius - from.radius) * hit.share, color.w);
        if let Some(texture) = &self.texture {
            let point = Vec2::new(
                hit.along / texture.period + texture.phase,
                0.5 + 0.5 * hit.across / (radius + HALF_PIXEL),
            );
            alpha *= texture.level.alpha(point, texture.repeats);
        }
        if self.grain > 0.0 {
            alpha += (on_tooth(alpha, tooth()) - alpha) * self.grain;
        }
        let across = overlap(-radius - hit.across, radius - hit.across);
        let along = overlap(self.cuts[0] - hit.along, self.cuts[1] - hit.along);
        color.with_w(alpha * across * along)
    }
}

/// The pixels that a strip is painted on.
pub(super) struct Block<'a> {
    pub corner: UVec2,
    pub pixels: &'a mut [Pixel],
    /// The same pixels before any stroke. Only a dry medium reads them.
    pub unmarked: &'a [Pixel],
    pub tooth: &'a Tooth,
}

#[derive(Default)]
pub(super) struct MediaPainter {
    /// The segments of the stroke at hand, each with its number.
    segments: Vec<(u32, Segment)>,
    /// For each pixel of a block, how far outside the nearest of them it is, and that one's index.
    outside: Vec<f32>,
    nearest: Vec<u32>,
}

impl MediaPainter {
    pub fn paint(&mut self, strip: &Strip, runs: &[Run], block: Block) {
        self.outside.resize(BLOCK_AREA, HALF_PIXEL);
        self.nearest.resize(BLOCK_AREA, 0);
        let numbers = runs.iter().flat_map(|run| run.segments.clone());
        self.segments.clear();
        (self.segments).extend(numbers.map(|k| (k, strip.segment(k, block.corner.as_vec2()))));
        let mut touched = [[BLOCK.x, 0]; BLOCK.y as usize];
        for (index, (_, segment)) in (0..).zip(&self.segments) {
            for (y, columns) in segment.rows().filter(|row| !row.1.is_empty()) {
                let [left, right] = &mut touched[y as usize];
                (*left, *right) = (columns.start.min(*left), columns.end.max(*right));
                let first = (y * BLOCK.x + columns.start) as usize;
                let outside = self.outside[first..][..columns.len()].iter_mut();
                let pixels = outside.zip(&mut self.nearest[first..]).enumerate();
                for (step, (least, nearest)) in pixels {
                    let own = segment.hit(columns.start as i32 + step as i32, y).outside;
                    let mask = u32::from(own < *least).wrapping_neg();
                    *nearest = index & mask | *nearest & !mask;
                    *least = if own < *least { own } else { *least };
                }
            }
        }
        let rows = (0..).zip(touched);
        for (x, y) in rows.flat_map(|(y, [left, right])| (left..right).map(move |x| (x, y))) {
            let index = (y * BLOCK.x + x) as usize;
            if std::mem::replace(&mut self.outside[index], HALF_PIXEL) >= HALF_PIXEL {
                continue;
            }
            let (number, segment) = &self.segments[self.nearest[index] as usize];
            let tooth = || block.tooth.height(block.corner + UVec2::new(x, y));
            let ink = strip.ink(*number, segment.hit(x as i32, y), tooth);
            let (under, color) = (from_bytes(block.pixels[index]), ink.with_w(1.0));
            block.pixels[index] = to_bytes(match strip.medium {
                Medium::Thick => under.lerp(color, ink.w),
                Medium::Wet => under.lerp(color * (under + 1.0 - under.w), ink.w),
                Medium::Dry => {
                    let alone = from_bytes(block.unmarked[index]).lerp(color, ink.w);
                    let darkness = |color: Vec4| color.w - luma(color);
                    if darkness(alone) > darkness(under) {
                        alone
                    } else {
                        under
                    }
                }
            });
        }
    }
}

/// The share of a pixel, centred on 0, that lies between `low` and `high`.
#[inline]
fn overlap(low: f32, high: f32) -> f32 {
    high.clamp(-0.5, 0.5) - low.clamp(-0.5, 0.5)
}

/// A light touch marks only the peaks of the tooth; a heavy one fills most of its valleys.
#[inline]
fn on_tooth(pressure: f32, height: f32) -> f32 {
    /// How far down the tooth full pressure reaches, and how deep the tooth is.
    const REACH: f32 = 1.9;
    const DEPTH: f32 = 1.15;
    /// The lightest touch leaves this much pigment on a peak, and pressure adds to it at this rate.
    const LEAST_PIGMENT: f32 = 0.3;
    const PIGMENT_GAIN: f32 = 1.2;
    let contact = (pressure * REACH - (1.0 - height) * DEPTH).clamp(0.0, 1.0);
    contact * (LEAST_PIGMENT + pressure * PIGMENT_GAIN).min(1.0)
}

fn middle_line(stroke: &Stroke) -> Vec<Node> {
    let (points, closed) = (&stroke.points, stroke.is_closed());
    let last = points.len() - 1;
    let direction =
        |from: &StrokePoint, to: &StrokePoint| (to.position - from.position).normalize_or_zero();
    let tangent = |i: usize| {
        let before = if i == 0 && closed {
            last - 1
        } else {
            i.saturating_sub(1)
        };
        let after = if i == last && closed {
            1
        } else {
            (i + 1).min(last)
        };
        (direction(&points[before], &points[i]) + direction(&points[i], &points[after]))
            .normalize_or_zero()
    };
    let mut nodes = Vec::with_capacity(points.len());
    nodes.extend(points.iter().enumerate().map(|(i, point)| {
        let [left, right] = point.thickness;
        let shift = if left == right {
            Vec2::ZERO
        } else {
            tangent(i).perp() * (right - left) / 2.0
        };
        Node {
            centre: point.position + shift,
            radius: ((left + right) / 2.0).max(0.0),
            along: 0.0,
            color: point.color.into(),
        }
    }));
    if stroke.mark.cap == Cap::Square && !closed {
        for (end, outward) in [(0, -tangent(0)), (last, tangent(last))] {
            let node = &mut nodes[end];
            node.centre += outward * node.radius;
        }
    }
    for i in 1..nodes.len() {
        // A point that is not finite is in no block, and must not spoil those after it.
        let span = nodes[i - 1].centre.distance(nodes[i].centre);
        nodes[i].along = nodes[i - 1].along + if span.is_finite() { span } else { 0.0 };
    }
    nodes
}
