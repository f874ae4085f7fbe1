//! A box in space round a cluster, turned to fit it. On the page a strut's or a plate's bounds are
//! mostly empty and span much depth, and this box is not. It only ever rules things out.

use drypoint_cache::{Face, Vertex};
use drypoint_lanes::Vec3x4;
use glam::{DMat3, DVec3, Vec3, Vec4};

use super::Patch;
use crate::quartet::quartets;
use crate::scene::Scene;

pub(super) struct Hull {
    /// From view space to distances along the box's axes, and where it begins and ends on each.
    to_axes: DMat3,
    range: [DVec3; 2],
}

impl Hull {
    pub fn new(scene: &Scene, patch: &Patch) -> Self {
        let (geometry, placement) = (
            scene.geometry(patch.instance),
            scene.placement(patch.instance),
        );
        let (cluster, vertices) = (
            &geometry.clusters[patch.cluster as usize],
            &geometry.vertices,
        );
        let faces = &geometry.faces[cluster.first_face as usize..][..cluster.face_count as usize];
        let axes = axes_of(faces, vertices);
        let (mut low, mut high) = ([Vec4::MAX; 3], [Vec4::MIN; 3]);
        for corner in quartets(faces, vertices).flatten() {
            for (k, &axis) in axes.iter().enumerate() {
                let along = corner.dot(Vec3x4::splat(axis));
                (low[k], high[k]) = (low[k].min(along), high[k].max(along));
            }
        }
        let rows = axes.map(|axis| placement.to_view.matrix3 * axis.as_dvec3() / placement.scale);
        let to_axes = DMat3::from_cols(rows[0], rows[1], rows[2]).transpose();
        let origin = to_axes * placement.to_view.translation;
        let place = |end: [f32; 3]| Vec3::from(end).as_dvec3() * placement.scale + origin;
        let rounding = 4.0 * placement.rounding();
        Self {
            to_axes,
            range: [
                place(low.map(Vec4::min_element)) - rounding,
                place(high.map(Vec4::max_element)) + rounding,
            ],
        }
    }

    /// Whether it may come within `margin` of the lines of sight to a segment in view space, at
    /// least `lead` before the segment in depth.
    #[inline]
    pub fn meets(&self, scene: &Scene, [a, b]: [DVec3; 2], lead: f64, margin: f64) -> bool {
        let (from, to) = (self.to_axes * a, self.to_axes * b);
        let (low, high) = (from.min(to), from.max(to));
        // The segment slides towards the eye. Each side of the box allows a range of that slide.
        let (slopes, mut first) = match scene.view.is_perspective() {
            true => ([-low, high], lead / a.z.max(b.z)),
            false => ([-self.to_axes.z_axis, self.to_axes.z_axis], lead),
        };
        let rooms = [self.range[1] + margin - low, high - self.range[0] + margin];
        let mut last = f64::INFINITY;
        for (room, slope) in rooms.into_iter().zip(slopes) {
            let bound = room / slope;
            for k in 0..3 {
                let is_entry = slope[k].is_sign_negative();
                first = if is_entry & (bound[k] > first) {
                    bound[k]
                } else {
                    first
                };
                last = if !is_entry & (bound[k] < last) {
                    bound[k]
                } else {
                    last
                };
            }
        }
        first <= last
    }
}

/// Square to each other, and along the face with the longest side. That side is often a rectangle's
/// diagonal, so the first axis is the next longest.
fn axes_of(faces: &[Face], vertices: &[Vertex]) -> [Vec3; 3] {
    let (mut longest, mut numbers) = (Vec4::ZERO, Vec4::ZERO);
    for (group, [a, b, c]) in quartets(faces, vertices).enumerate() {
        let [first, second, third] = [b - a, c - b, a - c].map(|side| side.length_squared());
        let own = first.max(second).max(third);
        numbers = Vec4::select(own.cmpgt(longest), Vec4::splat(group as f32), numbers);
        longest = longest.max(own);
    }
    let lane = longest.max_position();
    let face = &faces[(4 * numbers[lane] as usize + lane).min(faces.len() - 1)];
    let [a, b, c] = face.corners.map(|k| vertices[k as usize].position);
    let mut sides = [b - a, c - b, a - c];
    sides.sort_unstable_by(|a, b| a.length_squared().total_cmp(&b.length_squared()));
    let along = sides[1].normalize_or(Vec3::X);
    let normal = along
        .cross(sides[0])
        .normalize_or(along.any_orthonormal_vector());
    [along, normal.cross(along), normal]
}
