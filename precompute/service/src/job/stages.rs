//! The stages after geometry, each made only when a drawing needs it.

use std::cell::LazyCell;
use std::collections::BTreeSet;
use std::time::{Duration, Instant};

use drypoint_cache::{
    EntryKey, KeyHasher, Level, Lines, Lod, LodMesh, Model, Needs, Part, Pose, Saliency,
};
use drypoint_geometry::{Partition, instance_intersections, self_intersections};
use drypoint_shape::Surface;
use rayon::prelude::*;

use super::posed::surface;
use super::{Job, key_for};
use crate::Result;

/// Slower than any machine makes a stage.
const LEAST_FACES_A_SECOND: f64 = 200e3;
/// Levels made side by side fill each other's serial stretches. A larger mesh's are made in turn,
/// each in the memory of the last.
const MOST_FACES_SIDE_BY_SIDE: usize = 1 << 20;

fn intersections_key(part: &Part) -> EntryKey {
    key_for("intersections").with(&part.key.0).finish()
}

fn scene_key(step: &str, model: &Model) -> EntryKey {
    let hasher = (model.parts.iter()).fold(key_for(step), |hasher, part| hasher.with(&part.key.0));
    let hasher = model.instances.iter().fold(hasher, |hasher, placed| {
        hasher.with(&[placed.part]).with(&[placed.transform])
    });
    hasher.finish()
}

/// A LOD mesh on its way to what a drawing needs of it.
struct Draft<'a> {
    index: usize,
    part: &'a Part,
    lod: Lod,
    levels: &'a BTreeSet<Level>,
    lod_mesh: LodMesh,
}

impl<'a> Draft<'a> {
    /// One for each LOD mesh that `model` lacks, or lacks levels of.
    fn all(model: &'a Model, needs: &'a Needs) -> impl Iterator<Item = Self> {
        let wanted = needs.lod_meshes.iter();
        wanted.filter_map(|(&(index, lod), levels)| {
            let part = &model.parts[index];
            let known = part.lod_meshes.get(&lod);
            let has_levels = |own: &LodMesh| levels.iter().all(|l| own.shapes.contains_key(l));
            (!known.is_some_and(has_levels)).then(|| Self {
                index,
                part,
                lod,
                levels,
                lod_mesh: known.cloned().unwrap_or_default(),
            })
        })
    }

    fn key(&self, step: &str) -> KeyHasher {
        key_for(step).with(&self.part.key.0).with(&[self.lod.0])
    }

    fn shape_key(&self, level: Level) -> EntryKey {
        self.key("shape").with(&[level.0]).finish()
    }

    fn lacks_mesh(&self) -> bool {
        self.lod != Lod::FULL && self.lod_mesh.reduced.is_none()
    }

    fn lacks_saliency(&self) -> bool {
        !self.levels.is_empty() && self.lod_mesh.saliency.is_none()
    }

    fn missing_levels(&self) -> Vec<Level> {
        let is_missing = |level: &Level| !self.lod_mesh.shapes.contains_key(level);
        self.levels.iter().copied().filter(is_missing).collect()
    }

    /// Those that can be drawn, by index of part.
    fn finish(drafts: Vec<Self>) -> Vec<(usize, Lod, LodMesh)> {
        let drafts = drafts.into_iter().filter(|draft| !draft.lacks_mesh());
        drafts
            .map(|draft| (draft.index, draft.lod, draft.lod_mesh))
            .collect()
    }
}

fn lacks_lod_meshes(model: &Model, needs: &Needs) -> bool {
    Draft::all(model, needs).next().is_some()
}

fn lacks_intersections(model: &Model, needs: &Needs) -> bool {
    let mut parts = model.parts.iter();
    needs.intersections
        && (model.intersections.is_none() || parts.any(|part| part.intersections.is_none()))
}

/// Whether `model` has every stage in `needs`.
pub fn is_fulfilled(model: &Model, needs: &Needs) -> bool {
    !lacks_lod_meshes(model, needs) && !lacks_intersections(model, needs)
}

pub(super) fn add_lod_meshes(model: &mut Model, lod_meshes: Vec<(usize, Lod, LodMesh)>) {
    for (index, lod, lod_mesh) in lod_meshes {
        model.parts[index].lod_meshes.insert(lod, lod_mesh);
    }
}

