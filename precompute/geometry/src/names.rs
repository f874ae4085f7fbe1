//! The model's tree of names. It holds only what has something to draw: no bones, lights or cameras.

use drypoint_cache::Node;
use drypoint_import::{RawInstance, RawScene};
use rustc_hash::FxHashMap;

use crate::parts::BuiltPart;

pub struct Names<'a> {
    pub tree: Vec<Node>,
    pub body_nodes: Vec<usize>,
    /// The whole scene's.
    name: &'a str,
    groups: &'a [Node],
    /// Each of the scene's groups' node, once it has one.
    nodes: Vec<Option<usize>>,
    /// For each group, how many of its own instances have its name.
    namesakes: Vec<u32>,
}

impl<'a> Names<'a> {
    pub fn new(scene: &'a RawScene) -> Self {
        let groups = &scene.groups[..];
        let mut namesakes = vec![0; groups.len()];
        for instance in &scene.instances {
            if let Some(group) = instance.parent {
                namesakes[group] += u32::from(groups[group].name == instance.name);
            }
        }
        Self {
            tree: Vec::new(),
            body_nodes: Vec::new(),
            name: &scene.name,
            groups,
            nodes: vec![None; groups.len()],
            namesakes,
        }
    }

    /// The name and the nodes of the instance of each of the parts that `instance`'s mesh became.
    /// Where one name covers several bodies, each gets a numbered node below it.
    pub fn of_parts(
        &mut self,
        instance: &RawInstance,
        parts: &[BuiltPart],
    ) -> Vec<(String, Vec<usize>)> {
        let mut own = None;
        let mut owners = |part: &BuiltPart| match part.groups.is_empty() {
            true => vec![*own.get_or_insert_with(|| self.of_instance(instance))],
            false => part
                .groups
                .iter()
                .map(|&group| self.of_group(group as usize))
                .collect(),
        };
        let owners: Vec<Vec<usize>> = parts.iter().map(&mut owners).collect();
        // For each node, how many parts it has to itself, and how many of their bodies are numbered.
        let mut counts = FxHashMap::<usize, (usize, usize)>::default();
        for owners in owners.iter().filter(|owners| owners.len() == 1) {
            counts.entry(owners[0]).or_default().0 += 1;
        }
        let describe = |(part, owners): (&BuiltPart, Vec<usize>)| {
            let [owner] = owners[..] else {
                return (self.shared_name(&owners), owners);
            };
            let (parts, numbered) = counts.entry(owner).or_default();
            let (first, first_node) = (*numbered + 1, self.tree.len());
            *numbered += part.built.bodies;
            let nodes = match (
                part.built.geometry.regions.of_face.is_empty(),
                part.built.bodies,
            ) {
                (true, _) if *parts == 1 => owners,
                (true, bodies @ 2..) => {
                    vec![self.add(&format!("{bodies} small bodies"), Some(owner))]
                }
                _ => (first..=*numbered)
                    .map(|n| self.add(&format!("body {n}"), Some(owner)))
                    .collect(),
            };
            self.body_nodes.extend(first_node..self.tree.len());
            (self.tree[owner].name.clone(), nodes)
        };
        parts.iter().zip(owners).map(describe).collect()
    }

    /// That of the nearest node that all of `nodes` are under, or else the scene's.
    fn shared_name(&self, nodes: &[usize]) -> String {
        let ancestry =
            |node| std::iter::successors(Some(node), |&node: &usize| self.tree[node].parent);
        let is_shared = |&shared: &usize| {
            nodes
                .iter()
                .all(|&node| ancestry(node).any(|n| n == shared))
        };
        let shared = ancestry(nodes[0]).find(is_shared);
        shared
            .map_or(self.name, |node| &self.tree[node].name)
            .to_owned()
    }

    fn add(&mut self, name: &str, parent: Option<usize>) -> usize {
        let name = name.to_owned();
        self.tree.push(Node { name, parent });
        self.tree.len() - 1
    }

    /// A group's node, which is added after those of its ancestors if it is new.
    fn of_group(&mut self, group: usize) -> usize {
        let groups = self.groups;
        let ancestors = std::iter::successors(Some(group), |&group| groups[group].parent);
        let new: Vec<_> = ancestors
            .take_while(|&group| self.nodes[group].is_none())
            .collect();
        for &group in new.iter().rev() {
            let parent = groups[group].parent.and_then(|parent| self.nodes[parent]);
            self.nodes[group] = Some(self.add(&groups[group].name, parent));
        }
        self.nodes[group].expect("it has just been added")
    }

    fn of_instance(&mut self, instance: &RawInstance) -> usize {
        let Some(group) = instance.parent else {
            return self.add(&instance.name, None);
        };
        let parent = self.of_group(group);
        match self.namesakes[group] == 1 && self.groups[group].name == instance.name {
            true => parent,
            false => self.add(&instance.name, Some(parent)),
        }
    }
}
