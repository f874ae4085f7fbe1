//! The links between products and their shapes, which a file stores apart from both.

use rustc_hash::{FxHashMap, FxHashSet};

use super::bodies::Kind;
use crate::error::Result;
use crate::exchange::{Entity, File};

/// Each list is in the file's order.
pub struct Links<T>(FxHashMap<u64, Vec<T>>);

impl<T> Default for Links<T> {
    fn default() -> Self {
        Self(FxHashMap::default())
    }
}

impl<T> Links<T> {
    fn add(&mut self, from: Entity, to: T) {
        self.0.entry(from.id).or_default().push(to);
    }

    pub fn of(&self, entity: Entity) -> &[T] {
        self.0.get(&entity.id).map_or(&[], Vec::as_slice)
    }
}

#[derive(Default)]
pub struct Structure<'a> {
    /// The definitions of products.
    pub products: Vec<Entity<'a>>,
    pub styled_items: Vec<Entity<'a>>,
    /// Every representation of a shape, and every solid or set of sheets.
    pub representations: Vec<Entity<'a>>,
    pub bodies: Vec<Entity<'a>>,
    /// The first context that has units.
    pub context: Option<Entity<'a>>,
    /// From a product, or from a use of one, to the representations of its shape.
    pub shapes: Links<Entity<'a>>,
    /// From a product to the representations of aspects of its shape.
    pub aspects: Links<Entity<'a>>,
    /// From a representation to the product whose shape it is.
    pub owners: Links<Entity<'a>>,
    /// From a product to each use of another within it, and that other.
    pub uses: Links<[Entity<'a>; 2]>,
    /// From a use to the relationship that places it.
    pub placements: Links<Entity<'a>>,
    /// From a representation to those that are more of the same shape.
    pub companions: Links<Entity<'a>>,
    /// From a representation to the relationships that place others in it, but are of no use of a product.
    pub inserts: Links<Entity<'a>>,
    /// From a product to the names of the files that describe it.
    pub documents: Links<String>,
    /// The products and representations that are within others.
    pub used: FxHashSet<u64>,
}

const TRANSFORMED: &str = "REPRESENTATION_RELATIONSHIP_WITH_TRANSFORMATION";

/// The two representations of a relationship.
pub fn related(relationship: Entity<'_>) -> Result<[Entity<'_>; 2]> {
    let mut values = relationship
        .attributes("REPRESENTATION_RELATIONSHIP", 0)
        .after(2);
    Ok([values.entity()?, values.entity()?])
}

