//! Joins lines where they meet, into paths that a pen draws without being lifted.

use drypoint_cache::{InstanceId, LineKind, LineKinds};
use glam::DVec2;

use crate::{Joined, JunctionId, LineId, LineSet, LineVertex, PathEnd, join, pairs_at_junctions};

/// A path does not go on round a turn that costs more than this: about 160°.
const HAIRPIN: f32 = 0.94;
/// Pixels over which a direction is taken: past the jitter of a scan, and short of any real bend.
const HEADING_REACH: f32 = 3.0;
/// Below the cost of any turn, so that a line is never left for another that it meets.
const SAME_LINE: f32 = -2.0;

/// In pixels: an end this near to other ink meets it.
pub(crate) const TOUCHING: f64 = 1.2;

/// A stretch of one line.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Piece {
    pub line: LineId,
    /// Where it starts and where it ends. The second is the lesser if it is walked backwards.
    pub arcs: [f32; 2],
    pub junctions: [JunctionId; 2],
}

/// Pieces that follow each other.
#[derive(Clone, Debug, PartialEq)]
pub struct Path {
    /// That of its longest piece, as is `instance`.
    pub kind: LineKind,
    pub instance: InstanceId,
    pub pieces: Vec<Piece>,
    pub is_closed: bool,
    /// Whether its start and its end meet other ink. Only [`LineSet::kept_paths`] finds out, and
    /// only for the ends of smooth lines and of edges that may be stray.
    pub touches: [bool; 2],
}

impl Path {
    pub fn length(&self) -> f32 {
        self.pieces.iter().map(Piece::length).sum()
    }

    /// The junction at its start (`side` 0) or its end, unless it is empty.
    pub(crate) fn junction(&self, side: usize) -> Option<JunctionId> {
        Some([self.pieces.first(), self.pieces.last()][side]?.junctions[side])
    }

    /// The line and the arc that lie `inset` pixels from one end, or else those of the other end.
    pub(crate) fn place(&self, side: usize, mut inset: f32) -> (LineId, f32) {
        let (count, mut place) = (self.pieces.len(), (LineId(0), 0.0));
        for piece in (0..count).map(|k| self.pieces[[k, count - 1 - k][side]]) {
            let (here, there) = (piece.arcs[side], piece.arcs[1 - side]);
            place = (
                piece.line,
                here + inset.min(piece.length()).copysign(there - here),
            );
            inset -= piece.length();
            if inset < 0.0 {
                break;
            }
        }
        place
    }

    pub(crate) fn reverse(&mut self) {
        self.pieces.reverse();
        self.pieces
            .iter_mut()
            .for_each(|piece| *piece = piece.reversed());
    }
}

impl Piece {
    pub fn length(&self) -> f32 {
        (self.arcs[1] - self.arcs[0]).abs()
    }

    /// Its arcs, the lesser first.
    pub fn range(&self) -> [f32; 2] {
        [f32::min, f32::max].map(|end| end(self.arcs[0], self.arcs[1]))
    }

    fn reversed(mut self) -> Self {
        self.arcs.reverse();
        self.junctions.reverse();
        self
    }

    pub(crate) fn forwards(self) -> Self {
        if self.arcs[0] > self.arcs[1] {
            self.reversed()
        } else {
            self
        }
    }
}

impl LineSet {
    /// The visible lines: all of the mesh's own, and what selection kept of the curvature lines,
    /// most of which are noise.
    pub fn visible_paths(&self) -> Vec<Path> {
        self.paths(&self.visible_pieces(), 0.0)
    }

    pub fn hidden_paths(&self) -> Vec<Path> {
        self.paths(&self.hidden_pieces(), 0.0)
    }

    /// What [`Self::visible_paths`] joins.
    pub fn visible_pieces(&self) -> Vec<Piece> {
        let is_curvature = |id: LineId| LineKinds::CURVATURE.contains(self.line(id).kind);
        let is_whole = |&id: &LineId| self.line(id).is_visible && !is_curvature(id);
        let whole = self.ids().filter(is_whole).map(|id| self.whole(id));
        let kept = self.kept.iter().flatten().copied();
        whole
            .chain(kept.filter(|piece| is_curvature(piece.line)))
            .collect()
    }

    /// What [`Self::hidden_paths`] joins.
    pub fn hidden_pieces(&self) -> Vec<Piece> {
        let hidden = self.ids().filter(|&id| !self.line(id).is_visible);
        hidden.map(|id| self.whole(id)).collect()
    }

    pub(crate) fn whole(&self, line: LineId) -> Piece {
        let vertices = self.vertices_of(line);
        let ends = [vertices[0], vertices[vertices.len() - 1]];
        Piece {
            line,
            arcs: ends.map(|end| end.arc),
            junctions: ends.map(|end| end.junction.expect("a line's ends have junctions")),
        }
    }

    /// The vertices strictly between a piece's ends, in its line's own order.
    pub fn vertices_within(&self, piece: &Piece) -> &[LineVertex] {
        let (vertices, [low, high]) = (self.vertices_of(piece.line), piece.range());
        let later = &vertices[vertices.partition_point(|vertex| vertex.arc <= low)..];
        &later[..later.partition_point(|vertex| vertex.arc < high)]
    }

