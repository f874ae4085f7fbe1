//! Each family of lines, in a live frame and as exact strokes. None should cost more by itself
//! than the usual ones do together.

use drypoint_cache::{LineKind, LineKinds};

use crate::bench::{Against, Bench};
use crate::scans::{ARMADILLO, CROWD, LARGE};

/// For the noise between two runs of the same work.
const SLACK: f64 = 1.1;

pub fn measure(bench: &mut Bench) {
    // A scan has the families that follow curvature, and machined parts have the others.
    for (scan, is_scan) in [(ARMADILLO, true), (LARGE, true), (CROWD, false)] {
        if !scan.prepare(bench) {
            continue;
        }
        let (file, title) = (scan.file, scan.title);
        let families = LineKind::ALL.into_iter().filter(|&kind| {
            kind == LineKind::Contour || LineKinds::CURVATURE.contains(kind) == is_scan
        });
        let frame = |bench: &Bench, lines: &str| bench.frame(&format!("{file} --frames 5 {lines}"));
        let strokes = |bench: &Bench, lines: &str| {
            bench.warm(&format!("render {file} --style plain {lines} -o a.json"))
        };
        let mut each = |work, usual, measure: &dyn Fn(&Bench, &str) -> _| {
            let against = Against::within(SLACK, "the usual families", measure(bench, usual));
            bench.group(|bench| {
                for name in families.clone().map(LineKind::name) {
                    let ours = measure(bench, &format!("--lines {name}"));
                    bench.row(format!("{work}, `{name}` alone: {title}"), ours, against);
                }
            });
        };
        each("Frame", "", &frame);
        let curved = "--lines contour,crease,suggestive,ridge,valley";
        each("Strokes", if is_scan { curved } else { "" }, &strokes);
    }
}
