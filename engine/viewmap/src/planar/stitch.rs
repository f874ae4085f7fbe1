//! Joins lines that were found only to within a pixel or so, the curvature lines and the hidden
//! smooth contours, to the exact lines that they stop just short of.

use glam::DVec2;

use super::net::{End, Net};
use crate::scene::Scene;
use crate::span::Span;
use drypoint_lines::{Grid, nearest_on};

/// Pixels that a free end may grow by.
const REACH: f64 = 2.5;

/// The spans that lead from the free ends of `loose` to the nearest of `exact`.
pub(super) fn stitches(scene: &Scene, loose: &Net, exact: &Net) -> Vec<Span> {
    let ends = loose
        .live_links()
        .flat_map(|link| [End::first_of(link), End::first_of(link).other()]);
    let mut tips = ends.filter(|&end| loose.degree(end) == 1).peekable();
    if tips.peek().is_none() {
        return Vec::new();
    }
    let links: Vec<usize> = exact.live_links().collect();
    let grid = Grid::of_segments(
        links.len(),
        |k| exact.links[links[k]].span.pixels,
        exact.cell.max(2.0 * REACH),
        REACH,
    );
    let stitch = |tip: End| {
        let span = loose.span(tip);
        let (pixel, depth) = (span.pixels[tip.side()], span.depths[tip.side()]);
        let onward = pixel - span.pixels[tip.other().side()];
        let targets = grid.at(pixel).flat_map(|k| targets(exact, links[k], pixel));
        let within_reach = targets.filter(|(_, target)| {
            target.distance(pixel) <= REACH && (*target - pixel).dot(onward) > 0.0
        });
        let cost = |&(is_bend, target): &(bool, DVec2)| {
            target.distance(pixel) + REACH * f64::from(is_bend)
        };
        let (_, target) = within_reach.min_by(|a, b| cost(a).total_cmp(&cost(b)))?;
        let pixels = if tip.side() == 1 {
            [pixel, target]
        } else {
            [target, pixel]
        };
        scene.is_within_page(pixel).then_some(Span {
            pixels,
            depths: [depth; 2],
            ..*span
        })
    };
    tips.filter_map(stitch).collect()
}

/// The points of a link that a line from `pixel` might join: the nearest, and for choice an end
/// at which a line stops or branches. Each comes with whether it is a mere bend.
fn targets(net: &Net, link: usize, pixel: DVec2) -> [(bool, DVec2); 3] {
    let (ends @ [a, b], first) = (net.links[link].span.pixels, End::first_of(link));
    let nearest = a.lerp(b, nearest_on(ends, pixel).0);
    [
        (true, nearest),
        (net.degree(first) == 2, a),
        (net.degree(first.other()) == 2, b),
    ]
}
