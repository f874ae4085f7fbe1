//! Makes one vertex of equal positions, a cell at a time.

use std::ops::Range;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

use glam::{DVec3, Vec3A};
use rayon::prelude::*;

use crate::normalization::Normalization;
use crate::runs::{Runs, sort_by_key};
use crate::{GRAIN, NONE, slot_of};

pub struct Welded {
    /// In order of their cells.
    pub positions: Vec<Vec3A>,
    /// The vertices of each cell.
    pub cells: Runs,
    /// For each of the file's positions, its vertex, or `NONE`.
    pub vertex_of_raw: Vec<u32>,
    /// For each vertex, the first of the file's positions that became it.
    pub raw_of_vertex: Vec<u32>,
    /// How many of the file's positions are in no cell.
    pub unused: usize,
}

/// `cells` is each position's, or `cell_count` for one to leave out.
pub fn weld(
    raw: &[DVec3],
    normalization: Normalization,
    cells: &[u16],
    cell_count: usize,
) -> Welded {
    let (sorted, runs) = sort_by_key(cells, cell_count + 1);
    let unnumbered = cells.par_iter().with_min_len(GRAIN);
    let in_cell: Vec<_> = unnumbered.map(|_| AtomicU32::new(NONE)).collect();
    let weld_cell = |scratch: &mut Scratch, run: Range<usize>| {
        scratch.weld(raw, normalization, &sorted[run], &in_cell)
    };
    let firsts = runs.par_iter().take(cell_count);
    let (firsts, in_cells): (Vec<_>, Vec<_>) = firsts.map_init(Scratch::default, weld_cell).unzip();
    drop(sorted);

    let vertices = Runs::of_lengths(firsts.iter().map(Vec::len));
    let mut vertex_of_raw: Vec<u32> = in_cell.into_iter().map(AtomicU32::into_inner).collect();
    let numbers = vertex_of_raw.par_iter_mut().zip(cells).with_min_len(GRAIN);
    numbers.for_each(|(vertex, &cell)| {
        if *vertex != NONE {
            *vertex += vertices.get(cell as usize).start as u32;
        }
    });
    let (positions, raw_of_vertex) = rayon::join(|| in_cells.concat(), || firsts.concat());
    Welded {
        positions,
        cells: vertices,
        vertex_of_raw,
        raw_of_vertex,
        unused: runs.get(cell_count).len(),
    }
}

#[derive(Default)]
struct Scratch {
    read: Vec<DVec3>,
    positions: Vec<Vec3A>,
    /// A hash table of the cell's vertices.
    table: Vec<u32>,
}

impl Scratch {
    /// Numbers the vertices of one cell's `members` from zero, and gives each one's first member
    /// and position.
    fn weld(
        &mut self,
        raw: &[DVec3],
        normalization: Normalization,
        members: &[u32],
        numbers: &[AtomicU32],
    ) -> (Vec<u32>, Vec<Vec3A>) {
        let Self {
            read,
            positions,
            table,
        } = self;
        positions.clear();
        // A short loop, which has many reads from far away under way at once.
        read.clear();
        read.extend(members.iter().map(|&at| raw[at as usize]));
        positions.extend(read.iter().map(|&position| normalization.place(position)));
        table.clear();
        table.resize((4 * members.len()).next_power_of_two().max(2), NONE);
        let mut firsts = Vec::with_capacity(members.len().min(GRAIN / 4));
        for (index, &member) in members.iter().enumerate() {
            // Vertices gather at the front, over the positions that have been seen.
            let position = positions[index];
            let mut slot = slot_of(key(position), table.len());
            while table[slot] != NONE && positions[table[slot] as usize] != position {
                slot = (slot + 1) & (table.len() - 1);
            }
            if table[slot] == NONE {
                (table[slot], positions[firsts.len()]) = (firsts.len() as u32, position);
                firsts.push(member);
            }
            numbers[member as usize].store(table[slot], Relaxed);
        }
        let positions = positions[..firsts.len()].to_vec();
        (firsts, positions)
    }
}

/// Zeros all have one sign.
#[inline]
fn key(position: Vec3A) -> u64 {
    let [x, y, z] = position.to_array().map(|value| u64::from(value.to_bits()));
    (x << 32 | y)
        .wrapping_mul(0xff51_afd7_ed55_8ccd)
        .rotate_left(29)
        ^ z
}
