//! Ready-made chaining: every edge once, in paths as long as they can be.

use drypoint_cache::{InstanceId, LineKind};
use glam::{DVec2, Vec2};

use crate::{DirectedEdge, ViewEdgeId, ViewMap, ViewVertexId};

/// A path does not go on round a turn whose cosine is less: about 160°.
const HAIRPIN: f64 = -0.94;

/// Where more edges meet, as at the hub of a fan, each is tried only with the one halfway round.
const CROWD: usize = 16;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Visibility {
    Visible,
    Hidden,
}

/// Edges of one family and one part, each starting where the one before ends.
#[derive(Clone, Debug, PartialEq)]
pub struct Chain {
    pub kind: LineKind,
    pub instance: InstanceId,
    pub edges: Vec<DirectedEdge>,
}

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

    /// The visible or the hidden edges, joined wherever two of one family and part meet. At a
    /// junction the straightest pair is joined first.
    pub fn chains(&self, visibility: Visibility) -> Vec<Chain> {
        let wanted = |id| self.edge(id).is_visible() == (visibility == Visibility::Visible);
        let sequels = self.sequels(wanted);
        let mut taken = vec![false; self.edges().len()];
        let mut chains = Vec::new();
        for id in self.edge_ids().filter(|&id| wanted(id)) {
            if std::mem::replace(&mut taken[id.index()], true) {
                continue;
            }
            let mut follow = |mut walk: DirectedEdge, edges: &mut Vec<DirectedEdge>| {
                while let Some(next) = sequels[slot(walk)]
                    && !std::mem::replace(&mut taken[next.edge.index()], true)
                {
                    edges.push(next);
                    walk = next;
                }
            };
            let mut edges = Vec::new();
            follow(DirectedEdge::from(id).reverse(), &mut edges);
            edges.reverse();
            edges.iter_mut().for_each(|walk| *walk = walk.reverse());
            edges.push(id.into());
            follow(id.into(), &mut edges);
            chains.push(Chain {
                kind: self.edge(id).kind,
                instance: self.edge(id).instance,
                edges,
            });
        }
        chains
    }

    /// The edge along which a walk's line goes on in space: through a junction with a line that is
    /// nearer or farther, and out of sight if the map holds hidden lines. Where the line branches,
    /// the straightest way.
    pub fn continuation(&self, walk: DirectedEdge) -> Option<DirectedEdge> {
        let (edge, back) = (self.edge(walk.edge), walk.reverse());
        let (depth, heading) = (self.point(self.start(back)).depth, self.heading(back));
        let goes_on = |&next: &DirectedEdge| {
            let (other, next_depth) = (self.edge(next.edge), self.point(self.start(next)).depth);
            next != back
                && other.instance == edge.instance
                && other.kinds.intersects(edge.kinds)
                && (self.stage.meet(depth, next_depth)
                    || edge.smooth
                        && other.smooth
                        && self.stage.is_one_fold(depth, next_depth, 0.0))
        };
        let turn = |next: &DirectedEdge| self.heading(*next).dot(heading);
        let ways = self
            .leaving(self.head(walk))
            .iter()
            .copied()
            .filter(goes_on);
        ways.min_by(|a, b| turn(a).total_cmp(&turn(b)))
    }

    /// For each directed edge, by [`slot`], the one that follows it.
    fn sequels(&self, wanted: impl Fn(ViewEdgeId) -> bool) -> Vec<Option<DirectedEdge>> {
        let mut sequels = vec![None; 2 * self.edges().len()];
        let (mut ways, mut pairs) = (Vec::new(), Vec::new());
        for vertex in (0..self.vertices().len() as u32).map(ViewVertexId) {
            let leaving = self.leaving(vertex);
            if leaving.len() < 2 {
                continue;
            }
            ways.clear();
            ways.extend(
                leaving
                    .iter()
                    .filter(|walk| wanted(walk.edge))
                    .map(|&walk| {
                        let edge = self.edge(walk.edge);
                        (walk, (edge.kind, edge.instance), self.heading(walk))
                    }),
            );
            let is_crowded = ways.len() > CROWD;
            if is_crowded {
                ways.sort_by(|a, b| {
                    a.1.cmp(&b.1)
                        .then(a.2.to_angle().total_cmp(&b.2.to_angle()))
                });
            } else {
                ways.sort_by_key(|way| way.1);
            }
            for alike in ways.chunk_by(|a, b| a.1 == b.1) {
                for (k, &(a, _, heading)) in alike.iter().enumerate() {
                    let (skipped, most) = if is_crowded {
                        (alike.len() / 2, 1)
                    } else {
                        (1, CROWD)
                    };
                    let others = alike.iter().skip(k + skipped.max(1)).take(most);
                    pairs.extend(others.map(|&(b, _, other)| (-heading.dot(other), a, b)));
                }
            }
            pairs.sort_by(|a, b| b.0.total_cmp(&a.0));
            for (straightness, a, b) in pairs.drain(..) {
                let [into_a, into_b] = [a, b].map(|walk| slot(walk.reverse()));
                if straightness > HAIRPIN && sequels[into_a].is_none() && sequels[into_b].is_none()
                {
                    (sequels[into_a], sequels[into_b]) = (Some(b), Some(a));
                }
            }
        }
        sequels
    }
}

fn slot(walk: DirectedEdge) -> usize {
    2 * walk.edge.index() + usize::from(walk.reversed)
}

/// Keeps the points that a polyline needs, in one pass: from each kept point, the directions that
/// pass near every point since form a wedge, and a point is kept when the next falls outside it.
fn simplify(pixels: &mut [DVec2]) -> Vec<Vec2> {
    const NEAR: f64 = ViewMap::PATH_TOLERANCE;
    let last = pixels.len() - 1;
    if pixels[0] == pixels[last] {
        // Start a loop at its leftmost point, which is a corner, so that no side is cut in two.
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
