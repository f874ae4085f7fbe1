//! The disk: a model's own file, and the side files that it names.

use std::borrow::Cow;
use std::io::{self, Read};
use std::path::Path;

use crate::error::{Fault, ImportError, Parsed};
use crate::limits;

/// Is shown each side file with the very bytes that are parsed, or `None` if it could not be read.
pub type SideFileObserver<'a> = dyn FnMut(&Path, Option<&[u8]>) + 'a;

/// A model's bytes, for [`parse`](crate::parse). Refuses anything but a regular file.
pub fn load(path: &Path) -> Result<Vec<u8>, ImportError> {
    read_regular(path).map_err(|error| Fault::whole(error).in_file(path))
}

fn read_regular(path: &Path) -> io::Result<Vec<u8>> {
    // Asked before opening, which would wait for ever on a pipe.
    let metadata = path.metadata()?;
    if metadata.is_dir() {
        return Err(io::Error::other("this is a folder, not a file"));
    }
    if !metadata.is_file() {
        return Err(io::Error::other("this is not a regular file"));
    }
    let (size, most) = (metadata.len(), limits::FILE_BYTES.most);
    if size > most {
        return Err(io::Error::other(format!(
            "the file has {size} bytes: the limit is {most}"
        )));
    }
    let mut bytes = Vec::new();
    bytes.try_reserve_exact(size as usize)?;
    // The system's own files may claim to be empty and never end.
    let file = std::fs::File::open(path)?;
    file.take(size).read_to_end(&mut bytes)?;
    Ok(bytes)
}

/// The contents of a gzip file, or else the bytes as they are: a browser may unpack a download and
/// leave its name.
pub(crate) fn unpacked(bytes: &[u8]) -> Parsed<Cow<'_, [u8]>> {
    if !bytes.starts_with(b"\x1f\x8b\x08") {
        return Ok(bytes.into());
    }
    let limit = limits::unpacked_bytes(bytes.len(), limits::ZIP_RATIO);
    let mut contents = Vec::new();
    let mut decoder = flate2::bufread::MultiGzDecoder::new(bytes).take(limit.most + 1);
    decoder.read_to_end(&mut contents).map_err(|error| {
        Fault::whole(format!(
            "the gzip data is damaged or cut short ({error}): download or compress the file again"
        ))
    })?;
    limit.check(contents.len() as u64)?;
    Ok(contents.into())
}

/// The folder in which a model's side files are looked for.
pub(crate) struct Folder<'a, 'b> {
    path: &'a Path,
    observer: &'a mut SideFileObserver<'b>,
}

impl<'a, 'b> Folder<'a, 'b> {
    pub fn of(model: &'a Path, observer: &'a mut SideFileObserver<'b>) -> Self {
        Self {
            path: model.parent().unwrap_or(Path::new("")),
            observer,
        }
    }

    pub fn read(&mut self, name: &str) -> io::Result<Vec<u8>> {
        let name = name.replace('\\', "/");
        // Windows opens a network share for a path that begins with two slashes.
        if name.starts_with("//") || name.contains("://") {
            return Err(io::Error::other("only files on the local disk are read"));
        }
        let path = self.path.join(name);
        let bytes = read_regular(&path);
        (self.observer)(&path, bytes.as_deref().ok());
        bytes
    }
}
