//! From a STEP file to an SVG, beside OpenCASCADE.
//!
//! `DRYPOINT_OCCT_TIMES` names a table of the peer's times, with tabs between the columns `file`,
//! `read_mesh_s` and `hlr_exact_s`. The files are in the folder that `DRYPOINT_CAD` names.

use std::fs;
use std::time::Duration;

use crate::bench::{Against, Bench};

/// In the median. On no file may ours be the slower.
const LEAD: f64 = 5.0;
/// Like the peer, it finds the visible and the hidden lines of an isometric view.
const DRAWING: &str = "--view iso --style technical --hidden dashed -o step.svg";

pub fn measure(bench: &mut Bench) {
    let (Some(table), Some(folder)) = (
        bench.peer("DRYPOINT_OCCT_TIMES"),
        bench.peer("DRYPOINT_CAD"),
    ) else {
        return;
    };
    let table = fs::read_to_string(table).expect("the peer's times can be read");
    let rows: Vec<Vec<&str>> = table
        .lines()
        .map(|line| line.split('\t').collect())
        .collect();
    let column = |name| {
        rows[0]
            .iter()
            .position(|&own| own == name)
            .expect("the table has it")
    };
    // Work that was stopped at a limit counts as that limit, and work that failed as nothing.
    let seconds = |cell: &str| cell.trim_start_matches('>').parse().unwrap_or(0.0);
    let against = |time, lead| Against::Peer {
        name: "OpenCASCADE",
        time,
        lead,
    };
    let mut times = Vec::new();
    bench.group(|bench| {
        for row in &rows[1..] {
            let name = row[column("file")];
            fs::copy(folder.join(name), bench.path("part.step")).expect("the file is there");
            let ours = bench.cold(&format!("render part.step {DRAWING}"));
            let theirs = seconds(row[column("read_mesh_s")]) + seconds(row[column("hlr_exact_s")]);
            let theirs = Duration::from_secs_f64(theirs);
            bench.row(
                format!("STEP to SVG, empty cache, {name}"),
                ours,
                against(theirs, 1.0),
            );
            times.push((theirs.div_duration_f64(ours), ours, theirs));
        }
    });
    times.sort_by(|a, b| a.0.total_cmp(&b.0));
    if let Some(&(_, ours, theirs)) = times.get(times.len().saturating_sub(1) / 2) {
        bench.row(
            "STEP to SVG, empty cache, the median file",
            ours,
            against(theirs, LEAD),
        );
    }
}
