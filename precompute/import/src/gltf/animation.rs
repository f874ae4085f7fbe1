//! Animations: what one moment makes of the nodes' transforms and morph weights.

use std::collections::hash_map::Entry;
use std::collections::{HashMap, HashSet};

use drypoint_cache::Clip;
use glam::{DQuat, DVec4};
use serde::Deserialize;

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Animation, Node, Root, Sampler, lookup};
use crate::error::{Fault, Parsed, quoted};
use crate::motion;

/// What an animation sets of a node.
#[derive(Default)]
pub struct Driven {
    pub translation: Option<[f64; 3]>,
    pub rotation: Option<[f64; 4]>,
    pub scale: Option<[f64; 3]>,
    pub weights: Option<Vec<f64>>,
}

/// A faulty animation is listed too. It stops a file from being read only when it is asked for.
pub fn clips(buffers: &Buffers) -> Vec<Clip> {
    let clip = |(index, json)| {
        let animation = Animation::deserialize(json).unwrap_or_default();
        let end = |sampler: &Sampler| {
            let times = Accessor::open(buffers, sampler.input, 1).ok()?;
            Some(times.get::<1>(times.count - 1)[0])
        };
        let seconds = animation
            .samplers
            .iter()
            .filter_map(end)
            .fold(0.0, f64::max);
        motion::clip(
            index,
            animation.name.as_deref().unwrap_or_default(),
            seconds,
        )
    };
    let animations = buffers.root.animations.as_array().into_iter().flatten();
    animations.enumerate().map(clip).collect()
}

/// A clip whose keys have all been checked.
pub struct Channels {
    animation: Animation,
    /// By their accessor.
    times: HashMap<usize, Vec<f64>>,
}

impl Channels {
    pub fn read(buffers: &Buffers, clip: usize) -> Parsed<Self> {
        let animation = Animation::deserialize(&buffers.root.animations[clip])
            .map_err(|error| Fault::whole(error.to_string()))?;
        let (mut times, mut checked, mut keys) = (HashMap::new(), HashSet::new(), 0);
        let mut open = |index, least| {
            let accessor = Accessor::open(buffers, index, least)?;
            keys += accessor.count as u64;
            buffers.budget.check(keys).map(|()| accessor)
        };
        for channel in animation
            .channels
            .iter()
            .filter(|own| own.target.node.is_some())
        {
            let sampler = lookup(&animation.samplers, channel.sampler, "sampler")?;
            let mut check = || {
                if let Entry::Vacant(entry) = times.entry(sampler.input) {
                    entry.insert(checked_times(&open(sampler.input, 1)?)?);
                }
                match checked.insert(sampler.output) {
                    true => check_values(&open(sampler.output, 0)?),
                    false => Ok(()),
                }
            };
            check().map_err(|fault| fault.within("sampler", channel.sampler))?;
        }
        let channels = Self { animation, times };
        // The last keys of all are those that too few values would not reach.
        channels.at(buffers, f64::MAX)?;
        Ok(channels)
    }

    /// The nodes whose weights it drives, with the weights that were saved.
    pub fn at_rest(&self, root: &Root) -> HashMap<usize, Driven> {
        let targets = self.animation.channels.iter().map(|own| &own.target);
        let nodes = targets.filter_map(|own| own.node.filter(|_| own.path == "weights"));
        let saved = |index: usize| {
            let node = &root.nodes[index];
            let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh));
            let weights = node.weights.as_ref().or(mesh.map(|mesh| &mesh.weights));
            let mut weights = weights.cloned().unwrap_or_default();
            weights.resize(target_count(root, node), 0.0);
            let weights = Some(weights);
            (
                index,
                Driven {
                    weights,
                    ..Driven::default()
                },
            )
        };
        nodes.map(saved).collect()
    }

    /// By the node's index.
    pub fn at(&self, buffers: &Buffers, time: f64) -> Parsed<HashMap<usize, Driven>> {
        let (root, animation) = (&buffers.root, &self.animation);
        let mut nodes = HashMap::<_, Driven>::new();
        for channel in &animation.channels {
            // A channel with no node drives a material or a light, through an extension.
            let Some(index) = channel.target.node else {
                continue;
            };
            let node = lookup(&root.nodes, index, "node")?;
            let sampler = &animation.samplers[channel.sampler];
            let within = |fault: Fault| fault.within("sampler", channel.sampler);
            let times = &self.times[&sampler.input];
            let keys = Keys::around(buffers, sampler, times, time).map_err(within)?;
            let own = nodes.entry(index).or_default();
            match channel.target.path.as_str() {
                "translation" => own.translation = Some(keys.value(1, 0).map_err(within)?),
                "scale" => own.scale = Some(keys.value(1, 0).map_err(within)?),
                "rotation" => own.rotation = Some(keys.rotation().map_err(within)?),
                "weights" => {
                    let count = target_count(root, node);
                    let weights = (0..count).map(|k| keys.value(count, k).map(|[weight]| weight));
                    own.weights = Some(weights.collect::<Parsed<_>>().map_err(within)?);
                }
                _ => {}
            }
        }
        Ok(nodes)
    }
}

