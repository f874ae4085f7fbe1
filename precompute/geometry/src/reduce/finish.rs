//! Lays the triangles that are left out as the cache stores a geometry.

use std::ops::Range;

use drypoint_cache::{Cluster, Face, FaceId, Geometry, HalfEdge, PackedNormal, Reduced, Vertex};
use glam::Vec3A;

use super::submesh::Triangle;
use crate::NONE;
use crate::cones::Sorted;
use crate::layout::number_by_first_use;
use crate::runs::tabulate;

/// Clusters are merged while the sphere round them is at most this many times as wide as a disc
/// of their own size would be.
const MOST_SPREAD: f32 = 1.6;

pub fn reduced(full: &Geometry, triangles: &[Triangle]) -> Reduced {
    let ((faces, vertex_sources, vertices), (twins, sources, (sizes, are_closed))) = rayon::join(
        || faces_and_vertices(full, triangles),
        || {
            let twins = tabulate(triangles.len(), |at| triangles[at].twins.map(HalfEdge));
            let sources = tabulate(triangles.len(), |at| FaceId(triangles[at].source));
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
        vertex_sources: vertex_sources.into(),
    }
}

/// A part's reduced mesh at `rest`, with its vertices where those of the `deformed` part are.
pub fn deform_reduced(rest: &Reduced, deformed: &Geometry) -> Reduced {
    let Geometry { faces, twins, .. } = &rest.geometry;
    let vertices = vertices_of(deformed, faces, &rest.vertex_sources);
    let sorted = Sorted {
        faces,
        twins,
        vertices: &vertices,
    };
    let (clusters, _) = sorted.clusters_like(&rest.geometry.clusters);
    Reduced {
        geometry: Geometry {
            smooth_edge: sorted.typical_smooth_edge(&clusters),
            vertices: vertices.into(),
            clusters: clusters.into(),
            bounds: deformed.bounds,
            ..rest.geometry.clone()
        },
        ..rest.clone()
    }
}

/// The vertices are numbered by first use, and come with their numbers in the full mesh.
fn faces_and_vertices(
    full: &Geometry,
    triangles: &[Triangle],
) -> (Vec<Face>, Vec<u32>, Vec<Vertex>) {
    let full_faces = &*full.faces;
    let mut faces = tabulate(triangles.len(), |index| {
        let Triangle {
            corners,
            twins,
            source,
            ..
        } = triangles[index];
        let sharp = |edge: usize| u16::from(twins[edge] == NONE) * (Face::SHARP_EDGE << edge);
        let source = full_faces[source as usize];
        Face {
            corners,
            flags: source.flags & Face::FACETED | sharp(0) | sharp(1) | sharp(2),
            material: source.material,
        }
    });
    let used = number_by_first_use(&mut faces, full.vertices.len());
    let vertices = vertices_of(full, &faces, &used);
    (faces, used, vertices)
}

/// Those of the full mesh that are `used`, with the normals that `faces` give them.
fn vertices_of(full: &Geometry, faces: &[Face], used: &[u32]) -> Vec<Vertex> {
    let full_vertices = &*full.vertices;
    let mut vertices = tabulate(used.len(), |index| full_vertices[used[index] as usize]);
    // Weighted by area, since thinning leaves faces of very unequal sizes.
    let mut normals = vec![Vec3A::ZERO; vertices.len()];
    for Face { corners, .. } in faces {
        let position = |k: usize| Vec3A::from(vertices[corners[k] as usize].position);
        let area = (position(1) - position(0)).cross(position(2) - position(0));
        corners
            .iter()
            .for_each(|&corner| normals[corner as usize] += area);
    }
    for (vertex, normal) in vertices.iter_mut().zip(normals) {
        vertex.normal = PackedNormal::new(normal.into());
    }
    vertices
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
