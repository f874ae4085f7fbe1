//! The names of curves on a part.

use drypoint_cache::Level;

/// Which curve of its instance a line belongs to. The id of a cached polyline is the same from
/// every camera. A curve that slides with the view is named after a place that it passes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct CurveId(pub u32);

/// The list of polylines that a curve is in.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum CurveSource {
    /// Creases, borders and the part's other edges.
    Edges,
    SelfIntersections,
    /// Where two instances pass through each other.
    Intersections,
    /// The ridges and valleys of one level of smoothing.
    Crests(Level),
    /// None: the curve is found anew in each view.
    View,
}

impl CurveId {
    /// The low bits hold an index, and the rest the source.
    pub const INDEX_BITS: u32 = 28;

    pub const fn new(source: CurveSource, index: u32) -> Self {
        let tag = match source {
            CurveSource::Edges => 0,
            CurveSource::SelfIntersections => 1,
            CurveSource::Intersections => 2,
            // A drawing blends neighbouring levels, so distant ones may share a tag.
            CurveSource::Crests(level) => 3 + level.0.rem_euclid(12) as u32,
            CurveSource::View => 15,
        };
        Self(tag << Self::INDEX_BITS | index & ((1 << Self::INDEX_BITS) - 1))
    }

    /// Whether the curve stays in its place on the part as the camera moves.
    pub fn is_fixed(self) -> bool {
        self < Self::new(CurveSource::View, 0)
    }
}
