//! The surface at one scale: a node for each connected piece of it within a grid cell.
//!
//! Smoothing on this graph takes a fixed number of steps however fine the mesh is. Vertices are
//! split at creases, so no link crosses one.

use drypoint_cache::Geometry;
use glam::Vec3A;

use crate::cells::{Lists, cell_of};

#[derive(Clone, Copy, Default)]
pub struct Node {
    pub position: Vec3A,
    pub normal: Vec3A,
}

pub struct Graph {
    /// `u32::MAX` for a vertex of a faceted patch.
    pub node_of_vertex: Vec<u32>,
    pub nodes: Vec<Node>,
    pub areas: Vec<f32>,
    pub neighbours: Lists,
}

impl Graph {
    pub fn new(geometry: &Geometry, side: f32) -> Self {
        let (vertices, faces) = (&*geometry.vertices, &*geometry.faces);
        let smooth_faces = faces.iter().filter(|face| !face.is_faceted());
        let per_unit = side.recip().min(1e5);
        let cells: Vec<_> = vertices
            .iter()
            .map(|v| cell_of(v.position, per_unit))
            .collect();

        let mut parents: Vec<u32> = (0..vertices.len() as u32).collect();
        // Each vertex's share of the faces' areas, and of their normals weighted by area.
        let mut shares = vec![glam::Vec4::ZERO; vertices.len()];
        for face in smooth_faces.clone() {
            let [a, b, c] = face
                .corners
                .map(|v| Vec3A::from(vertices[v as usize].position));
            let normal = (b - a).cross(c - a) / 6.0;
            let share = normal.extend(normal.length().max(f32::MIN_POSITIVE));
            for edge in 0..3 {
                let (from, to) = (face.corners[edge], face.corners[(edge + 1) % 3]);
                shares[from as usize] += share;
                if from < to && cells[from as usize] == cells[to as usize] {
                    let (from, to) = (root(&mut parents, from), root(&mut parents, to));
                    parents[from.max(to) as usize] = from.min(to);
                }
            }
        }

        // A parent precedes its children, so one pass turns parents into nodes.
        let mut node_of_vertex = parents;
        let (mut nodes, mut areas) = (Vec::<Node>::new(), Vec::<f32>::new());
        for (index, (vertex, share)) in vertices.iter().zip(shares).enumerate() {
            let parent = node_of_vertex[index] as usize;
            node_of_vertex[index] = if share.w == 0.0 {
                u32::MAX
            } else if parent == index {
                nodes.push(Node::default());
                areas.push(0.0);
                nodes.len() as u32 - 1
            } else {
                node_of_vertex[parent]
            };
            let node = node_of_vertex[index] as usize;
            if share.w > 0.0 {
                nodes[node].position += Vec3A::from(vertex.position) * share.w;
                nodes[node].normal += Vec3A::from_vec4(share);
                areas[node] += share.w;
            }
        }
        for (node, area) in nodes.iter_mut().zip(&areas) {
            node.position /= *area;
            node.normal /= *area;
        }

        // An edge's twin gives the link back, except where the surface ends.
        let mut neighbours = Lists::new(nodes.len(), |links| {
            for face in smooth_faces.clone() {
                let ends = face.corners.map(|vertex| node_of_vertex[vertex as usize]);
                for edge in 0..3 {
                    let (from, to) = (ends[edge], ends[(edge + 1) % 3]);
                    if from != to {
                        links.add(from, to);
                        if face.is_sharp(edge) {
                            links.add(to, from);
                        }
                    }
                }
            }
        });
        neighbours.dedup();
        Self {
            node_of_vertex,
            nodes,
            areas,
            neighbours,
        }
    }
}

fn root(parents: &mut [u32], mut vertex: u32) -> u32 {
    while parents[vertex as usize] != vertex {
        let grandparent = parents[parents[vertex as usize] as usize];
        parents[vertex as usize] = grandparent;
        vertex = grandparent;
    }
    vertex
}
