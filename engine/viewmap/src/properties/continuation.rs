//! How a line goes on beyond a view vertex.

use crate::{DirectedEdge, ViewMap};

impl ViewMap {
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
                && (self.finder.scene.meet(depth, next_depth)
                    || edge.smooth
                        && other.smooth
                        && self.finder.scene.is_one_fold(depth, next_depth, 0.0))
        };
        let turn = |next: &DirectedEdge| self.heading(*next).dot(heading);
        let ways = self
            .leaving(self.head(walk))
            .iter()
            .copied()
            .filter(goes_on);
        ways.min_by(|a, b| turn(a).total_cmp(&turn(b)))
    }
}
