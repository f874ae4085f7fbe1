//! Boxes on the page with a nearest depth, tested four at a time. They only ever rule things out.

use glam::{DVec2, Mat4, Vec2, Vec4, Vec4Swizzles};

#[derive(Clone, Copy, Debug)]
pub(crate) struct Extent {
    /// Left, top, minus right and minus bottom, so that a union is one minimum.
    pub sides: Vec4,
    pub near: f32,
}

impl Extent {
    pub const EMPTY: Self = Self {
        sides: Vec4::MAX,
        near: f32::MAX,
    };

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

pub(super) const FAN: usize = 16;

/// [`FAN`] extents, in fours: their four sides and their nearest depths.
pub(super) struct Extents([[Vec4; 5]; FAN / 4]);

impl Extents {
    /// At most [`FAN`].
    pub fn new(extents: &[Extent]) -> Self {
        Self(std::array::from_fn(|group| {
            let at = |k: usize| extents.get(4 * group + k).unwrap_or(&Extent::EMPTY);
            let sides =
                Mat4::from_cols(at(0).sides, at(1).sides, at(2).sides, at(3).sides).transpose();
            let near = Vec4::new(at(0).near, at(1).near, at(2).near, at(3).near);
            [sides.x_axis, sides.y_axis, sides.z_axis, sides.w_axis, near]
        }))
    }

    #[inline]
    pub fn union(&self) -> Extent {
        let least = |k: usize| {
            self.0
                .iter()
                .fold(Vec4::MAX, |least, four| least.min(four[k]))
        };
        let sides = Mat4::from_cols(least(0), least(1), least(2), least(3)).transpose();
        Extent {
            sides: sides
                .x_axis
                .min(sides.y_axis)
                .min(sides.z_axis.min(sides.w_axis)),
            near: least(4).min_element(),
        }
    }

    /// A bit for each extent that meets the window.
    #[inline]
    pub fn meeting(&self, window: &Window) -> u32 {
        let limits = window.limits;
        let mut mask = 0;
        for (group, [left, top, right, bottom, near]) in self.0.iter().enumerate() {
            let across = left.cmple(limits.xxxx()) & right.cmple(limits.zzzz());
            let down = top.cmple(limits.yyyy()) & bottom.cmple(limits.wwww());
            mask |= (across & down & near.cmple(Vec4::splat(window.far))).bitmask() << (4 * group);
        }
        if let Some((normal, [low, high])) = window.band
            && mask != 0
        {
            let mut within = 0;
            for (group, &[left, top, right, bottom, _]) in self.0.iter().enumerate() {
                let x = [left * normal.x, right * -normal.x];
                let y = [top * normal.y, bottom * -normal.y];
                let reaches = (x[0].max(x[1]) + y[0].max(y[1])).cmpge(Vec4::splat(low));
                let starts = (x[0].min(x[1]) + y[0].min(y[1])).cmple(Vec4::splat(high));
                within |= (reaches & starts).bitmask() << (4 * group);
            }
            mask &= within;
        }
        mask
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
