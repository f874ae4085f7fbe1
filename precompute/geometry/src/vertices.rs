//! Splits vertices at creases, one for each fan of faces that meet smoothly, and gives them normals.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};
use std::ops::Range;

use drypoint_cache::Face;
use glam::{Mat3A, Vec3, Vec3A, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use crate::GRAIN;
use crate::mesh::{face_of, facets_beside, next, previous};
use crate::surface::Surface;

/// The mesh's own vertices, and after them one for each fan round those that may have several.
pub struct Fans {
    /// For each of the mesh's, the sum of its corners' weighted normals, and of their angles in `w`.
    pub sums: Vec<Vec4>,
    /// For each added one, the mesh's vertex that it is a part of, and its own sum.
    added: Vec<(u32, Vec4)>,
    /// The corners that have an added vertex, each with that.
    pub corners: Vec<[u32; 2]>,
}

impl Fans {
    /// `sums` are those of the mesh's own vertices.
    pub fn new(surface: &Surface, sums: Vec<Vec4>) -> Self {
        let mut fans = Self {
            sums,
            added: Vec::new(),
            corners: Vec::new(),
        };
        let is_split: Vec<bool> = fans
            .sums
            .par_iter()
            .with_min_len(GRAIN)
            .map(|&sum| !is_one_fan(sum))
            .collect();
        if !is_split.contains(&true) {
            return fans;
        }
        let mesh = &surface.mesh;
        let faces = mesh.select_faces(|face| {
            let [a, b, c] = mesh.faces[face].map(|vertex| is_split[vertex as usize]);
            a | b | c
        });
        let (mut is_walked, mut fan) = (vec![false; 3 * mesh.faces.len()], Vec::new());
        for start in faces.iter().flat_map(|face| 3 * face..3 * face + 3) {
            if !is_split[mesh.origin(start) as usize] || is_walked[start as usize] {
                continue;
            }
            walk_fan(surface, start, &mut fan);
            let mut sum = Vec4::ZERO;
            for &corner in &fan {
                let face = face_of(corner);
                sum += share(surface, face) * angles(surface, face)[corner as usize % 3];
                is_walked[corner as usize] = true;
                fans.corners.push([corner, fans.count() as u32]);
            }
            fans.added.push((mesh.origin(start), sum));
        }
        fans
    }

    pub fn count(&self) -> usize {
        self.sums.len() + self.added.len()
    }

    /// The mesh's vertex that one is, or is a part of, and the direction of its normal.
    #[inline]
    pub fn get(&self, vertex: u32) -> (u32, Vec3) {
        let (welded, sum) = match self.sums.get(vertex as usize) {
            Some(&sum) => (vertex, sum),
            None => self.added[vertex as usize - self.sums.len()],
        };
        (welded, sum.truncate())
    }
}

/// Adds the corners of a cell's `faces` to the `sums` of its vertices, which begin at `first`, as for
/// [`Fans::sums`]. Returns what is to be added to the vertices of other cells.
pub fn sum_corners(
    surface: &Surface,
    faces: Range<usize>,
    first: usize,
    sums: &mut [Vec4],
) -> Vec<(u32, Vec4)> {
    let mut strays = Vec::new();
    let mut add =
        |vertex: u32, value: Vec4| match sums.get_mut((vertex as usize).wrapping_sub(first)) {
            Some(sum) => *sum += value,
            None => strays.push((vertex, value)),
        };
    for face in faces {
        let (angles, share) = (angles(surface, face), share(surface, face));
        let [a, b, c] = surface.mesh.faces[face];
        add(a, share * angles.x);
        add(b, share * angles.y);
        add(c, share * angles.z);
        // The vertices of a sharp edge are split whatever else they sum to.
        if surface.flags[face] & (7 * Face::SHARP_EDGE) != 0 {
            let halves = (face as u32 * 3..).take(3);
            let sharp = halves.filter(|&half| surface.is_sharp(half));
            for vertex in sharp.flat_map(|half| surface.mesh.ends(half)) {
                add(vertex, Vec4::ZERO.with_w(f32::INFINITY));
            }
        }
    }
    strays
}

/// What a face adds for each radian of a corner. Weights by angle do not depend on how the surface
/// was cut into faces (Thürmer and Wüthrich 1998).
#[inline]
fn share(surface: &Surface, face: usize) -> Vec4 {
    let [a, b, c] = facets_beside(&surface.mesh.facets, face, surface.twins[face]);
    // On a scan, a face much smaller than its neighbours is a folded one.
    let trust = (6.0 * surface.area(face) / (a.w + b.w + c.w)).min(1.0);
    (surface.normal(face) * trust).extend(1.0)
}

/// At a face's three corners, good to 0.004 radians.
#[inline]
fn angles(surface: &Surface, face: usize) -> Vec3A {
    let [a, b, c] = surface.mesh.triangle(face);
    let sides = Mat3A::from_cols(b - a, c - b, a - c).transpose();
    let [x, y, z] = [sides.x_axis, sides.y_axis, sides.z_axis];
    let squares = x * x + y * y + z * z;
    // Each angle's cosine and sine, times twice the product of its sides.
    let (cosines, sine) = (
        squares + squares.zxy() - squares.yzx(),
        4.0 * surface.area(face),
    );
    let tangents = (cosines.abs() - sine) / (cosines.abs() + sine);
    let from_upright = FRAC_PI_4 + tangents * (FRAC_PI_4 + 0.273 * (1.0 - tangents.abs()));
    FRAC_PI_2 - from_upright.copysign(cosines)
}

/// Two closed fans at one vertex either turn twice round it or have normals that partly cancel.
fn is_one_fan(sum: Vec4) -> bool {
    sum.w < 1.3 * TAU && sum.truncate().length_squared() > (0.7 * sum.w).powi(2)
}

/// The corners round a vertex that smooth edges join to `start`.
fn walk_fan(surface: &Surface, start: u32, fan: &mut Vec<u32>) {
    let across = |half: u32| (!surface.is_sharp(half)).then(|| surface.twin(half));
    fan.clear();
    let mut corner = Some(start);
    while let Some(this) = corner {
        fan.push(this);
        corner = across(this).map(next);
        if corner == Some(start) {
            return;
        }
    }
    let back = |&corner: &u32| across(previous(corner));
    fan.extend(std::iter::successors(back(&start), back));
}
