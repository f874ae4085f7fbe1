//! Skins and morph targets, read into a [`Deformer`] and the joints of a pose.

use glam::{DAffine3, DMat4, DVec3};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Mesh, Primitive, lookup};
use super::mesh::Posed;
use crate::error::{Fault, Parsed};
use crate::hierarchy::{self, Node};
use crate::pose::{Deformer, Influence, Offset};

pub fn has_joints(mesh: &Mesh) -> bool {
    let mut primitives = mesh.primitives.iter();
    primitives.any(|primitive| primitive.attributes.get("JOINTS_0").is_some())
}

/// Where the joints stand. They need not be in the scene that is drawn.
pub struct Joints<'a> {
    buffers: &'a Buffers<'a>,
    nodes: &'a [Node<'a>],
    /// Each node's transform to the file's coordinates, once a skin has asked.
    places: Vec<Option<DAffine3>>,
}

impl<'a> Joints<'a> {
    pub fn new(buffers: &'a Buffers<'a>, nodes: &'a [Node<'a>]) -> Self {
        Self {
            buffers,
            nodes,
            places: Vec::new(),
        }
    }

    /// As [`Pose::joints`](crate::pose::Pose::joints).
    pub fn of_skin(&mut self, index: usize) -> Parsed<Vec<DAffine3>> {
        let root = &self.buffers.root;
        let skin = lookup(&root.skins, index, "skin")?;
        if self.places.is_empty() {
            self.places = vec![None; self.nodes.len()];
            let place = |node, fault: Fault| fault.within("node", node);
            let roots = super::parentless(root);
            for placed in hierarchy::flatten(self.nodes, &roots, &mut Vec::new(), place)? {
                self.places[placed.node] = Some(placed.transform);
            }
        }
        let open = |accessor| Accessor::open(self.buffers, accessor, skin.joints.len());
        let inverses = skin.inverse_bind_matrices.map(open).transpose()?;
        let joint = |(number, &node): (usize, &usize)| {
            let place = lookup(&self.places, node, "node")?
                .ok_or_else(|| Fault::item("node", node, "it contains itself, in a cycle"))?;
            let inverse = inverses.as_ref().map_or(DAffine3::IDENTITY, |inverses| {
                DAffine3::from_mat4(DMat4::from_cols_array(&inverses.get(number)))
            });
            hierarchy::finite(place * inverse)
        };
        let joints: Parsed<_> = skin.joints.iter().enumerate().map(joint).collect();
        joints.map_err(|fault| fault.within("skin", index))
    }
}

/// As much of a primitive's deformer as `posed` may come to use. `sources` has each vertex's place in the
/// accessors, of which `attribute` opens the primitive's own.
pub fn deformer<'a>(
    buffers: &'a Buffers,
    primitive: &Primitive,
    attribute: impl Fn(&str) -> Parsed<Option<Accessor<'a>>>,
    sources: &[u32],
    posed: &Posed,
) -> Parsed<Deformer> {
    let (mut deformer, pose) = (Deformer::default(), &posed.pose);
    let needed = sources.last().map_or(0, |&last| last as usize + 1);
    for (target, &weight) in primitive.targets.iter().zip(&pose.weights) {
        let open = |name| {
            let index = target
                .get(name)
                .filter(|_| weight != 0.0 || posed.is_morphing);
            index
                .map(|i| Accessor::open(buffers, i, needed))
                .transpose()
        };
        let (positions, normals) = (open("POSITION")?, open("NORMAL")?);
        let offset = |(&source, vertex): (&u32, u32)| {
            let read = |accessor: &Accessor| DVec3::from(accessor.get(source as usize)).as_vec3();
            Some(Offset {
                vertex,
                position: read(positions.as_ref()?),
                normal: normals.as_ref().map(read).unwrap_or_default(),
            })
        };
        let offsets = sources.iter().zip(0..).map_while(offset);
        let moved = offsets
            .filter(|offset| offset.position.abs().max(offset.normal.abs()).max_element() != 0.0);
        deformer.targets.push(moved.collect());
    }
    for set in (0..).take_while(|_| !pose.joints.is_empty()) {
        let [joints, weights] = ["JOINTS", "WEIGHTS"].map(|of| attribute(&format!("{of}_{set}")));
        let Some((joints, weights)) = joints?.zip(weights?) else {
            break;
        };
        for (&source, vertex) in sources.iter().zip(0..) {
            let [joints, weights] = [&joints, &weights].map(|a| a.get::<4>(source as usize));
            for (joint, weight) in joints.into_iter().zip(weights).filter(|pull| pull.1 > 0.0) {
                lookup(&pose.joints, joint as usize, "joint")?;
                deformer.influences.push(Influence {
                    vertex,
                    joint: joint as u32,
                    weight: weight as f32,
                });
            }
        }
    }
    deformer.influences.sort_by_key(|own| own.vertex);
    Ok(deformer)
}
