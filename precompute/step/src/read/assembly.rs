//! Builds the graph of nodes from a file's products and representations.

use glam::DAffine3;
use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::{Kind, Source};
use super::placement::placement;
use super::structure::{Structure, product_name, related, transformation};
use super::styles::Styles;
use super::units::Units;
use crate::error::Result;
use crate::exchange::Entity;
use crate::{Color, Node};

/// Uses in different colours multiply the nodes, so the file's size does not bound them.
const MOST_NODES: usize = 10_000_000;

pub struct Graph<'a> {
    structure: &'a Structure<'a>,
    styles: &'a Styles,
    /// Whether curves are taken. Beside faces they are construction lines and annotations.
    takes_curves: bool,
    pub nodes: Vec<Node>,
    pub roots: Vec<usize>,
    pub sources: Vec<Source<'a>>,
    /// The nodes whose shape is in another file, each with that file's name.
    pub external: Vec<(usize, &'a str)>,
    pub warnings: Vec<String>,
    /// By the product or representation, and the colour that its use gives it.
    node_of: FxHashMap<(u64, Option<Color>), usize>,
    /// By the first of its items.
    source_of: FxHashMap<u64, usize>,
    /// The products and representations that have been placed within others.
    placed: FxHashSet<u64>,
    /// Nodes that have yet to be given their children.
    pending: Vec<(usize, Entity<'a>)>,
}

/// What some representations hold.
#[derive(Default)]
struct Contents<'a> {
    bodies: Vec<Source<'a>>,
    /// Other representations, each with what places it, and that placement.
    placed: Vec<(Entity<'a>, Entity<'a>, DAffine3)>,
    /// The items that are among these already.
    seen: FxHashSet<u64>,
}

impl<'a> Graph<'a> {
    pub fn new(structure: &'a Structure, styles: &'a Styles, takes_curves: bool) -> Result<Self> {
        let mut graph = Self {
            structure,
            styles,
            takes_curves,
            nodes: Vec::new(),
            roots: Vec::new(),
            sources: Vec::new(),
            external: Vec::new(),
            warnings: Vec::new(),
            node_of: FxHashMap::default(),
            source_of: FxHashMap::default(),
            placed: FxHashSet::default(),
            pending: Vec::new(),
        };
        let is_top = |entity: &&Entity| !structure.used.contains(&entity.id);
        let tops: Vec<_> = structure.products.iter().filter(is_top).collect();
        // If every product is within another, any of them leads to the cycle.
        let any = structure.products.first().filter(|_| tops.is_empty());
        for &product in tops.into_iter().chain(any) {
            graph.add_root(product)?;
        }
        // A mapped item may place a product that no use names.
        let is_free = |&root: &usize| !graph.placed.contains(&graph.nodes[root].entity);
        if graph.roots.iter().any(is_free) {
            graph.roots.retain(is_free);
        }
        if graph.is_empty() {
            graph.add_without_products()?;
        }
        Ok(graph)
    }

    pub fn is_empty(&self) -> bool {
        self.sources.is_empty() && self.external.is_empty()
    }

    fn add_root(&mut self, entity: Entity<'a>) -> Result<()> {
        let root = self.node(entity, None);
        self.roots.push(root);
        while let Some((node, entity)) = self.pending.pop() {
            if self.nodes.len() > MOST_NODES {
                return Err(entity.error(format!("the assembly has over {MOST_NODES} nodes")));
            }
            self.fill(node, entity)?;
        }
        Ok(())
    }

    /// Small programs write shapes that belong to no product, or even to no representation.
    fn add_without_products(&mut self) -> Result<()> {
        let structure = self.structure;
        let mut within = structure.used.clone();
        for &representation in &structure.representations {
            let contents = self.contents(&[representation])?;
            within.extend(contents.placed.iter().map(|placed| placed.0.id));
        }
        for &representation in &structure.representations {
            let whole = structure.with_companions(&[representation]);
            if whole.iter().all(|part| !within.contains(&part.id)) {
                within.extend(whole.iter().map(|part| part.id));
                self.add_root(representation)?;
            }
        }
        if self.is_empty() {
            let units = structure
                .context
                .map_or(Ok(Units::default()), Units::of_context)?;
            let mut contents = Contents::default();
            self.gather(&mut contents, structure.bodies.clone(), None, units)?;
            let root = self.push(Node::default());
            self.roots.push(root);
            self.adopt(root, contents.bodies);
        }
        Ok(())
    }

