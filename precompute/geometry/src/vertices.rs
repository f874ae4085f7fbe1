//! Splits vertices at creases, one for each fan of faces that meet smoothly, and gives them normals.

use std::f32::consts::{FRAC_PI_2, FRAC_PI_4, TAU};

use drypoint_cache::{Face, HalfEdge, PackedNormal, Vertex};
use glam::{Vec3A, Vec3Swizzles, Vec4};
use rayon::prelude::*;

use crate::mesh::{face_of, next, previous};
use crate::surface::Surface;
use crate::{GRAIN, NONE};

/// Marks a corner that already holds its new vertex.
const DONE: u32 = 1 << 31;
/// Marks a welded vertex that may have several fans.
const SEVERAL: u32 = NONE - 1;

/// For each welded vertex, the sum of its corners' weighted normals, and of their angles in `w`. The
/// sum of the angles is infinite on a sharp edge.
pub fn corner_sums(surface: &Surface) -> Vec<Vec4> {
    let mut sums = vec![Vec4::ZERO; surface.mesh.positions.len()];
    for (face, corners) in surface.mesh.faces.iter().enumerate() {
        let (angles, share) = (angles(surface, face), share(surface, face));
        sums[corners[0] as usize] += share * angles.x;
        sums[corners[1] as usize] += share * angles.y;
        sums[corners[2] as usize] += share * angles.z;
        if surface.flags[face] & (7 * Face::SHARP_EDGE) != 0 {
            for half in (face as u32 * 3..)
                .take(3)
                .filter(|&half| surface.is_sharp(half))
            {
                surface
                    .mesh
                    .ends(half)
                    .into_iter()
                    .for_each(|vertex| sums[vertex as usize].w = f32::INFINITY);
            }
        }
    }
    sums
}

/// What a face adds for each radian of a corner. Weights by angle do not depend on how the surface
/// was cut into faces (Thürmer and Wüthrich 1998).
#[inline]
fn share(surface: &Surface, face: usize) -> Vec4 {
    (surface.normal(face) * surface.surroundings[face].trust).extend(1.0)
}

/// At a face's three corners, good to 0.004 radians.
#[inline]
fn angles(surface: &Surface, face: usize) -> Vec3A {
    let [a, b, c] = surface.mesh.triangle(face);
    let squares = Vec3A::new(
        a.distance_squared(b),
        b.distance_squared(c),
        c.distance_squared(a),
    );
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

pub struct Split {
    pub vertices: Vec<Vertex>,
    /// For each vertex, the welded one that it is a part of.
    pub welded: Vec<u32>,
    /// As [`Geometry::welds`](drypoint_cache::Geometry::welds).
    pub welds: Vec<u32>,
}

/// Renumbers the corners of `faces`, which are the surface's faces in `order`.
pub fn split(
    surface: &Surface,
    sums: &[Vec4],
    order: &[u32],
    faces: &mut [Face],
    twins: &[HalfEdge],
) -> Split {
    // For each welded vertex of one fan, its new number once it has one.
    let number = |&sum: &Vec4| if is_one_fan(sum) { NONE } else { SEVERAL };
    let mut numbers: Vec<u32> = sums.par_iter().with_min_len(GRAIN).map(number).collect();
    let (mut welded, mut count) = (vec![0; sums.len() + 1], 0);
    let (mut walked, mut fan) = (Vec::new(), Vec::new());
    for face in 0..faces.len() {
        for k in 0..3 {
            let held = faces[face].corners[k];
            if held & DONE != 0 {
                faces[face].corners[k] = held & !DONE;
                continue;
            }
            welded[count] = held;
            let number = &mut numbers[held as usize];
            if *number != SEVERAL {
                let is_new = *number == NONE;
                *number = (*number).min(count as u32);
                faces[face].corners[k] = *number;
                count += usize::from(is_new);
                continue;
            }
            walk_fan(faces, twins, (face * 3 + k) as u32, &mut fan);
            let mut normal = Vec4::ZERO;
            for &corner in &fan {
                let (source, k) = (order[face_of(corner)] as usize, corner as usize % 3);
                normal += share(surface, source) * angles(surface, source)[k];
                faces[face_of(corner)].corners[k] = count as u32 | DONE;
            }
            faces[face].corners[k] = count as u32;
            walked.push((count, PackedNormal::new(normal.truncate())));
            count += 1;
            welded.push(0);
        }
    }
    welded.truncate(count);
    let whole = |&vertex: &u32| Vertex {
        position: surface.mesh.position(vertex).into(),
        normal: PackedNormal::new(sums[vertex as usize].truncate()),
    };
    let mut vertices: Vec<Vertex> = welded.par_iter().with_min_len(GRAIN).map(whole).collect();
    let mut welds: Vec<u32> = (0..count as u32).collect();
    for (vertex, normal) in walked {
        let first = &mut numbers[welded[vertex] as usize];
        *first = (*first).min(vertex as u32);
        (vertices[vertex].normal, welds[vertex]) = (normal, *first);
    }
    Split {
        vertices,
        welded,
        welds,
    }
}

/// The corners round a vertex that smooth edges join to `start`.
fn walk_fan(faces: &[Face], twins: &[HalfEdge], start: u32, fan: &mut Vec<u32>) {
    let across = |half: u32| {
        (!faces[face_of(half)].is_sharp(half as usize % 3)).then(|| twins[half as usize].0)
    };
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
