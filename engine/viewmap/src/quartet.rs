//! Faces four at a time, a lane to each.

use drypoint_cache::{Face, Vertex};
use drypoint_lanes::Vec3x4;
use glam::Mat4;

/// The three corners of four faces.
pub(crate) type Quartet = [Vec3x4; 3];

/// The last face fills the lanes that are left over.
#[inline]
pub(crate) fn quartets(faces: &[Face], vertices: &[Vertex]) -> impl Iterator<Item = Quartet> {
    (0..faces.len().div_ceil(4)).map(
        #[inline(always)]
        move |group| {
            let face = |lane: usize| &faces[(4 * group + lane).min(faces.len() - 1)].corners;
            let (a, b, c, d) = (face(0), face(1), face(2), face(3));
            let corner = |k: usize| {
                // The fourth column holds packed normals, and is dropped.
                let load = |corners: &[u32; 3]| bytemuck::cast(vertices[corners[k] as usize]);
                let columns = Mat4::from_cols(load(a), load(b), load(c), load(d)).transpose();
                Vec3x4::new(columns.x_axis, columns.y_axis, columns.z_axis)
            };
            [corner(0), corner(1), corner(2)]
        },
    )
}

/// Not of unit length.
#[inline]
pub(crate) fn normals(&[a, b, c]: &Quartet) -> Vec3x4 {
    (b - a).cross(c - a)
}
