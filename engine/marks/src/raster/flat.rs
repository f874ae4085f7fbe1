//! Shapes of one colour, filled by `vello_cpu`: regions, and the outlines of plain strokes.

use glam::{UVec2, Vec2};
use vello_cpu::color::{AlphaColor, Srgb};
use vello_cpu::kurbo::{BezPath, Point};
use vello_cpu::peniko::Fill;
use vello_cpu::{CompositeMode, PixmapMut, RasterizerSettings, RenderContext, Resources};

use super::bins::Run;
use super::{BLOCK, Pixel};
use crate::vector::outline;
use crate::{Cap, Color, Region, Stroke, StrokePoint};

/// Points nearer than this many pixels give a segment no direction.
const SHORTEST_SEGMENT: f32 = 1e-3;

/// Gathers shapes for one block until they are flushed onto its pixels.
pub(super) struct FlatPainter {
    context: RenderContext,
    resources: Resources,
    path: BezPath,
    points: Vec<StrokePoint>,
    is_empty: bool,
}

impl FlatPainter {
    pub fn new() -> Self {
        Self {
            context: RenderContext::new(BLOCK.x as u16, BLOCK.y as u16),
            resources: Resources::new(),
            path: BezPath::new(),
            points: Vec::new(),
            is_empty: true,
        }
    }

    pub fn add_region(&mut self, region: &Region, corner: UVec2, rule: Fill) {
        for ring in &region.rings {
            self.add_ring(ring, corner.as_vec2());
        }
        self.fill(region.color, rule);
    }

    pub fn add_stroke(&mut self, stroke: &Stroke, runs: &[Run], corner: UVec2) {
        let last = stroke.points.len() as u32 - 1;
        for Run { segments, .. } in runs {
            let own = &stroke.points[segments.start as usize..=segments.end as usize];
            self.points.clear();
            self.points.extend(own.iter().map(|point| StrokePoint {
                position: point.position - corner.as_vec2(),
                ..*point
            }));
            self.points.dedup_by(|a, b| {
                a.position.distance_squared(b.position) < SHORTEST_SEGMENT * SHORTEST_SEGMENT
            });
            if let [mut dot] = self.points[..] {
                dot.position.x += SHORTEST_SEGMENT;
                self.points.push(dot);
            }
            // Where a run stops short of the stroke's end, the cut lies outside the block.
            let caps = [segments.start == 0, segments.end == last].map(|is_end| {
                match is_end && !stroke.is_closed() {
                    true => stroke.mark.cap,
                    false => Cap::Round,
                }
            });
            self.add_ring(&outline(&self.points, caps), Vec2::ZERO);
        }
        self.fill(stroke.points[0].color, Fill::NonZero);
    }

    /// Leaves out each point that lies beyond the same side of the block as both its neighbours.
    fn add_ring(&mut self, ring: &[Vec2], corner: Vec2) {
        let far = corner + BLOCK.as_vec2();
        let sides = |point: Vec2| point.cmplt(corner).bitmask() | point.cmpgt(far).bitmask() << 2;
        let local = |point: Vec2| Point::from(<(f32, f32)>::from(point - corner));
        let [first, _, .., last] = *ring else { return };
        self.path.move_to(local(first));
        let mut kept = sides(first);
        for pair in ring[1..].windows(2) {
            let own = sides(pair[0]);
            if kept & own & sides(pair[1]) == 0 {
                self.path.line_to(local(pair[0]));
                kept = own;
            }
        }
        self.path.line_to(local(last));
        self.path.close_path();
    }

    fn fill(&mut self, color: Color, rule: Fill) {
        self.context.set_paint(AlphaColor::<Srgb>::new(color));
        self.context.set_fill_rule(rule);
        self.context.fill_path(&self.path);
        self.path.truncate(0);
        self.is_empty = false;
    }

    pub fn flush(&mut self, pixels: &mut [Pixel]) {
        if std::mem::replace(&mut self.is_empty, true) {
            return;
        }
        let target = PixmapMut::new(BLOCK.x as u16, BLOCK.y as u16, pixels.as_flattened_mut());
        let settings = RasterizerSettings {
            composite_mode: CompositeMode::SrcOver,
            ..RasterizerSettings::default()
        };
        self.context.flush();
        self.context.render_with(
            target.expect("the pixels are those of one block"),
            &mut self.resources,
            settings,
        );
        self.context.reset();
    }
}
