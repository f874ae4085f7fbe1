//! A model that is mended once, at rest, and then takes any number of poses.

use std::borrow::Cow;
use std::collections::{BTreeSet, HashMap};
use std::ops::Range;
use std::sync::{Arc, OnceLock};

use bytemuck::zeroed_vec;
use drypoint_cache::{EntryKey, Held, Instance, Model, Part, Pose, Rest};
use drypoint_import::{RawScene, ScenePose};
use glam::{DAffine3, DMat3, DVec3, Vec3, Vec3A};
use rayon::prelude::*;
use xxhash_rust::xxh3::xxh3_128;

use crate::bounds::{Bounds, subject};
use crate::deform::{Topology, deform};
use crate::made_once;
use crate::normalization::Normalization;
use crate::runs::fill;
use crate::scene::{Plan, Planned};
use crate::stretch::Factors;
use crate::warm::warm_at;
use crate::{Built, Params, Store};

/// Positions that were welded may come this far apart, in the part's coordinates, before the
/// surface counts as torn. It is over twice the widest crack that mending closes.
const TORN: f64 = 5e-4;

pub struct RestModel {
    scene: RawScene,
    model: Model,
    params: Params,
    /// For each of the model's parts.
    built: Vec<Built>,
    /// Likewise, once the part has been deformed.
    topologies: Vec<OnceLock<Topology>>,
    /// Each planned mesh, with its run of the model's parts.
    planned: Vec<(Planned, Range<usize>)>,
    /// As [`Plan::placements`].
    placements: Vec<Option<(usize, DAffine3)>>,
    keys: Arc<BTreeSet<EntryKey>>,
}

/// A planned mesh in one shape. Instances of one shape share its parts.
#[derive(Clone, Copy)]
struct Shape {
    planned: usize,
    /// An uneven scale that the pose adds.
    stretch: Option<DMat3>,
}

/// One of the scene's instances in a pose.
struct Placed {
    /// Index into the pose's shapes.
    shape: usize,
    transform: DAffine3,
    /// Index of the first of its instances in the model at rest.
    first: usize,
}

/// A part in a pose.
struct Posed {
    part: Part,
    to_mesh: DAffine3,
}

impl RestModel {
    /// `deforms` says which meshes will be given new positions.
    pub fn new<S: Store>(
        store: &S,
        scene: RawScene,
        deforms: impl Fn(usize) -> bool + Sync,
        params: &Params,
    ) -> Result<Self, S::Error> {
        let plan = Plan::new(&scene);
        let mut built = plan.build(store, params, deforms)?;
        let (model, mut end) = (plan.place(&mut built), 0);
        let runs = built.iter().map(|parts| {
            end += parts.len();
            end - parts.len()..end
        });
        Ok(Self {
            planned: plan.parts.into_iter().zip(runs).collect(),
            placements: plan.placements,
            built: built.into_iter().flatten().map(|own| own.built).collect(),
            topologies: model.parts.iter().map(|_| OnceLock::new()).collect(),
            keys: Arc::new(model.parts.iter().map(|part| part.key).collect()),
            params: *params,
            model,
            scene,
        })
    }

    pub fn scene(&self) -> &RawScene {
        &self.scene
    }

    pub fn params(&self) -> &Params {
        &self.params
    }

    /// What every pose knows, even one that was mended anew.
    pub fn bare_pose(&self, held: &Held) -> Pose {
        Pose {
            rigid: self.keys.clone(),
            held: held.clone(),
            ..Pose::default()
        }
    }

