use glam::{Vec3, dvec3};

use crate::{assert_refused, mesh, parse, signed_areas};

const XYZ: &str = "property float x\nproperty float y\nproperty float z\n";
const INDICES: &str = "property list uchar int vertex_indices\n";

fn ascii(elements: &str, body: &str) -> String {
    format!(
        "ply\nformat ascii 1.0\nelement vertex 4\n{XYZ}{elements}end_header\n0 0 0\n1 0 0\n0 1 0\n1 1 0\n{body}"
    )
}

#[test]
fn both_binary_orders_are_read_with_mixed_types_and_polygons() {
    for order in ["little", "big"] {
        let mut bytes = format!(
            "ply\r\nformat binary_{order}_endian 1.0\r\nelement face 2\r\nproperty list uchar ushort vertex_index\r\n\
             property list uchar char other\r\nelement vertex 4\r\nproperty short y\r\nproperty double x\r\n\
             property uchar quality\r\nproperty float z\r\nend_header\r\n"
        )
        .into_bytes();
        let mut put = |value: &[u8]| match order {
            "big" => bytes.extend(value.iter().rev()),
            _ => bytes.extend(value),
        };
        for face in [&[0u16, 1, 2][..], &[0, 1, 3, 2]] {
            put(&[face.len() as u8]);
            face.iter().for_each(|corner| put(&corner.to_le_bytes()));
            put(&[1]);
            put(&[9]);
        }
        for i in 0..4i16 {
            put(&(-(i / 2)).to_le_bytes());
            put(&f64::from(i % 2).to_le_bytes());
            put(&[7]);
            put(&0.5f32.to_le_bytes());
        }
        let mesh = mesh("a.ply", bytes);
        assert_eq!(mesh.triangles, [[0, 1, 2], [0, 1, 3], [0, 3, 2]]);
        assert_eq!(mesh.continues_polygon, [false, false, true]);
        assert_eq!(mesh.positions[3], dvec3(1.0, -1.0, 0.5));
    }
}

#[test]
fn strips_keep_their_winding_and_may_wrap_over_lines() {
    let strips = "element tristrips 1\nproperty list int int vertex_indices\n";
    for body in ["9 0 1 2 3 -1 1 1 2 3\n", "9\n0 1 2 3 -1\n1 1 2 3\n"] {
        let scene = parse("a.ply", ascii(strips, body).replace("1 1 2 3", "2 2 3 1"));
        assert_eq!(signed_areas(&scene), [0.5; 3]);
    }
}

#[test]
fn colours_normals_and_loose_edges_are_kept() {
    let rgb = "property uchar red\nproperty uchar green\nproperty uchar blue\n";
    let edges = "element edge 2\nproperty int vertex1\nproperty int vertex2\n";
    let elements = format!("element face 2\n{INDICES}{rgb}{edges}");
    let scene = parse(
        "a.ply",
        ascii(&elements, "3 0 1 2 255 0 0\n3 2 1 3 0 0 255\n1 0\n0 3\n"),
    );
    assert_eq!(scene.meshes[0].wires, [[0, 3]]);
    assert_eq!(scene.meshes[0].face_materials, [0, 1]);
    assert_eq!(scene.materials[1].name, "#0000ff");

    let normal = XYZ.replace("float ", "float n");
    let vertex = "0 0 0 0 1 0 1 2 3\n".repeat(3);
    let text = format!(
        "ply\nformat ascii 1.0\nelement vertex 3\n{XYZ}{normal}{rgb}element face 1\n{INDICES}end_header\n{vertex}3 0 1 2"
    );
    let mesh = mesh("a.ply", text);
    assert_eq!((mesh.normals[2], mesh.colors[2]), (Vec3::Y, [1, 2, 3, 255]));
}

#[test]
fn faults_are_named() {
    let faces = |count: &str, body| ascii(&format!("element face {count}\n{INDICES}"), body);
    assert_refused("a.ply", faces("1", "3 0 1 4\n"), &["line 14", "index 4"]);
    assert_refused("a.ply", faces("1", "3 0 1\n"), &["line 14", "whole number"]);
    assert_refused(
        "a.ply",
        faces("2", "3 0 1 2\n"),
        &["6 rows", "5 lines", "cut short"],
    );
    assert_refused("a.ply", faces("1", "3 0 1 2\n3 1 2 3\n"), &["wrong count"]);
    assert_refused(
        "a.ply",
        faces("4000000000", "3 0 1 2\n"),
        &["line 7", "4000000000"],
    );
    assert_refused("a.ply", faces("0", ""), &["4 points", "point cloud"]);
    assert_refused(
        "a.ply",
        faces("1", "3 0 1 2").replace("float z", "float w"),
        &["line 3", "x, y and z"],
    );
    assert_refused("a.ply", "solid\n", &["line 1", "`ply`"]);

    let mut bytes = drypoint_samples::write_ply(
        &drypoint_samples::sphere(1.0, 0),
        drypoint_samples::Encoding::Binary,
    );
    let last_face = bytes.len() - 13;
    bytes[last_face + 1] = 12;
    assert_refused("a.ply", bytes, &[&format!("byte {last_face}"), "index 12"]);
}
