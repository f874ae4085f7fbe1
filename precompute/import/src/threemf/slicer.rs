//! What PrusaSlicer, Bambu Studio and OrcaSlicer say of a project's objects in a file beside the
//! model: their names, and which of their volumes are printed, cut away, or only change settings.

use std::collections::HashMap;
use std::ops::RangeInclusive;

use glam::DAffine3;

use super::Package;
use super::boolean::{self, Operation};
use super::objects::{Object, Objects, Use};
use super::xml::{self, Item};
use crate::error::{Fault, Parsed};
use crate::{RawMesh, Subsets};

/// PrusaSlicer's, and that of Bambu Studio and its offspring.
const SETTINGS: [&str; 2] = [
    "metadata/slic3r_pe_model.config",
    "metadata/model_settings.config",
];

#[derive(Default)]
struct Settings {
    id: u32,
    name: String,
    volumes: Vec<Volume>,
}

struct Volume {
    name: String,
    role: Role,
    shape: Shape,
}

enum Shape {
    /// Of the object's own mesh, as PrusaSlicer has it.
    Triangles(RangeInclusive<u32>),
    /// The id of the object that one of its components uses.
    Component(u32),
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Printed,
    Negative,
    /// A modifier, or a blocker or enforcer of supports.
    Setting,
}

impl Role {
    fn named(name: &str) -> Self {
        let name = name.to_ascii_lowercase();
        if name.starts_with("negative") {
            Self::Negative
        } else if ["modifier", "support", "seam"]
            .iter()
            .any(|word| name.contains(word))
        {
            Self::Setting
        } else {
            Self::Printed
        }
    }
}

pub fn apply(package: &Package, objects: &mut Objects) -> Parsed<()> {
    let Some(path) = SETTINGS
        .iter()
        .find(|&&path| package.entries.contains_key(path))
    else {
        return Ok(());
    };
    let root = objects
        .all
        .iter()
        .take_while(|object| object.path == objects.all[0].path);
    let mut numbers: HashMap<_, _> = root.map(|object| object.id).zip(0..).collect();
    for settings in package.read(path, parse)? {
        if let Some(index) = numbers.remove(&settings.id) {
            arrange(objects, index, settings).map_err(|fault| objects.all[index].blame(fault))?;
        }
    }
    Ok(())
}

fn parse(text: &str) -> Parsed<Vec<Settings>> {
    let (mut all, mut is_in_object) = (Vec::<Settings>::new(), false);
    for item in xml::items(text)? {
        let Item::Tag(tag) = item else { continue };
        let volume = |role, shape| Volume {
            name: String::new(),
            role,
            shape,
        };
        match (tag.name(), all.last_mut().filter(|_| is_in_object)) {
            ("object", _) => {
                is_in_object = true;
                all.push(Settings {
                    id: tag.index("id")?,
                    ..Settings::default()
                });
            }
            ("plate" | "assemble", _) => is_in_object = false,
            ("volume", Some(object)) => {
                let triangles = tag.index("firstid")?..=tag.index("lastid")?;
                object
                    .volumes
                    .push(volume(Role::Printed, Shape::Triangles(triangles)));
            }
            ("part", Some(object)) => {
                let role = Role::named(&tag.get("subtype").unwrap_or_default());
                object
                    .volumes
                    .push(volume(role, Shape::Component(tag.index("id")?)));
            }
            ("metadata", Some(object)) => {
                let value = tag.get("value").unwrap_or_default();
                match (tag.get("key").as_deref(), object.volumes.last_mut()) {
                    (Some("name"), None) => object.name = value.into_owned(),
                    (Some("name"), Some(volume)) => volume.name = value.into_owned(),
                    (Some("volume_type"), Some(volume)) => volume.role = Role::named(&value),
                    // Before there were types, and still beside them.
                    (Some("modifier"), Some(volume))
                        if value == "1" && volume.role == Role::Printed =>
                    {
                        volume.role = Role::Setting;
                    }
                    _ => {}
                }
            }
            _ => {}
        }
    }
    Ok(all)
}

