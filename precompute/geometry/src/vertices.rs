//! Splits vertices at creases, one for each fan of faces that meet smoothly, and gives them normals.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};
use std::ops::Range;

use drypoint_cache::Face;
use drypoint_lanes::Lanes;
use glam::{Mat3A, Vec3, Vec4, Vec4Swizzles};
use rayon::prelude::*;

use crate::creases::normal_at;
use crate::mesh::{face_of, facets_beside, next, previous};
use crate::runs::{Runs, tabulate};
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
        let is_split = tabulate(sums.len(), |vertex| !is_one_fan(sums[vertex]));
        let faces = Runs::even(if is_split.contains(&true) {
            surface.twins.len()
        } else {
            0
        });
        let found: Vec<_> = faces
            .par_iter()
            .map(|faces| fans_from(surface, faces, &is_split))
            .collect();
        let mut fans = Self {
            sums,
            added: Vec::new(),
            corners: Vec::new(),
        };
        for (added, corners) in found {
            let first = fans.count() as u32;
            fans.corners.extend(
                corners
                    .into_iter()
                    .map(|[corner, fan]| [corner, first + fan]),
            );
            fans.added.extend(added);
        }
        if !surface.mesh.raw.brep_faces.is_empty() {
            fans.take_true_normals(surface);
        }
        fans
    }

    /// Sums the normals of a B-rep's surfaces, where those of the faces were.
    fn take_true_normals(&mut self, surface: &Surface) {
        let welded = surface.mesh.faces.as_flattened();
        let mut vertices = welded.to_vec();
        for &[corner, vertex] in &self.corners {
            vertices[corner as usize] = vertex;
        }
        let normals = tabulate(welded.len(), |corner| {
            let own = || surface.normal(corner / 3);
            Vec3::from(normal_at(surface, corner / 3, welded[corner]).unwrap_or_else(own))
        });
        let mut sums = vec![Vec3::ZERO; self.count()];
        for (vertex, normal) in vertices.into_iter().zip(normals) {
            sums[vertex as usize] += normal;
        }
        let held = self.added.iter_mut().map(|added| &mut added.1);
        for (held, sum) in self.sums.iter_mut().chain(held).zip(sums) {
            *held = sum.extend(held.w);
        }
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

/// The fans round split vertices whose lowest corner is in `faces`, as [`Fans::added`] and
/// [`Fans::corners`] but numbered from zero.
fn fans_from(
    surface: &Surface,
    faces: Range<usize>,
    is_split: &[bool],
) -> (Vec<(u32, Vec4)>, Vec<[u32; 2]>) {
    let (mut added, mut corners, mut fan) = (Vec::new(), Vec::new(), Vec::new());
    let first = 3 * faces.start;
    let vertices = surface.mesh.faces[faces].as_flattened();
    let mut is_walked = vec![false; vertices.len()];
    for (index, &vertex) in vertices.iter().enumerate() {
        if !is_split[vertex as usize] || is_walked[index] {
            continue;
        }
        walk_fan(surface, (first + index) as u32, &mut fan);
        for &corner in &fan {
            if let Some(is_walked) = is_walked.get_mut((corner as usize).wrapping_sub(first)) {
                *is_walked = true;
            }
        }
        if fan.iter().all(|&corner| corner as usize >= first) {
            let value = |&corner: &u32| {
                let face = face_of(corner);
                share(surface, face) * angles(surface, face)[corner as usize % 3]
            };
            corners.extend(fan.iter().map(|&corner| [corner, added.len() as u32]));
            added.push((vertex, fan.iter().map(value).sum()));
        }
    }
    (added, corners)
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
    let facets = &surface.mesh.facets;
    let (own, [a, b, c]) = (
        Vec4::from(facets[face]),
        facets_beside(facets, face, surface.twins[face]),
    );
    (own * trust(own.wwww(), (a + b + c).wwww())).with_w(1.0)
}

/// At a face's three corners.
#[inline]
fn angles(surface: &Surface, face: usize) -> Vec4 {
    let [a, b, c] = surface.mesh.triangle(face);
    let sides = Mat3A::from_cols(b - a, c - b, a - c).transpose();
    let [x, y, z] = [sides.x_axis, sides.y_axis, sides.z_axis];
    let squares = (x * x + y * y + z * z).extend(0.0);
    corner_angle(
        [squares, squares.zxyw()],
        squares.yzxw(),
        Vec4::splat(surface.area(face)),
    )
}

/// The weight of a face's normal, from its area and that of its three neighbours together. On a
/// scan, a face much smaller than its neighbours is a folded one.
#[inline(always)]
pub fn trust<T: Lanes>(area: T, beside: T) -> T {
    (area.constant(6.0) * area / beside).at_most(1.0)
}

/// From the squares of the sides at a corner and of the one opposite. It is good to 0.004 radians.
#[inline(always)]
pub fn corner_angle<T: Lanes>(beside: [T; 2], opposite: T, area: T) -> T {
    // The cosine and the sine, times twice the product of the sides.
    let (cosine, sine) = (beside[0] + beside[1] - opposite, area.constant(4.0) * area);
    let tangent = (cosine.magnitude() - sine) / (cosine.magnitude() + sine);
    let bulge = area.constant(0.273) * (area.constant(1.0) - tangent.magnitude());
    let from_upright = area.constant(FRAC_PI_4) + tangent * (area.constant(FRAC_PI_4) + bulge);
    area.constant(FRAC_PI_2) - from_upright.with_sign_of(cosine)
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
