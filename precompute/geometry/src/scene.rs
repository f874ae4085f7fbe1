//! From a scene to a model: which parts to build, and where their instances go.

use std::borrow::Cow;
use std::cell::OnceCell;

use bytemuck::cast_slice;
use drypoint_cache::{EntryKey, Instance, KeyHasher, Model, Part, Report};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use glam::{DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bounds::Bounds;
use crate::names::Names;
use crate::normalization::Extent;
use crate::stretch::{Factors, bake, factors};
use crate::{Built, Finding, Params, build, chunks};

/// Builds every part of a scene and places its instances.
pub fn assemble(scene: &RawScene, params: &Params) -> Model {
    let plan = Plan::new(scene);
    let make = |part| {
        let mesh = plan.mesh(part);
        (fingerprint(&mesh, params), build(&mesh, params))
    };
    plan.place((0..plan.part_count()).into_par_iter().map(make).collect())
}

/// A hash of all that [`build`] reads.
pub fn fingerprint(mesh: &RawMesh, params: &Params) -> EntryKey {
    let joins: Vec<u8> = mesh.brep_joins.iter().map(|&join| join as u8).collect();
    let arrays: [&[u8]; 14] = [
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
        cast_slice(&mesh.brep_faces),
        cast_slice(&mesh.brep_edges),
        &joins,
    ];
    arrays
        .into_iter()
        .fold(KeyHasher::new("mesh"), KeyHasher::with)
        .finish()
}

/// The parts that a scene needs: each mesh once, and once more for each uneven scale that it is
/// shown at. A store can stand in for [`build`] between [`Plan::mesh`] and [`Plan::place`].
pub struct Plan<'a> {
    scene: &'a RawScene,
    parts: Vec<Planned>,
    /// Each of the scene's instances' part, and what is left of its transform. `None` for one that
    /// was joined to the one before.
    placements: Vec<Option<(usize, DAffine3)>>,
}

struct Planned {
    mesh: usize,
    /// The meshes that an exporter cut off from it.
    chunks: Vec<usize>,
    /// What is baked into it.
    stretch: Option<DMat3>,
}

impl<'a> Plan<'a> {
    pub fn new(scene: &'a RawScene) -> Self {
        let (mut parts, mut known) = (Vec::<Planned>::new(), FxHashMap::default());
        let place = |((instance, factors), continues): ((&RawInstance, Factors), bool)| {
            let (mesh, stretch) = (instance.mesh, factors.stretch);
            if continues {
                parts.last_mut()?.chunks.push(mesh);
                return None;
            }
            let key = (mesh, factors.key());
            let part = *known.entry(key).or_insert_with(|| {
                parts.push(Planned {
                    mesh,
                    chunks: Vec::new(),
                    stretch,
                });
                parts.len() - 1
            });
            Some((
                part,
                DAffine3::from_mat3_translation(factors.rest, instance.transform.translation),
            ))
        };
        let placements = scene
            .instances
            .iter()
            .zip(factors(scene))
            .zip(chunks::continuations(scene))
            .map(place)
            .collect();
        Self {
            scene,
            parts,
            placements,
        }
    }

    pub fn part_count(&self) -> usize {
        self.parts.len()
    }

