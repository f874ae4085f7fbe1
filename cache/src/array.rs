use std::fmt;
use std::marker::PhantomData;
use std::ops::Deref;

use bytemuck::Pod;
use bytes::Bytes;

/// An immutable flat array: a vector, or a range of a store's entry. Cloning shares it.
/// Hot loops should borrow the slice once.
#[derive(Clone)]
pub struct Array<T: Pod> {
    /// A whole number of `T`, aligned for it.
    bytes: Bytes,
    items: PhantomData<T>,
}

impl<T: Pod> Array<T> {
    /// `None` unless `bytes` is a whole number of aligned `T`.
    pub(crate) fn from_bytes(bytes: Bytes) -> Option<Self> {
        bytemuck::try_cast_slice::<u8, T>(&bytes).ok()?;
        let items = PhantomData;
        Some(Self { bytes, items })
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.bytes
    }
}

struct VecBytes<T>(Vec<T>);

impl<T: Pod> AsRef<[u8]> for VecBytes<T> {
    fn as_ref(&self) -> &[u8] {
        bytemuck::cast_slice(&self.0)
    }
}

impl<T: Pod + Send> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self {
            bytes: Bytes::from_owner(VecBytes(items)),
            items: PhantomData,
        }
    }
}

impl<T: Pod + Send> FromIterator<T> for Array<T> {
    fn from_iter<I: IntoIterator<Item = T>>(items: I) -> Self {
        Vec::from_iter(items).into()
    }
}

impl<T: Pod + Send> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    #[inline]
    fn deref(&self) -> &[T] {
        bytemuck::cast_slice(&self.bytes)
    }
}

impl<T: Pod + fmt::Debug> fmt::Debug for Array<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_list().entries(self.iter()).finish()
    }
}
