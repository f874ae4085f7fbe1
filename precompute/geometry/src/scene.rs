//! From a scene to a model: which parts to build, and where their instances go.

use std::borrow::Cow;

use bytemuck::cast_slice;
use drypoint_cache::{EntryKey, Instance, KeyHasher, Model, Part, Report};
use drypoint_import::{RawMesh, RawScene};
use glam::{BVec3, DAffine3, DMat3, DVec3, Vec3};
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use crate::mesh::used_positions;
use crate::{Built, Finding, Params, build};

/// Stretches closer than this are one. Files store transforms in single precision, or to six digits.
const SAME_STRETCH: f64 = 2e-5;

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
    let arrays: [&[u8]; 10] = [
        cast_slice(params.crease_angle.as_slice()),
        cast_slice(&mesh.positions),
        cast_slice(&mesh.triangles),
        cast_slice(&mesh.wires),
        cast_slice(&mesh.normals),
        cast_slice(&mesh.normal_indices),
        cast_slice(&mesh.smoothing_groups),
        cast_slice(&mesh.face_materials),
        cast_slice(&mesh.continues_polygon),
        cast_slice(&mesh.colors),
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
    /// Each part's mesh, and the stretch that is baked into it.
    parts: Vec<(usize, Option<DMat3>)>,
    /// Each of the scene's instances' part, and what is left of its transform.
    placements: Vec<(usize, DAffine3)>,
}

impl<'a> Plan<'a> {
    pub fn new(scene: &'a RawScene) -> Self {
        let (mut parts, mut known) = (Vec::new(), FxHashMap::default());
        let placements = scene.instances.iter().map(|instance| {
            let (stretch, matrix3) = factor(instance.transform.matrix3);
            let key = (
                instance.mesh,
                stretch.map(|stretch| stretch.to_cols_array().map(f64::to_bits)),
            );
            let part = *known.entry(key).or_insert_with(|| {
                parts.push((instance.mesh, stretch));
                parts.len() - 1
            });
            (
                part,
                DAffine3 {
                    matrix3,
                    ..instance.transform
                },
            )
        });
        let placements = placements.collect();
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
        let (mesh, stretch) = self.parts[part];
        let mut mesh = Cow::Borrowed(&self.scene.meshes[mesh]);
        if let Some(DMat3 {
            x_axis: x,
            y_axis: y,
            z_axis: z,
        }) = stretch
        {
            let RawMesh {
                positions, normals, ..
            } = mesh.to_mut();
            positions
                .iter_mut()
                .for_each(|position| *position = DMat3::from_cols(x, y, z) * *position);
            let cofactors = DMat3::from_cols(y.cross(z), z.cross(x), x.cross(y));
            normals.iter_mut().for_each(|normal| {
                *normal = (cofactors * normal.as_dvec3())
                    .normalize_or_zero()
                    .as_vec3()
            });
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
        for ((key, built), &(mesh, _)) in built.into_iter().zip(&self.parts) {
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
        let mut bounds = Bounds::default();
        for (instance, &(part, rest)) in scene.instances.iter().zip(&self.placements) {
            let Some((part, to_mesh)) = places[part] else {
                continue;
            };
            let (geometry, transform) = (&model.parts[part].geometry, rest * to_mesh);
            let vertices = geometry.vertices.iter().map(|vertex| vertex.position);
            let points = vertices.chain(geometry.lines.points.iter().map(|point| point.position));
            bounds.add(
                geometry.bounds.map(|corner| Vec3::from(corner).as_dvec3()),
                points.map(|point| point.as_dvec3()),
                transform,
            );
            model.instances.push(Instance {
                name: instance.name.clone(),
                part,
                transform,
            });
        }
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
            ..Report::default()
        };
        let mut counted = vec![false; scene.meshes.len()];
        for ((_, built), &(mesh, _)) in built.iter().zip(&self.parts) {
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
        let extents: Vec<_> = scene
            .meshes
            .par_iter()
            .map(|mesh| used_positions(mesh, &[mesh.triangles.as_flattened()]))
            .collect();
        let mut bounds = Bounds::default();
        for instance in &scene.instances {
            let (mesh, (used, extent)) = (&scene.meshes[instance.mesh], &extents[instance.mesh]);
            report.triangles += mesh.triangles.len() as u64;
            if extent[0].is_finite() {
                let points = mesh.positions.iter().zip(used).filter(|(_, used)| **used);
                bounds.add(*extent, points.map(|(&point, _)| point), instance.transform);
            }
        }
        report.bounds = bounds.0.unwrap_or_default();
        report
    }
}

/// Splits a matrix into a stretch, if it is uneven, and what follows that and keeps angles. Instances
/// that differ only by rotation and size get the same stretch.
fn factor(matrix: DMat3) -> (Option<DMat3>, DMat3) {
    let size = matrix.x_axis.length();
    let x = matrix.x_axis / size;
    let y = matrix.y_axis.reject_from_normalized(x).normalize();
    let z = matrix
        .z_axis
        .reject_from_normalized(x)
        .reject_from_normalized(y)
        .normalize();
    let turn = DMat3::from_cols(x, y, z);
    let stretch = turn.transpose() * matrix / size;
    if stretch.abs_diff_eq(DMat3::IDENTITY, SAME_STRETCH) {
        return (None, matrix);
    }
    let rounded = DMat3::from_cols_array(
        &stretch
            .to_cols_array()
            .map(|entry| (entry * 1e6).round() / 1e6 + 0.0),
    );
    if rounded.is_finite() && rounded.y_axis.y.min(rounded.z_axis.z) > 1e-3 {
        (Some(rounded), turn * size)
    } else {
        (Some(matrix), DMat3::IDENTITY)
    }
}

/// The tight box round placed sets of points.
#[derive(Default)]
struct Bounds(Option<[DVec3; 2]>);

impl Bounds {
    /// The points, whose own box is given, are read only if they are turned and might stick out.
    fn add(
        &mut self,
        [low, high]: [DVec3; 2],
        points: impl Iterator<Item = DVec3>,
        transform: DAffine3,
    ) {
        let held = self.0.unwrap_or([DVec3::INFINITY, DVec3::NEG_INFINITY]);
        let grow = |[low, high]: [DVec3; 2], point| {
            let point = transform.transform_point3(point);
            [low.min(point), high.max(point)]
        };
        let corner = |bits: u8| {
            DVec3::select(
                BVec3::new(bits & 1 != 0, bits & 2 != 0, bits & 4 != 0),
                high,
                low,
            )
        };
        let loose = (0..8).map(corner).fold(held, grow);
        let is_aligned = transform
            .matrix3
            .to_cols_array_2d()
            .iter()
            .all(|axis| axis.iter().filter(|&&entry| entry != 0.0).count() == 1);
        self.0 = Some(if is_aligned || loose == held {
            loose
        } else {
            points.fold(held, grow)
        });
    }
}
