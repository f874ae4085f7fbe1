//! Files that are unfinished, joined, compressed or misnamed, in every format.

use std::io::Write;
use std::path::Path;

use drypoint_samples::{
    Encoding, sphere, write_3mf, write_fbx, write_glb, write_obj, write_off, write_ply, write_stl,
};

use crate::{assert_refused, parse, triangles};

fn every_format() -> [(&'static str, Vec<u8>); 9] {
    let mesh = sphere(1.0, 2);
    [
        ("a.obj", write_obj(&mesh)),
        ("a.off", write_off(&mesh)),
        ("a.ply", write_ply(&mesh, Encoding::Ascii)),
        ("a.ply", write_ply(&mesh, Encoding::Binary)),
        ("a.stl", write_stl(&mesh, Encoding::Ascii)),
        ("a.stl", write_stl(&mesh, Encoding::Binary)),
        ("a.glb", write_glb(&mesh)),
        ("a.3mf", write_3mf(&mesh)),
        ("a.fbx", write_fbx(&mesh)),
    ]
}

fn gzip(bytes: &[u8]) -> Vec<u8> {
    let mut encoder = flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast());
    encoder.write_all(bytes).unwrap();
    encoder.finish().unwrap()
}

#[test]
fn a_download_that_stopped_is_refused_in_every_format() {
    for (name, whole) in every_format() {
        for percent in [0, 30, 60, 90] {
            let mut bytes = whole.clone();
            bytes[whole.len() * percent / 100..].fill(0);
            assert_refused(name, bytes, &["NUL", "fetch the file again"]);
        }
    }
}

#[test]
fn a_hole_in_the_middle_is_refused() {
    let mesh = sphere(1.0, 3);
    let stl = |encoding| ("a.stl", write_stl(&mesh, encoding));
    for (name, mut bytes) in [
        ("a.obj", write_obj(&mesh)),
        stl(Encoding::Ascii),
        stl(Encoding::Binary),
    ] {
        let middle = bytes.len() / 2;
        bytes[middle..middle + 4096].fill(0);
        assert_refused(name, bytes, &["NUL"]);
    }
}

#[test]
fn a_terminating_zero_is_no_damage() {
    for (name, bytes) in every_format() {
        if name != "a.fbx" {
            assert_eq!(
                triangles(&parse(name, [&bytes[..], b"\0"].concat())).len(),
                320,
                "{name}"
            );
        }
    }
}

#[test]
fn files_joined_end_to_end_are_read_whole_or_refused() {
    let [small, large] = [0, 1].map(|level| sphere(1.0, level));
    let joined = [&small, &large]
        .map(|mesh| write_stl(mesh, Encoding::Binary))
        .concat();
    assert_eq!(triangles(&parse("a.stl", &joined)).len(), 20 + 80);
    assert_refused("a.stl", &joined[..joined.len() - 70], &["two files joined"]);
    assert_refused(
        "a.ply",
        write_ply(&small, Encoding::Binary).repeat(2),
        &["two files joined"],
    );
    assert_refused("a.glb", write_glb(&small).repeat(2), &["two files joined"]);
}

#[test]
fn compressed_models_read_as_plain_ones() {
    for (name, bytes) in every_format() {
        let (name, plain) = (format!("{name}.GZ"), triangles(&parse(name, &bytes)));
        assert!(drypoint_import::is_model(Path::new(&name)));
        let packed = gzip(&bytes);
        let scene = parse(&name, &packed);
        assert_eq!((triangles(&scene), scene.name.as_str()), (plain, "a"));
        assert_refused(&name, &packed[..packed.len() - 9], &["gzip", "cut short"]);
    }
    assert!(!drypoint_import::is_model(Path::new("a.tar.gz")));
}

#[test]
fn a_file_under_the_wrong_extension_is_named_for_what_it_looks_like() {
    for (name, bytes) in every_format() {
        let advice = format!("rename it to end in {}", &name[1..]);
        for wrong in [
            "a.obj", "a.ply", "a.stl", "a.off", "a.glb", "a.3mf", "a.fbx", "a.txt",
        ] {
            if wrong != name {
                assert_refused(wrong, &bytes, &["looks like", &advice]);
            }
        }
    }
}
