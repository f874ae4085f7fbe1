//! Puts a node wherever two links cross.

use drypoint_cache::{LineKind, LineKinds};
use glam::DVec2;
use robust::{Coord, orient2d};

use super::net::Net;
use crate::grid::Grid;
use crate::span::Nature;
use crate::stage::Stage;

pub(super) fn split(stage: &Stage, net: &mut Net) {
    // A visible line that passes behind a contour stops there, so it crosses none; nor is a contour
    // seen over the surface that a line lies on, but for the lines below.
    let is_loose = |nature: &Nature| {
        nature.invisibility > 0
            || nature
                .kinds
                .intersects(LineKinds::CURVATURE | LineKind::Wire.into())
    };
    let nature = |link: usize| &net.links[link].span.nature;
    let any_loose = net.live_links().any(|link| is_loose(nature(link)));
    let may_cross = |&link: &usize| any_loose || nature(link).kinds != LineKind::Contour.into();
    let links: Vec<usize> = net.live_links().filter(may_cross).collect();

    let mut grid = Grid::new(net.cell, 2 * links.len());
    let mut last_met = vec![usize::MAX; net.links.len()];
    let mut crossings = Vec::new();
    for &link in &links {
        let (pixels, nodes) = (net.links[link].span.pixels, net.links[link].nodes);
        grid.along(pixels, 0.0, |other| {
            let them = &net.links[other];
            if std::mem::replace(&mut last_met[other], link) != link
                && !them.nodes.iter().any(|node| nodes.contains(node))
                && let Some([s, t]) = crossing(pixels, them.span.pixels)
            {
                crossings.push(([(link, s), (other, t)], pixels[0].lerp(pixels[1], s)));
            }
        });
        grid.insert_segment(pixels, 0.0, link);
    }

    let mut all_cuts = Vec::with_capacity(2 * crossings.len());
    for (pair, pixel) in crossings {
        let node = net.node_at(pixel);
        all_cuts.extend(pair.map(|(link, t)| (link, t, node)));
    }
    all_cuts.sort_unstable_by_key(|cut| cut.0);
    let mut cuts = Vec::new();
    let groups: Vec<_> = all_cuts
        .chunk_by(|a, b| a.0 == b.0)
        .map(|group| {
            let link = &net.links[group[0].0];
            let old = (link.span, link.nodes, group);
            net.remove(group[0].0);
            old
        })
        .collect();
    for (span, nodes, group) in groups {
        let inner = group.iter().filter(|cut| !nodes.contains(&cut.2));
        cuts.extend(inner.map(|&(_, t, node)| (t, node)));
        net.add_cut(stage, &span, nodes, &mut cuts);
    }
}

/// The shares of the way along two segments at which each passes from one side of the other to
/// the other side.
#[inline]
pub(super) fn crossing(first: [DVec2; 2], second: [DVec2; 2]) -> Option<[f64; 2]> {
    let share = |[a, b]: [DVec2; 2], ends: [DVec2; 2]| {
        let coord = |DVec2 { x, y }| Coord { x, y };
        let [from, to] = ends.map(|end| orient2d(coord(a), coord(b), coord(end)));
        (from * to < 0.0).then(|| from / (from - to))
    };
    let starts_before = |[a, b]: [DVec2; 2], [c, d]: [DVec2; 2]| a.min(b).cmple(c.max(d));
    if !(starts_before(first, second) & starts_before(second, first)).all() {
        return None;
    }
    Some([share(second, first)?, share(first, second)?])
}
