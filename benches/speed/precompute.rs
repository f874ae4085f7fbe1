//! `drypoint precompute` from an empty cache, saliency and the writing of entries included,
//! beside rtsc's start-up, which has neither.

use crate::bench::{Against, Bench, middle, run, time};
use crate::rtsc::Rtsc;
use crate::scans::{DRAGON, LARGE};

const RUNS: usize = 11;

pub fn measure(bench: &mut Bench) {
    let rtsc = Rtsc::find(bench);
    for scan in [DRAGON, LARGE] {
        if !scan.prepare(bench) {
            continue;
        }
        // In turns, so that a busy spell falls on both.
        let (mut ours, mut theirs) = (Vec::new(), Vec::new());
        for _ in 0..RUNS {
            bench.empty_cache();
            ours.push(time(|| run(bench.drypoint("precompute").arg(scan.file))));
            let model = bench.path(scan.file);
            theirs.extend(rtsc.as_ref().map(|rtsc| rtsc.open(&model).start_up));
        }
        let against = match rtsc {
            Some(_) => Against::Peer {
                name: "rtsc's start-up",
                time: middle(theirs),
                lead: 2.5,
            },
            None => Against::Nothing,
        };
        let work = format!("Precompute, whole process, empty cache: {}", scan.title);
        bench.row(work, middle(ours), against);
    }
}
