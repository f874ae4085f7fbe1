//! The objects of all a package's parts, with the references between them resolved.

use std::collections::HashMap;

use drypoint_cache::Material;
use glam::DAffine3;

use super::boolean::{self, Operation};
use super::model::{Model, Reference};
use crate::error::{Fault, Parsed, quoted};
use crate::hierarchy::{self, Node, Placed};
use crate::{RawInstance, RawMesh, RawScene};

/// Boolean shapes may be built on each other. A deeper chain is a cycle.
const MOST_NESTED: usize = 256;

#[derive(Clone, Default)]
pub struct Object {
    /// Of the part that defines it.
    pub path: String,
    pub id: u32,
    pub name: String,
    /// Its materials are the scene's.
    pub mesh: RawMesh,
    pub components: Vec<Use>,
    /// Until it has been evaluated, what makes the object of its components.
    pub operation: Option<Operation>,
}

impl Object {
    /// Gives a fault this object as its place.
    pub fn blame(&self, fault: Fault) -> Fault {
        let fault = fault.within("object", self.id);
        fault.within("part", quoted(&self.path))
    }
}

#[derive(Clone)]
pub struct Use {
    /// Index into [`Objects::all`].
    pub object: usize,
    pub transform: DAffine3,
    /// What a slicer calls this use, if anything.
    pub name: String,
}

pub struct Objects {
    /// Those of the root part come first.
    pub all: Vec<Object>,
    build: Vec<Use>,
}

impl Objects {
    /// The root part comes first. Only the materials that are used are added to `materials`, since
    /// a painted object lists thousands.
    pub fn link(parts: Vec<(String, Model)>, materials: &mut Vec<Material>) -> Parsed<Self> {
        let keys = parts.iter().flat_map(|(path, model)| {
            model
                .objects
                .iter()
                .map(move |object| (path.clone(), object.id))
        });
        let numbers: HashMap<_, _> = keys.zip(0..).collect();
        let link = |from: &str, references: &[Reference]| -> Parsed<Vec<Use>> {
            let resolve = |reference: &Reference| {
                let (path, id) = (reference.path.as_deref().unwrap_or(from), reference.id);
                let Some(&object) = numbers.get(&(path.to_owned(), id)) else {
                    let cause = format!(
                        "object {id} is used, but {} does not define it",
                        quoted(path)
                    );
                    return Err(Fault::item("part", quoted(from), cause));
                };
                Ok(Use {
                    object,
                    transform: reference.transform,
                    name: String::new(),
                })
            };
            references.iter().map(resolve).collect()
        };
        let (root, model) = &parts[0];
        let build = link(root, &model.build)?;
        if build.is_empty() {
            return Err(Fault::item("part", quoted(root), "the build has no items"));
        }
        let mut all = Vec::new();
        for (path, model) in parts {
            let mut known = HashMap::new();
            for mut object in model.objects {
                for material in &mut object.mesh.materials {
                    *material = *known.entry(*material).or_insert_with(|| {
                        materials.push(model.materials[*material as usize].clone());
                        materials.len() as u32 - 1
                    });
                }
                all.push(Object {
                    path: path.clone(),
                    id: object.id,
                    components: link(&path, &object.components)?,
                    name: object.name,
                    mesh: object.mesh,
                    operation: object.operation,
                });
            }
        }
        Ok(Self { all, build })
    }

    /// Turns each boolean shape into a mesh.
    pub fn evaluate_booleans(&mut self) -> Parsed<()> {
        (0..self.all.len()).try_for_each(|object| self.evaluate(object, 0))
    }

    fn evaluate(&mut self, index: usize, depth: usize) -> Parsed<()> {
        let Some(operation) = self.all[index].operation else {
            return Ok(());
        };
        if depth > MOST_NESTED {
            return Err(self.all[index].blame(Fault::whole("it contains itself, in a cycle")));
        }
        let operands = self.all[index].components.clone();
        for operand in &operands {
            self.evaluate(operand.object, depth + 1)?;
        }
        let mesh = self.combine(operation, &operands[0], &operands[1..]);
        let object = &mut self.all[index];
        object.mesh = mesh.map_err(|fault| object.blame(fault))?;
        (object.operation, object.components) = (None, Vec::new());
        Ok(())
    }

    /// In the coordinates in which the operands are placed.
    pub fn combine(&self, operation: Operation, base: &Use, others: &[Use]) -> Parsed<RawMesh> {
        let operand = |used: &Use| match &self.all[used.object] {
            object if object.components.is_empty() => Ok((&object.mesh, used.transform)),
            _ => Err(Fault::whole(
                "an operand of its boolean shape is not a mesh",
            )),
        };
        let others = others.iter().map(operand).collect::<Parsed<Vec<_>>>()?;
        boolean::combine(operation, operand(base)?, &others)
    }

    /// Adds the build's instances and their meshes to the scene.
    pub fn place(mut self, scene: &mut RawScene) -> Parsed<()> {
        // A node for each object, and then one for each use, which holds its transform.
        let mut nodes: Vec<_> = (self.all.iter())
            .map(|object| Node {
                name: &object.name,
                instances: u64::from(!object.mesh.positions.is_empty()),
                ..Node::default()
            })
            .collect();
        let lists = self.all.iter().map(|object| &object.components);
        let mut roots = Vec::new();
        for (owner, uses) in lists.chain([&self.build]).enumerate() {
            let children = (nodes.len()..nodes.len() + uses.len()).collect();
            match owner < self.all.len() {
                true => nodes[owner].children = children,
                false => roots = children,
            }
            nodes.extend(uses.iter().map(|used| Node {
                name: &used.name,
                transform: used.transform,
                children: vec![used.object],
                ..Node::default()
            }));
        }
        let blame = |node: usize, fault| {
            let object = self.all.get(node);
            object
                .unwrap_or_else(|| &self.all[nodes[node].children[0]])
                .blame(fault)
        };
        let placed = hierarchy::flatten(&nodes, &roots, &mut scene.groups, blame)?;
        let (mut used, mut slots) = (Vec::new(), vec![None; self.all.len()]);
        for Placed {
            node,
            name,
            transform,
            group,
            ..
        } in placed
        {
            if nodes[node].instances > 0 {
                let mesh = *slots[node].get_or_insert_with(|| {
                    used.push(node);
                    used.len() - 1
                });
                scene.instances.push(RawInstance {
                    name: match name {
                        "" => format!("object {}", self.all[node].id),
                        name => name.to_owned(),
                    },
                    mesh,
                    transform,
                    parent: group,
                });
            }
        }
        let mesh = |object: usize| std::mem::take(&mut self.all[object].mesh);
        scene.meshes = used.into_iter().map(mesh).collect();
        Ok(())
    }
}
