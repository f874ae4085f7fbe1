//! A placed part, and whether another stands in its way.
//!
//! Coordinates are the model's, moved to its middle and divided by its size.

use std::cell::Cell;
use std::sync::Arc;

use glam::{Affine3A, Vec3A};

use super::bvh::{Bounds, Ray};
use super::shape::{SAME_DIRECTION, SAMPLES, Sample, Shape};

/// A pin and its hole are cut into different facets, so they overlap a little. An overlap is let
/// pass if it is within this share of the narrower part's width, and that of the thinner's thickness.
const PLAY_BY_WIDTH: f32 = 0.012;
const PLAY_BY_THICKNESS: f32 = 0.15;
/// A thread, a press fit or a spring clip overlaps by up to this share of the narrower part's width.
const FIT_BY_WIDTH: f32 = 0.2;
/// What a fit lets pass is tried at these shares of its depth, since a wide step can overshoot.
const FIT_STEPS: [f32; 3] = [1.0, 0.5, 0.25];
/// An overlap is tested along two axes, and so may count this many times its depth.
const ASKEW: f32 = 1.5;
/// Parts that are further apart than this share of the model do not touch.
const WIDEST_CLEARANCE: f32 = 0.004;
/// Above what `f32` loses.
const LEAST_PLAY: f32 = 1e-5;
/// A surface whose normal has less than this along a move only slides.
const LEAST_FACING: f32 = 0.1;

pub struct Body {
    pub shape: Arc<Shape>,
    pub to_model: Affine3A,
    to_part: Affine3A,
    pub bounds: Bounds,
    pub centroid: Vec3A,
    /// Its longest side.
    pub size: f32,
    pub area: f32,
    pub axis: Option<Vec3A>,
    pub play: f32,
    /// The deepest overlap that a fit can be.
    pub fit: f32,
}

impl Body {
    pub fn new(shape: Arc<Shape>, to_model: Affine3A, bounds: Bounds) -> Self {
        let scale = to_model.matrix3.x_axis.length();
        let [thickness, width, size] = shape.sides.map(|side| side * scale);
        Self {
            to_part: to_model.inverse(),
            centroid: to_model.transform_point3a(shape.centroid),
            area: shape.area * scale * scale,
            axis: shape.axis.map(|axis| (to_model.matrix3 * axis).normalize()),
            play: (PLAY_BY_WIDTH * width)
                .min(PLAY_BY_THICKNESS * thickness)
                .max(LEAST_PLAY),
            fit: FIT_BY_WIDTH * width,
            shape,
            to_model,
            bounds,
            size,
        }
    }

    /// The directions worth trying, each just before its opposite.
    pub fn directions(&self) -> Vec<Vec3A> {
        let flats = self
            .shape
            .flats
            .iter()
            .map(|&flat| self.to_model.matrix3 * flat);
        let flats: Vec<Vec3A> = flats.collect();
        let along_flats = flats.get(1).map(|second| second.cross(flats[0]));
        let all = self
            .axis
            .into_iter()
            .chain(flats)
            .chain(along_flats)
            .chain(Vec3A::AXES);
        let mut directions: Vec<Vec3A> = Vec::new();
        for direction in all.filter_map(Vec3A::try_normalize) {
            if !directions
                .iter()
                .any(|known| known.dot(direction) > SAME_DIRECTION)
            {
                directions.extend([direction, -direction]);
            }
        }
        directions
    }

    pub fn is_along_axis(&self, direction: Vec3A) -> bool {
        self.axis
            .is_some_and(|axis| axis.dot(direction).abs() > SAME_DIRECTION)
    }

    /// Its area, less whatever is within it or folded up in fins.
    pub fn bulk(&self) -> f32 {
        let [a, b, c] = self
            .shape
            .sides
            .map(|side| side * self.to_model.matrix3.x_axis.length());
        self.area.min(2.0 * (a * b + b * c + c * a))
    }

    /// Whether it is longer than it is wide, as a screw is and a washer is not.
    pub fn is_long(&self) -> bool {
        let [thickness, width, length] = self.shape.sides;
        width / thickness < length / width
    }

    /// The points of it whose trails show this move: its middle, unless it would itself hide that
    /// trail, as a lifted plate does. Then they are its outermost corners, as the eye sees them.
    pub fn trail_starts(&self, moved: Vec3A, to_eye: Vec3A) -> Vec<Vec3A> {
        /// Of corners that are equally far out, this much favours the hindmost.
        const REARWARD: f32 = 0.02;
        let (direction, distance) = moved.normalize_and_length();
        if self.is_along_axis(direction) {
            return vec![self.centroid];
        }
        let Some(across) = moved
            .cross(to_eye)
            .try_normalize()
            .filter(|_| distance < self.size)
        else {
            return vec![self.bounds.middle];
        };
        let outermost = |side: Vec3A| {
            let outward = self.to_model.matrix3.transpose() * (side - direction * REARWARD);
            let corners = self.shape.triangles.as_flattened().iter();
            let corner = corners.max_by(|a, b| a.dot(outward).total_cmp(&b.dot(outward)))?;
            Some(self.to_model.transform_point3a(*corner) + side * self.play)
        };
        [across, -across]
            .into_iter()
            .filter_map(outermost)
            .collect()
    }

