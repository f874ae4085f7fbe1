//! The body of a binary PLY. Rows that are all one size are read in parallel.

use glam::{DVec3, Vec3};
use rayon::prelude::*;

use super::header::{COLOR, Element, Header, Kind, NORMAL, POSITION, Property, Scalar, UNUSED};
use super::{Rows, Values, color};
use crate::error::{Fault, Parsed, Place};
use crate::piece::Piece;
use crate::{RawMesh, damage};

/// Rows that are checked while they are still in the processor's cache.
const BATCH: usize = 2048;
/// The bytes of a triangle's row. Twice so many zeros are no faces, and so many left over may be one.
const FACE_BYTES: usize = 13;

/// `header_end` is the line break after `end_header`.
pub fn read<const BIG: bool>(
    bytes: &[u8],
    header_end: usize,
    header: &Header,
) -> Parsed<Vec<Piece>> {
    let is_crlf = bytes[header_end..].starts_with(b"\r\n");
    let at = bytes.len().min(header_end + 1 + usize::from(is_crlf));
    let mut body = Body::<BIG> { bytes, at };
    let mut pieces = Vec::new();
    for element in &header.elements {
        let mesh = match element.kind {
            Kind::Vertex => body.regular_vertices(element),
            Kind::Face => body.regular_triangles(element, header.vertices),
            _ => None,
        };
        let mut rows = Rows::new(header);
        match mesh {
            Some(mesh) => rows.piece.mesh = mesh,
            None => (0..element.rows).try_for_each(|_| {
                let start = body.at;
                let is_face = matches!(element.kind, Kind::Face | Kind::Strips);
                if is_face && bytes[start..].starts_with(&[0; 2 * FACE_BYTES]) {
                    return Err(damage::unwritten(start));
                }
                let read = rows.read(element, &mut body);
                read.map_err(|fault| fault.or_place(Place::Byte(start)))
            })?,
        }
        pieces.push(rows.piece);
    }
    let rest = &bytes[body.at..];
    if rest.len() >= FACE_BYTES && !damage::is_padding(rest) {
        return Err(damage::left_over(body.at, rest.len()));
    }
    Ok(pieces)
}

struct Body<'a, const BIG: bool> {
    bytes: &'a [u8],
    at: usize,
}

/// The value at the start of `bytes`, if they are enough.
#[inline(always)]
fn value<const BIG: bool>(bytes: &[u8], of: Scalar) -> Option<f64> {
    macro_rules! read {
        ($type:ty) => {
            match BIG {
                true => <$type>::from_be_bytes(*bytes.first_chunk()?) as f64,
                false => <$type>::from_le_bytes(*bytes.first_chunk()?) as f64,
            }
        };
    }
    Some(match of {
        Scalar::I8 => read!(i8),
        Scalar::U8 => read!(u8),
        Scalar::I16 => read!(i16),
        Scalar::U16 => read!(u16),
        Scalar::I32 => read!(i32),
        Scalar::U32 => read!(u32),
        Scalar::I64 => read!(i64),
        Scalar::F32 => read!(f32),
        Scalar::F64 => read!(f64),
    })
}

/// The three 32-bit words at `offset` in a row.
#[inline(always)]
fn words<const BIG: bool>(row: &[u8], offset: usize) -> [u32; 3] {
    let words: [u32; 3] = bytemuck::pod_read_unaligned(&row[offset..offset + 12]);
    words.map(if BIG { u32::from_be } else { u32::from_le })
}

impl<const BIG: bool> Values for Body<'_, BIG> {
    #[inline]
    fn number(&mut self, of: Scalar) -> Parsed<f64> {
        let cut_short = || Fault::at(self.at, "the file is cut short, or has a wrong count");
        let value = value::<BIG>(&self.bytes[self.at..], of).ok_or_else(cut_short)?;
        self.at += of.size();
        Ok(value)
    }

    #[inline]
    fn integer(&mut self, of: Scalar) -> Parsed<i64> {
        Ok(self.number(of)? as i64)
    }
}