    fn push(&mut self, node: Node) -> usize {
        self.nodes.push(node);
        self.nodes.len() - 1
    }

    /// That of a product, or of a representation.
    fn node(&mut self, entity: Entity<'a>, color: Option<Color>) -> usize {
        *self.node_of.entry((entity.id, color)).or_insert_with(|| {
            self.pending.push((self.nodes.len(), entity));
            self.nodes.push(Node {
                entity: entity.id,
                color,
                ..Node::default()
            });
            self.nodes.len() - 1
        })
    }

    /// `by` has the entities that stand for this use.
    fn place(&mut self, parent: usize, child: Entity<'a>, by: &[Entity], transform: DAffine3) {
        self.placed.insert(child.id);
        let own = by.iter().find_map(|&entity| self.styles.of(entity));
        let child = self.node(child, self.nodes[parent].color.or(own));
        let usage = self.push(Node {
            entity: by[0].id,
            transform,
            children: vec![child],
            ..Node::default()
        });
        self.nodes[parent].children.push(usage);
    }

    fn fill(&mut self, node: usize, entity: Entity<'a>) -> Result<()> {
        let (structure, itself) = (self.structure, [entity]);
        let is_product = entity.name().starts_with("PRODUCT_DEFINITION");
        let shapes = if is_product {
            structure.shapes.of(entity)
        } else {
            &itself
        };
        let mut contents = self.contents(&structure.with_companions(shapes))?;
        if is_product {
            self.nodes[node].name = product_name(entity)?;
        }

        let uses = structure.uses.of(entity);
        let owner =
            |shape: Entity<'a>| structure.owners.of(shape).first().copied().unwrap_or(shape);
        let mapped: FxHashSet<u64> = contents
            .placed
            .iter()
            .map(|placed| owner(placed.0).id)
            .collect();
        let mut placed_by_use = FxHashSet::default();
        for &[usage, part] in uses {
            let mut by = [&[usage], structure.shapes.of(usage)].concat();
            if let Some(&relationship) = structure.placements.of(usage).first() {
                let [first, second] = related(relationship)?;
                // The part's shape should come first, but exporters write both orders.
                let is_of = |shape, product: Entity| {
                    structure
                        .owners
                        .of(shape)
                        .iter()
                        .any(|o| o.id == product.id)
                };
                let is_reversed =
                    (is_of(second, part) || is_of(first, entity)) && !is_of(first, part);
                let transform = relation(relationship)?;
                by.push(relationship);
                self.place(
                    node,
                    part,
                    &by,
                    if is_reversed {
                        transform.inverse()
                    } else {
                        transform
                    },
                );
                placed_by_use.insert(part.id);
            } else if !mapped.contains(&part.id) {
                self.place(node, part, &by, DAffine3::IDENTITY);
            }
        }
        for &(shape, by, transform) in &contents.placed {
            // A product's shape may place another shape of the same product.
            let child = Some(owner(shape))
                .filter(|owner| owner.id != entity.id)
                .unwrap_or(shape);
            if !placed_by_use.contains(&child.id) {
                self.place(node, child, &[by], transform);
            }
        }

        if contents.bodies.is_empty() && self.nodes[node].children.is_empty() {
            // Old exporters hang the geometry on an aspect of the shape.
            contents = self.contents(&structure.with_companions(structure.aspects.of(entity)))?;
            let mut files = structure
                .documents
                .of(entity)
                .iter()
                .filter(|name| is_step_file(name));
            let file = files.next().filter(|_| contents.bodies.is_empty());
            self.external.extend(file.map(|name| (node, name.as_str())));
        }
        self.adopt(node, contents.bodies);
        Ok(())
    }

    fn adopt(&mut self, node: usize, bodies: Vec<Source<'a>>) {
        let is_alone = bodies.len() == 1 && self.nodes[node].children.is_empty();
        for source in bodies {
            let first = source.items[0].0;
            let body = *self.source_of.entry(first.id).or_insert_with(|| {
                self.sources.push(source);
                self.sources.len() - 1
            });
            if is_alone {
                self.nodes[node].body = Some(body);
                return;
            }
            let label = Some(first.label()).filter(|label| !label.eq_ignore_ascii_case("none"));
            let child = self.push(Node {
                entity: first.id,
                name: label.unwrap_or_default(),
                body: Some(body),
                color: self.nodes[node].color,
                ..Node::default()
            });
            self.nodes[node].children.push(child);
        }
    }

