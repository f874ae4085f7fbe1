//! One file of the store: a 64-byte header, then an rkyv archive.

use std::fs::File;
use std::io::{self, BufWriter, Read, Seek, Write};

use bytemuck::{Pod, Zeroable};
use bytes::Bytes;
use rkyv::api::high::{HighSerializer, HighValidator};
use rkyv::bytecheck::CheckBytes;
use rkyv::rancor::{BoxedError, Failure};
use rkyv::ser::allocator::ArenaHandle;
use rkyv::ser::writer::IoWriter;
use rkyv::util::AlignedVec;
use rkyv::{Archive, Deserialize, Serialize};
use xxhash_rust::xxh3::{Xxh3Default, xxh3_64};

use crate::archive::{ALIGNMENT, Backing, Reader};
use crate::{EntryKey, Intersections, Lines, Reduced, Saliency, Shape};

const MAGIC: [u8; 8] = *b"drypoint";
/// Of the header and the archive's conventions. What an entry means is a part of its key.
const VERSION: u64 = 1;
/// Smaller entries are read: that is faster, and a process may hold only some 65,000 mappings.
const MAPPED_FROM: u64 = 128 << 10;

/// In the machine's byte order, as the arrays are: on another, the version does not match.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Header {
    magic: [u8; 8],
    version: u64,
    length: u64,
    /// Of the whole archive, since rkyv's validation passes a changed number.
    checksum: u64,
    key: [u8; 32],
}

const _: () = assert!(size_of::<Header>() == 64);

/// Why an entry cannot be used.
#[derive(Debug, thiserror::Error)]
pub enum EntryError {
    #[error(transparent)]
    Io(#[from] io::Error),
    #[error("it is not an entry of this format")]
    Format,
    #[error("it holds another entry than its name says")]
    Key,
    #[error("it is cut short, or too long")]
    Length,
    #[error("its checksum does not match")]
    Checksum,
    #[error("its archive is malformed")]
    Archive,
}

/// Something that the store can hold.
pub trait Stage:
    Archive<Archived: for<'a> CheckBytes<HighValidator<'a, Failure>> + Deserialize<Self, Reader>>
    + for<'a> Serialize<HighSerializer<IoWriter<Summed>, ArenaHandle<'a>, BoxedError>>
    + Sized
{
    /// The extension of its files.
    const NAME: &str;
}

impl Stage for Lines {
    const NAME: &str = "lines";
}

impl Stage for Intersections {
    const NAME: &str = "crossings";
}

impl Stage for Reduced {
    const NAME: &str = "reduced";
}

impl Stage for Saliency {
    const NAME: &str = "saliency";
}

impl Stage for Shape {
    const NAME: &str = "shape";
}

/// A file that keeps a checksum of what is written to it.
pub struct Summed {
    file: BufWriter<File>,
    checksum: Xxh3Default,
}

impl Write for Summed {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        // In pieces that are still in the processor's cache when they are hashed.
        let count = self.file.write(&bytes[..bytes.len().min(1 << 20)])?;
        self.checksum.update(&bytes[..count]);
        Ok(count)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.file.flush()
    }
}

/// Fills an empty file, and gives its length.
pub(crate) fn write<T: Stage>(file: File, key: EntryKey, value: &T) -> io::Result<u64> {
    let mut file = BufWriter::new(file);
    let mut header = Header::zeroed();
    file.write_all(bytemuck::bytes_of(&header))?;
    let checksum = Xxh3Default::new();
    let writer = IoWriter::new(Summed { file, checksum });
    let Summed { mut file, checksum } = rkyv::api::high::to_bytes_in(value, writer)
        .map_err(io::Error::other::<BoxedError>)?
        .into_inner();
    header = Header {
        magic: MAGIC,
        version: VERSION,
        length: file.stream_position()?,
        checksum: checksum.digest(),
        key: key.0,
    };
    file.rewind()?;
    file.write_all(bytemuck::bytes_of(&header))?;
    file.flush()?;
    Ok(header.length)
}

/// The archive in `file`, once every byte of it has been checked.
pub(crate) fn checked_archive(file: &File, key: EntryKey) -> Result<Bytes, EntryError> {
    let mut bytes = contents(file)?;
    let length = bytes.len() as u64;
    if bytes.len() < size_of::<Header>() {
        return Err(EntryError::Length);
    }
    let header: Header = bytemuck::pod_read_unaligned(&bytes.split_to(size_of::<Header>()));
    if (header.magic, header.version) != (MAGIC, VERSION) {
        Err(EntryError::Format)
    } else if header.key != key.0 {
        Err(EntryError::Key)
    } else if header.length != length {
        Err(EntryError::Length)
    } else if header.checksum != xxh3_64(&bytes) {
        Err(EntryError::Checksum)
    } else {
        Ok(bytes)
    }
}

pub(crate) fn read<T: Stage>(file: &File, key: EntryKey) -> Result<T, EntryError> {
    let bytes = checked_archive(file, key)?;
    rkyv::access::<T::Archived, Failure>(&bytes)
        .and_then(|archived| rkyv::api::deserialize_using(archived, &mut Backing(bytes.clone())))
        .map_err(|_| EntryError::Archive)
}

#[expect(unsafe_code, reason = "the one memory map")]
fn contents(mut file: &File) -> io::Result<Bytes> {
    let length = file.metadata()?.len();
    if length < MAPPED_FROM {
        let mut bytes = AlignedVec::<ALIGNMENT>::new();
        bytes.resize(length as usize, 0);
        file.read_exact(&mut bytes)?;
        return Ok(Bytes::from_owner(bytes));
    }
    // SAFETY: an entry is complete before it gets its name, and is never written again. It is
    // only ever unlinked or renamed over, and both leave a mapping whole.
    let map = unsafe { memmap2::MmapOptions::new().populate().map(file)? };
    Ok(Bytes::from_owner(map))
}
