//! A tight bound on a run of faces. Long, thin faces that lie across the axes, such as the sides of
//! a finely cut rod, have boxes that all overlap, though the faces come nowhere near each other.

use glam::{Affine3A, Mat3A, Vec3A};

use super::triangles::{FLUSH, Placed};
use crate::tree::Aabb;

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
    pub fn of(part: &Placed, faces: std::ops::Range<usize>) -> Self {
        let triangles = faces.map(|face| part.triangle(face as u32));
        let (mut normal, mut longest) = (Vec3A::ZERO, Vec3A::ZERO);
        for triangle in triangles.clone() {
            let [a, b, c] = triangle.corners;
            normal += triangle.normal;
            for edge in [b - a, c - b, a - c] {
                if edge.length_squared() > longest.length_squared() {
                    longest = edge;
                }
            }
        }
        let normal = normal.normalize_or(Vec3A::Z);
        let across = (normal.cross(longest).try_normalize()).map_or_else(
            || normal.any_orthonormal_vector(),
            |across| across.reject_from_normalized(normal).normalize(),
        );
        let axes = Mat3A::from_cols(normal, across, normal.cross(across));
        let (mut bounds, mut cos_spread) = (Aabb::EMPTY, 1f32);
        for triangle in triangles {
            let corners = triangle.corners.map(|corner| axes.transpose() * corner);
            bounds = bounds.union(Aabb::of_triangle(corners));
            cos_spread = cos_spread.min(triangle.normal.dot(normal));
        }
        Self {
            axes,
            centre: axes * bounds.centre(),
            reach: bounds.size() * 0.5,
            spread: cos_spread.max(-1.0).acos(),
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