    /// The first `count` samples.
    pub fn samples(&self, count: usize) -> impl Iterator<Item = Sample> {
        let turn = self.to_model.matrix3 * self.to_model.matrix3.x_axis.length_recip();
        self.shape
            .samples
            .iter()
            .take(count)
            .map(move |sample| Sample {
                position: self.to_model.transform_point3a(sample.position),
                normal: turn * sample.normal,
            })
    }

    /// As [`Shape::is_hit`].
    pub fn is_hit(&self, ray: &Ray, counts: impl Fn(f32, bool) -> bool) -> bool {
        ray.meets(&self.bounds) && {
            let origin = self.to_part.transform_point3a(ray.origin);
            let own = Ray::new(origin, self.to_part.matrix3 * ray.direction, ray.end);
            self.shape.is_hit(&own, counts)
        }
    }

    /// The overlap to let pass between the two, if they are modelled as overlapping, as a screw is in
    /// a hole of its core's size. It is at most that of a fit, however deep they overlap.
    pub fn overlap_with(&self, other: &Self) -> Option<f32> {
        let mut depths = Vec::from_iter(self.depths_in(other).chain(other.depths_in(self)));
        let is_overlapping = !depths.is_empty();
        depths.retain(|&depth| ASKEW * depth < self.fit.min(other.fit));
        depths.sort_by(f32::total_cmp);
        // The very deepest are where an edge just clips a corner.
        let usual = depths.get(depths.len() * 4 / 5).copied().unwrap_or(0.0);
        is_overlapping.then_some(self.play.min(other.play).max(ASKEW * usual))
    }

    /// How deep its samples lie within `other`, for those that do so by more than their facets would.
    fn depths_in(&self, other: &Self) -> impl Iterator<Item = f32> {
        let is_near = |sample: &Sample| Bounds::of([sample.position]).overlaps(&other.bounds);
        self.samples(usize::MAX)
            .filter(is_near)
            .filter_map(move |sample| {
                let (nearest, is_odd) = (Cell::new((f32::INFINITY, true)), Cell::new(false));
                other.is_hit(
                    &Ray::new(sample.position, -sample.normal, f32::INFINITY),
                    |distance, enters| {
                        is_odd.set(!is_odd.get());
                        if distance < nearest.get().0 {
                            nearest.set((distance, enters));
                        }
                        false
                    },
                );
                let (depth, enters) = nearest.get();
                (is_odd.get() && !enters && depth > self.play.min(other.play) / ASKEW)
                    .then_some(depth)
            })
    }

    /// Of its first `count` samples, those that would run into `other` by more than `play`.
    fn stopped(
        &self,
        other: &Self,
        (direction, play): (Vec3A, f32),
        count: usize,
    ) -> impl Iterator<Item = Sample> {
        let (right, up) = direction.any_orthonormal_pair();
        let early = self.play.min(other.play);
        let steps = FIT_STEPS.map(|share| share * play).into_iter();
        let steps = steps.filter(move |&step| step > early).chain([early]);
        let asides = steps.flat_map(move |step| [right, -right, up, -up].map(|side| side * step));
        let asides = [Vec3A::ZERO].into_iter().chain(asides);
        // The ray starts a little early, to meet a face that the sample touches. A face that it
        // leaves through so soon is one that the sample is about to clear.
        let is_stopped = move |start: Vec3A| {
            let ray = Ray::new(start - direction * early, direction, f32::INFINITY);
            other.is_hit(&ray, |distance, enters| enters || distance > 2.0 * play)
        };
        self.samples(count).filter(move |sample| {
            sample.normal.dot(direction) > LEAST_FACING
                && asides
                    .clone()
                    .all(|aside| is_stopped(sample.position + aside))
        })
    }

    /// Whether it would run into `other`, or deeper into it, on its way along `direction`.
    pub fn is_blocked_by(&self, other: &Self, direction: Vec3A, play: f32) -> bool {
        let mut own = self.stopped(other, (direction, play), usize::MAX);
        let mut others = other.stopped(self, (-direction, play), usize::MAX);
        own.next().is_some() || others.next().is_some()
    }

    /// How much of what it shows towards `direction` would run into `other`, from 0 to 1.
    pub fn blocked_share(&self, other: &Self, direction: Vec3A, play: f32) -> f32 {
        const COUNT: usize = SAMPLES / 2;
        let facing = |sample: Sample| sample.normal.dot(direction).max(0.0);
        let shown: f32 = self.samples(COUNT).map(facing).sum();
        self.stopped(other, (direction, play), COUNT)
            .map(facing)
            .sum::<f32>()
            / shown.max(1.0)
    }

    /// The normals of those of its samples that lie on `other`.
    pub fn contacts(&self, other: &Self) -> impl Iterator<Item = Vec3A> {
        let reach = self.contact_reach();
        let touches = move |sample: &Sample| {
            let start = sample.position - sample.normal * reach;
            other.is_hit(&Ray::new(start, sample.normal, 2.0 * reach), |_, enters| {
                enters
            })
        };
        self.samples(SAMPLES)
            .filter(touches)
            .map(|sample| sample.normal)
    }

    /// Wide enough for the clearance round a bolt, and not for that under a large wheel.
    pub fn contact_reach(&self) -> f32 {
        (4.0 * self.play).min(WIDEST_CLEARANCE)
    }
}
