//! Which way a stroke runs, so that it runs the same way in every view and pose.

use drypoint_cache::{HalfEdge, LineKind, Model};
use glam::DVec3;

use crate::{LineId, LineSet, Path, Piece, View, position_at_rest};

/// A direction in the model at rest that no edge is likely to be square to. Strokes run along it.
pub const BEARING: DVec3 = DVec3::new(0.62, -0.71, -0.33);

/// Whether a stroke must be turned round. One that lies on contours runs with most of their surface
/// on its right: `along_contours` is its length with the surface on the right, less that with it on
/// the left. Any other stroke runs along [`BEARING`] from the first of its `ends` to the second or,
/// if it is a loop with these `corners`, anticlockwise round it.
pub fn runs_backwards(
    along_contours: f64,
    ends: [DVec3; 2],
    corners: Option<impl Iterator<Item = DVec3>>,
) -> bool {
    if along_contours != 0.0 {
        return along_contours < 0.0;
    }
    let way = corners.map_or(ends[1] - ends[0], |corners| {
        let mut last = DVec3::ZERO;
        let arms = corners.map(|corner| corner - ends[0]);
        arms.map(|arm| std::mem::replace(&mut last, arm).cross(arm))
            .sum()
    });
    way.dot(BEARING) < 0.0
}

impl LineSet {
    /// Turns round those of `paths` that [run backwards](runs_backwards).
    pub fn orient(&self, mut paths: Vec<Path>, model: &Model, view: &View) -> Vec<Path> {
        let at_rest = |(line, arc): (LineId, f32)| {
            let ([from, to], share) = self.segment_at(line, arc);
            let [a, b] = [from, to].map(|end| view.unproject(end.pixel, end.depth));
            let edge = from.surface.half_edge;
            let face = (edge != HalfEdge::NONE).then(|| edge.face());
            position_at_rest(model, self.line(line).instance, face, a.lerp(b, share))
        };
        for path in &mut paths {
            let along_contours = path.pieces.iter().map(|own| self.along_contour(own)).sum();
            let ends = [0, 1].map(|side| at_rest(path.place(side, 0.0)));
            // A few points of each piece tell which way a loop turns.
            let corners = path.pieces.iter().flat_map(|&Piece { line, arcs, .. }| {
                [0.0, 0.25, 0.5, 0.75].map(|share| (line, arcs[0] + share * (arcs[1] - arcs[0])))
            });
            let corners = path.is_closed.then(|| corners.map(at_rest));
            if runs_backwards(along_contours, ends, corners) {
                path.reverse();
            }
        }
        paths
    }

    /// Its length if it is a contour with its surface on the right, and less than 0 with it on the left.
    fn along_contour(&self, piece: &Piece) -> f64 {
        let ([from, _], _) = self.segment_at(piece.line, piece.arcs[0].midpoint(piece.arcs[1]));
        let length = f64::from(piece.arcs[1] - piece.arcs[0]);
        match (
            from.nature.kinds.contains(LineKind::Contour),
            from.is_reversed,
        ) {
            (false, _) => 0.0,
            (true, false) => length,
            (true, true) => -length,
        }
    }
}
