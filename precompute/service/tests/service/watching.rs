//! Everything that editors do to files. Each test runs on events and again on polling.

use std::fs::{self, File};
use std::io::Write;
use std::path::{Path, PathBuf};
use std::sync::mpsc::{self, Receiver};
use std::thread::sleep;
use std::time::Duration;

use drypoint_service::{Notice, WatchOptions, Watcher};
use tempfile::TempDir;

/// Only a failing test waits so long.
const PATIENCE: Duration = Duration::from_secs(30);
const MODES: [Option<Duration>; 2] = [None, Some(Duration::from_millis(10))];

/// A watcher that reports "name: contents". A file that holds "see NAME" has that side file.
struct Rig {
    folder: TempDir,
    heard: Receiver<String>,
    _watcher: Watcher,
}

impl Rig {
    fn new(poll: Option<Duration>, root: &str, prepare: impl FnOnce(&Path)) -> Self {
        let folder = TempDir::new().unwrap();
        prepare(folder.path());
        let (tell, heard) = mpsc::channel();
        let top = folder.path().to_owned();
        let name = move |path: &Path| path.strip_prefix(&top).unwrap().display().to_string();
        let handler = move |notice: Notice| {
            let line = match notice {
                Notice::Changed(change) => {
                    let read = |path: &Path| fs::read_to_string(path).unwrap_or_default();
                    let mut text = read(&change.path);
                    if let Some(side) = text.strip_prefix("see ") {
                        let side = change.path.with_file_name(side);
                        text = read(&side);
                        change.depend_on(vec![side]);
                    }
                    if text == "slow" {
                        _ = tell.send("begun".into());
                        while !change.cancel.is_requested() {
                            sleep(Duration::from_millis(5));
                        }
                    }
                    format!("{}: {text}", name(&change.path))
                }
                Notice::Removed(path) => format!("{} is gone", name(path)),
                Notice::Trouble(error) => error.to_string(),
            };
            _ = tell.send(line);
        };
        let options = WatchOptions {
            poll,
            ..WatchOptions::default()
        };
        Self {
            _watcher: Watcher::start(&[folder.path().join(root)], options, handler).unwrap(),
            folder,
            heard,
        }
    }

    /// Watches `root`, where `file` is found.
    fn on(poll: Option<Duration>, root: &str, file: &str) -> Self {
        let rig = Self::new(poll, root, |top| write(&top.join(file), "first"));
        rig.expect(&format!("{file}: first"));
        rig
    }

    fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    fn next(&self) -> String {
        self.heard.recv_timeout(PATIENCE).expect("a notice")
    }

    /// Other notices may come first.
    #[track_caller]
    fn expect(&self, line: &str) {
        let mut others = Vec::new();
        while let Ok(heard) = self.heard.recv_timeout(PATIENCE) {
            if heard == line {
                return;
            }
            others.push(heard);
        }
        panic!("no {line:?}, only {others:?}");
    }

    #[track_caller]
    fn save(&self, name: &str, text: &str, heard_as: &str) {
        write(&self.path(name), text);
        self.expect(&format!("{heard_as}: {text}"));
    }
}

