//! Makes parts of a part's regions, where a drawing treats them differently.

use std::hash::Hash;

use drypoint_cache::{Cluster, Geometry, HalfEdge, Instance, LineKind, Model, Part};
use drypoint_geometry::{Params, Sets, build, fingerprint};
use drypoint_import::{RawMesh, Subsets};
use glam::DVec3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::lines::segments;
use crate::{positions, rearranged};

/// The model with each instance divided between the classes of its nodes. Regions of one class stay
/// one smooth surface, and the cut between two classes is a border of both.
pub fn separate<K: Eq + Hash>(
    model: &Model,
    params: &Params,
    class: impl Fn(usize) -> K + Sync,
) -> Model {
    divided(model, params, |instance| {
        let mut numbers = FxHashMap::default();
        let number = |&node: &usize| {
            let next = numbers.len() as u32;
            *numbers.entry(class(node)).or_insert(next)
        };
        let classes: Vec<_> = instance.nodes.iter().map(number).collect();
        of_faces(&model.parts[instance.part].geometry, &classes)
    })
}

/// Each face's class, from its region's. Empty if all have one.
fn of_faces(geometry: &Geometry, classes: &[u32]) -> Vec<u32> {
    let regions = geometry.regions.of_face.iter();
    match classes.iter().any(|&class| class != classes[0]) {
        true => regions.map(|&region| classes[region as usize]).collect(),
        false => Vec::new(),
    }
}

/// The model with the faces of transparent materials in instances that hide nothing.
pub fn see_through_glass(model: &Model, params: &Params) -> Model {
    let is_glass = |&material: &u32| model.materials[material as usize].is_transparent();
    let used = || model.parts.iter().flat_map(|part| &part.materials);
    // No author makes a whole model invisible, but some writers put 0 for an alpha that they lack.
    let is_invisible = |&material: &u32| {
        model.materials[material as usize]
            .color
            .is_some_and(|c| c[3] == 0.0)
    };
    let is_bare = model.parts.iter().any(|part| part.materials.is_empty());
    if !used().any(is_glass) || (!is_bare && used().all(is_invisible)) {
        return model.clone();
    }
    let mut model = divided(model, params, |instance| {
        let part = &model.parts[instance.part];
        let slots: Vec<u32> = part
            .materials
            .iter()
            .map(|own| is_glass(own).into())
            .collect();
        let faces = part.geometry.faces.iter();
        match slots.contains(&0) && slots.contains(&1) {
            true => faces
                .map(|face| slots[usize::from(face.material)])
                .collect(),
            false => Vec::new(),
        }
    });
    for instance in &mut model.instances {
        let materials = &model.parts[instance.part].materials;
        instance.is_transparent = !materials.is_empty() && materials.iter().all(is_glass);
    }
    model
}

/// The model with named groups made parts of their own, as far as that tears no smooth surface and
/// opens no solid.
pub fn loosen(model: &Model, params: &Params) -> Model {
    divided(model, params, |instance| {
        let geometry = &model.parts[instance.part].geometry;
        let regions = &geometry.regions.of_face;
        if !geometry.regions.are_groups || regions.is_empty() {
            return Vec::new();
        }
        let mut sets = Sets::new(instance.nodes.len());
        for cluster in geometry.clusters.iter() {
            for face in (cluster.first_face as usize..).take(cluster.face_count as usize) {
                for (edge, twin) in geometry.twins[face].into_iter().enumerate() {
                    let holds = cluster.flags & Cluster::CLOSED != 0
                        || !geometry.faces[face].is_sharp(edge);
                    if holds && twin != HalfEdge::NONE {
                        sets.join(regions[face], regions[twin.face().index()]);
                    }
                }
            }
        }
        of_faces(geometry, &sets.labels().0)
    })
}

