//! The mended mesh with its normals and twins, on which lines are marked.

use drypoint_cache::{Face, LineKind, LineKinds};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::adjacency::Adjacency;
use crate::bodies::Bodies;
use crate::mesh::{Mesh, face_of, next, previous, select};
use crate::{Finding, Findings, GRAIN, NONE, junctions, orient};

#[derive(Clone, Copy)]
pub struct Facet {
    pub normal: Vec3,
    pub area: f32,
}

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
    pub facets: Vec<Facet>,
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

impl<'a> Surface<'a> {
    pub fn new(mut mesh: Mesh<'a>, mut adjacency: Adjacency, findings: &mut Findings) -> Self {
        let (shells, twisted) = orient::orient(&mut mesh, &mut adjacency, findings);
        let Adjacency {
            mut twins,
            mut junctions,
            borders,
        } = adjacency;
        findings.add(Finding::NonManifoldEdges, junctions.len());
        findings.add(Finding::BorderEdges, borders.len());
        let links = twins.as_flattened_mut();
        for half in twisted {
            let twin = std::mem::replace(&mut links[half as usize], NONE);
            if half < twin {
                junctions.push(vec![half, twin]);
            }
        }
        let mut rim_faces: Vec<u32> = borders.iter().map(|half| half / 3).collect();
        rim_faces.dedup();
        let copied: FxHashSet<u32> = mesh.copies.iter().map(|&[kept, _]| kept).collect();
        let is_doubtful = |half: u32| {
            copied.contains(&mesh.sources[face_of(half)])
                || rim_faces.binary_search(&(half / 3)).is_ok()
        };
        for junction in &junctions {
            junctions::pair_up(&mesh, junction, is_doubtful, links);
        }

        let mut flags = vec![0; mesh.faces.len()];
        for &half in junctions
            .iter()
            .flatten()
            .chain(&borders)
            .filter(|&&half| links[half as usize] == NONE)
        {
            flags[face_of(half)] |= Face::SHARP_EDGE << (half % 3);
        }
        let facet = |face| {
            let (normal, length) = mesh.cross(face).normalize_and_length();
            Facet {
                normal: normal.into(),
                area: length / 2.0,
            }
        };
        Self {
            facets: (0..mesh.faces.len())
                .into_par_iter()
                .with_min_len(GRAIN)
                .map(facet)
                .collect(),
            bodies: Bodies::new(shells, links, &junctions, &borders),
            dropped: Vec::new(),
            marked: Vec::new(),
            mesh,
            twins,
            flags,
            borders,
            junctions,
        }
    }

    #[inline]
    pub fn twin(&self, half: u32) -> u32 {
        self.twins.as_flattened()[half as usize]
    }

    #[inline]
    pub fn normal(&self, face: usize) -> Vec3A {
        self.facets[face].normal.into()
    }

    /// The cosine of the angle between the normals at an edge that has a twin.
    #[inline]
    pub fn cos_bend(&self, half: u32) -> f32 {
        self.normal(face_of(half))
            .dot(self.normal(face_of(self.twin(half))))
    }

    #[inline]
    pub fn is_sharp(&self, half: u32) -> bool {
        self.flags[face_of(half)] & Face::SHARP_EDGE << (half % 3) != 0
    }

    /// The angle between the normals at an edge that has a twin, in degrees: positive where convex.
    pub fn bend(&self, half: u32) -> f32 {
        let [a, b] = [half, self.twin(half)].map(|half| self.normal(face_of(half)));
        let sine = a.cross(b).dot(self.mesh.along(half).normalize());
        sine.atan2(a.dot(b)).to_degrees()
    }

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
        select(self.twins.len() * 3, |half| {
            let twin = self.twin(half);
            half < twin
                && twin != NONE
                && test(half)
                && self.dropped.binary_search(&(half / 3)).is_err()
        })
    }

    /// Each has a twin.
    pub fn add_creases(&mut self, halves: impl IntoIterator<Item = u32>) {
        for half in halves {
            for side in [half, self.twin(half)] {
                self.flags[face_of(side)] |= Face::SHARP_EDGE << (side % 3);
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
