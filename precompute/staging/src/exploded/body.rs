//! A placed part, and whether another stands in its way.
//!
//! Coordinates are the model's, moved to its middle and divided by its size.

use std::sync::Arc;

use glam::{Affine3A, Vec3A};

use super::bvh::{Bounds, Ray};
use super::shape::{SAME_DIRECTION, SAMPLES, Sample, Shape};

/// A pin and its hole are cut into different facets, so they overlap a little. An overlap is let
/// pass if it is within this share of the narrower part's width, and that of the thinner's thickness.
const PLAY_BY_WIDTH: f32 = 0.012;
const PLAY_BY_THICKNESS: f32 = 0.15;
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

    /// Of its first `count` samples, those that would run into `other`.
    fn stopped(
        &self,
        other: &Self,
        direction: Vec3A,
        count: usize,
    ) -> impl Iterator<Item = Sample> {
        let play = self.play.min(other.play);
        let (right, up) = direction.any_orthonormal_pair();
        let asides = [Vec3A::ZERO, right, -right, up, -up].map(|side| side * play);
        // The ray starts a little early, to meet a face that the sample touches. A face that it
        // leaves through so soon is one that the sample is about to clear.
        let is_stopped = move |start: Vec3A| {
            let ray = Ray::new(start - direction * play, direction, f32::INFINITY);
            other.is_hit(&ray, |distance, enters| enters || distance > 2.0 * play)
        };
        self.samples(count).filter(move |sample| {
            sample.normal.dot(direction) > LEAST_FACING
                && asides
                    .iter()
                    .all(|aside| is_stopped(sample.position + aside))
        })
    }

    /// Whether it would run into `other`, or deeper into it, on its way along `direction`.
    pub fn is_blocked_by(&self, other: &Self, direction: Vec3A) -> bool {
        let mut own = self.stopped(other, direction, usize::MAX);
        own.next().is_some() || other.stopped(self, -direction, usize::MAX).next().is_some()
    }

    /// How much of what it shows towards `direction` would run into `other`, from 0 to 1.
    pub fn blocked_share(&self, other: &Self, direction: Vec3A) -> f32 {
        const COUNT: usize = SAMPLES / 2;
        let facing = |sample: Sample| sample.normal.dot(direction).max(0.0);
        let shown: f32 = self.samples(COUNT).map(facing).sum();
        self.stopped(other, direction, COUNT)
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

    /// Wide enough for the clearance round a bolt.
    pub fn contact_reach(&self) -> f32 {
        4.0 * self.play
    }
}
