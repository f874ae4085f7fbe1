//! Lists what lies at each junction, so that a walk along lines need not search for it.

use crate::JunctionId;

#[derive(Default)]
pub(super) struct ByJunction {
    /// Where each junction's items start, and where the last one's end.
    starts: Vec<u32>,
    items: Vec<u32>,
}

impl ByJunction {
    /// `junctions` has one for each item, out of `count`.
    pub fn new(junctions: impl Iterator<Item = JunctionId> + Clone, count: u32) -> Self {
        let mut starts = vec![0; count as usize + 1];
        for junction in junctions.clone() {
            starts[junction.0 as usize + 1] += 1;
        }
        let mut total = 0;
        for start in &mut starts {
            (*start, total) = (total, total + *start);
        }
        // Each junction's place moves on as it is filled, and ends where the next one starts.
        let mut items = vec![0; total as usize];
        for (junction, item) in junctions.zip(0..) {
            let place = &mut starts[junction.0 as usize + 1];
            items[*place as usize] = item;
            *place += 1;
        }
        Self { starts, items }
    }

    /// The indices of the items at a junction, in order.
    pub fn at(&self, junction: JunctionId) -> impl Iterator<Item = usize> {
        let [start, end] = [0, 1].map(|side| self.starts[junction.0 as usize + side] as usize);
        self.items[start..end].iter().map(|&item| item as usize)
    }
}

#[test]
fn each_junction_has_its_own_items_in_order() {
    let listed = ByJunction::new([3, 0, 3, 1, 3].into_iter().map(JunctionId), 5);
    let found = [0, 1, 2, 3, 4].map(|junction| Vec::from_iter(listed.at(JunctionId(junction))));
    assert_eq!(found, [&[1][..], &[3], &[], &[0, 2, 4], &[]]);
}
