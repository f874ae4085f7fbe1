//! Writes a mesh with a skin and one clip, as a GLB.

use drypoint_import::RawMesh;
use glam::{DAffine3, DMat4};
use serde_json::{Value, json};

use crate::glb_of;

pub struct Skin {
    /// For each position, four joints and their weights.
    pub pulls: Vec<[(u16, f32); 4]>,
    /// Where each joint is at rest. Joints turn and move, but do not scale.
    pub joints: Vec<DAffine3>,
    pub clip: &'static str,
    /// Each has its time, and where each joint is then.
    pub keys: Vec<(f64, Vec<DAffine3>)>,
}

#[derive(Default)]
struct Data {
    bytes: Vec<u8>,
    accessors: Vec<Value>,
}

impl Data {
    /// Returns the accessor's index. `component` is glTF's code for a type of `N` bytes.
    fn add<const N: usize>(
        &mut self,
        (shape, lanes): (&str, usize),
        component: u32,
        numbers: impl Iterator<Item = [u8; N]>,
    ) -> usize {
        let start = self.bytes.len();
        self.bytes.extend(numbers.flatten());
        self.accessors.push(json!({
            "bufferView": 0, "byteOffset": start, "componentType": component, "type": shape,
            "count": (self.bytes.len() - start) / (N * lanes),
        }));
        self.accessors.len() - 1
    }

    fn floats(&mut self, shape: (&str, usize), numbers: impl Iterator<Item = f64>) -> usize {
        self.add(shape, 5126, numbers.map(|own| (own as f32).to_le_bytes()))
    }
}

pub fn write_skinned_glb(mesh: &RawMesh, skin: &Skin) -> Vec<u8> {
    const SCALAR: (&str, usize) = ("SCALAR", 1);
    const VEC3: (&str, usize) = ("VEC3", 3);
    const VEC4: (&str, usize) = ("VEC4", 4);
    let (mut data, pulls) = (Data::default(), skin.pulls.as_flattened());
    let corners = mesh.triangles.as_flattened().iter();
    let primitive = json!({
        "indices": data.add(SCALAR, 5125, corners.map(|own| own.to_le_bytes())),
        "attributes": {
            "POSITION": data.floats(VEC3, mesh.positions.iter().flat_map(|own| own.to_array())),
            "JOINTS_0": data.add(VEC4, 5123, pulls.iter().map(|own| own.0.to_le_bytes())),
            "WEIGHTS_0": data.floats(VEC4, pulls.iter().map(|own| own.1.into())),
        },
    });
    let inverses = skin.joints.iter().map(|own| DMat4::from(own.inverse()));
    let inverses = data.floats(("MAT4", 16), inverses.flat_map(|own| own.to_cols_array()));
    let times = data.floats(SCALAR, skin.keys.iter().map(|key| key.0));
    let (mut nodes, mut samplers, mut channels) = (Vec::new(), Vec::new(), Vec::new());
    for (joint, at_rest) in skin.joints.iter().enumerate() {
        let (_, turn, place) = at_rest.to_scale_rotation_translation();
        nodes.push(json!({"rotation": turn.to_array(), "translation": place.to_array()}));
        let keys = (skin.keys.iter()).map(|key| key.1[joint].to_scale_rotation_translation());
        let turns = data.floats(VEC4, keys.clone().flat_map(|key| key.1.to_array()));
        let places = data.floats(VEC3, keys.flat_map(|key| key.2.to_array()));
        for (path, output) in [("rotation", turns), ("translation", places)] {
            channels
                .push(json!({"sampler": samplers.len(), "target": {"node": joint, "path": path}}));
            samplers.push(json!({"input": times, "output": output}));
        }
    }
    nodes.push(json!({"mesh": 0, "skin": 0}));
    let document = json!({
        "asset": {"version": "2.0"},
        "nodes": nodes,
        "meshes": [{"primitives": [primitive]}],
        "skins": [{"joints": Vec::from_iter(0..skin.joints.len()), "inverseBindMatrices": inverses}],
        "animations": [{"name": skin.clip, "channels": channels, "samplers": samplers}],
        "accessors": data.accessors,
        "bufferViews": [{"buffer": 0, "byteLength": data.bytes.len()}],
        "buffers": [{"byteLength": data.bytes.len()}],
    });
    glb_of(&document, &data.bytes)
}
