//! The lines of one view, as flat arrays.

use std::ops::Range;

use drypoint_cache::{HalfEdge, InstanceId, LineKind, LineKinds, PackedNormal};
use glam::DVec2;

use crate::{CurveId, LineSample, Piece};

/// The lines of one view. The page is in pixels, with its origin at the top left and y down.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct LineSet {
    pub lines: Vec<Line>,
    /// The corners of every line, line after line.
    pub vertices: Vec<LineVertex>,
    /// Evenly spaced points of the visible lines. There are none before [`Self::sample`].
    pub samples: Vec<LineSample>,
    /// About how many pixels the samples are apart.
    pub spacing: f32,
    /// The stretches that selection keeps, by line and arc. `None` before [`Self::decide`].
    pub(crate) kept: Option<Vec<Piece>>,
    /// Every [`JunctionId`] in use is below this.
    pub junction_count: u32,
}

/// Index into [`LineSet::lines`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct LineId(pub u32);

/// A point of the page that several lines share, or that a line ends at.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct JunctionId(pub u32);

/// A stretch of one curve that is visible or hidden throughout, and has no sharp corner.
#[derive(Clone, Debug, PartialEq)]
pub struct Line {
    pub instance: InstanceId,
    /// The one family to file it under.
    pub kind: LineKind,
    pub curve: CurveId,
    /// The whole curve's length in its part's coordinates, if [it is fixed](CurveId::is_fixed).
    pub curve_length: f32,
    pub is_visible: bool,
    /// Whether it describes a smooth surface. Otherwise it is a real edge, with sharp corners.
    pub is_smooth: bool,
    /// Indices into [`LineSet::vertices`]: at least two.
    pub vertices: Range<u32>,
    /// Indices into [`LineSet::samples`]: none, or at least two.
    pub samples: Range<u32>,
}

/// A corner of a line, and the segment from it to the next. The last repeats the segment before.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct LineVertex {
    pub pixel: DVec2,
    /// Along the line of sight, in the file's units.
    pub depth: f64,
    /// Pixels from the line's start.
    pub arc: f32,
    /// Both ends of a line have one.
    pub junction: Option<JunctionId>,
    pub nature: Nature,
    pub surface: SurfacePoint,
    /// A contour or a border has its surface on the right, or on the left if this is set.
    pub is_reversed: bool,
}

/// What a segment is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Nature {
    /// All its families: a crease may be a contour too.
    pub kinds: LineKinds,
    pub instance: InstanceId,
    /// Quantitative invisibility: how many surfaces lie in front. 0 is visible.
    pub invisibility: u32,
    /// Whether it is the contour of a smooth surface, rather than an edge of the mesh.
    pub smooth: bool,
}

/// Where a segment is anchored on its part. With a point's pixel and depth, the face gives the
/// point's barycentric coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct SurfacePoint {
    /// The half-edge that it runs along, or any of the face that it crosses. A wire has none.
    pub half_edge: HalfEdge,
    /// The normal of a second surface that meets the first there, in the part's coordinates.
    pub far_normal: Option<PackedNormal>,
    /// What the surface alone gives the line, before selection. A curvature line's is that at the
    /// corner, and changes evenly up to the next.
    pub importance: f32,
}

impl LineId {
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

impl LineSet {
    pub fn ids(&self) -> impl ExactSizeIterator<Item = LineId> + use<> {
        (0..self.lines.len() as u32).map(LineId)
    }

    pub fn line(&self, id: LineId) -> &Line {
        &self.lines[id.index()]
    }

    pub fn vertices_of(&self, id: LineId) -> &[LineVertex] {
        let range = &self.line(id).vertices;
        &self.vertices[range.start as usize..range.end as usize]
    }

    /// On the page, in pixels.
    pub fn length(&self, id: LineId) -> f32 {
        self.vertices[self.line(id).vertices.end as usize - 1].arc
    }

    pub fn is_closed(&self, id: LineId) -> bool {
        matches!(self.vertices_of(id), [first, _, .., last] if first.junction == last.junction)
    }

    /// The vertices before and after `arc`, and its share of the way between them.
    pub fn segment_at(&self, id: LineId, arc: f32) -> (&[LineVertex; 2], f64) {
        let vertices = self.vertices_of(id);
        let inner = &vertices[1..vertices.len() - 1];
        let ends: &[LineVertex; 2] = vertices[inner.partition_point(|vertex| vertex.arc <= arc)..]
            .first_chunk()
            .expect("a line has two vertices");
        let share = (arc - ends[0].arc) / (ends[1].arc - ends[0].arc).max(f32::MIN_POSITIVE);
        (ends, share.clamp(0.0, 1.0).into())
    }

    pub fn pixel_at(&self, id: LineId, arc: f32) -> DVec2 {
        let ([from, to], share) = self.segment_at(id, arc);
        from.pixel.lerp(to.pixel, share)
    }

    pub fn new_junction(&mut self) -> JunctionId {
        self.junction_count += 1;
        JunctionId(self.junction_count - 1)
    }

    /// Adds a line along two or more `vertices`, and measures their arcs. An end with no junction
    /// gets one of its own. The line's visibility and smoothness are those of its first segment.
    pub fn push(
        &mut self,
        kind: LineKind,
        (curve, curve_length): (CurveId, f32),
        vertices: impl IntoIterator<Item = LineVertex>,
    ) {
        let first = self.vertices.len();
        self.vertices.extend(vertices);
        let (last, mut arc) = (self.vertices.len() - 1, 0.0);
        self.vertices[first].arc = 0.0;
        for next in first + 1..=last {
            arc += (self.vertices[next].pixel).distance(self.vertices[next - 1].pixel);
            self.vertices[next].arc = arc as f32;
        }
        for end in [first, last] {
            if self.vertices[end].junction.is_none() {
                self.vertices[end].junction = Some(self.new_junction());
            }
        }
        let nature = self.vertices[first].nature;
        self.lines.push(Line {
            instance: nature.instance,
            kind,
            curve,
            curve_length,
            is_visible: nature.invisibility == 0,
            is_smooth: nature.smooth || LineKinds::CURVATURE.contains(kind),
            vertices: first as u32..self.vertices.len() as u32,
            samples: 0..0,
        });
    }
}
