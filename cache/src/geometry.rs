use bytemuck::{Pod, Zeroable};
use glam::Vec3;
use rkyv::{Archive, Deserialize, Serialize};

use crate::{Array, Lines, PackedNormal};

/// A part's mended surface: all that contours, creases and occlusion need.
///
/// Coordinates are the part's own: centred on it, and scaled by a power of two so that it lies
/// within the unit cube about the origin. An [`Instance`](crate::Instance) places it in the file's.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Geometry {
    /// Split along creases and nowhere else, so faces that share a vertex meet smoothly there.
    /// Numbered in the order in which `faces` first uses them.
    pub vertices: Array<Vertex>,
    /// Wound consistently, outward where there is an inside. None is degenerate or stored twice.
    pub faces: Array<Face>,
    /// For each face, the half-edges that run back along its three edges, across creases too.
    /// [`HalfEdge::NONE`] on a border, and where an edge has no single such partner.
    pub twins: Array<[HalfEdge; 3]>,
    /// Consecutive runs that cover `faces`.
    pub clusters: Array<Cluster>,
    /// Creases, borders, material boundaries, tangent edges and the file's own lines.
    pub lines: Lines,
    /// Each vertex's colour as sRGB with alpha, or empty.
    pub colors: Array<[u8; 4]>,
    pub regions: Regions,
    pub bounds: [[f32; 3]; 2],
    /// The geometric mean of a sample of the edges of the faces that are not [`Face::FACETED`].
    pub smooth_edge: Option<f32>,
    /// It is the mesh of a [`Reduced`](crate::Reduced).
    pub is_reduced: bool,
}

impl Geometry {
    /// By how many factors of √2 its smooth edges are longer than those of the same mesh at `rest`.
    pub fn half_octaves_from(&self, rest: &Self) -> i8 {
        let edges = self.smooth_edge.zip(rest.smooth_edge);
        edges.map_or(0, |(own, rest)| (2.0 * (own / rest).log2()).round() as i8)
    }

    /// The position of each vertex, and then of each point of the lines.
    pub fn points(&self) -> impl Iterator<Item = Vec3> {
        let vertices = self.vertices.iter().map(|vertex| vertex.position);
        vertices.chain(self.lines.points.iter().map(|point| point.position))
    }
}

/// Sets of a part's faces that can be chosen by name, but are stored and drawn as one surface.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Regions {
    /// For each face, an index into [`Instance::nodes`](crate::Instance::nodes). Empty: all are 0.
    pub of_face: Array<u32>,
    /// They are groups that the file names. Otherwise they are the separate bodies of one named part.
    pub are_groups: bool,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Vertex {
    pub position: Vec3,
    /// The weighted mean of the normals of the faces that use this vertex, not smoothed.
    pub normal: PackedNormal,
}

#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Face {
    /// Edge `k` runs from corner `k` to corner `k + 1`.
    pub corners: [u32; 3],
    pub flags: u16,
    /// Index into [`Part::materials`](crate::Part::materials).
    pub material: u16,
}

impl Face {
    /// Shifted left by `k`: edge `k` is a crease or has no twin, so the surface is not smooth
    /// across it, and [`Geometry::lines`] holds whatever line it has.
    pub const SHARP_EDGE: u16 = 1;
    /// The face is in a smooth patch too sparse for curvature, as in a CAD tessellation. Contours
    /// there follow the mesh's edges, and it has no curvature lines. Set for whole patches.
    pub const FACETED: u16 = 1 << 3;
    /// Its vertices' normals are those of a CAD model's true surface, so they shade it rightly
    /// even though it is [`Self::FACETED`].
    pub const TRUE_NORMALS: u16 = 1 << 4;
    /// It closes a solid where a section has cut it. Staging sets this.
    pub const CUT: u16 = 1 << 7;

    #[inline]
    pub fn is_sharp(&self, edge: usize) -> bool {
        self.flags & Self::SHARP_EDGE << edge != 0
    }

    /// Whether its own normal says more of the surface than its vertices' do.
    #[inline]
    pub fn is_shaded_flat(&self) -> bool {
        self.flags & (Self::FACETED | Self::TRUE_NORMALS) == Self::FACETED
    }

    #[inline]
    pub fn is_faceted(&self) -> bool {
        self.flags & Self::FACETED != 0
    }
}

#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct FaceId(pub u32);

impl FaceId {
    #[inline]
    pub fn index(self) -> usize {
        self.0 as usize
    }
}

/// Edge `k` of face `f`, numbered `3 f + k`.
#[repr(transparent)]
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
pub struct HalfEdge(pub u32);

impl HalfEdge {
    pub const NONE: Self = Self(u32::MAX);

    #[inline]
    pub fn new(face: FaceId, edge: usize) -> Self {
        Self(face.0 * 3 + edge as u32)
    }

    #[inline]
    pub fn face(self) -> FaceId {
        FaceId(self.0 / 3)
    }

    #[inline]
    pub fn edge(self) -> usize {
        (self.0 % 3) as usize
    }
}

/// A compact run of faces that a frame can skip as one.
#[repr(C)]
#[derive(Clone, Copy, Debug, Pod, Zeroable)]
pub struct Cluster {
    pub centre: Vec3,
    pub radius: f32,
    /// The axis of a cone that holds the normals of the faces, of their vertices, and of the
    /// faces that meet them across smooth edges.
    pub axis: Vec3,
    /// The cosine of the cone's half angle, or -1 where the normals fit no cone.
    pub cos_spread: f32,
    pub first_face: u32,
    pub face_count: u32,
    pub flags: u32,
    pub padding: u32,
}

impl Cluster {
    pub const MOST_FACES: usize = 128;
    /// Every face belongs to a closed, outward-facing shell: from outside, its back is hidden.
    pub const CLOSED: u32 = 1;
    /// Some face is not [`Face::FACETED`].
    pub const HAS_SMOOTH: u32 = 1 << 1;
    /// Some face is [`Face::FACETED`].
    pub const HAS_FACETED: u32 = 1 << 2;
}
