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
    /// `expected` is a guess at the number of groups.
    pub fn new(points: impl Iterator<Item = Vec3>, side: f32, expected: usize) -> Self {
        let mut of_cell = FxHashMap::with_capacity_and_hasher(expected, Default::default());
        let per_unit = side.recip();
        let of_point = points.map(|point| {
            let next = of_cell.len() as u32;
            *of_cell.entry(cell_of(point, per_unit)).or_insert(next)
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

/// Counts items while [`Lists`] has no room for them, and then stores them.
pub struct Adder(Lists);

impl Adder {
    #[inline]
    pub fn add(&mut self, list: u32, item: u32) {
        let Lists { starts, items } = &mut self.0;
        if items.is_empty() {
            starts[list as usize + 2] += 1;
        } else {
            items[starts[list as usize + 1] as usize] = item;
            starts[list as usize + 1] += 1;
        }
    }
}

impl Lists {
    /// `each` is called twice, and hands over the same items with the list that each goes in.
    #[inline]
    pub fn new(count: usize, each: impl Fn(&mut Adder)) -> Self {
        let mut adder = Adder(Self {
            starts: vec![0; count + 2],
            items: Vec::new(),
        });
        each(&mut adder);
        let starts = &mut adder.0.starts;
        for list in 2..starts.len() {
            starts[list] += starts[list - 1];
        }
        adder.0.items = vec![0; starts[count + 1] as usize];
        each(&mut adder);
        adder.0.starts.pop();
        adder.0
    }

    /// Which points each group holds.
    pub fn of_groups(groups: &Groups) -> Self {
        Self::new(groups.count(), |lists| {
            (0..)
                .zip(&groups.of_point)
                .for_each(|(point, &group)| lists.add(group, point));
        })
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
