//! Rays through a pixel, for the properties that look in front of a line or behind it. The two
//! rays beside a line pass the same faces, and so share one search.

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
        self.near(&window_round([pixel], far), &mut |index| {
            let patch = &self.patches[index as usize];
            hits(scene, patch, [pixel], far, |_, hit| found.push(hit));
        });
        found
    }

    /// For one pixel, or two that are close together, the first face that covers it beyond the depth `from`.
    pub fn first_hits<const N: usize>(
        &self,
        scene: &Scene,
        pixels: [DVec2; N],
        from: f64,
    ) -> [Option<Hit>; N] {
        let (mut firsts, mut patches) = ([None::<Hit>; N], Vec::with_capacity(32));
        self.nearest_first(&window_round(pixels, f64::INFINITY), &mut patches);
        let depth = |first: Option<Hit>| first.map_or(f64::INFINITY, |hit| hit.depth);
        for patch in patches.into_iter().map(|nearby| self.patch(nearby)) {
            let far = firsts.map(depth).into_iter().fold(0.0, f64::max);
            if f64::from(patch.rough.near) >= far {
                break;
            } else if f64::from(patch.extent().near) < far {
                hits(scene, patch, pixels, far, |ray, hit| {
                    if hit.depth > from && hit.depth < depth(firsts[ray]) {
                        firsts[ray] = Some(hit);
                    }
                });
            }
        }
        firsts
    }
}

fn window_round<const N: usize>(pixels: [DVec2; N], far: f64) -> Window {
    let (first, last) = (pixels[0], pixels[N - 1]);
    Window::of_box([first.min(last), first.max(last)], far)
}

/// Calls `visit` with the number of a pixel, for each face of a patch that covers it before `far`.
fn hits<const N: usize>(
    scene: &Scene,
    patch: &Patch,
    pixels: [DVec2; N],
    far: f64,
    mut visit: impl FnMut(usize, Hit),
) {
    let (instance, (_, octagons)) = (patch.instance, patch.octagons(scene));
    for face in octagons.meeting([pixels[0], pixels[N - 1]], 0.0, far) {
        let (_, corners) = scene.face(instance, face);
        for (ray, pixel) in pixels.into_iter().enumerate() {
            if let Some(depth) = depth_under(scene, pixel, corners)
                && (scene.near..far).contains(&depth)
            {
                visit(ray, Hit { depth, instance });
            }
        }
    }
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
