//! Models arranged for a drawing: parts chosen, cut open and pulled apart.
//!
//! Each step makes a model from a model, so whatever draws one draws the other. A part that is
//! changed gets a key of its own, and the stages that span parts are left to be made again.

mod exploded;
mod flush;
mod items;
mod lines;
mod regions;
mod section;
#[cfg(test)]
mod tests;
mod units;

use drypoint_cache::{Geometry, Instance, Model, Part};
use glam::{DAffine3, DVec3, Vec3};
use rayon::prelude::*;

pub use exploded::{Disassembly, Guide, Moves, Removal};
pub use flush::without_seams;
pub use items::items;
pub use regions::{loosen, see_through_glass, separate};
pub use section::{Hatching, Keep, Plane, Section, hatch, section, without_buried_outlines};
pub use units::units;

/// The instances that are `wanted`, in their order.
pub fn select(model: &Model, wanted: impl Fn(&Instance) -> bool) -> Model {
    let instances = model.instances.iter().filter(|instance| wanted(instance));
    rearranged(model, instances.map(|instance| (instance.clone(), None)))
}

/// Moves each instance away from the model's middle, by `factor` times its own middle's distance
/// from there: in every direction, or only `along` one.
pub fn explode(model: &Model, factor: f64, along: Option<DVec3>) -> Model {
    let middle = |[low, high]: [DVec3; 2]| low.midpoint(high);
    let moved = |instance: &Instance| {
        let own = placed_bounds(&model.parts[instance.part].geometry, &instance.transform);
        let away = middle(own) - middle(model.subject);
        let mut instance = instance.clone();
        instance.transform.translation +=
            factor * along.map_or(away, |axis| away.project_onto(axis));
        (instance, None)
    };
    rearranged(model, model.instances.iter().map(moved))
}

/// All the instances of several arrangements of one model, for a camera that must hold each.
pub fn together<'a>(models: impl IntoIterator<Item = &'a Model>) -> Model {
    let mut models = models.into_iter();
    let mut all = models.next().cloned().unwrap_or_default();
    for model in models {
        let renumbered = |own: &Instance| Instance {
            part: own.part + all.parts.len(),
            ..own.clone()
        };
        let instances: Vec<Instance> = model.instances.iter().map(renumbered).collect();
        all.instances.extend(instances);
        all.parts.extend_from_slice(&model.parts);
    }
    select(&all, |_| true)
}

/// `model` with other instances: each of one of its parts, or of a new part that comes with it.
fn rearranged(model: &Model, instances: impl Iterator<Item = (Instance, Option<Part>)>) -> Model {
    let mut parts = Vec::new();
    let mut places = vec![None; model.parts.len()];
    let place = |(instance, own): (Instance, Option<Part>)| {
        let mut add = |part| {
            parts.push(part);
            parts.len() - 1
        };
        let part = match own {
            Some(part) => add(part),
            None => *places[instance.part]
                .get_or_insert_with(|| add(model.parts[instance.part].clone())),
        };
        Instance { part, ..instance }
    };
    let instances: Vec<Instance> = instances.map(place).collect();
    let boxes = instances
        .par_iter()
        .map(|i| placed_bounds(&parts[i.part].geometry, &i.transform));
    let bounds = boxes.reduce_with(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
    let mut model = Model {
        bounds: bounds.unwrap_or(model.bounds),
        parts,
        instances,
        intersections: None,
        ..model.clone()
    };
    model.subject = drypoint_geometry::subject(&model);
    model
}

fn positions(geometry: &Geometry) -> impl Iterator<Item = Vec3> {
    let vertices = geometry.vertices.iter().map(|vertex| vertex.position);
    vertices.chain(geometry.lines.points.iter().map(|point| point.position))
}

fn placed_bounds(geometry: &Geometry, transform: &DAffine3) -> [DVec3; 2] {
    let points = positions(geometry).map(|point| transform.transform_point3(point.into()));
    points.fold(
        [DVec3::INFINITY, DVec3::NEG_INFINITY],
        |[low, high], point| [low.min(point), high.max(point)],
    )
}
