//! Exploded views in which each part leaves the way that it really can, after Li, Agrawala, Curless
//! and Salesin, "Automated generation of interactive 3D exploded view diagrams" (2008), and
//! Agrawala and others, "Designing effective step-by-step assembly instructions" (2003).

mod body;
mod bvh;
mod order;
mod shape;
mod spread;
#[cfg(test)]
mod tests;

use std::sync::Arc;

use drypoint_cache::{Instance, Model, Trail};
use glam::{DAffine3, DVec3, Vec3A};
use rayon::prelude::*;

use self::body::Body;
use self::bvh::Bounds;
use self::order::Planner;
use self::shape::Shape;
use self::spread::Spreader;
use crate::{items, placed_bounds, rearranged};

/// What the user says of a part's move.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Guide {
    Free,
    Stays,
    /// This far from the part that it is fixed to, in the file's units. It is not zero.
    By(DVec3),
}

/// A part, or a sub-assembly, coming off.
#[derive(Clone, Debug)]
pub struct Removal {
    /// Indices of instances. The rest of a sub-assembly comes off the first.
    pub parts: Vec<usize>,
    pub direction: Vec3A,
    /// The instance that it was fixed to, and so moves with.
    pub seat: Option<usize>,
    /// It is held by more than a thread or a clip, and passes through another part.
    pub is_forced: bool,
    /// How a sub-assembly then comes apart, as far as it can.
    pub within: Vec<Vec<Removal>>,
}

impl Removal {
    fn new(parts: Vec<usize>, direction: Vec3A) -> Self {
        Self {
            parts,
            direction,
            seat: None,
            is_forced: false,
            within: Vec::new(),
        }
    }
}

/// How a model comes apart.
pub struct Disassembly<'a> {
    model: &'a Model,
    guides: Vec<Guide>,
    bodies: Vec<Body>,
    /// In order. The parts of a round are copies of one item, and can come off together.
    pub rounds: Vec<Vec<Removal>>,
    /// For each instance, those that it lies against.
    pub neighbours: Vec<Vec<usize>>,
}

/// Where each node of a model's tree goes, and the trails that show it.
#[derive(Clone, Debug, Default)]
pub struct Moves {
    offsets: Vec<DVec3>,
    /// Each with the first node of its part.
    trails: Vec<(usize, Trail)>,
}

fn middle([low, high]: [DVec3; 2]) -> DVec3 {
    low.midpoint(high)
}

fn scale(model: &Model) -> f64 {
    model.size().max(f64::MIN_POSITIVE)
}

impl<'a> Disassembly<'a> {
    /// `guide` is asked about each instance. Between equally good directions, `up` is preferred.
    pub fn of(model: &'a Model, up: DVec3, guide: impl Fn(&Instance) -> Guide) -> Self {
        let shapes = model
            .parts
            .par_iter()
            .map(|part| Arc::new(Shape::of(&part.geometry)));
        let shapes: Vec<_> = shapes.collect();
        let to_unit = DAffine3::from_scale(DVec3::splat(scale(model).recip()))
            * DAffine3::from_translation(-middle(model.subject));
        let body = |instance: &Instance| {
            let to_model = to_unit * instance.transform;
            let corners = placed_bounds(&model.parts[instance.part].geometry, &to_model);
            let bounds = Bounds::of(corners.map(|corner| corner.as_vec3a()));
            Body::new(
                shapes[instance.part].clone(),
                to_model.as_affine3a(),
                bounds,
            )
        };
        let bodies: Vec<Body> = model.instances.par_iter().map(body).collect();
        let guide = |instance: &Instance| match guide(instance) {
            // Lines alone block nothing, and have no way of their own to go.
            Guide::Free if shapes[instance.part].samples.is_empty() => Guide::Stays,
            Guide::By(offset) if offset.try_normalize().is_none() => Guide::Stays,
            given => given,
        };
        let guides: Vec<Guide> = model.instances.iter().map(guide).collect();
        let items = items::of_instances(model);
        let mut planner = Planner::new(&bodies, &guides, &items, up.normalize().as_vec3a());
        let rounds = planner.take_apart(&Vec::from_iter(0..bodies.len()));
        Self {
            neighbours: planner.neighbours(),
            model,
            guides,
            bodies,
            rounds,
        }
    }

