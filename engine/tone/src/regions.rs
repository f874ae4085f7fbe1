//! Cuts a part into the regions that are hatched apart: its flat faces, and the curved stretches
//! between them and its creases.

use std::ops::Range;

use drypoint_cache::{Cluster, Face, FaceId, Geometry, HalfEdge, Vertex};
use glam::{Vec3, Vec3A};

/// In the part's coordinates: a corner this near a plane is in it. Files round to six digits.
const IN_PLANE: f32 = 1e-5;
/// A flat stretch of a dense mesh is a face of its own only from this area, in the part's
/// coordinates, and this many triangles. Smaller ones come about by chance on scans.
const LEAST_DENSE_AREA: f32 = 4e-3;
const LEAST_DENSE_FACES: usize = 8;
/// A flat stretch that is less than this many times as wide as those that it runs smoothly into is
/// one facet of a curved surface.
const WIDER_THAN_FACETS: f32 = 3.0;

const UNSET: u32 = u32::MAX;

/// A part's arrays, borrowed once, for tight loops.
#[derive(Clone, Copy)]
pub(crate) struct Mesh<'a> {
    pub vertices: &'a [Vertex],
    pub faces: &'a [Face],
    pub twins: &'a [[HalfEdge; 3]],
}

impl<'a> Mesh<'a> {
    pub fn of(geometry: &'a Geometry) -> Self {
        Self {
            vertices: &geometry.vertices,
            faces: &geometry.faces,
            twins: &geometry.twins,
        }
    }

    #[inline]
    pub fn corners(&self, face: u32) -> [Vec3A; 3] {
        let [a, b, c] = self.faces[face as usize].corners;
        let position = |k: u32| Vec3A::from(self.vertices[k as usize].position);
        [position(a), position(b), position(c)]
    }

    /// As long as twice the face's area.
    #[inline]
    pub fn area_normal(&self, face: u32) -> Vec3A {
        let [a, b, c] = self.corners(face);
        (b - a).cross(c - a)
    }

    /// The mean of the normals at a face's corners.
    #[inline]
    pub fn smooth_normal(&self, face: u32) -> Vec3A {
        let normal = |k: u32| Vec3A::from(self.vertices[k as usize].normal.direction());
        let [a, b, c] = self.faces[face as usize].corners;
        (normal(a) + normal(b) + normal(c)).normalize_or(Vec3A::Z)
    }

    /// The half-edge across a smooth edge of a face.
    #[inline]
    pub fn smooth_twin(&self, face: u32, edge: usize) -> Option<HalfEdge> {
        let twin = self.twins[face as usize][edge];
        (!self.faces[face as usize].is_sharp(edge) && twin != HalfEdge::NONE).then_some(twin)
    }
}

pub(crate) struct Region {
    /// Indices into [`Regions::faces`].
    faces: Range<u32>,
    /// The unit normal of a flat region.
    pub plane: Option<Vec3>,
    /// Whether its back is hidden from outside.
    pub is_closed: bool,
}

pub(crate) struct Regions {
    pub all: Vec<Region>,
    /// By face, an index into `all`.
    pub of_face: Vec<u32>,
    faces: Vec<u32>,
}

impl Regions {
    pub fn new(geometry: &Geometry) -> Self {
        let mesh = Mesh::of(geometry);
        let mut regions = Self::empty(mesh);
        let facets = Self::facets(geometry);
        let widths: Vec<f32> = (0..facets.all.len())
            .map(|k| facets.width(mesh, k))
            .collect();
        for (index, facet) in facets.all.iter().enumerate() {
            if facets.is_face(mesh, index, &widths) {
                let is_in = |twin: HalfEdge| facets.of_face[twin.face().index()] == index as u32;
                regions.grow(geometry, facets.faces_of(index)[0], facet.plane, is_in);
            }
        }
        for face in 0..mesh.faces.len() as u32 {
            if regions.of_face[face as usize] == UNSET {
                regions.grow(geometry, face, None, |_| true);
            }
        }
        regions
    }

    fn empty(mesh: Mesh) -> Self {
        Self {
            all: Vec::new(),
            of_face: vec![UNSET; mesh.faces.len()],
            faces: Vec::with_capacity(mesh.faces.len()),
        }
    }

    pub fn faces_of(&self, region: usize) -> &[u32] {
        let range = &self.all[region].faces;
        &self.faces[range.start as usize..range.end as usize]
    }

    pub fn is_flat(&self, face: FaceId) -> bool {
        self.all[self.of_face[face.index()] as usize]
            .plane
            .is_some()
    }

