//! A coarser mesh of a dense part, within a tolerance of the full one.
//!
//! Consecutive faces lie together, so runs of them are thinned side by side as [`Submesh`]s whose
//! rims stay. The submeshes are then sewn up, and the joins thinned.

mod collapse;
mod finish;
mod slide;
mod submesh;

use drypoint_cache::{Geometry, HalfEdge, Lod, Reduced, Vertex};
use rayon::prelude::*;

use self::collapse::Collapser;
pub use self::finish::deform_reduced;
use self::submesh::{Submesh, Triangle};
use crate::NONE;
use crate::warm::warm_at;

/// Faces to a submesh: it stays in the processor's cache, and its rim is a few percent of it.
const SHEET_FACES: usize = 24 << 10;
/// A sweep lengthens edges by at most this factor, so that the mesh coarsens evenly.
const SWEEP_GROWTH: f32 = 1.7;
/// A round measures against the mesh that it began with. After more sweeps, each face would have
/// too many removed vertices to measure.
const SWEEPS_A_ROUND: usize = 2;

pub fn reduce(full: &Geometry, lod: Lod) -> Reduced {
    let limits = edge_limits(full, lod);
    let rounds = limits.rchunks(SWEEPS_A_ROUND).rev();
    // Their errors add up, so each gets a share of the tolerance, by the length of its edges.
    let longest = |limits: &[f32]| limits[limits.len() - 1];
    let share = lod.tolerance() / rounds.clone().map(longest).sum::<f32>();
    let mut rounds = rounds.map(|limits| Round {
        vertices: &full.vertices,
        limits,
        tolerance: share * longest(limits),
    });

    let (faces, twins) = (&*full.faces, &*full.twins);
    let on_lines = faces_on_smooth_lines(full);
    let triangle = |index: usize| {
        let twin = |edge: usize| match faces[index].is_sharp(edge) {
            true => NONE,
            false => twins[index][edge].0,
        };
        let is_fixed = faces[index].is_faceted() || on_lines[index];
        Triangle {
            corners: faces[index].corners,
            twins: [twin(0), twin(1), twin(2)],
            removed: if is_fixed { Triangle::FIXED } else { NONE },
            source: index as u32,
        }
    };
    let first = rounds.next().expect("there is a sweep");
    let first = first.thin(faces.len(), triangle);
    let triangles = rounds.fold(first, |last, round| round.thin(last.len(), |at| last[at]));
    finish::reduced(full, &triangles)
}

/// The longest edge that each sweep may make.
fn edge_limits(full: &Geometry, lod: Lod) -> Vec<f32> {
    // Removing a vertex from an even mesh makes an edge of twice the length.
    let least = 2.0 * full.smooth_edge.unwrap_or(f32::INFINITY);
    let shorter = |limit: &f32| Some(limit / SWEEP_GROWTH).filter(|&next| next > least);
    let mut limits: Vec<_> = std::iter::successors(Some(lod.longest_edge()), shorter).collect();
    limits.reverse();
    limits
}

/// Material boundaries and tangent edges must stay on the surface. Sharp edges end a fan anyway.
fn faces_on_smooth_lines(full: &Geometry) -> Vec<bool> {
    let mut on_lines = vec![false; full.faces.len()];
    let edges = full.lines.points.iter().map(|point| point.edge);
    for edge in edges.filter(|&edge| edge != HalfEdge::NONE) {
        on_lines[edge.face().index()] |= !full.faces[edge.face().index()].is_sharp(edge.edge());
    }
    on_lines
}

struct Round<'a> {
    vertices: &'a [Vertex],
    limits: &'a [f32],
    tolerance: f32,
}

impl Round<'_> {
    fn thin(&self, count: usize, triangle: impl Fn(usize) -> Triangle + Sync) -> Vec<Triangle> {
        let thin = |submesh: &mut Submesh, index: usize| {
            let first = index * SHEET_FACES;
            submesh.cut(first..count.min(first + SHEET_FACES), &triangle);
            let corners = submesh.triangles.iter().map(|own| own.corners[0]);
            warm_at(self.vertices, corners);
            for &longest in self.limits {
                let all = 0..3 * submesh.triangles.len() as u32;
                self.sweep(submesh, longest, all);
                submesh.drop_collapsed();
            }
            submesh.clone()
        };
        let submeshes = (0..count.div_ceil(SHEET_FACES)).into_par_iter();
        let (mut whole, joins) = Submesh::sew(submeshes.map_init(Submesh::default, thin).collect());
        // Twice over, since a row of vertices thins more slowly than a field of them.
        for &longest in self.limits.iter().flat_map(|limit| [limit; 2]) {
            self.sweep(&mut whole, longest, joins.iter().copied());
        }
        whole.drop_collapsed();
        whole.triangles
    }

    fn sweep(&self, submesh: &mut Submesh, longest: f32, from: impl Iterator<Item = u32>) {
        Collapser::new(submesh, self.vertices, longest, self.tolerance).sweep(from);
    }
}
