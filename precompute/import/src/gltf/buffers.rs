//! A glTF's buffers and the views into them. One that is missing or damaged is a fault only when it is used.

use std::borrow::Cow;
use std::collections::HashMap;
use std::sync::OnceLock;

use base64::Engine;

use super::accessor::Accessor;
use super::json::{Root, lookup};
use super::meshopt;
use crate::damage;
use crate::error::{Fault, Parsed, quoted};
use crate::files::Folder;
use crate::limits::{self, Limit};

pub struct Buffers<'a> {
    pub root: Root,
    /// What the whole file may unpack to.
    pub budget: Limit,
    embedded: Option<Cow<'a, [u8]>>,
    contents: Vec<Parsed<Vec<u8>>>,
    /// For each buffer with a URI, an index into `contents`.
    sources: Vec<Option<usize>>,
    /// For each view.
    unpacked: Vec<OnceLock<Parsed<Vec<u8>>>>,
}

impl<'a> Buffers<'a> {
    pub fn load(
        root: Root,
        file_size: usize,
        embedded: Option<&'a [u8]>,
        folder: &mut Folder,
    ) -> Parsed<Self> {
        let (mut contents, mut by_uri) = (Vec::new(), HashMap::new());
        let mut sources = Vec::new();
        for buffer in &root.buffers {
            sources.push(buffer.uri.as_deref().map(|uri| {
                *by_uri.entry(uri).or_insert_with(|| {
                    contents.push(fetch(uri, folder));
                    contents.len() - 1
                })
            }));
        }
        let size = file_size + contents.iter().flatten().map(Vec::len).sum::<usize>();
        let budget = limits::unpacked_bytes(size, limits::MESH_RATIO);
        let packed = root
            .buffer_views
            .iter()
            .filter_map(|v| v.extensions.meshopt.as_ref());
        let sizes = packed.map(|view| view.count.saturating_mul(view.byte_stride) as u64);
        budget.check(sizes.fold(0, u64::saturating_add))?;
        Ok(Self {
            budget,
            embedded: embedded.map(Cow::Borrowed),
            contents,
            sources,
            unpacked: vec![OnceLock::new(); root.buffer_views.len()],
            root,
        })
    }

    /// For an animation, which outlives the file's bytes.
    pub fn into_owned(self) -> Buffers<'static> {
        Buffers {
            embedded: self.embedded.map(|bytes| bytes.into_owned().into()),
            root: self.root,
            budget: self.budget,
            contents: self.contents,
            sources: self.sources,
            unpacked: self.unpacked,
        }
    }

    /// A view's bytes, and its stride: 0 where its elements touch.
    pub fn view(&self, index: usize) -> Parsed<(&[u8], usize)> {
        let view = lookup(&self.root.buffer_views, index, "buffer view")?;
        let bytes = match &view.extensions.meshopt {
            None => self.span(view.buffer, view.byte_offset, view.byte_length),
            Some(packed) => {
                let unpacked = self.unpacked[index].get_or_init(|| {
                    let bytes = self.span(packed.buffer, packed.byte_offset, packed.byte_length)?;
                    meshopt::decode(bytes, packed)
                });
                unpacked.as_deref().map_err(Fault::clone)
            }
        };
        let bytes = bytes.map_err(|fault| fault.within("buffer view", index))?;
        Ok((bytes, view.byte_stride))
    }

    /// Refuses an accessor whose `last` elements lie among zeros that run on to the end of its buffer.
    pub fn check_written(&self, index: usize, accessor: &Accessor, last: usize) -> Parsed<()> {
        let declared = &self.root.accessors[index];
        let view = declared
            .buffer_view
            .map(|view| &self.root.buffer_views[view]);
        let view =
            view.filter(|view| view.extensions.meshopt.is_none() && declared.sparse.is_none());
        let Some((view, first)) = view.zip(accessor.count.checked_sub(last)) else {
            return Ok(());
        };
        let from = view.byte_offset + declared.byte_offset + first * accessor.stride;
        let rest = &self.whole(view.buffer)?[from..];
        match rest.iter().all(|&byte| byte == 0) {
            true => Err(damage::unwritten(from).within("buffer", view.buffer)),
            false => Ok(()),
        }
    }

    fn whole(&self, buffer: usize) -> Parsed<&[u8]> {
        match *lookup(&self.sources, buffer, "buffer")? {
            Some(source) => self.contents[source].as_deref().map_err(Fault::clone),
            None => self
                .embedded
                .as_deref()
                .filter(|_| buffer == 0)
                .ok_or_else(|| {
                    Fault::whole(format!(
                        "buffer {buffer} has no data: the file may be cut short"
                    ))
                }),
        }
    }

    fn span(&self, buffer: usize, offset: usize, length: usize) -> Parsed<&[u8]> {
        let bytes = self.whole(buffer)?;
        let span = bytes.get(offset..).and_then(|rest| rest.get(..length));
        span.ok_or_else(|| {
            Fault::whole(format!(
                "{length} bytes from {offset} are wanted, but buffer {buffer} has {}: it may be cut short",
                bytes.len()
            ))
        })
    }
}

fn fetch(uri: &str, folder: &mut Folder) -> Parsed<Vec<u8>> {
    if uri.starts_with("data:") {
        let data = uri
            .split_once(',')
            .map_or("", |(_, data)| data)
            .trim_end_matches('=');
        let bytes = base64::engine::general_purpose::STANDARD_NO_PAD.decode(data);
        return bytes
            .map_err(|error| Fault::whole(format!("a buffer's base64 is damaged: {error}")));
    }
    let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
    let bytes = folder.read(&name);
    bytes.map_err(|error| Fault::whole(format!("{} cannot be read: {error}", quoted(&*name))))
}
