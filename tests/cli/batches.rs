//! Many drawings in one call.

use std::fs;

use crate::models::ring_obj;
use crate::running::Running;
use crate::support::{Outcome, Sandbox, box_obj, ink_length};

fn sandbox() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.obj", box_obj([0.0; 3], [1.0; 3]));
    sandbox.write("in/deep/a.obj", box_obj([0.0; 3], [1.0, 2.0, 3.0]));
    sandbox
}

#[test]
fn a_bad_model_is_reported_and_the_rest_go_on() {
    let sandbox = sandbox();
    sandbox.write("in/bad.obj", "v 0 0 0\nf 1 2 3\n");
    let outcome = sandbox.run("render in --style plain --view front,top -o out/{model}-{view}.svg");
    outcome
        .failed(1, "bad.obj")
        .said("2 of 6 drawings could not be made");
    assert_eq!(sandbox.list("out"), ["a-front.svg", "a-top.svg", "deep"]);
    assert_eq!(sandbox.list("out/deep"), ["a-front.svg", "a-top.svg"]);
}

#[test]
fn names_that_clash_are_refused_before_any_work() {
    let sandbox = sandbox();
    sandbox.write("cameras.json", r#"{"eye": [3, 4, 5]}"#);
    for (line, cause) in [
        ("in -o out.svg", "put {model} in the name"),
        (
            "in/a.obj in/deep/a.obj -o {model}.svg",
            "give a folder above them",
        ),
        (
            "in/a.obj --turntable 2 -o out.svg",
            "put {view} in the name",
        ),
        (
            "in/a.obj -o out.png --depth ./new/../out.png",
            "named for two outputs",
        ),
        (
            "in/a.obj --cameras cameras.json -o in/../cameras.json",
            "is an input",
        ),
        ("in/a.obj -o in/a.obj", "must end in .png"),
        ("in/a.obj -o {modle}.svg", "{modle} stands for nothing"),
    ] {
        sandbox.run(&format!("render {line}")).failed(2, cause);
    }
    assert_eq!(sandbox.list("."), ["cameras.json", "in"]);
}

#[test]
fn a_cameras_name_cannot_leave_its_folder() {
    let sandbox = sandbox();
    sandbox.write(
        "cameras.json",
        r#"[{"name": "../../up", "eye": [3, 4, 5]}]"#,
    );
    sandbox.ok("render in/a.obj --style plain --cameras cameras.json -o out/{view}.svg");
    assert_eq!(sandbox.list("out"), ["_._.._up.svg"]);
}

#[test]
fn shards_share_the_work_and_skipping_resumes_it() {
    let sandbox = sandbox();
    let line = "render in --style plain --turntable 5 -o out/{model}{view}.json";
    let count = || sandbox.list("out").len() - 1 + sandbox.list("out/deep").len();
    sandbox.ok(&format!("{line} --shard 3/3"));
    assert_eq!(count(), 4);
    sandbox.ok(&format!("{line} --shard 1/3"));
    assert_eq!(count(), 7);
    sandbox.write("out/a000.json", "kept");
    sandbox.write("out/a001.json", "");
    sandbox.ok(&format!("{line} --skip-existing"));
    assert!(!sandbox.strokes("out/a001.json").is_empty());
    assert_eq!(
        (count(), sandbox.text("out/a000.json")),
        (10, "kept".into())
    );
    sandbox
        .run(&format!("{line} --shard 0/3"))
        .failed(2, "I from 1 to N");
}

#[test]
fn any_number_of_threads_gives_the_same_bytes_and_vectors_need_no_device() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    for threads in ["1", "5"] {
        let outputs =
            ["svg", "pdf", "dxf", "json"].map(|end| format!("-o {threads}/{{view}}.{end}"));
        let options =
            "--style technical --section x=20 --fill --hidden dashed --turntable 3 --size 400x300";
        let mut command =
            sandbox.command(&format!("render ring.obj {options} {}", outputs.join(" ")));
        command
            .env("RAYON_NUM_THREADS", threads)
            .env("DRYPOINT_CACHE", sandbox.cache().join(threads));
        Outcome::of(
            command
                .env("VK_ICD_FILENAMES", "none")
                .env("VK_DRIVER_FILES", "none"),
        )
        .succeeded();
    }
    assert_eq!(sandbox.list("1").len(), 12);
    for name in sandbox.list("1") {
        assert!(
            sandbox.read(&format!("1/{name}")) == sandbox.read(&format!("5/{name}")),
            "{name}"
        );
    }
}

#[test]
fn watching_follows_the_model_and_the_style() {
    let sandbox = sandbox();
    let style =
        |width| format!("layer('all'):select(is.visible):chain():shade(thickness({width})):draw()");
    sandbox.write("mine.luau", style(2));
    let line = "render in/a.obj --style mine.luau --view front --ortho 10.8 -o a.json --watch";
    let following = Running::start(&mut sandbox.command(line));
    let drawn = |words| {
        following.wait_for(words);
        let strokes = sandbox.strokes("a.json");
        (ink_length(&strokes).round(), strokes[0].widths[0])
    };
    assert_eq!(drawn("made 1 drawing"), (400.0, 2.0));
    fs::rename(sandbox.path("in/deep/a.obj"), sandbox.path("in/a.obj")).unwrap();
    assert_eq!(drawn("made 1 drawing"), (600.0, 2.0));
    sandbox.write("mine.luau", "layer(");
    assert_eq!(drawn("error: mine.luau"), (600.0, 2.0));
    sandbox.write("mine.luau", style(5));
    assert_eq!(drawn("made 1 drawing"), (600.0, 5.0));
}
