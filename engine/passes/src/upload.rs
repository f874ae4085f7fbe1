//! Arrays that lie end to end in one buffer, which later models with the same arrays share.

use std::any::Any;
use std::sync::Arc;

use bytemuck::Pod;
use drypoint_cache::Array;
use drypoint_gpu::{Buffer, Gpu, Result};

#[derive(Clone)]
pub(crate) struct Uploaded {
    pub binding: u32,
    pub buffer: Arc<Buffer>,
    /// The [`Pieces`] that it holds. While they live, no other array has their addresses.
    pieces: Arc<dyn Any + Send + Sync>,
}

#[derive(Clone)]
pub(crate) struct Pieces<T: Pod> {
    arrays: Vec<Array<T>>,
    pub count: u32,
}

impl<T: Pod> Default for Pieces<T> {
    fn default() -> Self {
        Self {
            arrays: Vec::new(),
            count: 0,
        }
    }
}

impl<T: Pod + Send + Sync> Pieces<T> {
    /// Returns where the piece begins.
    pub fn add(&mut self, piece: &Array<T>) -> u32 {
        let first = self.count;
        if !piece.is_empty() {
            self.arrays.push(piece.clone());
        }
        // Too many to count are too many to bind, which `upload` reports.
        self.count = first.saturating_add(piece.len() as u32);
        first
    }

    pub fn slices(&self) -> impl Iterator<Item = &[T]> {
        self.arrays.iter().map(|array| &**array)
    }

    /// Whether they are the very same arrays, and not merely equal ones.
    pub fn are_same(&self, other: &Self) -> bool {
        let [own, others] = [self, other].map(|pieces| pieces.slices().map(std::ptr::from_ref));
        own.eq(others)
    }

    /// One of the `known` buffers, if it holds them already.
    pub fn upload(
        &self,
        (gpu, known): (&Arc<Gpu>, &[Uploaded]),
        binding: u32,
        name: &'static str,
    ) -> Result<Uploaded> {
        let holds_them = |known: &&Uploaded| {
            known.binding == binding
                && (known.pieces.downcast_ref()).is_some_and(|pieces| self.are_same(pieces))
        };
        if let Some(known) = known.iter().find(holds_them) {
            return Ok(known.clone());
        }
        let slices: Vec<_> = self.slices().collect();
        Ok(Uploaded {
            binding,
            buffer: Buffer::with_contents(gpu, name, &slices)?
                .with_texels()?
                .into(),
            pieces: Arc::new(self.clone()),
        })
    }
}
