//! Strokes that are more than a flat shape: textured, grainy, wet, dry or graded in colour.
//!
//! A pixel finds the nearest segment of a stroke and is painted once for it, so a stroke that
//! folds over itself at a sharp turn shows no overlap, whatever its alpha and medium.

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
#[derive(Clone, Copy, Default)]
struct Hit {
    /// Pixels outside the ink, and negative within it.
    outside: f32,
    /// Pixels from the middle line, positive to the right.
    across: f32,
    /// Pixels along the stroke, running on past the segment's ends.
    along: f32,
    /// How far from the segment's start to its end, from 0 to 1.
    share: f32,
    segment: u32,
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

    /// Visits the pixels of the block at `corner` that a segment's ink reaches.
    #[inline]
    fn scan(&self, segment: u32, corner: Vec2, mut visit: impl FnMut(usize, Hit)) {
        let (from, to) = (
            self.nodes[segment as usize],
            self.nodes[segment as usize + 1],
        );
        let (start, end) = (from.centre - corner, to.centre - corner);
        let (direction, span) = (end - start).normalize_and_length();
        let (span, margin) = (span.max(1e-6), from.radius.max(to.radius) + HALF_PIXEL);
        let centres = |a: f32, b: f32, count: u32| {
            (a.min(b) - margin + 0.5) as u32..((a.max(b) + margin + 0.5) as u32).min(count)
        };
        for y in centres(start.y, end.y, BLOCK.y) {
            let (rise, height) = (end.y - start.y, y as f32 + 0.5 - start.y);
            let x_at = |y: f32| start.x + (end.x - start.x) * (y / rise).clamp(0.0, 1.0);
            let columns = match rise.abs() > 1e-3 {
                true => centres(x_at(height - margin), x_at(height + margin), BLOCK.x),
                false => centres(start.x, end.x, BLOCK.x),
            };
            for x in columns {
                let offset = Vec2::new(x as f32 + 0.5 - start.x, height);
                let forward = offset.dot(direction);
                let share = (forward / span).clamp(0.0, 1.0);
                let distance = (offset - direction * (share * span)).length();
                let along = from.along + forward;
                let radius = from.radius + (to.radius - from.radius) * share;
                let outside =
                    (distance - radius).max((self.cuts[0] - along).max(along - self.cuts[1]));
                if outside < HALF_PIXEL {
                    let hit = Hit {
                        outside,
                        across: distance.copysign(direction.perp_dot(offset)),
                        along,
                        share,
                        segment,
                    };
                    visit((y * BLOCK.x + x) as usize, hit);
                }
            }
        }
    }

    /// The colour that the stroke lays on a pixel, with its coverage in its alpha.
    #[inline]
    fn ink(&self, hit: Hit, tooth: impl FnOnce() -> f32) -> Vec4 {
        let (from, to) = (
            &self.nodes[hit.segment as usize],
            &self.nodes[hit.segment as usize + 1],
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
    /// For each pixel of a block, the nearest segment of the stroke at hand.
    nearest: Vec<Option<Hit>>,
    /// The pixels that have one.
    touched: Vec<usize>,
}

impl MediaPainter {
    pub fn paint(&mut self, strip: &Strip, runs: &[Run], block: Block) {
        self.nearest.resize(BLOCK_AREA, None);
        for segment in runs.iter().flat_map(|run| run.segments.clone()) {
            strip.scan(segment, block.corner.as_vec2(), |index, hit| {
                match self.nearest[index] {
                    Some(nearest) if nearest.outside <= hit.outside => return,
                    Some(_) => {}
                    None => self.touched.push(index),
                }
                self.nearest[index] = Some(hit);
            });
        }
        for index in self.touched.drain(..) {
            let pixel = block.corner + UVec2::new(index as u32 % BLOCK.x, index as u32 / BLOCK.x);
            let hit = self.nearest[index].take().unwrap_or_default();
            let ink = strip.ink(hit, || block.tooth.height(pixel));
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