/// `classes` gives each of an instance's faces a number from zero, or none if it stays whole.
fn divided(
    model: &Model,
    params: &Params,
    classes: impl Fn(&Instance) -> Vec<u32> + Sync,
) -> Model {
    let divide = |instance: &Instance| {
        let (part, classes) = (&model.parts[instance.part], classes(instance));
        let Some(&last) = classes.iter().max() else {
            return vec![(instance.clone(), None)];
        };
        let (whole, faces) = mesh_of(part, instance.nodes.len());
        let mut elements = vec![Vec::new(); last as usize + 1];
        for (face, element) in faces.into_iter().zip(0..) {
            elements[classes[face] as usize].push(element);
        }
        let mut subsets = Subsets::of(&whole);
        let meshes: Vec<_> = elements.iter().map(|list| subsets.take(list)).collect();
        let rebuild = |mesh: RawMesh| {
            let built = build(&mesh, params);
            positions(&built.geometry).next()?;
            let nodes = mesh
                .groups
                .iter()
                .map(|&region| instance.nodes[region as usize]);
            let nodes: Vec<usize> = nodes.collect();
            let are_groups = part.geometry.regions.are_groups;
            let instance = Instance {
                name: match nodes[..] {
                    [node] if are_groups => model.tree[node].name.clone(),
                    _ => instance.name.clone(),
                },
                transform: instance.transform * built.to_mesh,
                nodes,
                ..instance.clone()
            };
            let part = rebuilt(part, mesh, built.geometry, params);
            Some((instance, Some(part)))
        };
        meshes.into_par_iter().filter_map(rebuild).collect()
    };
    let instances: Vec<_> = model.instances.par_iter().flat_map_iter(divide).collect();
    if instances.iter().all(|(_, part)| part.is_none()) {
        return model.clone();
    }
    rearranged(model, instances.into_iter())
}

/// The part that `geometry` makes, which was built from `mesh`, a changed copy of `original`.
pub fn rebuilt(original: &Part, mesh: RawMesh, mut geometry: Geometry, params: &Params) -> Part {
    geometry.regions.are_groups = original.geometry.regions.are_groups;
    Part {
        key: fingerprint(&mesh, params),
        geometry,
        materials: mesh.materials,
        ..Part::default()
    }
}

/// A mesh of a geometry's vertices alone. Their normals are split exactly along the creases, so that
/// building it again finds the same ones.
pub fn vertices_of(geometry: &Geometry) -> RawMesh {
    let vertices = geometry.vertices.iter();
    RawMesh {
        positions: vertices.clone().map(|v| v.position.into()).collect(),
        normals: vertices.map(|v| v.normal.get()).collect(),
        colors: geometry.colors.to_vec(),
        ..RawMesh::default()
    }
}

/// A part as a mesh whose groups are its regions, and the face that each element is or lies on.
fn mesh_of(part: &Part, regions: usize) -> (RawMesh, Vec<usize>) {
    let geometry = &part.geometry;
    let mut mesh = RawMesh {
        triangles: geometry.faces.iter().map(|face| face.corners).collect(),
        face_materials: geometry.faces.iter().map(|face| face.material).collect(),
        materials: part.materials.clone(),
        groups: (0..regions as u32).collect(),
        ..vertices_of(geometry)
    };
    let (points, mut faces) = (
        &geometry.lines.points,
        Vec::from_iter(0..geometry.faces.len()),
    );
    for (_, first) in
        segments(&geometry.lines).filter(|(line, _)| line.kinds.contains(LineKind::Wire))
    {
        let ends = [first, first + 1].map(|point| points[point].position.as_dvec3());
        let wire = ends.map(|end| add_vertex(&mut mesh, end, DVec3::ZERO));
        mesh.wires.push(wire);
        let edge = Some(points[first].edge).filter(|&edge| edge != HalfEdge::NONE);
        faces.push(edge.map_or(0, |edge| edge.face().index()));
    }
    let region = |&face: &usize| geometry.regions.of_face.get(face).copied();
    mesh.element_groups = faces.iter().map_while(region).collect();
    (mesh, faces)
}

pub fn add_vertex(mesh: &mut RawMesh, position: DVec3, normal: DVec3) -> u32 {
    mesh.positions.push(position);
    mesh.normals.push(normal.as_vec3());
    mesh.colors
        .extend((!mesh.colors.is_empty()).then_some([255; 4]));
    mesh.positions.len() as u32 - 1
}
