//! From the verdicts on samples to the stretches that are drawn.
//!
//! Selection judges each line by itself. Only once the kept stretches are joined does it show which
//! are specks, and where a stroke has lost a short piece of itself.

mod gaps;

use std::cell::OnceCell;

use drypoint_cache::Buckets;
use glam::DVec2;

use crate::ink_grid::InkGrid;
use crate::paths::{TOUCHING, length_of};
use crate::samples::ENOUGH;
use crate::{JunctionId, LineId, LineSet, Path, Piece, View};

/// In the units of `legible`. A shorter stroke reads as dirt.
pub(crate) const SPECK: f32 = 5.5;

/// In pixels: the widest occluder that any pen covers. The line under it turns by less than the
/// angle of this cosine.
const HAIR: f64 = 1.6;
const STRAIGHT: f64 = 0.95;
/// Closing a gap may join strokes anew, and so bare other ends.
const ROUNDS: usize = 3;
/// The most junctions that one search visits.
const MOST_JUNCTIONS: usize = 64;

/// The unit in which specks and gaps are measured. Under a pixel it shrinks later than the pen's,
/// since a speck of a few pixels reads as dirt in any picture but a thumbnail.
fn legible(unit: f32) -> f32 {
    const LATER: f32 = 1.2;
    unit.max((LATER * unit).min(1.0))
}

impl LineSet {
    /// Settles what is drawn, once the samples have their verdicts. `unit` is in pixels, and
    /// `least_length` is a factor on the length that a smooth stroke needs. At 0, specks stay too.
    pub fn decide(&mut self, view: &View, unit: f32, least_length: f32) {
        self.follow_samples();
        self.run_on(unit);
        let mut graph = PieceGraph::new(self, legible(unit));
        if least_length > 0.0 {
            graph.drop_specks();
        }
        graph.finish_edges();
        for _ in 0..ROUNDS {
            if !graph.close_gaps() {
                break;
            }
        }
        let (kept, junction_count) = (graph.kept().1, graph.junction_count);
        self.junction_count = junction_count;
        let paths = self.paths(&kept, SPECK * legible(unit));
        let whole = self.whole_strokes(paths, view, unit);
        self.kept = Some(whole);
        self.drop_scratches(unit, least_length);
    }

    /// What selection keeps, joined into paths. `unit` is as for [`Self::decide`].
    pub fn kept_paths(&self, unit: f32) -> Vec<Path> {
        let kept = self.kept.as_deref().unwrap_or_default();
        let mut paths = self.paths(kept, SPECK * legible(unit));
        let ink = OnceCell::new();
        let touches = |(index, path): (usize, &Path)| {
            [0, 1].map(|side| {
                let (line, arc) = path.place(side, 0.0);
                let ink = || ink.get_or_init(|| InkGrid::new(self, &paths));
                (self.line(line).is_smooth || self.may_be_stray(path))
                    && ink().touches(self.pixel_at(line, arc), TOUCHING, &[index])
            })
        };
        let touches: Vec<_> = paths.iter().enumerate().map(touches).collect();
        paths
            .iter_mut()
            .zip(touches)
            .for_each(|(path, own)| path.touches = own);
        paths
    }

    /// Whether selection keeps a line at `arc`. Before selection, every line is kept.
    pub fn is_kept(&self, line: LineId, arc: f32) -> bool {
        self.kept.as_ref().is_none_or(|kept| {
            let next = kept.partition_point(|piece| (piece.line, piece.arcs[1]) < (line, arc));
            (kept.get(next)).is_some_and(|piece| piece.line == line && piece.arcs[0] <= arc)
        })
    }
}

/// The visible lines, cut at their junctions and wherever the verdict changes.
struct PieceGraph<'a> {
    set: &'a LineSet,
    unit: f32,
    /// By line and arc.
    pieces: Vec<Piece>,
    is_kept: Vec<bool>,
    /// The pieces' ends, by junction.
    ends: Buckets<u32>,
    junction_count: u32,
}

impl<'a> PieceGraph<'a> {
    fn new(set: &'a LineSet, unit: f32) -> Self {
        let mut graph = Self {
            set,
            unit,
            pieces: Vec::new(),
            is_kept: Vec::new(),
            ends: Buckets::default(),
            junction_count: set.junction_count,
        };
        for line in set.ids().filter(|&id| set.line(id).is_visible) {
            graph.cut(line);
        }
        graph.link_under_hairs();
        let junctions = graph.pieces.iter().flat_map(|piece| piece.junctions);
        graph.ends = graph.by_junction(junctions);
        graph
    }

    /// The indices of the items at each junction, so that a walk along lines need not search.
    fn by_junction(&self, junctions: impl Iterator<Item = JunctionId> + Clone) -> Buckets<u32> {
        let keys = junctions.map(|junction| junction.0 as usize);
        Buckets::new(self.junction_count as usize, keys.zip(0..))
    }

