//! A model's animation: read once, and then asked for any moment.

use std::path::PathBuf;

use drypoint_cache::{Clip, FileCamera};
use glam::{DAffine3, DVec3};
use rayon::prelude::*;

use crate::error::{Fault, Parsed, quoted};
use crate::pose::{Pose, Rigged};
use crate::{ImportError, RawInstance, RawScene, Sequence, hierarchy};

pub(crate) const NO_CLIPS: &str = "it holds no animation";

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Moment {
    /// By its name. `None` is the file's first.
    pub clip: Option<String>,
    /// Seconds from the clip's start. Past its end, the last pose holds.
    pub time: f64,
    /// The files that a second of a [`Sequence`] has, if not [the usual](Sequence::USUAL_FPS).
    pub fps: Option<f64>,
}

/// All that differs between a scene at rest and one of its poses.
#[derive(Clone, Debug, Default)]
pub struct ScenePose {
    /// For each instance, its transform, or `None` while it is hidden.
    pub transforms: Vec<Option<DAffine3>>,
    pub cameras: Vec<FileCamera>,
    /// For each mesh, its positions, or `None` if they are those at rest.
    pub positions: Vec<Option<Vec<DVec3>>>,
}

impl ScenePose {
    /// New positions for each of the meshes, which stay in their places.
    pub fn of_positions(rest: &RawScene, positions: impl Iterator<Item = Vec<DVec3>>) -> Self {
        let transforms = rest.instances.iter().map(|own| Some(own.transform));
        Self {
            transforms: transforms.collect(),
            cameras: rest.cameras.clone(),
            positions: positions.map(Some).collect(),
        }
    }

    /// The whole scene in this pose. A mesh with new positions loses its normals.
    pub fn applied_to(&self, rest: &RawScene) -> RawScene {
        let mut scene = rest.clone();
        let instances = scene.instances.into_iter().zip(&self.transforms);
        let placed = |(instance, transform): (RawInstance, &Option<DAffine3>)| {
            transform.map(|transform| RawInstance {
                transform,
                ..instance
            })
        };
        scene.instances = instances.filter_map(placed).collect();
        scene.cameras.clone_from(&self.cameras);
        for (mesh, positions) in scene.meshes.iter_mut().zip(&self.positions) {
            if let Some(positions) = positions {
                mesh.positions.clone_from(positions);
                (mesh.normals, mesh.normal_indices) = Default::default();
            }
        }
        scene
    }
}

/// One moment of an animation.
pub enum Frame {
    /// It has the faces of the scene at rest.
    Posed(ScenePose),
    /// It has other faces, as a simulated liquid does.
    Other(Box<RawScene>),
}

/// What a clip makes of a scene's nodes at one time.
pub(crate) struct Driven {
    pub transforms: Vec<Option<DAffine3>>,
    pub cameras: Vec<FileCamera>,
    /// For each mesh.
    pub poses: Vec<Pose>,
}

/// A file's clip, and the meshes that it deforms.
pub(crate) struct Rig {
    pub drive: Box<dyn Fn(f64) -> Parsed<Driven> + Send + Sync>,
    /// For each mesh.
    pub meshes: Vec<Option<Rigged>>,
}

impl Rig {
    fn pose(&self, driven: &Driven) -> ScenePose {
        let positions = |(rigged, pose): (&Option<Rigged>, &Pose)| {
            let Rigged { mesh, deformer } = rigged.as_ref()?;
            Some(deformer.positions(pose, &mesh.positions))
        };
        let meshes = self.meshes.par_iter().zip(&driven.poses);
        ScenePose {
            transforms: driven.transforms.clone(),
            cameras: driven.cameras.clone(),
            positions: meshes.map(positions).collect(),
        }
    }

    fn scene(&self, rest: &RawScene, time: f64) -> Parsed<RawScene> {
        let driven = (self.drive)(time)?;
        let placed = ScenePose {
            transforms: driven.transforms,
            cameras: driven.cameras,
            positions: Vec::new(),
        };
        let mut scene = placed.applied_to(rest);
        for ((mesh, rigged), pose) in scene.meshes.iter_mut().zip(&self.meshes).zip(&driven.poses) {
            if let Some(rigged) = rigged {
                *mesh = rigged.posed(pose);
            }
        }
        crate::require_something_to_draw(scene)
    }
}

/// How a scene moves. Its methods take the scene at rest that was read with it.
pub struct Motion(pub(crate) Kind);

pub(crate) enum Kind {
    Rig(Rig, PathBuf),
    Sequence(Sequence, f64),
}

impl Motion {
    /// Whether a frame may give this mesh new positions.
    pub fn deforms(&self, mesh: usize) -> bool {
        match &self.0 {
            Kind::Rig(rig, _) => rig.meshes[mesh].is_some(),
            Kind::Sequence(..) => true,
        }
    }

    pub fn frame(&self, rest: &RawScene, time: f64) -> Result<Frame, ImportError> {
        match &self.0 {
            Kind::Rig(rig, path) => {
                let driven = (rig.drive)(time).map_err(|fault| fault.in_file(path))?;
                Ok(Frame::Posed(rig.pose(&driven)))
            }
            Kind::Sequence(..) => Ok(crate::sequence::frame(rest, self.scene(rest, time)?)),
        }
    }

    /// The whole scene at that time, normals included. It costs more than [`Self::frame`].
    pub fn scene(&self, rest: &RawScene, time: f64) -> Result<RawScene, ImportError> {
        match &self.0 {
            Kind::Rig(rig, path) => rig.scene(rest, time).map_err(|fault| fault.in_file(path)),
            Kind::Sequence(sequence, fps) => sequence.read(*fps, time),
        }
    }

    /// Whether it is a sequence that has gained or lost files at its ends since it was read.
    pub fn is_outdated(&self) -> bool {
        matches!(&self.0, Kind::Sequence(sequence, _) if sequence.has_changed())
    }
}

/// As [`Clip::find`], with the reason if there is none.
pub(crate) fn chosen(clips: &[Clip], name: Option<&str>) -> Parsed<usize> {
    Clip::find(clips, name).ok_or_else(|| {
        let names: Vec<String> = clips.iter().map(|clip| quoted(&clip.name)).collect();
        Fault::whole(match name.filter(|_| !clips.is_empty()) {
            Some(name) => format!(
                "no animation is called {}; there are {}",
                quoted(name),
                names.join(", ")
            ),
            None => NO_CLIPS.into(),
        })
    })
}

/// A clip with no name is called by its number, counted from 1.
pub(crate) fn clip(index: usize, name: &str, seconds: f64) -> Clip {
    Clip {
        name: match name {
            "" => (index + 1).to_string(),
            name => hierarchy::short(name).to_owned(),
        },
        seconds: if seconds.is_finite() {
            seconds.max(0.0)
        } else {
            0.0
        },
    }
}
