//! The one benchmark: `cargo bench --bench speed -- [--all] [TOPIC...]`.
//!
//! It prints our time for each piece of work beside a peer's, a goal or a yardstick, worst gap
//! first. Of like rows that are met it prints the worst, or with `--all` every one. Real models
//! come from the folder in `DRYPOINT_MODELS`, and a peer's path from its own variable.

mod bench;
mod blender;
mod exact;
mod exploding;
mod families;
mod frame;
mod geometry;
mod gpu;
mod growth;
mod large;
mod motion;
mod precompute;
/// The program's own, so that work timed in this process costs what it does there.
#[path = "../../src/process.rs"]
mod process;
mod reading;
mod reload;
mod render;
mod rtsc;
#[allow(dead_code, reason = "the tests use the rest")]
#[path = "../../tests/cli/running.rs"]
mod running;
mod scans;
mod step;
mod styles;
mod table;
mod tone;
mod window;

use bench::Bench;

type Topic = (&'static str, fn(&mut Bench));

/// It takes minutes, and 6 GiB.
const BY_NAME_ONLY: &str = "large";

const TOPICS: &[Topic] = &[
    ("batches", render::batches),
    ("exact", exact::measure),
    ("exploding", exploding::measure),
    ("families", families::measure),
    ("formats", render::formats),
    ("frame", frame::measure),
    ("geometry", geometry::measure),
    ("gpu", gpu::measure),
    ("growth", growth::measure),
    ("large", large::measure),
    ("motion", motion::measure),
    ("options", render::options),
    ("precompute", precompute::measure),
    ("reading", reading::measure),
    ("reload", reload::measure),
    ("step", step::measure),
    ("styled", exact::styled),
    ("styles", styles::measure),
    ("tone", tone::measure),
    ("window", window::measure),
];

fn main() -> std::process::ExitCode {
    process::set_up();
    let words = std::env::args().skip(1);
    let (flags, wanted): (Vec<_>, Vec<_>) = words.partition(|word| word.starts_with('-'));
    let names: Vec<&str> = TOPICS.iter().map(|topic| topic.0).collect();
    if let Some(unknown) = wanted.iter().find(|word| !names.contains(&word.as_str())) {
        eprintln!(
            "no topic is called '{unknown}'; there are {}",
            names.join(", ")
        );
        return 2.into();
    }
    let mut bench = Bench::new();
    for (name, measure) in TOPICS {
        if wanted.is_empty() && *name != BY_NAME_ONLY || wanted.iter().any(|word| word == name) {
            eprintln!("measuring {name}");
            measure(&mut bench);
        }
    }
    bench.table.print(flags.iter().any(|flag| flag == "--all"));
    0.into()
}
