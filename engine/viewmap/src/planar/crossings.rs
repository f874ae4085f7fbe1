//! Puts a node wherever two links cross.

use drypoint_cache::{LineKind, LineKinds};
use glam::DVec2;
use rayon::prelude::*;
use robust::{Coord, orient2d};

use super::net::{Net, SPANS_A_JOB};
use crate::scene::Scene;
use drypoint_lines::Grid;
use drypoint_lines::Nature;

pub(super) fn split(scene: &Scene, net: &mut Net) {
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

    let pixels = |k: usize| net.links[links[k]].span.pixels;
    let grid = Grid::of_segments(links.len(), pixels, net.cell, 0.0);
    let earlier_crossings = |k: usize| {
        let (link, mut found) = (&net.links[links[k]], Vec::new());
        grid.along(link.span.pixels, 0.0, |j| {
            if j < k
                && let other = &net.links[links[j]]
                && !other.nodes.iter().any(|node| link.nodes.contains(node))
                && let Some([s, t]) = crossing(link.span.pixels, other.span.pixels)
            {
                found.push([(links[k], s), (links[j], t)]);
            }
        });
        // Two links may share several cells.
        found.sort_unstable_by_key(|pair| pair[1].0);
        found.dedup();
        found
    };
    let each = (0..links.len()).into_par_iter().with_min_len(SPANS_A_JOB);
    let crossings: Vec<_> = each.flat_map_iter(earlier_crossings).collect();

    let mut all_cuts = Vec::with_capacity(2 * crossings.len());
    for pair @ [(link, share), _] in crossings {
        let [from, to] = net.links[link].span.pixels;
        let node = net.node_at(from.lerp(to, share));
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
        net.add_cut(scene, &span, nodes, &mut cuts);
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
