//! Restyling a view map that is already built, from the style's text to its strokes.

use std::time::Duration;

use drypoint_studio::{DrawingOptions, Source, Studio};
use drypoint_styles::{Settings, Style, bundled};
use drypoint_viewmap::ViewMap;

use crate::bench::{Against, Bench, median};

const VERTICES: f32 = 100_000.0;
/// The bunny's lines are gone over this often, so that their points lie about a pixel apart.
const PASSES: f32 = 24.0;

pub fn measure(bench: &mut Bench) {
    let studio = Studio::new(DrawingOptions::default()).expect("the default options");
    for (file, goal) in [
        ("bunny.ply", Against::Goal(Duration::from_millis(30))),
        ("2CylinderEngine.glb", Against::Nothing),
    ] {
        let Some(path) = bench.model(file) else {
            continue;
        };
        let subject = studio.open(Source::File(path)).expect("the model opens");
        let map_for = |style: &Style| {
            let needs = style
                .outline(&Settings::default())
                .expect("a sound style")
                .needs;
            studio
                .view_map(subject.model(), &subject.pictures[0].panels[0].view, needs)
                .expect("a view map")
        };
        let styles = bundled()
            .iter()
            .map(|style| Style::from_source(style.name, style.source));
        let mut times: Vec<_> = styles
            .map(|style| (restyle(&style, &map_for(&style)), style))
            .collect();
        times.sort_by_key(|(time, _)| *time);
        for (rank, index) in [("slowest", times.len() - 1), ("median", times.len() / 2)] {
            let (time, style) = &times[index];
            bench.row(
                format!(
                    "Restyle {file}, the {rank} bundled style ({})",
                    style.name()
                ),
                *time,
                goal,
            );
        }
        if file == "bunny.ply" {
            let plain = per_vertex(1.0);
            let map = map_for(&plain);
            let length: f64 = map.edges().iter().map(|edge| edge.length).sum();
            let time = restyle(&per_vertex(length as f32 * PASSES / VERTICES), &map);
            bench.row(
                "A Luau shader over 100,000 vertices, with the rest of its style",
                time,
                Against::Goal(Duration::from_millis(50)),
            );
        }
    }
}

fn restyle(style: &Style, map: &ViewMap) -> Duration {
    median(3, || {
        style.draw(map, &Settings::default()).expect("a drawing")
    })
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
