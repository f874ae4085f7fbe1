//! Poses of a model that was mended once, and their later stages.
//!
//! What all poses share goes through the store as any model's stages do. What belongs to one pose
//! is made in memory, and is gone with it.

use std::convert::Infallible;
use std::sync::Arc;

use drypoint_cache::{
    EntryKey, Geometry, Held, Intersections, Lines, Lod, LodMesh, Model, Needs, Part, Pose,
};
use drypoint_geometry::{Built, RestModel, Store, assemble_through, deform_reduced};
use drypoint_import::{RawScene, ScenePose};
use drypoint_shape::{RestSurface, Surface};
use rayon::prelude::*;

use super::Job;
use super::open::geometry_key;
use crate::{Loader, Params, Result};

/// A model at rest that is ready to be posed, from any number of threads.
pub struct Deformable {
    rest: RestModel,
    /// The entries that its poses share.
    held: Held,
}

impl Deformable {
    pub fn scene(&self) -> &RawScene {
        self.rest.scene()
    }
}

/// It finds the parts of the model at rest, and keeps no others.
struct AtRest<'a>(&'a Held);

impl Store for AtRest<'_> {
    type Error = Infallible;

    fn find(&self, key: EntryKey) -> std::result::Result<Option<Built>, Infallible> {
        Ok(self.0.get(geometry_key(key)))
    }

    fn keep(&self, _: EntryKey, _: &Built) {}
}

impl Job<'_> {
    /// Mends a scene at rest. `deforms` says which of its meshes will be given new positions.
    pub fn open_deformable(
        &mut self,
        scene: RawScene,
        deforms: impl Fn(usize) -> bool + Sync,
        params: &Params,
    ) -> Result<Deformable> {
        let (held, before) = (Held::default(), self.entries_made());
        let rest = self.holding(&held, |job| {
            job.timed("geometry", |job| {
                RestModel::new(job, scene, deforms, params)
            })
        })?;
        self.parts_built += self.entries_made() - before;
        Ok(Deformable { rest, held })
    }

    /// The model in a pose. `whole` gives the scene in that pose, and is called only if the pose
    /// has to be mended anew.
    pub fn pose(
        &mut self,
        model: &Deformable,
        pose: &ScenePose,
        whole: impl FnOnce() -> Result<RawScene>,
    ) -> Result<Model> {
        match self.timed("deform", |_| {
            rayon::scope(|_| model.rest.pose(pose, &model.held))
        }) {
            Some(posed) => Ok(posed),
            None => self.mend_anew(model, &whole()?),
        }
    }

    pub(super) fn mend_anew(&mut self, model: &Deformable, scene: &RawScene) -> Result<Model> {
        self.go_on()?;
        let (store, params) = (AtRest(&model.held), model.rest.params());
        let Ok(mut mended) = self.timed("geometry", |_| assemble_through(&store, scene, params));
        mended.pose = Some(model.rest.bare_pose(&model.held).into());
        Ok(mended)
    }

    fn holding<T>(&mut self, held: &Held, work: impl FnOnce(&mut Self) -> T) -> T {
        let own = std::mem::replace(&mut self.held, held.clone());
        let result = work(self);
        self.held = own;
        result
    }

    /// As [`Self::fulfil`], for a model that has this `pose`.
    pub(super) fn fulfil_pose(
        &mut self,
        model: &mut Model,
        pose: &Pose,
        needs: &Needs,
    ) -> Result<()> {
        self.add_shared_stages(model, pose, needs)?;
        let loader = Loader::without_store();
        let mut apart = loader.job(self.cancel.clone());
        apart.progress = self.progress;
        let result = apart.make_missing(model, needs);
        self.work.append(&mut apart.work);
        result
    }

    /// Gives rigid parts all their stages, and deformed parts the reduced meshes that follow
    /// from those at rest.
    fn add_shared_stages(&mut self, model: &mut Model, pose: &Pose, needs: &Needs) -> Result<()> {
        let is_rigid = |part: &Part| pose.rigid.contains(&part.key);
        let shared_part = |part: &Part| match pose.deformed.get(&part.key) {
            _ if is_rigid(part) => part.clone(),
            rest => Part {
                key: rest.map(|rest| rest.key).unwrap_or_default(),
                geometry: rest.map(|rest| rest.geometry.clone()).unwrap_or_default(),
                intersections: Some(Lines::default()),
                ..Part::default()
            },
        };
        let mut shared = Model {
            parts: model.parts.iter().map(shared_part).collect(),
            intersections: Some(Intersections::default()),
            ..Model::default()
        };
        let mut shared_needs = Needs {
            intersections: needs.intersections,
            ..Needs::default()
        };
        let mut following = Vec::new();
        for (&(index, lod), levels) in &needs.lod_meshes {
            let part = &model.parts[index];
            if is_rigid(part) {
                shared_needs.lod_meshes.insert((index, lod), levels.clone());
            } else if let Some(rest) = pose.deformed.get(&part.key)
                && part
                    .lod_meshes
                    .get(&lod)
                    .is_none_or(|own| own.saliency.is_none())
            {
                let at_rest = lod_at_rest(lod, &part.geometry, &rest.geometry);
                // Saliency is made for a mesh that has any level.
                let wanted = shared_needs.lod_meshes.entry((index, at_rest));
                wanted.or_default().extend(levels.first());
                following.push((index, lod, at_rest));
            }
        }
        self.holding(&pose.held, |job| job.fulfil(&mut shared, &shared_needs))?;

        let follow = |&(index, lod, at_rest): &(usize, Lod, Lod)| {
            let (rest, deformed) = (&shared.parts[index], &model.parts[index].geometry);
            (
                index,
                lod,
                deformed_lod_mesh(rest, at_rest, deformed, &pose.held),
            )
        };
        let followed = self.timed("deform", |_| following.par_iter().map(follow).collect());
        super::stages::add_lod_meshes(model, followed);
        for (part, fuller) in model.parts.iter_mut().zip(shared.parts) {
            if is_rigid(part) {
                *part = fuller;
            }
        }
        Ok(())
    }
}