fn target_count(root: &Root, node: &Node) -> usize {
    let mesh = node.mesh.and_then(|mesh| root.meshes.get(mesh));
    let primitives = mesh.into_iter().flat_map(|mesh| &mesh.primitives);
    primitives.map(|own| own.targets.len()).max().unwrap_or(0)
}

fn checked_times(input: &Accessor) -> Parsed<Vec<f64>> {
    let times: Vec<f64> = (0..input.count).map(|k| input.get::<1>(k)[0]).collect();
    if !times.iter().all(|time| time.is_finite()) {
        return Err(Fault::whole("a key's time is not a finite number"));
    }
    match times.is_sorted() {
        true => Ok(times),
        false => Err(Fault::whole("its keys' times are out of order")),
    }
}

fn check_values(output: &Accessor) -> Parsed<()> {
    match (0..output.count).all(|k| DVec4::from(output.get(k)).is_finite()) {
        true => Ok(()),
        false => Err(Fault::whole("a key's value is not a finite number")),
    }
}

/// The two keys of a sampler that a time lies between.
struct Keys<'a> {
    values: Accessor<'a>,
    indices: [usize; 2],
    share: f64,
    /// The seconds between them, if they have tangents.
    cubic: Option<f64>,
}

impl<'a> Keys<'a> {
    fn around(buffers: &'a Buffers, sampler: &Sampler, times: &[f64], time: f64) -> Parsed<Self> {
        let next = times.partition_point(|&own| own <= time);
        let indices = [next.saturating_sub(1), next.min(times.len() - 1)];
        let seconds = times[indices[1]] - times[indices[0]];
        let share = if seconds > 0.0 {
            (time - times[indices[0]]) / seconds
        } else {
            0.0
        };
        let (share, cubic) = match sampler.interpolation.as_deref().unwrap_or("LINEAR") {
            "LINEAR" => (share, None),
            "STEP" => (0.0, None),
            "CUBICSPLINE" => (share, Some(seconds)),
            other => {
                return Err(Fault::whole(format!(
                    "{} is not a kind of interpolation",
                    quoted(other)
                )));
            }
        };
        Ok(Self {
            values: Accessor::open(buffers, sampler.output, 0)?,
            indices,
            share,
            cubic,
        })
    }

    fn element<const N: usize>(&self, index: usize) -> Parsed<[f64; N]> {
        if index >= self.values.count {
            return Err(Fault::whole("it has fewer values than keys"));
        }
        Ok(self.values.get(index))
    }

    /// Element `k` of the `count` that each key has.
    fn value<const N: usize>(&self, count: usize, k: usize) -> Parsed<[f64; N]> {
        let ([from, to], t, s) = (self.indices, self.share, 1.0 - self.share);
        // A cubic key has a tangent before its value and one after.
        let terms = match self.cubic {
            None => vec![(from, s), (to, t)],
            Some(seconds) => vec![
                (3 * from + 1, s * s * (1.0 + 2.0 * t)),
                (3 * from + 2, seconds * s * s * t),
                (3 * to, -seconds * s * t * t),
                (3 * to + 1, t * t * (1.0 + 2.0 * s)),
            ],
        };
        terms.into_iter().try_fold([0.0; N], |sum, (row, weight)| {
            let element: [f64; N] = self.element(row * count + k)?;
            Ok(std::array::from_fn(|lane| {
                sum[lane] + weight * element[lane]
            }))
        })
    }

    fn rotation(&self) -> Parsed<[f64; 4]> {
        if self.cubic.is_some() {
            return self.value(1, 0);
        }
        let unit = |own: [f64; 4]| DQuat::from_vec4(DVec4::from(own).normalize_or(DVec4::W));
        let [from, to] = self.indices.map(|index| self.element(index).map(unit));
        Ok(from?.slerp(to?, self.share).to_array())
    }
}
