//! Frames of a skinned mesh of 200,000 triangles, beside views of it at rest and beside Line Art.

use drypoint_samples::{Encoding, FINE_EDGE, caterpillar_glb, write_ply};

use crate::bench::{Against, Bench};
use crate::blender::LINE_ART;
use crate::exact::each_view;
use crate::scans::one_mesh;

/// What both draw.
const EXACT: &str = "--style plain --lines contour,crease,border";
/// The clip is two seconds long.
const FPS: u32 = 24;
const FRAMES: u32 = 2 * FPS;
const CAMERA: &str = "--eye=95,-95,60 --target=36,0,12 --up=0,0,1 --fov=30";

pub fn measure(bench: &mut Bench) {
    let write = |name, bytes| std::fs::write(bench.path(name), bytes).expect("the folder is ours");
    write("skinned.glb", caterpillar_glb(FINE_EDGE));
    let mesh = one_mesh(&bench.path("skinned.glb"));
    write("mesh.ply", write_ply(&mesh, Encoding::Binary));
    let subject = format!("{} skinned triangles", mesh.triangles.len());
    let frame = |bench: &Bench, look: &str, format: &str| {
        let line = format!("render skinned.glb {look} {CAMERA} --fps {FPS}");
        each_view(
            bench,
            &format!("{line} -o views/{{frame}}.{format}"),
            FRAMES,
        )
    };

    let still = format!("render skinned.glb {CAMERA} --turntable {FRAMES} -o views/{{view}}.png");
    let still = each_view(bench, &still, FRAMES);
    bench.row(
        format!("A deforming frame in `ink`, to PNG: {subject}"),
        frame(bench, "", "png"),
        Against::within(2.0, "a still one", still),
    );

    // Line Art is timed on the mesh at rest, and is not charged for posing it.
    let theirs = LINE_ART.draw(bench, "mesh.ply", [(); 3].map(|()| CAMERA.to_owned()));
    let peer = |(time, _)| Against::Peer {
        name: LINE_ART.name,
        time,
        lead: 10.0,
    };
    bench.row(
        format!("Exact strokes for a deforming frame, to JSON: {subject}"),
        frame(bench, EXACT, "json"),
        theirs.map_or(Against::Nothing, peer),
    );
}
