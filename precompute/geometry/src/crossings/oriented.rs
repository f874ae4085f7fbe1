//! A tight bound on a run of faces. Long, thin faces that lie across the axes, such as the sides of
//! a finely cut rod, have boxes that all overlap, though the faces come nowhere near each other.

use drypoint_cache::{Face, Vertex};
use drypoint_lanes::{LANES, Vec3s};
use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch};
use glam::{Affine3A, Mat3A, Vec3A};

use super::triangles::FLUSH;
use crate::lanes::{box_round, first_lanes, least_cosine, triangles, unit};

/// A box along the faces' mean normal and their longest edge, and a cone round their normals.
#[derive(Clone, Copy)]
pub struct Oriented {
    /// Orthonormal. The first is the cone's axis.
    axes: Mat3A,
    centre: Vec3A,
    /// Along each axis, from the centre.
    reach: Vec3A,
    /// The cone's half angle, in radians.
    spread: f32,
}

impl Oriented {
    /// There is at least one face.
    pub fn of(faces: &[Face], vertices: &[Vertex]) -> Self {
        dispatch!(Level::new(), simd => Self::measure(simd, faces, vertices))
    }

    #[inline(always)]
    fn measure<S: Simd>(simd: S, faces: &[Face], vertices: &[Vertex]) -> Self {
        let blocks = faces.len().div_ceil(LANES);
        let (mut points, mut normals) =
            (Vec::with_capacity(3 * blocks), Vec::with_capacity(blocks));
        let zero = Vec3s::zero(simd);
        let (mut sums, mut longest) = (zero, zero);
        for faces in faces.chunks(LANES) {
            let [a, b, c] = triangles(simd, faces, vertices);
            let normal = unit((b - a).cross(c - a));
            sums += Vec3s::select(first_lanes(simd, faces.len()), normal, zero);
            for edge in [b - a, c - b, a - c] {
                let is_longer = edge.length_squared().simd_gt(longest.length_squared());
                longest = Vec3s::select(is_longer, edge, longest);
            }
            points.extend([a, b, c]);
            normals.push(normal);
        }
        let sum = Vec3A::new(
            sums.x.reduce_sum(),
            sums.y.reduce_sum(),
            sums.z.reduce_sum(),
        );
        let lengths = longest.length_squared();
        let lane = lengths
            .simd_eq(lengths.reduce_max())
            .to_bitmask()
            .trailing_zeros();
        let axes = axes(
            sum.normalize_or(Vec3A::Z),
            longest.lane(lane as usize).into(),
        );

        let x = Vec3s::splat(simd, axes.x_axis.into());
        let y = Vec3s::splat(simd, axes.y_axis.into());
        let z = Vec3s::splat(simd, axes.z_axis.into());
        for point in &mut points {
            *point = Vec3s::new(point.dot(x), point.dot(y), point.dot(z));
        }
        let bounds = box_round(&points);
        Self {
            axes,
            centre: axes * bounds.centre(),
            reach: bounds.size() * 0.5,
            spread: least_cosine(axes.x_axis, &normals).max(-1.0).acos(),
        }
    }

    /// `transform` keeps angles.
    pub fn moved(&self, transform: &Affine3A) -> Self {
        let scale = transform.matrix3.x_axis.length();
        Self {
            axes: transform.matrix3 * self.axes * scale.recip(),
            centre: transform.transform_point3a(self.centre),
            reach: self.reach * scale,
            spread: self.spread,
        }
    }

    /// False if a side of either box parts them by over `margin`, or if all their faces lie flush.
    pub fn may_cross(&self, other: &Self, margin: f32) -> bool {
        let is_apart = |a: &Self, b: &Self| {
            let to_own = a.axes.transpose();
            let reach = a.reach + (to_own * b.axes).abs() * b.reach + margin;
            (to_own * (b.centre - a.centre)).abs().cmpgt(reach).any()
        };
        let is_flush = || {
            let between = self
                .axes
                .x_axis
                .dot(other.axes.x_axis)
                .abs()
                .min(1.0)
                .acos();
            between + self.spread + other.spread < FLUSH.acos()
        };
        !(is_apart(self, other) || is_apart(other, self) || is_flush())
    }
}

/// The first is `normal`, and the third is as nearly along `edge` as can be.
fn axes(normal: Vec3A, edge: Vec3A) -> Mat3A {
    let across = (normal.cross(edge).try_normalize()).map_or_else(
        || normal.any_orthonormal_vector(),
        |across| across.reject_from_normalized(normal).normalize(),
    );
    Mat3A::from_cols(normal, across, normal.cross(across))
}
