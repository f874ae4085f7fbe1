//! Lays a marked surface out as the cache stores it.

use std::ops::Range;

use bytemuck::{Pod, cast_vec, zeroed_vec};
use drypoint_cache::{Face, Geometry, HalfEdge, PackedNormal, Regions, Vertex};
use glam::{Vec3A, Vec4};
use rayon::prelude::*;

use crate::clusters::sort_cell;
use crate::cones::Sorted;
use crate::mesh::{Mesh, face_of};
use crate::polylines::Polylines;
use crate::runs::fill;
use crate::segments::segments;
use crate::surface::Surface;
use crate::tree::Aabb;
use crate::vertices::{Fans, sum_corners};
use crate::warm::{warm, warm_around};
use crate::{NONE, division};

pub fn lay_out(surface: Surface, regions: &division::Regions) -> Geometry {
    let ((order, sizes, fans), mut lines) = rayon::join(
        || sort(&surface),
        || Polylines::new(&segments(&surface), &surface.mesh.positions),
    );
    let Surface {
        mut mesh,
        twins,
        flags,
        bodies,
        ..
    } = surface;
    for &[corner, vertex] in &fans.corners {
        mesh.faces.as_flattened_mut()[corner as usize] = vertex;
    }
    let mut faces = recycled(&mut mesh.facets, order.len());
    reorder_faces(&mesh, &flags, &order, &mut faces);
    let mut stored_twins = recycled(&mut mesh.faces, order.len());
    (mesh.sources, mesh.vertex_of_raw) = Default::default();
    let (used, ()) = rayon::join(
        || number_by_first_use(&mut faces, fans.count()),
        || reorder_half_edges(twins, &mut lines, &order, &mut stored_twins),
    );
    let twins = stored_twins;
    let vertices = vertices(&mesh, &fans, &used);
    let color = |&vertex: &u32| {
        let source = mesh.raw_of_vertex[fans.get(vertex).0 as usize];
        mesh.raw.colors.get(source as usize).copied()
    };
    let region = |&face: &u32| regions.of_face.get(face as usize).copied();
    let sorted = Sorted {
        faces: &faces,
        twins: &twins,
        vertices: &vertices,
    };
    let (clusters, bounds) = sorted.clusters(&sizes, |_, run| bodies.are_closed(&order[run]));
    let points = lines.points.iter().map(|point| Vec3A::from(point.position));
    let bounds = bounds.union(Aabb::of(points));
    Geometry {
        smooth_edge: sorted.typical_smooth_edge(&clusters),
        is_reduced: false,
        bounds: match bounds.low.is_finite() {
            true => [bounds.low.into(), bounds.high.into()],
            false => Default::default(),
        },
        vertices: vertices.into(),
        faces: faces.into(),
        twins: twins.into(),
        clusters: clusters.into(),
        lines: lines.finish(),
        regions: Regions {
            of_face: order.iter().map_while(region).collect(),
            are_groups: regions.are_groups,
        },
        colors: used.iter().map_while(color).collect(),
    }
}

/// The faces that are kept in their new order, the size of each cluster, and the vertices: all from
/// one visit to each cell.
fn sort(surface: &Surface) -> (Vec<u32>, Vec<u32>, Fans) {
    let mesh = &surface.mesh;
    let mut kept = mesh.face_cells.clone();
    kept.remove(&surface.dropped);
    let (mut order, mut sums) = (vec![0; kept.total()], zeroed_vec(mesh.positions.len()));
    let visit = |(faces, vertices, order, sums): (Range<usize>, Range<usize>, _, &mut [Vec4])| {
        warm(&mesh.positions[vertices.clone()]);
        warm(&mesh.facets[faces.clone()]);
        warm(sums);
        let strays = sum_corners(surface, faces.clone(), vertices.start, sums);
        (sort_cell(surface, faces, order), strays)
    };
    let cells = (
        mesh.face_cells.par_iter(),
        mesh.vertex_cells.par_iter(),
        kept.split(&mut order),
        mesh.vertex_cells.split(&mut sums),
    );
    let (sizes, strays): (Vec<_>, Vec<_>) = cells.into_par_iter().map(visit).unzip();
    for (vertex, value) in strays.into_iter().flatten() {
        sums[vertex as usize] += value;
    }
    (order, sizes.concat(), Fans::new(surface, sums))
}

/// The memory of an array that has served, for one that is no longer. Fresh memory is dear.
fn recycled<A: Pod, B: Pod>(spent: &mut Vec<A>, length: usize) -> Vec<B> {
    spent.truncate(length);
    cast_vec(std::mem::take(spent))
}

fn reorder_faces(mesh: &Mesh, flags: &[u16], order: &[u32], faces: &mut [Face]) {
    let prepare = |run: Range<usize>| {
        warm_around(&mesh.faces, run.clone());
        warm_around(flags, run);
    };
    fill(faces, prepare, |place| {
        let face = order[place] as usize;
        Face {
            corners: mesh.faces[face],
            flags: flags[face],
            material: mesh.material(face),
        }
    });
}

/// Those of the `fans` that are `used`, in that order.
fn vertices(mesh: &Mesh, fans: &Fans, used: &[u32]) -> Vec<Vertex> {
    let prepare = |run: Range<usize>| {
        warm_around(&mesh.positions, run.clone());
        warm_around(&fans.sums, run);
    };
    let mut vertices = zeroed_vec(used.len());
    fill(&mut vertices, prepare, |number| {
        let (welded, direction) = fans.get(used[number]);
        Vertex {
            position: mesh.position(welded).into(),
            normal: PackedNormal::new(direction),
        }
    });
    vertices
}

/// Renumbers the corners, which are below `count`, and gives the old number of each new one.
pub fn number_by_first_use(faces: &mut [Face], count: usize) -> Vec<u32> {
    let (mut numbers, mut used, mut fresh) = (vec![NONE; count], vec![0; count + 1], 0);
    for face in faces {
        for corner in &mut face.corners {
            // Each is written, and counted only if it is new: a branch would be guessed wrong.
            used[fresh as usize] = *corner;
            let number = &mut numbers[*corner as usize];
            let held = *number;
            *number = held.min(fresh);
            *corner = *number;
            fresh += u32::from(held == NONE);
        }
    }
    used.truncate(fresh as usize);
    used
}

/// Stores the twins of the faces in `order`. The half-edges that the lines name are renumbered too.
fn reorder_half_edges(
    twins: Vec<[u32; 3]>,
    lines: &mut Polylines,
    order: &[u32],
    stored: &mut [[HalfEdge; 3]],
) {
    // For each face, how far its half-edges move.
    let mut shifts = vec![0; twins.len()];
    for (&face, place) in order.iter().zip(0u32..) {
        shifts[face as usize] = place.wrapping_sub(face).wrapping_mul(3);
    }
    let shifts = &shifts[..];
    let moved = |half: u32| HalfEdge(half.wrapping_add(*shifts.get(face_of(half)).unwrap_or(&0)));
    for point in &mut lines.points {
        point.edge = moved(point.edge.0);
    }
    let prepare = |run: Range<usize>| {
        warm_around(&twins, run.clone());
        warm_around(shifts, run);
    };
    fill(stored, prepare, |place| {
        let [a, b, c] = twins[order[place] as usize];
        [moved(a), moved(b), moved(c)]
    });
}
