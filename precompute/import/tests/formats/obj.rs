use std::fmt::Write;
use std::fs;

use glam::{DVec2, Vec3};

use crate::{assert_refused, mesh, parse, signed_areas};

const CORNERS: &str = "v 0 0 0\nv 1 0 0\nv 1 1 0\nv 0 1 0\n";

#[test]
fn corners_may_have_any_form() {
    let faces = "vn 0 0 1\nvt 0 0\nf 1/1 2/1 3/1\nf 1// 2//1 3/1/-1\nf -4 -2 \\\r\n -1\nf 1//9 2//9 3//9\nl 1 2 4";
    let mesh = mesh("a.obj", CORNERS.to_owned() + faces);
    assert_eq!(mesh.triangles, [[0, 1, 2], [0, 1, 2], [0, 2, 3], [0, 1, 2]]);
    assert_eq!(mesh.wires, [[0, 1], [1, 3]]);
    let normals = |face: usize| mesh.normal_indices[face].map(|i| mesh.normals[i as usize]);
    assert_eq!(normals(1), [Vec3::ZERO, Vec3::Z, Vec3::Z]);
    assert_eq!([normals(0), normals(3)], [[Vec3::ZERO; 3]; 2]);
}

#[test]
fn relative_indices_continuations_and_labels_carry_across_chunks() {
    let mut text = String::new();
    for i in 0..20_000 {
        if i % 7000 == 0 {
            writeln!(text, "usemtl m{i}\ns {}", i / 7000).unwrap();
        }
        writeln!(text, "v {i} 0 0\nv {i} 1 0\nv {i} 0 1\nf -3 \\\n-2 \\\n-1").unwrap();
    }
    let mesh = mesh("a.obj", text);
    assert_eq!(mesh.triangles.len(), 20_000);
    for (i, face) in (0..).zip(0..20_000) {
        assert_eq!(mesh.triangles[face], [3 * i, 3 * i + 1, 3 * i + 2]);
        assert_eq!(
            (
                mesh.face_materials[face].into(),
                mesh.smoothing_groups[face]
            ),
            (i / 7000, i / 7000)
        );
    }
}

/// Whichever corner it begins at, and whichever way it winds.
#[test]
fn a_concave_polygon_is_covered_exactly_once() {
    let dart = vec![[0.0, 0.0], [2.0, 1.0], [4.0, 0.0], [2.0, 3.0]];
    let comb = [
        [0, 0],
        [2, 0],
        [5, 0],
        [5, 3],
        [4, 3],
        [4, 1],
        [1, 1],
        [1, 3],
        [0, 3],
    ];
    let frame = [
        [0, 0],
        [3, 0],
        [3, 3],
        [0, 3],
        [0, 0],
        [1, 1],
        [1, 2],
        [2, 2],
        [2, 1],
        [1, 1],
    ];
    let real = |points: &[[i32; 2]]| points.iter().map(|p| p.map(f64::from)).collect();
    for (mut points, area) in [(dart, 4.0), (real(&comb), 9.0), (real(&frame), 8.0)] {
        for turn in 0..2 * points.len() {
            let sign = if turn % 2 == 0 { 1.0 } else { -1.0 };
            points.rotate_left(turn % 2);
            let (mut text, mut face) = (String::new(), "f".to_owned());
            for (DVec2 { x, y }, i) in points.iter().map(|&p| DVec2::from(p)).zip(1..) {
                writeln!(text, "v {} {y} 0\nvn 0 0 1", sign * x).unwrap();
                write!(face, " {i}//{i}").unwrap();
            }
            let scene = parse("a.obj", text + &face);
            let (areas, mesh) = (signed_areas(&scene), &scene.meshes[0]);
            assert_eq!(areas.len(), points.len() - 2);
            assert!(
                areas.iter().all(|area| area * sign >= 0.0),
                "{face}: {areas:?}"
            );
            assert_eq!(areas.iter().sum::<f64>(), sign * area);
            assert_eq!(mesh.normal_indices, mesh.triangles);
            assert!(!mesh.continues_polygon[0] && mesh.continues_polygon[1..].iter().all(|&c| c));
        }
    }
}

#[test]
fn vertices_keep_survey_precision_colours_and_not_a_number() {
    let mesh = mesh(
        "a.obj",
        "v 4512345.678901 0 0 1\nv 1.#QNAN0 -nan(ind) nan\nv 0 1 0 1 0.5 0\nf 1 2 3",
    );
    assert_eq!(mesh.positions[0].x, 4512345.678901);
    assert!(mesh.positions[1].is_nan_mask().all());
    assert_eq!(mesh.colors, [[255; 4], [255; 4], [255, 128, 0, 255]]);
}

