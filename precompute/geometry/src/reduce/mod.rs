//! A coarser mesh of a dense part, within a tolerance of the full one.
//!
//! Consecutive faces lie together, so runs of them are thinned side by side as [`Sheet`]s whose
//! rims stay. The sheets are then sewn up, and the seams thinned.

mod collapse;
mod finish;
mod sheet;
mod slide;

use drypoint_cache::{Geometry, Grade, HalfEdge, Reduced, Vertex};
use rayon::prelude::*;

use self::collapse::Collapser;
use self::sheet::{Sheet, Triangle};
use crate::NONE;
use crate::warm::warm_at;

/// Faces to a sheet: it stays in the processor's cache, and its rim is a few percent of it.
const SHEET_FACES: usize = 24 << 10;
/// A sweep lengthens edges by at most this factor, so that the mesh coarsens evenly.
const SWEEP_GROWTH: f32 = 1.7;
/// A round measures against the mesh that it began with. After more sweeps, each face would have
/// too many removed vertices to measure.
const SWEEPS_A_ROUND: usize = 2;

pub fn reduce(full: &Geometry, grade: Grade) -> Reduced {
    let limits = edge_limits(full, grade);
    let rounds = limits.rchunks(SWEEPS_A_ROUND).rev();
    // Their errors add up, so each gets a share of the tolerance, by the length of its edges.
    let longest = |limits: &[f32]| limits[limits.len() - 1];
    let share = grade.tolerance() / rounds.clone().map(longest).sum::<f32>();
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
fn edge_limits(full: &Geometry, grade: Grade) -> Vec<f32> {
    // Removing a vertex from an even mesh makes an edge of twice the length.
    let least = 2.0 * full.smooth_edge.unwrap_or(f32::INFINITY);
    let shorter = |limit: &f32| Some(limit / SWEEP_GROWTH).filter(|&next| next > least);
    let mut limits: Vec<_> = std::iter::successors(Some(grade.longest_edge()), shorter).collect();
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
        let thin = |sheet: &mut Sheet, index: usize| {
            let first = index * SHEET_FACES;
            sheet.cut(first..count.min(first + SHEET_FACES), &triangle);
            let corners = sheet.triangles.iter().map(|own| own.corners[0]);
            warm_at(self.vertices, corners);
            for &longest in self.limits {
                let all = 0..3 * sheet.triangles.len() as u32;
                self.sweep(sheet, longest, all);
                sheet.drop_collapsed();
            }
            sheet.clone()
        };
        let sheets = (0..count.div_ceil(SHEET_FACES)).into_par_iter();
        let (mut whole, seams) = Sheet::sew(sheets.map_init(Sheet::default, thin).collect());
        // Twice over, since a row of vertices thins more slowly than a field of them.
        for &longest in self.limits.iter().flat_map(|limit| [limit; 2]) {
            self.sweep(&mut whole, longest, seams.iter().copied());
        }
        whole.drop_collapsed();
        whole.triangles
    }

    fn sweep(&self, sheet: &mut Sheet, longest: f32, from: impl Iterator<Item = u32>) {
        Collapser::new(sheet, self.vertices, longest, self.tolerance).sweep(from);
    }
}
