use base64::Engine;
use bytemuck::{Pod, cast_slice};
use drypoint_import::RawScene;
use drypoint_samples::glb_of;
use glam::{DVec3, Vec3, dvec3};
use serde_json::{Value, json};

use crate::{assert_refused, parse, signed_areas, triangles};

const SQUARE: [[f32; 3]; 4] = [
    [0.0, 0.0, 0.0],
    [1.0, 0.0, 0.0],
    [0.0, 1.0, 0.0],
    [1.0, 1.0, 0.0],
];

/// A file in the making. It begins as one node with a square, drawn as a strip from accessor 0.
struct File {
    json: Value,
    data: Vec<u8>,
}

impl File {
    fn new() -> Self {
        let json = json!({
            "asset": {"version": "2.0"}, "scenes": [{"nodes": [0]}], "nodes": [{"mesh": 0}],
            "meshes": [{"name": "square", "primitives": [{"attributes": {"POSITION": 0}, "mode": 5}]}],
            "accessors": [], "bufferViews": [], "buffers": [{}],
        });
        let mut file = Self {
            json,
            data: Vec::new(),
        };
        file.accessor(&SQUARE, 5126, "VEC3");
        file
    }

    fn push(&mut self, list: &str, item: Value) -> usize {
        let list = self.json[list].as_array_mut().unwrap();
        list.push(item);
        list.len() - 1
    }

    fn view<T: Pod>(&mut self, items: &[T]) -> usize {
        let view =
            json!({"buffer": 0, "byteOffset": self.data.len(), "byteLength": size_of_val(items)});
        self.data.extend(cast_slice(items));
        self.push("bufferViews", view)
    }

    fn accessor<T: Pod>(&mut self, items: &[T], component: u32, shape: &str) -> usize {
        let view = self.view(items);
        self.push("accessors", json!({"bufferView": view, "componentType": component, "type": shape, "count": items.len()}))
    }

    fn primitive(&mut self) -> &mut Value {
        &mut self.json["meshes"][0]["primitives"][0]
    }

    #[track_caller]
    fn parse(&self) -> RawScene {
        parse("a.glb", glb_of(&self.json, &self.data))
    }
}

#[test]
fn every_mode_of_primitive_is_read() {
    let mut file = File::new();
    let ring = file.accessor(&[0u8, 1, 3, 2], 5121, "SCALAR");
    let part = file.accessor(&[2u16, 1, 3], 5123, "SCALAR");
    let primitive = |mode, indices| json!({"attributes": {"POSITION": 0}, "mode": mode, "indices": indices, "material": 0});
    let strip = file.primitive().clone();
    file.json["meshes"][0]["primitives"] = json!([
        strip,
        primitive(6, ring),
        primitive(4, part),
        primitive(0, ring),
        primitive(1, ring),
        primitive(2, ring),
        primitive(3, ring)
    ]);
    file.json["materials"] = json!([{"name": "grey", "pbrMetallicRoughness": {"baseColorFactor": [0.214, 0.214, 0.214, 1]}}]);
    let scene = file.parse();
    let mesh = &scene.meshes[0];
    assert_eq!(signed_areas(&scene), [0.5; 5]);
    assert_eq!(mesh.wires.len(), 2 + 4 + 3);
    assert_eq!(
        (&mesh.face_materials[..], &mesh.materials[..]),
        (&[0, 0, 1, 1, 1][..], &[1, 0][..])
    );
    assert!((scene.materials[0].color.unwrap()[0] - 0.5).abs() < 1e-3);
    assert_eq!((scene.materials.len(), scene.warnings.len()), (2, 1));
}

#[test]
fn accessors_may_be_quantised_interleaved_and_sparse() {
    let mut file = File::new();
    let rows = SQUARE.map(|[x, y, _]| [(x * 127.0) as i8, (y * 127.0) as i8, 0, 9, 0, 0, -128, 9]);
    let view = file.view(&rows);
    file.json["bufferViews"][view]["byteStride"] = json!(8);
    let packed = |offset| json!({"bufferView": view, "byteOffset": offset, "componentType": 5120, "normalized": true, "type": "VEC3", "count": 4});
    file.json["accessors"] = json!([packed(0), packed(4)]);
    let (indices, values) = (file.view(&[3u8]), file.view(&[-127i8, 0, 127]));
    file.json["accessors"][0]["sparse"] = json!({"count": 1, "indices": {"bufferView": indices, "componentType": 5121}, "values": {"bufferView": values}});
    file.primitive()["attributes"]["NORMAL"] = json!(1);
    let mesh = &file.parse().meshes[0];
    assert_eq!(
        mesh.positions,
        [DVec3::ZERO, DVec3::X, DVec3::Y, dvec3(-1.0, 0.0, 1.0)]
    );
    assert_eq!(mesh.normals, [Vec3::NEG_Z; 4]);
}

