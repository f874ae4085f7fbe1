//! Joins paths whose ends touch.

use drypoint_lines::{Grid, Joined, join};
use glam::Vec2;

use super::ends_of;

/// Where more than two ends meet within `reach`, the straightest pair is joined first.
pub fn joined(paths: &[Vec<Vec2>], reach: f32) -> Vec<Vec<Vec2>> {
    let ends = ends_of(paths);
    let outward = |end: usize| {
        let path = &paths[end / 2];
        let inner = if end.is_multiple_of(2) {
            path[1]
        } else {
            path[path.len() - 2]
        };
        (ends[end].as_vec2() - inner).normalize_or_zero()
    };
    let (grid, mut pairs) = (Grid::of_points(&ends), Vec::new());
    for (end, &point) in ends.iter().enumerate() {
        grid.near(point, reach.into(), |other| {
            if other / 2 > end / 2 && ends[other].distance(point) <= reach.into() {
                pairs.push((outward(end).dot(outward(other)), [end, other]));
            }
        });
    }
    let chain = |joined: Joined| {
        let mut chain: Vec<Vec2> = Vec::new();
        for end in joined.entries {
            let joint = chain.len();
            chain.extend(&paths[end / 2]);
            if end % 2 == 1 {
                chain[joint..].reverse();
            }
        }
        if let [first, _, .., last] = chain[..]
            && first.distance(last) <= reach
        {
            chain.push(first);
        }
        chain.dedup();
        (chain.len() > 1).then_some(chain)
    };
    join(paths.len(), pairs)
        .into_iter()
        .filter_map(chain)
        .collect()
}
