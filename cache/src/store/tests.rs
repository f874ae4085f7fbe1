use std::cell::Cell;

use glam::{DAffine3, DVec3};

use super::*;
use crate::{Instance, KeyHasher, Model, Part, Saliency};

fn key(number: u32) -> EntryKey {
    KeyHasher::new("test").with(&[number]).finish()
}

fn ramp(count: usize) -> Saliency {
    let values = (0..count).map(|index| index as f32).collect();
    Saliency { values }
}

fn store(limit: u64) -> (tempfile::TempDir, Store) {
    let folder = tempfile::tempdir().unwrap();
    let store = Store::new(folder.path().join("store"), limit);
    (folder, store)
}

fn age(path: &Path, hours: u64) {
    let time = SystemTime::now() - Duration::from_secs(3600 * hours);
    File::open(path).unwrap().set_modified(time).unwrap();
}

#[test]
fn arrays_come_back_whole_and_outlive_their_entries() {
    let (_folder, store) = store(u64::MAX);
    for count in [0, 3, 100_000] {
        store.put(key(0), &ramp(count)).unwrap();
        let read: Saliency = store.get(key(0)).unwrap();
        store.put(key(0), &ramp(1)).unwrap();
        store.clean().unwrap();
        assert_eq!(*read.values, *ramp(count).values);
    }
}

impl Stage for Model {
    const NAME: &str = "scene";
}

#[test]
fn a_scene_is_stored_without_its_stages() {
    let (_folder, store) = store(u64::MAX);
    let transform = DAffine3::from_translation(DVec3::new(1e9, 0.1, -3.0));
    let model = Model {
        parts: vec![Part {
            key: key(7),
            lod_meshes: [(crate::Lod::FULL, Default::default())].into(),
            ..Part::default()
        }],
        instances: vec![Instance {
            nodes: vec![0],
            is_transparent: false,
            name: "bolt".into(),
            part: 0,
            transform,
        }],
        ..Model::default()
    };
    store.put(key(0), &model).unwrap();
    let read: Model = store.get(key(0)).unwrap();
    assert_eq!(read.instances[0].transform, transform);
    assert_eq!(read.parts[0].key, key(7));
    assert!(read.parts[0].lod_meshes.is_empty());
}

#[test]
fn damage_to_any_byte_is_noticed_and_mended() {
    let (_folder, store) = store(u64::MAX);
    store.put(key(0), &ramp(9)).unwrap();
    let entry = store.entries().unwrap().remove(0);
    let whole = fs::read(&entry.path).unwrap();
    for index in 0..whole.len() {
        let mut flipped = whole.clone();
        flipped[index] ^= 1;
        for damaged in [&flipped[..], &whole[..index]] {
            fs::write(&entry.path, damaged).unwrap();
            assert!(store.get::<Saliency>(key(0)).is_none(), "byte {index}");
            assert!(entry.verify().is_err());
        }
    }
    store.put(key(0), &ramp(9)).unwrap();
    entry.verify().unwrap();
}

#[test]
fn an_entry_under_another_name_is_refused() {
    let (_folder, store) = store(u64::MAX);
    store.put(key(0), &ramp(9)).unwrap();
    let [from, to] = [0, 1].map(|number| store.entry_path(key(number), Saliency::NAME));
    fs::rename(from, to).unwrap();
    assert!(store.get::<Saliency>(key(1)).is_none());
}

#[test]
fn the_least_recently_used_goes_first() {
    let (_folder, store) = store(14_000);
    for number in 0..3 {
        store.put(key(number), &ramp(1000)).unwrap();
        let path = store.entry_path(key(number), Saliency::NAME);
        age(&path, 9 - u64::from(number));
    }
    let is_kept = |number| store.get::<Saliency>(key(number)).is_some();
    assert!(is_kept(0));
    store.put(key(3), &ramp(1000)).unwrap();
    store.put(key(4), &ramp(4000)).unwrap();
    assert_eq!(
        [0, 1, 2, 3, 4].map(is_kept),
        [true, false, true, true, false]
    );
}

#[test]
fn a_lock_has_one_holder() {
    let (_folder, store) = store(u64::MAX);
    let held = Cell::new(store.lock(key(0), || false));
    assert!(store.lock(key(0), || false).is_none());
    assert!(store.lock(key(1), || false).is_some());
    assert!(store.lock(key(0), || held.take().is_some()).is_some());
}

#[test]
fn leftovers_go_and_other_files_stay() {
    let (_folder, store) = store(u64::MAX);
    store.put(key(0), &ramp(1)).unwrap();
    let leftover = store
        .work_folder()
        .join(format!("{}.x.{UNFINISHED}", key(1)));
    let others = [store.work_folder(), store.entries_folder()].map(|in_| in_.join("notes.txt"));
    for path in others.iter().chain([&leftover]) {
        fs::write(path, "text").unwrap();
        age(path, 1);
    }
    store.put(key(2), &ramp(1)).unwrap();
    assert!(!leftover.exists());
    assert_eq!(store.clean().unwrap().len(), 2);
    assert!(others.iter().all(|path| path.exists()));
}
