//! Rejoins a surface that an exporter cut into meshes of 16-bit indices. Each cut would draw as a border.

use std::ops::RangeInclusive;

use drypoint_import::{RawMesh, RawScene};

/// The vertex counts at which exporters cut.
const FULL: RangeInclusive<usize> = 64_000..=65_536;

/// For each instance, whether its mesh carries on from the one before, which was full.
pub fn continuations(scene: &RawScene) -> Vec<bool> {
    let mut uses = vec![0; scene.meshes.len()];
    scene
        .instances
        .iter()
        .for_each(|instance| uses[instance.mesh] += 1);
    let attributes = |mesh: &RawMesh| {
        [
            mesh.normals.len(),
            mesh.smoothing_groups.len(),
            mesh.face_materials.len(),
            mesh.continues_polygon.len(),
            mesh.colors.len(),
            mesh.normal_indices.len(),
        ]
        .map(|count| count > 0)
    };
    let continues = |index: usize| {
        let Some(before) = index.checked_sub(1).map(|index| &scene.instances[index]) else {
            return false;
        };
        let this = &scene.instances[index];
        let [a, b] = [before, this].map(|instance| &scene.meshes[instance.mesh]);
        FULL.contains(&a.positions.len())
            && [uses[before.mesh], uses[this.mesh]] == [1, 1]
            && before.transform == this.transform
            && a.materials == b.materials
            && a.brep_faces.is_empty()
            && b.brep_faces.is_empty()
            && a.groups.is_empty()
            && b.groups.is_empty()
            && attributes(a) == attributes(b)
    };
    (0..scene.instances.len()).map(continues).collect()
}

/// Both have the same attributes and materials.
pub fn append(whole: &mut RawMesh, more: &RawMesh) {
    fn shifted<const N: usize>(indices: &[[u32; N]], by: usize) -> impl Iterator<Item = [u32; N]> {
        indices
            .iter()
            .map(move |item| item.map(|index| index.saturating_add(by as u32)))
    }
    whole
        .triangles
        .extend(shifted(&more.triangles, whole.positions.len()));
    whole
        .wires
        .extend(shifted(&more.wires, whole.positions.len()));
    whole
        .normal_indices
        .extend(shifted(&more.normal_indices, whole.normals.len()));
    whole.positions.extend(&more.positions);
    whole.normals.extend(&more.normals);
    whole.smoothing_groups.extend(&more.smoothing_groups);
    whole.face_materials.extend(&more.face_materials);
    whole.continues_polygon.extend(&more.continues_polygon);
    whole.colors.extend(&more.colors);
}