#[test]
fn meshopt_views_are_decoded() {
    let exponential = meshopt::encode_filter_exp(&SQUARE, 15, meshopt::EncodeExpMode::Separate);
    let vertices = meshopt::encode_vertex_buffer(&exponential).unwrap();
    let indices = meshopt::encode_index_buffer(&[0, 1, 2, 2, 1, 3], 4).unwrap();
    for extension in ["EXT_meshopt_compression", "KHR_meshopt_compression"] {
        let mut file = File::new();
        file.push("buffers", json!({}));
        let mut packed = |bytes: &[u8], mode, filter, count: usize, stride: usize| {
            let view = file.view(bytes);
            let mut packed = file.json["bufferViews"][view].clone();
            (packed["mode"], packed["filter"]) = (json!(mode), json!(filter));
            (packed["count"], packed["byteStride"]) = (json!(count), json!(stride));
            file.json["bufferViews"][view] =
                json!({"buffer": 1, "extensions": {extension: packed}});
            view
        };
        let views = [
            packed(&vertices, "ATTRIBUTES", "EXPONENTIAL", 4, 12),
            packed(&indices, "TRIANGLES", "NONE", 6, 2),
        ];
        file.json["accessors"][0]["bufferView"] = json!(views[0]);
        file.push(
            "accessors",
            json!({"bufferView": views[1], "componentType": 5123, "type": "SCALAR", "count": 6}),
        );
        *file.primitive() = json!({"attributes": {"POSITION": 0}, "indices": 1});
        assert_eq!(signed_areas(&file.parse()), [0.5; 2]);
    }
}

/// Draco's plainest encoding, written out: a mesh in sequence, whose one attribute is stored as it is.
#[test]
fn draco_primitives_are_decoded() {
    let header = b"DRACO\x02\x02\x01\x00\x00\x00";
    let (faces, points, raw) = (2, 4, 1);
    let connectivity = [faces, points, raw, 0, 1, 2, 2, 1, 3];
    let (position, float, id, generic) = (0, 9, 7, 0);
    let attributes = [1, 1, position, float, 3, 0, id, generic];
    let mut file = File::new();
    let view = file.view(&[&header[..], &connectivity, &attributes, cast_slice(&SQUARE)].concat());
    file.json["accessors"] = json!([{"componentType": 5126, "type": "VEC3", "count": 4}, {"componentType": 5123, "type": "SCALAR", "count": 6}]);
    let draco =
        json!({"KHR_draco_mesh_compression": {"bufferView": view, "attributes": {"POSITION": id}}});
    *file.primitive() = json!({"attributes": {"POSITION": 0}, "indices": 1, "extensions": draco});
    assert_eq!(signed_areas(&file.parse()), [0.5; 2]);
}

#[test]
fn nodes_nest_mirror_repeat_and_hold_cameras() {
    let mut file = File::new();
    let places = file.accessor(&[[0f32, 0.0, 1.0], [0.0, 0.0, 2.0]], 5126, "VEC3");
    let half = 0.5f64.sqrt();
    file.json["nodes"] = json!([
        {"translation": [10, 0, 0], "children": [1, 2, 3]},
        {"mesh": 0, "name": "mirrored", "scale": [-1, 1, 1]},
        {"mesh": 0, "extensions": {"EXT_mesh_gpu_instancing": {"attributes": {"TRANSLATION": places}}}},
        {"camera": 0, "name": "side", "rotation": [0, half, 0, half]},
        {"mesh": 0, "name": "in no scene"},
    ]);
    file.json["cameras"] =
        json!([{"type": "orthographic", "orthographic": {"xmag": 3, "ymag": 2}}]);
    file.json["animations"] = json!([{"channels": [{"target": {"path": "pointer"}}]}]);
    let scene = file.parse();
    let names: Vec<_> = scene.instances.iter().map(|i| i.name.as_str()).collect();
    assert_eq!(
        (names, scene.meshes.len()),
        (vec!["mirrored", "square", "square"], 1)
    );
    let seconds: Vec<_> = triangles(&scene).iter().step_by(2).map(|t| t[1]).collect();
    assert_eq!(
        seconds,
        [
            dvec3(9.0, 0.0, 0.0),
            dvec3(11.0, 0.0, 1.0),
            dvec3(11.0, 0.0, 2.0)
        ]
    );
    let camera = &scene.cameras[0];
    assert_eq!(
        (camera.name.as_str(), camera.eye.x, camera.fov),
        ("side", 10.0, None)
    );
    assert!(camera.forward.abs_diff_eq(DVec3::NEG_X, 1e-9) && (camera.height - 4.0).abs() < 1e-9);
}

