//! Cuts space into cells that each hold about as many faces, by a k-d tree that is grown on a sample.
//!
//! Vertices and faces are sorted by cell before anything else is done. Every later pass then finds
//! a face's neighbours in the processor's cache, in whatever order the file held them.

use drypoint_cache::Cluster;
use drypoint_import::RawMesh;
use glam::Vec3A;
use rayon::prelude::*;

use crate::GRAIN;
use crate::normalization::Normalization;

/// On average a cell has at most this many faces, and over half as many.
const FACES: usize = 16 * Cluster::MOST_FACES;
/// Cells, and one more number for none, are named in 16 bits.
const MOST_CELLS: usize = 1 << 15;
const SAMPLES_IN_CELL: usize = 16;
/// Positions that go down the tree side by side, so that none waits for its own last step.
const BATCH: usize = 64;

#[derive(Clone, Copy, Default)]
struct Cut {
    axis: u8,
    at: f32,
}

/// Cells are numbered along the tree's leaves, so any run of them is compact.
pub struct Cells {
    /// The root is 1, and the children of `n` are `2 n` and `2 n + 1`.
    cuts: Vec<Cut>,
}

impl Cells {
    pub fn new(raw: &RawMesh, normalization: Normalization) -> Self {
        let faces = raw.triangles.len();
        let count = faces.div_ceil(FACES).next_power_of_two().min(MOST_CELLS);
        let mut cuts = vec![Cut::default()];
        if count == 1 {
            return Self { cuts };
        }
        let sample = |index: usize| {
            // By the golden ratio: an even stride could fall on one column of a grid.
            let share = (index as u32).wrapping_mul(0x9e37_79b9);
            let face = (u64::from(share) * faces as u64) >> 32;
            let corner = raw.triangles[face as usize][index % 3];
            let position = normalization.place(raw.positions[corner as usize]);
            Vec3A::select(position.is_finite_mask(), position, Vec3A::ZERO)
        };
        let indices = (0..count * SAMPLES_IN_CELL).into_par_iter();
        let mut samples: Vec<Vec3A> = indices.with_min_len(GRAIN / 8).map(sample).collect();
        while cuts.len() < count {
            let size = samples.len() / cuts.len();
            let nodes = samples.par_chunks_mut(size).with_min_len(GRAIN / 4 / size);
            cuts.par_extend(nodes.map(halve));
        }
        Self { cuts }
    }

    pub fn count(&self) -> usize {
        self.cuts.len()
    }

    /// Each position's cell, or [`Self::count`] for one that is not used.
    pub fn of_positions(
        &self,
        raw: &RawMesh,
        normalization: Normalization,
        is_used: &[bool],
    ) -> Vec<u16> {
        let mut cells = vec![0; is_used.len()];
        let batches = (cells.par_chunks_mut(BATCH))
            .zip(raw.positions.par_chunks(BATCH))
            .zip(is_used.par_chunks(BATCH))
            .with_min_len(GRAIN / BATCH);
        batches.for_each(|((cells, positions), is_used)| {
            let mut points = [[0.0; 4]; BATCH];
            for (point, &position) in points.iter_mut().zip(positions) {
                *point = normalization.place(position).extend(0.0).into();
            }
            let leaves = self.descend(&points);
            for ((cell, leaf), &is_used) in cells.iter_mut().zip(leaves).zip(is_used) {
                *cell = if is_used { leaf } else { self.count() as u16 };
            }
        });
        cells
    }

    fn descend(&self, points: &[[f32; 4]; BATCH]) -> [u16; BATCH] {
        let mut nodes = [1; BATCH];
        for _ in 0..self.count().ilog2() {
            for (node, point) in nodes.iter_mut().zip(points) {
                let cut = self.cuts[*node];
                *node = 2 * *node + usize::from(point[cut.axis as usize % 4] >= cut.at);
            }
        }
        nodes.map(|node| (node - self.count()) as u16)
    }
}

/// Parts samples at their median, along the axis on which they vary most.
fn halve(samples: &mut [Vec3A]) -> Cut {
    let mean = samples.iter().sum::<Vec3A>() / samples.len() as f32;
    let squares = samples.iter().map(|&at| (at - mean) * (at - mean));
    let axis = squares.sum::<Vec3A>().max_position();
    let order = |a: &Vec3A, b: &Vec3A| a.as_ref()[axis].total_cmp(&b.as_ref()[axis]);
    let (below, median, _) = samples.select_nth_unstable_by(samples.len() / 2, order);
    // A flat face may hold the median, and goes to the side that has less without it.
    let at = median[axis];
    Cut {
        axis: axis as u8,
        at: match below.iter().all(|sample| sample[axis] == at) {
            true => at.next_up(),
            false => at,
        },
    }
}
