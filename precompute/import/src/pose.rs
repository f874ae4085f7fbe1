//! Morph targets and skins, the same for every format.
//!
//! A [`Deformer`] is what never changes, and a [`Pose`] is the few numbers that an animation drives.
//! The readers apply the pose that was saved, and a [`Motion`](crate::Motion) applies any other.

use fearless_simd::prelude::*;
use fearless_simd::{Level, dispatch, f64x8};
use glam::{DAffine3, DMat3, DMat4, DVec3, Vec3};
use rayon::prelude::*;

use crate::RawMesh;

const VERTICES_A_JOB: usize = 1024;

/// How a mesh's vertices follow a pose. Every index is in range.
#[derive(Clone, Debug, Default)]
pub struct Deformer {
    /// For each morph target, the vertices that it moves.
    pub targets: Vec<Vec<Offset>>,
    /// In order of their vertices. Empty where there is no skin.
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

impl Pose {
    /// Whether it leaves a mesh as it is stored.
    pub fn is_empty(&self) -> bool {
        self.weights.is_empty() && self.joints.is_empty()
    }
}

/// A mesh as it is stored, and how it follows a pose.
pub(crate) struct Rigged {
    pub mesh: RawMesh,
    pub deformer: Deformer,
}

impl Rigged {
    pub fn posed(&self, pose: &Pose) -> RawMesh {
        let mut mesh = self.mesh.clone();
        self.deformer.apply(pose, &mut mesh);
        mesh
    }
}

impl Deformer {
    /// Adds the deformer of the vertices that follow, the first of which is `first`.
    pub(crate) fn append(&mut self, other: Self, first: u32) {
        let count = self.targets.len().max(other.targets.len());
        self.targets.resize(count, Vec::new());
        for (target, more) in self.targets.iter_mut().zip(other.targets) {
            target.extend(more.into_iter().map(|offset| Offset {
                vertex: offset.vertex + first,
                ..offset
            }));
        }
        (self.influences).extend(other.influences.into_iter().map(|influence| Influence {
            vertex: influence.vertex + first,
            ..influence
        }));
    }

    fn weighted_offsets(&self, pose: &Pose) -> impl Iterator<Item = (&Offset, f64)> {
        let targets = self.targets.iter().zip(&pose.weights);
        let targets = targets.filter(|(_, weight)| **weight != 0.0);
        targets.flat_map(|(target, &weight)| target.iter().map(move |offset| (offset, weight)))
    }

    /// The `stored` positions, morphed and then skinned. A vertex that no joint pulls stays where it is.
    pub fn positions(&self, pose: &Pose, stored: &[DVec3]) -> Vec<DVec3> {
        let mut positions = stored.to_vec();
        for (offset, weight) in self.weighted_offsets(pose) {
            positions[offset.vertex as usize] += weight * offset.position.as_dvec3();
        }
        let joints = pose
            .joints
            .iter()
            .map(|&own| DMat4::from(own).to_cols_array());
        let joints: Vec<_> = joints.collect();
        let skin_run = |(run, positions): (usize, &mut [DVec3])| {
            let first = run * VERTICES_A_JOB;
            let start = (self.influences).partition_point(|own| (own.vertex as usize) < first);
            let pulls = &self.influences[start..];
            dispatch!(Level::new(), simd => skin(simd, &joints, pulls, first, positions));
        };
        (positions.par_chunks_mut(VERTICES_A_JOB).enumerate()).for_each(skin_run);
        positions
    }

    /// Poses the mesh's positions, and its normals too.
    pub fn apply(&self, pose: &Pose, mesh: &mut RawMesh) {
        mesh.positions = self.positions(pose, &mesh.positions);
        if mesh.normals.is_empty() {
            return;
        }
        let mut normal_offsets = vec![Vec3::ZERO; mesh.positions.len()];
        for (offset, weight) in self.weighted_offsets(pose) {
            normal_offsets[offset.vertex as usize] += weight as f32 * offset.normal;
        }
        let blended = self.blended_joints(pose, mesh.positions.len());
        let posed = |normal: Vec3, vertex: usize| {
            // A corner that had no normal still has none.
            if normal == Vec3::ZERO {
                return normal;
            }
            let morphed = (normal + normal_offsets[vertex]).as_dvec3();
            let turned = blended
                .get(vertex)
                .map_or(morphed, |joint| normal_matrix(*joint) * morphed);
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

    /// How the skin turns each vertex, up to a factor. It is empty without a skin.
    fn blended_joints(&self, pose: &Pose, vertices: usize) -> Vec<DMat3> {
        let mut sums = vec![None; vertices * usize::from(!self.influences.is_empty())];
        for influence in &self.influences {
            let joint = pose.joints[influence.joint as usize].matrix3;
            *sums[influence.vertex as usize].get_or_insert(DMat3::ZERO) +=
                joint * f64::from(influence.weight);
        }
        let or_still =
            |sum: Option<DMat3>| sum.filter(|&sum| sum != DMat3::ZERO).unwrap_or_default();
        sums.into_iter().map(or_still).collect()
    }
}

/// Moves the `positions` of the vertices from `first` on, by the `pulls` that start with theirs.
#[inline(always)]
fn skin<S: Simd>(
    simd: S,
    joints: &[[f64; 16]],
    pulls: &[Influence],
    first: usize,
    positions: &mut [DVec3],
) {
    let mut pulls = pulls.iter().peekable();
    for (position, vertex) in positions.iter_mut().zip(first as u32..) {
        // The weighted sum of the joints' matrices, two columns to a vector. Its last entry is
        // the sum of the weights.
        let [mut xy, mut zw] = [f64x8::splat(simd, 0.0); 2];
        while let Some(pull) = pulls.next_if(|own| own.vertex == vertex) {
            let (joint, weight) = (&joints[pull.joint as usize], f64::from(pull.weight));
            xy += f64x8::from_slice(simd, &joint[..8]) * weight;
            zw += f64x8::from_slice(simd, &joint[8..]) * weight;
        }
        let ((x, y), (z, w)) = (xy.split(), zw.split());
        let moved = x * position.x + y * position.y + z * position.z + w;
        if moved[3] > 0.0 {
            *position = DVec3::from_slice(&*(moved / moved[3]));
        }
    }
}

/// What turns normals when `matrix` moves points: its cofactors, which follow a mirrored winding too.
pub fn normal_matrix(matrix: DMat3) -> DMat3 {
    let [x, y, z] = [matrix.x_axis, matrix.y_axis, matrix.z_axis];
    DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y))
}
