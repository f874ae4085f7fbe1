//! Finds the half-edges that share an edge. Each cell matches the edges whose lower end it holds,
//! through a hash table that is small enough to stay in the processor's cache.

use std::hint::cold_path;
use std::ops::Range;

use rayon::prelude::*;

use crate::adjacency::Adjacency;
use crate::mesh::Mesh;
use crate::{NONE, slot_of};

/// An edge's lower end, its higher end, and in the lowest bit which way a half-edge runs along it.
type Key = u64;

/// For no half-edge: it is no edge's key.
const NO_KEY: Key = Key::MAX;

#[inline]
fn key(from: u32, to: u32) -> Key {
    let (low, high) = (Key::from(from.min(to)), Key::from(from.max(to)));
    low << 33 | high << 1 | Key::from(from < to)
}

#[inline]
fn lower_end(key: Key) -> usize {
    (key >> 33) as usize
}

pub fn match_edges(mesh: &Mesh) -> Adjacency {
    let cells = || mesh.face_cells.par_iter().zip(mesh.vertex_cells.par_iter());
    let strays = cells().map(|(faces, vertices)| strays(mesh, faces, vertices));
    let mut strays = strays.collect::<Vec<_>>().concat();
    strays.par_sort_unstable();

    let mut twins = vec![[0; 3]; mesh.faces.len()];
    let match_cell = |matcher: &mut Matcher, ((faces, vertices), twins): (_, &mut [[u32; 3]])| {
        let Range { start, end } = vertices;
        let [from, to] = [start, end].map(|at| strays.partition_point(|s| lower_end(s.0) < at));
        matcher.list(mesh, faces, &strays[from..to]);
        matcher.pair(start..end, twins.as_flattened_mut())
    };
    let cells = cells().zip(mesh.face_cells.split(&mut twins));
    let matched: Vec<Matched> = cells.map_init(Matcher::default, match_cell).collect();

    let mut adjacency = Adjacency {
        twins,
        ..Adjacency::default()
    };
    for cell in matched {
        for [half, twin] in cell.strays {
            adjacency.twins.as_flattened_mut()[half as usize] = twin;
        }
        adjacency.junctions.extend(cell.junctions);
        adjacency.borders.extend(cell.borders);
        adjacency.opposed.extend(cell.opposed);
    }
    adjacency.borders.sort_unstable();
    adjacency.opposed.sort_unstable();
    adjacency
}

/// The half-edges of a cell's faces that another cell has to match.
fn strays(mesh: &Mesh, faces: Range<usize>, vertices: Range<usize>) -> Vec<(Key, u32)> {
    let mut strays = Vec::new();
    let (start, end) = (vertices.start as u32, vertices.end as u32);
    for (&[a, b, c], face) in mesh.faces[faces.clone()].iter().zip(faces.start as u32..) {
        let (lowest, middle) = (a.min(b).min(c), a.max(b).min(a.min(b).max(c)));
        if lowest < start || middle >= end {
            let halves = [key(a, b), key(b, c), key(c, a)]
                .into_iter()
                .zip(3 * face..);
            strays.extend(halves.filter(|&(key, _)| !vertices.contains(&lower_end(key))));
        }
    }
    strays
}

/// What a cell found, but for its own faces' twins.
#[derive(Default)]
struct Matched {
    /// The half-edges from other cells, each with its twin.
    strays: Vec<[u32; 2]>,
    junctions: Vec<Vec<u32>>,
    borders: Vec<u32>,
    opposed: Vec<u32>,
}

/// Entry 0 stands for none. Then come the cell's own half-edges, and then those from other cells.
#[derive(Default)]
struct Matcher {
    keys: Vec<Key>,
    halves: Vec<u32>,
    /// For each entry, the other on its edge.
    mates: Vec<u32>,
    /// For each edge, its latest entry.
    table: Vec<u32>,
}

impl Matcher {
    fn list(&mut self, mesh: &Mesh, faces: Range<usize>, strays: &[(Key, u32)]) {
        self.keys.resize(1 + 3 * faces.len(), NO_KEY);
        let own = self.keys[1..].as_chunks_mut().0.iter_mut();
        for (keys, &[a, b, c]) in own.zip(&mesh.faces[faces.clone()]) {
            *keys = [key(a, b), key(b, c), key(c, a)];
        }
        self.keys.extend(strays.iter().map(|&(key, _)| key));
        self.halves.clear();
        self.halves.push(NONE);
        self.halves
            .extend(3 * faces.start as u32..3 * faces.end as u32);
        self.halves.extend(strays.iter().map(|&(_, half)| half));
    }

    /// Gives entries their mates, and returns those of the edges that have more than two.
    #[inline(never)]
    fn find_mates(&mut self) -> Vec<(Key, u32)> {
        let size = (4 * self.keys.len()).next_power_of_two();
        for (list, length) in [(&mut self.mates, self.keys.len()), (&mut self.table, size)] {
            list.clear();
            list.resize(length, 0);
        }
        let (keys, mates, table) = (&self.keys[..], &mut self.mates[..], &mut self.table[..]);
        let mut crowded = Vec::new();
        for entry in 1..keys.len() {
            let key = keys[entry];
            // A new edge and a known one take the same steps: a branch would be guessed wrong.
            let mut slot = slot_of(key >> 1, size);
            while ((keys[table[slot] as usize] ^ key) >> 1).min(table[slot].into()) != 0 {
                slot = (slot + 1) & (size - 1);
            }
            let held = std::mem::replace(&mut table[slot], entry as u32);
            let third = mates[held as usize];
            if third.min(held) != 0 {
                cold_path();
                crowded.extend([third, held, entry as u32].map(|entry| (key >> 1, entry)));
            }
            (mates[held as usize], mates[entry]) = (entry as u32, held);
        }
        crowded
    }

    /// Fills the `twins` of the cell's own half-edges. Those of its strays mean nothing yet.
    #[inline(never)]
    fn pair(&mut self, vertices: Range<usize>, twins: &mut [u32]) -> Matched {
        let mut crowded = self.find_mates();
        crowded.sort_unstable();
        crowded.dedup();
        let (keys, halves, mates) = (&mut self.keys[..], &self.halves[..], &mut self.mates[..]);
        let mut matched = Matched::default();
        for edge in crowded.chunk_by(|a, b| a.0 == b.0) {
            let entries = edge.iter().map(|&(_, entry)| entry as usize);
            if vertices.contains(&lower_end(edge[0].0 << 1)) {
                let mut junction: Vec<u32> = entries.clone().map(|entry| halves[entry]).collect();
                junction.sort_unstable();
                matched.junctions.push(junction);
            }
            // With no key, they are not taken for borders below.
            entries.for_each(|entry| (keys[entry], mates[entry]) = (NO_KEY, 0));
        }
        let mut twin_of = |entry: usize| {
            let (key, mate) = (keys[entry], mates[entry] as usize);
            if key ^ keys[mate] != 1 && vertices.contains(&lower_end(key)) {
                cold_path();
                match mate {
                    0 => matched.borders.push(halves[entry]),
                    _ => matched.opposed.push(halves[entry]),
                }
            }
            halves[mate]
        };
        for (twin, entry) in twins.iter_mut().zip(1..) {
            *twin = twin_of(entry);
        }
        let strays = 1 + twins.len()..keys.len();
        matched.strays = strays
            .map(|entry| [halves[entry], twin_of(entry)])
            .collect();
        matched
    }
}
