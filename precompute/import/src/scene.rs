use std::collections::HashMap;

use drypoint_cache::{Clip, FileCamera, Material, Node, UpAxis};
use drypoint_step::Join;
use glam::{DAffine3, DVec3, Vec3};

/// A file's contents as stored: triangulated, but neither welded nor mended.
#[derive(Clone, Debug, Default)]
pub struct RawScene {
    /// What the whole is called, such as the stem of its file.
    pub name: String,
    /// Such as "PLY (binary)".
    pub format: String,
    pub meshes: Vec<RawMesh>,
    pub instances: Vec<RawInstance>,
    pub materials: Vec<Material>,
    pub cameras: Vec<FileCamera>,
    pub clips: Vec<Clip>,
    pub up: UpAxis,
    /// Millimetres to one of the file's units, where the file says.
    pub unit_mm: Option<f64>,
    /// The named assemblies that instances belong to. A parent comes before its children.
    pub groups: Vec<Node>,
    /// Where its textures may lie, from the model's folder. They are never read.
    pub textures: Vec<String>,
    /// How many solids a CAD model has, counting every instance.
    pub solids: Option<u64>,
    /// The area of its true faces, likewise.
    pub area: Option<f64>,
    /// How far its edges' chords may stray, if a finer tessellation would be any closer.
    pub tolerance: Option<f64>,
    pub warnings: Vec<String>,
}

/// One part. Every index is in range; positions may be NaN or unused, and triangles degenerate.
/// An attribute that the file lacks is empty.
#[derive(Clone, Debug, Default)]
pub struct RawMesh {
    pub positions: Vec<DVec3>,
    pub triangles: Vec<[u32; 3]>,
    /// Segments that the file holds as lines.
    pub wires: Vec<[u32; 2]>,
    /// The file's own vertex normals. Zero where a corner has none.
    pub normals: Vec<Vec3>,
    /// For each triangle, its corners' indices into `normals`. Empty: they follow `triangles`.
    pub normal_indices: Vec<[u32; 3]>,
    /// For each triangle, its smoothing group; 0 is none.
    pub smoothing_groups: Vec<u32>,
    /// For each triangle, an index into `materials`. Empty: all are 0.
    pub face_materials: Vec<u16>,
    /// Indices into [`RawScene::materials`]. Empty where the mesh has no material.
    pub materials: Vec<u32>,
    /// For each of those, whether its colour comes from a picture.
    pub is_textured: Vec<bool>,
    /// For each triangle, whether it was cut from the same polygon as the one before.
    pub continues_polygon: Vec<bool>,
    /// For each position, sRGB with alpha.
    pub colors: Vec<[u8; 4]>,
    /// Only a mesh that will be deformed has these: for each position, its index among the new
    /// positions that will be given.
    pub origins: Vec<u32>,
    /// Indices into [`RawScene::groups`], where the file names runs of a mesh's faces, as OBJ does.
    /// Such a mesh has one instance, whose own name and parent are not used.
    pub groups: Vec<u32>,
    /// For each triangle and then each wire, an index into `groups`. Empty: all are 0.
    pub element_groups: Vec<u32>,
    /// For each triangle, the face of the boundary representation (B-rep) that it was cut from.
    /// Such a mesh has the true `normals` of its surfaces, and no edges but `brep_edges`.
    pub brep_faces: Vec<u32>,
    /// The segments of the B-rep's edges. Each is a side of some triangle.
    pub brep_edges: Vec<[u32; 2]>,
    /// For each of those, how the faces meet there.
    pub brep_joins: Vec<Join>,
}

#[derive(Clone, Debug)]
pub struct RawInstance {
    pub name: String,
    /// Index into [`RawScene::meshes`].
    pub mesh: usize,
    /// From the mesh's coordinates to the file's: any finite affine map.
    pub transform: DAffine3,
    /// Index into [`RawScene::groups`]. The only instance that has its group's name is that group's
    /// own geometry, and gets no node of its own in the model's tree.
    pub parent: Option<usize>,
}

impl RawMesh {
    /// Each run of elements is given by its end and its index into [`RawScene::groups`].
    pub(crate) fn set_groups(&mut self, runs: Vec<(usize, usize)>) {
        let mut slots = HashMap::new();
        let is_one = runs.iter().all(|run| run.1 == runs[0].1);
        for (end, group) in runs {
            let slot = *slots.entry(group).or_insert_with(|| {
                self.groups.push(group as u32);
                self.groups.len() as u32 - 1
            });
            if !is_one {
                self.element_groups.resize(end, slot);
            }
        }
    }
}

impl RawScene {
    /// A scene of one mesh, in place.
    pub fn of_mesh(name: &str, mesh: RawMesh) -> Self {
        Self {
            name: name.to_owned(),
            meshes: vec![mesh],
            instances: vec![RawInstance {
                name: name.to_owned(),
                mesh: 0,
                transform: DAffine3::IDENTITY,
                parent: None,
            }],
            ..Self::default()
        }
    }
}
