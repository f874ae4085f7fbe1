//! Splits vertices at creases, one for each fan of faces that meet smoothly, and gives them normals.

use drypoint_cache::{Face, HalfEdge, PackedNormal, Vertex};
use glam::{Vec3, Vec3A};
use rayon::prelude::*;

use crate::mesh::{face_of, next, previous};
use crate::{GRAIN, NONE};

pub struct Split {
    pub vertices: Vec<Vertex>,
    /// For each vertex, the welded one that it is a part of.
    pub welded: Vec<u32>,
}

/// The fans whose lowest corner is in one run of faces.
#[derive(Default)]
struct Fans {
    corners: Vec<u32>,
    sizes: Vec<u32>,
    vertices: Vec<Vertex>,
}

/// Renumbers the corners of `faces`, which index `positions`.
pub fn split(faces: &mut [Face], twins: &[HalfEdge], positions: &[Vec3]) -> Split {
    let runs = (0..faces.len().div_ceil(GRAIN)).into_par_iter();
    let runs: Vec<Fans> = runs.map(|run| fans(faces, twins, positions, run)).collect();
    let count = runs.iter().map(|run| run.sizes.len()).sum();
    let mut split = Split {
        vertices: Vec::with_capacity(count),
        welded: Vec::with_capacity(count),
    };
    for run in runs {
        let mut rest = &run.corners[..];
        for size in run.sizes {
            let (fan, after) = rest.split_at(size as usize);
            let mut welded = NONE;
            for &corner in fan {
                welded = std::mem::replace(
                    &mut faces[face_of(corner)].corners[corner as usize % 3],
                    split.welded.len() as u32,
                );
            }
            split.welded.push(welded);
            rest = after;
        }
        split.vertices.extend(run.vertices);
    }
    split
}

fn fans(faces: &[Face], twins: &[HalfEdge], positions: &[Vec3], run: usize) -> Fans {
    let own = run * GRAIN * 3..faces.len().min((run + 1) * GRAIN) * 3;
    let across = |half: u32| {
        (!faces[face_of(half)].is_sharp(half as usize % 3)).then(|| twins[half as usize].0)
    };
    let position = |corner: u32| {
        Vec3A::from(positions[faces[face_of(corner)].corners[corner as usize % 3] as usize])
    };
    let (mut fans, mut seen, mut wedges) = (Fans::default(), vec![false; own.len()], Vec::new());
    for start in own.start as u32..own.end as u32 {
        if seen[start as usize - own.start] {
            continue;
        }
        let first = fans.corners.len();
        let mut corner = Some(start);
        while let Some(this) = corner {
            fans.corners.push(this);
            corner = across(this).map(next);
            if corner == Some(start) {
                break;
            }
        }
        if corner.is_none() {
            let back = |&corner: &u32| across(previous(corner));
            fans.corners
                .extend(std::iter::successors(back(&start), back));
        }
        let fan = &fans.corners[first..];
        for &corner in fan
            .iter()
            .filter(|&&corner| own.contains(&(corner as usize)))
        {
            seen[corner as usize - own.start] = true;
        }
        if fan.iter().any(|&corner| corner < start) {
            fans.corners.truncate(first);
            continue;
        }
        let centre = position(start);
        wedges.clear();
        wedges.extend(fan.iter().map(|&corner| {
            Wedge::new(
                position(next(corner)) - centre,
                position(previous(corner)) - centre,
            )
        }));
        fans.sizes.push(fan.len() as u32);
        fans.vertices.push(Vertex {
            position: centre.into(),
            normal: PackedNormal::new(mean_normal(&wedges).into()),
        });
    }
    fans
}

/// One face's corner.
struct Wedge {
    /// As long as twice the face's area.
    cross: Vec3A,
    size: f32,
    angle: f32,
}

impl Wedge {
    #[inline]
    fn new(a: Vec3A, b: Vec3A) -> Self {
        let cross = a.cross(b);
        let size = cross.length();
        Self {
            cross,
            size,
            angle: rough_angle(a.dot(b), size),
        }
    }
}

/// `atan2(y, x)` for positive `y`, good to 0.004 radians.
#[inline]
fn rough_angle(x: f32, y: f32) -> f32 {
    use std::f32::consts::{FRAC_PI_2, FRAC_PI_4};
    let tangent = (x.abs() - y) / (x.abs() + y).max(f32::MIN_POSITIVE);
    let from_upright = FRAC_PI_4 + tangent * (FRAC_PI_4 + 0.273 * (1.0 - tangent.abs()));
    FRAC_PI_2 - from_upright.copysign(x)
}

/// Weights by angle, which does not depend on how the surface was cut into faces (Thürmer and
/// Wüthrich 1998). Faces much smaller than the rest count for less: on a scan they are the folded ones.
fn mean_normal(wedges: &[Wedge]) -> Vec3A {
    let small = 0.5 * wedges.iter().map(|wedge| wedge.size).sum::<f32>() / wedges.len() as f32;
    wedges
        .iter()
        .map(|wedge| wedge.cross * (wedge.angle / wedge.size.max(small)))
        .sum()
}
