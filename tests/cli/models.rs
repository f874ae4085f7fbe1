//! Models with known answers.

use glam::DVec3;
use serde_json::{Value, json};

/// A named part of an assembly: a box between two corners.
pub type Block<'a> = (&'a str, [f64; 3], [f64; 3]);

/// A GLB of red boxes, with a camera called "side" that looks along -X at the origin.
pub fn assembly(blocks: &[Block]) -> Vec<u8> {
    let (mut data, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    for &(_, low, high) in blocks {
        let (from, to) = (DVec3::from(low), DVec3::from(high));
        let mesh = drypoint_samples::cuboid(to - from);
        let corners = mesh.triangles.as_flattened().iter();
        let corners = corners.map(|&corner| mesh.positions[corner as usize] + from.midpoint(to));
        views.push(json!({"buffer": 0, "byteOffset": data.len(), "byteLength": 36 * 12}));
        data.extend(
            corners
                .flat_map(|at| at.as_vec3().to_array())
                .flat_map(f32::to_le_bytes),
        );
        accessors.push(json!({
            "bufferView": accessors.len(), "componentType": 5126, "count": 36, "type": "VEC3",
            "min": low, "max": high,
        }));
    }
    let mesh = |n| json!({"primitives": [{"attributes": {"POSITION": n}, "material": 0}]});
    let node = |(n, block): (usize, &Block)| json!({"name": block.0, "mesh": n});
    let half = 0.5f64.sqrt();
    let camera = json!({"name": "side", "camera": 0, "translation": [9, 0, 0], "rotation": [0, half, 0, half]});
    let nodes: Vec<Value> = blocks
        .iter()
        .enumerate()
        .map(node)
        .chain([camera])
        .collect();
    let scene = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
        "nodes": nodes,
        "meshes": Vec::from_iter((0..blocks.len()).map(mesh)),
        "materials": [{"pbrMetallicRoughness": {"baseColorFactor": [1, 0, 0, 1]}}],
        "cameras": [{"name": "side", "type": "perspective", "perspective": {"yfov": 0.5, "znear": 0.1}}],
        "accessors": accessors,
        "bufferViews": views,
        "buffers": [{"byteLength": data.len()}],
    });
    let mut text = scene.to_string().into_bytes();
    text.resize(text.len().next_multiple_of(4), b' ');
    let word = |value: usize| (value as u32).to_le_bytes();
    let total = word(28 + text.len() + data.len());
    let (text_size, data_size) = (word(text.len()), word(data.len()));
    [
        &b"glTF"[..],
        &word(2),
        &total,
        &text_size,
        b"JSON",
        &text,
        &data_size,
        b"BIN\0",
        &data,
    ]
    .concat()
}

pub fn ring_obj() -> Vec<u8> {
    drypoint_samples::write_obj(&drypoint_samples::torus(100.0, 40.0, 64, 32))
}