    /// A path's corners, in order. A closed path ends with a copy of its first.
    pub fn corners(&self, path: &Path) -> Vec<DVec2> {
        let mut corners = Vec::new();
        for piece in &path.pieces {
            corners.pop();
            let first = corners.len();
            let [low, high] = piece.range();
            corners.push(self.pixel_at(piece.line, low));
            corners.extend(
                self.vertices_within(piece)
                    .iter()
                    .map(|vertex| vertex.pixel),
            );
            corners.push(self.pixel_at(piece.line, high));
            if piece.arcs[0] > piece.arcs[1] {
                corners[first..].reverse();
            }
        }
        if path.is_closed {
            let last = corners.len() - 1;
            corners[last] = corners[0];
        }
        corners
    }

    /// The unit direction in which a piece leaves its start (`side` 0) or its end. It is taken
    /// along the whole line, since a speck of a piece may point anywhere.
    pub(crate) fn heading(&self, piece: &Piece, side: usize) -> DVec2 {
        let (here, there) = (piece.arcs[side], piece.arcs[1 - side]);
        let ahead = here + HEADING_REACH.copysign(there - here);
        (self.pixel_at(piece.line, ahead) - self.pixel_at(piece.line, here)).normalize_or(DVec2::X)
    }

    /// The visible edges that run straight on into each other, across families or parts.
    /// Where two parts share a rim, each shows in short stretches by turns.
    pub fn edge_runs(&self) -> Vec<Vec<LineId>> {
        const STRAIGHT: f32 = -0.9;
        /// In samples.
        const SHORT: f32 = 8.0;
        let mut pieces = self.visible_pieces();
        pieces.retain(|piece| !self.line(piece.line).is_smooth);
        let end = |end: usize| PathEnd {
            junction: pieces[end / 2].junctions[end % 2].0,
            class: self.line(pieces[end / 2].line).kind == LineKind::Tangent,
            heading: self.heading(&pieces[end / 2], end % 2),
        };
        let ends: Vec<_> = (0..2 * pieces.len()).map(end).collect();
        let mut pairs = pairs_at_junctions(&ends);
        pairs.retain(|&(cost, pair)| {
            let [a, b] = pair.map(|end| pieces[end / 2]);
            let is_shared = self.line(a.line).instance != self.line(b.line).instance
                || self.line(a.line).kind != self.line(b.line).kind;
            cost < STRAIGHT && is_shared && a.length().min(b.length()) < SHORT * self.spacing
        });
        let lines = |run: Joined| run.entries.iter().map(|end| pieces[end / 2].line).collect();
        join(pieces.len(), pairs).into_iter().map(lines).collect()
    }

    pub(crate) fn paths(&self, pieces: &[Piece], speck: f32) -> Vec<Path> {
        let path = |joined: Joined| {
            let walk = |&end: &usize| match end % 2 {
                0 => pieces[end / 2],
                _ => pieces[end / 2].reversed(),
            };
            let pieces: Vec<Piece> = joined.entries.iter().map(walk).collect();
            let runs = pieces.chunk_by(|a, b| a.line == b.line);
            let runs = runs.map(|run| (run.iter().map(Piece::length).sum::<f32>(), run[0].line));
            let longest = runs.max_by(|a, b| a.0.total_cmp(&b.0));
            let line = self.line(longest.expect("a path has a piece").1);
            Path {
                kind: line.kind,
                instance: line.instance,
                pieces,
                is_closed: joined.is_closed,
                touches: [false; 2],
            }
        };
        self.joined(pieces, speck).into_iter().map(path).collect()
    }

    /// Joins `pieces` at their junctions, the straightest pairs first. Families and parts keep to
    /// their own paths, except that curvature lines go with contours, and a path shorter than
    /// `speck` goes with whatever it touches.
    pub(crate) fn joined(&self, pieces: &[Piece], speck: f32) -> Vec<Joined> {
        let end = |end: usize| {
            let (piece, side) = (&pieces[end / 2], end % 2);
            let line = self.line(piece.line);
            let is_curvature = LineKinds::CURVATURE.contains(line.kind);
            let kind = if is_curvature {
                LineKind::Contour
            } else {
                line.kind
            };
            PathEnd {
                junction: piece.junctions[side].0,
                class: Some((kind, line.instance)),
                heading: self.heading(piece, side),
            }
        };
        let ends: Vec<_> = (0..2 * pieces.len()).map(end).collect();
        let mut pairs = pairs_at_junctions(&ends);
        for (cost, [a, b]) in &mut pairs {
            let place = |end: usize| (pieces[end / 2].line, pieces[end / 2].arcs[end % 2]);
            if place(*a) == place(*b) {
                *cost = SAME_LINE;
            }
        }
        pairs.retain(|pair| pair.0 < HAIRPIN);
        if speck == 0.0 {
            return join(pieces.len(), pairs);
        }

        let (mut free, mut free_ends) = (Vec::new(), Vec::new());
        for joined in join(pieces.len(), pairs.clone()) {
            let is_speck = length_of(&joined, pieces) < speck;
            for end in joined.free_ends().into_iter().flatten() {
                free.push((end, is_speck));
                let class = None::<(LineKind, InstanceId)>;
                free_ends.push(PathEnd { class, ..ends[end] });
            }
        }
        for (cost, pair) in pairs_at_junctions(&free_ends) {
            let [a, b] = pair.map(|k| free[k]);
            // Dearer than any pair of one family.
            pairs.extend((cost < HAIRPIN && (a.1 || b.1)).then_some((cost + 2.0, [a.0, b.0])));
        }
        join(pieces.len(), pairs)
    }
}

pub(crate) fn length_of(joined: &Joined, pieces: &[Piece]) -> f32 {
    let lengths = joined.entries.iter().map(|end| pieces[end / 2].length());
    lengths.sum()
}
