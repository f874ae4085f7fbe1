//! `drypoint render` as a whole process: to each format, with each option, and in batches.
//!
//! No peer does most of this, so each row is held against the work that it cannot do without.

use std::time::Duration;

use crate::bench::{Against, Bench, run, time};
use crate::scans::{CROWD, ENGINE, LARGE, PART};

const FORMATS: [&str; 5] = ["json", "svg", "pdf", "dxf", "png"];

/// Each option, and how many plain drawings' time it may take: one for each view, and for each
/// further thing that it must find.
const OPTIONS: [(&str, f64); 14] = [
    ("--flat", 1.2),
    ("--no-seams", 2.0),
    ("--hidden dashed", 3.0),
    ("--fill", 3.0),
    ("--plot", 2.0),
    ("--page a3 --scale auto --pen 0.5mm --scale-bar", 2.0),
    ("--view front,top,right,iso --sheet third-angle", 4.0),
    ("--section z", 3.0),
    ("--explode 0.5", 2.0),
    ("--highlight *", 3.0),
    ("--depth d.png", 3.0),
    ("--normals n.png", 3.0),
    ("--ids i.png", 3.0),
    ("--depth d.npy --normals n.npy --ids i.npy", 5.0),
];

/// Work on every pixel of a 1080p page, such as an image, is not held to less than this, however
/// small the model.
const LEAST_DRAWING: Duration = Duration::from_millis(20);

pub fn formats(bench: &mut Bench) {
    if let Some(part) = bench.model("featuretype.stl") {
        std::fs::copy(part, bench.path("part.stl")).expect("the scratch folder takes a model");
        let line = "render part.stl --style plain -o a.svg";
        for (cache, ours) in [("empty", bench.cold(line)), ("warm", bench.warm(line))] {
            let work = format!("Small part to plain SVG, whole process, {cache} cache");
            bench.row(work, ours, Against::Goal(Duration::from_millis(20)));
        }
    }
    let device = bench.warm("devices");
    for scan in [PART, LARGE, CROWD] {
        if !scan.prepare(bench) {
            continue;
        }
        let (file, title) = (scan.file, scan.title);
        let precompute = bench.cold(&format!("precompute {file}"));
        let frame = device + bench.frame(&format!("{file} --frames 5"));
        for style in ["ink", "plain", "pencil"] {
            let line = |format| format!("render {file} --style {style} -o a.{format}");
            let work = |format, cache| format!("`{style}` to {format}, {cache} cache: {title}");
            let warm = FORMATS.map(|format| (format, bench.warm(&line(format))));
            let strokes = warm[0].1;
            bench.group(|bench| {
                for (format, ours) in warm {
                    let floor = match (style, format) {
                        ("ink", _) => ("the device's start and a frame", frame),
                        (_, "png") => ("the device's start and the strokes", device + strokes),
                        (_, "json") => continue,
                        _ => ("the strokes as JSON", strokes),
                    };
                    let against = Against::within(2.0, floor.0, floor.1);
                    bench.row(work(format, "warm"), ours, against);
                }
            });
            // It needs of the cache what `ink` does.
            if style == "pencil" {
                continue;
            }
            bench.group(|bench| {
                for (format, warm) in warm {
                    let against = Against::within(1.1, "warm and precompute", warm + precompute);
                    bench.row(work(format, "empty"), bench.cold(&line(format)), against);
                }
            });
        }
    }
}

pub fn options(bench: &mut Bench) {
    let mut scans = Vec::from([PART, ENGINE, LARGE, CROWD]);
    scans.retain(|scan| scan.prepare(bench));
    let line = |file, option| format!("render {file} --style plain {option} -o a.svg");
    let bare = |file| bench.warm(&line(file, "")).max(LEAST_DRAWING);
    let bare: Vec<_> = scans.iter().map(|scan| bare(scan.file)).collect();
    for (option, drawings) in OPTIONS {
        bench.group(|bench| {
            for (scan, &bare) in scans.iter().zip(&bare) {
                bench.row(
                    format!("`{option}`, to plain SVG: {}", scan.title),
                    bench.warm(&line(scan.file, option)),
                    Against::within(drawings, "without it", bare),
                );
            }
        });
    }
}

pub fn batches(bench: &mut Bench) {
    many_views(bench);
    many_models(bench);
}

/// Loading, encoding and writing may add a fifth to the frames' own time.
fn many_views(bench: &mut Bench) {
    const VIEWS: u32 = 500;
    let Some(bunny) = bench.model("bunny.ply") else {
        return;
    };
    // Views differ in cost, so their sum follows from the mean frame, which only the trace gives.
    let profile = "profile --size 512x512 --frames 100 --trace trace.json";
    run(bench.drypoint(profile).arg(&bunny));
    let trace = std::fs::read(bench.path("trace.json")).expect("profile writes its trace");
    let trace: serde_json::Value = serde_json::from_slice(&trace).expect("a trace is JSON");
    let events = trace["traceEvents"].as_array().expect("a trace has events");
    let frames = events.iter().filter(|event| event["name"] == "frame");
    let micros: Vec<f64> = frames.filter_map(|frame| frame["dur"].as_f64()).collect();
    let frame = Duration::from_secs_f64(micros.iter().sum::<f64>() / micros.len() as f64 / 1e6);
    let line = format!("render --size 512x512 --turntable {VIEWS} -o views/{{view}}.png");
    bench.row(
        format!("{VIEWS} views of the bunny at 512x512, to PNG"),
        time(|| run(bench.drypoint(&line).arg(bunny))),
        Against::within(1.2, "their frames alone", frame * VIEWS),
    );
}

/// One process for several models should beat a process for each.
fn many_models(bench: &mut Bench) {
    const NAMES: [&str; 6] = [
        "brain.ply",
        "cube-gears.3mf",
        "fandisk.off",
        "CesiumMan.glb",
        "rocker-arm.obj",
        "prusa-extruder-body.stl",
    ];
    let paths: Vec<_> = NAMES.iter().filter_map(|name| bench.model(name)).collect();
    for format in ["png", "svg"].iter().filter(|_| paths.len() > 1) {
        let line = format!("render --size 512x512 -o models/{{model}}.{format}");
        let draw = |paths: &[_]| {
            bench.empty_cache();
            time(|| run(bench.drypoint(&line).args(paths)))
        };
        let apart = paths.chunks(1).map(draw).sum();
        bench.row(
            format!("{} models to `ink` {format}, empty cache", paths.len()),
            draw(&paths),
            Against::within(1.0, "a process for each", apart),
        );
    }
}