    /// A line that passes under something thinner than the pen, as a fret does under its strings,
    /// is still one stroke, and not a row of specks.
    fn link_under_hairs(&mut self) {
        let set = self.set;
        let ends = (0..2 * self.pieces.len()).filter_map(|end| {
            let (piece, side) = (&self.pieces[end / 2], end % 2);
            let (line, arc) = (set.line(piece.line), piece.arcs[side]);
            let is_end = arc == [0.0, set.length(piece.line)][side] && line.curve.is_fixed();
            is_end.then(|| {
                (
                    (line.instance, line.curve),
                    set.pixel_at(piece.line, arc),
                    end,
                )
            })
        });
        let mut ends: Vec<_> = ends.collect();
        ends.sort_by(|a, b| a.0.cmp(&b.0).then(a.1.x.total_cmp(&b.1.x)));
        for (k, &(curve, pixel, end)) in ends.iter().enumerate() {
            let heading = |end: usize| set.heading(&self.pieces[end / 2], end % 2);
            let near = ends[k + 1..].iter().take(MOST_JUNCTIONS);
            let mut near = near.take_while(|other| other.0 == curve && other.1.x - pixel.x <= HAIR);
            let runs_on = |other: &&(_, DVec2, usize)| {
                other.1.distance(pixel) <= HAIR
                    && other.2 / 2 != end / 2
                    && heading(end).dot(heading(other.2)) < -STRAIGHT
            };
            if let Some(&(_, _, other)) = near.find(runs_on) {
                self.pieces[other / 2].junctions[other % 2] = self.junction(end);
            }
        }
    }

    fn cut(&mut self, line: LineId) {
        let (set, samples) = (self.set, self.set.samples_of(line));
        let vertices = set.vertices_of(line).iter();
        let mut cuts: Vec<_> = vertices
            .filter_map(|v| Some((v.arc, v.junction?)))
            .collect();
        for (step, [from, to]) in samples.array_windows().enumerate() {
            if (from.kept >= ENOUGH) != (to.kept >= ENOUGH) {
                let share = (ENOUGH - from.kept) / (to.kept - from.kept);
                let arc = (step as f32 + share.clamp(0.01, 0.99)) * set.sample_spacing(line);
                cuts.push((arc, JunctionId(self.junction_count)));
                self.junction_count += 1;
            }
        }
        cuts.sort_by(|a, b| a.0.total_cmp(&b.0));
        for &[from, to] in cuts.array_windows() {
            self.pieces.push(Piece {
                line,
                arcs: [from.0, to.0],
                junctions: [from.1, to.1],
            });
            // A line too short for samples only links others, and goes as a speck if it does not.
            let middle = set.sample_at(line, from.0.midpoint(to.0));
            (self.is_kept).push(middle.is_none_or(|sample| sample.kept >= ENOUGH));
        }
    }

    /// The pieces that are kept, after their indices.
    fn kept(&self) -> (Vec<usize>, Vec<Piece>) {
        let all = self.pieces.iter().copied().enumerate();
        all.filter(|&(index, _)| self.is_kept[index]).unzip()
    }

    /// The far ends of the pieces at a junction.
    fn across(&self, junction: JunctionId) -> impl Iterator<Item = usize> {
        let ends = self.ends.get(junction.0 as usize);
        ends.iter().map(|&end| end as usize ^ 1)
    }

    fn junction(&self, end: usize) -> JunctionId {
        self.pieces[end / 2].junctions[end % 2]
    }

    /// The outline has no gaps, so a speck of it stays unless it is a spur on other ink.
    fn drop_specks(&mut self) {
        let ((indices, kept), speck) = (self.kept(), SPECK * self.unit);
        for joined in self.set.joined(&kept, speck) {
            let length = length_of(&joined, &kept);
            if length >= speck {
                continue;
            }
            let is_outline = joined.entries.iter().any(|end| {
                let Piece { line, arcs, .. } = kept[end / 2];
                let middle = self.set.sample_at(line, arcs[0].midpoint(arcs[1]));
                middle.is_some_and(|sample| sample.is_outline())
            });
            let touches = |end: &usize| {
                let others = self.across(kept[end / 2].junctions[end % 2]);
                others.filter(|far| self.is_kept[far / 2]).count() > 1
            };
            let ends = joined.free_ends().into_iter().flatten();
            // Each touching stroke's ink covers the outline for about this far.
            let covered = 0.4 * speck * ends.filter(touches).count() as f32;
            if !is_outline || length <= covered {
                for end in joined.entries {
                    self.is_kept[indices[end / 2]] = false;
                }
            }
        }
    }
}
