//! A model's tree of names, arranged for walking, counting and finding.

use std::collections::HashMap;

use crate::{Model, Node};

pub struct Tree<'a> {
    nodes: &'a [Node],
    body_nodes: &'a [usize],
    roots: Vec<usize>,
    children: Vec<Vec<usize>>,
    /// Each node's number, from 1, among the siblings of its name, and whether there are others.
    ordinals: Vec<(usize, bool)>,
    faces: Vec<usize>,
    leaves: Vec<usize>,
}

impl<'a> Tree<'a> {
    pub fn of(model: &'a Model) -> Self {
        let nodes = &model.tree[..];
        let mut tree = Self {
            nodes,
            body_nodes: &model.body_nodes,
            roots: Vec::new(),
            children: vec![Vec::new(); nodes.len()],
            ordinals: Vec::with_capacity(nodes.len()),
            faces: vec![0; nodes.len()],
            leaves: vec![0; nodes.len()],
        };
        let mut firsts = HashMap::new();
        for (index, node) in nodes.iter().enumerate() {
            let siblings = node
                .parent
                .map_or(&mut tree.roots, |p| &mut tree.children[p]);
            siblings.push(index);
            let key = (node.parent, node.name.to_lowercase());
            let (first, count) = firsts.entry(key).or_insert((index, 0));
            *count += 1;
            tree.ordinals.push((*count, *count > 1));
            tree.ordinals[*first].1 = *count > 1;
        }
        let region_sizes = model.parts.iter().map(|part| {
            let regions = &part.geometry.regions.of_face;
            let last = regions.iter().max().map_or(0, |&last| last as usize);
            let mut sizes = vec![0; last + 1];
            regions
                .iter()
                .for_each(|&region| sizes[region as usize] += 1);
            sizes[0] += part.geometry.faces.len() - regions.len();
            sizes
        });
        let region_sizes: Vec<_> = region_sizes.collect();
        for instance in &model.instances {
            for (&node, size) in instance.nodes.iter().zip(&region_sizes[instance.part]) {
                tree.faces[node] += size;
                tree.leaves[node] = 1;
            }
        }
        for (index, node) in nodes.iter().enumerate().rev() {
            if let Some(parent) = node.parent {
                tree.faces[parent] += tree.faces[index];
                tree.leaves[parent] += tree.leaves[index];
            }
        }
        tree
    }

    /// A node's children, or with `None` the nodes that have no parent.
    pub fn children(&self, of: Option<usize>) -> &[usize] {
        of.map_or(&self.roots, |node| &self.children[node])
    }

    /// Each node and its depth, every parent just before its children, leaving out the children of
    /// those that are not open.
    pub fn walk(&self, is_open: impl Fn(usize, usize) -> bool) -> Vec<(usize, usize)> {
        let mut pending: Vec<_> = self.roots.iter().rev().map(|&root| (root, 0)).collect();
        let mut rows = Vec::new();
        while let Some((node, depth)) = pending.pop() {
            rows.push((node, depth));
            if is_open(node, depth) {
                let children = self.children[node].iter().rev();
                pending.extend(children.map(|&child| (child, depth + 1)));
            }
        }
        rows
    }

    /// Its own and those of all below it.
    pub fn faces(&self, node: usize) -> usize {
        self.faces[node]
    }

    /// How many of it and the nodes below it have geometry of their own.
    pub fn parts(&self, node: usize) -> usize {
        self.leaves[node]
    }

    /// Whether it only numbers one of its parent's bodies.
    pub fn is_body(&self, node: usize) -> bool {
        self.body_nodes.binary_search(&node).is_ok()
    }

    /// The node, its parent, and so on.
    pub fn ancestry(&self, node: usize) -> impl Iterator<Item = usize> {
        std::iter::successors(Some(node), |&node| self.nodes[node].parent)
    }

    /// Its name, with a number such as `#2` where siblings share that.
    pub fn label(&self, node: usize) -> String {
        match (&self.nodes[node].name, self.ordinals[node]) {
            (name, (ordinal, true)) => format!("{name}#{ordinal}"),
            (name, _) => name.clone(),
        }
    }

