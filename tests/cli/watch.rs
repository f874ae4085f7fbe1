//! The daemon as a process. Each kind of save is tested on the watcher itself, in its crate.

use std::fs;

use drypoint_samples::{torus, write_obj};

use crate::running::Running;
use crate::support::{Sandbox, box_obj};

fn cube(side: f64) -> String {
    box_obj([0.0; 3], [side; 3])
}

#[test]
fn it_keeps_a_tree_fresh_until_it_is_told_to_stop() {
    for (line, signal) in [("watch tree", "INT"), ("watch --poll=0.05 tree", "TERM")] {
        let sandbox = Sandbox::new();
        sandbox.write(
            "tree/a.obj",
            format!("mtllib a.mtl\nusemtl m\n{}", cube(1.0)),
        );
        let mut daemon = Running::start(&mut sandbox.command(line));
        daemon.wait_for("found tree/a.obj: 12 triangles");
        sandbox.write("tree/new/b.obj", "v 0 0 0\nf 1 2 3\n");
        daemon.wait_for("error: tree/new/b.obj, line 2");
        sandbox.write("tree/new/b.obj", cube(2.0));
        daemon.wait_for("saved tree/new/b.obj: 12 triangles");
        sandbox.ok("precompute tree/new/b.obj").said("up to date");
        sandbox.write("tree/new/b.obj", cube(2.0));
        daemon.wait_for("saved tree/new/b.obj: up to date");
        sandbox.write("tree/a.mtl", "newmtl m\n");
        daemon.wait_for("saved tree/a.obj");
        fs::remove_dir_all(sandbox.path("tree/new")).unwrap();
        daemon.wait_for("removed tree/new/b.obj");
        daemon.signal(signal);
        daemon.wait_for("stopped");
        daemon.succeeds();
    }
}

#[test]
fn it_idles_and_then_survives_an_overflow() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a/tree/a.obj", cube(1.0));
    let daemon = Running::start(&mut sandbox.command("watch in/a/tree"));
    daemon.wait_for("found");
    assert!(daemon.busyness() <= 1);

    daemon.signal("STOP");
    let room = fs::read_to_string("/proc/sys/fs/inotify/max_queued_events").unwrap();
    let mut files = ["x", "y"].map(|name| sandbox.path("in/a/tree").join(name));
    fs::write(&files[0], "").unwrap();
    for _ in 0..room.trim().parse::<usize>().unwrap() / 2 + 100 {
        fs::rename(&files[0], &files[1]).unwrap();
        files.reverse();
    }
    sandbox.write("in/a/tree/unheard/b.obj", cube(2.0));
    daemon.signal("CONT");
    daemon.wait_for("b.obj: 12 triangles");
    sandbox.write("in/a/tree/unheard/b.obj", cube(2.0) + &cube(3.0));
    daemon.wait_for("b.obj: 24 triangles");
}

#[test]
fn it_goes_on_when_the_disk_takes_no_more() {
    let sandbox = Sandbox::new();
    sandbox.write("a.obj", write_obj(&torus(2.0, 1.0, 64, 32)));
    // With this limit, a write beyond a few kilobytes fails as on a full disk.
    let script = "trap '' XFSZ; ulimit -f 16; exec \"$0\" watch a.obj";
    let drypoint = env!("CARGO_BIN_EXE_drypoint");
    let daemon = Running::start(sandbox.program("sh").args(["-c", script, drypoint]));
    daemon.wait_for("warning: cannot write to the cache");
    daemon.wait_for("found a.obj");
    sandbox.write("a.obj", cube(1.0));
    daemon.wait_for("saved a.obj: 12 triangles");
    sandbox.ok("cache verify");
    sandbox.ok("precompute a.obj").said("up to date");
}
