//! How dark each sample is: a matte surface under one distant light, with shadows and cavities.

use drypoint_cache::{InstanceId, Model};
use drypoint_lines::{View, surface_color};
use drypoint_marks::luma;
use glam::{DVec3, Vec2, Vec3, Vec4};

use crate::buffer::{Buffer, Texel};
use crate::shadow::ShadowMap;

/// The share of the light that comes from the eye, so that a form still shows inside a shadow.
const FILL_LIGHT: f32 = 0.2;
/// Reflected light comes from across the page, and by this much from the eye's side.
const REFLECTED_FROM_EYE: f64 = 0.5;
/// How dark a full shadow on the ground is. Any darker would merge with the model's own shade.
const GROUND_SHADOW: f32 = 0.6;
/// How far a cavity's walls are looked for, as a share of the model's size on the page.
const CAVITY_REACH: f32 = 0.1;
/// A wall counts once the sine of its rise is above this, so that facets and grain do not.
const LEAST_RISE: f32 = 0.12;
/// The mean rise at which a cavity is as dark as it gets.
const DEEPEST_RISE: f32 = 0.3;
/// Each sample looks at so many others, and each of 4 by 4 neighbours at different ones.
const PROBES: usize = 4;
/// In samples: the blur that merges those neighbours.
const CAVITY_BLUR: f32 = 3.0;

/// The light that tone follows.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Lighting {
    /// Towards the light, not zero: x to the right, y up and z towards the eye.
    pub direction: DVec3,
    /// From 0 to 1: how much of the light a cast shadow takes.
    pub shadows: f32,
    /// From 0 to 1: how dark the deepest cavity is.
    pub cavities: f32,
    /// From 0 to 1: how much light comes back into the shade from the other side.
    pub reflected: f32,
    /// From 0 to 1: how far the colours of materials and vertices darken the surface.
    pub colors: f32,
    /// In pixels: the radius over which tone is smoothed.
    pub softness: f32,
    /// Whether the model stands on a ground that takes its shadow.
    pub ground: bool,
}

impl Default for Lighting {
    fn default() -> Self {
        Self {
            direction: DVec3::new(-0.5, 0.6, 0.6),
            shadows: 1.0,
            cavities: 0.6,
            reflected: 0.0,
            colors: 0.0,
            softness: 2.0,
            ground: false,
        }
    }
}

impl Lighting {
    /// The unit direction of the light in view space.
    pub(crate) fn towards(&self) -> DVec3 {
        (self.direction * DVec3::new(1.0, -1.0, -1.0)).normalize_or(DVec3::NEG_Z)
    }
}

/// The unit direction from a point in view space to the eye.
#[inline]
fn to_eye(view: &View, point: DVec3) -> Vec3 {
    match view.is_perspective() {
        true => -point.as_vec3().normalize_or_zero(),
        false => Vec3::NEG_Z,
    }
}

