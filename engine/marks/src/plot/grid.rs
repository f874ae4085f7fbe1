use glam::{IVec2, Vec2};
use rustc_hash::FxHashMap;

/// Numbered things by where they lie.
pub struct Grid {
    cell: f32,
    cells: FxHashMap<IVec2, Vec<u32>>,
}

impl Grid {
    pub fn new(cell: f32) -> Self {
        Self {
            cell,
            cells: FxHashMap::default(),
        }
    }

    /// Of all `points`, with cells that would hold a few each if they were spread evenly.
    pub fn of(points: &[Vec2]) -> Self {
        let low = points.iter().copied().fold(Vec2::INFINITY, Vec2::min);
        let side = points
            .iter()
            .map(|&p| (p - low).max_element())
            .fold(1.0, f32::max);
        let mut grid = Self::new(side / (points.len() as f32).sqrt().max(1.0));
        for (index, &point) in points.iter().enumerate() {
            grid.insert(point, index);
        }
        grid
    }

    fn cell_of(&self, point: Vec2) -> IVec2 {
        (point / self.cell).floor().as_ivec2()
    }

    pub fn insert(&mut self, point: Vec2, index: usize) {
        self.cells
            .entry(self.cell_of(point))
            .or_default()
            .push(index as u32);
    }

    /// Everything within `reach` of `point`, and some things beyond.
    pub fn near(&self, point: Vec2, reach: f32) -> impl Iterator<Item = usize> {
        let (low, high) = (self.cell_of(point - reach), self.cell_of(point + reach));
        let cells =
            (low.y..=high.y).flat_map(move |y| (low.x..=high.x).map(move |x| IVec2::new(x, y)));
        let found = cells.filter_map(|cell| self.cells.get(&cell)).flatten();
        found.map(|&index| index as usize)
    }

    /// The `count` nearest of `points` that are `wanted`, nearest first. That many must exist.
    pub fn nearest(
        &self,
        points: &[Vec2],
        to: Vec2,
        count: usize,
        wanted: impl Fn(usize) -> bool,
    ) -> Vec<usize> {
        let mut reach = self.cell;
        loop {
            let measured = self.near(to, reach).filter(|&index| wanted(index));
            let measured = measured.map(|index| (points[index].distance(to), index));
            let mut found: Vec<_> = measured.filter(|found| found.0 <= reach).collect();
            if found.len() >= count {
                found.sort_unstable_by(|a, b| a.0.total_cmp(&b.0).then(a.1.cmp(&b.1)));
                return found[..count].iter().map(|found| found.1).collect();
            }
            reach *= 2.0;
        }
    }
}
