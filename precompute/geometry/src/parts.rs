//! From one of a scene's meshes to its parts, each found in a store or built.

use bytemuck::cast_slice;
use drypoint_cache::{EntryKey, KeyHasher};
use drypoint_import::RawMesh;
use rayon::prelude::*;

use crate::division::Policy;
use crate::{Built, Finding, Findings, Params, build_or_divide};

/// Where parts are kept between builds.
pub trait Store: Sync {
    type Error: Send;

    /// It is asked before each build, and an error stops the work.
    fn find(&self, key: EntryKey) -> Result<Option<Built>, Self::Error>;
    fn keep(&self, key: EntryKey, built: &Built);
}

/// A part, with its slots' meanings in the scene.
pub struct BuiltPart {
    pub key: EntryKey,
    pub built: Built,
    /// As [`RawMesh::materials`].
    pub materials: Vec<u32>,
    /// As [`RawMesh::groups`].
    pub groups: Vec<u32>,
}

/// A hash of all that [`build`](crate::build) reads.
pub fn fingerprint(mesh: &RawMesh, params: &Params) -> EntryKey {
    let joins: Vec<u8> = mesh.brep_joins.iter().map(|&join| join as u8).collect();
    let arrays: [&[u8]; 16] = [
        cast_slice(&mesh.brep_faces),
        cast_slice(&mesh.brep_edges),
        &joins,
        cast_slice(params.crease_angle.as_slice()),
        cast_slice(&mesh.positions),
        cast_slice(&mesh.triangles),
        cast_slice(&mesh.wires),
        cast_slice(&mesh.normals),
        cast_slice(&mesh.normal_indices),
        cast_slice(&mesh.smoothing_groups),
        cast_slice(&mesh.face_materials),
        cast_slice(&mesh.is_textured),
        cast_slice(&mesh.continues_polygon),
        cast_slice(&mesh.colors),
        cast_slice(&mesh.origins),
        cast_slice(&mesh.element_groups),
    ];
    arrays
        .into_iter()
        .fold(KeyHasher::new("mesh"), KeyHasher::with)
        .finish()
}

/// Each part of a divided mesh has its own key, so an edit to one object of an OBJ leaves the others' entries.
pub fn parts_of<S: Store>(
    mesh: &RawMesh,
    params: &Params,
    policy: Policy,
    store: &S,
) -> Result<Vec<BuiltPart>, S::Error> {
    // A B-rep's solids are its parts already.
    let policy = if mesh.brep_faces.is_empty() {
        policy
    } else {
        Policy::Whole
    };
    let key = fingerprint(mesh, params)
        .then("part")
        .with(&[policy as u8])
        .finish();
    let mut findings = Findings::default();
    let built = match store.find(key)? {
        Some(built) => Ok(built),
        None => build_or_divide(mesh, params, policy, &mut findings)
            .inspect(|built| store.keep(key, built)),
    };
    let division = match built {
        Ok(built) => {
            let (materials, groups) = (mesh.materials.clone(), mesh.groups.clone());
            return Ok(vec![BuiltPart {
                key,
                built,
                materials,
                groups,
            }]);
        }
        Err(division) => division,
    };
    // A division for precision may leave several bodies together, but one by bodies is final.
    let policy = if division.is_by_scale && mesh.element_groups.is_empty() {
        policy
    } else {
        Policy::Named
    };
    let meshes = division.meshes(mesh).into_par_iter();
    let parts = meshes.map(|mesh| parts_of(&mesh, params, policy, store));
    let mut parts: Vec<_> = parts
        .collect::<Result<Vec<_>, _>>()?
        .into_iter()
        .flatten()
        .collect();
    // The subsets hold only vertices that are used.
    if let unused @ 1.. = findings.count(Finding::UnusedVertices) {
        let name = Finding::UnusedVertices.name().to_owned();
        *parts[0].built.findings.entry(name).or_default() += unused;
    }
    Ok(parts)
}
