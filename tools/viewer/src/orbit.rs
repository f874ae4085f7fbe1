//! The camera as the mouse moves it: a turntable about a pivot.

use drypoint_lines::{Camera, Projection, View};
use drypoint_studio::{DEFAULT_FOV, Extent, NamedView, Viewport};
use glam::{DQuat, DVec2, DVec3, UVec2};

/// The height of the view stays within these multiples of the model's radius.
const HEIGHTS: [f64; 2] = [1e-5, 1e3];
/// A drag of the picture's height turns the model by this many radians.
const TURN: f64 = 1.25 * std::f64::consts::PI;

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Orbit {
    /// Its target is the pivot.
    pub camera: Camera,
    /// The axis of the turntable.
    pub up: DVec3,
    /// The last perspective's, to come back to.
    fov: f64,
}

/// Half the height that a perspective spans at distance 1.
fn slope(fov: f64) -> f64 {
    (fov.to_radians() / 2.0).tan()
}

impl Orbit {
    pub fn new(camera: Camera, up: DVec3) -> Self {
        let fov = match camera.projection {
            Projection::Perspective { fov } => fov,
            Projection::Parallel { .. } => DEFAULT_FOV,
        };
        let up = up.normalize();
        Self { camera, up, fov }
    }

    pub fn is_parallel(&self) -> bool {
        matches!(self.camera.projection, Projection::Parallel { .. })
    }

    pub fn forward(&self) -> DVec3 {
        (self.camera.target - self.camera.eye).normalize()
    }

    fn right(&self) -> DVec3 {
        self.forward().cross(self.camera.up).normalize()
    }

    /// The height of the view at the pivot, in the file's units.
    fn height(&self) -> f64 {
        match self.camera.projection {
            Projection::Perspective { fov } => {
                2.0 * slope(fov) * self.camera.eye.distance(self.camera.target)
            }
            Projection::Parallel { height } => height,
        }
    }

    /// Places the eye so that the view is `height` high at `pivot`.
    fn aim(&mut self, pivot: DVec3, forward: DVec3, height: f64, extent: &Extent) {
        let distance = match &mut self.camera.projection {
            Projection::Perspective { fov } => height / (2.0 * slope(*fov)),
            Projection::Parallel { height: own } => {
                *own = height;
                extent.standoff(pivot)
            }
        };
        (self.camera.eye, self.camera.target) = (pivot - forward * distance, pivot);
    }

    /// `drag` is in heights of the picture. The view stops at the poles.
    pub fn turn(&mut self, drag: DVec2, extent: &Extent) {
        let (forward, right) = (self.forward(), self.right());
        let from_top = forward.cross(self.up).length().atan2(-forward.dot(self.up));
        let pitch = (drag.y * TURN).clamp(from_top - std::f64::consts::PI, from_top);
        let rotation =
            DQuat::from_axis_angle(self.up, -drag.x * TURN) * DQuat::from_axis_angle(right, -pitch);
        self.aim(
            self.camera.target,
            rotation * forward,
            self.height(),
            extent,
        );
        let is_level = right.dot(self.up).abs() < 1e-4;
        self.camera.up = match is_level && self.forward().cross(self.up).length() > 0.01 {
            true => self.up,
            false => rotation * right.cross(forward),
        };
    }

    /// What is as deep as the pivot follows `drag`, which is in heights of the picture.
    pub fn pan(&mut self, drag: DVec2, extent: &Extent) {
        let (forward, right, height) = (self.forward(), self.right(), self.height());
        let shift = (right.cross(forward) * drag.y - right * drag.x) * height;
        self.aim(self.camera.target + shift, forward, height, extent);
    }

    /// Moves the pivot along the line of sight to the depth of `point`. The picture stays as it is.
    pub fn focus(&mut self, point: DVec3) {
        let forward = self.forward();
        self.camera.target = self.camera.eye + forward * forward.dot(point - self.camera.eye);
    }

    /// Enlarges by `factor`, and keeps `anchor`, which is as deep as the pivot, on its pixel.
    pub fn zoom(&mut self, factor: f64, anchor: DVec3, extent: &Extent) {
        let (before, [least, most]) = (self.height(), HEIGHTS.map(|h| h * extent.radius));
        let height = (before / factor).clamp(least.min(before), most.max(before));
        let pivot = anchor + (self.camera.target - anchor) * (height / before);
        self.aim(pivot, self.forward(), height, extent);
    }

    /// Brings `point` to the middle, and turns about it from now on.
    pub fn centre_on(&mut self, point: DVec3, extent: &Extent) {
        self.focus(point);
        self.aim(point, self.forward(), self.height(), extent);
    }

    /// Things at the pivot keep their size.
    pub fn set_parallel(&mut self, is_parallel: bool, extent: &Extent) {
        let height = self.height();
        self.camera.projection = match is_parallel {
            true => Projection::Parallel { height },
            false => Projection::Perspective { fov: self.fov },
        };
        self.aim(self.camera.target, self.forward(), height, extent);
    }

