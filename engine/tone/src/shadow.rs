//! Cast shadows, from a picture of the model's depth as the light sees it (Williams 1978).

use drypoint_cache::Model;
use drypoint_lines::{Camera, Projection, View};
use drypoint_surfaces::Surfaces;
use glam::{DAffine3, DVec2, DVec3, IVec2, UVec2};

use crate::buffer::{Buffer, corners_of};

/// The map's texels are this many of the buffer's samples wide, up to so many on a side. Tone is
/// smoothed afterwards, so finer ones would not show.
const TEXEL_SAMPLES: f64 = 2.0;
const LONGEST_SIDE: f64 = 3072.0;
/// In texels: a point is lifted this far off its surface, which would otherwise shade itself.
const LIFT: f64 = 2.0;

pub(crate) struct ShadowMap {
    /// From view space to texels, with depth in texels too.
    to_map: DAffine3,
    /// In the file's units.
    texel: f64,
    size: UVec2,
    depths: Vec<f32>,
}

impl ShadowMap {
    /// Covers the surface in `buffer`. `towards` is the unit direction of the light in view space.
    pub fn new(model: &Model, buffer: &Buffer, towards: DVec3) -> Option<Self> {
        let (view, [low, high]) = (&buffer.view, model.subject);
        let (direction, centre) = (view.rotation.transpose() * towards, low.midpoint(high));
        let camera = Camera {
            eye: centre + direction * low.distance(high),
            target: centre,
            up: direction.any_orthonormal_vector(),
            projection: Projection::Parallel { height: 1.0 },
        };
        let light = View::new(camera, UVec2::ONE).ok()?;
        let to_light = DAffine3 {
            matrix3: light.rotation * view.rotation.transpose(),
            translation: light.to_view(view.camera.eye),
        };
        const STRIDE: usize = 4;
        let (mut low, mut high, mut nearest) = (DVec2::MAX, DVec2::MIN, f64::MAX);
        for (at, texel) in buffer.covered(STRIDE) {
            let point = buffer.point(at, texel);
            let seen = to_light.transform_point3(point).truncate();
            (low, high, nearest) = (low.min(seen), high.max(seen), nearest.min(point.z));
        }
        // A ground or a backdrop reaches far beyond the subject, and would leave it few texels.
        let corners = corners_of(model.subject).map(|corner| light.to_view(corner).truncate());
        low = low.max(corners.into_iter().fold(DVec2::MAX, DVec2::min));
        high = high.min(corners.into_iter().fold(DVec2::MIN, DVec2::max));
        if low.cmpgt(high).any() {
            return None;
        }
        let finest = TEXEL_SAMPLES * view.pixel_size(nearest);
        let texel = finest.max((high - low).max_element() / LONGEST_SIDE);
        let margin = 4.0 * STRIDE as f64;
        let light = View {
            size: ((high - low) / texel + 2.0 * margin).as_uvec2(),
            focal: texel.recip(),
            centre: margin - low / texel,
            ..light
        };
        let depths =
            Surfaces::of_fronts(model, &light).image(f32::MAX, |hit| (hit.depth / texel) as f32);
        Some(Self {
            to_map: DAffine3::from_translation((light.centre + 0.5).extend(0.0))
                * DAffine3::from_scale(DVec3::splat(light.focal))
                * to_light,
            texel,
            size: light.size,
            depths,
        })
    }

    /// From 0 in shadow to 1 in light, for a point and its normal in view space.
    #[inline]
    pub fn light_at(&self, point: DVec3, normal: DVec3) -> f32 {
        let lifted = point + normal * (LIFT * self.texel);
        let place = self.to_map.transform_point3(lifted).as_vec3();
        // The map is shifted by a texel, so that truncation gives the next one.
        let next = place.truncate().as_ivec2();
        let share = place.truncate() - next.as_vec2();
        let is_lit = |x: i32, y: i32| {
            let at = (next - 1 + IVec2::new(x, y)).as_uvec2();
            let is_outside = at.cmpge(self.size).any();
            f32::from(is_outside || self.depths[(at.y * self.size.x + at.x) as usize] > place.z)
        };
        let row = |y: i32| is_lit(0, y) * (1.0 - share.x) + is_lit(1, y) * share.x;
        row(0) * (1.0 - share.y) + row(1) * share.y
    }
}
