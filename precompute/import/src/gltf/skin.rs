//! Where a skinned mesh stands at rest. Its joints place it, not its own node; in most files the two
//! agree, but converters leave stale transforms on the node, and quantisers put their scale in the skin.

use glam::{DAffine3, DMat4};

use super::accessor::Accessor;
use super::buffers::Buffers;
use super::json::{Root, Skin};
use crate::hierarchy::{self, Placed};

/// Matrices are stored in single precision, and multiplied down a long chain of joints.
const TOLERANCE: f64 = 0.01;

pub struct Rest {
    /// As the first joint has it.
    transform: DAffine3,
    /// Whether other joints disagree, because the skeleton was saved in some other pose.
    is_posed: bool,
}

impl Rest {
    /// For each skin. One that is damaged is passed over.
    pub fn of_skins(buffers: &Buffers, placed: &[Placed]) -> Vec<Option<Self>> {
        let mut places = vec![None; buffers.root.nodes.len()];
        for node in placed {
            places[node.node] = Some(&node.transform);
        }
        let rest = |skin: &Skin| {
            let bound = skin.inverse_bind_matrices?;
            let bound = Accessor::open(buffers, bound, skin.joints.len()).ok()?;
            let mut joints = skin.joints.iter().enumerate().map(|(number, &node)| {
                let inverse = DAffine3::from_mat4(DMat4::from_cols_array(&bound.get(number)));
                hierarchy::finite(*(*places.get(node)?)? * inverse).ok()
            });
            let transform = joints.next()??;
            let slack = TOLERANCE * transform.x_axis.length();
            let agrees = |joint: DAffine3| joint.abs_diff_eq(transform, slack);
            let is_posed = !joints.all(|joint| joint.is_some_and(agrees));
            Some(Self {
                transform,
                is_posed,
            })
        };
        buffers.root.skins.iter().map(rest).collect()
    }

    /// The transform of a mesh that has this skin, unless its node's is the better guide.
    pub fn place(&self, root: &Root, mesh: usize) -> Option<DAffine3> {
        const FLOAT: u32 = 5126;
        let positions = root.meshes[mesh].primitives.first()?.attributes.position?;
        let is_quantised = root.accessors.get(positions)?.component_type != FLOAT;
        (!self.is_posed || is_quantised).then_some(self.transform)
    }
}
