use drypoint_cache::UpAxis;
use drypoint_samples::{Encoding, sphere, write_stl};

use crate::{assert_refused, mesh, parse};

#[test]
fn a_binary_file_may_begin_with_solid_lack_its_count_or_be_padded() {
    let mut bytes = write_stl(&sphere(1.0, 0), Encoding::Binary);
    bytes[..80].copy_from_slice(format!("{:80}", "solid part").as_bytes());
    let padded = [&bytes[..], b"\r\n"].concat();
    let mut uncounted = bytes.clone();
    uncounted[80] = 0;
    for bytes in [bytes, padded, uncounted] {
        let scene = parse("a.stl", bytes);
        assert_eq!((scene.meshes[0].triangles.len(), scene.up), (20, UpAxis::Z));
    }
}

#[test]
fn solids_are_groups_whatever_their_names() {
    let text = String::from_utf8(write_stl(&sphere(1.0, 0), Encoding::Ascii)).unwrap();
    let both = text.replace("mesh", "vertex 零件 #2") + &text.replace(" mesh", "");
    let scene = parse("a.stl", both);
    let names: Vec<_> = scene.groups.iter().map(|group| &group.name).collect();
    assert_eq!(names, ["vertex 零件 #2", "solid 2"]);
    assert_eq!(scene.meshes[0].element_groups, [[0; 20], [1; 20]].concat());
}

#[test]
fn a_facet_may_be_on_one_line_and_a_name_padded_with_zeros() {
    let facet =
        "facet normal 0 0 1 outer loop vertex 0 0 0 vertex 1 0 0 vertex 0 1 0 endloop endfacet";
    let mesh = mesh("a.stl", format!("solid a\0\0\n{facet}\n{facet}\nend solid"));
    assert_eq!(mesh.triangles, [[0, 1, 2], [3, 4, 5]]);
}

#[test]
fn faults_are_named() {
    let mut bytes = write_stl(&sphere(1.0, 0), Encoding::Binary);
    bytes[83] = 0x7f;
    assert_refused("a.stl", bytes, &["byte 80", "there are 20", "cut short"]);
    let start = "solid\nfacet normal 0 0 1\nouter loop\nvertex 0 0 0\nvertex 1 0 0\n";
    assert_refused(
        "a.stl",
        format!("{start}endloop\nendfacet\nendsolid\n"),
        &["line 6", "fewer than three"],
    );
    assert_refused(
        "a.stl",
        format!("{start}vertex 0 1 0\nendloop\nendfacet\n"),
        &["line 8", "endsolid"],
    );
}
