//! The model's tree of names. It holds only what has something to draw: no bones, lights or cameras.

use drypoint_cache::Node;
use drypoint_import::{RawInstance, RawScene};

pub struct Names<'a> {
    pub tree: Vec<Node>,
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
            groups,
            nodes: vec![None; groups.len()],
            namesakes,
        }
    }

    pub fn add(&mut self, name: &str, parent: Option<usize>) -> usize {
        let name = name.to_owned();
        self.tree.push(Node { name, parent });
        self.tree.len() - 1
    }

    /// A group's node, which is added after those of its ancestors if it is new.
    pub fn of_group(&mut self, group: usize) -> usize {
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

    pub fn of_instance(&mut self, instance: &RawInstance) -> usize {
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
