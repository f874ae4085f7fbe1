use crate::{assert_refused, mesh, parse};

const CORNERS: &str = "0 0 0\n1 0 0\n0 1 0\n";

#[test]
fn the_header_may_have_any_form() {
    for header in ["OFF\n3 1 0\n", "OFF3 1 0\n", "# note\nOFF 3 1\n", "3 1 0\n"] {
        assert_eq!(
            mesh("a.off", format!("{header}{CORNERS}3 0 1 2")).triangles,
            [[0, 1, 2]]
        );
    }
}

#[test]
fn prefixes_add_normals_and_colours() {
    let vertices = "0 0 0 0 0 1 255 0 0 255 0.5 0.5\n".repeat(3);
    let scene = parse(
        "a.off",
        format!("STCNOFF\n3 1 0\n{vertices}3 0 1 2 0.0 1.0 0.0\n"),
    );
    assert_eq!(scene.meshes[0].normals, [glam::Vec3::Z; 3]);
    assert_eq!(scene.meshes[0].colors, [[255, 0, 0, 255]; 3]);
    assert_eq!(scene.materials[0].color, Some([0.0, 1.0, 0.0, 1.0]));
}

#[test]
fn binary_is_read_as_specified_and_as_libraries_write_it() {
    let one = 1f32.to_bits();
    let words = [3, 1, 0, 0, 0, 0, one, 0, 0, 0, one, 0, 3, 2, 1, 0];
    let specified = words
        .iter()
        .chain(&[0])
        .flat_map(|word| word.to_be_bytes())
        .collect();
    let native: Vec<_> = words.iter().flat_map(|word| word.to_le_bytes()).collect();
    for body in [specified, native] {
        let bytes = [&b"OFF BINARY\n"[..], &body].concat();
        let mesh = mesh("a.off", &bytes);
        assert_eq!((mesh.triangles[0], mesh.positions[1].x), ([2, 1, 0], 1.0));
        assert_refused("a.off", &bytes[..bytes.len() - 9], &["byte", "cut short"]);
    }
}

#[test]
fn faults_are_named() {
    assert_refused(
        "a.off",
        format!("OFF\n3 1 0\n{CORNERS}3 0 1 3\n"),
        &["line 6", "index 3"],
    );
    assert_refused(
        "a.off",
        format!("OFF\n3 99999999999 0\n{CORNERS}"),
        &["line 2", "99999999999"],
    );
    assert_refused(
        "a.off",
        format!("OFF\n3 1 0\n{CORNERS}3 0 1 2\n3 2 1 0"),
        &["wrong count"],
    );
    assert_refused("a.off", format!("OFF\n3 0 0\n{CORNERS}"), &["point cloud"]);
}
