//! A graph of nodes, each placed within its parent, flattened into instances.

use drypoint_cache::{self as cache, FileCamera};
use glam::{DAffine3, DVec3};

use crate::error::{Fault, Parsed};
use crate::limits;

/// Every instance holds a copy of its name.
const LONGEST_NAME: usize = 255;

#[derive(Default)]
pub(crate) struct Node<'a> {
    /// If empty, the nearest ancestor's.
    pub name: &'a str,
    pub transform: DAffine3,
    /// In range.
    pub children: Vec<usize>,
    /// How many instances the node makes itself.
    pub instances: u64,
    /// Its file switches it off, and all below it.
    pub is_hidden: bool,
}

/// One use of a node.
pub(crate) struct Placed<'a> {
    pub node: usize,
    pub name: &'a str,
    /// To the file's coordinates.
    pub transform: DAffine3,
    /// The group that its instances belong to.
    pub group: Option<usize>,
    /// By itself or by an ancestor. Its cameras and joints still count.
    pub is_hidden: bool,
}

/// Every use of every node under `roots`, parents first. Each use of a named node that has children
/// is added to `groups`. `place` puts a node's name on a fault.
pub(crate) fn flatten<'a>(
    nodes: &[Node<'a>],
    roots: &[usize],
    groups: &mut Vec<cache::Node>,
    place: impl Fn(usize, Fault) -> Fault,
) -> Parsed<Vec<Placed<'a>>> {
    check_size(nodes, roots, &place)?;
    let mut placed = Vec::new();
    let start = |&root: &usize| (root, "", DAffine3::IDENTITY, None, false);
    let mut stack: Vec<_> = roots.iter().rev().map(start).collect();
    while let Some((index, inherited, parent, mut group, is_hidden)) = stack.pop() {
        let node = &nodes[index];
        let is_hidden = is_hidden || node.is_hidden;
        let name = if node.name.is_empty() {
            inherited
        } else {
            node.name
        };
        let transform = finite(parent * node.transform).map_err(|fault| place(index, fault))?;
        if !node.name.is_empty() && !node.children.is_empty() {
            groups.push(cache::Node {
                name: short(name).to_owned(),
                parent: group,
            });
            group = Some(groups.len() - 1);
        }
        placed.push(Placed {
            node: index,
            name: short(name),
            transform,
            group,
            is_hidden,
        });
        stack.extend(
            node.children
                .iter()
                .rev()
                .map(|&child| (child, name, transform, group, is_hidden)),
        );
    }
    Ok(placed)
}

pub(crate) fn short(name: &str) -> &str {
    &name[..name.floor_char_boundary(LONGEST_NAME)]
}

/// A group that text names.
pub(crate) fn group(name: &[u8], parent: Option<usize>) -> cache::Node {
    let name = String::from_utf8_lossy(name);
    let name = short(name.trim_matches('\0')).to_owned();
    cache::Node { name, parent }
}

pub(crate) fn finite(transform: DAffine3) -> Parsed<DAffine3> {
    match transform.is_finite() {
        true => Ok(transform),
        false => Err(Fault::whole("its transform is not finite")),
    }
}

/// Refuses a cycle, or too many uses, in time that grows only with the size of the file.
fn check_size(
    nodes: &[Node],
    roots: &[usize],
    place: impl Fn(usize, Fault) -> Fault,
) -> Parsed<()> {
    #[derive(Clone, Copy)]
    enum State {
        New,
        Open,
        /// The nodes and the instances that it expands to.
        Counted(u64, u64),
    }
    let total = |states: &[State], children: &[usize], own: (u64, u64)| {
        children
            .iter()
            .fold(own, |sum, &child| match states[child] {
                State::Counted(n, i) => (sum.0.saturating_add(n), sum.1.saturating_add(i)),
                _ => sum,
            })
    };
    let mut states = vec![State::New; nodes.len()];
    let mut stack: Vec<_> = roots.iter().map(|&root| (root, false)).collect();
    while let Some((index, is_leaving)) = stack.pop() {
        let node = &nodes[index];
        match states[index] {
            State::New => {
                states[index] = State::Open;
                stack.push((index, true));
                stack.extend(node.children.iter().map(|&child| (child, false)));
            }
            State::Open if is_leaving => {
                let (uses, instances) = total(&states, &node.children, (1, node.instances));
                states[index] = State::Counted(uses, instances);
            }
            State::Open => {
                return Err(place(index, Fault::whole("it contains itself, in a cycle")));
            }
            State::Counted(..) => {}
        }
    }
    let (uses, instances) = total(&states, roots, (0, 0));
    limits::INSTANCES.check(instances)?;
    limits::NODES.check(uses)
}

/// A camera that looks along its own −Z with Y up, unless its transform has collapsed it.
pub(crate) fn camera(
    name: &str,
    transform: DAffine3,
    fov: Option<f64>,
    height: f64,
    [near, far]: [f64; 2],
) -> Option<FileCamera> {
    let up = transform.transform_vector3(DVec3::Y);
    let forward = transform.transform_vector3(DVec3::NEG_Z).try_normalize()?;
    let is_sound = fov.map_or(height > 0.0, |fov| fov > 0.0 && fov < 180.0);
    is_sound.then_some(FileCamera {
        name: name.to_owned(),
        eye: transform.translation,
        forward,
        up: up.reject_from_normalized(forward).try_normalize()?,
        fov,
        height: height * up.length(),
        // Planes that leave nothing between them were never meant.
        clip: match near < far {
            true => [near.max(0.0), far],
            false => [0.0, f64::INFINITY],
        },
    })
}
