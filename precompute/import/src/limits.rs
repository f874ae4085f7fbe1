//! What a model may hold. Counts are checked before the memory for them is taken.

use crate::error::{Fault, Parsed};

pub struct Limit {
    pub most: u64,
    pub of: &'static str,
}

const fn limit(most: u64, of: &'static str) -> Limit {
    Limit { most, of }
}

pub const FILE_BYTES: Limit = limit(64 << 30, "bytes in a file");
/// Three half-edges a triangle must be numbered in 32 bits, with room for mending.
pub const TRIANGLES: Limit = limit(500_000_000, "stored triangles and segments");
pub const VERTICES: Limit = limit(3 * TRIANGLES.most, "vertices");
pub const INSTANCED_TRIANGLES: Limit = limit(2_000_000_000, "triangles, counting every instance");
pub const INSTANCES: Limit = limit(1_000_000, "instances");
/// Each time that it is used.
pub const NODES: Limit = limit(10_000_000, "nodes in the scene");
/// Cutting up a concave polygon takes more than linear time.
pub const POLYGON_CORNERS: Limit = limit(100_000, "corners in one polygon");
pub const MATERIALS: Limit = limit(u16::MAX as u64, "materials in one part");

/// Compressed data may unpack to this many bytes, however small its file.
pub const FREE_UNPACKED_BYTES: u64 = 256 << 20;
/// Beyond that, to this many times the size of its file. A 3MF's XML shrinks about ten times.
pub const ZIP_RATIO: u64 = 200;
/// Draco shrinks a very regular mesh a few hundred times.
pub const MESH_RATIO: u64 = 1000;

pub(crate) fn unpacked_bytes(packed: usize, ratio: u64) -> Limit {
    let most = FREE_UNPACKED_BYTES.max(ratio * packed as u64);
    limit(
        most.min(FILE_BYTES.most),
        "bytes when unpacked, too many for a file of this size",
    )
}

impl Limit {
    #[inline]
    pub(crate) fn check(&self, count: u64) -> Parsed<()> {
        if count <= self.most {
            return Ok(());
        }
        let Self { most, of } = self;
        Err(Fault::whole(format!("{count} {of}: the limit is {most}")))
    }
}
