//! A mesh's positions and triangles as the bytes of a file. Text keeps every digit; binary keeps `f32`.

use drypoint_import::RawMesh;
use glam::DVec3;
use rayon::prelude::*;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Encoding {
    Ascii,
    /// Little-endian.
    Binary,
}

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
