//! Exact strokes for a new view, beside Blender's Line Art.
//!
//! `DRYPOINT_BLENDER_PYTHON` is a Python that has `bpy`. `DRYPOINT_BLENDER_SCRIPT` takes a mesh and
//! a camera, and writes JSON whose `timing` holds `wall_s` and `peak_rss_mib` for the line work.

use std::f64::consts::TAU;
use std::path::Path;
use std::process::{Command, Stdio};
use std::time::Duration;

use drypoint_import::RawMesh;
use drypoint_samples::{Encoding, displace, merge, subdivide, transformed, write_ply};
use glam::{DQuat, DVec3};

use crate::bench::{Against, Bench, median, run, time};

/// What both draw. Line Art's contours follow the mesh's edges, where ours are smooth as well.
const LINES: &str = "--style plain --lines contour,crease,border --crease-angle 45";

pub fn measure(bench: &mut Bench) {
    let scenes = [
        ("bunny.ply", 0, 360),
        ("nefertiti.obj", 0, 360),
        ("bunny.ply", 2, 120),
        ("2CylinderEngine.glb", 0, 36),
        ("galleon.glb", 0, 12),
    ];
    for (name, subdivisions, views) in scenes {
        if let Some(path) = bench.model(name) {
            new_views(bench, name, &refined(&path, subdivisions), views);
        }
    }
}

/// As one mesh, which both programs read alike. A subdivided one is given bumps of its own.
fn refined(path: &Path, subdivisions: u32) -> RawMesh {
    let scene = drypoint_import::read(path).expect("the model is readable");
    let placed = scene
        .instances
        .iter()
        .map(|instance| transformed(&scene.meshes[instance.mesh], instance.transform));
    let mesh = merge(&placed.collect::<Vec<_>>());
    if subdivisions == 0 {
        return mesh;
    }
    let wave = bounds(&mesh).1 / 400.0;
    displace(&subdivide(&mesh, subdivisions), |at| {
        0.1 * wave * (at / wave).map(f64::sin).element_product()
    })
}

/// The centre and the diagonal of the box round a mesh.
fn bounds(mesh: &RawMesh) -> (DVec3, f64) {
    let ends = mesh
        .positions
        .iter()
        .fold([DVec3::MAX, DVec3::MIN], |[low, high], &at| {
            [low.min(at), high.max(at)]
        });
    (ends[0].midpoint(ends[1]), ends[0].distance(ends[1]))
}

fn new_views(bench: &mut Bench, name: &str, mesh: &RawMesh, views: u32) {
    std::fs::write(bench.path("mesh.ply"), write_ply(mesh, Encoding::Binary))
        .expect("scratch is writable");
    let (centre, diagonal) = bounds(mesh);
    let camera = |turns: f64| {
        let eye =
            centre + DQuat::from_rotation_y(turns * TAU) * DVec3::new(0.9, 0.6, 1.3) * diagonal;
        let list = |DVec3 { x, y, z }| format!("{x},{y},{z}");
        format!(
            "--eye={} --target={} --up=0,1,0 --fov=30",
            list(eye),
            list(centre)
        )
    };
    let peer = line_art(bench, [0.0, 1.0 / 3.0, 2.0 / 3.0].map(camera));
    let against = |lead| {
        peer.map_or(Against::Nothing, |(time, _)| Against::Peer {
            name: "Line Art",
            time,
            lead,
        })
    };
    let subject = format!("{name}, {} triangles", mesh.triangles.len());

    let turntable = format!(
        "render mesh.ply {LINES} {} --turntable {views} -o views/{{view}}.json",
        camera(0.0)
    );
    let ours = median(3, || run(&mut bench.drypoint(&turntable))) / views;
    let mut work = format!("Exact strokes for a new view, to JSON: {subject}");
    if let (Some(ours), Some((_, theirs))) = (peak_mib(bench.drypoint(&turntable)), peer) {
        work += &format!(" (peak {ours} MiB; Line Art {theirs} MiB)");
    }
    bench.row(work, ours, against(10.0));

    if mesh.triangles.len() >= 1_000_000 {
        let single = format!("render mesh.ply --style plain {} -o a.svg", camera(0.0));
        let mut cold = [(); 3].map(|()| {
            bench.empty_cache();
            time(|| run(&mut bench.drypoint(&single)))
        });
        cold.sort();
        bench.row(
            format!("File to plain SVG, whole process, empty cache: {subject}"),
            cold[1],
            against(2.0),
        );
    }
}

/// The median time of its line work over the cameras, and its peak memory then in MiB.
fn line_art(bench: &mut Bench, cameras: [String; 3]) -> Option<(Duration, u64)> {
    let (python, script) = (
        bench.peer("DRYPOINT_BLENDER_PYTHON")?,
        bench.peer("DRYPOINT_BLENDER_SCRIPT")?,
    );
    let mut runs = cameras.map(|camera| {
        let mut command = Command::new(&python);
        command
            .arg(&script)
            .arg(bench.path("mesh.ply"))
            .args(camera.split(' '));
        run(command
            .args(["--engine=lineart", "--out"])
            .arg(bench.path("peer.json")));
        let written =
            std::fs::read(bench.path("peer.json")).expect("the script writes its strokes");
        let report: serde_json::Value = serde_json::from_slice(&written).expect("they are JSON");
        let number = |key: &str| {
            report["timing"][key]
                .as_f64()
                .expect("they come with a timing")
        };
        (
            Duration::from_secs_f64(number("wall_s")),
            number("peak_rss_mib") as u64,
        )
    });
    runs.sort();
    Some(runs[1])
}

/// A process's peak resident memory, where the system shows it in /proc.
fn peak_mib(mut command: Command) -> Option<u64> {
    let mut child = command
        .stderr(Stdio::null())
        .stdout(Stdio::null())
        .spawn()
        .expect("drypoint starts");
    let mut peak = None;
    while child.try_wait().expect("it is our child").is_none() {
        let status =
            std::fs::read_to_string(format!("/proc/{}/status", child.id())).unwrap_or_default();
        let line = status.lines().find_map(|line| line.strip_prefix("VmHWM:"));
        peak = peak.max(line.and_then(|line| line.split_whitespace().next()?.parse::<u64>().ok()));
        std::thread::sleep(Duration::from_millis(2));
    }
    peak.map(|kib| kib / 1024)
}
