//! Keeps what does not depend on the camera from one view to the next.

use std::hash::Hash;
use std::sync::{Arc, Mutex, MutexGuard, OnceLock, PoisonError};

use rustc_hash::FxHashMap;

/// Values by key, each of which is forgotten once a whole view has gone by without it.
pub(crate) struct Memo<K, V>(Mutex<FxHashMap<K, Entry<V>>>);

struct Entry<V> {
    value: Arc<OnceLock<Arc<V>>>,
    is_used: bool,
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

    fn slot(&self, key: K) -> Arc<OnceLock<Arc<V>>> {
        let mut entries = self.entries();
        let entry = entries.entry(key).or_insert_with(|| Entry {
            value: Arc::default(),
            is_used: true,
        });
        entry.is_used = true;
        entry.value.clone()
    }

    /// Other threads wait for `make`, so it must not use the thread pool.
    pub fn get(&self, key: K, make: impl FnOnce() -> V) -> Arc<V> {
        self.slot(key).get_or_init(|| Arc::new(make())).clone()
    }

    /// As [`Self::get`], but nothing is kept if `make` gives up, and no thread waits for another.
    pub fn try_get(&self, key: K, make: impl FnOnce() -> Option<V>) -> Option<Arc<V>> {
        let slot = self.slot(key);
        let value = slot.get().cloned().or_else(|| make().map(Arc::new))?;
        Some(slot.get_or_init(|| value).clone())
    }

    pub fn start_view(&self) {
        self.entries()
            .retain(|_, entry| std::mem::take(&mut entry.is_used));
    }
}
