//! Makes parts of a part's regions, where a drawing treats them differently.

use std::hash::Hash;

use drypoint_cache::{Cluster, Geometry, HalfEdge, Instance, LineKind, Model, Part, Regions};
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
        instance.nodes.iter().map(number).collect()
    })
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
        sets.labels().0
    })
}

/// `classes` numbers an instance's regions from zero.
fn divided(
    model: &Model,
    params: &Params,
    classes: impl Fn(&Instance) -> Vec<u32> + Sync,
) -> Model {
    let divide = |instance: &Instance| {
        let (part, classes) = (&model.parts[instance.part], classes(instance));
        let count = classes.iter().max().map_or(1, |&last| last as usize + 1);
        if count == 1 || part.geometry.regions.of_face.is_empty() {
            return vec![(instance.clone(), None)];
        }
        let whole = mesh_of(part, instance.nodes.len());
        let mut elements = vec![Vec::new(); count];
        for (&region, element) in whole.element_groups.iter().zip(0..) {
            elements[classes[region as usize] as usize].push(element);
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
            let regions = Regions {
                are_groups,
                ..built.geometry.regions.clone()
            };
            let part = Part {
                key: fingerprint(&mesh, params),
                geometry: Geometry {
                    regions,
                    ..built.geometry
                },
                materials: mesh.materials,
                ..Part::default()
            };
            Some((instance, Some(part)))
        };
        meshes.into_par_iter().filter_map(rebuild).collect()
    };
    if model
        .instances
        .iter()
        .all(|instance| instance.nodes.len() < 2)
    {
        return model.clone();
    }
    let instances: Vec<_> = model.instances.par_iter().flat_map_iter(divide).collect();
    rearranged(model, instances.into_iter())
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

/// A part as a mesh whose groups are its regions.
fn mesh_of(part: &Part, regions: usize) -> RawMesh {
    let geometry = &part.geometry;
    let mut mesh = RawMesh {
        triangles: geometry.faces.iter().map(|face| face.corners).collect(),
        face_materials: geometry.faces.iter().map(|face| face.material).collect(),
        materials: part.materials.clone(),
        groups: (0..regions as u32).collect(),
        element_groups: geometry.regions.of_face.to_vec(),
        ..vertices_of(geometry)
    };
    let points = &geometry.lines.points;
    for (_, first) in
        segments(&geometry.lines).filter(|(line, _)| line.kinds.contains(LineKind::Wire))
    {
        let ends = [first, first + 1].map(|point| points[point].position.as_dvec3());
        let wire = ends.map(|end| add_vertex(&mut mesh, end, DVec3::ZERO));
        mesh.wires.push(wire);
        let region = geometry
            .regions
            .of_face
            .get(points[first].edge.face().index());
        mesh.element_groups.push(region.copied().unwrap_or(0));
    }
    mesh
}

pub fn add_vertex(mesh: &mut RawMesh, position: DVec3, normal: DVec3) -> u32 {
    mesh.positions.push(position);
    mesh.normals.push(normal.as_vec3());
    mesh.colors
        .extend((!mesh.colors.is_empty()).then_some([255; 4]));
    mesh.positions.len() as u32 - 1
}
