//! Keeps what does not depend on the camera from one view to the next.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Values by key, each with the number of the latest view that has used it.
pub(crate) struct Memo<K, V>(Mutex<FxHashMap<K, Entry<V>>>);

struct Entry<V> {
    value: Arc<OnceLock<Arc<V>>>,
    view: u64,
}

impl<K, V> Default for Memo<K, V> {
    fn default() -> Self {
        Self(Mutex::default())
    }
}

impl<K: Eq + Hash, V> Memo<K, V> {
    fn entries(&self) -> MutexGuard<'_, FxHashMap<K, Entry<V>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    fn slot(&self, key: K, view: u64) -> Arc<OnceLock<Arc<V>>> {
        let mut entries = self.entries();
        let entry = entries.entry(key).or_insert_with(|| Entry {
            value: Arc::default(),
            view,
        });
        entry.view = entry.view.max(view);
        entry.value.clone()
    }

    /// Other threads wait for `make`, so it must not use the thread pool.
    pub fn get(&self, key: K, view: u64, make: impl FnOnce() -> V) -> Arc<V> {
        let slot = self.slot(key, view);
        slot.get_or_init(|| Arc::new(make())).clone()
    }

    /// As [`Self::get`], but nothing is kept if `make` gives up, and no thread waits for another.
    pub fn try_get(&self, key: K, view: u64, make: impl FnOnce() -> Option<V>) -> Option<Arc<V>> {
        let slot = self.slot(key, view);
        let value = slot.get().cloned().or_else(|| make().map(Arc::new))?;
        Some(slot.get_or_init(|| value).clone())
    }

    /// Forgets the values that no view from this one on has used.
    pub fn forget_before(&self, view: u64) {
        self.entries().retain(|_, entry| entry.view >= view);
    }
}
