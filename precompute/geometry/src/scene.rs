//! From a scene to a model: which parts to build, and where their instances go.

use std::borrow::Cow;
use std::cell::OnceCell;
use std::convert::Infallible;

use drypoint_cache::{EntryKey, Instance, Model, Part, Report};
use drypoint_import::{RawInstance, RawMesh, RawScene};
use glam::{DAffine3, DMat3, DVec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::bounds::{Bounds, subject};
use crate::division::Policy;
use crate::names::Names;
use crate::normalization::Extent;
use crate::parts::{BuiltPart, Store, parts_of};
use crate::stretch::{Factors, bake, factors};
use crate::{Built, Finding, Params, chunks};

/// Builds every part of a scene and places its instances.
pub fn assemble(scene: &RawScene, params: &Params) -> Model {
    struct Nowhere;
    impl Store for Nowhere {
        type Error = Infallible;

        fn find(&self, _: EntryKey) -> Result<Option<Built>, Infallible> {
            Ok(None)
        }

        fn keep(&self, _: EntryKey, _: &Built) {}
    }
    let Ok(model) = assemble_through(&Nowhere, scene, params);
    model
}

/// As [`assemble`], building only the parts that `store` lacks.
pub fn assemble_through<S: Store>(
    store: &S,
    scene: &RawScene,
    params: &Params,
) -> Result<Model, S::Error> {
    let plan = Plan::new(scene);
    Ok(plan.place(&mut plan.build(store, params, |_| false)?))
}

/// The meshes that a scene needs built: each once, and once more for each uneven scale that it is
/// shown at.
pub struct Plan<'a> {
    scene: &'a RawScene,
    pub parts: Vec<Planned>,
    /// Each of the scene's instances' part, and what is left of its transform. `None` for one that
    /// was joined to the one before.
    pub placements: Vec<Option<(usize, DAffine3)>>,
}

pub struct Planned {
    mesh: usize,
    /// The meshes that an exporter cut off from it.
    chunks: Vec<usize>,
    /// What is baked into it.
    pub stretch: Option<DMat3>,
}

impl Planned {
    /// In the order in which their positions are joined.
    pub fn meshes(&self) -> impl Iterator<Item = usize> {
        std::iter::once(self.mesh).chain(self.chunks.iter().copied())
    }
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

    /// The parts of each planned mesh. Those of a mesh that `deforms` know their origins.
    pub fn build<S: Store>(
        &self,
        store: &S,
        params: &Params,
        deforms: impl Fn(usize) -> bool + Sync,
    ) -> Result<Vec<Vec<BuiltPart>>, S::Error> {
        let policy = match self.placements.iter().flatten().count() {
            1 => Policy::Bodies,
            _ => Policy::Named,
        };
        let make = |part: usize| {
            let mut mesh = self.mesh(part);
            if self.parts[part].meshes().any(&deforms) {
                mesh.to_mut().origins = (0..mesh.positions.len() as u32).collect();
            }
            parts_of(&mesh, params, policy, store)
        };
        (0..self.parts.len()).into_par_iter().map(make).collect()
    }

    fn mesh(&self, part: usize) -> Cow<'a, RawMesh> {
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

    /// Makes the model from the parts of each mesh, in order. Parts with nothing to draw are left
    /// out, with their instances.
    pub fn place(&self, built: &mut [Vec<BuiltPart>]) -> Model {
        let scene = self.scene;
        let mut model = Model {
            materials: scene.materials.clone(),
            cameras: scene.cameras.clone(),
            up: scene.up,
            unit_mm: scene.unit_mm,
            report: self.report(built),
            ..Model::default()
        };
        let mut first_parts = Vec::new();
        for parts in built.iter_mut() {
            parts.retain(|part| !is_empty(part));
            first_parts.push(model.parts.len());
            model.parts.extend(parts.iter().map(|part| Part {
                key: part.key,
                geometry: part.built.geometry.clone(),
                materials: part.materials.clone(),
                ..Part::default()
            }));
        }
        let (mut bounds, mut names) = (Bounds::default(), Names::new(scene));
        for (instance, placement) in scene.instances.iter().zip(&self.placements) {
            let Some((mesh, rest)) = *placement else {
                continue;
            };
            let named = built[mesh]
                .iter()
                .zip(names.of_parts(instance, &built[mesh]));
            for ((BuiltPart { built, .. }, (name, nodes)), part) in named.zip(first_parts[mesh]..) {
                let transform = rest * built.to_mesh;
                bounds.add_part(&built.geometry, transform);
                model.instances.push(Instance {
                    name,
                    part,
                    transform,
                    nodes,
                    is_transparent: false,
                });
            }
        }
        (model.tree, model.body_nodes) = (names.tree, names.body_nodes);
        model.bounds = bounds.0.unwrap_or_default();
        model.subject = subject(&model);
        if model.report.triangles == 0 {
            model.report.bounds = model.bounds;
        }
        model
    }

    fn report(&self, built: &[Vec<BuiltPart>]) -> Report {
        let scene = self.scene;
        let groups = scene.meshes.iter().flat_map(|mesh| &mesh.groups);
        let mut report = Report {
            format: scene.format.clone(),
            clips: scene.clips.clone(),
            solids: scene.solids,
            area: scene.area,
            tolerance: scene.tolerance,
            warnings: scene.warnings.clone(),
            groups: groups
                .map(|&group| scene.groups[group as usize].name.clone())
                .collect(),
            ..Report::default()
        };
        let mut counted = vec![false; scene.meshes.len()];
        for (parts, &Planned { mesh, .. }) in built.iter().zip(&self.parts) {
            if !std::mem::replace(&mut counted[mesh], true) {
                for (name, count) in parts.iter().flat_map(|part| &part.built.findings) {
                    *report.findings.entry(name.clone()).or_default() += count;
                }
            }
        }
        if let Some(count) = report.findings.get(Finding::NotFiniteFaces.name()) {
            report
                .warnings
                .push(format!("{}: {count}", Finding::NotFiniteFaces.name()));
        }
        if built.iter().any(|parts| has_lost_far_faces(parts)) {
            let warning = "faces that reach a vertex far from all the rest are too thin to draw, and are left out";
            report.warnings.push(warning.to_owned());
        }
        let triangles = |instance: &RawInstance| scene.meshes[instance.mesh].triangles.len() as u64;
        report.triangles = scene.instances.iter().map(triangles).sum();
        report.bounds = self.stored_bounds(built);
        report
    }

    /// The box round the triangles as the file holds them.
    fn stored_bounds(&self, built: &[Vec<BuiltPart>]) -> [DVec3; 2] {
        let meshes = &self.scene.meshes;
        let mut boxes = vec![None; meshes.len()];
        for (parts, part) in built.iter().zip(&self.parts) {
            if part.chunks.is_empty()
                && part.stretch.is_none()
                && meshes[part.mesh].wires.is_empty()
            {
                let own = parts.iter().map(|part| part.built.mesh_bounds);
                boxes[part.mesh] = own.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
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

fn is_empty(part: &BuiltPart) -> bool {
    let geometry = &part.built.geometry;
    geometry.faces.is_empty() && geometry.lines.points.is_empty()
}

/// Whether the widest of a divided mesh's parts came to nothing.
fn has_lost_far_faces(parts: &[BuiltPart]) -> bool {
    let scale = |part: &&BuiltPart| part.built.to_mesh.matrix3.x_axis.x.to_bits();
    let finite = parts
        .iter()
        .filter(|part| part.built.mesh_bounds[0].is_finite());
    parts.len() > 1 && finite.max_by_key(scale).is_some_and(is_empty)
}
