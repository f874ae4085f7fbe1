//! Drops the strokes that read as scratches. Selection has judged each point by itself, and only
//! once the kept lines are joined does it show how long a stroke is, and what it meets.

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

impl LineSet {
    /// `unit` and `least_length` are as for [`Self::decide`].
    pub(crate) fn drop_scratches(&mut self, unit: f32, least_length: f32) {
        let paths = self.kept_paths(unit);
        let is_scratch =
            |path: &&Path| path.length() < self.needed_length(path, unit, least_length);
        let key = |piece: &Piece| (piece.line, piece.range()[0].to_bits());
        let scratches = paths.iter().filter(is_scratch);
        let scratches: HashSet<_> = scratches.flat_map(|path| &path.pieces).map(key).collect();
        (self.kept.iter_mut())
            .for_each(|kept| kept.retain(|piece| !scratches.contains(&key(piece))));
    }

    /// Whether an edge's fate depends on what its ends meet.
    pub(crate) fn may_be_stray(&self, path: &Path) -> bool {
        path.length() < COVERED || self.is_whole_and_slight(path)
    }

    fn needed_length(&self, path: &Path, unit: f32, least_length: f32) -> f32 {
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
            (false, [true, true]) => COVERED * least_length.min(1.0),
            (false, [false, false]) if self.is_whole_and_slight(path) => least(STRAY_EDGE),
            (false, _) => 0.0,
        }
    }

    /// What a neighbour has left of an edge does not count, since that neighbour carries it on.
    fn is_whole_and_slight(&self, path: &Path) -> bool {
        let is_shallow = |piece: &Piece| {
            let mut vertices = self.vertices_of(piece.line).iter();
            vertices.all(|vertex| vertex.surface.importance < SLIGHT_CREASE)
        };
        let is_slight = path.kind == LineKind::Tangent
            || path.kind == LineKind::Crease && path.pieces.iter().all(is_shallow);
        let is_end = |side: usize| {
            let (line, arc) = path.place(side, 0.0);
            arc == 0.0 || arc == self.length(line)
        };
        is_slight && !path.is_closed && is_end(0) && is_end(1)
    }
}
