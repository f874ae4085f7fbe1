//! What is left of a part's surface behind a plane.

use drypoint_cache::{Geometry, LineKind};
use drypoint_import::RawMesh;
use glam::DVec3;
use rustc_hash::FxHashMap;

use super::Plane;
use crate::lines::segments;
use crate::regions::{add_vertex, vertices_of};

/// The clipped mesh, and the edges that it has in the plane, directed as their faces run.
pub fn clip(geometry: &Geometry, plane: &Plane) -> (RawMesh, Vec<[DVec3; 2]>) {
    let vertices = &geometry.vertices[..];
    let mut clipper = Clipper {
        heights: vertices
            .iter()
            .map(|v| plane.height(v.position.into()))
            .collect(),
        crossings: FxHashMap::default(),
        mesh: vertices_of(geometry),
    };
    for (position, &height) in clipper.mesh.positions.iter_mut().zip(&clipper.heights) {
        if height == 0.0 {
            *position -= plane.normal * (plane.normal.dot(*position) - plane.offset);
        }
    }

    let (mut rim, mut polygon) = (Vec::new(), Vec::new());
    for (index, face) in geometry.faces.iter().enumerate() {
        polygon.clear();
        let mut on_rim = [None; 2];
        for (from, to) in (0..3).map(|k| (face.corners[k], face.corners[(k + 1) % 3])) {
            let [starts_in, ends_in] =
                [from, to].map(|corner| clipper.heights[corner as usize] < 0.0);
            polygon.extend(starts_in.then_some(from));
            if starts_in != ends_in {
                let crossing = if starts_in {
                    clipper.crossing(from, to)
                } else {
                    clipper.crossing(to, from)
                };
                polygon.push(crossing);
                on_rim[usize::from(ends_in)] = Some(clipper.mesh.positions[crossing as usize]);
            }
        }
        polygon.dedup();
        for k in 2..polygon.len() {
            let triangle = [polygon[0], polygon[k - 1], polygon[k]];
            if triangle[0] != triangle[2] {
                clipper.mesh.triangles.push(triangle);
                clipper.mesh.face_materials.push(face.material);
                clipper
                    .mesh
                    .element_groups
                    .extend(geometry.regions.of_face.get(index));
            }
        }
        if let [Some(from), Some(to)] = on_rim
            && from != to
        {
            rim.push([from, to]);
        }
    }
    clip_wires(geometry, plane, &mut clipper.mesh);
    (clipper.mesh, rim)
}

struct Clipper {
    heights: Vec<f64>,
    crossings: FxHashMap<[u32; 2], u32>,
    mesh: RawMesh,
}

impl Clipper {
    /// The vertex where an edge meets the plane. It is always measured from the end that stays,
    /// so the two sides of a crease get the same position.
    fn crossing(&mut self, inside: u32, outside: u32) -> u32 {
        let (a, b) = (inside as usize, outside as usize);
        if self.heights[b] == 0.0 {
            return outside;
        }
        *self.crossings.entry([inside, outside]).or_insert_with(|| {
            let (mesh, share) = (
                &mut self.mesh,
                self.heights[a] / (self.heights[a] - self.heights[b]),
            );
            let normal = mesh.normals[a]
                .lerp(mesh.normals[b], share as f32)
                .normalize_or_zero();
            let index = add_vertex(
                mesh,
                mesh.positions[a].lerp(mesh.positions[b], share),
                normal.into(),
            );
            if let Some(&color) = mesh.colors.get(a) {
                mesh.colors[index as usize] = color;
            }
            index
        })
    }
}

fn clip_wires(geometry: &Geometry, plane: &Plane, mesh: &mut RawMesh) {
    let lines = &geometry.lines;
    for (_, first) in segments(lines).filter(|(line, _)| line.kinds.contains(LineKind::Wire)) {
        let ends = [first, first + 1].map(|point| lines.points[point].position.as_dvec3());
        let heights = ends.map(|end| plane.height(end));
        if heights[0].min(heights[1]) < 0.0 {
            let crossing = ends[0].lerp(ends[1], heights[0] / (heights[0] - heights[1]));
            let kept = [0, 1].map(|k| if heights[k] <= 0.0 { ends[k] } else { crossing });
            let wire = kept.map(|end| add_vertex(mesh, end, DVec3::ZERO));
            mesh.wires.push(wire);
        }
    }
}
