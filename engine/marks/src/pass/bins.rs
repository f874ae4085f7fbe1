//! Sorts segments into the tiles that they touch, keeping their order.

use drypoint_shaders::marks::{MARK_TILE, MarkBlock, MarkTile, StripSegment};
use glam::{UVec2, Vec2};

/// lavapipe ends a shader's loops after 65,535 rounds in all, and a segment may cost three.
const MOST_SEGMENTS: usize = 20_000;
/// This keeps a batch well inside the smallest limit on a storage buffer.
const MOST_ENTRIES: usize = 4 << 20;

pub(super) struct Bins {
    /// How many segments the batch took.
    pub segment_count: usize,
    pub tiles: Vec<MarkTile>,
    pub entries: Vec<u32>,
}

impl Bins {
    /// Bins as many of the first `segments` as one dispatch can draw.
    pub fn of_first(segments: &[StripSegment], block: &MarkBlock) -> Self {
        let grid = block.size.map(|side| side.div_ceil(MARK_TILE));
        let mut touches: Vec<[u32; 2]> = Vec::new();
        let mut segment_count = 0;
        for (index, segment) in (0..).zip(segments) {
            let starts_stroke = index > 0 && segments[index as usize - 1].strip != segment.strip;
            // A stroke that spans two batches is painted twice where they meet, so end between strokes.
            let slack = if starts_stroke { 2 } else { 1 };
            if segment_count >= MOST_SEGMENTS / slack || touches.len() >= MOST_ENTRIES / slack {
                break;
            }
            for_each_tile(segment, block.origin.as_vec2(), grid, |tile| {
                touches.push([tile, index])
            });
            segment_count += 1;
        }
        let mut next = vec![0_u32; grid.element_product() as usize];
        for [tile, _] in &touches {
            next[*tile as usize] += 1;
        }
        let (mut tiles, mut total) = (Vec::new(), 0);
        for (tile, next) in (0..).zip(&mut next).filter(|(_, count)| **count > 0) {
            let entries = UVec2::new(total, total + *next);
            tiles.push(MarkTile {
                corner: UVec2::new(tile % grid.x, tile / grid.x) * MARK_TILE,
                entries,
            });
            (*next, total) = entries.into();
        }
        let mut entries = vec![0; touches.len()];
        for [tile, index] in touches {
            entries[next[tile as usize] as usize] = index;
            next[tile as usize] += 1;
        }
        Self {
            segment_count,
            tiles,
            entries,
        }
    }
}

fn for_each_tile(segment: &StripSegment, origin: Vec2, grid: UVec2, mut visit: impl FnMut(u32)) {
    let [start, end] =
        [segment.start, segment.end].map(|point| (point - origin) / MARK_TILE as f32);
    // Ink reaches a pixel whose centre is half a pixel off; centres lie as far inside their tile.
    let reach = (segment.radii.max_element() + 0.01) / MARK_TILE as f32;
    let span = |a: f32, b: f32, count: u32| {
        (a.min(b) - reach) as u32..((a.max(b) + reach).ceil() as u32).min(count)
    };
    let rise = end.y - start.y;
    for row in span(start.y, end.y, grid.y) {
        let x_at = |y: f32| start.x + (end.x - start.x) * ((y - start.y) / rise).clamp(0.0, 1.0);
        let columns = if rise.abs() > 1e-3 {
            span(
                x_at(row as f32 - reach),
                x_at(row as f32 + 1.0 + reach),
                grid.x,
            )
        } else {
            span(start.x, end.x, grid.x)
        };
        columns.for_each(|column| visit(row * grid.x + column));
    }
}
