//! The model's parts as the window lists them: which are unfolded, which is selected, and the options
//! that give one a role.

use std::collections::{BTreeSet, HashMap};

use drypoint_cache::{Model, Tree};
use drypoint_studio::options::{PartOptions, Pattern, Role};
use glam::DVec3;

use crate::pick::Picked;

#[derive(Default)]
pub struct PartTree {
    /// The nodes whose folding the user has changed. The roots begin unfolded.
    toggled: BTreeSet<usize>,
    pub selected: Option<Selected>,
    /// The list should scroll to the selected part.
    pub is_newly_selected: bool,
    /// With the options that they were listed for. Listing takes time in a large model.
    rows: Option<(PartOptions, Vec<Row>)>,
}

pub struct Selected {
    pub node: usize,
    /// Where it was clicked, in the file's coordinates.
    pub point: DVec3,
    /// What was clicked, its parent, and so on, each with its label.
    pub ancestry: Vec<(usize, String)>,
}

pub struct Row {
    pub node: usize,
    pub depth: usize,
    pub label: String,
    pub parts: usize,
    pub faces: usize,
    /// `None` if it has no children.
    pub is_open: Option<bool>,
    /// `None` where the parts below it differ.
    pub role: Option<Role>,
}

impl PartTree {
    pub fn select(&mut self, model: &Model, picked: Option<Picked>) {
        self.selected = picked.and_then(|Picked { point, node }| {
            let tree = Tree::of(model);
            // Of a named part with several bodies, the part is what a user sees.
            let is_region = |node| {
                tree.is_body(node)
                    && model
                        .instances
                        .iter()
                        .any(|i| i.nodes.len() > 1 && i.nodes.contains(&node))
            };
            let ancestry: Vec<_> = tree
                .ancestry(node?)
                .map(|node| (node, tree.label(node)))
                .collect();
            for &(parent, _) in &ancestry[1..] {
                if !self.is_open(model, parent) {
                    self.toggle(parent);
                }
            }
            let node = ancestry[usize::from(is_region(node?))].0;
            Some(Selected {
                node,
                point,
                ancestry,
            })
        });
        self.is_newly_selected = self.selected.is_some();
    }

    fn is_open(&self, model: &Model, node: usize) -> bool {
        model.tree[node].parent.is_none() != self.toggled.contains(&node)
    }

    pub fn toggle(&mut self, node: usize) {
        if !self.toggled.remove(&node) {
            self.toggled.insert(node);
        }
        self.rows = None;
    }

    pub fn rows(&mut self, model: &Model, options: &PartOptions) -> &[Row] {
        let known = self.rows.take().filter(|(known, _)| known == options);
        let rows = known.unwrap_or_else(|| {
            let (tree, roles) = (Tree::of(model), options.roles(model));
            let roles = shared_roles(model, |node| roles.of_node(node));
            let row = |(node, depth)| Row {
                node,
                depth,
                label: tree.label(node),
                parts: tree.parts(node),
                faces: tree.faces(node),
                is_open: (!tree.children(Some(node)).is_empty()).then(|| self.is_open(model, node)),
                role: roles[node],
            };
            let shown = tree.walk(|node, _| self.is_open(model, node));
            (options.clone(), shown.into_iter().map(row).collect())
        });
        &self.rows.insert(rows).1
    }
}

/// For each node, the role that all the geometry in and below it has, if there is one.
fn shared_roles(model: &Model, role: impl Fn(usize) -> Role) -> Vec<Option<Role>> {
    let mut found: Vec<Option<Option<Role>>> = vec![None; model.tree.len()];
    for &node in model.instances.iter().flat_map(|instance| &instance.nodes) {
        found[node] = Some(Some(role(node)));
    }
    for (index, node) in model.tree.iter().enumerate().rev() {
        if let Some((parent, own)) = node.parent.zip(found[index]) {
            found[parent] = Some(own.filter(|_| found[parent].is_none_or(|seen| seen == own)));
        }
    }
    found.into_iter().map(Option::flatten).collect()
}

