//! Importance and the verdict of selection, read from the line that each edge came from.

use drypoint_lines::{LineId, LineSample, nearest_on};

use crate::span::Origin;
use crate::{Place, ViewMap};

impl ViewMap {
    /// From 0 to 1: what selection gave the line, or with no selection, what precompute did.
    pub fn importance(&self, place: Place) -> f32 {
        let own = self.point(place.point).anchor.importance;
        self.sample(place).map_or(own, |sample| sample.importance)
    }

    /// The verdict of selection, from 0 (removed) to 1 (kept whole). It is 1 with no selection.
    pub fn kept(&self, place: Place) -> f32 {
        self.sample(place).map_or(1.0, |sample| sample.kept)
    }

    /// As [`LineSample::firmness`], and 1 on a real edge. It is `None` where selection has not
    /// weighed the line, as in a gap that was closed.
    pub fn firmness(&self, place: Place) -> Option<f32> {
        let (line, arc) = self.source(place)?;
        match self.lines.line(line).is_smooth {
            true => Some(self.lines.sample_at(line, arc)?.firmness()).filter(|&own| own > 0.0),
            false => Some(1.0),
        }
    }

    /// Whether the `ink` style draws the line here. Selection does not judge hidden lines.
    pub fn is_kept(&self, place: Place) -> bool {
        let is_kept =
            |(line, arc)| !self.lines.line(line).is_visible || self.lines.is_kept(line, arc);
        self.source(place).is_none_or(is_kept)
    }

    fn sample(&self, place: Place) -> Option<LineSample> {
        let (line, arc) = self.source(place)?;
        self.lines.sample_at(line, arc)
    }

    /// The line of the line set that a place lies on, and the arc along it.
    fn source(&self, place: Place) -> Option<(LineId, f32)> {
        let Origin::Segment(line, vertex) = self.point(place.point).origin else {
            return None;
        };
        let [from, to] = [vertex, vertex + 1].map(|k| &self.lines.vertices[k as usize]);
        let share = nearest_on([from.pixel, to.pixel], self.pixel(place)).0 as f32;
        Some((line, from.arc + (to.arc - from.arc) * share))
    }
}
