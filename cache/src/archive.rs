//! How flat data goes into an rkyv archive, and comes out of it with no copy.

use bytemuck::Pod;
use bytes::Bytes;
use rkyv::rancor::{Failure, Fallible, OptionExt, Strategy};
use rkyv::ser::{Writer, WriterExt};
use rkyv::vec::{ArchivedVec, VecResolver};
use rkyv::with::{ArchiveWith, DeserializeWith, SerializeWith};
use rkyv::{Archive, Deserialize, Place, Serialize};

use crate::Array;

/// Enough for any SIMD vector that an array may hold.
pub(crate) const ALIGNMENT: usize = 16;

/// The archive being read. The arrays that come out of it share it.
pub struct Backing(pub(crate) Bytes);

pub type Reader = Strategy<Backing, Failure>;

fn write_aligned<S>(bytes: &[u8], serializer: &mut S) -> Result<VecResolver, S::Error>
where
    S: Fallible + Writer + ?Sized,
{
    let start = serializer.align(ALIGNMENT)?;
    serializer.write(bytes)?;
    Ok(VecResolver::from_pos(start))
}

impl<T: Pod> Archive for Array<T> {
    type Archived = ArchivedVec<u8>;
    type Resolver = VecResolver;

    fn resolve(&self, resolver: VecResolver, out: Place<Self::Archived>) {
        ArchivedVec::resolve_from_len(self.as_bytes().len(), resolver, out);
    }
}

impl<T: Pod, S: Fallible + Writer + ?Sized> Serialize<S> for Array<T> {
    fn serialize(&self, serializer: &mut S) -> Result<VecResolver, S::Error> {
        write_aligned(self.as_bytes(), serializer)
    }
}

impl<T: Pod + Send> Deserialize<Array<T>, Reader> for ArchivedVec<u8> {
    fn deserialize(&self, reader: &mut Reader) -> Result<Array<T>, Failure> {
        if self.is_empty() {
            return Ok(Array::default());
        }
        Array::from_bytes(reader.0.slice_ref(self)).into_error()
    }
}

/// Archives a small plain value, such as a matrix, as its bytes: `#[rkyv(with = AsBytes)]`.
pub struct AsBytes;

impl<T: Pod> ArchiveWith<T> for AsBytes {
    type Archived = ArchivedVec<u8>;
    type Resolver = VecResolver;

    fn resolve_with(_: &T, resolver: VecResolver, out: Place<Self::Archived>) {
        ArchivedVec::resolve_from_len(size_of::<T>(), resolver, out);
    }
}

impl<T: Pod, S: Fallible + Writer + ?Sized> SerializeWith<T, S> for AsBytes {
    fn serialize_with(value: &T, serializer: &mut S) -> Result<VecResolver, S::Error> {
        write_aligned(bytemuck::bytes_of(value), serializer)
    }
}

impl<T: Pod> DeserializeWith<ArchivedVec<u8>, T, Reader> for AsBytes {
    fn deserialize_with(bytes: &ArchivedVec<u8>, _: &mut Reader) -> Result<T, Failure> {
        bytemuck::try_pod_read_unaligned(bytes).ok().into_error()
    }
}
