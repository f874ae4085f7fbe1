//! For each face of a cluster, the band of the page that it lies in, along its longest side. The
//! octagon of a long, thin, slanted face is mostly empty, and its band is not.

use drypoint_cache::Cluster;
use glam::{Vec2, Vec4};

/// Four faces: the unit normals of their bands, and where each begins and ends along its normal.
#[derive(Clone, Copy, Default)]
struct Four {
    normal: [Vec4; 2],
    range: [Vec4; 2],
}

pub(super) struct Bands([Four; Cluster::MOST_FACES / 4]);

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
        self.0[group] = Four {
            normal,
            range: [a.min(b).min(c), a.max(b).max(c)],
        };
    }

    /// Those of `faces`, a bit for each, whose bands come within `margin` of a segment.
    #[inline]
    pub fn meeting(&self, faces: u128, ends: [Vec2; 2], margin: f32) -> u128 {
        let (mut left, mut meeting) = (faces, 0);
        while left != 0 {
            let first = left.trailing_zeros() & !3;
            let Four { normal, range } = &self.0[first as usize / 4];
            let [a, b] = ends.map(|end| normal[0] * end.x + normal[1] * end.y);
            let meets = a.max(b).cmpge(range[0] - margin) & a.min(b).cmple(range[1] + margin);
            meeting |= u128::from(meets.bitmask()) << first;
            left &= !(0xf << first);
        }
        faces & meeting
    }
}
