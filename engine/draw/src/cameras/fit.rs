//! Cameras that hold a model's vertices tightly.

use drypoint_lines::{Camera, Projection};
use glam::{DVec2, DVec3, UVec2};
use rayon::prelude::*;

use super::Extent;

/// The picture that a camera is fitted to.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewport {
    pub size: UVec2,
    /// The pixels about the middle that the model may fill.
    pub room: DVec2,
    /// Pixels to one of the file's units, for a drawing to scale.
    pub zoom: Option<f64>,
}

impl Viewport {
    /// The share of the shorter side that is left clear on each edge.
    const MARGIN: f64 = 0.05;

    pub fn new(size: UVec2) -> Self {
        let margin = Self::MARGIN * f64::from(size.min_element());
        Self {
            size,
            room: size.as_dvec2() - 2.0 * margin,
            zoom: None,
        }
    }

    /// Half the room, in heights of the picture.
    fn half_room(&self) -> DVec2 {
        self.room / f64::from(self.size.y) / 2.0
    }
}

/// A projection whose height may be still to fit.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(super) enum Lens {
    Perspective(f64),
    Parallel(Option<f64>),
}

/// A line of sight, and the camera's up.
pub(super) type Aim = (DVec3, DVec3);

/// The picture's right and up.
fn page_axes((forward, up): Aim) -> [DVec3; 2] {
    let right = forward.cross(up).normalize_or_zero();
    [right, right.cross(forward)]
}

/// The tangents of the half angles that the model may fill.
fn slopes(fov: f64, viewport: &Viewport) -> DVec2 {
    viewport.half_room() * 2.0 * (fov.to_radians() / 2.0).tan()
}

impl Extent<'_> {
    /// The camera that looks along `forward` and fills the viewport with the model, centred.
    /// `fov` is `None` for a parallel view.
    pub fn fit(&self, forward: DVec3, up: DVec3, fov: Option<f64>, viewport: &Viewport) -> Camera {
        let lens = fov.map_or(Lens::Parallel(None), Lens::Perspective);
        self.fit_freely((forward.normalize(), up), lens, viewport)
    }

    pub(super) fn fit_freely(&self, aim: Aim, lens: Lens, viewport: &Viewport) -> Camera {
        let axes = page_axes(aim);
        let shifts = match lens {
            Lens::Parallel(_) => axes.map(|axis| self.span(axis).iter().sum::<f64>() / 2.0),
            Lens::Perspective(fov) => self.perspective_shifts(aim.0, axes, slopes(fov, viewport)),
        };
        let target = self.middle + axes[0] * shifts[0] + axes[1] * shifts[1];
        self.fit_about(target, &[aim], lens, viewport)[0]
    }

    /// Where the eye must stand along each axis for the model to be centred in the picture.
    fn perspective_shifts(&self, forward: DVec3, axes: [DVec3; 2], slopes: DVec2) -> [f64; 2] {
        // Two planes of this slope that touch the model meet `width / slope` before its middle.
        let wedge = |axis: DVec3, slope: f64| {
            let [left, right] = [-axis, axis].map(|side| self.reach(side - forward * slope));
            ((right - left) / 2.0, (right + left) / 2.0)
        };
        let distances = [0, 1].map(|k| wedge(axes[k], slopes[k]).1 / slopes[k]);
        let distance = distances[0].max(distances[1]).max(1e-6 * self.radius);
        // The axis with room to spare has a narrower wedge, which meets at the same distance.
        [0, 1].map(|k| {
            let slope = (0..4).fold(slopes[k], |slope, _| wedge(axes[k], slope).1 / distance);
            wedge(axes[k], slope).0
        })
    }

    /// Cameras that look at `target` from one distance and at one scale, the tightest at which
    /// each holds the whole model.
    pub(super) fn fit_about(
        &self,
        target: DVec3,
        aims: &[Aim],
        lens: Lens,
        viewport: &Viewport,
    ) -> Vec<Camera> {
        let reach = |direction: DVec3| self.reach(direction) + direction.dot(self.middle - target);
        // The greatest, over the aims and the picture's four sides, of what a side demands.
        let greatest = |demand: &(dyn Fn(DVec3, DVec3, usize) -> f64 + Sync)| {
            let demands = aims.par_iter().with_min_len(16).flat_map_iter(|&aim| {
                let axes = page_axes(aim);
                [0, 1].map(|k| demand(aim.0, axes[k], k).max(demand(aim.0, -axes[k], k)))
            });
            demands.reduce(|| 1e-6 * self.radius, f64::max)
        };
        let (distance, projection) = match lens {
            Lens::Perspective(fov) => {
                let slopes = slopes(fov, viewport);
                let tight = greatest(&|forward, side, k| reach(side / slopes[k] - forward));
                // A needle seen end-on would fit with its tip in the eye.
                let clear = aims
                    .par_iter()
                    .with_min_len(16)
                    .map(|aim| reach(-aim.0) + 0.05 * self.radius);
                (
                    clear.reduce(|| tight, f64::max),
                    Projection::Perspective { fov },
                )
            }
            Lens::Parallel(height) => {
                let fitted = || greatest(&|_, side, k| reach(side) / viewport.half_room()[k]);
                let height = height.unwrap_or_else(fitted);
                (self.standoff(target), Projection::Parallel { height })
            }
        };
        let camera = |&(forward, up): &Aim| Camera {
            eye: target - forward * distance,
            target,
            up,
            projection,
        };
        aims.iter().map(camera).collect()
    }
}
