//! Cuts heavy work into submissions of their own. Windows resets a device that takes two seconds
//! over one, and other systems have such watchdogs too.

use drypoint_gpu::Recorder;
use drypoint_shaders::passes::{AREA_UNIT, Slice};

/// The most work in one submission. The rest of a frame goes over its lines, whose lists are bounded.
#[derive(Clone, Copy, Debug)]
pub struct SliceLimits {
    /// To draw or to search, before culling. No more than 65,535, which one indirect draw can take.
    pub clusters: u32,
    /// Of the large triangles that compute shaders fill, in [`AREA_UNIT`]s.
    pub area: u32,
}

impl Default for SliceLimits {
    /// Eight million triangles, or a quarter of a billion pixels. A device must manage only 4 million
    /// triangles and 140 million pixels in a second.
    fn default() -> Self {
        Self {
            clusters: 65_535,
            area: (1 << 28) / AREA_UNIT,
        }
    }
}

impl SliceLimits {
    /// Records each of `count` slices. One alone shares its submission with the rest of the frame.
    pub(crate) fn record<'a>(
        self,
        r: &mut Recorder<'a>,
        count: u32,
        mut record: impl FnMut(&mut Recorder<'a>, Slice),
    ) {
        for index in 0..count {
            let slice = Slice {
                index,
                count,
                most_area: self.area,
                padding: 0,
            };
            record(r, slice);
            if count > 1 {
                r.submit();
            }
        }
    }
}
