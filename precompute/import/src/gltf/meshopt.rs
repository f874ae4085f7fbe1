//! Buffer views compressed by `EXT_meshopt_compression` or `KHR_meshopt_compression`.

use bytemuck::{Pod, cast_slice, cast_slice_mut};

use super::json::Meshopt;
use crate::error::{Fault, Parsed, quoted};

/// Only what the extension allows reaches the decoder, which assumes it.
pub fn decode(bytes: &[u8], view: &Meshopt) -> Parsed<Vec<u8>> {
    fn flat<T: Pod>(items: Vec<T>) -> Vec<u8> {
        cast_slice(&items).to_vec()
    }
    let (count, stride) = (view.count, view.byte_stride);
    let is_whole = count.is_multiple_of(3);
    let decoded = match (view.mode.as_str(), stride) {
        ("TRIANGLES", 2) if is_whole => meshopt::decode_index_buffer::<u16>(bytes, count)
            .map(flat)
            .ok(),
        ("TRIANGLES", 4) if is_whole => meshopt::decode_index_buffer::<u32>(bytes, count)
            .map(flat)
            .ok(),
        ("INDICES", 2) => meshopt::decode_index_sequence::<u16>(bytes, count)
            .map(flat)
            .ok(),
        ("INDICES", 4) => meshopt::decode_index_sequence::<u32>(bytes, count)
            .map(flat)
            .ok(),
        ("ATTRIBUTES", _) => match vertices(bytes, count, stride) {
            Some(words) => Some(flat(unfilter(words, view)?)),
            None => None,
        },
        _ => None,
    };
    decoded.ok_or_else(|| Fault::whole("its meshopt-compressed data is damaged"))
}

/// The decoder takes a vertex's size from its type.
#[derive(Clone)]
struct Vertex<const WORDS: usize>([u32; WORDS]);

impl<const WORDS: usize> Default for Vertex<WORDS> {
    fn default() -> Self {
        Self([0; WORDS])
    }
}

fn vertices(bytes: &[u8], count: usize, stride: usize) -> Option<Vec<u32>> {
    fn sized<const WORDS: usize>(bytes: &[u8], count: usize) -> Option<Vec<u32>> {
        let vertices = meshopt::decode_vertex_buffer::<Vertex<WORDS>>(bytes, count).ok()?;
        let words: Vec<_> = vertices.into_iter().map(|vertex| vertex.0).collect();
        Some(words.into_flattened())
    }
    macro_rules! by_words {
        ($($words:literal)*) => {
            match stride {
                $(_ if stride == 4 * $words => sized::<$words>(bytes, count),)*
                _ => None,
            }
        };
    }
    by_words!(
        1 2 3 4 5 6 7 8 9 10 11 12 13 14 15 16 17 18 19 20 21 22 23 24 25 26 27 28 29 30 31 32
        33 34 35 36 37 38 39 40 41 42 43 44 45 46 47 48 49 50 51 52 53 54 55 56 57 58 59 60 61 62 63 64
    )
}

fn unfilter(mut words: Vec<u32>, view: &Meshopt) -> Parsed<Vec<u32>> {
    match (view.filter.as_str(), view.byte_stride) {
        ("" | "NONE", _) => {}
        ("OCTAHEDRAL", 4) => meshopt::decode_filter_oct::<i8>(cast_slice_mut(&mut words)),
        ("OCTAHEDRAL", 8) => meshopt::decode_filter_oct::<i16>(cast_slice_mut(&mut words)),
        ("QUATERNION", 8) => meshopt::decode_filter_quat(cast_slice_mut(&mut words)),
        ("EXPONENTIAL", _) => meshopt::decode_filter_exp::<1>(cast_slice_mut(&mut words)),
        ("COLOR", 4) => meshopt::decode_filter_color::<u8>(cast_slice_mut(&mut words)),
        ("COLOR", 8) => meshopt::decode_filter_color::<u16>(cast_slice_mut(&mut words)),
        (filter, stride) => {
            let filter = quoted(filter);
            return Err(Fault::whole(format!(
                "there is no meshopt filter {filter} for a stride of {stride}"
            )));
        }
    }
    Ok(words)
}
