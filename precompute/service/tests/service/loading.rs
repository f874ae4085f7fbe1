//! What the loader makes, finds and refuses to trust.

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::sync::Barrier;
use std::thread;

use drypoint_cache::{Level, Lod, Model, Needs, Store};
use drypoint_import::{RawInstance, RawScene};
use drypoint_samples::{Encoding, sphere, torus, write_obj, write_ply};
use drypoint_service::{Cancel, Job, LoadError, Loader, Params, is_fulfilled};
use glam::{DAffine3, DVec3};
use tempfile::TempDir;

const PARAMS: Params = Params { crease_angle: None };

struct Desk(TempDir);

impl Desk {
    fn new() -> Self {
        Self(TempDir::new().unwrap())
    }

    fn write(&self, name: &str, bytes: impl AsRef<[u8]>) -> PathBuf {
        let path = self.0.path().join(name);
        fs::write(&path, bytes).unwrap();
        path
    }

    fn ring(&self) -> PathBuf {
        self.write(
            "ring.ply",
            write_ply(&torus(2.0, 0.7, 96, 48), Encoding::Binary),
        )
    }

    fn loader(&self) -> Loader {
        Loader::new(Store::new(self.0.path().join("cache"), u64::MAX))
    }

    /// As a new process would. Gives the stages that had work too, and the entries made.
    fn prepare(&self, path: &Path) -> (Model, Vec<&'static str>, usize) {
        let loader = self.loader();
        let mut job = loader.job(Cancel::default());
        let model = prepare(&mut job, path);
        let stages = job.work.iter().map(|work| work.stage).collect();
        (model, stages, job.entries_made())
    }
}

fn prepare(job: &mut Job, path: &Path) -> Model {
    let mut model = job.open(path, &PARAMS).unwrap();
    let needs = Needs {
        intersections: true,
        lod_meshes: [Lod::FULL, Lod(-10)]
            .map(|lod| ((0, lod), [Level(-6)].into()))
            .into(),
    };
    job.fulfil(&mut model, &needs).unwrap();
    assert!(is_fulfilled(&model, &needs));
    model
}

fn quad(reach: u32) -> String {
    format!("v 0 0 0\nv {reach} 0 0\nv 1 1 0\nv 0 1 0\nf 1 2 3 4\n")
}

fn assert_same(a: &Model, b: &Model) {
    assert!(format!("{a:?}") == format!("{b:?}"), "the models differ");
}

#[test]
fn a_warm_open_gives_the_same_model_with_no_work() {
    let desk = Desk::new();
    let path = desk.ring();
    let (cold, stages, _) = desk.prepare(&path);
    assert!(stages.contains(&"read") && !cold.parts[0].lod_meshes[&Lod(-10)].shapes.is_empty());
    let (warm, stages, made) = desk.prepare(&path);
    assert_eq!((stages, made), (vec!["cache", "cache"], 0));
    assert_same(&cold, &warm);
}

#[test]
fn the_same_bytes_saved_again_are_not_parsed() {
    let desk = Desk::new();
    desk.prepare(&desk.ring());
    assert!(!desk.prepare(&desk.ring()).1.contains(&"read"));
}

#[test]
fn a_save_is_seen_though_it_keeps_the_size_and_the_time() {
    let desk = Desk::new();
    let path = desk.write("a.obj", quad(1));
    let time = path.metadata().unwrap().modified().unwrap();
    let loader = desk.loader();
    for round in 0..60 {
        let reach = 1 + round % 9;
        desk.write("a.obj", quad(reach));
        File::open(&path).unwrap().set_modified(time).unwrap();
        let model = loader.open(&path, &PARAMS).unwrap();
        assert_eq!(model.report.bounds[1].x, f64::from(reach));
        if round % 3 == 0 {
            loader.flush().unwrap();
        }
    }
}

#[test]
fn side_files_count_when_they_come_change_and_go() {
    let desk = Desk::new();
    let path = desk.write("a.obj", format!("mtllib a.mtl\nusemtl m\n{}", quad(1)));
    let red = || {
        desk.prepare(&path).0.materials[0]
            .color
            .map(|color| color[0].round())
    };
    assert_eq!(red(), None);
    desk.write("a.mtl", "newmtl m\nKd 1 0 0\n");
    assert_eq!(red(), Some(1.0));
    let side = desk.write("a.mtl", "newmtl m\nKd 0 1 0\n");
    assert_eq!(red(), Some(0.0));
    fs::remove_file(side).unwrap();
    assert_eq!(red(), None);
}

