//! Cells of a cubic grid, as one number each.

use glam::{IVec3, Vec3};
use rustc_hash::FxHashMap;

const AXIS_BITS: u32 = 21;

/// The cell that holds `point`, for cells of side `1 / per_unit`.
#[inline]
pub fn cell_of(point: Vec3, per_unit: f32) -> u64 {
    // Points lie within the unit cube, so the shift makes truncation round down.
    key(((point + 1.5) * per_unit).as_ivec3() + 1)
}

/// The 27 cells round `cell`, itself among them.
pub fn around(cell: u64) -> impl Iterator<Item = u64> {
    let corner = cell.wrapping_sub(key(IVec3::ONE));
    (0..27).map(move |k| corner.wrapping_add(key(IVec3::new(k % 3, k / 3 % 3, k / 9))))
}

#[inline]
fn key(index: IVec3) -> u64 {
    index.x as u64 | (index.y as u64) << AXIS_BITS | (index.z as u64) << (2 * AXIS_BITS)
}

/// Points grouped by cell. Groups are numbered in the order in which they are first met.
pub struct Groups {
    pub of_point: Vec<u32>,
    pub of_cell: FxHashMap<u64, u32>,
}

impl Groups {
    pub fn new(points: impl Iterator<Item = Vec3>, side: f32) -> Self {
        let mut of_cell = FxHashMap::default();
        let of_point = points.map(|point| {
            let next = of_cell.len() as u32;
            *of_cell.entry(cell_of(point, side.recip())).or_insert(next)
        });
        Self {
            of_point: of_point.collect(),
            of_cell,
        }
    }

    pub fn count(&self) -> usize {
        self.of_cell.len()
    }
}

/// Lists of numbers, end to end.
pub struct Lists {
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl Lists {
    /// `pairs` yields the list that each item goes in, and the item.
    pub fn new(count: usize, pairs: impl Iterator<Item = (u32, u32)> + Clone) -> Self {
        let mut starts = vec![0_u32; count + 2];
        pairs
            .clone()
            .for_each(|(list, _)| starts[list as usize + 2] += 1);
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        let mut items = vec![0; starts[count + 1] as usize];
        pairs.for_each(|(list, item)| {
            let next = &mut starts[list as usize + 1];
            items[*next as usize] = item;
            *next += 1;
        });
        starts.pop();
        Self { starts, items }
    }

    /// Keeps the first of each item in each list. Items are numbers of lists.
    pub fn dedup(&mut self) {
        let mut last_seen_in = vec![u32::MAX; self.starts.len()];
        let (mut kept, mut start) = (0, 0);
        for list in 0..self.starts.len() - 1 {
            let end = self.starts[list + 1] as usize;
            for index in start..end {
                let item = self.items[index];
                self.items[kept] = item;
                let seen = std::mem::replace(&mut last_seen_in[item as usize], list as u32);
                kept += usize::from(seen != list as u32);
            }
            start = end;
            self.starts[list + 1] = kept as u32;
        }
    }

    #[inline]
    pub fn get(&self, list: usize) -> &[u32] {
        &self.items[self.starts[list] as usize..self.starts[list + 1] as usize]
    }
}
