//! The one benchmark: `cargo bench --bench speed -- [TOPIC...]`.
//!
//! It prints our time for each piece of work beside a peer's or a goal, worst gap first. Real
//! models come from the folder in `DRYPOINT_MODELS`, and a peer's path from its own variable.

mod bench;
mod exact;
mod frame;
mod geometry;
mod precompute;
mod reading;
mod reload;
mod render;
mod rtsc;
mod scans;
mod styles;

use bench::Bench;

type Topic = (&'static str, fn(&mut Bench));

/// A module for each.
const TOPICS: &[Topic] = &[
    ("exact", exact::measure),
    ("frame", frame::measure),
    ("geometry", geometry::measure),
    ("precompute", precompute::measure),
    ("reading", reading::measure),
    ("render", render::measure),
    ("reload", reload::measure),
    ("styles", styles::measure),
];

fn main() -> std::process::ExitCode {
    let wanted = std::env::args().skip(1);
    let wanted: Vec<String> = wanted.filter(|word| !word.starts_with('-')).collect();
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
        if wanted.is_empty() || wanted.iter().any(|word| word == name) {
            eprintln!("measuring {name}");
            measure(&mut bench);
        }
    }
    bench.print();
    0.into()
}
