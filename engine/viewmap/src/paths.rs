//! Chains as polylines, for drawings in one pen.

use drypoint_cache::{InstanceId, LineKind};
use glam::{DVec2, Vec2};

use crate::{Chain, ViewMap, Visibility};

/// A [`Chain`] as a polyline, with no point that it can do without.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    pub kind: LineKind,
    pub instance: InstanceId,
    /// In pixels; at least two. A closed path ends with a copy of its first point.
    pub points: Vec<Vec2>,
}

impl ViewMap {
    /// Pixels by which a [`Path`] may differ from the edges that it stands for.
    pub const PATH_TOLERANCE: f64 = crate::MERGE_TOLERANCE;

    /// The visible or the hidden lines as long polylines. A straight run is two points.
    pub fn paths(&self, visibility: Visibility) -> Vec<Path> {
        let mut pixels = Vec::new();
        let path = |chain: Chain| {
            pixels.clear();
            for &walk in &chain.edges {
                pixels.pop();
                pixels.extend(self.walk(walk).map(|id| self.point(id).pixel));
            }
            Path {
                kind: chain.kind,
                instance: chain.instance,
                points: simplify(&mut pixels),
            }
        };
        self.chains(visibility).into_iter().map(path).collect()
    }
}

/// Keeps the points that a polyline needs, in one pass: from each kept point, the directions that
/// pass near every point since form a wedge, and a point is kept when the next falls outside it.
fn simplify(pixels: &mut [DVec2]) -> Vec<Vec2> {
    const NEAR: f64 = ViewMap::PATH_TOLERANCE;
    let last = pixels.len() - 1;
    if pixels[0] == pixels[last] {
        // Start a loop where it reaches furthest to the top left, which is a corner, so that no side is cut in two.
        let order =
            |&a: &usize, &b: &usize| pixels[a].element_sum().total_cmp(&pixels[b].element_sum());
        let corner = (0..last).min_by(order).unwrap_or(0);
        pixels[..last].rotate_left(corner);
        pixels[last] = pixels[0];
    }
    let mut kept = vec![pixels[0].as_vec2()];
    let (mut from, mut reach) = (pixels[0], 0.0);
    let mut wedge: Option<[DVec2; 2]> = None;
    for &[before, pixel] in pixels.array_windows() {
        let mut along = pixel - from;
        let is_within =
            |[low, high]: [DVec2; 2]| low.perp_dot(along) >= 0.0 && along.perp_dot(high) >= 0.0;
        if !wedge.is_none_or(is_within) || along.length_squared() < reach {
            kept.push(before.as_vec2());
            (from, along, wedge) = (before, pixel - before, None);
        }
        reach = along.length_squared();
        let aside = along.perp() * (NEAR / reach.sqrt().max(NEAR));
        let (low, high) = (along - aside, along + aside);
        wedge = Some(wedge.map_or([low, high], |[old_low, old_high]| {
            [
                if old_low.perp_dot(low) > 0.0 {
                    low
                } else {
                    old_low
                },
                if high.perp_dot(old_high) > 0.0 {
                    high
                } else {
                    old_high
                },
            ]
        }));
    }
    kept.push(pixels[last].as_vec2());
    kept
}
