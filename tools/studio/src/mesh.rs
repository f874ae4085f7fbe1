//! Meshes that a program holds in memory.

use drypoint_import::{RawInstance, RawMesh, RawScene};
use glam::DAffine3;

use crate::{Error, Result};

/// One part of a model. It is mended just as a file's part is.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Mesh {
    /// What `--only`, `--hide` and the like match.
    pub name: String,
    pub positions: Vec<[f64; 3]>,
    /// Indices into `positions`.
    pub triangles: Vec<[u32; 3]>,
    /// One for each position, or none.
    pub normals: Vec<[f32; 3]>,
    /// One for each position, or none: sRGB with alpha.
    pub colors: Vec<[u8; 4]>,
}

impl Mesh {
    fn check(&self) -> Result<(), String> {
        let count = self.positions.len();
        for (what, own) in [
            ("normals", self.normals.len()),
            ("colours", self.colors.len()),
        ] {
            if own != 0 && own != count {
                return Err(format!("it has {count} positions, but {own} {what}"));
            }
        }
        let mut corners = self.triangles.as_flattened().iter().enumerate();
        match corners.find(|&(_, &index)| index as usize >= count) {
            Some((corner, index)) => Err(format!(
                "triangle {} names position {index}, but there are only {count}",
                corner / 3
            )),
            None => Ok(()),
        }
    }
}

pub(crate) fn scene_of(meshes: impl IntoIterator<Item = Mesh>) -> Result<RawScene> {
    let mut scene = RawScene {
        format: "memory".into(),
        ..RawScene::default()
    };
    for (index, mut mesh) in meshes.into_iter().enumerate() {
        if mesh.name.is_empty() {
            mesh.name = format!("mesh {}", index + 1);
        }
        (mesh.check()).map_err(|cause| Error::Input(format!("{}: {cause}", mesh.name)))?;
        scene.instances.push(RawInstance {
            name: mesh.name,
            mesh: index,
            transform: DAffine3::IDENTITY,
            parent: None,
        });
        scene.meshes.push(RawMesh {
            positions: mesh.positions.into_iter().map(Into::into).collect(),
            triangles: mesh.triangles,
            normals: mesh.normals.into_iter().map(Into::into).collect(),
            colors: mesh.colors,
            ..RawMesh::default()
        });
    }
    if scene.meshes.iter().all(|mesh| mesh.triangles.is_empty()) {
        return Err(Error::Input("the meshes hold no triangles".into()));
    }
    Ok(scene)
}
