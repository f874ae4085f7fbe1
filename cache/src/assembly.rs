//! What staging tells a drawing about an assembly, besides its geometry.

use glam::DVec3;

use crate::Instance;

/// The kinds of part in a model, numbered before any part is left out, so that a part has one
/// number in every figure.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Items {
    /// An item's number is its index plus one.
    pub names: Vec<String>,
    /// For each node of [`Model::tree`](crate::Model::tree) that has geometry, what it is part of.
    pub of_node: Vec<Option<ItemCopy>>,
}

/// One of an item's copies. Staging may divide it into several instances.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ItemCopy {
    /// Index into [`Items::names`].
    pub item: usize,
    /// Unique in the model.
    pub copy: usize,
}

impl Items {
    pub fn of(&self, instance: &Instance) -> Option<ItemCopy> {
        *self.of_node.get(*instance.nodes.first()?)?
    }
}

/// The way that a part has moved in an exploded view, in the file's coordinates.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Trail {
    /// Where a point of the part belongs.
    pub from: DVec3,
    /// Where that point is drawn.
    pub to: DVec3,
}
