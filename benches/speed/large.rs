//! A scan of 2.4 million triangles and one of nine times as many: in order, shuffled, and as soup.
//! Each stage may grow by a fifth more than the triangles do.

use std::collections::HashMap;
use std::fs;
use std::time::{Duration, Instant};

use drypoint_import::RawMesh;
use drypoint_samples::{Encoding, shuffled, write_ply, write_stl};
use glam::DVec3;

use crate::bench::{Against, Bench, middle};
use crate::scans::{LARGE, one_mesh, rippled};

const GROWTH: f64 = 1.2 * 9.0;
const SMALLER: &str = "a ninth of them";
const MOST_BYTES_A_TRIANGLE: u64 = 300;
const RUNS: usize = 3;

type Form = (&'static str, &'static str, fn(&RawMesh) -> Vec<u8>);

const FORMS: [Form; 3] = [
    ("in order", "ply", |mesh| write_ply(mesh, Encoding::Binary)),
    ("shuffled", "ply", |mesh| {
        write_ply(&shuffled(mesh), Encoding::Binary)
    }),
    ("as soup", "stl", |mesh| write_stl(mesh, Encoding::Binary)),
];

pub fn measure(bench: &mut Bench) {
    let Some(source) = bench.model(LARGE.source) else {
        return;
    };
    let small = rippled(&trisected(&one_mesh(&source)));
    let large = rippled(&trisected(&small));
    let triangles = large.triangles.len() as u64;
    for (index, (form, extension, write)) in FORMS.into_iter().enumerate() {
        let title = format!(
            "Igea, refined ({:.1}M triangles), {form}",
            triangles as f64 / 1e6
        );
        let files = ["small", "large"].map(|size| format!("{size}.{extension}"));
        for (file, mesh) in files.iter().zip([&small, &large]) {
            fs::write(bench.path(file), write(mesh)).expect("the scratch folder takes a model");
        }
        precompute(bench, &title, &files, triangles);
        // Once mended, the forms are alike.
        if index == 0 {
            draw(bench, &title, &files);
        }
        for file in files {
            fs::remove_file(bench.path(&file)).expect("the scratch folder is ours");
        }
    }
    bench.empty_cache();
}

fn precompute(bench: &mut Bench, title: &str, files: &[String; 2], triangles: u64) {
    let [less, more] = files
        .each_ref()
        .map(|file| [(); RUNS].map(|()| stages(bench, file)));
    let typical = |runs: &[Stages], stage: &String| {
        let times = runs
            .iter()
            .map(|run| run.iter().filter(|(name, _)| name == stage));
        middle(times.map(|times| times.map(|&(_, time)| time).sum()))
    };
    for (stage, _) in &more[0] {
        let (less, more) = (typical(&less, stage), typical(&more, stage));
        // A stage of under a millisecond is not reported, and has no ratio.
        if !less.is_zero() {
            let work = format!("Precompute, {stage}: {title}");
            bench.row(work, more, Against::within(GROWTH, SMALLER, less));
        }
    }
    let peaks = files.each_ref().map(|file| {
        bench.empty_cache();
        bench.peak(&format!("precompute {file}"))
    });
    if let [Some(less), Some(more)] = peaks {
        let work = format!(
            "Precompute, peak of {} bytes a triangle: {title}",
            more / triangles
        );
        let goal = MOST_BYTES_A_TRIANGLE * triangles;
        bench
            .table
            .memory(work.clone(), more, (GROWTH, SMALLER, less));
        bench.table.memory(work, more, (1.0, "goal", goal));
    }
}

fn draw(bench: &mut Bench, title: &str, files: &[String; 2]) {
    let first = files
        .each_ref()
        .map(|file| bench.cold(&format!("render {file} -o a.png")));
    let frame = files
        .each_ref()
        .map(|file| bench.frame(&format!("{file} --frames 10")));
    for (work, [less, more]) in [("First PNG, empty cache", first), ("Frame", frame)] {
        bench.row(
            format!("{work}: {title}"),
            more,
            Against::within(GROWTH, SMALLER, less),
        );
    }
}

type Stages = Vec<(String, Duration)>;

/// The times that `drypoint precompute` reports from an empty cache, and its whole process's.
fn stages(bench: &Bench, file: &str) -> Stages {
    bench.empty_cache();
    let start = Instant::now();
    let output = bench.drypoint("precompute").arg(file).output();
    let whole = ("whole process".to_owned(), start.elapsed());
    let output = output.expect("drypoint starts");
    let said = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.success(), "{said}");
    let stage = |words: &str| {
        let (name, milliseconds) = words.trim_end_matches([')', '\n']).rsplit_once(' ')?;
        Some((
            name.to_owned(),
            Duration::from_millis(milliseconds.parse().ok()?),
        ))
    };
    said.split(", ").filter_map(stage).chain([whole]).collect()
}

/// Cuts each triangle into nine: halving edges gives no sizes that are about ten times apart.
pub fn trisected(mesh: &RawMesh) -> RawMesh {
    let (mut positions, mut triangles) = (mesh.positions.clone(), Vec::new());
    let mut thirds = HashMap::new();
    for &[a, b, c] in &mesh.triangles {
        let mut add_mean = |corners: [u32; 3]| {
            let sum: DVec3 = corners.iter().map(|&at| mesh.positions[at as usize]).sum();
            positions.push(sum / 3.0);
            positions.len() as u32 - 1
        };
        let middle = add_mean([a, b, c]);
        let mut third = |from, to| {
            *thirds
                .entry([from, to])
                .or_insert_with(|| add_mean([from, from, to]))
        };
        for [a, b, c] in [[a, b, c], [b, c, a], [c, a, b]] {
            let (ab, ba, ac) = (third(a, b), third(b, a), third(a, c));
            triangles.extend([[a, ab, ac], [ac, ab, middle], [ab, ba, middle]]);
        }
    }
    RawMesh {
        positions,
        triangles,
        ..RawMesh::default()
    }
}
