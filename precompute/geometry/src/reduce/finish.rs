//! Lays the triangles that are left out as the cache stores a geometry.

use std::ops::Range;

use drypoint_cache::{Cluster, Face, FaceId, Geometry, HalfEdge, PackedNormal, Reduced, Vertex};
use glam::Vec3A;
use rayon::prelude::*;

use super::sheet::Triangle;
use crate::cones::Sorted;
use crate::{GRAIN, NONE};

/// Clusters are merged while the sphere round them is at most this many times as wide as a disc
/// of their own size would be.
const MOST_SPREAD: f32 = 1.6;

pub fn reduced(full: &Geometry, triangles: &[Triangle]) -> Reduced {
    let each = || triangles.par_iter().with_min_len(GRAIN);
    let ((faces, vertices), (twins, sources, (sizes, are_closed))) = rayon::join(
        || faces_and_vertices(full, triangles),
        || {
            let twins: Vec<_> = each().map(|own| own.twins.map(HalfEdge)).collect();
            let sources: Vec<_> = each().map(|own| FaceId(own.source)).collect();
            (twins, sources, merged_clusters(full, triangles))
        },
    );
    let sorted = Sorted {
        faces: &faces,
        twins: &twins,
        vertices: &vertices,
    };
    let (clusters, _) = sorted.clusters(&sizes, |index, _| are_closed[index]);
    Reduced {
        geometry: Geometry {
            smooth_edge: sorted.typical_smooth_edge(&clusters),
            vertices: vertices.into(),
            faces: faces.into(),
            twins: twins.into(),
            clusters: clusters.into(),
            bounds: full.bounds,
            is_reduced: true,
            ..Geometry::default()
        },
        sources: sources.into(),
    }
}

/// With the vertices numbered by first use.
fn faces_and_vertices(full: &Geometry, triangles: &[Triangle]) -> (Vec<Face>, Vec<Vertex>) {
    let (full_faces, full_vertices) = (&*full.faces, &*full.vertices);
    let mut numbers = vec![NONE; full_vertices.len()];
    // A vertex's position, and the sum of its faces' normals weighted by area.
    let mut sums = Vec::<[Vec3A; 2]>::with_capacity(triangles.len() * 5 / 8);
    let face = |triangle: &Triangle| {
        let corners = triangle.corners.map(|corner| {
            let number = &mut numbers[corner as usize];
            if *number == NONE {
                *number = sums.len() as u32;
                sums.push([full_vertices[corner as usize].position.into(), Vec3A::ZERO]);
            }
            *number
        });
        let [a, b, c] = corners.map(|corner| sums[corner as usize][0]);
        let mut face = full_faces[triangle.source as usize];
        (face.corners, face.flags) = (corners, face.flags & Face::FACETED);
        for edge in 0..3 {
            sums[corners[edge] as usize][1] += (b - a).cross(c - a);
            if triangle.twins[edge] == NONE {
                face.flags |= Face::SHARP_EDGE << edge;
            }
        }
        face
    };
    let faces: Vec<Face> = triangles.iter().map(face).collect();
    let vertex = |[position, normal]: [Vec3A; 2]| Vertex {
        position: position.into(),
        normal: PackedNormal::new(normal.into()),
    };
    (faces, sums.into_iter().map(vertex).collect())
}

/// The sizes of clusters made of whole clusters of the full mesh, and whether each is closed.
fn merged_clusters(full: &Geometry, triangles: &[Triangle]) -> (Vec<u32>, Vec<bool>) {
    let mut rest = triangles;
    let left = |cluster: &Cluster| {
        let end = cluster.first_face + cluster.face_count;
        let count = rest.iter().take_while(|own| own.source < end).count();
        rest = &rest[count..];
        count as u32
    };
    let counts: Vec<u32> = full.clusters.iter().map(left).collect();
    let is_compact = |run: Range<usize>| {
        let clusters = &full.clusters[run];
        let disc: f32 = clusters.iter().map(|own| own.radius.powi(2)).sum();
        let [first, last] = [0, clusters.len() - 1].map(|index| clusters[index].centre);
        first.distance_squared(last) <= MOST_SPREAD * MOST_SPREAD * disc
    };

    let (mut sizes, mut are_closed, mut start) = (Vec::<u32>::new(), Vec::<bool>::new(), 0);
    for (index, (cluster, &count)) in full.clusters.iter().zip(&counts).enumerate() {
        let is_closed = cluster.flags & Cluster::CLOSED != 0;
        match sizes.last_mut() {
            _ if count == 0 => {}
            Some(size)
                if (*size + count) as usize <= Cluster::MOST_FACES
                    && are_closed.last() == Some(&is_closed)
                    && is_compact(start..index + 1) =>
            {
                *size += count;
            }
            _ => {
                sizes.push(count);
                are_closed.push(is_closed);
                start = index;
            }
        }
    }
    (sizes, are_closed)
}
