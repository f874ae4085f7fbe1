use std::fmt;

use bytemuck::Pod;
use rkyv::{Archive, Deserialize, Serialize};

/// Below this many bytes, one thread hashes faster than several.
const PARALLEL_FROM: usize = 1 << 20;

/// A hash of content and parameters.
#[derive(
    Clone,
    Copy,
    Debug,
    Default,
    PartialEq,
    Eq,
    PartialOrd,
    Ord,
    Hash,
    Archive,
    Serialize,
    Deserialize,
)]
pub struct EntryKey(pub [u8; 32]);

impl EntryKey {
    /// The key of something that is made from this, by the step called `step`.
    pub fn then(&self, step: &str) -> KeyHasher {
        KeyHasher::new(step).with(&self.0)
    }

    pub(crate) fn from_hex(text: &str) -> Option<Self> {
        let hash = blake3::Hash::from_hex(text).ok()?;
        Some(Self(hash.into()))
    }
}

impl fmt::Display for EntryKey {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&blake3::Hash::from(self.0).to_hex())
    }
}

/// Makes an [`EntryKey`] from a sequence of slices.
#[derive(Clone, Debug)]
#[must_use]
pub struct KeyHasher(blake3::Hasher);

impl KeyHasher {
    /// Keys made for different purposes never meet.
    pub fn new(purpose: &str) -> Self {
        Self(blake3::Hasher::new()).with(purpose.as_bytes())
    }

    /// The length counts too, so moving an item from one slice to the next changes the key.
    pub fn with<T: Pod>(mut self, items: &[T]) -> Self {
        let bytes: &[u8] = bytemuck::cast_slice(items);
        self.0.update(&(bytes.len() as u64).to_le_bytes());
        if bytes.len() < PARALLEL_FROM {
            self.0.update(bytes);
        } else {
            self.0.update_rayon(bytes);
        }
        self
    }

    pub fn finish(self) -> EntryKey {
        EntryKey(self.0.finalize().into())
    }
}