    /// The model in a pose. Rigid parts are shared with the model at rest, and the others keep
    /// their faces. It is `None` where that would be wrong, as when a surface tears or collapses:
    /// such a pose must be mended anew.
    pub fn pose(&self, pose: &ScenePose, held: &Held) -> Option<Model> {
        let (shapes, placed) = self.place(pose)?;
        let shapes = shapes.par_iter().map(|&shape| self.parts_of(shape, pose));
        let shapes: Vec<Vec<Posed>> = shapes.collect::<Option<_>>()?;
        let mut model = Model {
            parts: Vec::new(),
            instances: Vec::new(),
            cameras: pose.cameras.clone(),
            ..self.model.clone()
        };
        let mut first_parts = Vec::new();
        for parts in &shapes {
            first_parts.push(model.parts.len());
            (model.parts).extend(parts.iter().map(|posed| posed.part.clone()));
        }
        let (mut bounds, mut known) = (Bounds::default(), self.bare_pose(held));
        known.to_rest = vec![DAffine3::IDENTITY; model.tree.len()];
        for placed in placed {
            let parts = shapes[placed.shape].iter().zip(first_parts[placed.shape]..);
            for ((posed, part), at_rest) in parts.zip(&self.model.instances[placed.first..]) {
                let transform = placed.transform * posed.to_mesh;
                bounds.add_part(&posed.part.geometry, transform);
                self.note_rest(&mut known, posed.part.key, at_rest, transform);
                model.instances.push(Instance {
                    part,
                    transform,
                    ..at_rest.clone()
                });
            }
        }
        (model.bounds, model.report.bounds) = (bounds.0?, bounds.0?);
        model.subject = subject(&model);
        model.pose = Some(known.into());
        Some(model)
    }

    fn note_rest(&self, pose: &mut Pose, key: EntryKey, at_rest: &Instance, transform: DAffine3) {
        let part = &self.model.parts[at_rest.part];
        if key != part.key {
            pose.deformed.entry(key).or_insert_with(|| Rest {
                key: part.key,
                geometry: part.geometry.clone(),
                transform: at_rest.transform,
            });
        } else if transform != at_rest.transform {
            for &node in &at_rest.nodes {
                pose.to_rest[node] = at_rest.transform * transform.inverse();
            }
        }
    }

    /// The shapes that a pose shows, and where.
    fn place(&self, pose: &ScenePose) -> Option<(Vec<Shape>, Vec<Placed>)> {
        let (mut shapes, mut placed, mut known) = (Vec::new(), Vec::new(), HashMap::new());
        let mut next = 0;
        for (index, (instance, &posed)) in
            (self.scene.instances.iter().zip(&pose.transforms)).enumerate()
        {
            let Some((planned, mut transform)) = self.placements[index] else {
                // It was joined to the instance before, and so must move with it.
                (posed == pose.transforms[index - 1]).then_some(())?;
                continue;
            };
            let first = next;
            next += self.planned[planned].1.len();
            let Some(posed) = posed else {
                continue;
            };
            let mut stretch = None;
            if posed != instance.transform {
                let moved =
                    posed.matrix3 * instance.transform.matrix3.inverse() * transform.matrix3;
                let factors = Factors::of(Some(moved).filter(DMat3::is_finite)?);
                transform = DAffine3::from_mat3_translation(factors.rest, posed.translation);
                stretch = factors.stretch;
            }
            let bits = stretch.map(|own| own.to_cols_array().map(f64::to_bits));
            let shape = *known.entry((planned, bits)).or_insert_with(|| {
                shapes.push(Shape { planned, stretch });
                shapes.len() - 1
            });
            placed.push(Placed {
                shape,
                transform,
                first,
            });
        }
        Some((shapes, placed))
    }

