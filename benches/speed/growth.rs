//! Ten times the triangles may cost twelve times the time and memory: in the view map, the
//! surfaces, the styles and the writers.

use glam::UVec3;

use crate::bench::{Against, Bench};
use crate::scans::{ARMADILLO, CROWD, Scan, instanced, refined};

const WORK: [&str; 6] = [
    "--style plain -o a.svg",
    "--style plain -o a.pdf -o a.dxf -o a.json",
    "--style plain --hidden dashed -o a.svg",
    "--style plain --fill --normals n.png -o a.svg",
    "--style plain --plot -o a.svg",
    "--style technical -o a.svg",
];

const FINE: Scan = Scan {
    title: "armadillo, refined (1.4M triangles)",
    file: "armadillo-refined.ply",
    make: |path| refined(path, 2),
    ..ARMADILLO
};

const THRONG: Scan = Scan {
    title: "2,000 connecting rods (13M triangles)",
    file: "throng.glb",
    make: |path| instanced(path, UVec3::new(20, 10, 10)),
    ..CROWD
};

pub fn measure(bench: &mut Bench) {
    for (small, large, times, name) in [
        (ARMADILLO, FINE, 16.0, "a sixteenth of them"),
        (CROWD, THRONG, 10.0, "a tenth of them"),
    ] {
        if !(small.prepare(bench) && large.prepare(bench)) {
            continue;
        }
        let lines = |work| [&small, &large].map(|scan| format!("render {} {work}", scan.file));
        bench.group(|bench| {
            for work in WORK {
                let [less, more] = lines(work).map(|line| bench.warm(&line));
                let work = format!("Growth in time, `{work}`: {}", large.title);
                bench.row(work, more, Against::within(1.2 * times, name, less));
            }
        });
        bench.group(|bench| {
            for work in WORK {
                if let [Some(less), Some(more)] = lines(work).map(|line| bench.peak(&line)) {
                    let work = format!("Growth in memory, `{work}`: {}", large.title);
                    bench.table.memory(work, more, (1.2 * times, name, less));
                }
            }
        });
    }
}