    /// The instances that never come off.
    pub fn base(&self) -> Vec<usize> {
        let mut stays = vec![true; self.bodies.len()];
        for &part in self
            .rounds
            .iter()
            .flatten()
            .flat_map(|removal| &removal.parts)
        {
            stays[part] = false;
        }
        (0..stays.len()).filter(|&part| stays[part]).collect()
    }

    /// The instances that pass through another on their way out.
    pub fn forced(&self) -> Vec<usize> {
        let forced = self
            .rounds
            .iter()
            .flatten()
            .filter(|removal| removal.is_forced);
        let mut forced = Vec::from_iter(forced.map(|removal| removal.parts[0]));
        forced.sort_unstable();
        forced
    }

    /// Moves that leave gaps `spacing` times the usual, and show each part to an eye that lies
    /// towards `to_eye`.
    pub fn moves(&self, to_eye: DVec3, spacing: f64) -> Moves {
        let (model, scale) = (self.model, scale(self.model));
        let to_eye = to_eye.normalize().as_vec3a();
        let mut spreader = Spreader::new(&self.bodies, &self.guides, scale, to_eye, spacing as f32);
        spreader.spread(&Vec::from_iter(0..self.bodies.len()), &self.rounds);
        let mut moves = Moves::none(model);
        for ((instance, body), placed) in model
            .instances
            .iter()
            .zip(&self.bodies)
            .zip(spreader.placements)
        {
            let in_file = |vector: Vec3A| vector.as_dvec3() * scale;
            let starts = body.trail_starts(placed.own, to_eye).into_iter();
            let starts: Vec<_> = starts
                .map(|start| middle(model.subject) + in_file(start))
                .collect();
            moves.set(
                instance,
                &starts,
                in_file(placed.offset),
                in_file(placed.own),
            );
        }
        moves
    }
}

impl Moves {
    fn none(model: &Model) -> Self {
        Self {
            offsets: vec![DVec3::ZERO; model.tree.len()],
            trails: Vec::new(),
        }
    }

    /// Just the moves that are [given by hand](Guide::By).
    pub fn by_hand(model: &Model, guide: impl Fn(&Instance) -> Guide) -> Self {
        let mut moves = Self::none(model);
        for instance in &model.instances {
            if let Guide::By(offset) = guide(instance) {
                let bounds =
                    placed_bounds(&model.parts[instance.part].geometry, &instance.transform);
                moves.set(instance, &[middle(bounds)], offset, offset);
            }
        }
        moves
    }

    fn set(&mut self, instance: &Instance, starts: &[DVec3], offset: DVec3, own: DVec3) {
        instance
            .nodes
            .iter()
            .for_each(|&node| self.offsets[node] = offset);
        if let Some(&node) = instance.nodes.first().filter(|_| own != DVec3::ZERO) {
            let trail = |start: &DVec3| Trail {
                from: start + offset - own,
                to: start + offset,
            };
            (self.trails).extend(starts.iter().map(|start| (node, trail(start))));
        }
    }

    /// Moves the parts of the model that the moves were made for, which may have been cut since.
    pub fn apply(&self, model: &Model) -> Model {
        let moved = |instance: &Instance| {
            let mut instance = instance.clone();
            instance.transform.translation += instance
                .nodes
                .first()
                .map_or(DVec3::ZERO, |&node| self.offsets[node]);
            (instance, None)
        };
        let model = rearranged(model, model.instances.iter().map(moved));
        Model {
            trails: self.trails_to(&model),
            ..model
        }
    }

    /// The trails that still lead to something, where a section has taken parts or corners away.
    fn trails_to(&self, moved: &Model) -> Vec<Trail> {
        /// As a share of a part's size. The middle of a part that is cut in half lies on its border.
        const MARGIN: f64 = 0.02;
        let mut bounds = vec![[DVec3::INFINITY, DVec3::NEG_INFINITY]; self.offsets.len()];
        for instance in &moved.instances {
            let [low, high] =
                placed_bounds(&moved.parts[instance.part].geometry, &instance.transform);
            let margin = MARGIN * low.distance(high);
            for &node in instance.nodes.iter() {
                bounds[node] = [
                    bounds[node][0].min(low - margin),
                    bounds[node][1].max(high + margin),
                ];
            }
        }
        let is_left = |(node, trail): &&(usize, Trail)| {
            (trail.to.cmpge(bounds[*node][0]) & trail.to.cmple(bounds[*node][1])).all()
        };
        self.trails
            .iter()
            .filter(is_left)
            .map(|own| own.1)
            .collect()
    }
}
