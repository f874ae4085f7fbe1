//! Lays a marked surface out as the cache stores it.

use drypoint_cache::{Face, Geometry, HalfEdge};
use glam::Vec3A;
use rayon::prelude::*;

use crate::mesh::face_of;
use crate::polylines::Polylines;
use crate::segments::segments;
use crate::surface::Surface;
use crate::tree::Aabb;
use crate::{GRAIN, NONE, clusters, vertices};

pub fn lay_out(surface: Surface) -> Geometry {
    let mesh = &surface.mesh;
    let (order, sizes) = clusters::sort(&surface);
    let mut places = vec![0; mesh.faces.len()];
    for (&face, place) in order.iter().zip(0..) {
        places[face as usize] = place;
    }
    let moved = |half: u32| {
        HalfEdge(
            places
                .get(face_of(half))
                .map_or(NONE, |place| place * 3 + half % 3),
        )
    };
    let sorted = || {
        order
            .par_iter()
            .with_min_len(GRAIN)
            .map(|&face| face as usize)
    };
    let twins: Vec<[HalfEdge; 3]> = sorted()
        .map(|face| surface.twins[face].map(moved))
        .collect();
    let face = |face: usize| Face {
        corners: mesh.faces[face],
        flags: surface.flags[face],
        material: mesh.material(face),
    };
    let mut faces: Vec<Face> = sorted().map(face).collect();
    let vertices::Split { vertices, welded } =
        vertices::split(&mut faces, twins.as_flattened(), &mesh.positions);

    let mut first_parts = vec![NONE; mesh.positions.len()];
    let first_part = |(&welded, vertex): (&u32, u32)| {
        let first = &mut first_parts[welded as usize];
        *first = vertex.min(*first);
        *first
    };
    let welds: Vec<u32> = welded.iter().zip(0..).map(first_part).collect();
    let color = |&vertex: &u32| {
        mesh.raw
            .colors
            .get(mesh.raw_of_vertex[vertex as usize] as usize)
            .copied()
    };
    let colors: Vec<[u8; 4]> = welded.iter().map_while(color).collect();

    let mut end = 0;
    let runs: Vec<_> = sizes
        .iter()
        .map(|&size| {
            end += size as usize;
            end - size as usize..end
        })
        .collect();
    let describe = |run: std::ops::Range<usize>| {
        clusters::describe(
            &surface,
            &order[run.clone()],
            &faces[run.clone()],
            &vertices,
            run.start as u32,
        )
    };
    let clusters: Vec<_> = runs
        .into_par_iter()
        .with_min_len(32)
        .map(describe)
        .collect();

    let mut lines = Polylines::new(&segments(&surface), &mesh.positions);
    for point in &mut lines.points {
        point.edge = moved(point.edge.0);
    }
    let points = vertices
        .iter()
        .map(|vertex| vertex.position)
        .chain(lines.points.iter().map(|point| point.position));
    let bounds = Aabb::of(points.map(Vec3A::from));
    Geometry {
        bounds: if bounds.low.is_finite() {
            [bounds.low.into(), bounds.high.into()]
        } else {
            Default::default()
        },
        vertices: vertices.into(),
        welds: welds.into(),
        faces: faces.into(),
        twins: twins.into(),
        clusters: clusters.into(),
        lines: lines.finish(),
        colors: colors.into(),
    }
}
