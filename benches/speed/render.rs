//! `drypoint render` as a whole process: to each format, and in batches.

use std::path::Path;
use std::time::Duration;

use crate::bench::{Against, Bench, median, run, time};

pub fn measure(bench: &mut Bench) {
    if let Some(part) = bench.model("featuretype.stl") {
        small_part(bench, &part);
    }
    if let Some(engine) = bench.model("2CylinderEngine.glb") {
        assembly(bench, &engine);
    }
    if let Some(bunny) = bench.model("bunny.ply") {
        many_views(bench, &bunny);
    }
}

fn small_part(bench: &mut Bench, part: &Path) {
    let draw = || run(bench.drypoint("render --style plain -o a.svg").arg(part));
    let warm = median(15, draw);
    let mut cold = [(); 7].map(|()| {
        bench.empty_cache();
        time(draw)
    });
    cold.sort();
    let goal = Against::Goal(Duration::from_millis(20));
    bench.row(
        "Small part to plain SVG, whole process, warm cache",
        warm,
        goal,
    );
    bench.row(
        "Small part to plain SVG, whole process, empty cache",
        cold[3],
        goal,
    );
}

fn assembly(bench: &mut Bench, engine: &Path) {
    for options in [
        "--style plain -o a.json",
        "--style plain -o a.svg",
        "--style plain -o a.pdf",
        "--style plain -o a.dxf",
        "--style plain -o a.png",
        "--style plain --plot -o a.svg",
        "--style plain --fill -o a.svg",
        "--style plain --section z -o a.svg",
        "--style plain --no-seams -o a.svg",
        "--style plain -o a.json --depth d.png --normals n.png --ids i.png",
        "--style technical --hidden dashed --view front,top,right,iso --sheet third-angle -o a.pdf",
    ] {
        let ours = median(3, || {
            run(bench.drypoint(&format!("render {options}")).arg(engine))
        });
        bench.row(
            format!("Engine, whole process: `{options}`"),
            ours,
            Against::Nothing,
        );
    }
}

/// Loading, encoding and writing may add a fifth to the frames' own time.
fn many_views(bench: &mut Bench, bunny: &Path) {
    const VIEWS: u32 = 1000;
    // Views differ in cost, so their sum follows from the mean frame, which only the trace gives.
    run(bench
        .drypoint("profile --size 512x512 --frames 200 --trace trace.json")
        .arg(bunny));
    let trace = std::fs::read(bench.path("trace.json")).expect("profile writes its trace");
    let trace: serde_json::Value = serde_json::from_slice(&trace).expect("a trace is JSON");
    let events = trace["traceEvents"].as_array().expect("a trace has events");
    let frames = events.iter().filter(|event| event["name"] == "frame");
    let micros: Vec<f64> = frames.filter_map(|frame| frame["dur"].as_f64()).collect();
    let frame_ms = micros.iter().sum::<f64>() / micros.len() as f64 / 1e3;
    let line = format!("render --size 512x512 --turntable {VIEWS} -o views/{{view}}.png");
    let ours = time(|| run(bench.drypoint(&line).arg(bunny)));
    let frames = Against::Peer {
        name: "their frames alone",
        time: Duration::from_secs_f64(frame_ms / 1e3) * VIEWS,
        lead: 1.0 / 1.2,
    };
    bench.row("1,000 views of the bunny at 512x512, to PNG", ours, frames);
}
