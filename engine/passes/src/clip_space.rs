use drypoint_cache::Model;
use drypoint_lines::View;
use glam::{BVec3, DMat4, DVec3, DVec4, Vec2};

/// The step in depth that gets eq. 4's full emphasis, as a share of the model's diagonal.
const FULL_STEP: f64 = 0.012;

/// The map from view space to clip space.
#[derive(Clone, Copy)]
pub(crate) struct ClipSpace {
    pub view: View,
    pub to_clip: DMat4,
    pub near: f64,
    /// As [`Model::size`].
    pub diagonal: f64,
    /// The depths of the nearest and farthest corners of the model's box.
    depths: [f64; 2],
    /// The box on the page round the model's.
    pub covered: [Vec2; 2],
    /// The depth at which closeness is 0 in a parallel view, and at which w is 1 in perspective.
    pub far: f64,
}

impl ClipSpace {
    pub fn new(view: &View, model: &Model) -> Self {
        let bounds = model.bounds;
        let corners = (0..8).map(|k| {
            let upper = BVec3::new(k & 1 != 0, k & 2 != 0, k & 4 != 0);
            view.to_view(DVec3::select(upper, bounds[1], bounds[0]))
        });
        let placed = corners.map(|corner| view.project(corner).extend(corner.z));
        let [low, high] = placed.fold([DVec3::MAX, DVec3::MIN], |[low, high], corner| {
            [low.min(corner), high.max(corner)]
        });
        let depths = [low.z, high.z];
        let covered = match view.is_perspective() && low.z <= 0.0 {
            true => [Vec2::ZERO, view.size.as_vec2()],
            false => [low, high].map(|corner| corner.truncate().as_vec2()),
        };
        let diagonal = model.size().max(f64::MIN_POSITIVE);
        let margin = 0.01 * diagonal;
        let near = view
            .near(model.subject)
            .max(depths[0] - margin)
            .max(f64::MIN_POSITIVE);
        let far = depths[1].max(near) + margin;
        let (focal, centre) = (view.focal, view.centre);
        let to_clip = if view.is_perspective() {
            let z = DVec4::new(centre.x, centre.y, 0.0, 1.0);
            DMat4::from_cols(DVec4::X * focal, DVec4::Y * focal, z, DVec4::Z * near) / far
        } else {
            let origin = DVec4::new(centre.x, centre.y, far / (far - near), 1.0);
            DMat4::from_cols(
                DVec4::X * focal,
                DVec4::Y * focal,
                DVec4::Z / (near - far),
                origin,
            )
        };
        Self {
            view: *view,
            to_clip,
            near,
            diagonal,
            depths,
            covered,
            far,
        }
    }

    pub fn depth(&self, closeness: f32) -> f64 {
        match self.view.is_perspective() {
            true => self.near / f64::from(closeness),
            false => self.far - f64::from(closeness) * (self.far - self.near),
        }
    }

    /// The step in depth that gets the full emphasis, in the file's units.
    pub fn full_step(&self) -> f64 {
        FULL_STEP * self.diagonal
    }

    /// The closeness of the far and the near side of the model's box.
    pub fn closeness_range(&self) -> Vec2 {
        Vec2::new(
            self.closeness(self.depths[1]),
            self.closeness(self.depths[0]),
        )
    }

    /// The inverse of [`Self::depth`].
    pub fn closeness(&self, depth: f64) -> f32 {
        let clip = self.to_clip * DVec4::new(0.0, 0.0, depth.max(self.near), 1.0);
        (clip.z / clip.w) as f32
    }

    /// The coefficients of a step in closeness that stands for `perspective` or `parallel`.
    pub fn either(&self, perspective: f64, parallel: f64) -> Vec2 {
        if self.view.is_perspective() {
            Vec2::new(perspective as f32, 0.0)
        } else {
            Vec2::new(0.0, (parallel / (self.far - self.near)) as f32)
        }
    }
}