#[test]
fn a_skinned_mesh_is_bent_by_its_joints_and_not_moved_by_its_node() {
    let mut file = File::new();
    let inverse = |x| glam::Mat4::from_translation(Vec3::X * x).to_cols_array();
    let bound = file.accessor(&[inverse(0.0), inverse(-1.0)], 5126, "MAT4");
    let joints = file.accessor(&[[0u8, 1, 0, 0]; 4], 5121, "VEC4");
    let weights = [0f32, 1.0, 0.0, 0.5].map(|second| [1.0 - second, second, 0.0, 0.0]);
    let weights = file.accessor(&weights, 5126, "VEC4");
    file.primitive()["attributes"] =
        json!({"POSITION": 0, "JOINTS_0": joints, "WEIGHTS_0": weights});
    file.json["skins"] = json!([{"joints": [1, 2], "inverseBindMatrices": bound}]);
    // The joints are in no scene.
    file.json["nodes"] = json!([
        {"mesh": 0, "skin": 0, "translation": [0, 9, 0]},
        {"translation": [0, 0, 5], "children": [2]},
        {"translation": [1, 0, 2]},
    ]);
    let second = [
        dvec3(0.0, 1.0, 5.0),
        dvec3(1.0, 0.0, 7.0),
        dvec3(1.0, 1.0, 6.0),
    ];
    assert_eq!(triangles(&file.parse())[1], second);
    file.json["skins"] = json!([{"joints": [1, 2]}]);
    assert_eq!(triangles(&file.parse())[1][1], dvec3(2.0, 0.0, 7.0));
    file.json["skins"] = json!([{"joints": [1]}]);
    assert_refused(
        "a.glb",
        glb_of(&file.json, &file.data),
        &["joint 1 does not exist"],
    );
}

#[test]
fn morph_weights_are_the_nodes_or_else_the_meshs() {
    let mut file = File::new();
    let lift = file.accessor(&[[0f32, 0.0, 2.0]; 4], 5126, "VEC3");
    file.primitive()["targets"] = json!([{"POSITION": 0}, {"POSITION": lift}]);
    file.json["meshes"][0]["weights"] = json!([1, 0.5]);
    file.json["nodes"] = json!([{"mesh": 0}, {"mesh": 0, "weights": [0, 0]}, {"mesh": 0}]);
    file.json["scenes"][0]["nodes"] = json!([0, 1, 2]);
    let scene = file.parse();
    let corners: Vec<_> = triangles(&scene).iter().step_by(2).map(|t| t[1]).collect();
    assert_eq!(
        corners,
        [dvec3(2.0, 0.0, 1.0), DVec3::X, dvec3(2.0, 0.0, 1.0)]
    );
    assert_eq!(scene.meshes.len(), 2);
}

#[test]
fn parents_keep_their_names_and_hidden_nodes_take_their_children() {
    let mut file = File::new();
    file.json["extensionsRequired"] = json!([
        "KHR_node_visibility",
        "KHR_texture_basisu",
        "KHR_materials_unlit"
    ]);
    file.json["nodes"] = json!([
        {"name": "car", "children": [1, 3]},
        {"name": "door", "children": [2]},
        {"name": "handle", "mesh": 0},
        {"mesh": 0, "children": [4], "extensions": {"KHR_node_visibility": {"visible": false}}},
        {"mesh": 0, "camera": 0, "extensions": {"KHR_node_visibility": {"visible": true}}},
    ]);
    file.json["cameras"] = json!([{"perspective": {"yfov": 1, "znear": 2}}]);
    let scene = file.parse();
    let paths: Vec<_> = scene
        .instances
        .iter()
        .map(|i| crate::path_of(&scene, i.parent))
        .collect();
    assert_eq!(paths, ["/car/door"]);
    assert_eq!(scene.cameras[0].clip, [2.0, f64::INFINITY]);
    file.json["extensionsRequired"] = json!(["ACME_displacement"]);
    assert_refused(
        "a.glb",
        glb_of(&file.json, &file.data),
        &["`ACME_displacement`"],
    );
}