    fn parts_of(&self, shape: Shape, pose: &ScenePose) -> Option<Vec<Posed>> {
        let (planned, parts) = &self.planned[shape.planned];
        let positions = self.positions_of(planned, pose);
        let [at_rest, added] = [planned.stretch, shape.stretch].map(Option::unwrap_or_default);
        let posed = |index: usize| {
            let built = &self.built[index];
            let points = match positions.as_deref() {
                Some(positions) => {
                    if is_torn(built, |origin| at_rest * positions[origin as usize]) {
                        return None;
                    }
                    let (origins, stretch) = (&*built.origins.of_points, added * at_rest);
                    normalized(built, positions, origins, stretch)?
                }
                None if shape.stretch.is_some() => {
                    let in_mesh = |point: Vec3| built.to_mesh.transform_point3(point.into());
                    let points: Vec<_> = built.geometry.points().map(in_mesh).collect();
                    let all: Vec<_> = (0..points.len() as u32).collect();
                    normalized(built, &points, &all, added)?
                }
                None => {
                    let (part, to_mesh) = (self.model.parts[index].clone(), built.to_mesh);
                    return Some(Posed { part, to_mesh });
                }
            };
            self.deformed(index, points)
        };
        parts.clone().into_par_iter().map(posed).collect()
    }

    /// A part through `points`. With those that it has at rest, it is the part itself.
    fn deformed(
        &self,
        index: usize,
        (normalization, points): (Normalization, Vec<Vec3A>),
    ) -> Option<Posed> {
        let (mut part, to_mesh) = (self.model.parts[index].clone(), normalization.to_mesh());
        let at_rest = self.built[index].geometry.points();
        if !at_rest.eq(points.iter().map(|&point| point.into())) {
            let topology = made_once(&self.topologies[index], || {
                Topology::new(&part.geometry, &self.params)
            });
            part.geometry = deform((&part.geometry, topology), &points, &self.params)?;
            // The key never reaches the store, so a quicker hash will do for the bulk.
            let vertices = xxh3_128(bytemuck::cast_slice(&part.geometry.vertices));
            let key = part.key.then("deformed").with(&[vertices]);
            part.key = key.with(&part.geometry.lines.points).finish();
        }
        Some(Posed { part, to_mesh })
    }

    /// The new positions of a planned mesh and its chunks, if any has them.
    fn positions_of<'a>(
        &'a self,
        planned: &Planned,
        pose: &'a ScenePose,
    ) -> Option<Cow<'a, [DVec3]>> {
        let given = |mesh: usize| pose.positions.get(mesh)?.as_deref();
        planned.meshes().find_map(given)?;
        let all = planned
            .meshes()
            .map(|mesh| Cow::Borrowed(given(mesh).unwrap_or(&self.scene.meshes[mesh].positions)));
        all.reduce(|joined, more| [joined, more].concat().into())
    }
}

/// Whether positions that were welded have come apart.
fn is_torn(built: &Built, position: impl Fn(u32) -> DVec3) -> bool {
    let most = (TORN * built.to_mesh.matrix3.x_axis.x).powi(2);
    let holds = |&[a, b]: &[u32; 2]| position(a).distance_squared(position(b)) <= most;
    !built.origins.welds.iter().all(holds)
}

/// The `chosen` of a mesh's `positions`, stretched, in the part's coordinates at rest if those still
/// hold them. `None` if one is not finite.
fn normalized(
    built: &Built,
    positions: &[DVec3],
    chosen: &[u32],
    stretch: DMat3,
) -> Option<(Normalization, Vec<Vec3A>)> {
    let count = chosen.len();
    let point = move |index: usize| stretch * positions[chosen[index] as usize];
    let place = |own: Normalization| {
        let mut points = zeroed_vec(count);
        let prepare = |run: Range<usize>| warm_at(positions, chosen[run].iter().copied());
        fill(&mut points, prepare, move |index| own.place(point(index)));
        (own, points)
    };
    let at_rest = place(Normalization::of(built.to_mesh));
    if (at_rest.1.iter()).all(|point| point.abs().cmple(Vec3A::splat(0.5)).all()) {
        return Some(at_rest);
    }
    let grow = |[low, high]: [DVec3; 2], point: DVec3| {
        point.is_finite().then(|| [low.min(point), high.max(point)])
    };
    let bounds = (0..count)
        .map(point)
        .try_fold([DVec3::INFINITY, DVec3::NEG_INFINITY], grow)?;
    drop(at_rest);
    Some(place(Normalization::around(bounds)))
}
