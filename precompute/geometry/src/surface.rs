//! The mended mesh with its normals and twins, on which lines are marked.

use drypoint_cache::{Face, LineKind, LineKinds};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;
use rustc_hash::FxHashSet;

use crate::adjacency::Adjacency;
use crate::bodies::Bodies;
use crate::mesh::{Mesh, face_of, next, previous};
use crate::{Finding, Findings, GRAIN, NONE, junctions, orient};

/// How a face stands among its neighbours.
#[derive(Clone, Copy)]
pub struct Surroundings {
    /// For each edge, the cosine of the angle between the normals there, or 1 if it has no twin.
    cos_bends: [f32; 3],
    /// From 0 to 1: less for a face much smaller than its neighbours, which on a scan is a folded one.
    pub trust: f32,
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
    /// For each face, its normal, and its area in `w`.
    facets: Vec<Vec4>,
    pub surroundings: Vec<Surroundings>,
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
            normal.extend(length / 2.0)
        };
        let faces = || (0..mesh.faces.len()).into_par_iter().with_min_len(GRAIN);
        let facets: Vec<Vec4> = faces().map(facet).collect();
        let surroundings = |face: usize| {
            let own = facets[face];
            let beside =
                [0, 1, 2].map(|edge| *facets.get(face_of(links[face * 3 + edge])).unwrap_or(&own));
            Surroundings {
                cos_bends: beside.map(|other| Vec3A::from_vec4(other).dot(Vec3A::from_vec4(own))),
                trust: (6.0 * own.w / (beside[0] + beside[1] + beside[2]).w).min(1.0),
            }
        };
        Self {
            surroundings: faces().map(surroundings).collect(),
            facets,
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
        Vec3A::from_vec4(self.facets[face])
    }

    #[inline]
    pub fn area(&self, face: usize) -> f32 {
        self.facets[face].w
    }

    /// The face across each edge, or this one again where the edge is sharp.
    #[inline]
    pub fn smooth_neighbours(&self, face: usize) -> [u32; 3] {
        let (twins, flags) = (self.twins[face], self.flags[face]);
        [0, 1, 2].map(|edge| {
            if flags & Face::SHARP_EDGE << edge == 0 {
                twins[edge] / 3
            } else {
                face as u32
            }
        })
    }

    /// The cosine of the angle between the normals at an edge that has a twin.
    #[inline]
    pub fn cos_bend(&self, half: u32) -> f32 {
        self.surroundings[face_of(half)].cos_bends[half as usize % 3]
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
        let select_run = |(run, twins): (usize, &[[u32; 3]])| {
            // Each half-edge is written, and counted only if it is wanted: branches here would be guessed wrong.
            let (mut halves, mut count) = (vec![0; twins.len() * 3 + 1], 0);
            for (face, twins) in (run * GRAIN..).zip(twins) {
                let (limit, cosines) = (cos_limit(face), self.surroundings[face].cos_bends);
                for edge in 0..3 {
                    let half = (face * 3 + edge) as u32;
                    halves[count] = half;
                    // Adding one turns NONE to zero.
                    count +=
                        usize::from((cosines[edge] < limit) & (half < twins[edge].wrapping_add(1)));
                }
            }
            let is_wanted =
                |&half: &u32| test(half) && self.dropped.binary_search(&(half / 3)).is_err();
            halves[..count]
                .iter()
                .copied()
                .filter(is_wanted)
                .collect::<Vec<_>>()
        };
        self.twins
            .par_chunks(GRAIN)
            .enumerate()
            .map(select_run)
            .collect::<Vec<_>>()
            .concat()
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
