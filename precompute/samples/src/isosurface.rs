//! Meshing a distance field by surface nets (Gibson 1998), relaxed until the triangles are even.

use std::collections::HashMap;

use drypoint_import::RawMesh;
use glam::{DVec3, DVec4, IVec3, ivec3};
use rayon::prelude::*;

use crate::refine::{mesh_of, vertex_normals};

/// Cells along a side of the blocks in which the field is sampled.
const BLOCK: i32 = 4;
/// How far a field may overstate the distance to its surface.
const STEEPEST: f64 = 1.6;
const RELAXATIONS: usize = 2;

/// The surface where `field` is zero, with edges about `cell` long. The field is negative inside,
/// roughly a distance, and its surface lies within `reach` of the origin along each axis.
pub fn isosurface(field: impl Fn(DVec3) -> f64 + Sync, reach: f64, cell: f64) -> RawMesh {
    let side = ((2.0 * reach / cell) as u32)
        .next_power_of_two()
        .max(2 * BLOCK as u32) as i32;
    let blocks = blocks_near_surface(&field, IVec3::splat(-side / 2), side, cell);
    let nets: Vec<_> = blocks
        .par_iter()
        .map(|&block| Net::of(&field, block, cell))
        .collect();

    let vertices = nets.iter().flat_map(|net| &net.vertices);
    let numbers: HashMap<IVec3, u32> = vertices.clone().map(|vertex| vertex.0).zip(0..).collect();
    let quads = nets.par_iter().flat_map_iter(|net| &net.quads);
    let quads = quads.filter_map(|cells| {
        let [a, b, c, d] = cells.map(|cell| numbers.get(&cell).copied());
        Some([a?, b?, c?, d?])
    });
    let quads: Vec<_> = quads.collect();
    let mut mesh = mesh_of(vertices.map(|vertex| vertex.1).collect(), Vec::new());
    mesh.triangles = split(&quads, &mesh.positions);
    fit(mesh, field, cell)
}

/// Moves a mesh, whose edges are about `cell` long, on to a surface that lies near it.
pub fn fit(mut mesh: RawMesh, field: impl Fn(DVec3) -> f64 + Sync, cell: f64) -> RawMesh {
    for _ in 0..RELAXATIONS {
        relax(&mut mesh, &field, cell);
    }
    mesh
}

fn corner(i: usize) -> IVec3 {
    ivec3(i as i32 & 1, i as i32 >> 1 & 1, i as i32 >> 2)
}

fn blocks_near_surface(
    field: &(impl Fn(DVec3) -> f64 + Sync),
    low: IVec3,
    side: i32,
    cell: f64,
) -> Vec<IVec3> {
    let half = side / 2;
    let radius = 3f64.sqrt() * f64::from(half) * cell;
    if field((low + half).as_dvec3() * cell).abs() > STEEPEST * radius {
        return Vec::new();
    }
    if side == BLOCK {
        return vec![low];
    }
    let octant = |i| blocks_near_surface(field, low + corner(i) * half, half, cell);
    (0..8).into_par_iter().flat_map_iter(octant).collect()
}

/// A vertex in each cell that the surface crosses, and a quad of cells round each edge that it crosses.
#[derive(Default)]
struct Net {
    vertices: Vec<(IVec3, DVec3)>,
    quads: Vec<[IVec3; 4]>,
}

impl Net {
    fn of(field: impl Fn(DVec3) -> f64, block: IVec3, cell: f64) -> Self {
        let lattice = |n: i32| (0..n * n * n).map(move |i| ivec3(i % n, i / n % n, i / (n * n)));
        let values: Vec<_> = lattice(BLOCK + 1)
            .map(|at| field((block + at).as_dvec3() * cell))
            .collect();
        let value = |at: IVec3| values[(at.x + (BLOCK + 1) * (at.y + (BLOCK + 1) * at.z)) as usize];
        let mut net = Self::default();
        for at in lattice(BLOCK) {
            let corners: [f64; 8] = std::array::from_fn(|i| value(at + corner(i)));
            if corners.iter().all(|&v| (v < 0.0) == (corners[0] < 0.0)) {
                continue;
            }
            let (here, mut sum, mut count) = (block + at, DVec3::ZERO, 0.0);
            for (from, axis) in (0..24).map(|i| (i / 3, i % 3)) {
                let (start, end) = (corners[from], corners[from | 1 << axis]);
                if (start < 0.0) == (end < 0.0) {
                    continue;
                }
                sum += corner(from).as_dvec3() + DVec3::AXES[axis] * (start / (start - end));
                count += 1.0;
                if from == 0 {
                    let (u, v) = (IVec3::AXES[(axis + 1) % 3], IVec3::AXES[(axis + 2) % 3]);
                    let (u, v) = if start < 0.0 { (u, v) } else { (v, u) };
                    net.quads.push([here, here - u, here - u - v, here - v]);
                }
            }
            net.vertices
                .push((here, (here.as_dvec3() + sum / count) * cell));
        }
        net
    }
}

/// Along the shorter diagonal.
fn split(quads: &[[u32; 4]], positions: &[DVec3]) -> Vec<[u32; 3]> {
    let length = |a: u32, b: u32| positions[a as usize].distance_squared(positions[b as usize]);
    let halves = |&[a, b, c, d]: &[u32; 4]| match length(a, c) < length(b, d) {
        true => [[a, b, c], [a, c, d]],
        false => [[a, b, d], [b, c, d]],
    };
    quads.iter().flat_map(halves).collect()
}

/// For each vertex, the centre of the triangles round it.
pub fn centres(mesh: &RawMesh) -> Vec<DVec3> {
    let mut sums = vec![DVec4::ZERO; mesh.positions.len()];
    for triangle in &mesh.triangles {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        let area = (b - a).cross(c - a).length().max(1e-30);
        for &corner in triangle {
            sums[corner as usize] += ((a + b + c) / 3.0).extend(1.0) * area;
        }
    }
    sums.into_iter().map(|sum| sum.truncate() / sum.w).collect()
}

/// Moves each vertex to its centre, then along its normal back to the surface.
fn relax(mesh: &mut RawMesh, field: &(impl Fn(DVec3) -> f64 + Sync), cell: f64) {
    let settle = |(mut point, normal): (DVec3, DVec3)| {
        let first = field(point);
        let step = -first.clamp(-cell, cell);
        point += normal * step;
        let second = field(point);
        let slope = (second - first) / step;
        // The secant rule, where the field rises outwards as it should.
        if slope > 0.2 {
            point - normal * (second / slope).clamp(-cell, cell)
        } else {
            point
        }
    };
    let (centres, normals) = rayon::join(|| centres(mesh), || vertex_normals(mesh));
    mesh.positions = centres.into_par_iter().zip(normals).map(settle).collect();
}
