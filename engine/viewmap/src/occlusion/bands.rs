//! For each face of a cluster, the band of the page that it lies in, along its longest side. The
//! octagon of a long, thin, slanted face is mostly empty, and its band is not.

use drypoint_cache::Cluster;
use drypoint_lanes::{Floats, LANES};
use fearless_simd::prelude::*;
use glam::{Vec2, Vec4};

/// For sixteen faces at a time: x and y of the unit normals of their bands, and where each begins
/// and ends along its normal.
#[repr(align(64))]
pub(super) struct Bands([[[f32; LANES]; 4]; Cluster::MOST_FACES / LANES]);

impl Bands {
    pub fn new() -> Box<Self> {
        Box::new(Self(Default::default()))
    }

    /// `corners` holds x and y for each corner of the four faces of a group.
    #[inline]
    pub fn set(&mut self, group: usize, corners: [[Vec4; 2]; 3]) {
        let side = |k: usize| {
            let [from, to] = [corners[k], corners[(k + 1) % 3]];
            let [x, y] = [to[0] - from[0], to[1] - from[1]];
            [x, y, x * x + y * y]
        };
        let longer = |a: [Vec4; 3], b: [Vec4; 3]| {
            std::array::from_fn(|k| Vec4::select(a[2].cmpgt(b[2]), a[k], b[k]))
        };
        let [x, y, squared] = longer(longer(side(0), side(1)), side(2));
        // A face that is a point gets a normal of zero, and then meets everything.
        let shrink = (squared + f32::MIN_POSITIVE).map(f32::sqrt).recip();
        let normal = [y * shrink, -x * shrink];
        let [a, b, c] = corners.map(|[x, y]| x * normal[0] + y * normal[1]);
        let values = [normal[0], normal[1], a.min(b).min(c), a.max(b).max(c)];
        for (sixteen, four) in self.0[4 * group / LANES].iter_mut().zip(values) {
            four.write_to_slice(&mut sixteen[4 * group % LANES..]);
        }
    }

    /// A bit for each face whose band comes within `margin` of a segment.
    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, [from, to]: [Vec2; 2], margin: f32) -> u128 {
        let mut meeting = 0;
        for (group, [x, y, low, high]) in self.0.iter().enumerate() {
            let (x, y) = (
                Floats::load_array_ref(simd, x),
                Floats::load_array_ref(simd, y),
            );
            let (a, b) = (x * from.x + y * from.y, x * to.x + y * to.y);
            let meets = (a.max(b) + margin).simd_ge(Floats::load_array_ref(simd, low))
                & (a.min(b) - margin).simd_le(Floats::load_array_ref(simd, high));
            meeting |= u128::from(meets.to_bitmask()) << (LANES * group);
        }
        meeting
    }
}
