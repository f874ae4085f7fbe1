//! One model part of a 3MF package: its objects, their materials, and its build.

use std::collections::{HashMap, HashSet};

use drypoint_cache::Material;
use glam::DAffine3;

use super::boolean::Operation;
use super::xml::{self, BLENDED, Item, Property, Tag};
use crate::RawMesh;
use crate::error::{Fault, Parsed, quoted};
use crate::piece::{plain_material, vertex_index};

/// More materials than this in one object are a picture painted on it.
const MOST_MATERIALS: usize = 256;

/// What the namespaces of the extensions that are read hold, and those that change no shape.
const EXTENSIONS: [&str; 8] = [
    "/core/",
    "/material/",
    "/production/",
    "/beamlattice/",
    "/booleanoperations/",
    "/trianglesets/",
    "/slice/",
    "/texture",
];

/// The first of a model's materials, for what has no one colour.
const UNNAMED: u32 = 0;

/// By the id of a resource, its entries as indices into [`Model::materials`].
type Groups = HashMap<u32, Vec<u32>>;

#[derive(Default)]
pub struct Model {
    pub unit_mm: Option<f64>,
    pub objects: Vec<Object>,
    pub build: Vec<Reference>,
    /// What [`RawMesh::materials`] index.
    pub materials: Vec<Material>,
}

#[derive(Default)]
pub struct Object {
    pub id: u32,
    pub name: String,
    pub mesh: RawMesh,
    /// Or the operands of its `operation`.
    pub components: Vec<Reference>,
    pub operation: Option<Operation>,
    default: Property,
    /// For each triangle.
    properties: Vec<Property>,
}

/// A component or a build item.
pub struct Reference {
    /// The part that holds the object, where the production extension names another.
    pub path: Option<String>,
    pub id: u32,
    pub transform: DAffine3,
}

impl Model {
    pub fn parse(text: &str) -> Parsed<Self> {
        let mut model = Self::default();
        model.materials.push(Material::default());
        // Writers repeat a colour under several indices.
        let mut numbers = HashMap::new();
        let (mut groups, mut group, mut is_ended) = (Groups::new(), 0, false);
        for item in xml::items(text)? {
            match (item, model.objects.last_mut()) {
                (Item::End, _) => is_ended = true,
                (Item::Vertices(run), Some(object)) => object.mesh.positions.extend(run),
                (Item::Triangles(run, properties), Some(object)) => {
                    object.mesh.triangles.extend(run);
                    object.properties.extend(properties);
                }
                (Item::Tag(tag), object) => match (tag.name(), object) {
                    ("model", _) => {
                        check_extensions(&tag)?;
                        model.unit_mm = unit_mm(tag.get("unit").as_deref());
                    }
                    ("booleanshape", Some(object)) => {
                        object.operation = Some(Operation::of(&tag)?);
                        object.components.push(Reference::new(&tag)?);
                    }
                    ("levelset", Some(_)) => {
                        let cause = "a shape that is a level set is not read: export it as a mesh";
                        return Err(Fault::at(tag.at, cause));
                    }
                    ("object", _) => model.objects.push(Object::new(&tag)?),
                    ("component" | "boolean", Some(object)) => {
                        object.components.push(Reference::new(&tag)?)
                    }
                    ("beam", Some(object)) => {
                        object.mesh.wires.push([tag.index("v1")?, tag.index("v2")?])
                    }
                    ("item", _) => model.build.push(Reference::new(&tag)?),
                    ("basematerials" | "colorgroup", _) => group = tag.index("id")?,
                    ("base" | "color", _) => {
                        let material = material(&tag);
                        let key = (
                            material.name.clone(),
                            material.color.map(|c| c.map(f32::to_bits)),
                        );
                        let number = *numbers.entry(key).or_insert_with(|| {
                            model.materials.push(material);
                            model.materials.len() as u32 - 1
                        });
                        groups.entry(group).or_default().push(number);
                    }
                    _ => {}
                },
                _ => {}
            }
        }
        if !is_ended {
            return Err(Fault::at(
                text.len(),
                "there is no </model>: the part is cut short, or is not a model",
            ));
        }
        for object in &mut model.objects {
            object
                .check_indices()
                .map_err(|fault| fault.within("object", object.id))?;
            object.assign_materials(&groups);
        }
        Ok(model)
    }
}

