//! Joins paths whose ends touch.

use glam::Vec2;

use super::ends_of;
use super::grid::Grid;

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
        (ends[end] - inner).normalize_or_zero()
    };
    let grid = Grid::of(&ends);
    let mut pairs = Vec::new();
    for (end, &point) in ends.iter().enumerate() {
        let touching = grid.near(point, reach).filter(|&other| other / 2 > end / 2);
        let touching = touching.filter(|&other| ends[other].distance(point) <= reach);
        pairs.extend(touching.map(|other| (outward(end).dot(outward(other)), end, other)));
    }
    pairs.sort_by(|a, b| a.0.total_cmp(&b.0));
    let mut partners = vec![None; ends.len()];
    for (_, a, b) in pairs {
        if partners[a].is_none() && partners[b].is_none() {
            (partners[a], partners[b]) = (Some(b), Some(a));
        }
    }

    // Open chains from their loose ends first; what is left then is loops.
    let loose = (0..ends.len()).filter(|&end| partners[end].is_none());
    let mut is_used = vec![false; paths.len()];
    let mut chains = Vec::new();
    for start in loose.chain(0..ends.len()) {
        let mut chain: Vec<Vec2> = Vec::new();
        let mut next = Some(start);
        while let Some(end) = next.filter(|end| !is_used[end / 2]) {
            is_used[end / 2] = true;
            let joint = chain.len();
            chain.extend(&paths[end / 2]);
            if end % 2 == 1 {
                chain[joint..].reverse();
            }
            next = partners[end ^ 1];
        }
        if let [first, _, .., last] = chain[..]
            && first.distance(last) <= reach
        {
            chain.push(first);
        }
        chain.dedup();
        chains.extend((chain.len() > 1).then_some(chain));
    }
    chains
}
