//! Puts each closed path after all that it encloses. A laser must cut a part's holes while the
//! sheet still holds the part.

use drypoint_lines::Grid;
use glam::{DVec2, Vec2};

/// Only the enclosing paths move, so the order stays about as short as it was.
pub(super) fn inside_first(paths: Vec<Vec<Vec2>>) -> Vec<Vec<Vec2>> {
    let bounds = |path: &[Vec2]| {
        let points = || path.iter().copied();
        [
            points().fold(Vec2::MAX, Vec2::min),
            points().fold(Vec2::MIN, Vec2::max),
        ]
    };
    let boxes: Vec<[Vec2; 2]> = paths.iter().map(|path| bounds(path)).collect();
    // The middle of a segment, since a path may well end on the one round it.
    let probes: Vec<DVec2> = paths
        .iter()
        .map(|path| path[0].midpoint(path[1]).into())
        .collect();
    let grid = Grid::of_points(&probes);
    let size = |index: usize| (boxes[index][1] - boxes[index][0]).element_sum();
    let mut loops: Vec<usize> = (0..paths.len())
        .filter(|&k| paths[k].first() == paths[k].last())
        .collect();
    loops.sort_by(|&a, &b| size(a).total_cmp(&size(b)));

    // A place in the old order, and how many paths after that.
    let mut turns: Vec<(usize, usize)> = (0..paths.len()).map(|index| (index, 0)).collect();
    for outer in loops {
        let ([low, high], mut later) = (boxes[outer], Vec::new());
        grid.near(
            low.midpoint(high).into(),
            ((high - low).max_element() / 2.0).into(),
            |other| {
                let fits = (boxes[other][0].cmpge(low) & boxes[other][1].cmple(high)).all();
                if fits && turns[other] > turns[outer] {
                    later.push(other);
                }
            },
        );
        later.sort_unstable_by_key(|&other| std::cmp::Reverse(turns[other]));
        let mut inside = later
            .into_iter()
            .filter(|&other| encloses(&paths[outer], probes[other].as_vec2()));
        if let Some(last) = inside.next() {
            turns[outer] = (turns[last].0, turns[last].1 + 1);
        }
    }
    let mut turned: Vec<_> = turns.into_iter().zip(paths).collect();
    turned.sort_by_key(|pair| pair.0);
    turned.into_iter().map(|pair| pair.1).collect()
}

fn encloses(ring: &[Vec2], point: Vec2) -> bool {
    let crosses = |&&[a, b]: &&[Vec2; 2]| {
        (a.y > point.y) != (b.y > point.y) && ((b - a).perp_dot(point - a) > 0.0) == (b.y > a.y)
    };
    ring.array_windows().filter(crosses).count() % 2 == 1
}