/// Where things lie in an element's first row.
#[derive(Default)]
struct Layout {
    stride: usize,
    slots: [usize; UNUSED + 1],
    /// The offset and size of each list's count.
    counts: Vec<(usize, usize)>,
    /// The offset, type and count of the corners.
    corners: Option<(usize, Scalar, usize)>,
}

impl<'a, const BIG: bool> Body<'a, BIG> {
    /// The first row's layout, and the bytes that the element would fill if every row were like it.
    fn regular(&self, element: &Element) -> Option<(Layout, &'a [u8])> {
        let rest = &self.bytes[self.at..];
        let mut layout = Layout::default();
        for &property in &element.properties {
            match property {
                Property::Value { of, slot } => {
                    layout.slots[slot] = layout.stride;
                    layout.stride += of.size();
                }
                Property::List {
                    count,
                    of,
                    is_corners,
                } => {
                    let length = value::<BIG>(rest.get(layout.stride..)?, count)? as u32 as usize;
                    layout.counts.push((layout.stride, count.size()));
                    layout.stride += count.size();
                    if is_corners {
                        layout.corners = Some((layout.stride, of, length));
                    }
                    layout.stride += length * of.size();
                }
            }
        }
        let bytes = rest.get(..layout.stride.checked_mul(element.rows)?)?;
        Some((layout, bytes))
    }

    fn regular_vertices(&mut self, element: &Element) -> Option<RawMesh> {
        let (layout, bytes) = self.regular(element).filter(|(l, _)| l.counts.is_empty())?;
        let rows = || bytes.par_chunks_exact(layout.stride);
        let slot = |row: &[u8], slot: usize| {
            let value =
                element.slots[slot].and_then(|of| value::<BIG>(&row[layout.slots[slot]..], of));
            value.unwrap_or_default()
        };
        let vector = |row: &[u8], first: usize| {
            DVec3::new(slot(row, first), slot(row, first + 1), slot(row, first + 2))
        };
        let at = layout.slots[POSITION];
        let is_packed = (0..3).all(|axis| {
            let slot = POSITION + axis;
            element.slots[slot] == Some(Scalar::F32) && layout.slots[slot] == at + 4 * axis
        });
        let packed = move |row| Vec3::from(words::<BIG>(row, at).map(f32::from_bits)).as_dvec3();
        let mut mesh = RawMesh {
            positions: match is_packed {
                true => rows().map(packed).collect(),
                false => rows().map(|row| vector(row, POSITION)).collect(),
            },
            ..RawMesh::default()
        };
        if element.has_three(NORMAL) {
            mesh.normals = rows().map(|row| vector(row, NORMAL).as_vec3()).collect();
        }
        if element.has_three(COLOR) {
            mesh.colors = rows().map(|row| color(element, |s| slot(row, s))).collect();
        }
        self.at += bytes.len();
        Some(mesh)
    }

    /// `None` unless every face is a sound triangle; the general reader then says what is wrong.
    fn regular_triangles(&mut self, element: &Element, vertices: usize) -> Option<RawMesh> {
        let (layout, bytes) = self
            .regular(element)
            .filter(|_| !element.has_three(COLOR))?;
        let (offset, Scalar::I32 | Scalar::U32, 3) = layout.corners? else {
            return None;
        };
        let read_batch = |(triangles, rows): (&mut [[u32; 3]], &[u8])| {
            let rows = || rows.chunks_exact(layout.stride);
            for (triangle, row) in triangles.iter_mut().zip(rows()) {
                *triangle = words::<BIG>(row, offset);
            }
            let mut counts = layout.counts.iter().flat_map(|&(at, size)| at..at + size);
            let largest = triangles.as_flattened().iter().copied().fold(0, u32::max);
            (largest as usize) < vertices && counts.all(|at| rows().all(|row| row[at] == bytes[at]))
        };
        let mut triangles = vec![[0; 3]; element.rows];
        let batches = triangles.par_chunks_mut(BATCH);
        let batches = batches.zip(bytes.par_chunks(BATCH.saturating_mul(layout.stride)));
        batches.all(read_batch).then(|| {
            self.at += bytes.len();
            RawMesh {
                triangles,
                ..RawMesh::default()
            }
        })
    }
}
