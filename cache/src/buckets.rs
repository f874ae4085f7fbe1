//! A stable counting sort, for keys that are small numbers.

/// Items in order of their keys. Those of one key keep the order in which they came.
#[derive(Default)]
pub struct Buckets<T> {
    /// Where each key's items start, and where the last one's end.
    starts: Vec<u32>,
    items: Vec<T>,
}

impl<T: Copy + Default> Buckets<T> {
    /// Each item comes with its key, which is below `count`.
    #[inline]
    pub fn new(count: usize, keyed: impl Iterator<Item = (usize, T)> + Clone) -> Self {
        let mut starts = vec![0; count + 1];
        keyed.clone().for_each(|(key, _)| starts[key + 1] += 1);
        let mut total = 0;
        for start in &mut starts {
            (*start, total) = (total, total + *start);
        }
        // Each key's place moves on as it is filled, and ends where the next one starts.
        let mut items = vec![T::default(); total as usize];
        keyed.for_each(|(key, item)| {
            items[starts[key + 1] as usize] = item;
            starts[key + 1] += 1;
        });
        Self { starts, items }
    }

    #[inline]
    pub fn get(&self, key: usize) -> &[T] {
        &self.items[self.starts[key] as usize..self.starts[key + 1] as usize]
    }

    pub fn into_items(self) -> Vec<T> {
        self.items
    }
}

#[test]
fn each_key_has_its_own_items_in_order() {
    let buckets = Buckets::new(5, [3, 0, 3, 1, 3].into_iter().zip(0..));
    let found = [0, 1, 2, 3, 4].map(|key| buckets.get(key));
    assert_eq!(found, [&[1][..], &[3], &[], &[0, 2, 4], &[]]);
    assert_eq!(buckets.into_items(), [1, 3, 0, 2, 4]);
}
