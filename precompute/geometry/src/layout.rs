//! Lays a marked surface out as the cache stores it.

use drypoint_cache::{Face, Geometry, HalfEdge};
use glam::Vec3A;
use rayon::prelude::*;

use crate::cones::Sorted;
use crate::mesh::face_of;
use crate::polylines::Polylines;
use crate::segments::segments;
use crate::surface::Surface;
use crate::tree::Aabb;
use crate::{GRAIN, NONE, clusters, vertices};

pub fn lay_out(surface: &Surface) -> Geometry {
    let mesh = &surface.mesh;
    let sort = || {
        let (order, sizes) = clusters::sort(surface);
        let mut places = vec![0; mesh.faces.len()];
        for (&face, place) in order.iter().zip(0..) {
            places[face as usize] = place;
        }
        (order, sizes, places)
    };
    let gather = || {
        (
            vertices::corner_sums(surface),
            Polylines::new(&segments(surface), &mesh.positions),
        )
    };
    let ((sums, mut lines), (order, sizes, places)) = if mesh.faces.len() < GRAIN {
        (gather(), sort())
    } else {
        rayon::join(gather, sort)
    };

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
    for point in &mut lines.points {
        point.edge = moved(point.edge.0);
    }
    let vertices::Split {
        vertices,
        welded,
        welds,
    } = vertices::split(surface, &sums, &order, &mut faces, twins.as_flattened());
    let color = |&vertex: &u32| {
        mesh.raw
            .colors
            .get(mesh.raw_of_vertex[vertex as usize] as usize)
            .copied()
    };
    let colors: Vec<[u8; 4]> = welded.iter().map_while(color).collect();
    let (clusters, bounds) = Sorted {
        faces: &faces,
        twins: &twins,
        vertices: &vertices,
    }
    .clusters(&sizes, |_, run| {
        order[run]
            .iter()
            .all(|&face| surface.bodies.is_closed(face as usize))
    });

    let bounds = bounds.union(Aabb::of(
        lines.points.iter().map(|point| Vec3A::from(point.position)),
    ));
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
