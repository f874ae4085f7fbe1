//! Strokes for a new view, beside Blender's: exact ones beside Line Art, and styled ones with
//! curvature lines beside Freestyle. Our time is a turntable's whole process, files included, over
//! its views. Theirs is the line work alone.

use std::f64::consts::TAU;
use std::time::Duration;

use glam::{DQuat, DVec3};

use crate::bench::{Against, Bench, middle, run, time};
use crate::blender::{Engine, FREESTYLE, LINE_ART};
use crate::scans::{centre_and_diagonal, one_mesh, refined};

/// What both draw. Line Art's contours follow the mesh's edges, where ours are smooth as well.
const EXACT: &str = "--style plain --lines contour,crease,border --crease-angle 45";
/// Freestyle only chains its lines, where this style shades them too.
const STYLED: &str =
    "--style brush --lines contour,crease,border,suggestive,ridge,valley --crease-angle 45";

pub fn measure(bench: &mut Bench) {
    for (name, subdivisions, views) in [
        ("bunny.ply", 0, 360),
        ("nefertiti.obj", 0, 360),
        ("bunny.ply", 2, 120),
        ("2CylinderEngine.glb", 0, 36),
        ("galleon.glb", 0, 12),
    ] {
        let Some(race) = Race::new(bench, &LINE_ART, name, subdivisions) else {
            continue;
        };
        let (subject, turntable) = (&race.subject, race.turntable(EXACT, views));
        let work = format!("Exact strokes for a new view, to JSON: {subject}");
        bench.row(
            work,
            each_view(bench, &turntable, views),
            race.against(30.0),
        );
        if subdivisions == 0 {
            continue;
        }
        if let (Some(ours), Some((_, theirs))) = (bench.peak(&turntable), race.theirs) {
            let work = format!("Exact strokes, peak memory: {subject}");
            bench.table.memory(work, ours, (0.5, LINE_ART.name, theirs));
        }
        let single = format!("render mesh.ply --style plain {} -o a.svg", race.camera);
        let work = format!("File to plain SVG, whole process, empty cache: {subject}");
        bench.row(work, bench.cold(&single), race.against(2.0));
    }
}

pub fn styled(bench: &mut Bench) {
    const VIEWS: u32 = 48;
    for name in ["bunny.ply", "nefertiti.obj"] {
        if let Some(race) = Race::new(bench, &FREESTYLE, name, 0) {
            let work = "Styled strokes with curvature lines for a new view, to JSON";
            let ours = each_view(bench, &race.turntable(STYLED, VIEWS), VIEWS);
            let work = format!("{work}: {}", race.subject);
            bench.row(work, ours, race.against(20.0));
        }
    }
}

/// Into a new folder each time: replacing a file waits for the disk, which the peers never do.
pub fn each_view(bench: &Bench, turntable: &str, views: u32) -> Duration {
    let once = || {
        let taken = time(|| run(&mut bench.drypoint(turntable)));
        std::fs::remove_dir_all(bench.path("views")).expect("the views are ours");
        taken
    };
    once();
    middle([once(), once(), once()]) / views
}

/// A model in `mesh.ply`, and how a peer fared on it from three sides.
struct Race {
    subject: String,
    /// The first of those sides, in the words that both programs take.
    camera: String,
    peer: &'static str,
    theirs: Option<(Duration, u64)>,
}

impl Race {
    fn new(bench: &mut Bench, peer: &Engine, name: &str, subdivisions: u32) -> Option<Self> {
        let file = refined(&bench.model(name)?, subdivisions);
        std::fs::write(bench.path("mesh.ply"), file).expect("the scratch folder takes a model");
        let mesh = one_mesh(&bench.path("mesh.ply"));
        let (centre, diagonal) = centre_and_diagonal(&mesh);
        let camera = |turns: f64| {
            let away = DQuat::from_rotation_y(turns * TAU) * DVec3::new(0.9, 0.6, 1.3) * diagonal;
            let list = |DVec3 { x, y, z }| format!("{x},{y},{z}");
            let (eye, target) = (list(centre + away), list(centre));
            format!("--eye={eye} --target={target} --up=0,1,0 --fov=30")
        };
        Some(Self {
            subject: format!("{name}, {} triangles", mesh.triangles.len()),
            camera: camera(0.0),
            peer: peer.name,
            theirs: peer.draw(bench, "mesh.ply", [0.0, 1.0 / 3.0, 2.0 / 3.0].map(camera)),
        })
    }

    fn turntable(&self, look: &str, views: u32) -> String {
        let camera = &self.camera;
        format!("render mesh.ply {look} {camera} --turntable {views} -o views/{{view}}.json")
    }

    fn against(&self, lead: f64) -> Against {
        let name = self.peer;
        let peer = |(time, _)| Against::Peer { name, time, lead };
        self.theirs.map_or(Against::Nothing, peer)
    }
}