/// Also puts the part's surface at rest into `held`, where [`surface`] finds it.
fn deformed_lod_mesh(rest: &Part, lod: Lod, deformed: &Geometry, held: &Held) -> LodMesh {
    let at_rest = &rest.lod_meshes[&lod];
    if let Some(saliency) = &at_rest.saliency {
        let make = || Arc::new(RestSurface::new(at_rest.geometry(&rest.geometry), saliency));
        held.get_or_make(surface_key(rest.key, lod), make);
    }
    LodMesh {
        reduced: (at_rest.reduced.as_ref()).map(|own| deform_reduced(own, deformed)),
        ..LodMesh::default()
    }
}

fn surface_key(at_rest: EntryKey, lod: Lod) -> EntryKey {
    at_rest.then("surface").with(&[lod.0]).finish()
}

/// Of the `mesh` that a part has at `lod`. A deformed part's follows from that at rest.
pub(super) fn surface<'a>(model: &Model, part: &Part, lod: Lod, mesh: &'a Geometry) -> Surface<'a> {
    let at_rest = model.pose.as_ref().and_then(|pose| {
        let rest = pose.deformed.get(&part.key)?;
        let key = surface_key(rest.key, lod_at_rest(lod, &part.geometry, &rest.geometry));
        pose.held.get::<Arc<RestSurface>>(key)
    });
    at_rest.map_or_else(|| Surface::new(mesh), |at_rest| at_rest.surface(mesh))
}

/// The level of detail at rest whose edges, once deformed, are about as long as those of `lod`.
fn lod_at_rest(lod: Lod, deformed: &Geometry, rest: &Geometry) -> Lod {
    if lod == Lod::FULL {
        return lod;
    }
    let steps = deformed.half_octaves_from(rest);
    Lod(lod.0.saturating_sub(steps).max(Lod::FULL.0 + 1))
}
