//! The mended mesh with its normals and twins, on which lines are marked.

use drypoint_cache::{Face, LineKind, LineKinds};
use glam::Vec3A;

use crate::NONE;
use crate::adjacency::Adjacency;
use crate::bodies::Bodies;
use crate::edges::{Edges, sharp_flag};
use crate::mesh::{Mesh, face_of, next, previous};
use crate::orient::Shells;

/// An edge that draws as a line.
#[derive(Clone, Copy)]
pub struct Marked {
    pub half: u32,
    /// A half-edge of the face on its other side, or `half` again.
    pub other: u32,
    pub kinds: LineKinds,
}

pub struct Surface<'a> {
    pub mesh: Mesh<'a>,
    /// As [`Geometry::twins`](drypoint_cache::Geometry::twins).
    pub twins: Vec<[u32; 3]>,
    /// As [`Face::flags`].
    pub flags: Vec<u16>,
    pub bodies: Bodies,
    pub borders: Vec<u32>,
    /// The half-edges of each edge that has several, but not just two that run opposite ways.
    pub junctions: Vec<Vec<u32>>,
    /// An edge may be here once for each of its kinds.
    pub marked: Vec<Marked>,
    /// Faces to leave out, in order. They are twins only of each other.
    pub dropped: Vec<u32>,
}

/// The face across each edge of a face, or that one again where the edge is sharp.
#[inline]
pub fn smooth_neighbours(face: usize, flags: u16, twins: [u32; 3]) -> [u32; 3] {
    if flags & (7 * Face::SHARP_EDGE) == 0 {
        return twins.map(|twin| twin / 3);
    }
    [0, 1, 2].map(|edge| match flags & Face::SHARP_EDGE << edge {
        0 => twins[edge] / 3,
        _ => face as u32,
    })
}

impl<'a> Surface<'a> {
    /// The faces at the junctions have been paired.
    pub fn new(mesh: Mesh<'a>, adjacency: Adjacency, shells: Shells) -> Self {
        let (junctions, borders) = (adjacency.junctions, adjacency.borders);
        let twins = adjacency.twins.as_flattened();
        let mut flags = vec![0; mesh.faces.len()];
        let listed = junctions.iter().flatten().chain(&borders);
        for &half in listed.filter(|&&half| twins[half as usize] == NONE) {
            flags[face_of(half)] |= sharp_flag(half);
        }
        Self {
            mesh,
            flags,
            bodies: Bodies::new(shells, twins, &junctions, &borders),
            twins: adjacency.twins,
            borders,
            junctions,
            marked: Vec::new(),
            dropped: Vec::new(),
        }
    }

    #[inline]
    fn edges(&self) -> Edges<'_> {
        Edges {
            facets: &self.mesh.facets,
            twins: &self.twins,
        }
    }

    #[inline]
    pub fn twin(&self, half: u32) -> u32 {
        self.edges().twin(half)
    }

    #[inline]
    pub fn normal(&self, face: usize) -> Vec3A {
        self.mesh.normal(face)
    }

    #[inline]
    pub fn area(&self, face: usize) -> f32 {
        self.mesh.area(face)
    }

    #[inline]
    pub fn smooth_neighbours(&self, face: usize) -> [u32; 3] {
        smooth_neighbours(face, self.flags[face], self.twins[face])
    }

    /// See [`Edges::cos_bend`].
    #[inline]
    pub fn cos_bend(&self, half: u32) -> f32 {
        self.edges().cos_bend(half)
    }

    #[inline]
    pub fn is_sharp(&self, half: u32) -> bool {
        self.flags[face_of(half)] & sharp_flag(half) != 0
    }

    /// The angle between the normals at an edge that has a twin, in degrees: positive where convex.
    pub fn bend(&self, half: u32) -> f32 {
        let [a, b] = [half, self.twin(half)].map(|half| self.normal(face_of(half)));
        let sine = a.cross(b).dot(self.mesh.along(half).normalize());
        sine.atan2(a.dot(b)).to_degrees()
    }

    #[inline]
    pub fn is_faceted(&self, face: usize) -> bool {
        self.flags[face] & Face::FACETED != 0
    }

    /// The half-edges with twins that leave the same vertex as `half`, which has one, creases or not.
    pub fn edges_around(&self, half: u32) -> impl Iterator<Item = u32> {
        let (mut at, mut is_back) = (half, false);
        std::iter::from_fn(move || {
            let this = Some(at).filter(|&at| at != NONE)?;
            if !is_back {
                at = next(self.twin(this));
                if at == half {
                    at = NONE;
                } else if self.twin(at) == NONE {
                    (at, is_back) = (self.twin(previous(half)), true);
                }
            } else {
                at = self.twin(previous(this));
            }
            Some(this)
        })
    }

    /// Whether the fan round the vertex that `half` leaves is open. `half` has a twin.
    pub fn is_on_border(&self, half: u32) -> bool {
        self.edges_around(half)
            .any(|half| self.twin(previous(half)) == NONE)
    }

    /// The lower half-edge of each pair of twins that passes `test`, in order.
    pub fn select_edges(&self, test: impl Fn(u32) -> bool + Sync) -> Vec<u32> {
        self.select_bent(|_| f32::INFINITY, test)
    }

    /// The same, of the edges whose cosine is below their face's `cos_limit`.
    pub fn select_bent(
        &self,
        cos_limit: impl Fn(usize) -> f32 + Sync,
        test: impl Fn(u32) -> bool + Sync,
    ) -> Vec<u32> {
        let is_left = |half: u32| self.dropped.binary_search(&(half / 3)).is_err();
        (self.edges()).select_bent(cos_limit, |half| test(half) && is_left(half))
    }

    /// Each has a twin.
    pub fn add_creases(&mut self, halves: impl IntoIterator<Item = u32>) {
        for half in halves {
            for side in [half, self.twin(half)] {
                self.flags[face_of(side)] |= sharp_flag(side);
            }
            self.mark(half, LineKind::Crease);
        }
    }

    pub fn mark(&mut self, half: u32, kind: LineKind) {
        let other = Some(self.twin(half))
            .filter(|&twin| twin != NONE)
            .unwrap_or(half);
        self.marked.push(Marked {
            half,
            other,
            kinds: kind.into(),
        });
    }
}