pub fn transformation(relationship: Entity<'_>) -> Result<Option<Entity<'_>>> {
    match relationship.is(TRANSFORMED) {
        true => relationship.attributes(TRANSFORMED, 4).optional(),
        false => Ok(None),
    }
}

fn is_product(entity: Entity) -> bool {
    entity.is("PRODUCT_DEFINITION") || entity.is("PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS")
}

/// What a property is of.
fn subject(property: Entity<'_>) -> Result<Option<Entity<'_>>> {
    property
        .attributes("PROPERTY_DEFINITION", 0)
        .after(2)
        .optional()
}

impl<'a> Structure<'a> {
    pub fn new(file: &'a File) -> Result<Self> {
        let (mut structure, mut relationships) = (Self::default(), Vec::new());
        for entity in file.entities() {
            for name in entity.names() {
                match name {
                    "CARTESIAN_POINT" | "DIRECTION" | "ORIENTED_EDGE" => {}
                    "SHAPE_REPRESENTATION_RELATIONSHIP" | TRANSFORMED => relationships.push(entity),
                    _ => structure.add(entity, name)?,
                }
            }
        }
        relationships.dedup_by_key(|relationship| relationship.id);
        let placements = structure.placements.0.values().flatten();
        let of_uses: FxHashSet<u64> = placements.map(|placement| placement.id).collect();
        for relationship in relationships
            .into_iter()
            .filter(|r| !of_uses.contains(&r.id))
        {
            // Some exporters leave one side unset, and then there is nothing to relate.
            let sides = relationship
                .attributes("REPRESENTATION_RELATIONSHIP", 0)
                .after(2);
            if sides.take(2).any(|side| side.is_unset()) {
                continue;
            }
            let [first, second] = related(relationship)?;
            if transformation(relationship)?.is_some() {
                structure.inserts.add(second, relationship);
                structure.used.insert(first.id);
            } else {
                structure.companions.add(first, second);
                structure.companions.add(second, first);
            }
        }
        Ok(structure)
    }

    /// `name` is that of one of the entity's records.
    fn add(&mut self, entity: Entity<'a>, name: &str) -> Result<()> {
        match name {
            "PRODUCT_DEFINITION" => self.products.push(entity),
            "PRODUCT_DEFINITION_WITH_ASSOCIATED_DOCUMENTS" if !entity.is_complex() => {
                self.products.push(entity);
                for document in entity.values().after(4).entities().unwrap_or_default() {
                    self.documents.add(entity, document.values().text());
                }
            }
            "NEXT_ASSEMBLY_USAGE_OCCURRENCE" => {
                let mut values = entity
                    .attributes("PRODUCT_DEFINITION_RELATIONSHIP", 0)
                    .after(3);
                let (whole, part) = (values.entity()?, values.entity()?);
                self.uses.add(whole, [entity, part]);
                self.used.insert(part.id);
            }
            "SHAPE_DEFINITION_REPRESENTATION" => self.add_shape(entity)?,
            "CONTEXT_DEPENDENT_SHAPE_REPRESENTATION" => {
                let mut values = entity.values();
                let (relationship, shape) = (values.entity()?, values.entity()?);
                if let Some(usage) = subject(shape)? {
                    self.placements.add(usage, relationship);
                }
            }
            "APPLIED_DOCUMENT_REFERENCE" | "CC_DESIGN_SPECIFICATION_REFERENCE" => {
                let name = entity
                    .values()
                    .entity()
                    .map(|document| document.values().text());
                for item in entity.values().after(2).entities().unwrap_or_default() {
                    self.documents.add(item, name.clone().unwrap_or_default());
                }
            }
            "GLOBAL_UNIT_ASSIGNED_CONTEXT" => self.context = self.context.or(Some(entity)),
            "MANIFOLD_SOLID_BREP"
            | "BREP_WITH_VOIDS"
            | "FACETED_BREP"
            | "SHELL_BASED_SURFACE_MODEL" => {
                let is_new = self.bodies.last().is_none_or(|last| last.id != entity.id);
                self.bodies
                    .extend((is_new && Kind::of(entity).is_some()).then_some(entity));
            }
            _ if name.ends_with("STYLED_ITEM") => self.styled_items.push(entity),
            _ if name.ends_with("SHAPE_REPRESENTATION") => self.representations.push(entity),
            _ => {}
        }
        Ok(())
    }

    fn add_shape(&mut self, link: Entity<'a>) -> Result<()> {
        let mut values = link.values();
        let (Some(property), Some(representation)) = (values.optional()?, values.optional()?)
        else {
            return Ok(());
        };
        let Some(of) = subject(property)? else {
            return Ok(());
        };
        if of.name() == "SHAPE_ASPECT" {
            if let Some(product) = subject(of)
                .ok()
                .flatten()
                .map(subject)
                .transpose()?
                .flatten()
            {
                self.aspects.add(product, representation);
            }
        } else if property.is("PRODUCT_DEFINITION_SHAPE") {
            self.shapes.add(of, representation);
            if is_product(of) {
                self.owners.add(representation, of);
            }
        }
        Ok(())
    }

    /// These representations, and all that are more of the same shape. That of another product is not.
    pub fn with_companions(&self, first: &[Entity<'a>]) -> Vec<Entity<'a>> {
        let mut seen = FxHashSet::default();
        let mut found: Vec<_> = first
            .iter()
            .copied()
            .filter(|one| seen.insert(one.id))
            .collect();
        let mut visited = 0;
        while let Some(&representation) = found.get(visited) {
            let others = self.companions.of(representation).iter();
            found.extend(
                others.filter(|&&other| self.owners.of(other).is_empty() && seen.insert(other.id)),
            );
            visited += 1;
        }
        found
    }
}

/// The name of the product that a definition is of, or else its part number.
pub fn product_name(definition: Entity) -> Result<String> {
    let Some(version) = definition
        .attributes("PRODUCT_DEFINITION", 0)
        .after(2)
        .optional()?
    else {
        return Ok(String::new());
    };
    let product = version
        .attributes("PRODUCT_DEFINITION_FORMATION", 0)
        .after(2)
        .optional()?;
    Ok(product.map_or_else(String::new, |product| {
        let mut values = product.attributes("PRODUCT", 0);
        let (number, name) = (values.text(), values.text());
        if name.is_empty() { number } else { name }
    }))
}
