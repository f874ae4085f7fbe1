//! The way back from a built part to its mesh's positions, so that it can take new ones.

use drypoint_cache::{Array, Geometry};
use glam::Vec3;
use rkyv::{Archive, Deserialize, Serialize};
use rustc_hash::FxHashMap;

use crate::NONE;
use crate::mesh::Mesh;

/// Every number here is one of [`RawMesh::origins`](drypoint_import::RawMesh::origins).
#[derive(Clone, Debug, Default, Archive, Serialize, Deserialize)]
pub struct Origins {
    /// For each vertex of the geometry, and then for each point of its lines.
    pub of_points: Array<u32>,
    /// Pairs of positions that were welded.
    pub welds: Array<[u32; 2]>,
}

/// Mending moves no vertex, and no two have one position, so a position names its vertex.
pub struct Finder {
    by_position: FxHashMap<[u32; 3], u32>,
    welds: Vec<[u32; 2]>,
}

fn bits(position: Vec3) -> [u32; 3] {
    position.to_array().map(f32::to_bits)
}

impl Finder {
    /// `None` unless the mesh has origins.
    pub fn of(mesh: &Mesh) -> Option<Self> {
        let origins = Some(&mesh.raw.origins).filter(|origins| !origins.is_empty())?;
        let of_vertex = |vertex: u32| origins[mesh.raw_of_vertex[vertex as usize] as usize];
        let vertices = mesh.positions.iter().zip(0..);
        let entries =
            vertices.map(|(&position, vertex)| (bits(position.into()), of_vertex(vertex)));
        let used = origins.iter().zip(&mesh.vertex_of_raw);
        let used = used.filter(|(_, vertex)| **vertex != NONE);
        let pairs = used.map(|(&origin, &vertex)| [origin, of_vertex(vertex)]);
        Some(Self {
            by_position: entries.collect(),
            welds: pairs.filter(|[a, b]| a != b).collect(),
        })
    }

    /// `geometry` is the mesh laid out.
    pub fn find(self, geometry: &Geometry) -> Origins {
        let points = geometry.points();
        Origins {
            of_points: points.map(|point| self.by_position[&bits(point)]).collect(),
            welds: self.welds.into(),
        }
    }
}
