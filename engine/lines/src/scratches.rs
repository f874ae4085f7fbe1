//! Drops the strokes that read as scratches. Selection has judged each point by itself, and only
//! once the kept lines are joined does it show how long a stroke is, and what it meets.

use std::cell::OnceCell;
use std::collections::HashSet;

use drypoint_cache::LineKind;

use crate::decide::SPECK;
use crate::{LineSample, LineSet, Path, Piece};

/// In units: a smooth stroke reads as a scratch if it is shorter than this, or than the second
/// length if it meets other ink.
const SCRATCH: f32 = 14.0;
const ATTACHED_SCRATCH: f32 = 8.0;
/// In units. A slight edge bounds a face, so a shorter one that meets no ink reads as a scratch too.
const STRAY_EDGE: f32 = 100.0;
/// The importance of a crease of about 20 degrees.
const SLIGHT_CREASE: f32 = 0.51;
/// In pixels. The ink of the strokes that a shorter one lies between covers it.
const COVERED: f32 = 1.3;
/// Between other strokes, one that is shorter than this many times its width is only a dot.
const DOT: f32 = 2.5;
/// In pixels, however wide it is.
const LARGEST_DOT: f32 = 4.0;

impl LineSet {
    /// `unit` and `least_length` are as for [`Self::decide`].
    pub(crate) fn drop_scratches(&mut self, unit: f32, least_length: f32) {
        let paths = self.kept_paths(unit);
        let forks = OnceCell::new();
        let is_loose = |path: &Path, side: usize| {
            let (line, arc) = path.place(side, 0.0);
            let forks = forks.get_or_init(|| self.forks());
            (arc == 0.0 || arc == self.length(line))
                && path.junction(side).is_none_or(|own| !forks[own.0 as usize])
        };
        let is_scratch = |path: &&Path| {
            // Where a neighbour has suppressed the rest of an edge, that neighbour carries it on.
            let is_stray = || self.is_slight(path) && is_loose(path, 0) && is_loose(path, 1);
            path.length() < self.needed_length(path, is_stray, unit, least_length)
        };
        let key = |piece: &Piece| (piece.line, piece.range()[0].to_bits());
        let scratches = paths.iter().filter(is_scratch);
        let scratches: HashSet<_> = scratches.flat_map(|path| &path.pieces).map(key).collect();
        (self.kept.iter_mut())
            .for_each(|kept| kept.retain(|piece| !scratches.contains(&key(piece))));
    }

    /// For each junction, whether more than one visible line ends at it or passes it.
    fn forks(&self) -> Vec<bool> {
        let mut counts = vec![0_u8; self.junction_count as usize];
        let visible = self.ids().filter(|&id| self.line(id).is_visible);
        let vertices = visible.flat_map(|id| self.vertices_of(id));
        for junction in vertices.filter_map(|vertex| vertex.junction) {
            counts[junction.0 as usize] = counts[junction.0 as usize].saturating_add(1);
        }
        counts.into_iter().map(|count| count > 1).collect()
    }

    /// Whether an edge's fate depends on what its ends meet.
    pub(crate) fn may_be_stray(&self, path: &Path) -> bool {
        path.length() < self.covered_length(path) || self.is_slight(path)
    }

    fn needed_length(
        &self,
        path: &Path,
        is_stray: impl Fn() -> bool,
        unit: f32,
        least_length: f32,
    ) -> f32 {
        let is_free_form = |piece: &Piece| {
            let samples = self.samples_of(piece.line);
            self.line(piece.line).is_smooth && !samples.iter().any(LineSample::is_outline)
        };
        let least = |units: f32| (units * unit * least_length).max(SPECK * least_length.min(1.0));
        match (path.pieces.iter().all(is_free_form), path.touches) {
            // A contour that links two others is never too short.
            (true, [true, true]) if path.kind == LineKind::Contour => 0.0,
            (true, [false, false]) => least(SCRATCH),
            (true, _) => least(ATTACHED_SCRATCH),
            (false, [true, true]) => self.covered_length(path) * least_length.min(1.0),
            (false, [false, false]) if is_stray() => least(STRAY_EDGE),
            (false, _) => 0.0,
        }
    }

    fn covered_length(&self, path: &Path) -> f32 {
        let (line, arc) = path.place(0, path.length() / 2.0);
        let width = self.sample_at(line, arc).map_or(0.0, |sample| sample.width);
        (DOT * width).clamp(COVERED, LARGEST_DOT)
    }

    fn is_slight(&self, path: &Path) -> bool {
        let is_shallow = |piece: &Piece| {
            let mut vertices = self.vertices_of(piece.line).iter();
            vertices.all(|vertex| vertex.surface.importance < SLIGHT_CREASE)
        };
        let is_slight = path.kind == LineKind::Tangent
            || path.kind == LineKind::Crease && path.pieces.iter().all(is_shallow);
        is_slight && !path.is_closed
    }
}