/// Makes an object an assembly of its printed volumes, each less the negative ones.
fn arrange(objects: &mut Objects, index: usize, settings: Settings) -> Parsed<()> {
    if !settings.name.is_empty() {
        objects.all[index].name = settings.name;
    }
    let volumes = volumes(objects, index, settings.volumes)?;
    let with_role = |wanted| volumes.iter().filter(move |(role, _)| *role == wanted);
    let is_alone = with_role(Role::Printed).count() == 1;
    let mut printed = Vec::new();
    for (_, volume) in with_role(Role::Printed) {
        let operand = |used: &Use| (&objects.all[used.object].mesh, used.transform);
        let negatives = with_role(Role::Negative).map(|(_, negative)| negative);
        let near =
            negatives.filter(|negative| boolean::may_meet([operand(volume), operand(negative)]));
        let near: Vec<_> = near.cloned().collect();
        let mut volume = volume.clone();
        if !near.is_empty() {
            let mesh = objects.combine(Operation::DIFFERENCE, &volume, &near)?;
            (volume.object, volume.transform) = (add(objects, index, mesh), DAffine3::IDENTITY);
        }
        // A slicer lists an object of one volume under the object's name alone.
        if is_alone && !objects.all[index].name.is_empty() {
            volume.name.clear();
        }
        printed.push(volume);
    }
    objects.all[index].components = printed;
    Ok(())
}

/// An object's volumes as components. Those that were runs of its own triangles are taken from it.
fn volumes(objects: &mut Objects, index: usize, listed: Vec<Volume>) -> Parsed<Vec<(Role, Use)>> {
    let components = objects.all[index].components.iter();
    let mut volumes: Vec<_> = components
        .map(|used| (Role::Printed, used.clone()))
        .collect();
    // Components may share a mesh, and so an id. They are listed in their own order.
    let mut unclaimed = HashMap::<u32, Vec<usize>>::new();
    for (place, (_, used)) in volumes.iter().enumerate().rev() {
        unclaimed
            .entry(objects.all[used.object].id)
            .or_default()
            .push(place);
    }
    let is_divided = listed
        .iter()
        .any(|volume| matches!(volume.shape, Shape::Triangles(_)));
    let whole = match is_divided {
        true => std::mem::take(&mut objects.all[index].mesh),
        false => RawMesh::default(),
    };
    let (mut subsets, mut taken) = (Subsets::of(&whole), 0);
    for (Volume { name, role, shape }, number) in listed.into_iter().zip(1..) {
        match shape {
            Shape::Component(id) => {
                if let Some(place) = unclaimed.get_mut(&id).and_then(Vec::pop) {
                    (volumes[place].0, volumes[place].1.name) = (role, name);
                }
            }
            Shape::Triangles(run) => {
                if *run.start() != taken
                    || run.is_empty()
                    || *run.end() as usize >= whole.triangles.len()
                {
                    return Err(unmatched(&whole));
                }
                taken = run.end() + 1;
                let used = Use {
                    object: add(objects, index, subsets.take(&run.collect::<Vec<_>>())),
                    transform: DAffine3::IDENTITY,
                    name: if name.is_empty() {
                        format!("volume {number}")
                    } else {
                        name
                    },
                };
                volumes.push((role, used));
            }
        }
    }
    match taken as usize == whole.triangles.len() {
        true => Ok(volumes),
        false => Err(unmatched(&whole)),
    }
}

fn unmatched(mesh: &RawMesh) -> Fault {
    let count = mesh.triangles.len();
    Fault::whole(format!(
        "the slicer's volumes do not match its {count} triangles: save the project again"
    ))
}

/// Adds a mesh that came of the object `owner`.
fn add(objects: &mut Objects, owner: usize, mesh: RawMesh) -> usize {
    let Object { path, id, .. } = &objects.all[owner];
    let (path, id) = (path.clone(), *id);
    objects.all.push(Object {
        path,
        id,
        mesh,
        ..Object::default()
    });
    objects.all.len() - 1
}
