use std::ops::Range;

use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rkyv::{Archive, Deserialize, Serialize};

use crate::{Array, HalfEdge, InstanceId, LineKind, LineKinds, PackedNormal};

/// View-independent lines, chained into polylines.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Lines {
    pub points: Array<LinePoint>,
    /// Consecutive runs that cover `points`.
    pub polylines: Array<Polyline>,
    /// They would have been a blot, and the search for them was given up.
    pub is_abandoned: bool,
}

/// A polyline's vertex, and the segment from it to the next.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct LinePoint {
    pub position: Vec3,
    /// From 0 to 1.
    pub importance: f32,
    /// The normals of the surface on the segment's two sides: equal where it is smooth or has one
    /// side. A polyline's last point repeats those of the one before.
    pub normals: [PackedNormal; 2],
    /// The half-edge that the segment runs along, or any half-edge of the face that it starts in.
    /// [`HalfEdge::NONE`] at a polyline's last point, and on a line that lies on no face.
    pub edge: HalfEdge,
    /// Index into [`Lines::polylines`].
    pub polyline: u32,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Polyline {
    pub first_point: u32,
    /// At least two. A closed polyline ends with a copy of its first point.
    pub point_count: u32,
    /// A mesh edge is stored once, with all that it is: a crease may bound a material too.
    pub kinds: LineKinds,
    /// In the coordinates of the points.
    pub length: f32,
}

impl Polyline {
    #[inline]
    pub fn points(&self) -> Range<usize> {
        self.first_point as usize..(self.first_point + self.point_count) as usize
    }

    /// The foremost of `kinds`.
    #[inline]
    pub fn kind(&self) -> LineKind {
        LineKind::ALL[self.kinds.0.trailing_zeros() as usize]
    }
}

/// Lines that span instances: where two pass through each other.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Intersections {
    /// Each polyline is in the coordinates of the first of its `sides`, and on that one's faces.
    pub lines: Lines,
    /// For each polyline, the two instances that meet along it.
    pub sides: Array<[InstanceId; 2]>,
}
