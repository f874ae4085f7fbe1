//! Morph targets and skins, the same for every format.
//!
//! A [`Deformer`] is what never changes, and a [`Pose`] is the few numbers that an animation drives.
//! The readers apply the pose of the moment that is asked for, or else the one that was saved.

use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;

use crate::RawMesh;

/// How a mesh's vertices follow a pose. Every index is in range.
#[derive(Clone, Debug, Default)]
pub struct Deformer {
    /// For each morph target, the vertices that it moves.
    pub targets: Vec<Vec<Offset>>,
    /// In any order. Empty where there is no skin.
    pub influences: Vec<Influence>,
}

#[derive(Clone, Copy, Debug)]
pub struct Offset {
    pub vertex: u32,
    pub position: Vec3,
    pub normal: Vec3,
}

/// A joint's pull on a vertex. A vertex's weights count in proportion to their sum.
#[derive(Clone, Copy, Debug)]
pub struct Influence {
    pub vertex: u32,
    pub joint: u32,
    pub weight: f32,
}

#[derive(Clone, Debug, Default)]
pub struct Pose {
    /// For each morph target. Those that are left out are 0.
    pub weights: Vec<f64>,
    /// For each joint, from the mesh as stored to the mesh as posed.
    pub joints: Vec<DAffine3>,
}

impl Deformer {
    /// Morphs and then skins `mesh`. A vertex that no joint pulls stays where it is.
    pub fn apply(&self, pose: &Pose, mesh: &mut RawMesh) {
        let mut normal_offsets = vec![Vec3::ZERO; mesh.positions.len()];
        let targets = self.targets.iter().zip(&pose.weights);
        for (target, &weight) in targets.filter(|(_, weight)| **weight != 0.0) {
            for offset in target {
                mesh.positions[offset.vertex as usize] += weight * offset.position.as_dvec3();
                normal_offsets[offset.vertex as usize] += weight as f32 * offset.normal;
            }
        }
        let blended = self.blended_joints(pose, mesh.positions.len());
        let positions = mesh.positions.par_iter_mut().zip(&blended);
        positions.for_each(|(position, joint)| *position = joint.transform_point3(*position));

        let posed = |normal: Vec3, vertex: usize| {
            // A corner that had no normal still has none.
            if normal == Vec3::ZERO {
                return normal;
            }
            let morphed = (normal + normal_offsets[vertex]).as_dvec3();
            let turned = blended
                .get(vertex)
                .map_or(morphed, |joint| normal_matrix(joint.matrix3) * morphed);
            turned.normalize_or_zero().as_vec3()
        };
        if mesh.normal_indices.is_empty() {
            let normals = mesh.normals.par_iter_mut().enumerate();
            normals.for_each(|(vertex, normal)| *normal = posed(*normal, vertex));
        } else {
            // Corners on different joints may have shared a normal.
            let indices = mesh.normal_indices.as_flattened_mut();
            let corners = indices.par_iter_mut().zip(mesh.triangles.as_flattened());
            let own = corners.enumerate().map(|(corner, (index, &vertex))| {
                let shared = std::mem::replace(index, corner as u32);
                posed(mesh.normals[shared as usize], vertex as usize)
            });
            mesh.normals = own.collect();
        }
    }

    /// Each vertex's transform, or none without a skin.
    fn blended_joints(&self, pose: &Pose, vertices: usize) -> Vec<DAffine3> {
        let vertices = if self.influences.is_empty() {
            0
        } else {
            vertices
        };
        let mut sums = vec![(DMat3::ZERO, DVec3::ZERO, 0.0); vertices];
        for influence in &self.influences {
            let joint = pose.joints[influence.joint as usize];
            let weight = f64::from(influence.weight);
            let sum = &mut sums[influence.vertex as usize];
            sum.0 += joint.matrix3 * weight;
            sum.1 += joint.translation * weight;
            sum.2 += weight;
        }
        let mean = |(matrix, translation, weight): (DMat3, DVec3, f64)| match weight > 0.0 {
            true => DAffine3::from_mat3_translation(matrix / weight, translation / weight),
            false => DAffine3::IDENTITY,
        };
        sums.into_iter().map(mean).collect()
    }
}

/// What turns normals when `matrix` moves points: its cofactors, which follow a mirrored winding too.
pub fn normal_matrix(matrix: DMat3) -> DMat3 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}
