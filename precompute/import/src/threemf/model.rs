//! One model part of a 3MF package: its objects, their materials, and its build.

use std::collections::HashMap;

use drypoint_cache::Material;
use glam::DAffine3;

use super::xml::{self, Item, Property, Tag};
use crate::RawMesh;
use crate::error::{Fault, Parsed};
use crate::piece::{plain_material, vertex_index};

/// More materials than this in one object are a picture painted on it.
const MOST_MATERIALS: usize = 256;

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
    pub components: Vec<Reference>,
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
        let (mut groups, mut group, mut is_ended) =
            (HashMap::<u32, Vec<Material>>::new(), 0, false);
        for item in xml::items(text)? {
            match (item, model.objects.last_mut()) {
                (Item::End, _) => is_ended = true,
                (Item::Vertices(run), Some(object)) => object.mesh.positions.extend(run),
                (Item::Triangles(run, properties), Some(object)) => {
                    object.mesh.triangles.extend(run);
                    object.properties.extend(properties);
                }
                (Item::Tag(tag), object) => match (tag.name(), object) {
                    ("model", _) => model.unit_mm = unit_mm(tag.get("unit").as_deref()),
                    ("object", _) => model.objects.push(Object::new(&tag)?),
                    ("component", Some(object)) => object.components.push(Reference::new(&tag)?),
                    ("beam", Some(object)) => {
                        object.mesh.wires.push([tag.index("v1")?, tag.index("v2")?])
                    }
                    ("item", _) => model.build.push(Reference::new(&tag)?),
                    ("basematerials" | "colorgroup", _) => group = tag.index("id")?,
                    ("base" | "color", _) => groups.entry(group).or_default().push(material(&tag)),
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
        let mut numbers = HashMap::new();
        for object in &mut model.objects {
            object
                .check_indices()
                .map_err(|fault| fault.within("object", object.id))?;
            for key in object.resolve_properties() {
                let found = key.and_then(|(group, index)| groups.get(&group)?.get(index as usize));
                let number = *numbers.entry(key).or_insert_with(|| {
                    model.materials.push(found.cloned().unwrap_or_default());
                    model.materials.len() as u32 - 1
                });
                object.mesh.materials.push(number);
            }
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

    /// Gives the triangles their slots, and returns each slot's group and index.
    fn resolve_properties(&mut self) -> Vec<Option<(u32, u32)>> {
        let default = self
            .default
            .0
            .map(|group| (group, self.default.1.unwrap_or(0)));
        let (mut keys, mut slots) = (Vec::new(), Vec::new());
        for run in std::mem::take(&mut self.properties).chunk_by(|a, b| a == b) {
            let key = run[0].0.or(self.default.0).zip(run[0].1).or(default);
            let slot = keys
                .iter()
                .position(|&known| known == key)
                .unwrap_or_else(|| {
                    keys.push(key);
                    keys.len() - 1
                });
            if keys.len() > MOST_MATERIALS {
                keys = vec![default];
                break;
            }
            slots.resize(slots.len() + run.len(), slot as u16);
        }
        match keys[..] {
            [None] => keys.clear(),
            [] | [_] => {}
            _ => self.mesh.face_materials = slots,
        }
        keys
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