#[test]
fn glass_is_transparent_and_specular_glossiness_overrides_the_base() {
    let base = |mode: &str, extensions: Value| json!({"alphaMode": mode, "pbrMetallicRoughness": {"baseColorFactor": [1, 1, 1, 0]}, "extensions": extensions});
    let glossy = |surface: Value| json!({"KHR_materials_pbrSpecularGlossiness": surface});
    let mut file = File::new();
    file.json["materials"] = json!([
        base("BLEND", json!({})),
        base("OPAQUE", json!({})),
        base("BLEND", glossy(json!({"diffuseFactor": [1, 1, 1, 1]}))),
        base("BLEND", glossy(json!({}))),
        {"extensions": {"KHR_materials_transmission": {"transmissionFactor": 0.9}}},
    ]);
    let materials = file.parse().materials;
    let found: Vec<_> = materials.iter().map(|m| m.is_transparent()).collect();
    assert_eq!(found, [true, false, false, false, true]);
}

#[test]
fn buffers_may_be_inline_or_beside_the_file() {
    let folder = tempfile::tempdir().unwrap();
    let (mut file, path) = (File::new(), folder.path().join("a.gltf"));
    std::fs::write(folder.path().join("scène 1.bin"), &file.data).unwrap();
    let inline = format!(
        "data:application/octet-stream;base64,{}",
        base64::prelude::BASE64_STANDARD.encode(&file.data)
    );
    let mut read = |uri: &str| {
        file.json["buffers"] = json!([{"uri": uri}, {"uri": "animation.bin"}]);
        std::fs::write(&path, format!("\u{feff}{}", file.json)).unwrap();
        drypoint_import::read(&path)
            .map(|scene| signed_areas(&scene))
            .map_err(|error| error.cause)
    };
    for uri in [&inline, "sc%C3%A8ne%201.bin", "scène 1.bin"] {
        assert_eq!(read(uri), Ok(vec![0.5; 2]));
    }
    assert!(
        read("absent.bin")
            .unwrap_err()
            .contains("`absent.bin` cannot be read")
    );
    assert!(
        read("scheme://buffer.bin")
            .unwrap_err()
            .contains("local disk")
    );
}

#[test]
fn faults_are_named() {
    let refused = |words: &[&str], change: fn(&mut File)| {
        let mut file = File::new();
        change(&mut file);
        assert_refused("a.glb", glb_of(&file.json, &file.data), words);
    };
    refused(&["node 0", "cycle"], |f| {
        f.json["nodes"] = json!([{"children": [1]}, {"children": [0]}])
    });
    refused(&["node 0", "mesh 3"], |f| {
        f.json["nodes"][0]["mesh"] = json!(3)
    });
    refused(&["accessor 0", "count of 5"], |f| {
        f.json["accessors"][0]["count"] = json!(5)
    });
    refused(&["buffer view 0", "cut short"], |f| f.data.truncate(20));
    refused(&["point cloud"], |f| f.primitive()["mode"] = json!(0));
    refused(&["glTF 1.0"], |f| {
        f.json = json!({"asset": {"version": "1.0"}, "nodes": {"root": {}}})
    });
    refused(&["mesh 0, primitive 0", "index 4"], |f| {
        f.primitive()["indices"] = json!(f.accessor(&[0u8, 1, 4], 5121, "SCALAR"));
    });
    refused(&["unpacked", "limit"], |f| {
        f.json["accessors"][0] =
            json!({"componentType": 5126, "type": "VEC3", "count": 400_000_000});
    });
    refused(&["instances", "limit"], |f| {
        let zeros = f.push(
            "accessors",
            json!({"componentType": 5126, "type": "VEC3", "count": 1u64 << 40}),
        );
        f.json["nodes"][0]["extensions"] =
            json!({"EXT_mesh_gpu_instancing": {"attributes": {"SCALE": zeros}}});
    });
    refused(&["nodes", "limit"], |f| {
        f.json["nodes"] = (1..60)
            .map(|next| json!({"children": [next, next]}))
            .chain([json!({})])
            .collect();
    });
}

#[test]
fn a_material_is_known_to_be_textured() {
    let mut file = File::new();
    file.json["materials"] =
        json!([{}, {"pbrMetallicRoughness": {"baseColorTexture": {"index": 0}}}]);
    let primitive =
        |material| json!({"attributes": {"POSITION": 0}, "mode": 5, "material": material});
    file.json["meshes"][0]["primitives"] = json!([primitive(1), primitive(0)]);
    let scene = parse("a.glb", glb_of(&file.json, &file.data));
    assert_eq!(scene.meshes[0].is_textured, [true, false]);
}