impl Object {
    fn new(tag: &Tag) -> Parsed<Self> {
        Ok(Self {
            id: tag.index("id")?,
            name: tag.get("name").unwrap_or_default().into_owned(),
            default: (tag.index("pid").ok(), tag.index("pindex").ok()),
            ..Self::default()
        })
    }

    fn check_indices(&self) -> Parsed<()> {
        let mesh = &self.mesh;
        let indices = mesh
            .triangles
            .as_flattened()
            .iter()
            .chain(mesh.wires.as_flattened());
        match indices.copied().max() {
            Some(largest) => vertex_index(largest.into(), mesh.positions.len()).map(drop),
            None => Ok(()),
        }
    }

    /// Textures and blended colours are a picture on the surface: they make no boundaries within it.
    fn assign_materials(&mut self, groups: &Groups) {
        let properties = std::mem::take(&mut self.properties);
        let (default_group, default_index) = self.default;
        let blended = properties
            .iter()
            .filter(|(_, index)| *index == Some(BLENDED));
        let painted: HashSet<_> = blended.filter_map(|p| p.0.or(default_group)).collect();
        let material = |(group, index): Property| {
            let group = group.or(default_group).filter(|id| !painted.contains(id));
            let index = index.or(default_index).unwrap_or(0) as usize;
            let entry = group.and_then(|id| groups.get(&id)?.get(index));
            entry.copied().unwrap_or(UNNAMED)
        };
        let (mut materials, mut slots) = (Vec::new(), Vec::new());
        for run in properties.chunk_by(|a, b| a == b) {
            let material = material(run[0]);
            let known = materials.iter().position(|&known| known == material);
            let slot = known.unwrap_or_else(|| {
                materials.push(material);
                materials.len() - 1
            });
            if materials.len() > MOST_MATERIALS {
                return;
            }
            slots.resize(slots.len() + run.len(), slot as u16);
        }
        if materials.len() > 1 {
            self.mesh.face_materials = slots;
        }
        if materials != [UNNAMED] {
            self.mesh.materials = materials;
        }
    }
}

impl Reference {
    fn new(tag: &Tag) -> Parsed<Self> {
        let transform = match tag.get("transform").filter(|text| !text.trim().is_empty()) {
            None => DAffine3::IDENTITY,
            Some(text) => {
                let numbers = text
                    .split_whitespace()
                    .map(|word| tag.number("transform", Some(word)));
                let columns = numbers.collect::<Parsed<Vec<_>>>()?.try_into();
                let wrong = |_| tag.expected("12 numbers", "transform", Some(&text));
                DAffine3::from_cols_array(&columns.map_err(wrong)?)
            }
        };
        Ok(Self {
            path: tag.get("path").map(|path| super::part_name(&path)),
            id: tag.index("objectid")?,
            transform,
        })
    }
}

fn check_extensions(model: &Tag) -> Parsed<()> {
    let required = model.get("requiredextensions").unwrap_or_default();
    for prefix in required.split_whitespace() {
        // The attribute is `xmlns:` and the prefix.
        let namespace = model.get(prefix).unwrap_or(prefix.into());
        if !EXTENSIONS.iter().any(|known| namespace.contains(known)) {
            let namespace = quoted(&*namespace);
            let cause = format!(
                "it requires the extension {namespace}, which is not read: export the model without it"
            );
            return Err(Fault::at(model.at, cause));
        }
    }
    Ok(())
}

fn unit_mm(unit: Option<&str>) -> Option<f64> {
    match unit.unwrap_or("millimeter").to_ascii_lowercase().as_str() {
        "micron" => Some(0.001),
        "millimeter" => Some(1.0),
        "centimeter" => Some(10.0),
        "inch" => Some(25.4),
        "foot" => Some(304.8),
        "meter" => Some(1000.0),
        _ => None,
    }
}

fn material(tag: &Tag) -> Material {
    let color = tag
        .get("displaycolor")
        .or_else(|| tag.get("color"))
        .and_then(|text| {
            let digits = text.strip_prefix('#')?;
            let value = u32::from_str_radix(digits, 16).ok()?;
            Some(
                if digits.len() == 6 {
                    value << 8 | 255
                } else {
                    value
                }
                .to_be_bytes(),
            )
        });
    let mut material = color.map(plain_material).unwrap_or_default();
    if let Some(name) = tag.get("name") {
        material.name = name.into_owned();
    }
    material
}
