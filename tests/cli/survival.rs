//! No output replaces an input, and a failure leaves what was there.

use drypoint_samples::{Encoding, cuboid, write_fbx, write_ply};
use glam::DVec3;
use serde_json::json;

use crate::models::ring_obj;
use crate::running::Running;
use crate::support::{Outcome, Sandbox, box_obj};

const SMALL: &str = "--size 64x64 --style plain";

/// Models whose textures are `in/MODEL map.png`, by the names of their files.
fn write_textured_models(sandbox: &Sandbox) -> [&'static str; 4] {
    let cube = box_obj([0.0; 3], [1.0; 3]);
    sandbox.write("in/a.obj", format!("mtllib a.mtl\nusemtl skin\n{cube}"));
    sandbox.write(
        "in/a.mtl",
        "newmtl skin\r\nmap_Kd -s 2 2 1 C:\\art\\a map.png\r\n",
    );

    let ply = String::from_utf8(write_ply(&cuboid(DVec3::ONE), Encoding::Ascii)).unwrap();
    let comment = "comment TextureFile b map.png\nelement vertex";
    sandbox.write("in/b.ply", ply.replace("element vertex", comment));

    let corners = [0.0_f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0];
    sandbox.write("in/c.bin", corners.map(f32::to_le_bytes).as_flattened());
    let gltf = json!({
        "asset": {"version": "2.0"},
        "scenes": [{"nodes": [0]}],
        "nodes": [{"mesh": 0}],
        "meshes": [{"primitives": [{"attributes": {"POSITION": 0}}]}],
        "accessors": [{"bufferView": 0, "componentType": 5126, "count": 3, "type": "VEC3"}],
        "bufferViews": [{"buffer": 0, "byteLength": 36}],
        "buffers": [{"uri": "c.bin", "byteLength": 36}],
        "images": [{"uri": "c%20map.png"}],
    });
    sandbox.write("in/c.gltf", gltf.to_string());

    let fbx = String::from_utf8(write_fbx(&cuboid(DVec3::ONE))).unwrap();
    let texture =
        "Objects: {\nTexture: 77, \"Texture::t\", \"\" {\nRelativeFilename: \"d map.png\"\n}";
    sandbox.write("in/d.fbx", fbx.replace("Objects: {", texture));
    ["a.obj", "b.ply", "c.gltf", "d.fbx"]
}

#[test]
fn no_output_replaces_a_texture() {
    let sandbox = Sandbox::new();
    for model in write_textured_models(&sandbox) {
        let texture = format!("in/{} map.png", &model[..1]);
        sandbox.write(&texture, "painted");
        // The first reads the model, and the others find it in the cache.
        for words in [
            format!("render in/{model} {SMALL} -o"),
            format!("render in/{model} {SMALL} -o out.svg --depth"),
            format!("profile in/{model} --size 64x64 --frames 1 --trace"),
        ] {
            Outcome::of(sandbox.command(&words).arg(&texture)).failed(2, "is an input");
            assert_eq!(sandbox.text(&texture), "painted");
        }
    }
}

#[test]
fn no_output_replaces_another_models_texture() {
    let sandbox = Sandbox::new();
    write_textured_models(&sandbox);
    sandbox.write("in/d map.png", "painted");
    sandbox.write("d map.obj", box_obj([0.0; 3], [1.0; 3]));
    let mut command = sandbox.command(&format!("render {SMALL} -o in/{{model}}.png"));
    Outcome::of(command.args(["d map.obj", "in"])).failed(2, "d map.png is an input");
    assert_eq!(sandbox.text("in/d map.png"), "painted");
    for _first_and_again in 0..2 {
        sandbox.ok(&format!("render in {SMALL} -o in/{{model}}.png"));
    }
}

#[cfg(unix)]
#[test]
fn a_write_that_fails_leaves_the_earlier_file_whole() {
    let sandbox = Sandbox::new();
    sandbox.write("ring.obj", ring_obj());
    sandbox.write("a.json", "earlier");
    // No file may pass 512 bytes, as if the disk were full.
    let script = "trap '' XFSZ; ulimit -f 1; exec \"$0\" render ring.obj --style plain -o a.json";
    let mut shell = sandbox.program("sh");
    Outcome::of(shell.args(["-c", script, env!("CARGO_BIN_EXE_drypoint")])).failed(1, "a.json");
    assert_eq!(sandbox.text("a.json"), "earlier");
    assert_eq!(sandbox.list("."), ["a.json", "ring.obj"]);
}

#[cfg(unix)]
#[test]
fn a_link_is_written_through_unless_it_leads_to_an_input() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.obj", box_obj([0.0; 3], [1.0; 3]));
    std::os::unix::fs::symlink("in/a.obj", sandbox.path("model.svg")).unwrap();
    sandbox
        .run("render in/a.obj --style plain -o model.svg")
        .failed(2, "is an input");
    std::os::unix::fs::symlink(sandbox.write("real.svg", ""), sandbox.path("link.svg")).unwrap();
    sandbox.ok("render in/a.obj --style plain -o link.svg");
    assert!(sandbox.text("real.svg").contains("<svg"));
}

#[cfg(unix)]
#[test]
fn an_interrupt_leaves_only_whole_files() {
    let sandbox = Sandbox::new();
    sandbox.write("in/a.obj", box_obj([0.0; 3], [1.0; 3]));
    let line = "render in/a.obj --style plain --lines border --turntable 100000 -o out/{view}.json";
    let running = Running::start(&mut sandbox.command(line));
    running.wait_for("is empty");
    running.signal("INT");
    assert_eq!(running.status(), Some(130));
    for name in sandbox.list("out") {
        assert!(name.ends_with(".json") && sandbox.json(&format!("out/{name}")).is_object());
    }
}

#[cfg(target_os = "linux")]
#[test]
fn a_full_terminal_log_changes_no_exit_status() {
    let sandbox = Sandbox::new();
    sandbox.write("box.obj", box_obj([0.0; 3], [1.0; 3]));
    for (line, status) in [("precompute box.obj", 0), ("info missing.obj", 1)] {
        let full = std::fs::File::options().write(true).open("/dev/full");
        let outcome = Outcome::of(sandbox.command(line).stderr(full.unwrap()));
        assert_eq!(outcome.status, Some(status), "{line}");
    }
}
