//! Strokes and their textures, laid out as `marks.comp` reads them.

use std::sync::Arc;

use drypoint_shaders::marks::{MEDIUM_DRY, MEDIUM_THICK, MEDIUM_WET, Strip, StripSegment};
use glam::{UVec2, Vec2};
use rustc_hash::FxHashMap;

use super::to_bytes;
use super::tooth::Tooth;
use crate::{Cap, Drawing, Image, Medium, Stroke, StrokePoint};

/// The most texels that a texture keeps, along a stroke and across it.
const FINEST: UVec2 = UVec2::new(2048, 256);
const UNCUT: Vec2 = Vec2::new(-1e9, 1e9);

pub(super) struct Strips {
    pub strips: Vec<Strip>,
    pub segments: Vec<StripSegment>,
    /// The paper's tooth, then each texture at each size that a stroke asked for.
    pub texels: Vec<f32>,
    pub textured: bool,
    /// The first texel and the size, by image and by halvings of its two sides.
    levels: FxHashMap<(*const Image, UVec2), (usize, UVec2)>,
}

/// A point of a stroke's middle line, which is off its backbone where the two sides differ.
#[derive(Clone, Copy)]
struct Node {
    centre: Vec2,
    radius: f32,
    color: u32,
}

impl Strips {
    /// Leaves out whatever misses the box `window`.
    pub fn new(drawing: &Drawing, tooth: &Tooth, window: [Vec2; 2]) -> Self {
        let mut made = Self {
            strips: Vec::new(),
            segments: Vec::new(),
            texels: tooth.heights.clone(),
            textured: false,
            levels: FxHashMap::default(),
        };
        let mut nodes = Vec::new();
        for stroke in drawing.strokes().filter(|stroke| stroke.points.len() > 1) {
            middle_line(stroke, &mut nodes);
            made.add(stroke, &nodes, window);
        }
        made
    }

    fn add(&mut self, stroke: &Stroke, nodes: &[Node], window: [Vec2; 2]) {
        let (mut length, first_segment) = (0.0, self.segments.len());
        for pair in nodes.windows(2) {
            let (from, to) = (pair[0], pair[1]);
            let along = Vec2::new(length, length + from.centre.distance(to.centre));
            let reach = from.radius.max(to.radius) + 1.0;
            let (low, high) = (
                from.centre.min(to.centre) - reach,
                from.centre.max(to.centre) + reach,
            );
            if along.is_finite() && high.cmpgt(window[0]).all() && low.cmplt(window[1]).all() {
                self.segments.push(StripSegment {
                    start: from.centre,
                    end: to.centre,
                    radii: Vec2::new(from.radius, to.radius),
                    along,
                    colors: UVec2::new(from.color, to.color),
                    strip: self.strips.len() as u32,
                    unused: 0,
                });
            }
            length = along.y;
        }
        if self.segments.len() == first_segment {
            return;
        }
        let mark = &stroke.mark;
        let mut strip = Strip {
            cuts: if mark.cap == Cap::Round || stroke.is_closed() {
                UNCUT
            } else {
                Vec2::new(0.0, length)
            },
            medium: match mark.medium {
                Medium::Thick => MEDIUM_THICK,
                Medium::Wet => MEDIUM_WET,
                Medium::Dry => MEDIUM_DRY,
            },
            grain: mark.grain,
            ..Strip::default()
        };
        if let Some(texture) = &mark.texture {
            let period = texture.period.unwrap_or(length).max(1e-3);
            let width =
                1.0 + 2.0 * nodes.iter().map(|node| node.radius).sum::<f32>() / nodes.len() as f32;
            // No more than two texels to a pixel, or a thin stroke would sparkle.
            let wanted = (2.0 * Vec2::new(period, width))
                .as_uvec2()
                .clamp(UVec2::ONE, FINEST);
            let halvings = (texture.image.size - 1) / wanted + 1;
            let (first, size) = self.level(
                &texture.image,
                halvings.map(|ratio| ratio.next_power_of_two().ilog2()),
            );
            (strip.first_texel, strip.texture_size) = (first as u32, size);
            strip.mapping = Vec2::new(1.0 / period, texture.phase);
            strip.repeats = texture.period.is_some().into();
        }
        self.textured |= mark.grain > 0.0 || mark.texture.is_some();
        self.strips.push(strip);
    }

    /// The image's alpha, with its sides halved so many times.
    fn level(&mut self, image: &Arc<Image>, halvings: UVec2) -> (usize, UVec2) {
        let key = (Arc::as_ptr(image), halvings);
        if let Some(level) = self.levels.get(&key) {
            return *level;
        }
        let cell = UVec2::ONE << halvings;
        let (first, size) = (self.texels.len(), (image.size + cell - 1) / cell);
        for index in 0..size.element_product() {
            let low = UVec2::new(index % size.x, index / size.x) * cell;
            let high = (low + cell).min(image.size);
            let row = |y: u32| {
                &image.pixels
                    [(y * image.size.x + low.x) as usize..(y * image.size.x + high.x) as usize]
            };
            let sum: u64 = (low.y..high.y)
                .flat_map(row)
                .map(|pixel| u64::from(pixel[3]))
                .sum();
            self.texels
                .push(sum as f32 / (255.0 * (high - low).element_product() as f32));
        }
        self.levels.insert(key, (first, size));
        (first, size)
    }
}

fn middle_line(stroke: &Stroke, nodes: &mut Vec<Node>) {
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
    nodes.clear();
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
            color: u32::from_le_bytes(to_bytes(point.color.into())),
        }
    }));
    if stroke.mark.cap == Cap::Square && !closed {
        let beyond = |node: Node, outward: Vec2| Node {
            centre: node.centre + outward * node.radius,
            ..node
        };
        nodes.push(beyond(nodes[last], tangent(last)));
        nodes.insert(0, beyond(nodes[0], -tangent(0)));
    }
}