/// Patterns that each choose just one of `nodes`: a plain name where no other part has it.
fn patterns(model: &Model, tree: &Tree, nodes: impl Iterator<Item = usize>) -> Vec<Pattern> {
    let mut counts = HashMap::<String, usize>::new();
    for node in &model.tree {
        *counts.entry(node.name.to_lowercase()).or_default() += 1;
    }
    let pattern = |node: usize| {
        let name = &model.tree[node].name;
        let is_plain =
            counts[&name.to_lowercase()] == 1 && !name.contains(['/', ',', '*', '?', '#']);
        Pattern(if is_plain {
            name.clone()
        } else {
            tree.path(node)
        })
    };
    nodes.map(pattern).collect()
}

/// Gives a node and all below it a role. Patterns from the command line are spelled out, since one
/// may cover this part and others.
pub fn set_role(model: &Model, options: &mut PartOptions, node: usize, role: Role) {
    let (tree, before) = (Tree::of(model), options.roles(model));
    let is_below = |other: usize| tree.ancestry(other).any(|ancestor| ancestor == node);
    let role_of = |other: usize| {
        if is_below(other) {
            role
        } else {
            before.of_node(other)
        }
    };
    // The fewest nodes that cover the parts of a role. One with geometry of its own takes its children along.
    let covering = |role_of: &dyn Fn(usize) -> Role, wanted: Role| {
        let shared = shared_roles(model, role_of);
        let has_it = |node: usize| shared[node] == Some(wanted);
        let is_topmost =
            |&node: &usize| has_it(node) && !model.tree[node].parent.is_some_and(has_it);
        patterns(model, &tree, (0..shared.len()).filter(is_topmost))
    };
    [options.hide, options.highlight, options.ghost] =
        [Role::Hidden, Role::Highlighted, Role::Ghost].map(|role| covering(&role_of, role));
    options.only.clear();
    let shown_or_hidden = |node| {
        Some(role_of(node))
            .filter(|&role| role == Role::Hidden)
            .unwrap_or_default()
    };
    let shown = covering(&shown_or_hidden, Role::Drawn);
    // After a part has been isolated, naming the few that are shown makes the shorter command.
    let is_whole =
        |&node: &usize| role_of(node) == Role::Hidden || tree.children(Some(node)).is_empty();
    if (1..options.hide.len()).contains(&shown.len())
        && model.instances.iter().flat_map(|i| &i.nodes).all(is_whole)
    {
        (options.only, options.hide) = (shown, Vec::new());
    }
}

/// Draws a node and what is below it alone.
pub fn isolate(model: &Model, options: &mut PartOptions, node: usize) {
    options.only = patterns(model, &Tree::of(model), [node].into_iter());
    options.hide.clear();
    options.ghost.clear();
}

#[cfg(test)]
mod tests {
    use drypoint_cache::Node;
    use drypoint_import::{RawInstance, RawScene};
    use glam::DAffine3;

    use super::*;

    #[test]
    fn roles_are_spelled_with_the_fewest_patterns_that_choose_just_those_parts() {
        let instance = |(name, parent): (&str, _)| RawInstance {
            name: name.to_owned(),
            parent,
            mesh: 0,
            transform: DAffine3::IDENTITY,
        };
        let scene = RawScene {
            meshes: vec![drypoint_samples::cuboid(DVec3::ONE)],
            groups: vec![Node {
                name: "wheel".into(),
                parent: None,
            }],
            instances: [
                ("nut", Some(0)),
                ("nut", Some(0)),
                ("axle", None),
                ("seat", None),
            ]
            .map(instance)
            .into(),
            ..RawScene::default()
        };
        let model = drypoint_geometry::assemble(&scene, &Default::default());
        let texts = |list: &[Pattern]| list.iter().map(Pattern::to_string).collect::<Vec<_>>();
        let mut options = PartOptions::default();
        set_role(&model, &mut options, 2, Role::Ghost);
        assert_eq!(texts(&options.ghost), ["/wheel/nut#2"]);
        assert_eq!(PartTree::default().rows(&model, &options)[0].role, None);
        set_role(&model, &mut options, 1, Role::Ghost);
        assert_eq!(texts(&options.ghost), ["wheel"]);
        isolate(&model, &mut options, 3);
        set_role(&model, &mut options, 3, Role::Highlighted);
        assert_eq!(
            [&options.only, &options.highlight, &options.hide].map(|list| texts(list)),
            [vec!["axle"], vec!["axle"], vec![]]
        );
    }
}
