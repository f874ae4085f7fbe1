//! `--explode auto` may take five times a cold drawing of 200 parts, and grows nearly in line with
//! their number.

use std::fmt::Write;

use drypoint_samples::lathe;
use glam::DVec2;

use crate::bench::{Against, Bench};

/// Each part of a bolted joint, as a profile of radii and heights.
const JOINT: [(&str, &[[f64; 2]]); 5] = [
    (
        "bolt",
        &[
            [0.0, -25.0],
            [4.8, -25.0],
            [4.8, 12.0],
            [9.0, 12.0],
            [9.0, 18.0],
            [0.0, 18.0],
        ],
    ),
    ("washer", &ring([5.2, 11.0], [10.0, 12.0])),
    ("lid", &ring([5.0, 22.0], [0.0, 10.0])),
    ("base", &ring([5.0, 30.0], [-10.0, 0.0])),
    ("nut", &ring([4.8, 9.0], [-17.0, -10.0])),
];

const fn ring([hole, rim]: [f64; 2], [low, high]: [f64; 2]) -> [[f64; 2]; 5] {
    [
        [hole, low],
        [rim, low],
        [rim, high],
        [hole, high],
        [hole, low],
    ]
}

/// An OBJ file of joints in a square. No part is an instance of another.
fn joints(parts: usize) -> String {
    let (count, mut text) = (parts / JOINT.len(), String::new());
    for (joint, (name, profile)) in (0..count).flat_map(|joint| JOINT.map(|part| (joint, part))) {
        let mesh = lathe(
            &Vec::from_iter(profile.iter().map(|&at| DVec2::from(at))),
            24,
        );
        let [x, y] = [joint % count.isqrt(), joint / count.isqrt()].map(|step| 70.0 * step as f64);
        _ = writeln!(text, "o {name} {joint}");
        for at in &mesh.positions {
            _ = writeln!(text, "v {} {} {}", at.x + x, at.y + y, at.z);
        }
        for corners in &mesh.triangles {
            let [a, b, c] = corners.map(|corner| mesh.positions.len() - corner as usize);
            _ = writeln!(text, "f -{a} -{b} -{c}");
        }
    }
    text
}

pub fn measure(bench: &mut Bench) {
    for parts in [200, 2000] {
        std::fs::write(bench.path(&format!("{parts}.obj")), joints(parts))
            .expect("the folder is ours");
    }
    let line = |parts, option| {
        format!("render {parts}.obj --up z --view iso --style plain {option} -o a.svg")
    };
    let [whole, few, many] = [(200, ""), (200, "--explode auto"), (2000, "--explode auto")]
        .map(|(parts, option)| bench.cold(&line(parts, option)));
    bench.row(
        "`--explode auto`, 200 parts, empty cache",
        few,
        Against::within(5.0, "without it", whole),
    );
    bench.row(
        "`--explode auto`, 2,000 parts, empty cache",
        many,
        Against::within(12.0, "200 parts", few),
    );
}