    /// A pattern that [`Self::find`] matches to this node, from the root down. A `?` stands for each
    /// character that would end a name in a path or in a list.
    pub fn path(&self, node: usize) -> String {
        let step = |node| self.label(node).replace(['/', ',', '*'], "?");
        let mut steps: Vec<_> = self.ancestry(node).map(step).collect();
        steps.push(String::new());
        steps.reverse();
        steps.join("/")
    }

    /// For each node, whether `pattern` names it or an ancestor. A pattern is a name, or a path of
    /// names parted by `/` that may begin at any depth unless it begins with `/`. `fits` says
    /// whether a pattern for one name matches that name.
    pub fn find(&self, pattern: &str, fits: impl Fn(&str, &str) -> bool) -> Vec<bool> {
        let is_named = |pattern: &str, node: usize| {
            let name = &self.nodes[node].name;
            let is_numbered = |(rest, number): (&str, &str)| {
                number.parse() == Ok(self.ordinals[node].0) && fits(rest, name)
            };
            fits(pattern, name) || pattern.rsplit_once('#').is_some_and(is_numbered)
        };
        let is_at_end_of_path = |node: usize| {
            let mut ancestry = self.ancestry(node);
            pattern
                .trim_end_matches('/')
                .rsplit('/')
                .all(|step| match ancestry.next() {
                    Some(node) => is_named(step, node),
                    None => step.is_empty(),
                })
        };
        let is_path = pattern.contains('/');
        let is_match = |node| is_named(pattern, node) || (is_path && is_at_end_of_path(node));
        let mut found: Vec<bool> = (0..self.nodes.len()).map(is_match).collect();
        // `b*` is meant for the file's bolts, and must not take every numbered body as well.
        if !is_path && (0..found.len()).any(|node| found[node] && !self.is_body(node)) {
            self.body_nodes.iter().for_each(|&node| found[node] = false);
        }
        for (index, node) in self.nodes.iter().enumerate() {
            found[index] |= node.parent.is_some_and(|parent| found[parent]);
        }
        found
    }
}

#[test]
fn names_take_their_children_and_paths_pick_one_of_many() {
    let nodes = [
        ("car", None),
        ("wheel", Some(0)),
        ("nut", Some(1)),
        ("nut", Some(1)),
        ("wheel", Some(0)),
        ("nut", Some(4)),
        ("1/2 bolt", Some(0)),
        ("nut", None),
    ];
    let node = |(name, parent): (&str, _)| Node {
        name: name.to_owned(),
        parent,
    };
    let model = Model {
        tree: nodes.map(node).into(),
        ..Model::default()
    };
    let tree = Tree::of(&model);
    let find = |pattern: &str| -> Vec<usize> {
        let found = tree.find(pattern, |pattern, name| pattern.replace('?', "/") == name);
        (0..found.len()).filter(|&node| found[node]).collect()
    };
    assert_eq!(find("nut"), [2, 3, 5, 7]);
    assert_eq!(find("wheel#2"), [4, 5]);
    assert_eq!(find("wheel/nut"), [2, 3, 5]);
    assert_eq!(find("1/2 bolt"), [6]);
    assert_eq!(find("car/nut"), [0; 0]);
    assert_eq!(tree.path(3), "/car/wheel#1/nut#2");
    for leaf in [2, 3, 5, 6, 7] {
        assert_eq!(find(&tree.path(leaf)), [leaf]);
    }
}

#[test]
fn a_name_in_the_file_comes_before_the_numbers_of_bodies() {
    let nodes = [("bolt", None), ("frame", None), ("body 1", Some(1))];
    let node = |(name, parent): (&str, _)| Node {
        name: name.to_owned(),
        parent,
    };
    let model = Model {
        tree: nodes.map(node).into(),
        body_nodes: vec![2],
        ..Model::default()
    };
    let find = |start| Tree::of(&model).find(start, |start, name| name.starts_with(start));
    assert_eq!(find("bo"), [true, false, false]);
    assert_eq!([find("body"), find("frame/bo")], [[false, false, true]; 2]);
}
