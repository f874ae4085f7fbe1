//! Restyling a view map that is already built, from the style's text to its strokes.

use std::time::Duration;

use drypoint_studio::{DrawingOptions, Source, Studio};
use drypoint_styles::{Settings, Style, bundled};
use drypoint_viewmap::ViewMap;

use crate::bench::{Against, Bench, time};
use crate::scans::{CROWD, ENGINE, LARGE, Scan, copied};

const VERTICES: f32 = 100_000.0;
/// The bunny's lines are gone over this often, so that their points lie about a pixel apart.
const PASSES: f32 = 24.0;

/// The window shows a stand-in while the camera moves, if a style takes more milliseconds.
const LIVE: u64 = 80;

const BUNNY: Scan = Scan {
    title: "bunny (69k triangles)",
    file: "bunny.ply",
    source: "bunny.ply",
    make: copied,
};

pub fn measure(bench: &mut Bench) {
    let studio = Studio::with_cache(DrawingOptions::default(), &bench.path("cache"));
    let mut studio = studio.expect("the default options");
    let goal = |ms| Against::Goal(Duration::from_millis(ms));
    for (scan, ms) in [(BUNNY, 30), (ENGINE, LIVE), (LARGE, LIVE), (CROWD, LIVE)] {
        if !scan.prepare(bench) {
            continue;
        }
        let path = bench.path(scan.file);
        let mut map_for = |style: &str| {
            let options = DrawingOptions {
                style: style.into(),
                ..DrawingOptions::default()
            };
            studio.set_options(options).expect("a sound style");
            let loaded = studio
                .open(Source::File(path.clone()))
                .expect("the model opens");
            let map = studio
                .engine()
                .view_map(&loaded, &loaded.pictures[0].panels[0].view);
            map.expect("a view map")
        };
        bench.group(|bench| {
            for one in bundled() {
                let style = Style::from_source(one.name, one.source);
                let work = format!("Restyle in `{}`: {}", one.name, scan.title);
                bench.row(work, restyle(&style, &map_for(one.name)), goal(ms));
            }
        });
        if scan.file == BUNNY.file {
            let map = map_for("plain");
            let length: f64 = map.edges().iter().map(|edge| edge.length).sum();
            let time = restyle(&per_vertex(length as f32 * PASSES / VERTICES), &map);
            let work = "A Luau shader over 100,000 vertices, with the rest of its style";
            bench.row(work, time, goal(50));
        }
    }
}

fn restyle(style: &Style, map: &ViewMap) -> Duration {
    let draw = || style.draw(map, &Settings::default()).expect("a drawing");
    // The first fills what the map computes only when asked.
    draw();
    time(draw).min(time(draw))
}

/// Reads a property of the scene, and sets the place, the width and the alpha of every point.
fn per_vertex(spacing: f32) -> Style {
    let source = format!(
        "layer('all'):select(is.visible):chain({{ passes = {PASSES} }}):shade(resample({spacing}), function(stroke)
            for _, point in stroke.points do
                point.y += math.sin(40 * point.t)
                point.thickness = 1 + 3 * point.farness
                point.alpha = 1 - point.t / 2
            end
        end):draw()"
    );
    Style::from_source("per vertex", &source)
}
