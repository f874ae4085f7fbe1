//! A mesh's positions and triangles as the bytes of a file. Text keeps every digit; binary keeps `f32`.

use std::io::{Cursor, Write};

use drypoint_import::RawMesh;
use glam::{DAffine3, DMat4, DVec3};
use rayon::prelude::*;
use serde_json::{Value, json};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Ascii,
    /// Little-endian.
    Binary,
}

/// One way to write a mesh.
pub struct Format {
    pub name: &'static str,
    pub extension: &'static str,
    /// Whether it is lines of words and numbers, to which a [`Spelling`](crate::Spelling) applies.
    pub is_plain_text: bool,
    pub write: fn(&RawMesh) -> Vec<u8>,
}

const fn format(
    name: &'static str,
    extension: &'static str,
    is_plain_text: bool,
    write: fn(&RawMesh) -> Vec<u8>,
) -> Format {
    Format {
        name,
        extension,
        is_plain_text,
        write,
    }
}

pub const FORMATS: [Format; 9] = [
    format("OBJ", "obj", true, write_obj),
    format("OFF", "off", true, write_off),
    format("ASCII PLY", "ply", true, |mesh| {
        write_ply(mesh, Encoding::Ascii)
    }),
    format("ASCII STL", "stl", true, |mesh| {
        write_stl(mesh, Encoding::Ascii)
    }),
    format("binary PLY", "ply", false, |mesh| {
        write_ply(mesh, Encoding::Binary)
    }),
    format("binary STL", "stl", false, |mesh| {
        write_stl(mesh, Encoding::Binary)
    }),
    format("GLB", "glb", false, write_glb),
    format("3MF", "3mf", false, write_3mf),
    format("ASCII FBX", "fbx", false, write_fbx),
];

fn lines<T: Sync>(items: &[T], line: impl Fn(&T) -> String + Sync) -> String {
    let chunks = items.par_chunks(4096);
    chunks
        .map(|chunk| chunk.iter().map(&line).collect::<String>())
        .collect()
}

fn spaced(point: DVec3) -> String {
    format!("{} {} {}", point.x, point.y, point.z)
}

fn packed(point: DVec3) -> [[u8; 4]; 3] {
    point.as_vec3().to_array().map(f32::to_le_bytes)
}

/// The rows that PLY and OFF share.
fn rows(mesh: &RawMesh) -> String {
    lines(&mesh.positions, |&point| spaced(point) + "\n")
        + &lines(&mesh.triangles, |[a, b, c]| format!("3 {a} {b} {c}\n"))
}

/// Writes the wires too.
pub fn write_obj(mesh: &RawMesh) -> Vec<u8> {
    let text = lines(&mesh.positions, |&point| format!("v {}\n", spaced(point)))
        + &lines(&mesh.triangles, |[a, b, c]| {
            format!("f {} {} {}\n", a + 1, b + 1, c + 1)
        })
        + &lines(&mesh.wires, |[a, b]| format!("l {} {}\n", a + 1, b + 1));
    text.into_bytes()
}

pub fn write_off(mesh: &RawMesh) -> Vec<u8> {
    let (vertices, faces) = (mesh.positions.len(), mesh.triangles.len());
    format!("OFF\n{vertices} {faces} 0\n{}", rows(mesh)).into_bytes()
}

pub fn write_ply(mesh: &RawMesh, encoding: Encoding) -> Vec<u8> {
    let (format, real) = match encoding {
        Encoding::Ascii => ("ascii", "double"),
        Encoding::Binary => ("binary_little_endian", "float"),
    };
    let (vertices, faces) = (mesh.positions.len(), mesh.triangles.len());
    let header = format!(
        "ply\nformat {format} 1.0\nelement vertex {vertices}\n\
         property {real} x\nproperty {real} y\nproperty {real} z\n\
         element face {faces}\nproperty list uchar int vertex_indices\nend_header\n"
    );
    if encoding == Encoding::Ascii {
        return (header + &rows(mesh)).into_bytes();
    }
    let mut bytes = header.into_bytes();
    for &point in &mesh.positions {
        bytes.extend(packed(point).as_flattened());
    }
    for triangle in &mesh.triangles {
        bytes.push(3);
        bytes.extend(triangle.map(u32::to_le_bytes).as_flattened());
    }
    bytes
}

pub fn write_stl(mesh: &RawMesh, encoding: Encoding) -> Vec<u8> {
    let facet = |triangle: &[u32; 3]| {
        let [a, b, c] = triangle.map(|corner| mesh.positions[corner as usize]);
        [(b - a).cross(c - a).normalize_or_zero(), a, b, c]
    };
    if encoding == Encoding::Ascii {
        let facets = lines(&mesh.triangles, |triangle| {
            let [normal, a, b, c] = facet(triangle).map(spaced);
            format!(
                "facet normal {normal}\n outer loop\n  vertex {a}\n  vertex {b}\n  vertex {c}\n endloop\nendfacet\n"
            )
        });
        return format!("solid mesh\n{facets}endsolid mesh\n").into_bytes();
    }
    let mut bytes = vec![0; 80];
    bytes.extend((mesh.triangles.len() as u32).to_le_bytes());
    for triangle in &mesh.triangles {
        bytes.extend(facet(triangle).map(packed).as_flattened().as_flattened());
        bytes.extend([0, 0]);
    }
    bytes
}

pub fn write_glb(mesh: &RawMesh) -> Vec<u8> {
    glb_with_nodes(mesh, vec![json!({"mesh": 0})])
}

/// One mesh, with an instance at each of `places`.
pub fn write_instanced_glb(mesh: &RawMesh, places: &[DAffine3]) -> Vec<u8> {
    let node = |(number, &place)| {
        let matrix = DMat4::from(place).to_cols_array();
        json!({"mesh": 0, "name": format!("copy {number}"), "matrix": matrix})
    };
    glb_with_nodes(mesh, places.iter().enumerate().map(node).collect())
}

