//! What holds for every format.

use drypoint_import::{Place, RawMesh};
use drypoint_samples::{FORMATS, Spelling, cuboid, roughen, torus, write_obj};
use glam::{DVec3, Vec3};
use proptest::prelude::*;
use proptest::sample::{Index, subsequence};
use proptest::test_runner::RngSeed;

use crate::{parse, triangles, try_parse};

fn config(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: RngSeed::Fixed(1),
        failure_persistence: None,
        ..ProptestConfig::default()
    }
}

/// Positions are single precision, so that every format holds them exactly.
fn meshes() -> impl Strategy<Value = RawMesh> {
    let position = (any::<[i16; 3]>(), -6..6).prop_map(|(whole, power)| {
        (Vec3::from(whole.map(f32::from)) * 10f32.powi(power)).as_dvec3()
    });
    let faces = prop::collection::vec(any::<[Index; 3]>(), 1..30);
    (prop::collection::vec(position, 3..20), faces).prop_map(|(positions, faces)| RawMesh {
        triangles: faces
            .iter()
            .map(|face| face.map(|i| i.index(positions.len()) as u32))
            .collect(),
        positions,
        ..RawMesh::default()
    })
}

fn assert_round_trips(mesh: &RawMesh, spellings: &[Spelling]) {
    let corner = |index: u32| mesh.positions[index as usize];
    let expected: Vec<_> = mesh.triangles.iter().map(|t| t.map(corner)).collect();
    for format in FORMATS {
        let mut bytes = (format.write)(mesh);
        if format.is_plain_text {
            bytes = Spelling::apply(spellings, &bytes);
        }
        let name = format!("mesh.{}", format.extension.to_uppercase());
        assert!(
            triangles(&parse(&name, bytes)) == expected,
            "{} with {spellings:?}",
            format.name
        );
    }
}

proptest! {
    #![proptest_config(config(200))]

    #[test]
    fn every_format_and_spelling_gives_the_same_triangles(
        mesh in meshes(),
        spellings in subsequence(Spelling::ALL.to_vec(), 0..=5),
    ) {
        assert_round_trips(&mesh, &spellings);
    }

    #[test]
    fn a_damaged_file_is_refused_or_has_every_index_in_range(
        mesh in meshes(),
        damage in prop::collection::vec(any::<(Index, u8)>(), 1..4),
    ) {
        for format in FORMATS {
            let mut bytes = (format.write)(&mesh);
            for (at, byte) in &damage {
                *at.get_mut(&mut bytes) = *byte;
            }
            let scene = try_parse(&format!("a.{}", format.extension), bytes);
            for mesh in scene.iter().flat_map(|scene| &scene.meshes) {
                let mut corners = mesh.triangles.iter().flatten();
                prop_assert!(corners.all(|&corner| (corner as usize) < mesh.positions.len()));
            }
        }
    }
}

#[test]
fn a_file_of_many_chunks_gives_the_same_triangles() {
    let mut mesh = roughen(&torus(3.0, 1.0, 90, 60), 0.01, 7);
    mesh.positions
        .iter_mut()
        .for_each(|p| *p = p.as_vec3().as_dvec3());
    assert_round_trips(&mesh, &[]);
    assert_round_trips(
        &mesh,
        &[Spelling::Cr, Spelling::Comments, Spelling::UpperCase],
    );
}

/// An OBJ declares no counts, and an FBX no end, so a cut between their statements cannot be seen.
#[test]
fn a_file_cut_anywhere_is_refused_or_loses_nothing() {
    let mesh = cuboid(DVec3::ONE);
    for format in FORMATS
        .iter()
        .filter(|f| !["obj", "fbx"].contains(&f.extension))
    {
        let (name, bytes) = (format!("a.{}", format.extension), (format.write)(&mesh));
        let whole = triangles(&parse(&name, &bytes));
        for length in 0..bytes.len() {
            if let Ok(scene) = try_parse(&name, &bytes[..length]) {
                assert_eq!(triangles(&scene), whole, "{} cut at {length}", format.name);
            }
        }
    }
}

#[test]
fn the_first_fault_is_given_by_its_line_whatever_the_line_ends() {
    let mesh = torus(3.0, 1.0, 90, 60);
    let clean = String::from_utf8(write_obj(&mesh)).unwrap();
    let mut lines: Vec<_> = clean.lines().collect();
    (lines[4999], lines[15000]) = ("v 1 two 3", "f 1 2 x");
    for end in ["\n", "\r\n", "\r"] {
        let error = try_parse("a.obj", lines.join(end)).unwrap_err();
        assert_eq!(error.place, Place::Line(5000));
        assert_eq!(
            error.to_string(),
            "a.obj, line 5000: expected a number, but found `two`"
        );
    }
}