    pub fn fit(&mut self, size: UVec2, extent: &Extent) {
        self.fit_along((self.forward(), self.camera.up), size, extent);
    }

    pub fn look_from(&mut self, view: NamedView, size: UVec2, extent: &Extent) {
        self.fit_along(view.directions(self.up), size, extent);
    }

    fn fit_along(&mut self, (forward, up): (DVec3, DVec3), size: UVec2, extent: &Extent) {
        let fov = (!self.is_parallel()).then_some(self.fov);
        self.camera = extent.fit(forward, up, fov, &Viewport::new(size));
    }

    pub fn is_looking_from(&self, view: NamedView) -> bool {
        let (forward, up) = view.directions(self.up);
        let right = forward.cross(up).normalize();
        self.forward().abs_diff_eq(forward, 1e-6) && self.right().abs_diff_eq(right, 1e-6)
    }

    pub fn view(&self, size: UVec2) -> Option<View> {
        View::new(self.camera, size).ok()
    }

    /// The camera in as few digits as move nothing by a thousandth of a pixel.
    pub fn rounded(&self, size: UVec2) -> Camera {
        let round = |value: f64, step: f64| {
            let decimals = (-step.log10()).ceil().max(0.0) as usize;
            format!("{value:.decimals$}").parse().unwrap_or(value) + 0.0
        };
        let share = 1e-3 / f64::from(size.y);
        let (camera, step) = (self.camera, share * self.height());
        Camera {
            eye: camera.eye.map(|value| round(value, step)),
            target: camera.target.map(|value| round(value, step)),
            up: camera.up.map(|value| round(value, share)),
            projection: match camera.projection {
                Projection::Parallel { height } => Projection::Parallel {
                    height: round(height, step),
                },
                perspective => perspective,
            },
        }
    }
}

#[cfg(test)]
mod tests {
    use drypoint_cache::Model;

    use super::*;

    const SIZE: UVec2 = UVec2::new(800, 600);
    const FAR: DVec3 = DVec3::new(5e6, -2e6, 100.0);

    /// Tries a perspective and a parallel view of a model in survey coordinates.
    fn each(check: impl Fn(Orbit, &Extent)) {
        let model = Model {
            bounds: [FAR - 1.0, FAR + 1.0],
            ..Model::default()
        };
        let camera = Camera {
            eye: FAR + DVec3::new(3.0, -6.0, 2.0),
            target: FAR,
            up: DVec3::Z,
            projection: Projection::Perspective { fov: 40.0 },
        };
        for is_parallel in [false, true] {
            let mut orbit = Orbit::new(camera, DVec3::Z);
            orbit.set_parallel(is_parallel, &Extent::of(&model));
            check(orbit, &Extent::of(&model));
        }
    }

    fn pixel(camera: Camera, point: DVec3) -> DVec2 {
        let view = View::new(camera, SIZE).unwrap();
        view.project(view.to_view(point))
    }

    #[test]
    fn zooming_keeps_the_point_under_the_cursor() {
        each(|mut orbit, extent| {
            let point = FAR + DVec3::new(0.7, -0.5, 0.4);
            let (before, height) = (pixel(orbit.camera, point), orbit.height());
            for _ in 0..20 {
                orbit.focus(point);
                orbit.zoom(1.3, point, extent);
            }
            assert!(orbit.height() < height / 100.0);
            assert!(pixel(orbit.camera, point).distance(before) < 0.01);
            assert!(pixel(orbit.rounded(SIZE), point).distance(before) < 0.01);
        });
    }

    #[test]
    fn the_model_follows_the_mouse() {
        each(|mut orbit, extent| {
            let near = FAR - orbit.forward();
            orbit.turn(DVec2::new(0.05, 0.05), extent);
            assert!(
                pixel(orbit.camera, near)
                    .cmpgt(DVec2::new(410.0, 310.0))
                    .all()
            );
            orbit.pan(DVec2::new(0.1, -0.2), extent);
            assert!(pixel(orbit.camera, FAR).distance(DVec2::new(460.0, 180.0)) < 1e-3);
        });
    }

    #[test]
    fn turning_stops_at_the_poles_and_comes_back_upright() {
        each(|mut orbit, extent| {
            for (drag, forward) in [(3.0, -1.0), (3.0, -1.0), (-3.0, 1.0)] {
                orbit.turn(DVec2::new(0.1, drag), extent);
                assert!(orbit.forward().abs_diff_eq(DVec3::Z * forward, 1e-6));
                assert!(orbit.view(SIZE).is_some());
            }
            orbit.turn(DVec2::new(0.0, 0.3), extent);
            assert_eq!(orbit.camera.up, DVec3::Z);
        });
    }
}
