//! Faces four at a time, a lane to each.

use drypoint_cache::{Face, Vertex};
use glam::{Mat4, Vec4};

/// For each corner: x, y and z.
pub(crate) type Quartet = [[Vec4; 3]; 3];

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
                [columns.x_axis, columns.y_axis, columns.z_axis]
            };
            [corner(0), corner(1), corner(2)]
        },
    )
}

/// Not of unit length.
#[inline]
pub(crate) fn normals([a, b, c]: &Quartet) -> [Vec4; 3] {
    let across = |y: usize, z: usize| (b[y] - a[y]) * (c[z] - a[z]) - (b[z] - a[z]) * (c[y] - a[y]);
    [across(1, 2), across(2, 0), across(0, 1)]
}
