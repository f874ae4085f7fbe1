//! Rays through a pixel, for the properties that look in front of a line or behind it.

use drypoint_cache::InstanceId;
use glam::{DVec2, DVec3};
use robust::{Coord, orient2d};

use super::Occluders;
use super::boxes::Window;
use crate::stage::Stage;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub depth: f64,
    pub instance: InstanceId,
}

impl Occluders {
    /// Calls `visit` for each face that covers `pixel` at a depth before `far`, in no order.
    pub fn cast(&self, stage: &Stage, pixel: DVec2, far: f64, mut visit: impl FnMut(Hit)) {
        let window = Window::of_box([pixel; 2], far);
        self.near(&window, &mut |patch| {
            for face in patch.octagons(stage).meeting([pixel; 2], 0.0, far) {
                let instance = patch.instance;
                let depth = depth_under(stage, pixel, stage.face(instance, face).1);
                if let Some(depth) = depth.filter(|depth| (stage.near..far).contains(depth)) {
                    visit(Hit { depth, instance });
                }
            }
        });
    }

    /// The first face that covers `pixel` beyond the depth `from`.
    pub fn first_hit(&self, stage: &Stage, pixel: DVec2, from: f64) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        self.cast(stage, pixel, f64::INFINITY, |hit| {
            if hit.depth > from && first.is_none_or(|first| hit.depth < first.depth) {
                first = Some(hit);
            }
        });
        first
    }
}

/// The depth at which the line of sight through `pixel` meets a triangle in view space. The corners
/// are sheared so that the line is the z axis, and the exact signs that follow leave no crack
/// between neighbours.
fn depth_under(stage: &Stage, pixel: DVec2, corners: [DVec3; 3]) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| {
        let DVec3 { x, y, .. } = corner - stage.unproject(pixel, corner.z);
        Coord { x, y }
    });
    let area = |from, to| orient2d(from, to, Coord { x: 0.0, y: 0.0 });
    let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
    let inside = (weights.min_element() < 0.0) != (weights.max_element() > 0.0);
    inside.then(|| weights.dot(corners.map(|corner| corner.z).into()) / weights.element_sum())
}
