//! From a save to the new picture in the real window, less one frame. It needs Xvfb.

use std::fs;
use std::time::{Duration, Instant};

use drypoint_import::RawMesh;
use drypoint_samples::{Encoding, displace, torus, write_ply, write_stl};
use serde_json::{Value, json};

use crate::bench::{Against, Bench};
use crate::running::{Running, x_server};

const SAVES: u32 = 5;
const PARTS: u32 = 200;

pub fn measure(bench: &mut Bench) {
    let goal = |ms| Against::Goal(Duration::from_millis(ms));
    let stl: fn(&RawMesh) -> Vec<u8> = |mesh| write_stl(mesh, Encoding::Binary);
    let ply: fn(&RawMesh) -> Vec<u8> = |mesh| write_ply(mesh, Encoding::Binary);
    for (name, write) in [("model.stl", stl), ("model.ply", ply)] {
        for (size, triangles, goals) in [
            ("100,000", 100_000, [Against::Nothing, goal(100)]),
            ("1M", 1_000_000, [goal(400), goal(1000)]),
        ] {
            let times = follow(bench, name, |save| {
                vec![(name, write(&lumpy(triangles, save)))]
            });
            for ((picture, time), goal) in ["first", "full"].into_iter().zip(times).zip(goals) {
                bench.row(
                    format!("save to {picture} picture, {size} triangles, {name}"),
                    time,
                    goal,
                );
            }
        }
    }
    let [_, full] = follow(bench, "assembly.gltf", assembly);
    bench.row(
        "save to full picture, one part of 200, of 2,000 triangles each",
        full,
        goal(50),
    );
}

/// The median times to the first picture and to the full one. Every save is new to the cache.
fn follow(
    bench: &Bench,
    model: &str,
    files: impl Fn(u32) -> Vec<(&'static str, Vec<u8>)>,
) -> [Duration; 2] {
    let save = |number| {
        let files = files(number);
        for (name, bytes) in &files {
            fs::write(bench.path(name), bytes).expect("the scratch folder is ours");
        }
        Instant::now()
    };
    bench.empty_cache();
    save(0);
    let (_server, display) = x_server("1600x1000", &bench.path(""));
    let mut view = bench.drypoint(&format!("view {model} --size 1280x960"));
    let viewer = Running::start(view.env("DISPLAY", display).env_remove("WAYLAND_DISPLAY"));
    viewer.wait_for("drew");
    let mut times = [Vec::new(), Vec::new()];
    for number in 1..=SAVES {
        std::thread::sleep(Duration::from_millis(300));
        let saved = save(number);
        let next_picture = || {
            let line = viewer.wait_for(", frame ");
            let frame = line
                .rsplit(' ')
                .next()
                .and_then(|ms| ms.trim_end_matches(')').parse().ok());
            let frame = Duration::from_millis(frame.expect("the frame's time"));
            (saved.elapsed().saturating_sub(frame), line.contains("drew"))
        };
        let (first, is_full) = next_picture();
        times[0].push(first);
        times[1].push(if is_full { first } else { next_picture().0 });
    }
    times.map(|mut times| {
        times.sort();
        times[times.len() / 2]
    })
}

/// A smooth form with folds at several scales, another for each `seed`.
fn lumpy(triangles: u32, seed: u32) -> RawMesh {
    let across = (triangles / 5).isqrt();
    let phase = f64::from(seed);
    displace(&torus(2.0, 0.8, triangles / 2 / across, across), |p| {
        let wave = |k: f64| (k * p.x + phase).sin() * (k * p.y).sin() * (k * p.z + phase).cos() / k;
        0.3 * (wave(3.0) + wave(7.0) + 0.5 * wave(17.0))
    })
}

/// A glTF and its buffer, in which only the first part depends on `save`.
fn assembly(save: u32) -> Vec<(&'static str, Vec<u8>)> {
    let (mut buffer, mut views, mut accessors) = (Vec::new(), Vec::new(), Vec::new());
    let mut add = |words: Vec<[u8; 4]>, kind: &str, count: usize| {
        views.push(json!({"buffer": 0, "byteOffset": buffer.len(), "byteLength": 4 * words.len()}));
        buffer.extend(words.into_flattened());
        let component = if kind == "VEC3" { 5126 } else { 5125 };
        let view = views.len() - 1;
        accessors.push(
            json!({"bufferView": view, "componentType": component, "type": kind, "count": count}),
        );
        view
    };
    let (meshes, nodes): (Vec<Value>, Vec<Value>) = (0..PARTS)
        .map(|part| {
            let radius = 0.8 + 1e-3 * f64::from(part) - if part == 0 { 0.05 * f64::from(save) } else { 0.0 };
            let mesh = torus(2.0, radius, 40, 25);
            let numbers = mesh.positions.iter().flat_map(|p| p.as_vec3().to_array());
            let positions = add(numbers.map(f32::to_le_bytes).collect(), "VEC3", mesh.positions.len());
            let indices = mesh.triangles.as_flattened();
            let indices = add(indices.iter().map(|i| i.to_le_bytes()).collect(), "SCALAR", indices.len());
            (
                json!({"primitives": [{"attributes": {"POSITION": positions}, "indices": indices}]}),
                json!({"mesh": part, "translation": [part % 10 * 7, part / 10 % 5 * 7, part / 50 * 5]}),
            )
        })
        .unzip();
    let gltf = json!({
        "asset": {"version": "2.0"},
        "buffers": [{"uri": "assembly.bin", "byteLength": buffer.len()}],
        "bufferViews": views, "accessors": accessors, "meshes": meshes, "nodes": nodes,
        "scenes": [{"nodes": (0..PARTS).collect::<Vec<_>>()}],
    });
    vec![
        ("assembly.gltf", gltf.to_string().into()),
        ("assembly.bin", buffer),
    ]
}
