use bytemuck::{Pod, Zeroable};
use glam::{Vec2, Vec3};
use half::f16;
use rkyv::{Archive, Deserialize, Serialize};

use crate::{Array, Lines, PackedNormal};

/// A scale of smoothing. Each level is twice as wide as the one below.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Level(pub i8);

impl Level {
    /// The default width of the smoothing on the page, in pixels of a picture 1080 high.
    pub const USUAL_PIXELS: f32 = 2.0;
    /// Smoothed more than this, a part is a blob with nothing to draw but its contour.
    const WIDEST: f32 = -3.0;
    /// Below this share of an edge's length, curvature shows the triangles and not the form.
    const LEAST_EDGE_SHARE: f32 = 0.35;

    /// The standard deviation of the smoothing, in the part's coordinates.
    pub fn sigma(self) -> f32 {
        f32::from(self.0).exp2()
    }

    /// The levels that give a smoothing of `sigma` on a part with edges of
    /// [this length](crate::Geometry::smooth_edge). `None` where no curvature shows at that scale.
    pub fn blend(edge: f32, sigma: f32) -> Option<Blend> {
        let wanted = sigma.max(edge * Self::LEAST_EDGE_SHARE).log2().max(-24.0);
        let fine = wanted.floor();
        (wanted < Self::WIDEST).then(|| Blend {
            levels: [Self(fine as i8), Self(fine as i8 + 1)],
            share: wanted - fine,
            sharpness: sigma / wanted.exp2(),
            weight: (Self::WIDEST - wanted).min(1.0),
        })
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Blend {
    pub levels: [Level; 2],
    /// Of the wider level.
    pub share: f32,
    /// The smoothing asked for, as a share of that given: below 1 where the mesh is too coarse.
    pub sharpness: f32,
    /// Falls from 1 to 0 as the part becomes too small for curvature lines.
    pub weight: f32,
}

impl Blend {
    /// With just the nearer level, at all but a narrow band of zooms. It is for curvature that is
    /// computed in every frame, where a second level costs as much again.
    pub fn narrowed(self) -> Self {
        /// The width of the band, in octaves.
        const BAND: f32 = 0.2;
        let share = (self.share - 0.5) / BAND + 0.5;
        let (levels, share) = match share {
            ..=0.0 => ([self.levels[0]; 2], 0.0),
            1.0.. => ([self.levels[1]; 2], 0.0),
            _ => (self.levels, share),
        };
        Self {
            levels,
            share,
            ..self
        }
    }
}

/// The surface's second- and third-order shape at one [`Level`].
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Shape {
    /// One for each vertex.
    pub curvature: Array<Curvature>,
    /// Ridges and valleys.
    pub lines: Lines,
    /// How busy the surface is: the [`Jet::slope`] that a fifth of it exceeds.
    pub relief: f32,
}

/// The shape of the surface at a point, as harmonics of the angle θ in its tangent plane. Lengths
/// are in units of the level's sigma, and a convex surface has positive curvature.
///
/// The normal curvature towards θ is `mean + deviator · (cos 2θ, sin 2θ)`, and its derivative
/// towards θ is `slope · (cos θ, sin θ) + skew · (cos 3θ, sin 3θ)`.
#[derive(Clone, Copy, Debug, Default)]
pub struct Jet {
    pub normal: Vec3,
    pub mean: f32,
    pub deviator: Vec2,
    pub slope: Vec2,
    pub skew: Vec2,
}

impl Jet {
    /// No axis or diagonal, so that no modelled surface faces it exactly.
    pub const REFERENCE: Vec3 = Vec3::new(0.2673, 0.5917, 0.7606);
    /// A curvature line across which the surface turns by this many radians in one sigma has
    /// importance one half.
    pub const MIDDLE_TURN: f32 = 0.05;
    /// A crest counts as no sharper than this many times the fall of curvature to its sides. So a
    /// cylinder, whose crests only noise places, has none.
    pub const PEAK_WORTH: f32 = 14.0;
    /// The share of a turn by which the estimate wavers where the true curvature is even.
    pub const PEAK_NOISE: f32 = 0.025;

    /// The directions θ = 0 and θ = 90° at a vertex. They follow its unsmoothed normal, so the
    /// jets of two levels can be blended number by number.
    #[inline]
    pub fn frame(vertex_normal: Vec3, normal: Vec3) -> [Vec3; 2] {
        let u = vertex_normal.cross(Self::REFERENCE);
        let u = (u - normal * normal.dot(u)).normalize_or(Vec3::X);
        [u, normal.cross(u)]
    }
}

/// A packed [`Jet`].
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, Pod, Zeroable)]
pub struct Curvature {
    pub normal: PackedNormal,
    /// As half floats: the mean, the deviator, and the scale of `derivatives`.
    pub halves: [u16; 4],
    /// The slope and the skew, in 127ths of that scale.
    pub derivatives: [i8; 4],
}

impl From<Curvature> for Jet {
    fn from(packed: Curvature) -> Self {
        let [mean, x, y, scale] = packed.halves.map(|bits| f16::from_bits(bits).to_f32());
        let [a, b, c, d] = packed
            .derivatives
            .map(|byte| f32::from(byte) / 127.0 * scale);
        Self {
            normal: packed.normal.get(),
            mean,
            deviator: Vec2::new(x, y),
            slope: Vec2::new(a, b),
            skew: Vec2::new(c, d),
        }
    }
}

/// How much each vertex stands out from its surroundings, from 0 to 1.
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Saliency {
    pub values: Array<f32>,
}