#[test]
fn libraries_give_colours_and_are_shown_as_they_were_read() {
    let folder = tempfile::tempdir().unwrap();
    let library =
        "\u{feff}newmtl 赤 #1\r\nKd 1 0 0\r\nd 0.5\r\nmap_Kd absent.png\r\nnewmtl grey\r\nKd 0,25";
    fs::write(folder.path().join("my colours.mtl"), library).unwrap();
    let text = format!(
        "mtllib absent.mtl C:\\Users\\me\\my colours.mtl\n{CORNERS}\
         f 1 2 3\nusemtl unused\nusemtl 赤 #1\nf 1 3 4\nusemtl grey\nf 1 2 4"
    );
    let mut shown = Vec::new();
    let mut observer =
        |_: &std::path::Path, bytes: Option<&[u8]>| shown.extend(bytes.map(<[u8]>::to_vec));
    let scene =
        drypoint_import::parse(text.as_bytes(), &folder.path().join("a.obj"), &mut observer)
            .unwrap();
    let materials: Vec<_> = scene
        .materials
        .iter()
        .map(|m| (m.name.as_str(), m.color))
        .collect();
    assert_eq!(
        materials,
        [
            ("", None),
            ("赤 #1", Some([1.0, 0.0, 0.0, 0.5])),
            ("grey", Some([0.25, 0.25, 0.25, 1.0]))
        ]
    );
    assert_eq!(shown, [library.as_bytes()]);
    assert_eq!(scene.meshes[0].is_textured, [false, true, false]);
    assert!(matches!(&scene.warnings[..], [warning] if warning.contains("absent.mtl")));
}

#[test]
fn a_library_that_is_not_a_regular_file_is_passed_over() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir(folder.path().join("a.mtl")).unwrap();
    let path = folder.path().join("a.obj");
    fs::write(&path, format!("mtllib a.mtl\nusemtl m\n{CORNERS}f 1 2 3")).unwrap();
    let scene = drypoint_import::read(&path).unwrap();
    assert!(scene.warnings[0].contains("folder"));
    assert_eq!(scene.instances[0].name, "a");
}

#[test]
fn faults_are_named() {
    for (tail, words) in [
        ("f 1 2 5\n", &["line 5", "index 5", "4 vertices"][..]),
        ("f 0 1 2\n", &["line 5", "numbered from 1"]),
        ("f -5 1 2\n", &["line 5", "index -5"]),
        ("f 1 2 3\nf 1 2", &["line 6", "cut short"]),
        ("v 1 2\nf 1 2 3", &["line 5", "the line ends"]),
        ("v 1,234.5 0 0\n", &["line 5", "comma"]),
        ("v 1,234 0.5 0\n", &["line 5", "comma"]),
        ("v 1, 2, 3\n", &["line 5", "comma"]),
        ("v-1 2 3\n", &["line 5", "space"]),
        ("", &["4 points", "point cloud"]),
        ("cstype bspline\nsurf 0 1 0 1 1 2 3 4\n", &["free-form"]),
    ] {
        assert_refused("a.obj", CORNERS.to_owned() + tail, words);
    }
}

#[test]
fn groups_lie_within_objects_and_label_faces_and_lines() {
    let text = format!(
        "{CORNERS}f 1 2 3\no lamp\ng shade\nf 1 2 3\ng\nf 1 2 3\ng left foot\nl 1 3\ng shade\nf 1 2 4\no desk\nf 1 2 3"
    );
    let scene = parse("a.obj", text);
    let mesh = &scene.meshes[0];
    let path = |&slot: &u32| crate::path_of(&scene, Some(mesh.groups[slot as usize] as usize));
    assert_eq!(
        mesh.element_groups.iter().map(path).collect::<Vec<_>>(),
        [
            "/default",
            "/lamp/shade",
            "/lamp",
            "/lamp/shade",
            "/desk",
            "/lamp/left foot"
        ]
    );
}

#[test]
fn no_statement_is_skipped_in_silence() {
    for line in ["face 1/1 2/2 3/3", "vertex 0.5 -1 2e3", "call other.obj"] {
        let keyword = line.split(' ').next().unwrap();
        assert_refused(
            "a.obj",
            format!("{CORNERS}f 1 2 3\n{line}\n"),
            &["line 6", keyword],
        );
    }
    let scene = parse(
        "a.obj",
        format!("{CORNERS}fo 1 2 3\nt crease 2/1/0 1 2 5\nvc 1 1 1\nunits mm\n"),
    );
    assert_eq!(scene.meshes[0].triangles.len(), 1);
    assert!(matches!(&scene.warnings[..], [only] if only.contains("`units`")));
}

#[test]
fn blender_writes_linear_colours_and_others_write_transparency_two_ways() {
    let color = |library: &str| {
        let folder = tempfile::tempdir().unwrap();
        fs::write(folder.path().join("a.mtl"), library).unwrap();
        let path = folder.path().join("a.obj");
        fs::write(&path, format!("mtllib a.mtl\nusemtl m\n{CORNERS}f 1 2 3")).unwrap();
        let color = drypoint_import::read(&path).unwrap().materials[0].color;
        color.map(|color| color.map(|channel| (255.0 * channel).round() as u8))
    };
    assert_eq!(
        color("newmtl m\nKd 0.8 0.05 0.05"),
        Some([0xcc, 0x0d, 0x0d, 255])
    );
    assert_eq!(
        color("# Blender 4.2 MTL File\nnewmtl m\nKd 0.8 0.05 0.05"),
        Some([0xe7, 0x3f, 0x3f, 255])
    );
    assert_eq!(color("newmtl m\nTr 0.8"), Some([255, 255, 255, 51]));
    assert_eq!(color("newmtl m\nd 1\nTr 0.8"), None);
}
