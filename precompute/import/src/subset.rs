//! Some of a mesh's faces and lines, as a mesh of their own.

use crate::RawMesh;

const NONE: u32 = u32::MAX;

/// Takes any number of subsets of one mesh, each in time that grows only with its own size.
pub struct Subsets<'a> {
    mesh: &'a RawMesh,
    positions: Renumbering,
    normals: Renumbering,
    materials: Renumbering,
    groups: Renumbering,
}

/// Numbers items from zero in the order of their first use.
struct Renumbering {
    numbers: Vec<u32>,
    used: Vec<u32>,
}

impl Renumbering {
    fn new(count: usize) -> Self {
        Self {
            numbers: vec![NONE; count],
            used: Vec::new(),
        }
    }

    #[inline]
    fn number(&mut self, old: u32) -> u32 {
        let number = &mut self.numbers[old as usize];
        if *number == NONE {
            *number = self.used.len() as u32;
            self.used.push(old);
        }
        *number
    }

    /// The old numbers of the items that were used. The next subset starts afresh.
    fn finish(&mut self) -> Vec<u32> {
        for &old in &self.used {
            self.numbers[old as usize] = NONE;
        }
        std::mem::take(&mut self.used)
    }
}

/// An attribute that the mesh lacks stays empty.
fn picked<T: Copy>(all: &[T], indices: &[u32]) -> Vec<T> {
    let indices = if all.is_empty() { &[] } else { indices };
    indices.iter().map(|&index| all[index as usize]).collect()
}

impl<'a> Subsets<'a> {
    pub fn of(mesh: &'a RawMesh) -> Self {
        Self {
            mesh,
            positions: Renumbering::new(mesh.positions.len()),
            normals: Renumbering::new(mesh.normals.len()),
            materials: Renumbering::new(mesh.materials.len()),
            groups: Renumbering::new(mesh.groups.len()),
        }
    }

    /// `elements` are in order, and count the mesh's triangles and then its wires. A B-rep's
    /// faces and edges are not kept.
    pub fn take(&mut self, elements: &[u32]) -> RawMesh {
        let mesh = self.mesh;
        let first_wire = mesh.triangles.len() as u32;
        let (faces, wires) = elements.split_at(elements.partition_point(|&e| e < first_wire));
        let wires: Vec<_> = wires.iter().map(|wire| wire - first_wire).collect();
        let mut subset = RawMesh {
            triangles: picked(&mesh.triangles, faces),
            wires: picked(&mesh.wires, &wires),
            normal_indices: picked(&mesh.normal_indices, faces),
            smoothing_groups: picked(&mesh.smoothing_groups, faces),
            face_materials: picked(&mesh.face_materials, faces),
            continues_polygon: picked(&mesh.continues_polygon, faces),
            element_groups: picked(&mesh.element_groups, elements),
            ..RawMesh::default()
        };
        for (place, continues) in subset.continues_polygon.iter_mut().enumerate() {
            *continues &= place > 0 && faces[place - 1] + 1 == faces[place];
        }

        let corners = subset.triangles.as_flattened_mut().iter_mut();
        for corner in corners.chain(subset.wires.as_flattened_mut()) {
            *corner = self.positions.number(*corner);
        }
        let vertices = self.positions.finish();
        subset.positions = picked(&mesh.positions, &vertices);
        subset.colors = picked(&mesh.colors, &vertices);
        subset.origins = picked(&mesh.origins, &vertices);
        for normal in subset.normal_indices.as_flattened_mut() {
            *normal = self.normals.number(*normal);
        }
        subset.normals = match mesh.normal_indices.is_empty() {
            true => picked(&mesh.normals, &vertices),
            false => picked(&mesh.normals, &self.normals.finish()),
        };

        if !mesh.materials.is_empty() {
            for material in &mut subset.face_materials {
                *material = self.materials.number((*material).into()) as u16;
            }
            let slots = or_first(self.materials.finish());
            subset.materials = picked(&mesh.materials, &slots);
            subset.is_textured = picked(&mesh.is_textured, &slots);
        }
        for group in &mut subset.element_groups {
            *group = self.groups.number(*group);
        }
        subset.groups = picked(&mesh.groups, &or_first(self.groups.finish()));
        if subset.groups.len() < 2 {
            subset.element_groups = Vec::new();
        }
        subset
    }
}

/// Elements that name no slot have the first.
fn or_first(slots: Vec<u32>) -> Vec<u32> {
    if slots.is_empty() { vec![0] } else { slots }
}
