//! Boxes on the page with a nearest depth, tested sixteen at a time. They only ever rule things out.

use drypoint_lanes::{Floats, LANES};
use fearless_simd::prelude::*;
use glam::{DVec2, Vec2, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// Left, top, minus right and minus bottom, so that a union is one minimum.
    pub sides: Vec4,
    pub near: f32,
}

impl Extent {
    /// Rounded outwards.
    #[inline]
    pub fn new([low, high]: [DVec2; 2], near: f64) -> Self {
        let sides = Vec4::from((low.as_vec2(), -high.as_vec2()));
        Self {
            sides: sides - sides.abs() * f32::EPSILON,
            near: near as f32 * (1.0 - f32::EPSILON),
        }
    }

    pub fn within(self, other: &Self) -> Self {
        Self {
            sides: self.sides.max(other.sides),
            near: self.near.max(other.near),
        }
    }
}

/// A region of the page, and the depth beyond which nothing is of interest.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Window {
    /// What [`Extent::sides`] must not exceed.
    limits: Vec4,
    far: f32,
    /// For a long slanted line: its unit normal, and the band that it covers along that.
    band: Option<(Vec2, [f32; 2])>,
}

impl Window {
    /// Pixels both ways beyond which a line's box is too loose a stand-in for it.
    const SLANTED: f64 = 6.0;

    #[inline]
    pub fn of_box([low, high]: [DVec2; 2], far: f64) -> Self {
        Self {
            limits: -Extent::new([low, high], 0.0).sides.zwxy(),
            far: (far as f32 * (1.0 + f32::EPSILON)).min(f32::MAX / 2.0),
            band: None,
        }
    }

    /// Round the line from `a` to `b`, with `margin` pixels to spare.
    #[inline]
    pub fn of_line([a, b]: [DVec2; 2], margin: f64, far: f64) -> Self {
        let mut window = Self::of_box([a.min(b) - margin, a.max(b) + margin], far);
        if (b - a).abs().min_element() > Self::SLANTED {
            let normal = (b - a).perp().normalize();
            let rounding = 8.0 * f64::from(f32::EPSILON) * a.abs().max(b.abs()).element_sum();
            let band = [-1.0, 1.0].map(|side| (normal.dot(a) + side * (margin + rounding)) as f32);
            window.band = Some((normal.as_vec2(), band));
        }
        window
    }

    #[inline]
    pub fn union(&self, other: &Self) -> Self {
        Self {
            limits: self.limits.max(other.limits),
            far: self.far.max(other.far),
            band: None,
        }
    }

    /// Its width and height added.
    #[inline]
    pub fn girth(&self) -> f32 {
        self.limits.element_sum()
    }

    #[inline]
    pub fn meets(&self, extent: &Extent) -> bool {
        extent.sides.cmple(self.limits).all() & (extent.near <= self.far)
    }
}

pub(super) const FAN: usize = LANES;

/// [`FAN`] extents: their four sides and their nearest depths.
#[repr(align(64))]
pub(super) struct Extents([[f32; FAN]; 5]);

impl Extents {
    /// At most [`FAN`].
    pub fn new(extents: &[Extent]) -> Self {
        let mut rows = [[f32::MAX; FAN]; 5];
        for (lane, extent) in extents.iter().enumerate() {
            let [left, top, right, bottom] = extent.sides.to_array();
            for (row, value) in rows.iter_mut().zip([left, top, right, bottom, extent.near]) {
                row[lane] = value;
            }
        }
        Self(rows)
    }

    pub fn union(&self) -> Extent {
        let [sides @ .., near] = self.0.map(|row| row.into_iter().fold(f32::MAX, f32::min));
        let sides = sides.into();
        Extent { sides, near }
    }

    /// A bit for each extent that meets the window.
    #[inline(always)]
    pub fn meeting<S: Simd>(&self, simd: S, window: &Window) -> u32 {
        let [left, top, right, bottom, near] = &self.0;
        let (left, top) = (
            Floats::load_array_ref(simd, left),
            Floats::load_array_ref(simd, top),
        );
        let (right, bottom) = (
            Floats::load_array_ref(simd, right),
            Floats::load_array_ref(simd, bottom),
        );
        let limits = window.limits;
        let mut meets = left.simd_le(limits.x) & right.simd_le(limits.z);
        meets &= top.simd_le(limits.y) & bottom.simd_le(limits.w);
        meets &= Floats::load_array_ref(simd, near).simd_le(window.far);
        if let Some((normal, [low, high])) = window.band {
            let x = [left * normal.x, right * -normal.x];
            let y = [top * normal.y, bottom * -normal.y];
            meets &= (x[0].max(x[1]) + y[0].max(y[1])).simd_ge(low);
            meets &= (x[0].min(x[1]) + y[0].min(y[1])).simd_le(high);
        }
        meets.to_bitmask() as u32
    }
}

/// The numbers of the bits that are set.
#[inline]
pub(crate) fn bits(mut mask: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let bit = (mask != 0).then(|| mask.trailing_zeros() as usize);
        mask &= mask.wrapping_sub(1);
        bit
    })
}
