//! What a posed model knows of the model at rest that it was made from.

use std::any::Any;
use std::collections::{BTreeMap, BTreeSet, HashMap};
use std::fmt;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use glam::DAffine3;

use crate::{EntryKey, Geometry, Part};

/// A pose is one of many, so nothing that belongs to it alone is worth keeping in the store.
#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// The keys of the parts that are the same in every pose.
    pub rigid: Arc<BTreeSet<EntryKey>>,
    /// By the keys of the parts that have been deformed. A part that is in neither has been mended
    /// anew, or changed by staging.
    pub deformed: BTreeMap<EntryKey, Rest>,
    /// For each node of [`Model::tree`](crate::Model::tree), from where its rigid parts are to
    /// where they were at rest. It may be empty.
    pub to_rest: Vec<DAffine3>,
    /// The entries that all the poses share.
    pub held: Held,
}

impl Pose {
    /// The key and the geometry that a rigid or a deformed part has at rest.
    pub fn at_rest<'a>(&'a self, part: &'a Part) -> Option<(EntryKey, &'a Geometry)> {
        match self.deformed.get(&part.key) {
            Some(rest) => Some((rest.key, &rest.geometry)),
            None => (self.rigid.contains(&part.key)).then_some((part.key, &part.geometry)),
        }
    }
}

/// A deformed part at rest. Its vertices and faces are numbered as the deformed part's are.
#[derive(Clone, Debug)]
pub struct Rest {
    pub key: EntryKey,
    pub geometry: Geometry,
    /// From its coordinates to the file's, for its first instance.
    pub transform: DAffine3,
}

/// Entries in memory, which need no disk and no checking. Clones share them.
#[derive(Clone, Default)]
pub struct Held(Arc<Mutex<Entries>>);

type Entries = HashMap<EntryKey, Box<dyn Any + Send>>;

impl Held {
    pub fn get<T: Clone + 'static>(&self, key: EntryKey) -> Option<T> {
        self.entries().get(&key)?.downcast_ref().cloned()
    }

    pub fn insert<T: Send + 'static>(&self, key: EntryKey, value: T) {
        self.entries().insert(key, Box::new(value));
    }

    /// No lock is held while `make` runs, so two threads may both make it.
    pub fn get_or_make<T: Clone + Send + 'static>(
        &self,
        key: EntryKey,
        make: impl FnOnce() -> T,
    ) -> T {
        self.get(key).unwrap_or_else(|| {
            let made = make();
            self.insert(key, made.clone());
            made
        })
    }

    fn entries(&self) -> MutexGuard<'_, Entries> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

impl fmt::Debug for Held {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Held")
    }
}