    fn contents(&mut self, representations: &[Entity<'a>]) -> Result<Contents<'a>> {
        let mut contents = Contents::default();
        for &representation in representations {
            let items = representation
                .attributes("REPRESENTATION", 0)
                .after(1)
                .value()?;
            let items = items
                .list()
                .into_iter()
                .flatten()
                .filter(|item| !item.is_unset());
            let items = items.map(|item| item.entity()).collect::<Result<_>>()?;
            let (units, color) = (
                Units::of_representation(representation)?,
                self.styles.of(representation),
            );
            self.gather(&mut contents, items, color, units)?;
            for &insert in self.structure.inserts.of(representation) {
                contents
                    .placed
                    .push((related(insert)?[0], insert, relation(insert)?));
            }
        }
        // Beside exact solids, a tessellation is another form of the same shape.
        if contents.bodies.iter().any(|body| body.kind == Kind::Solid) {
            contents
                .bodies
                .retain(|body| body.kind != Kind::Tessellated);
        }
        Ok(contents)
    }

    /// Each solid is a body. Of the rest, all that are of one kind make one, so that they can be sewn.
    fn gather(
        &mut self,
        contents: &mut Contents<'a>,
        items: Vec<Entity<'a>>,
        color: Option<Color>,
        units: Units,
    ) -> Result<()> {
        let mut pending: Vec<_> = items.into_iter().rev().map(|item| (item, color)).collect();
        let mut shared: Vec<Source> = Vec::new();
        while let Some((item, color)) = pending.pop() {
            if !contents.seen.insert(item.id) {
                continue;
            }
            if item.is("MAPPED_ITEM") {
                let (shape, transform) = mapping(item, units)?;
                contents.placed.push((shape, item, transform));
            } else if item.name() == "GEOMETRIC_SET" || item.name() == "GEOMETRIC_CURVE_SET" {
                let (members, color) = (item.fields().entities()?, self.styles.of(item).or(color));
                pending.extend(members.into_iter().rev().map(|member| (member, color)));
            }
            let Some(kind) = Kind::of(item) else { continue };
            let items = vec![(item, color)];
            match (kind, shared.iter_mut().find(|source| source.kind == kind)) {
                (Kind::Curve, _) if !self.takes_curves => {}
                (Kind::Procedural, _) => self
                    .warnings
                    .push(format!("a solid is left out: {}", item.unsupported())),
                _ if kind == Kind::Solid || item.is("TESSELLATED_SOLID") => {
                    contents.bodies.push(Source { kind, items, units });
                }
                (_, Some(source)) => source.items.extend(items),
                (_, None) => shared.push(Source { kind, items, units }),
            }
        }
        contents.bodies.extend(shared);
        Ok(())
    }
}

fn is_step_file(name: &str) -> bool {
    let name = name.to_ascii_lowercase();
    [".stp", ".step", ".stpz"]
        .iter()
        .any(|end| name.ends_with(end))
}

fn placement_in_millimetres(entity: Entity, units: Units) -> Result<DAffine3> {
    let mut transform = placement(entity)?;
    transform.translation *= units.length;
    Ok(transform)
}

/// The representation that a mapped item shows, and where. `units` are the item's.
fn mapping(item: Entity<'_>, units: Units) -> Result<(Entity<'_>, DAffine3)> {
    let mut values = item.attributes("MAPPED_ITEM", 1);
    let (mut map, target) = (values.entity()?.values(), values.entity()?);
    let (origin, shape) = (map.entity()?, map.entity()?);
    let origin = placement_in_millimetres(origin, Units::of_representation(shape)?)?;
    Ok((
        shape,
        placement_in_millimetres(target, units)? * origin.inverse(),
    ))
}

/// From the first representation of a relationship to the second.
fn relation(relationship: Entity) -> Result<DAffine3> {
    let Some(transformation) = transformation(relationship)? else {
        return Ok(DAffine3::IDENTITY);
    };
    let [first, second] = related(relationship)?.map(Units::of_representation);
    if !transformation.is("ITEM_DEFINED_TRANSFORMATION") {
        return placement_in_millimetres(transformation, second?);
    }
    let mut items = transformation
        .attributes("ITEM_DEFINED_TRANSFORMATION", 0)
        .after(2);
    let from = placement_in_millimetres(items.entity()?, first?)?;
    Ok(placement_in_millimetres(items.entity()?, second?)? * from.inverse())
}