#[test]
fn each_crease_angle_has_its_own_entry() {
    let desk = Desk::new();
    let path = desk.write("ball.obj", write_obj(&sphere(1.0, 1)));
    for (angle, has_creases) in [(5.0, true), (80.0, false), (5.0, true)] {
        let crease_angle = Some(angle);
        let model = desk.loader().open(&path, &Params { crease_angle }).unwrap();
        assert_eq!(
            !model.parts[0].geometry.lines.points.is_empty(),
            has_creases
        );
    }
}

#[test]
fn any_entry_may_be_damaged_or_missing() {
    let desk = Desk::new();
    let path = desk.ring();
    let (whole, ..) = desk.prepare(&path);
    let entries = desk.loader().store().unwrap().entries().unwrap();
    assert!(entries.len() >= 5);
    for entry in &entries {
        let mut bytes = fs::read(&entry.path).unwrap();
        bytes[entry.bytes as usize / 2] ^= 0x40;
        fs::write(&entry.path, bytes).unwrap();
        assert_same(&desk.prepare(&path).0, &whole);
        entry.verify().unwrap();
        entry.remove().unwrap();
        assert_same(&desk.prepare(&path).0, &whole);
    }
}

#[test]
fn a_cache_that_takes_nothing_stops_nothing() {
    let desk = Desk::new();
    let path = desk.ring();
    let (whole, ..) = desk.prepare(&path);
    // Not even root can make a folder below a file.
    let blocked = Loader::new(Store::new(path.join("cache"), u64::MAX));
    assert_same(&prepare(&mut blocked.job(Cancel::default()), &path), &whole);
    assert!(blocked.flush().is_err());
    let full = Loader::new(Store::new(desk.0.path().join("full"), 0));
    assert_same(&prepare(&mut full.job(Cancel::default()), &path), &whole);
}

#[test]
fn an_edit_to_one_part_builds_one() {
    let assembly = |last_radius| RawScene {
        meshes: [1.0, 1.5, last_radius]
            .map(|radius| sphere(radius, 2))
            .into(),
        instances: (0..3)
            .map(|mesh| RawInstance {
                name: format!("ball {mesh}"),
                parent: None,
                mesh,
                transform: DAffine3::from_translation(DVec3::X * 9.0 * mesh as f64),
            })
            .collect(),
        ..RawScene::default()
    };
    let desk = Desk::new();
    for (radius, built) in [(2.5, 3), (2.5, 0), (3.5, 1)] {
        let loader = desk.loader();
        let mut job = loader.job(Cancel::default());
        job.open_scene(assembly(radius), &PARAMS).unwrap();
        assert_eq!(job.parts_built, built);
    }
}

#[test]
fn loaders_that_start_together_make_each_entry_once() {
    let alone = Desk::new();
    let (.., needed) = alone.prepare(&alone.ring());
    let desk = Desk::new();
    let (path, start) = (desk.ring(), Barrier::new(4));
    let made: usize = thread::scope(|scope| {
        let run = || {
            start.wait();
            desk.prepare(&path).2
        };
        let threads = [(); 4].map(|()| scope.spawn(run));
        threads
            .into_iter()
            .map(|thread| thread.join().unwrap())
            .sum()
    });
    assert_eq!(made, needed);
}

#[test]
fn a_cancelled_job_stops_and_a_panic_is_an_error() {
    let desk = Desk::new();
    let (loader, cancel) = (desk.loader(), Cancel::default());
    let cancel_in_time = |stage| {
        if stage == "geometry" {
            cancel.request();
        }
    };
    let mut job = loader.job(cancel.clone());
    job.progress = Some(&cancel_in_time);
    assert!(matches!(
        job.open(&desk.ring(), &PARAMS),
        Err(LoadError::Cancelled)
    ));
    assert_eq!(job.entries_made(), 0);
    let error = job.apart::<()>(|_| panic!("oh no")).unwrap_err();
    assert!(error.to_string().contains("oh no"));
}
