//! The faces at each edge, and by them the faces that are stored twice.

use rayon::prelude::*;

use crate::matching::match_edges;
use crate::mesh::{Mesh, face_of};
use crate::runs::remove_sorted;
use crate::{Finding, Findings, GRAIN, NONE};

#[derive(Default)]
pub struct Adjacency {
    /// For each half-edge, the only other on its edge, whichever way that runs, or `NONE`.
    pub twins: Vec<[u32; 3]>,
    /// The half-edges of each edge that has more than two, in order.
    pub junctions: Vec<Vec<u32>>,
    /// The half-edges that are alone on their edge, in order.
    pub borders: Vec<u32>,
    /// The half-edges that run the same way as their twins, whose faces are wound against theirs, in order.
    pub opposed: Vec<u32>,
}

impl Adjacency {
    /// Also drops from `mesh` all but the first of the faces that have the same corners.
    pub fn new(mesh: &mut Mesh, findings: &mut Findings) -> Self {
        let mut adjacency = match_edges(mesh);
        let copies = adjacency.copies(mesh);
        findings.add(Finding::DuplicateFaces, copies.len());
        let sources = copies
            .iter()
            .map(|&(copy, kept)| [kept, copy].map(|face| mesh.sources[face as usize]));
        mesh.copies.extend(sources);
        let dropped: Vec<u32> = copies.iter().map(|&(copy, _)| copy).collect();
        adjacency.remove_faces(mesh, &dropped);
        adjacency
    }

    /// Each face that repeats an earlier one, with the first such, in order.
    fn copies(&self, mesh: &Mesh) -> Vec<(u32, u32)> {
        // Two faces that share two edges share all their corners.
        let doubled = mesh.select_faces(|face| {
            let [a, b, _] = self.twins[face];
            a.abs_diff(b) < 3 && face_of(a) == face_of(b) && face_of(a) < face
        });
        let mut copies: Vec<_> = doubled
            .iter()
            .map(|&face| (face, self.twins[face as usize][0] / 3))
            .collect();
        let mut by_apex = Vec::new();
        for junction in &self.junctions {
            by_apex.clear();
            by_apex.extend(junction.iter().map(|&half| (mesh.apex(half), half / 3)));
            by_apex.sort_unstable();
            for same in by_apex.chunk_by(|a, b| a.0 == b.0) {
                copies.extend(same[1..].iter().map(|&(_, face)| (face, same[0].1)));
            }
        }
        copies.sort_unstable();
        copies.dedup();
        copies
    }

    /// Removes some faces, which are in order, from `mesh` and from this.
    pub fn remove_faces(&mut self, mesh: &mut Mesh, dropped: &[u32]) {
        if dropped.is_empty() {
            return;
        }
        // For each face, how far its half-edges move down, and more than any has if it is dropped.
        let mut shifts = Vec::with_capacity(self.twins.len());
        for (&face, before) in dropped.iter().zip(0..) {
            shifts.resize(face as usize, 3 * before);
            shifts.push(NONE);
        }
        shifts.resize(self.twins.len(), 3 * dropped.len() as u32);
        self.detach(mesh, dropped, |half| shifts[face_of(half)] != NONE);

        mesh.remove_faces(dropped);
        remove_sorted(&mut self.twins, dropped);
        let shift = |half: &mut u32| *half -= shifts.get(face_of(*half)).unwrap_or(&0);
        let runs = self.twins.as_flattened_mut().par_chunks_mut(GRAIN);
        runs.for_each(|twins| twins.iter_mut().for_each(shift));
        self.listed().for_each(shift);
    }

    /// Leaves no mention of the dropped faces.
    fn detach(&mut self, mesh: &Mesh, dropped: &[u32], is_kept: impl Fn(u32) -> bool) {
        let twins = self.twins.as_flattened_mut();
        for half in dropped.iter().flat_map(|face| 3 * face..3 * face + 3) {
            let twin = twins[half as usize];
            if twin != NONE {
                twins[twin as usize] = NONE;
                self.borders.push(twin);
            }
        }
        self.junctions.retain_mut(|junction| {
            junction.retain(|&half| is_kept(half));
            if let [a, b] = junction[..] {
                (twins[a as usize], twins[b as usize]) = (b, a);
                if mesh.origin(a) == mesh.origin(b) {
                    self.opposed.extend([a, b]);
                }
            } else if let [only] = junction[..] {
                self.borders.push(only);
            }
            junction.len() > 2
        });
        self.borders.retain(|&half| is_kept(half));
        self.opposed
            .retain(|&half| is_kept(half) && twins[half as usize] != NONE);
        self.borders.sort_unstable();
        self.opposed.sort_unstable();
    }

    /// Every half-edge in the lists.
    pub fn listed(&mut self) -> impl Iterator<Item = &mut u32> {
        let junctions = self.junctions.iter_mut().flatten();
        junctions.chain(&mut self.borders).chain(&mut self.opposed)
    }
}
