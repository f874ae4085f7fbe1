//! Meshes that a program holds in memory.

use std::collections::HashMap;

use drypoint_cache::{Material, Node};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use glam::{DAffine3, DMat4, DVec4};

use crate::{Error, Result};

/// One part of a model. It is mended just as a file's part is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What `--only`, `--hide` and the like match.
    pub name: String,
    pub positions: Vec<[f64; 3]>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// For each triangle, whether it was cut from the same polygon as the one before. Or none.
    pub continues_polygon: Vec<bool>,
    /// Segments that are drawn as they are: indices into `positions`.
    pub wires: Vec<[u32; 2]>,
    /// One for each position, or none.
    pub normals: Vec<[f32; 3]>,
    /// One for each position, or none: sRGB with alpha.
    pub colors: Vec<[u8; 4]>,
    /// The colour of its material: one for each triangle, one for all, or none.
    pub face_colors: Vec<[u8; 4]>,
    /// Where it stands. With none it stands once, as it is.
    pub placements: Vec<Placement>,
}

/// One use of a [`Mesh`].
#[derive(Clone, Debug, PartialEq)]
pub struct Placement {
    /// The names of the assemblies that it is in, outermost first, and then its own.
    pub path: Vec<String>,
    /// By rows, from the mesh's coordinates to the model's.
    pub transform: [[f64; 4]; 4],
}

impl Placement {
    fn affine(&self) -> Option<DAffine3> {
        let matrix = DMat4::from_cols_array_2d(&self.transform).transpose();
        let is_affine = matrix.is_finite() && matrix.row(3).abs_diff_eq(DVec4::W, 1e-9);
        is_affine.then(|| DAffine3::from_mat4(matrix))
    }
}

impl Mesh {
    fn check(&self) -> Result<(), String> {
        let (count, triangles) = (self.positions.len(), self.triangles.len());
        let face_colors = Some(self.face_colors.len()).filter(|&own| own > 1);
        for (what, own, of, wanted) in [
            ("normals", self.normals.len(), "positions", count),
            ("colours", self.colors.len(), "positions", count),
            (
                "face colours",
                face_colors.unwrap_or(0),
                "triangles",
                triangles,
            ),
            (
                "polygon flags",
                self.continues_polygon.len(),
                "triangles",
                triangles,
            ),
        ] {
            if own != 0 && own != wanted {
                return Err(format!("it has {wanted} {of}, but {own} {what}"));
            }
        }
        for (what, sides, indices) in [
            ("triangle", 3, self.triangles.as_flattened()),
            ("wire", 2, self.wires.as_flattened()),
        ] {
            if let Some(at) = indices.iter().position(|&index| index as usize >= count) {
                let (number, index) = (at / sides, indices[at]);
                return Err(format!(
                    "{what} {number} names position {index}, but there are only {count}"
                ));
            }
        }
        Ok(())
    }
}

/// A scene, and the numbers that its materials and groups have been given.
#[derive(Default)]
struct Builder {
    scene: RawScene,
    materials: HashMap<[u8; 4], u32>,
    groups: HashMap<(Option<usize>, String), usize>,
}

impl Builder {
    fn add(&mut self, mesh: Mesh) -> Result<(), String> {
        mesh.check()?;
        if mesh.placements.is_empty() {
            self.place(&[], &mesh.name, DAffine3::IDENTITY);
        }
        for placement in &mesh.placements {
            let transform = placement.affine();
            let transform = transform.ok_or("a transform must be finite, and end in 0 0 0 1")?;
            let (name, groups) = placement.path.split_last().unwrap_or((&mesh.name, &[]));
            self.place(groups, name, transform);
        }
        let mut raw = RawMesh {
            positions: mesh.positions.into_iter().map(Into::into).collect(),
            triangles: mesh.triangles,
            continues_polygon: mesh.continues_polygon,
            wires: mesh.wires,
            normals: mesh.normals.into_iter().map(Into::into).collect(),
            colors: mesh.colors,
            ..RawMesh::default()
        };
        self.paint(&mut raw, &mesh.face_colors)?;
        self.scene.meshes.push(raw);
        Ok(())
    }

    /// Adds an instance of the mesh that comes next.
    fn place(&mut self, groups: &[String], name: &str, transform: DAffine3) {
        let (scene, mut parent) = (&mut self.scene, None);
        for name in groups {
            let known = self.groups.entry((parent, name.clone()));
            parent = Some(*known.or_insert_with(|| {
                let name = name.clone();
                scene.groups.push(Node { name, parent });
                scene.groups.len() - 1
            }));
        }
        scene.instances.push(RawInstance {
            name: name.into(),
            mesh: scene.meshes.len(),
            transform,
            parent,
        });
    }

    /// Gives the mesh a material for each colour.
    fn paint(&mut self, raw: &mut RawMesh, colors: &[[u8; 4]]) -> Result<(), &'static str> {
        let mut slots = HashMap::new();
        for &color in colors {
            let slot = *slots.entry(color).or_insert_with(|| {
                raw.materials
                    .push(*self.materials.entry(color).or_insert_with(|| {
                        self.scene.materials.push(Material {
                            name: format!("#{:08x}", u32::from_be_bytes(color)),
                            color: Some(color.map(|channel| f32::from(channel) / 255.0)),
                        });
                        self.scene.materials.len() as u32 - 1
                    }));
                raw.materials.len() - 1
            });
            let slot = slot.try_into();
            (raw.face_materials).push(slot.map_err(|_| "it has over 65,536 face colours")?);
        }
        if raw.materials.len() < 2 {
            raw.face_materials.clear();
        }
        Ok(())
    }
}

/// The meshes as a file's reader would give them.
pub fn scene_of(meshes: impl IntoIterator<Item = Mesh>) -> Result<RawScene> {
    let mut builder = Builder::default();
    for (index, mut mesh) in meshes.into_iter().enumerate() {
        if mesh.name.is_empty() {
            mesh.name = format!("mesh {}", index + 1);
        }
        let name = mesh.name.clone();
        (builder.add(mesh)).map_err(|cause| Error::Input(format!("{name}: {cause}")))?;
    }
    let is_empty = |mesh: &RawMesh| mesh.triangles.is_empty() && mesh.wires.is_empty();
    if builder.scene.meshes.iter().all(is_empty) {
        return Err(Error::Input("the meshes hold no triangles".into()));
    }
    Ok(RawScene {
        format: "memory".into(),
        ..builder.scene
    })
}
