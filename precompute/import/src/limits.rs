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
/// Cutting up a concave polygon takes more than linear time.
pub const POLYGON_CORNERS: Limit = limit(100_000, "corners in one polygon");
pub const MATERIALS: Limit = limit(u16::MAX as u64, "materials in one part");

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