/// For each sample, from 0 in full light to 1 in the dark. `model` is without the ground, and
/// `size` is its size in pixels.
pub(crate) fn darkness(
    model: &Model,
    buffer: &Buffer,
    lighting: &Lighting,
    ground: Option<InstanceId>,
    size: f32,
) -> Vec<f32> {
    let towards = lighting.towards();
    let back = (-towards.truncate().normalize_or_zero()).extend(-REFLECTED_FROM_EYE);
    let back = back.normalize().as_vec3();
    let (shadows, cavities) = rayon::join(
        || (lighting.shadows > 0.0).then(|| ShadowMap::new(model, buffer, towards))?,
        || (lighting.cavities > 0.0).then(|| cavities(buffer, CAVITY_REACH * size / buffer.pitch)),
    );
    let mut values = buffer.map(0.0, |at, texel| {
        let (point, index) = (
            buffer.point(at, texel),
            at.y as usize * buffer.width + at.x as usize,
        );
        let facing = texel.normal.dot(towards.as_vec3()).max(0.0);
        let shadows = shadows.as_ref().filter(|_| facing > 0.0);
        let lit = shadows.map_or(1.0, |map| map.light_at(point, texel.normal.into()));
        let shadow = lighting.shadows * (1.0 - lit);
        let open = 1.0 - cavities.as_ref().map_or(0.0, |depths| depths[index]) * lighting.cavities;
        if Some(texel.instance) == ground {
            return 1.0 - (1.0 - GROUND_SHADOW * shadow) * (1.0 - (1.0 - open) * shadow.max(0.3));
        }
        let fill = texel.normal.dot(to_eye(&buffer.view, point)).max(0.0);
        let direct = (1.0 - FILL_LIGHT) * facing * (1.0 - shadow) + FILL_LIGHT * fill;
        let reflected = lighting.reflected * texel.normal.dot(back).max(0.0).powi(2);
        let light = direct + reflected * (1.0 - direct);
        let color = (lighting.colors > 0.0)
            .then(|| surface_color(model, &buffer.view, (texel.instance, texel.face), point))
            .flatten();
        let pigment = color.map_or(0.0, |color| 1.0 - luma(Vec4::from(color)));
        1.0 - light * open * (1.0 - lighting.colors * pigment)
    });
    if lighting.softness > 0.0 {
        buffer.blur(&mut values, lighting.softness / buffer.pitch);
    }
    values
}

/// From 0 in the open to 1 deep in a hollow, by how far the surface within `reach` samples rises
/// above each sample's tangent plane (McGuire and others 2011).
fn cavities(buffer: &Buffer, reach: f32) -> Vec<f32> {
    const COUNT: usize = 16 * PROBES;
    const GOLDEN_ANGLE: f32 = 2.399_963;
    /// Bayer's order, so that any few neighbours look at near and far alike.
    const TURNS: [usize; 16] = [0, 8, 2, 10, 12, 4, 14, 6, 3, 11, 1, 9, 15, 7, 13, 5];
    let spiral = |k: usize| {
        let radius = 1.5 + reach * ((k as f32 + 0.5) / COUNT as f32).powf(1.5);
        (Vec2::from_angle(GOLDEN_ANGLE * k as f32) * radius).round()
    };
    // A sample's probes are worked out side by side, one in each lane of a vector.
    let probes = TURNS.map(|turn| {
        let steps: [Vec2; PROBES] = std::array::from_fn(|k| spiral(turn + 16 * k));
        let lanes = |axis: usize| Vec4::from(steps.map(|step| step[axis]));
        (steps.map(|step| step.as_ivec2()), lanes(0), lanes(1))
    });
    let view = &buffer.view;
    // How much wider a sample is for each unit of depth.
    let spread = (view.pixel_size(1.0) - view.pixel_size(0.0)) as f32;
    let mut depths = buffer.map(0.0, |at, texel: &Texel| {
        let (steps, right, down) = probes[(at.y as usize % 4) * 4 + at.x as usize % 4];
        let z = Vec4::from(steps.map(|step| buffer.depth_at(at + step))) - texel.depth;
        let width = view.pixel_size(buffer.depth(texel)) as f32;
        let (widths, ray) = (
            width + z * spread,
            (at.as_vec2() + 0.5 - view.centre.as_vec2()) * spread,
        );
        let (x, y) = (right * widths + z * ray.x, down * widths + z * ray.y);
        let squared = x * x + y * y + z * z;
        let height = x * texel.normal.x + y * texel.normal.y + z * texel.normal.z;
        let sine = height / squared.map(f32::sqrt);
        // A wall twice as far off as the reach is another object, and counts for half.
        let rise = (sine - LEAST_RISE) / (1.0 + squared / (2.0 * reach * width).powi(2));
        // Paper is endlessly far off, and gives no number.
        let rise = Vec4::select(rise.cmpgt(Vec4::ZERO), rise, Vec4::ZERO);
        rise.element_sum() / (PROBES as f32 * DEEPEST_RISE)
    });
    buffer.blur(&mut depths, CAVITY_BLUR);
    depths.iter_mut().for_each(|depth| *depth = depth.min(1.0));
    depths
}