fn glb_with_nodes(mesh: &RawMesh, nodes: Vec<Value>) -> Vec<u8> {
    let mut data: Vec<_> = mesh
        .positions
        .iter()
        .flat_map(|&point| packed(point))
        .collect();
    let split = 4 * data.len();
    data.extend(
        mesh.triangles
            .as_flattened()
            .iter()
            .map(|index| index.to_le_bytes()),
    );
    let bound = |pick: fn(DVec3, DVec3) -> DVec3| {
        let corner = mesh.positions.iter().copied().reduce(pick);
        corner.unwrap_or_default().as_vec3().to_array()
    };
    let document = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": Vec::from_iter(0..nodes.len())}],
        "nodes": nodes,
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}, "indices": 1}]}],
        "accessors": [
            {"bufferView": 0, "componentType": 5126, "type": "VEC3", "count": mesh.positions.len(),
             "min": bound(DVec3::min), "max": bound(DVec3::max)},
            {"bufferView": 1, "componentType": 5125, "type": "SCALAR", "count": 3 * mesh.triangles.len()},
        ],
        "bufferViews": [
            {"buffer": 0, "byteLength": split},
            {"buffer": 0, "byteOffset": split, "byteLength": 4 * data.len() - split},
        ],
        "buffers": [{"byteLength": 4 * data.len()}],
    });
    glb_of(&document, data.as_flattened())
}

/// A GLB of any JSON and binary chunk.
pub fn glb_of(document: &Value, data: &[u8]) -> Vec<u8> {
    let chunk = |kind: &[u8; 4], contents: &[u8], padding: u8| {
        let length = contents.len().next_multiple_of(4);
        let mut chunk = [&(length as u32).to_le_bytes(), kind, contents].concat();
        chunk.resize(8 + length, padding);
        chunk
    };
    let (json, data) = (
        chunk(b"JSON", document.to_string().as_bytes(), b' '),
        chunk(b"BIN\0", data, 0),
    );
    let length = (12 + json.len() + data.len()) as u32;
    [&b"glTF\x02\0\0\0"[..], &length.to_le_bytes(), &json, &data].concat()
}

pub fn write_3mf(mesh: &RawMesh) -> Vec<u8> {
    let vertices = lines(&mesh.positions, |p| {
        format!("<vertex x=\"{}\" y=\"{}\" z=\"{}\"/>\n", p.x, p.y, p.z)
    });
    let triangles = lines(&mesh.triangles, |[a, b, c]| {
        format!("<triangle v1=\"{a}\" v2=\"{b}\" v3=\"{c}\"/>\n")
    });
    let model = format!(
        "<model xmlns='http://schemas.microsoft.com/3dmanufacturing/core/2015/02'>\n\
         <resources><object id='1'><mesh>\n\
         <vertices>\n{vertices}</vertices>\n<triangles>\n{triangles}</triangles>\n\
         </mesh></object></resources>\n<build><item objectid='1'/></build>\n</model>\n"
    );
    let types = "<Types xmlns='http://schemas.openxmlformats.org/package/2006/content-types'>\
        <Default Extension='rels' ContentType='application/vnd.openxmlformats-package.relationships+xml'/>\
        <Default Extension='model' ContentType='application/vnd.ms-package.3dmanufacturing-3dmodel+xml'/></Types>";
    let relationships = "<Relationships xmlns='http://schemas.openxmlformats.org/package/2006/relationships'>\
        <Relationship Id='model' Target='/3D/3dmodel.model' \
        Type='http://schemas.microsoft.com/3dmanufacturing/2013/01/3dmodel'/></Relationships>";
    zip_of(&[
        ("[Content_Types].xml", types),
        ("_rels/.rels", relationships),
        ("3D/3dmodel.model", &model),
    ])
}

/// A zip archive of named texts.
pub fn zip_of(entries: &[(&str, &str)]) -> Vec<u8> {
    let write = || -> zip::result::ZipResult<_> {
        let mut archive = zip::ZipWriter::new(Cursor::new(Vec::new()));
        for (name, text) in entries {
            let quickly = zip::write::SimpleFileOptions::default().compression_level(Some(2));
            archive.start_file(name, quickly)?;
            archive.write_all(text.as_bytes())?;
        }
        archive.finish()
    };
    write()
        .expect("writing to memory does not fail")
        .into_inner()
}

/// As ASCII, version 7.4.
pub fn write_fbx(mesh: &RawMesh) -> Vec<u8> {
    let array = |name: &str, rows: usize, values: String| {
        format!(
            "{name}: *{} {{\na: {}\n}}\n",
            3 * rows,
            values.trim_end_matches([',', '\n'])
        )
    };
    let positions = lines(&mesh.positions, |p| format!("{},{},{},\n", p.x, p.y, p.z));
    // A polygon's last index is complemented.
    let corners = lines(&mesh.triangles, |&[a, b, c]| {
        format!("{a},{b},{},\n", !(c as i32))
    });
    let geometry = array("Vertices", mesh.positions.len(), positions)
        + &array("PolygonVertexIndex", mesh.triangles.len(), corners);
    let text = format!(
        "; FBX 7.4.0 project file\nFBXHeaderExtension: {{\nFBXVersion: 7400\n}}\nObjects: {{\n\
         Geometry: 1, \"Geometry::mesh\", \"Mesh\" {{\n{geometry}}}\n\
         Model: 2, \"Model::mesh\", \"Mesh\" {{\n}}\n}}\n\
         Connections: {{\nC: \"OO\",2,0\nC: \"OO\",1,2\n}}\n"
    );
    text.into_bytes()
}
