//! Meshes in memory that take new positions for the same faces.

use drypoint_cache::Model;
use drypoint_import::{RawScene, ScenePose};
use drypoint_service::{Cancel, Job};
use glam::DVec3;

use crate::options::MendingOptions;
use crate::{Error, LoadedModel, Mesh, Result, Studio, params, scene_of};

/// Meshes that have been mended once, so that each new shape of them costs much less than a new
/// model and leaves nothing in the cache. Threads may share it.
pub struct Deformable(drypoint_service::Deformable);

impl Deformable {
    /// For a scene of [`scene_of`].
    pub fn new(job: &mut Job, scene: RawScene, mending: MendingOptions) -> Result<Self> {
        let opened = job.open_deformable(scene, |_| true, &params(mending));
        opened.map(Self).map_err(Error::load)
    }

    /// The model with these positions: a list for each mesh, as long as the mesh's own.
    pub fn model(&self, job: &mut Job, positions: &[impl AsRef<[[f64; 3]]>]) -> Result<Model> {
        let scene = self.0.scene();
        let (given, wanted) = (positions.len(), scene.meshes.len());
        if given != wanted {
            return Err(Error::Input(format!(
                "the model has {wanted} meshes, but positions are given for {given}"
            )));
        }
        for (number, (mesh, own)) in (1..).zip(scene.meshes.iter().zip(positions)) {
            let (given, wanted) = (own.as_ref().len(), mesh.positions.len());
            if given != wanted {
                return Err(Error::Input(format!(
                    "mesh {number} has {wanted} positions, but {given} new ones are given"
                )));
            }
        }
        let positions = positions.iter().map(|own| own.as_ref().iter());
        let positions = positions.map(|own| own.copied().map(DVec3::from).collect());
        let pose = ScenePose::of_positions(scene, positions);
        let posed = job.pose(&self.0, &pose, || Ok(pose.applied_to(scene)));
        posed.map_err(Error::load)
    }
}

impl Studio {
    /// Mends meshes that will be given new positions. Their creases are those of this shape.
    pub fn open_deformable(&self, meshes: impl IntoIterator<Item = Mesh>) -> Result<Deformable> {
        let mut job = self.loader().job(Cancel::default());
        Deformable::new(&mut job, scene_of(meshes)?, self.options().mending)
    }

    /// Gets the meshes ready to draw with new positions: a list for each mesh. Unless the options
    /// fix the camera, it is fitted to each shape anew.
    pub fn open_deformed(
        &self,
        meshes: &Deformable,
        positions: &[impl AsRef<[[f64; 3]]>],
    ) -> Result<LoadedModel> {
        self.open_with(&"the meshes", Cancel::default(), |job| {
            meshes.model(job, positions)
        })
    }
}
