use std::ops::Deref;
use std::sync::Arc;

use bytemuck::Pod;

/// An immutable flat array. Cloning shares it. Hot loops should borrow the slice once.
#[derive(Clone, Debug)]
pub struct Array<T: Pod>(Arc<Vec<T>>);

impl<T: Pod> Default for Array<T> {
    fn default() -> Self {
        Vec::new().into()
    }
}

impl<T: Pod> From<Vec<T>> for Array<T> {
    fn from(items: Vec<T>) -> Self {
        Self(Arc::new(items))
    }
}

impl<T: Pod> Deref for Array<T> {
    type Target = [T];

    fn deref(&self) -> &[T] {
        &self.0
    }
}