impl Job<'_> {
    /// Adds those of the stages that are in the cache already, and makes none. A pose gets none.
    pub fn attach(&mut self, model: &mut Model, needs: &Needs) {
        if is_fulfilled(model, needs) || model.pose.is_some() {
            return;
        }
        let start = Instant::now();
        let mut drafts: Vec<_> = Draft::all(model, needs).collect();
        drafts.par_iter_mut().for_each(|draft| self.look_up(draft));
        let found = Draft::finish(drafts);
        add_lod_meshes(model, found);
        if needs.intersections {
            let parts = model.parts.par_iter_mut();
            let lacking = parts.filter(|part| part.intersections.is_none());
            lacking.for_each(|part| part.intersections = self.find(intersections_key(part)));
            model.intersections = (model.intersections.take())
                .or_else(|| self.find(scene_key("between instances", model)));
        }
        self.note("cache", start);
    }

    /// See [`Loader::fulfil`](crate::Loader::fulfil).
    pub fn fulfil(&mut self, model: &mut Model, needs: &Needs) -> Result<()> {
        if let Some(pose) = model.pose.clone().filter(|_| !is_fulfilled(model, needs)) {
            return self.fulfil_pose(model, &pose, needs);
        }
        self.attach(model, needs);
        self.make_missing(model, needs)
    }

    pub(super) fn make_missing(&mut self, model: &mut Model, needs: &Needs) -> Result<()> {
        let faces = model.parts.iter().map(|part| part.geometry.faces.len());
        let at_most = Duration::from_secs_f64(faces.sum::<usize>() as f64 / LEAST_FACES_A_SECOND);
        if lacks_lod_meshes(model, needs) {
            let lock = scene_key("making levels of detail", model);
            let made = self.alone(lock, at_most, |job| job.make_lod_meshes(model, needs))?;
            add_lod_meshes(model, made);
        }
        if lacks_intersections(model, needs) {
            let lock = scene_key("making intersections", model);
            self.alone(lock, at_most, |job| {
                job.timed("intersections", |job| job.make_intersections(model))
            })?;
        }
        Ok(())
    }

    fn look_up(&self, draft: &mut Draft) {
        if draft.lacks_mesh() {
            draft.lod_mesh.reduced = self.find(draft.key("reduced").finish());
        }
        if draft.lacks_saliency() {
            draft.lod_mesh.saliency = self.find(draft.key("saliency").finish());
        }
        if draft.lod_mesh.saliency.is_some() {
            let find = |level| Some((level, self.find(draft.shape_key(level))?));
            let found: Vec<_> = draft
                .missing_levels()
                .into_iter()
                .filter_map(find)
                .collect();
            draft.lod_mesh.shapes.extend(found);
        }
    }

    fn make_lod_meshes(
        &mut self,
        model: &Model,
        needs: &Needs,
    ) -> Result<Vec<(usize, Lod, LodMesh)>> {
        let mut drafts: Vec<_> = Draft::all(model, needs).collect();
        if drafts.iter().any(Draft::lacks_mesh) {
            self.timed("reduce", |job| {
                let lacking = drafts.par_iter_mut().filter(|draft| draft.lacks_mesh());
                lacking.try_for_each(|draft| job.make_mesh(draft))
            })?;
        }
        // Copies share their arrays, and leave the drafts free to change.
        let mesh = |draft: &Draft| draft.lod_mesh.geometry(&draft.part.geometry).clone();
        let meshes: Vec<_> = drafts.iter().map(mesh).collect();
        let mut surfaces: Vec<_> = (meshes.iter().zip(&drafts))
            .map(|(mesh, &Draft { part, lod, .. })| {
                LazyCell::new(move || surface(model, part, lod, mesh))
            })
            .collect();
        self.timed("saliency", |job| {
            let all = drafts.par_iter_mut().zip(&mut surfaces);
            let lacking = all.filter(|(draft, _)| draft.lacks_saliency());
            let parts = model.parts.par_iter();
            let bare = parts.filter(|part| needs.intersections && part.intersections.is_none());
            // Saliency has serial stretches, which the intersections fill. The job holds them.
            let (saliency, intersections) = rayon::join(
                || {
                    lacking.try_for_each(|(draft, surface)| {
                        job.make_saliency(draft, || surface.saliency())
                    })
                },
                || {
                    bare.try_for_each(|part| {
                        job.intersections_of(part, model.pose.as_deref()).map(drop)
                    })
                },
            );
            saliency.and(intersections)
        })?;
        self.timed("curvature", |job| {
            let all = drafts.par_iter_mut().zip(surfaces);
            all.filter(|(draft, _)| !draft.missing_levels().is_empty())
                .try_for_each(|(draft, surface)| job.make_shapes(draft, &surface))
        })?;
        Ok(Draft::finish(drafts))
    }

    fn make_mesh(&self, draft: &mut Draft) -> Result<()> {
        let make = || drypoint_geometry::reduce(&draft.part.geometry, draft.lod);
        draft.lod_mesh.reduced = Some(self.find_or_make(draft.key("reduced").finish(), make)?);
        Ok(())
    }

    fn make_saliency(&self, draft: &mut Draft, make: impl FnOnce() -> Saliency) -> Result<()> {
        draft.lod_mesh.saliency = Some(self.find_or_make(draft.key("saliency").finish(), make)?);
        Ok(())
    }

    fn make_shapes(&self, draft: &mut Draft, surface: &Surface) -> Result<()> {
        let Some(saliency) = &draft.lod_mesh.saliency else {
            return Ok(());
        };
        let faces = draft.lod_mesh.geometry(&draft.part.geometry).faces.len();
        let in_turn = if faces > MOST_FACES_SIDE_BY_SIDE {
            usize::MAX
        } else {
            1
        };
        let levels = draft.missing_levels().into_par_iter().with_min_len(in_turn);
        let made = levels.map(|level| {
            let make = || surface.shape(saliency, level);
            Ok((level, self.find_or_make(draft.shape_key(level), make)?))
        });
        let made = made.collect::<Result<Vec<_>>>()?;
        draft.lod_mesh.shapes.extend(made);
        Ok(())
    }

    fn intersections_of(&self, part: &Part, pose: Option<&Pose>) -> Result<Lines> {
        let make = || self_intersections(&part.geometry, &Partition::of(part, pose));
        self.find_or_make(intersections_key(part), make)
    }

    fn make_intersections(&self, model: &mut Model) -> Result<()> {
        let parts = model.parts.par_iter_mut();
        let lacking = parts.filter(|part| part.intersections.is_none());
        lacking.try_for_each(|part| {
            let lines = self.intersections_of(part, model.pose.as_deref());
            lines.map(|lines| part.intersections = Some(lines))
        })?;
        if model.intersections.is_none() {
            let make = || instance_intersections(model);
            model.intersections =
                Some(self.find_or_make(scene_key("between instances", model), make)?);
        }
        Ok(())
    }
}
