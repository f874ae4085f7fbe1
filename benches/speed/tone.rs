//! Hatching and stipple: beside an ink drawing, and as the marks grow in number.

use std::time::Duration;

use drypoint_studio::{DrawingOptions, Source, Studio};
use drypoint_styles::{Settings, Style};

use crate::bench::{Against, Bench, median, middle, time};
use crate::scans::DRAGON;

pub fn measure(bench: &mut Bench) {
    if !DRAGON.prepare(bench) {
        return;
    }
    let whole = |style: &str| bench.warm(&format!("render dragon.ply --style {style} -o a.png"));
    let (ink, hatched) = (whole("ink"), whole("hatching"));
    bench.row(
        "A hatched PNG of the dragon",
        hatched,
        Against::within(3.0, "ink", ink),
    );
    let (ink, hatched) = (new_view(bench, "ink"), new_view(bench, "hatching"));
    bench.row(
        "A new hatched view of the dragon",
        hatched,
        Against::within(3.0, "ink", ink),
    );

    // Hatching is cut into dashes, so that its marks grow with its length.
    for (name, marks) in [
        ("dots", "stipple({ spacing = S, tone = 1 })"),
        (
            "dashes",
            "hatch({ spacing = S, tone = 1 }):shade(dashes(S))",
        ),
    ] {
        let (few, many) = if name == "dots" {
            (2.2, 0.68)
        } else {
            (1.6, 0.5)
        };
        let [(few, quick), (many, slow)] = [few, many].map(|spacing| marked(bench, marks, spacing));
        let in_step = quick.mul_f64(many as f64 / few as f64);
        let work = format!("{many} {name} on the dragon, after {few}");
        bench.row(work, slow, Against::within(1.25, "in step", in_step));
    }
}

fn studio(bench: &Bench, options: DrawingOptions) -> Studio {
    Studio::with_cache(options, &bench.path("cache")).expect("sound options")
}

/// The time from one view of a turntable to the next one's strokes.
fn new_view(bench: &Bench, style: &str) -> Duration {
    let mut options = DrawingOptions {
        style: style.into(),
        ..DrawingOptions::default()
    };
    options.camera.turntable = Some(8);
    let studio = studio(bench, options);
    let loaded = studio
        .open(Source::File(bench.path(DRAGON.file)))
        .expect("the model opens");
    let draw = |picture| time(|| studio.engine().draw(&loaded, picture).expect("a drawing"));
    let times: Vec<Duration> = loaded.pictures.iter().map(draw).collect();
    middle(times.into_iter().skip(1))
}

/// How many strokes a layer of `marks` makes with this spacing for `S`, and how long that takes.
fn marked(bench: &Bench, marks: &str, spacing: f32) -> (usize, Duration) {
    let studio = studio(bench, DrawingOptions::default());
    let loaded = studio
        .open(Source::File(bench.path(DRAGON.file)))
        .expect("the model opens");
    let map = studio
        .engine()
        .view_map(&loaded, &loaded.pictures[0].panels[0].view);
    let map = map.expect("a view map");
    let style = Style::from_source(
        "marks",
        &format!("local S = {spacing} layer('a'):{marks}:draw()"),
    );
    let mut count = 0;
    // A first run may or may not find memory that earlier work has left, so the second is timed.
    let taken = median(1, || {
        // Anew, so that no run takes its lines from the last one's cache.
        let settings = Settings {
            time_limit: Duration::from_secs(600),
            memory_limit: 4 << 30,
            ..Settings::default()
        };
        let drawing = style.draw(&map, &settings).expect("a drawing");
        count = drawing.strokes().count();
    });
    (count, taken)
}