fn write(path: &Path, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

#[test]
fn saves_in_place_by_rename_and_by_recreation() {
    for (poll, root) in MODES
        .into_iter()
        .flat_map(|poll| [(poll, "d/a.obj"), (poll, "d")])
    {
        let rig = Rig::on(poll, root, "d/a.obj");
        for round in 0..2 {
            rig.save("d/a.obj", &format!("in place {round}"), "d/a.obj");
            write(&rig.path("d/a.tmp"), "renamed");
            fs::rename(rig.path("d/a.tmp"), rig.path("d/a.obj")).unwrap();
            rig.expect("d/a.obj: renamed");
            fs::remove_file(rig.path("d/a.obj")).unwrap();
            rig.save("d/a.obj", "made anew", "d/a.obj");
        }
        fs::remove_file(rig.path("d/a.obj")).unwrap();
        rig.expect("d/a.obj is gone");
        rig.save("d/a.obj", "back", "d/a.obj");
    }
}

#[test]
fn folders_are_removed_and_moved() {
    for (poll, root) in MODES
        .into_iter()
        .flat_map(|poll| [(poll, "p/q/a.obj"), (poll, "p/q")])
    {
        let rig = Rig::on(poll, root, "p/q/a.obj");
        fs::remove_dir_all(rig.path("p")).unwrap();
        rig.expect("p/q/a.obj is gone");
        rig.save("p/q/a.obj", "rebuilt", "p/q/a.obj");
        fs::remove_dir_all(rig.path("p/q")).unwrap();
        rig.save("p/q/a.obj", "rebuilt at once", "p/q/a.obj");
        fs::rename(rig.path("p"), rig.path("old")).unwrap();
        rig.save("p/q/a.obj", "in a new folder", "p/q/a.obj");
        rig.save("p/q/a.obj", "and again", "p/q/a.obj");
    }
}

#[test]
fn a_tree_gains_files_and_folders_but_no_strays() {
    for poll in MODES {
        let rig = Rig::on(poll, "tree", "tree/a.obj");
        for stray in [
            "tree/notes.txt",
            "tree/.git/b.obj",
            "tree/._a.obj",
            "beside.obj",
        ] {
            write(&rig.path(stray), "stray");
        }
        write(&rig.path("tree/x/y/z/b.stl"), "deep");
        assert_eq!(rig.next(), "tree/x/y/z/b.stl: deep");
        write(&rig.path("outside/in/c.ply"), "moved in");
        fs::rename(rig.path("outside"), rig.path("tree/inside")).unwrap();
        rig.expect("tree/inside/in/c.ply: moved in");
        rig.save("tree/inside/in/c.ply", "saved", "tree/inside/in/c.ply");
    }
}

#[cfg(unix)]
#[test]
fn links_are_followed_and_may_be_turned() {
    use std::os::unix::fs::symlink;
    for (poll, root) in MODES
        .into_iter()
        .flat_map(|poll| [(poll, "d/link.obj"), (poll, "d")])
    {
        let rig = Rig::new(poll, root, |top| {
            write(&top.join("v1/a.obj"), "one");
            write(&top.join("v2/a.obj"), "two");
            fs::create_dir(top.join("d")).unwrap();
            symlink("v1", top.join("current")).unwrap();
            symlink("../current/a.obj", top.join("d/link.obj")).unwrap();
        });
        rig.expect("d/link.obj: one");
        rig.save("d/link.obj", "through the link", "d/link.obj");
        rig.save("v1/a.obj", "at its end", "d/link.obj");
        symlink("v2", rig.path("next")).unwrap();
        fs::rename(rig.path("next"), rig.path("current")).unwrap();
        rig.expect("d/link.obj: two");
        fs::remove_file(rig.path("v2/a.obj")).unwrap();
        rig.expect("d/link.obj is gone");
        rig.save("v2/a.obj", "back", "d/link.obj");
    }
}

#[test]
fn side_files_are_watched_too() {
    for poll in MODES {
        let rig = Rig::new(poll, "a.obj", |top| {
            write(&top.join("a.obj"), "see data/a.bin")
        });
        rig.expect("a.obj: ");
        rig.save("data/a.bin", "made", "a.obj");
        rig.save("data/a.bin", "changed", "a.obj");
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_slow_save_is_announced_only_when_whole() {
    let rig = Rig::on(None, "a.obj", "a.obj");
    let mut file = File::create(rig.path("a.obj")).unwrap();
    for piece in ["one ", "two ", "three"] {
        sleep(Duration::from_millis(250));
        file.write_all(piece.as_bytes()).unwrap();
    }
    drop(file);
    assert_eq!(rig.next(), "a.obj: one two three");
    // Reading is no save.
    fs::read(rig.path("a.obj")).unwrap();
    assert!(rig.heard.recv_timeout(Duration::from_millis(300)).is_err());
}

#[test]
fn a_save_cancels_stale_work_and_waits_for_no_other() {
    for poll in MODES {
        let rig = Rig::new(poll, "d", |top| write(&top.join("d/big.obj"), "slow"));
        rig.expect("begun");
        rig.save("d/small.obj", "quick", "d/small.obj");
        write(&rig.path("d/big.obj"), "newer");
        let mut lines = [rig.next(), rig.next()];
        lines.sort();
        assert_eq!(lines, ["d/big.obj: newer", "d/big.obj: slow"]);
    }
}
