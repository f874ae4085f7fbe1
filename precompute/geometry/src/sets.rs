//! Disjoint sets, each named by its lowest member.

pub struct Sets(Vec<u32>);

impl Sets {
    pub fn new(count: usize) -> Self {
        Self((0..count as u32).collect())
    }

    #[inline]
    pub fn find(&mut self, mut item: u32) -> u32 {
        while self.0[item as usize] != item {
            let above = self.0[self.0[item as usize] as usize];
            self.0[item as usize] = above;
            item = above;
        }
        item
    }

    #[inline]
    pub fn join(&mut self, a: u32, b: u32) {
        let (a, b) = (self.find(a), self.find(b));
        self.0[a.max(b) as usize] = a.min(b);
    }

    /// Each item's set, numbered from zero in order of first appearance, and how many there are.
    pub fn labels(mut self) -> (Vec<u32>, usize) {
        let mut count = 0;
        for item in 0..self.0.len() {
            // A parent is never higher than its child, so it already holds its label.
            let parent = self.0[item] as usize;
            self.0[item] = if parent == item {
                count
            } else {
                self.0[parent]
            };
            count += u32::from(parent == item);
        }
        (self.0, count as usize)
    }
}
