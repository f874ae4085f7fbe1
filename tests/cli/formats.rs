//! One mesh gives one drawing, however it is saved.

use drypoint_samples::{FORMATS, Spelling, cuboid, merge, roughen, torus};
use glam::dvec3;

use crate::support::{Sandbox, ink_length};

#[test]
fn every_format_and_spelling_gives_one_drawing() {
    for seed in 0..3 {
        // Contours, creases and intersections, in positions that every format holds exactly.
        let ring = roughen(&torus(3.0, 1.0, 36, 18), 0.02, seed);
        let mut mesh = merge(&[ring, cuboid(dvec3(9.0, 1.1, 1.3))]);
        for position in &mut mesh.positions {
            *position = position.as_vec3().as_dvec3();
        }
        let sandbox = Sandbox::new();
        let mut names = Vec::new();
        let mut save = |extension: &str, bytes: Vec<u8>| {
            let name = format!("{}-{extension}.{extension}", names.len());
            sandbox.write(&name, bytes);
            names.push(name);
        };
        for format in FORMATS {
            let clean = (format.write)(&mesh);
            if format.is_plain_text {
                // Over the seeds, each format meets each spelling.
                for &spelling in Spelling::ALL.iter().skip(seed as usize).step_by(3) {
                    save(format.extension, Spelling::apply(&[spelling], &clean));
                }
            }
            save(format.extension, clean);
        }
        let (models, view) = (names.join(" "), "--eye 9,-11,7 --target 0,0,0 --up z");
        sandbox.ok(&format!(
            "render {models} {view} --style plain -o {{model}}.json"
        ));

        let drawing = |name: &str| {
            let stem = name.split_once('.').unwrap().0;
            let strokes = sandbox.strokes(&format!("{stem}.json"));
            assert!(ink_length(&strokes) > 3000.0);
            strokes
                .into_iter()
                .map(|s| (s.kind, s.points))
                .collect::<Vec<_>>()
        };
        let first = drawing(&names[0]);
        for name in &names[1..] {
            assert!(drawing(name) == first, "{name} differs, with seed {seed}");
        }
    }
}

#[test]
fn a_fault_is_named_with_its_file_and_line() {
    let sandbox = Sandbox::new();
    sandbox.write("part.obj", "v 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 4\n");
    let outcome = sandbox.run("render part.obj -o part.svg");
    outcome.failed(1, "part.obj, line 4: vertex index 4 is out of range");
    assert_eq!(sandbox.list("."), ["part.obj"]);
}
