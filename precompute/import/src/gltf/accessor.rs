//! Typed arrays within buffer views: interleaved, quantised or sparse.

use std::collections::HashMap;

use super::buffers::Buffers;
use super::json::{self, lookup};
use crate::error::{Fault, Parsed, quoted};

#[derive(Clone, Copy, PartialEq)]
enum Component {
    I8,
    U8,
    I16,
    U16,
    U32,
    F32,
}

impl Component {
    fn coded(code: u32) -> Parsed<Self> {
        Ok(match code {
            5120 => Self::I8,
            5121 => Self::U8,
            5122 => Self::I16,
            5123 => Self::U16,
            5124 | 5125 => Self::U32,
            5126 => Self::F32,
            _ => return Err(Fault::whole(format!("{code} is not a component type"))),
        })
    }

    fn size(self) -> usize {
        match self {
            Self::I8 | Self::U8 => 1,
            Self::I16 | Self::U16 => 2,
            Self::U32 | Self::F32 => 4,
        }
    }

    #[inline(always)]
    fn read(self, element: &[u8], lane: usize) -> f64 {
        match self {
            Self::I8 => (element[lane] as i8).into(),
            Self::U8 => element[lane].into(),
            Self::I16 => i16::from_le_bytes(element.as_chunks().0[lane]).into(),
            Self::U16 => u16::from_le_bytes(element.as_chunks().0[lane]).into(),
            Self::U32 => u32::from_le_bytes(element.as_chunks().0[lane]).into(),
            Self::F32 => f32::from_le_bytes(element.as_chunks().0[lane]).into(),
        }
    }
}

/// What an accessor's stored integers are divided by, if they stand for fractions.
pub fn full_scale(accessor: &json::Accessor) -> Option<f64> {
    match Component::coded(accessor.component_type)
        .ok()
        .filter(|_| accessor.normalized)?
    {
        Component::I8 => Some(127.0),
        Component::U8 => Some(255.0),
        Component::I16 => Some(32767.0),
        Component::U16 => Some(65535.0),
        Component::U32 | Component::F32 => None,
    }
}

pub struct Accessor<'a> {
    pub count: usize,
    bytes: &'a [u8],
    pub stride: usize,
    component: Component,
    lanes: usize,
    full_scale: Option<f64>,
    /// The elements that a sparse accessor replaces.
    replaced: HashMap<usize, &'a [u8]>,
}

impl<'a> Accessor<'a> {
    /// Checks that it has at least `least` elements, and that all lie within its view.
    pub fn open(buffers: &'a Buffers, index: usize, least: usize) -> Parsed<Self> {
        let accessor = lookup(&buffers.root.accessors, index, "accessor")?;
        let opened = match accessor.count {
            count if count < least => Err(Fault::whole(format!(
                "it has {count} elements, but {least} are needed"
            ))),
            _ => Self::checked(buffers, accessor),
        };
        opened.map_err(|fault| fault.within("accessor", index))
    }

    /// Floats that were decompressed.
    pub fn of_floats(floats: &'a [f32], lanes: usize, full_scale: Option<f64>) -> Self {
        Self {
            count: floats.len() / lanes,
            bytes: bytemuck::cast_slice(floats),
            stride: 4 * lanes,
            component: Component::F32,
            lanes,
            full_scale,
            replaced: HashMap::new(),
        }
    }

    fn checked(buffers: &'a Buffers, accessor: &json::Accessor) -> Parsed<Self> {
        let component = Component::coded(accessor.component_type)?;
        let lanes = match accessor.shape.as_str() {
            "SCALAR" => 1,
            "VEC2" => 2,
            "VEC3" => 3,
            "VEC4" => 4,
            "MAT4" => 16,
            other => {
                return Err(Fault::whole(format!(
                    "its type {} is not a vector",
                    quoted(other)
                )));
            }
        };
        let size = lanes * component.size();
        let (bytes, stride) = match accessor.buffer_view {
            Some(view) => elements(buffers, view, accessor.byte_offset, accessor.count, size)?,
            None => (&[0; 64][..], 0),
        };
        let mut replaced = HashMap::new();
        if let Some(json::Sparse {
            count,
            indices,
            values,
        }) = &accessor.sparse
        {
            let of = Component::coded(indices.component_type)?;
            let (at, step) = elements(
                buffers,
                indices.buffer_view,
                indices.byte_offset,
                *count,
                of.size(),
            )?;
            let (new, stride) = elements(
                buffers,
                values.buffer_view,
                values.byte_offset,
                *count,
                size,
            )?;
            replaced.extend(
                (0..*count).map(|i| (of.read(&at[i * step..], 0) as usize, &new[i * stride..])),
            );
        }
        Ok(Self {
            count: accessor.count,
            bytes,
            stride,
            component,
            lanes,
            full_scale: full_scale(accessor),
            replaced,
        })
    }

    /// An element. Lanes that it lacks are 0, but for a fourth, which is 1.
    #[inline(always)]
    pub fn get<const N: usize>(&self, index: usize) -> [f64; N] {
        let mut element = &self.bytes[index * self.stride..];
        if !self.replaced.is_empty() {
            element = self.replaced.get(&index).unwrap_or(&element);
        }
        // Nearly every file has its vectors so.
        if self.component == Component::F32 && self.full_scale.is_none() && N <= self.lanes {
            let words = &element.as_chunks().0[..N];
            return std::array::from_fn(|lane| f32::from_le_bytes(words[lane]).into());
        }
        let mut values = [0.0; N];
        for (lane, value) in values.iter_mut().enumerate() {
            *value = match self.full_scale {
                _ if lane >= self.lanes => f64::from(lane == 3),
                Some(full) => (self.component.read(element, lane) / full).max(-1.0),
                None => self.component.read(element, lane),
            };
        }
        values
    }
}

/// The bytes from the first of `count` elements on, and their stride.
fn elements<'a>(
    buffers: &'a Buffers,
    view: usize,
    offset: usize,
    count: usize,
    size: usize,
) -> Parsed<(&'a [u8], usize)> {
    let (bytes, stride) = buffers.view(view)?;
    let stride = stride.max(size);
    let needed = count
        .checked_sub(1)
        .map_or(0, |last| last.saturating_mul(stride).saturating_add(size));
    match bytes.get(offset..) {
        Some(rest) if rest.len() >= needed => Ok((rest, stride)),
        _ => Err(Fault::whole(format!(
            "its count of {count} is more than the {} bytes of buffer view {view} can hold",
            bytes.len()
        ))),
    }
}
