//! Ready-made chaining: every edge once, in paths as long as they can be.

use drypoint_cache::{InstanceId, LineKind};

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

impl ViewMap {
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
