//! Dark fills, as the close lines with which a pen inks them in.

use drypoint_cache::LineKind;
use glam::{Vec2, Vec4};

use super::pens::contrast;
use crate::{Drawing, Mark, PenChoice, Region, Stroke, StrokePoint};

/// A paler fill is a tint, which a pen cannot lay.
const LEAST_CONTRAST: f32 = 0.6;
/// In pen widths. Any closer, and the lines would count as retracing each other.
const SPACING: f32 = 1.05;

/// The strokes of the first pen, which is `width` wide, for all of a drawing's dark fills.
pub(super) fn inked_in(drawing: &Drawing, width: f32) -> Vec<Stroke> {
    let is_dark = |region: &&Region| contrast(region.color, drawing.paper) >= LEAST_CONTRAST;
    let strokes = |region: &Region| {
        let (part, color) = (region.part, Vec4::from(region.color).with_w(1.0).into());
        ruled(&region.rings, SPACING * width.max(0.5))
            .into_iter()
            .map(move |ends| Stroke {
                id: 0,
                kind: LineKind::Hatch,
                part,
                points: ends.map(|end| StrokePoint::new(end, width, color)).into(),
                mark: Mark {
                    pen: PenChoice::Number(1),
                    ..Mark::default()
                },
                importance: 0.0,
            })
    };
    drawing
        .regions
        .iter()
        .filter(is_dark)
        .flat_map(strokes)
        .collect()
}

/// Diagonal lines across what an odd number of `rings` enclose.
fn ruled(rings: &[Vec<Vec2>], spacing: f32) -> Vec<[Vec2; 2]> {
    let along = Vec2::new(1.0, -1.0).normalize();
    let mut crossings: Vec<(i32, Vec2)> = Vec::new();
    for ring in rings {
        for (&a, &b) in ring.iter().zip(ring.iter().cycle().skip(1)) {
            let [from, to] = [a, b].map(|end| along.perp_dot(end) / spacing);
            let lines = from.min(to).ceil() as i32..from.max(to).ceil() as i32;
            crossings
                .extend(lines.map(|line| (line, a.lerp(b, (line as f32 - from) / (to - from)))));
        }
    }
    crossings.sort_by(|a, b| {
        a.0.cmp(&b.0)
            .then(a.1.dot(along).total_cmp(&b.1.dot(along)))
    });
    crossings
        .as_chunks()
        .0
        .iter()
        .map(|[a, b]| [a.1, b.1])
        .collect()
}
