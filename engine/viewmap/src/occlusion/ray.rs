//! Rays through a pixel, for the properties that look in front of a line or behind it.

use drypoint_cache::InstanceId;
use glam::{DVec2, DVec3};
use robust::{Coord, orient2d};

use super::boxes::Window;
use super::{Occluders, Patch};
use crate::scene::Scene;

#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) struct Hit {
    pub depth: f64,
    pub instance: InstanceId,
}

impl Occluders {
    /// Every face that covers `pixel` before the depth `far`, in no order.
    pub fn hits_before(&self, scene: &Scene, pixel: DVec2, far: f64) -> Vec<Hit> {
        let mut found = Vec::new();
        self.near(&Window::of_box([pixel; 2], far), &mut |index| {
            found.extend(hits(scene, &self.patches[index as usize], pixel, far))
        });
        found
    }

    /// Whether any face covers `pixel`.
    pub fn covers(&self, scene: &Scene, pixel: DVec2) -> bool {
        let (window, mut is_hit) = (Window::of_box([pixel; 2], f64::INFINITY), false);
        self.near(&window, &mut |index| {
            let patch = &self.patches[index as usize];
            is_hit = is_hit
                || window.meets(&patch.extent())
                    && hits(scene, patch, pixel, f64::INFINITY).next().is_some();
        });
        is_hit
    }

    /// The first face that covers `pixel` beyond the depth `from`.
    pub fn first_hit(&self, scene: &Scene, pixel: DVec2, from: f64) -> Option<Hit> {
        let mut first: Option<Hit> = None;
        for patch in self.patches_under(pixel) {
            let far = first.map_or(f64::INFINITY, |hit| hit.depth);
            if f64::from(patch.extent().near) < far {
                let beyond = hits(scene, patch, pixel, far).filter(|hit| hit.depth > from);
                first = beyond.min_by(|a, b| a.depth.total_cmp(&b.depth)).or(first);
            }
        }
        first
    }

    fn patches_under(&self, pixel: DVec2) -> impl Iterator<Item = &Patch> {
        let mut patches = Vec::with_capacity(32);
        self.nearest_first(&Window::of_box([pixel; 2], f64::INFINITY), &mut patches);
        patches.into_iter().map(|nearby| self.patch(nearby))
    }
}

fn hits(scene: &Scene, patch: &Patch, pixel: DVec2, far: f64) -> impl Iterator<Item = Hit> {
    let instance = patch.instance;
    let faces = patch.octagons(scene).1.meeting([pixel; 2], 0.0, far);
    let depths =
        faces.filter_map(move |face| depth_under(scene, pixel, scene.face(instance, face).1));
    depths
        .filter(move |depth| (scene.near..far).contains(depth))
        .map(move |depth| Hit { depth, instance })
}

/// The depth at which the line of sight through `pixel` meets a triangle in view space. The corners
/// are sheared so that the line is the z axis, and the exact signs that follow leave no crack
/// between neighbours.
fn depth_under(scene: &Scene, pixel: DVec2, corners: [DVec3; 3]) -> Option<f64> {
    let [a, b, c] = corners.map(|corner| {
        let DVec3 { x, y, .. } = corner - scene.view.lift(pixel, corner.z);
        Coord { x, y }
    });
    let area = |from, to| orient2d(from, to, Coord { x: 0.0, y: 0.0 });
    let weights = DVec3::new(area(b, c), area(c, a), area(a, b));
    let inside = (weights.min_element() < 0.0) != (weights.max_element() > 0.0);
    inside.then(|| weights.dot(corners.map(|corner| corner.z).into()) / weights.element_sum())
}
