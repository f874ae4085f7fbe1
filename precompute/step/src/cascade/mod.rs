//! Reads a shape that OpenCASCADE holds in memory, as build123d's and CadQuery's are.
//!
//! OpenCASCADE writes its own binary format about twenty times sooner than STEP or a mesh: 3 ms
//! against 85 ms for a part of 270 faces. The format has no names or colours, so they come beside it.

mod body;
mod geometry;
mod input;
mod splines;
mod tables;

use glam::DAffine3;
use rayon::prelude::*;
use rustc_hash::FxHashMap;

use self::input::damaged;
use self::tables::{Kind, Tables, Use};
use crate::error::Result;
use crate::{Assembly, Color, Node};

/// Shapes may be used many times over, so the size of the input does not bound the work.
const MOST_USES: usize = 20_000_000;

/// Says what a compound is. A list of them follows the tree of compounds, parents first.
#[derive(Clone, Debug, Default)]
pub struct Label {
    pub name: String,
    pub color: Option<Color>,
    /// Whether each shape that it holds has a label of its own. Otherwise it is one part.
    pub is_assembly: bool,
}

struct Tree<'a> {
    tables: &'a Tables,
    nodes: Vec<Node>,
    /// For each body, its faces or its edges, and whether it is a solid.
    bodies: Vec<(Vec<Use>, bool)>,
    /// By a solid, or by a part's shape for what it holds beside solids; and by its orientation.
    body_of: FxHashMap<(usize, bool), usize>,
    uses: usize,
}

/// `bytes` are what `BinTools::Write` gives in version 1 of its format, without meshes. Lengths are
/// taken to be in millimetres.
pub fn read_shape(bytes: &[u8], labels: &[Label]) -> Result<Assembly> {
    let (tables, whole) = Tables::read(bytes)?;
    let mut tree = Tree {
        tables: &tables,
        nodes: vec![Node::default()],
        bodies: Vec::new(),
        body_of: FxHashMap::default(),
        uses: 0,
    };
    let mut pending = vec![(0, whole)];
    for label in labels {
        let Some((parent, own)) = pending.pop() else {
            break;
        };
        let node = tree.add(parent, own.place, label.color);
        tree.nodes[node].name.clone_from(&label.name);
        let place = DAffine3::IDENTITY;
        match label.is_assembly {
            true => pending.extend(
                tables
                    .children(Use { place, ..own })
                    .rev()
                    .map(|own| (node, own)),
            ),
            false => tree.add_part(node, Use { place, ..own })?,
        }
    }
    if !pending.is_empty() {
        return Err(damaged("it has more parts than labels"));
    }
    let bodies = tree.bodies.par_iter();
    let bodies = bodies.map(|(members, is_solid)| body::body(&tables, members, *is_solid));
    Ok(Assembly {
        bodies: bodies
            .collect::<Vec<_>>()
            .into_iter()
            .collect::<Result<_>>()?,
        nodes: tree.nodes,
        roots: vec![0],
        ..Assembly::default()
    })
}

impl Tree<'_> {
    fn add(&mut self, parent: usize, transform: DAffine3, color: Option<Color>) -> usize {
        let node = self.nodes.len();
        self.nodes[parent].children.push(node);
        self.nodes.push(Node {
            entity: node as u64,
            transform,
            color,
            ..Node::default()
        });
        node
    }

    /// The outermost shapes within `whole` that are `wanted`, in their order.
    fn find(&mut self, whole: Use, wanted: fn(&Kind) -> bool) -> Result<Vec<Use>> {
        let (mut found, mut pending) = (Vec::new(), vec![whole]);
        while let Some(own) = pending.pop() {
            match wanted(self.tables.kind(&own)) {
                true => found.push(own),
                false => pending.extend(self.tables.children(own).rev()),
            }
            self.uses += 1;
            if self.uses + pending.len() > MOST_USES {
                return Err(damaged(&format!(
                    "it has over {MOST_USES} faces and solids"
                )));
            }
        }
        Ok(found)
    }

    /// Each solid is a body. So are all the other faces together, or the edges if there is no face:
    /// beside faces they are construction lines and annotations.
    fn add_part(&mut self, node: usize, part: Use) -> Result<()> {
        let is_member = |kind: &Kind| matches!(kind, Kind::Solid | Kind::Face(..) | Kind::Edge(_));
        let mut loose = self.find(part, is_member)?;
        let (tables, mut bodies) = (self.tables, Vec::new());
        for solid in loose.extract_if(.., |own| matches!(tables.kind(own), Kind::Solid)) {
            let key = (solid.shape, solid.is_forward);
            if !self.body_of.contains_key(&key) {
                let place = DAffine3::IDENTITY;
                let faces = self.find(Use { place, ..solid }, |kind| {
                    matches!(kind, Kind::Face(..))
                })?;
                self.body_of.insert(key, self.bodies.len());
                self.bodies.push((faces, true));
            }
            bodies.push((self.body_of[&key], solid.place));
        }
        let is_face = |own: &Use| matches!(tables.kind(own), Kind::Face(..));
        if !bodies.is_empty() || loose.iter().any(is_face) {
            loose.retain(is_face);
        }
        // A body is exact or a mesh throughout.
        let is_mesh = |own: &mut Use| matches!(tables.kind(own), Kind::Face(_, Some(_)));
        let meshes: Vec<Use> = loose.extract_if(.., is_mesh).collect();
        if !meshes.is_empty() {
            bodies.push((self.bodies.len(), DAffine3::IDENTITY));
            self.bodies.push((meshes, false));
        }
        if !loose.is_empty() {
            let body = self
                .body_of
                .entry((part.shape, part.is_forward))
                .or_insert_with(|| {
                    self.bodies.push((loose, false));
                    self.bodies.len() - 1
                });
            bodies.push((*body, DAffine3::IDENTITY));
        }
        if let [(body, place)] = bodies[..] {
            let node = &mut self.nodes[node];
            (node.body, node.transform) = (Some(body), node.transform * place);
            return Ok(());
        }
        for (body, place) in bodies {
            let child = self.add(node, place, self.nodes[node].color);
            self.nodes[child].body = Some(body);
        }
        Ok(())
    }
}
