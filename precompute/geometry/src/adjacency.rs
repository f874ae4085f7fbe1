//! Finds the faces at each edge, and by them the faces that are stored twice.

use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use rayon::prelude::*;

use crate::mesh::{Mesh, face_of, next, remove_sorted, select};
use crate::{Finding, Findings, GRAIN, NONE};

/// Nearly every vertex is the lower end of at most this many half-edges.
const FEW: usize = 16;

pub struct Adjacency {
    /// For each half-edge, the only other on its edge, whichever way that runs, or `NONE`.
    pub twins: Vec<[u32; 3]>,
    /// The half-edges of each edge that has more than two, in order.
    pub junctions: Vec<Vec<u32>>,
    /// The half-edges that are alone on their edge, in order.
    pub borders: Vec<u32>,
}

impl Adjacency {
    /// Also drops from `mesh` all but the first of the faces that have the same corners.
    pub fn new(mesh: &mut Mesh, findings: &mut Findings) -> Self {
        let mut adjacency = Self::matched(mesh);
        let copies = adjacency.copies(mesh);
        if !copies.is_empty() {
            findings.add(Finding::DuplicateFaces, copies.len());
            let sources = copies
                .iter()
                .map(|&(copy, kept)| [kept, copy].map(|face| mesh.sources[face as usize]));
            mesh.copies.extend(sources);
            let dropped: Vec<u32> = copies.iter().map(|&(copy, _)| copy).collect();
            mesh.remove_faces(&dropped);
            adjacency.remove_faces(&dropped);
        }
        let mut crowded = adjacency.junctions.concat();
        crowded.sort_unstable();
        let twins = adjacency.twins.as_flattened();
        adjacency.borders = select(twins.len(), |half| {
            twins[half as usize] == NONE && crowded.binary_search(&half).is_err()
        });
        adjacency
    }

    fn matched(mesh: &Mesh) -> Self {
        let (starts, halves) = by_lower_end(mesh);
        let unmatched = mesh
            .faces
            .par_iter()
            .with_min_len(GRAIN)
            .map(|_| [NONE; 3].map(AtomicU32::new));
        let by_face: Vec<_> = unmatched.collect();
        let twins = by_face.as_flattened();
        let match_run = |run: usize| {
            let (mut junctions, mut bucket) = (Vec::new(), Vec::new());
            for vertex in run * GRAIN..mesh.positions.len().min((run + 1) * GRAIN) {
                let halves = &halves[starts[vertex] as usize..starts[vertex + 1] as usize];
                let higher_end =
                    |half: u32| mesh.origin(half) ^ mesh.origin(next(half)) ^ vertex as u32;
                if halves.len() <= FEW && match_few(halves, higher_end, twins) {
                    continue;
                }
                bucket.clear();
                bucket.extend(halves.iter().map(|&half| (higher_end(half), half)));
                bucket.sort_unstable();
                for edge in bucket.chunk_by(|a, b| a.0 == b.0) {
                    for &(_, half) in edge {
                        let twin = if let [a, b] = *edge {
                            a.1 ^ b.1 ^ half
                        } else {
                            NONE
                        };
                        twins[half as usize].store(twin, Relaxed);
                    }
                    if edge.len() > 2 {
                        junctions.push(edge.iter().map(|&(_, half)| half).collect());
                    }
                }
            }
            junctions
        };
        let runs = (0..mesh.positions.len().div_ceil(GRAIN)).into_par_iter();
        let junctions = runs.flat_map_iter(match_run).collect();

        Self {
            twins: by_face
                .into_iter()
                .map(|twins| twins.map(AtomicU32::into_inner))
                .collect(),
            junctions,
            borders: Vec::new(),
        }
    }

    /// Each face that repeats an earlier one, with the first such, in order.
    fn copies(&self, mesh: &Mesh) -> Vec<(u32, u32)> {
        // Two faces that share two edges share all their corners.
        let doubled = mesh.select_faces(|face| {
            let [a, b, _] = self.twins[face];
            face_of(a) == face_of(b) && face_of(a) < face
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

    fn remove_faces(&mut self, dropped: &[u32]) {
        let mut places = vec![0; self.twins.len()];
        for &face in dropped {
            places[face as usize] = NONE;
        }
        for (place, number) in places.iter_mut().filter(|place| **place != NONE).zip(0..) {
            *place = number;
        }
        let moved = |half: u32| match places.get(face_of(half)) {
            None | Some(&NONE) => NONE,
            Some(place) => place * 3 + half % 3,
        };
        remove_sorted(&mut self.twins, dropped);
        let twins = self.twins.as_flattened_mut();
        twins
            .par_iter_mut()
            .with_min_len(GRAIN)
            .for_each(|twin| *twin = moved(*twin));
        self.junctions.retain_mut(|junction| {
            junction.iter_mut().for_each(|half| *half = moved(*half));
            junction.retain(|&half| half != NONE);
            if let [a, b] = junction[..] {
                (twins[a as usize], twins[b as usize]) = (b, a);
            }
            junction.len() > 2
        });
    }
}

/// Matches half-edges by comparing all with all, which takes no branches. Fails if an edge has more than two.
#[inline]
fn match_few(halves: &[u32], higher_end: impl Fn(u32) -> u32, twins: &[AtomicU32]) -> bool {
    let mut ends = [NONE; FEW];
    for (end, &half) in ends.iter_mut().zip(halves) {
        *end = higher_end(half);
    }
    let mut crowded = 0;
    for (index, &half) in halves.iter().enumerate() {
        let same = ends.iter().enumerate().fold(0u32, |same, (other, &end)| {
            same | u32::from(end == ends[index]) << other
        });
        let others = same & !(1 << index);
        crowded |= others & others.wrapping_sub(1);
        let twin = halves
            .get(others.trailing_zeros() as usize)
            .copied()
            .unwrap_or(NONE);
        twins[half as usize].store(twin, Relaxed);
    }
    crowded == 0
}

/// A counting sort of the half-edges by their lower vertex: where each vertex's run starts, and the runs.
fn by_lower_end(mesh: &Mesh) -> (Vec<u32>, Vec<u32>) {
    let lower_ends = |&[a, b, c]: &[u32; 3]| [a.min(b), b.min(c), c.min(a)];
    let mut starts = vec![0u32; mesh.positions.len() + 2];
    for face in &mesh.faces {
        for vertex in lower_ends(face) {
            starts[vertex as usize + 2] += 1;
        }
    }
    let mut total = 0;
    for start in &mut starts {
        total += *start;
        *start = total;
    }
    let mut halves = vec![0; total as usize];
    for (face, first) in mesh.faces.iter().zip((0..).step_by(3)) {
        for (vertex, edge) in lower_ends(face).into_iter().zip(0..) {
            let cursor = &mut starts[vertex as usize + 1];
            halves[*cursor as usize] = first + edge;
            *cursor += 1;
        }
    }
    (starts, halves)
}
