//! The unions of properties over several edges: the paper's section 3.5.2.

use drypoint_cache::{InstanceId, LineKinds};

use crate::{ViewEdgeId, ViewMap};

impl ViewMap {
    /// The union of the edges' natures.
    pub fn all_kinds(&self, edges: impl IntoIterator<Item = ViewEdgeId>) -> LineKinds {
        let kinds = edges.into_iter().map(|id| self.edge(id).kinds);
        kinds.fold(LineKinds::default(), |all, kinds| all | kinds)
    }

    /// The union of the edges' occluders, in order of index.
    pub fn all_occluders(&self, edges: impl IntoIterator<Item = ViewEdgeId>) -> Vec<InstanceId> {
        sorted_set(
            edges
                .into_iter()
                .flat_map(|id| self.occluders(id).iter().copied()),
        )
    }

    /// The union of the edges' occludees, in order of index.
    pub fn all_occludees(&self, edges: impl IntoIterator<Item = ViewEdgeId>) -> Vec<InstanceId> {
        sorted_set(edges.into_iter().filter_map(|id| self.occludee(id)))
    }
}

pub(super) fn sorted_set(instances: impl IntoIterator<Item = InstanceId>) -> Vec<InstanceId> {
    let mut set = Vec::from_iter(instances);
    set.sort_unstable();
    set.dedup();
    set
}