    /// What to [`build`] for a part.
    pub fn mesh(&self, part: usize) -> Cow<'a, RawMesh> {
        let planned = &self.parts[part];
        let mut mesh = Cow::Borrowed(&self.scene.meshes[planned.mesh]);
        for &chunk in &planned.chunks {
            chunks::append(mesh.to_mut(), &self.scene.meshes[chunk]);
        }
        if let Some(stretch) = planned.stretch {
            bake(mesh.to_mut(), stretch);
        }
        mesh
    }

    /// Makes the model from each part's key and geometry, in order. Parts with nothing to draw are
    /// left out, with their instances.
    pub fn place(&self, built: Vec<(EntryKey, Built)>) -> Model {
        let scene = self.scene;
        let mut model = Model {
            materials: scene.materials.clone(),
            cameras: scene.cameras.clone(),
            up: scene.up,
            unit_mm: scene.unit_mm,
            report: self.report(&built),
            ..Model::default()
        };
        let mut places = Vec::new();
        for ((key, built), &Planned { mesh, .. }) in built.into_iter().zip(&self.parts) {
            let geometry = built.geometry;
            let is_empty = geometry.faces.is_empty() && geometry.lines.points.is_empty();
            places.push((!is_empty).then_some((model.parts.len(), built.to_mesh)));
            if !is_empty {
                let materials = scene.meshes[mesh].materials.clone();
                model.parts.push(Part {
                    key,
                    geometry,
                    materials,
                    ..Part::default()
                });
            }
        }
        let (mut bounds, mut names) = (Bounds::default(), Names::new(scene));
        for (instance, placement) in scene.instances.iter().zip(&self.placements) {
            let Some(((part, to_mesh), rest)) =
                placement.and_then(|(part, rest)| places[part].zip(Some(rest)))
            else {
                continue;
            };
            let (geometry, transform) = (&model.parts[part].geometry, rest * to_mesh);
            let vertices = geometry.vertices.iter().map(|vertex| vertex.position);
            let points = vertices.chain(geometry.lines.points.iter().map(|point| point.position));
            bounds.add(
                geometry.bounds.map(|corner| Vec3::from(corner).as_dvec3()),
                || points.map(|point| point.as_dvec3()),
                transform,
            );
            model.instances.push(Instance {
                name: instance.name.clone(),
                part,
                transform,
                nodes: vec![names.of_instance(instance)],
            });
        }
        model.tree = names.tree;
        model.bounds = bounds.0.unwrap_or_default();
        if model.report.triangles == 0 {
            model.report.bounds = model.bounds;
        }
        model
    }

    fn report(&self, built: &[(EntryKey, Built)]) -> Report {
        let scene = self.scene;
        let mut report = Report {
            format: scene.format.clone(),
            warnings: scene.warnings.clone(),
            groups: scene.groups.iter().map(|g| g.name.clone()).collect(),
            ..Report::default()
        };
        let mut counted = vec![false; scene.meshes.len()];
        for ((_, built), &Planned { mesh, .. }) in built.iter().zip(&self.parts) {
            if !std::mem::replace(&mut counted[mesh], true) {
                for (name, count) in &built.findings {
                    *report.findings.entry(name.clone()).or_default() += count;
                }
            }
        }
        if let Some(count) = report.findings.get(Finding::NotFiniteFaces.name()) {
            report
                .warnings
                .push(format!("{}: {count}", Finding::NotFiniteFaces.name()));
        }
        let triangles = |instance: &RawInstance| scene.meshes[instance.mesh].triangles.len() as u64;
        report.triangles = scene.instances.iter().map(triangles).sum();
        report.bounds = self.stored_bounds(built);
        report
    }

    /// The box round the triangles as the file holds them.
    fn stored_bounds(&self, built: &[(EntryKey, Built)]) -> [DVec3; 2] {
        let meshes = &self.scene.meshes;
        let mut boxes = vec![None; meshes.len()];
        for ((_, built), part) in built.iter().zip(&self.parts) {
            if part.chunks.is_empty()
                && part.stretch.is_none()
                && meshes[part.mesh].wires.is_empty()
            {
                boxes[part.mesh] = Some(built.mesh_bounds);
            }
        }
        // Most meshes' boxes are known by now, and are all that is needed of them.
        let extents: Vec<_> = meshes.iter().map(|_| OnceCell::new()).collect();
        let mut bounds = Bounds::default();
        for instance in &self.scene.instances {
            let mesh = &meshes[instance.mesh];
            let measure = || Extent::new(&mesh.positions, &[mesh.triangles.as_flattened()]);
            let extent = || extents[instance.mesh].get_or_init(measure);
            let own = boxes[instance.mesh].unwrap_or_else(|| extent().bounds);
            if own[0].is_finite() {
                let points = || {
                    let points = mesh.positions.iter().zip(&extent().is_used);
                    points.filter_map(|(&point, &is_used)| is_used.then_some(point))
                };
                bounds.add(own, points, instance.transform);
            }
        }
        bounds.0.unwrap_or_default()
    }
}