    /// Adds the region of the free faces that `seed` reaches across the smooth edges that `joins`.
    fn grow(
        &mut self,
        geometry: &Geometry,
        seed: u32,
        plane: Option<Vec3>,
        joins: impl Fn(HalfEdge) -> bool,
    ) {
        let (mesh, first, number) = (Mesh::of(geometry), self.faces.len(), self.all.len() as u32);
        self.of_face[seed as usize] = number;
        let mut pending = vec![seed];
        while let Some(face) = pending.pop() {
            self.faces.push(face);
            for twin in (0..3).filter_map(|edge| mesh.smooth_twin(face, edge)) {
                if self.of_face[twin.face().index()] == UNSET && joins(twin) {
                    self.of_face[twin.face().index()] = number;
                    pending.push(twin.face().0);
                }
            }
        }
        let cluster = geometry
            .clusters
            .partition_point(|own| own.first_face <= seed)
            - 1;
        self.all.push(Region {
            faces: first as u32..self.faces.len() as u32,
            plane,
            is_closed: geometry.clusters[cluster].flags & Cluster::CLOSED != 0,
        });
    }

    /// The stretches of coplanar faces. Of a dense mesh, only those round a face whose corners
    /// have nearly one normal are looked for, which spares most of a scan.
    fn facets(geometry: &Geometry) -> Self {
        let mesh = Mesh::of(geometry);
        let mut facets = Self::empty(mesh);
        for (seed, face) in (0..).zip(mesh.faces) {
            let is_level = || {
                let [a, b, c] = face
                    .corners
                    .map(|k| mesh.vertices[k as usize].normal.direction());
                (a - b).abs().max((a - c).abs()).max_element() < 1e-3
            };
            if facets.of_face[seed as usize] != UNSET || !(face.is_faceted() || is_level()) {
                continue;
            }
            let (origin, normal) = (
                mesh.corners(seed)[0],
                mesh.area_normal(seed).normalize_or_zero(),
            );
            // A small seed knows its plane only roughly, so the tolerance widens with distance.
            let slope = IN_PLANE / mesh.area_normal(seed).length().sqrt();
            let is_in_plane = |twin: HalfEdge| {
                let offset = mesh.corners(twin.face().0)[(twin.edge() + 2) % 3] - origin;
                offset.dot(normal).abs() < IN_PLANE + slope.min(1e-3) * offset.length()
            };
            facets.grow(geometry, seed, Some(normal.into()), is_in_plane);
        }
        facets
    }

    /// Each edge round a region: its length, and the half-edge across it if it is smooth.
    fn border(&self, mesh: Mesh, region: usize) -> impl Iterator<Item = (f32, Option<HalfEdge>)> {
        let edges = self
            .faces_of(region)
            .iter()
            .flat_map(|&face| [0, 1, 2].map(|k| (face, k)));
        edges.filter_map(move |(face, edge)| {
            let (twin, corners) = (mesh.smooth_twin(face, edge), mesh.corners(face));
            let is_inner =
                twin.is_some_and(|twin| self.of_face[twin.face().index()] == region as u32);
            (!is_inner).then(|| (corners[edge].distance(corners[(edge + 1) % 3]), twin))
        })
    }

    fn area(&self, mesh: Mesh, region: usize) -> f32 {
        let faces = self.faces_of(region).iter();
        faces
            .map(|&face| mesh.area_normal(face).length() / 2.0)
            .sum()
    }

    /// Area over perimeter.
    fn width(&self, mesh: Mesh, region: usize) -> f32 {
        self.area(mesh, region) / self.border(mesh, region).map(|edge| edge.0).sum::<f32>()
    }

    /// Whether a facet is a flat face of the part, rather than a piece of a curved one.
    fn is_face(&self, mesh: Mesh, facet: usize, widths: &[f32]) -> bool {
        let (mut length, mut beside) = (0.0, 0.0);
        for (edge, twin) in self.border(mesh, facet) {
            if let Some(twin) = twin {
                let other = widths.get(self.of_face[twin.face().index()] as usize);
                length += edge;
                beside += edge * other.copied().unwrap_or(edge / 8.0);
            }
        }
        let faces = self.faces_of(facet);
        let is_large =
            || faces.len() >= LEAST_DENSE_FACES && self.area(mesh, facet) >= LEAST_DENSE_AREA;
        length == 0.0
            || widths[facet] * length > WIDER_THAN_FACETS * beside
                && (mesh.faces[faces[0] as usize].is_faceted() || is_large())
    }
}
